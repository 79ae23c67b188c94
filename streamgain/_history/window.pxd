cimport cython

from streamgain._counts.counts cimport Counts
from streamgain._history.clock cimport loaded, micros_between
from streamgain._history.history cimport Forgetting
from streamgain._scalars cimport checked_weight, is_missing

@cython.final
cdef class Row:
    cdef object x, y
    cdef double weight
    cdef (double, double) moment

    cdef Row fill(self, x, y, double weight, (double, double) moment)

cdef class Window(Forgetting):
    cdef list[Row] queue
    cdef list late
    cdef Row spare
    cdef Py_ssize_t head, late_arrivals

    @cython.final
    cdef bint _has_left(self, (double, double) moment) except -1
    cdef int _remove(self, Row row) except -1
    cdef list[Row] _rows(self)
    @cython.locals(row=Row)
    cdef int load(self, dict state) except -1
    cdef bint _explains(self, Counts counts) except -1

cimport cython

from streamgain._counts.counts cimport Counts
from streamgain._history.clock cimport loaded, micros_between
from streamgain._history.history cimport Forgetting
from streamgain._scalars cimport checked_weight, is_missing

@cython.final
@cython.freelist(8)
cdef class Row:
    cdef object x, y
    cdef double weight
    cdef (double, double) moment

    cdef Row fill(self, x, y, double weight, (double, double) moment)

cdef class Window(Forgetting):
    cdef list[Row] queue
    cdef list late
    cdef Py_ssize_t head, late_arrivals

    cdef bint _has_left(self, (double, double) moment) except -1
    cdef _remove(self, Row row)
    cdef list[Row] _rows(self)
    @cython.locals(row=Row)
    cdef load(self, dict state)
    cdef bint _explains(self, Counts counts) except -1

cimport cython

from streamgain._cell cimport ONE_ROW
from streamgain._counts.counts cimport Counts
from streamgain._history.clock cimport CMoment
from streamgain._history.clocked cimport Clocked
from streamgain._history.arrival cimport Arrival, arrival
from streamgain._history.history cimport Forgetting

cdef class RowWindow(Forgetting):
    cdef list ring
    cdef Py_ssize_t length, oldest

    @cython.locals(row=Arrival)
    cdef int take(self, entry, double weight) except -1
    @cython.locals(row=Arrival)
    cdef dict state(self)

cdef class TimeWindow(Clocked):
    cdef list[Arrival] queue
    cdef list heap
    cdef Py_ssize_t head, pushed

    @cython.final
    cdef int _remove(self, Arrival row) except -1
    cdef list[Arrival] _rows(self)
    @cython.locals(row=Arrival)
    cdef int load(self, dict state) except -1

cdef CMoment _moment_of(Arrival row)

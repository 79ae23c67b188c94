cimport cython
from libc.math cimport INFINITY as inf
from libc.stdint cimport int64_t

from streamgain._counts.counts cimport Counts
from streamgain._history.clock cimport CMoment, Clock
from streamgain._history.arrival cimport Arrival, arrival
from streamgain._history.history cimport Forgetting, History

cdef int64_t TRUSTED_AFTER
cdef Py_ssize_t DOUBTED_AFTER

cdef double micros_between(CMoment earlier, CMoment later) noexcept

cdef class Clocked(Forgetting):
    cdef Clock clock
    cdef double span, horizon
    cdef int64_t counted
    cdef list waiting
    cdef CMoment now, waiting_now

    cdef int enter(self, entry, double weight, double age) except -1
    cdef int forget(self) except -1
    cdef int clear(self) except -1
    @cython.final
    cdef inline double age(self, CMoment moment) noexcept
    cdef int _wait(self, Arrival row) except -1
    cdef dict clock_state(self)
    cdef int read_clock(self, dict clock) except -1
    @cython.locals(row=Arrival)
    cdef int load_clock(self, dict state) except -1

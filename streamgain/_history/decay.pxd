cimport cython
from libc.math cimport exp2

from streamgain._counts.counts cimport Counts
from streamgain._history.clock cimport CMoment
from streamgain._history.clocked cimport Clocked, micros_between
from streamgain._history.history cimport Forgetting, History

cdef double LANDMARK_HALF_LIVES, FADED_HALF_LIVES, LEAST_WEIGHT

cdef class RowDecay(Forgetting):
    cdef double half_life, rows

cdef class TimeDecay(Clocked):
    cdef CMoment landmark

    @cython.final
    cdef inline double _half_lives_to(self, CMoment moment) noexcept
    @cython.locals(theirs=CMoment)
    cdef list resolve_merge(self, dict state, Counts blank)
    cpdef merge(self, list steps, CMoment landmark, dict state)

@cython.locals(moves=bint)
cdef bint _count(History history, entry, double weight, double half_lives) except -1
cdef int _fade(Counts counts, double half_lives, double arriving) except -1
cdef int _drop_if_underflowing(Counts counts, double half_lives) except -1

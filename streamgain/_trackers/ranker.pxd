cimport cython

from streamgain._counts.by_column cimport FrameCounts
from streamgain._counts.counts cimport Counts
from streamgain._counts.order cimport Order
from streamgain._history.history cimport History
from streamgain._trackers.tracker cimport Tracker

cdef class FeatureRanker(Tracker):
    cdef object _bounds

    @cython.locals(counts=FrameCounts)
    cdef bint _is_new(self) except -1
    @cython.locals(counts=FrameCounts)
    cpdef Py_ssize_t _bytes(self) except -1
    @cython.locals(counts=FrameCounts)
    cdef dict _content(self)
    @cython.locals(counts=FrameCounts)
    cdef History _loaded(self, dict content)
    @cython.locals(counts=FrameCounts)
    cdef list _resolve_merge(self, dict state)

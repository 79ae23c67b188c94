cimport cython

from streamgain._counts.by_feature cimport FeatureCounts
from streamgain._counts.counts cimport Counts
from streamgain._counts.order cimport Order
from streamgain._history.history cimport History
from streamgain._trackers.tracker cimport Tracker

cdef class FeatureRanker(Tracker):
    cdef object _bounds

    @cython.locals(counts=FeatureCounts)
    cdef bint _is_new(self) except -1
    @cython.locals(counts=FeatureCounts)
    cdef dict _content(self)
    @cython.locals(counts=FeatureCounts)
    cdef History _loaded(self, dict content)
    @cython.locals(counts=FeatureCounts)
    cdef list _resolve_merge(self, dict state)

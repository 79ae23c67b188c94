from streamgain._counts.by_feature cimport FeatureCounts
from streamgain._counts.counts cimport Counts
from streamgain._trackers.tracker cimport Tracker

cdef class FeatureRanker(Tracker):
    cdef object _bounds

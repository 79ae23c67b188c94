from streamgain._counts.by_feature cimport FeatureCounts
from streamgain._counts.counts cimport Counts, weights_of
from streamgain._trackers.tracker cimport Tracker

cdef class FeatureRanker(Tracker):
    pass

from streamgain._counts.counts cimport Counts
from streamgain._counts.features cimport FeatureCounts
from streamgain._trackers.tracker cimport Tracker

cdef class FeatureRanker(Tracker):
    pass

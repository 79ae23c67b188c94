from streamgain._counts.by_value cimport ValueCounts
from streamgain._counts.counts cimport Counts
from streamgain._scores.splits cimport Split
from streamgain._trackers.tracker cimport Tracker

cdef class ThresholdGainTracker(Tracker):
    cdef ValueCounts _counts(self)

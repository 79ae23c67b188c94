from streamgain._counts.counts cimport Counts
from streamgain._counts.table cimport Table
from streamgain._trackers.tracker cimport Tracker

cdef class SplitGainTracker(Tracker):
    cdef double _per_bit

    cdef Table _table(self)

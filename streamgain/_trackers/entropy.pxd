from streamgain._counts.counts cimport Counts
from streamgain._trackers.tracker cimport Tracker

cdef class RunningEntropy(Tracker):
    cdef double _per_bit

    cdef double _value(self) except -1

cimport cython

from streamgain._counts.by_value cimport ValueCounts
from streamgain._counts.counts cimport Counts
from streamgain._scores.splits cimport Search, Split
from streamgain._trackers.tracker cimport Tracker

cdef class ThresholdGainTracker(Tracker):
    @cython.locals(counts=ValueCounts)
    cdef Split _split(self)

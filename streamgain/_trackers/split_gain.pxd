cimport cython

from streamgain._counts.counts cimport Counts
from streamgain._counts.table cimport Table
from streamgain._trackers.tracker cimport Tracker

cdef class SplitGainTracker(Tracker):
    cdef double _per_bit

    @cython.final
    cdef inline Table _table(self)
    @cython.final
    cdef inline double _gain(self) except -1
    cdef double _value(self) except -1

cimport cython

from streamgain._cell cimport Cell
from streamgain._counts.branch cimport Label
from streamgain._counts.by_column cimport FrameCounts
from streamgain._counts.counts cimport Counts
from streamgain._counts.feature cimport Feature
from streamgain._counts.numeric cimport NumericFeature, is_plain_number
from streamgain._scalars cimport is_missing

cdef class ValueCounts(FrameCounts):
    cdef NumericFeature feature

    @cython.locals(label=Label)
    cdef resolve(self, x, y)
    @cython.locals(label=Label)
    cdef int count(self, entry, Cell amount, int sign) except -1

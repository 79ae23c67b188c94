cimport cython
from libc.stdint cimport int64_t

from streamgain._cell cimport Cell
from streamgain._counts.branch cimport Label
from streamgain._counts.counts cimport Counts
from streamgain._counts.numeric cimport NumericFeature
from streamgain._scalars cimport is_missing

cdef class ValueCounts(Counts):
    cdef NumericFeature feature

    @cython.locals(label=Label)
    cdef int add(self, x, y, Cell amount) except -1

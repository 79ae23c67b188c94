cimport cython

from streamgain._cell cimport Cell, Sum, gain_of
from streamgain._counts.branch cimport Branch
from streamgain._counts.counts cimport Counts
from streamgain._counts.table cimport branch_states

cdef class Contingency:
    cdef Counts counts
    cdef Cell total
    cdef dict[object, Branch] branches
    cdef readonly double gain, branch_entropy, label_entropy
    cdef readonly bint can_gain

    cdef int _measure(self, Counts counts, dict branches) except -1
    cdef list[Cell] label_totals(self)
    cdef list[Cell] branch_totals(self)
    cpdef list branch_weights(self)
    cpdef list weights_by_label(self)
    cpdef dict state(self)

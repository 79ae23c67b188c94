from streamgain._counts.table cimport Table

cdef double SMALL_ENTROPY

cpdef double gain_ratio(Table table) except -1
cpdef double symmetric_uncertainty(Table table) except -1
cdef tuple _lopsided_scores(Table table)

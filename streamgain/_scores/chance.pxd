cimport cython
from libc.math cimport exp, floor, lgamma, log

from streamgain._cell cimport Cell
from streamgain._scores.contingency cimport Contingency

cdef double LN2, LARGE_VARIANCE

@cython.locals(size=double, share=double, class_size=double, number=double, exact_size=double)
cpdef double adjusted_gain(Contingency table) except? -1
@cython.locals(middle=double, hits=double, chance=double)
cdef double _expected_surprise(double drawn, double marked, double rows) noexcept
cpdef double evidence(Contingency table, double allowance=*) except? -1
@cython.locals(cell=Cell)
cdef double row_scale(Contingency table) except -1
@cython.locals(column=list, weight=double, size=double)
cdef double _log_e_value(list columns, list branches, double scale, double prior) except? -1
cdef double _digamma(double x) noexcept
@cython.locals(largest=double, value=double)
cdef double log_mean_exp(list logs) except? -1

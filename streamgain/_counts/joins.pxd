cimport cython
from libc.stdint cimport uint64_t

from streamgain._counts.grid cimport Grid, WEIGHT

cdef double PURE_DISCOUNT

@cython.locals(costs=double[::1], stack=uint64_t[:, ::1], weight=double, label=uint64_t)
@cython.locals(gap=Py_ssize_t, depth=Py_ssize_t, bin=Py_ssize_t)
cdef join_costs(Grid grid, double[::1] bins, uint64_t[::1] heights)

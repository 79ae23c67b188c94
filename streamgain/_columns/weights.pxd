cimport cython
from libc.stdint cimport int64_t

from streamgain._cell cimport Cell
from streamgain._scalars cimport checked_weight, is_weight

ctypedef const double[:] Weights

@cython.locals(weights=Weights, checked=double[::1], items=list, row=Py_ssize_t)
cpdef checked_weights(values)
@cython.locals(amount=Cell)
cpdef list amounts_by_code(const int64_t[::1] codes, Py_ssize_t size, Weights weights)

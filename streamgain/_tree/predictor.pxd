cimport cython
from libc.math cimport exp, log, sqrt

from streamgain._tree.inputs cimport Inputs
from streamgain._tree.linear cimport MEMORY, Linear, untrained

cdef double TRUST_RATE, PRIOR

@cython.final
cdef class Classes:
    cdef readonly list labels
    cdef dict numbers
    cdef double[::1] scores, logs

    cpdef Classes with_label(self, label)
    @cython.locals(best=Py_ssize_t)
    cdef Py_ssize_t best(self) noexcept
    @cython.locals(total=double)
    cdef void softmax(self) noexcept
    cdef dict chances(self)

@cython.final
cdef class Predictor:
    cdef readonly Linear shared, own
    cdef readonly double[::1] counts
    cdef double trust, squares

    cdef Predictor offspring(self, counts)
    cdef void score(self, Inputs row, Classes classes) noexcept
    @cython.locals(wrong=bint, brier=double, error=double, slope=double)
    cdef (bint, double) learn(self, Inputs row, Classes classes, Py_ssize_t truth, double weight)
    cdef int count(self, Py_ssize_t truth, double weight) except -1

cdef Predictor first_predictor()

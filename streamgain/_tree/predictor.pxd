cimport cython
from libc.math cimport exp, log, sqrt

from streamgain._tree.inputs cimport Inputs
from streamgain._tree.linear cimport MEMORY, Linear, untrained

cdef double TRUST_RATE, PRIOR

@cython.final
cdef class Classes:
    cdef readonly list labels
    cdef dict numbers
    cdef double[::1] latest, scores, logs

    cpdef Classes with_label(self, label)
    cdef void follow(self, Py_ssize_t number) noexcept
    @cython.locals(best=Py_ssize_t)
    cdef Py_ssize_t best(self) noexcept
    @cython.locals(total=double)
    cdef void softmax(self) noexcept
    cdef dict chances(self)

@cython.final
cdef class Trust:
    cdef double weight, squares

    @cython.locals(slope=double)
    cdef void learn(self, double[::1] hints, double[::1] errors) noexcept
    cdef Trust offspring(self)

@cython.final
cdef class Predictor:
    cdef Linear shared, own
    cdef readonly double[::1] counts
    cdef Trust in_counts, in_latest

    cdef Predictor offspring(self, counts)
    cdef void score(self, Inputs row, Classes classes) noexcept
    @cython.locals(wrong=bint, brier=double, error=double)
    cdef (bint, double) learn(self, Inputs row, Classes classes, Py_ssize_t truth, double weight)
    cdef int count(self, Py_ssize_t truth, double weight) except -1

cdef Predictor first_predictor(bint shares)

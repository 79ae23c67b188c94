cimport cython
from libc.math cimport sqrt

from streamgain._tree.inputs cimport Inputs

cdef Py_ssize_t ROWS, MEAN, VARIANCE, SCALE, SQUARES, WEIGHTS
cdef double MOST_DEVIATIONS, WILD_DEVIATIONS, PACE, MEMORY

cdef double latest_share(double rows) noexcept

@cython.final
cdef class Linear:
    cdef object array
    cdef double[:, ::1] table
    cdef double rate
    cdef Py_ssize_t most_inputs

    cdef int _use(self, array) except -1
    cdef void add_scores(self, Inputs row, double[::1] scores) noexcept
    @cython.locals(value=double)
    cdef inline double _standardized(self, size_t place, double number) noexcept
    @cython.locals(squares=double, step=double, value=double)
    cdef int learn(self, Inputs row, double[::1] errors, double square) except -1
    @cython.locals(rows=double, share=double, gap=double, variance=double)
    cdef inline void _follow(self, size_t place, double number) noexcept
    cdef int _widen(self, Py_ssize_t inputs, Py_ssize_t classes) except -1
    @cython.locals(child=Linear)
    cdef Linear offspring(self)

cdef Linear untrained(double rate, Py_ssize_t most_inputs)

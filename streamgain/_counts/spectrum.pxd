cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int64_t

from streamgain._scales cimport BEFORE, COUNT, LAST, NEW, SPREAD, Scales

cdef Py_ssize_t SHORTEST, LEVELS, WITHIN, FRESH_SQUARES, PREVIOUS
cdef Py_ssize_t MOMENTS, TOTAL, SQUARES, PRODUCTS, PEAK
cdef double SURE, SURE_ERRORS, SURE_CORRELATION

@cython.final
cdef class Spectrum(Scales):
    cdef Py_ssize_t filled

    cdef int add_pair(self, double first, double second) except -1
    cdef int add_one(self, Py_ssize_t column, bint repeats) except -1
    cdef inline void _add(self, Py_ssize_t column, double value, double previous) noexcept
    cdef inline int _end_row(self) except -1
    cdef int _end_shortest(self) except -1
    cdef int begin_with_zeros(self, int64_t rows) except -1
    cdef int halve(self) except -1
    @cython.locals(spread=double, count=double)
    cdef (double, double) _within(self, Py_ssize_t column) noexcept
    @cython.locals(rest=double, rest_size=double, size=double, spread=double, count=double)
    cdef list _sums(self, Py_ssize_t column)
    cdef (double, double, double) _moments(self, Py_ssize_t column) noexcept
    @cython.locals(spread=double, products=double)
    cdef double correlation(self, Py_ssize_t column) noexcept
    @cython.locals(rows=double, spread=double)
    @cython.locals(squares=double, count=double, fine=double, sureness=double, level=Py_ssize_t)
    cdef double sureness(self, Py_ssize_t column, double longest) except -1
    @cython.locals(spread=double, count=double, mean=double, growth=double)
    cdef list profile(self, Py_ssize_t column, double rows)
    @cython.locals(spread=double, count=double, scale=Py_ssize_t, ours=Py_ssize_t, theirs=Py_ssize_t)
    cdef int absorb(self, Spectrum other, dict columns) except -1
    cdef int add_column(self) except -1

@cython.locals(scales=Py_ssize_t)
cdef Py_ssize_t scales_within(double rows) noexcept
cdef double share_of(Py_ssize_t scale) noexcept
@cython.locals(whole=double, variance=double, scale=Py_ssize_t)
cdef list relative(list variances)

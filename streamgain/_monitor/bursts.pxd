cimport cython
from libc.math cimport INFINITY as inf, sqrt
from libc.stdint cimport int64_t

from streamgain._scales cimport BEFORE, COUNT, LAST, NEW, SPREAD, Scales

cdef Py_ssize_t SHORTEST, LENGTHS, PRESENCE, VERDICT, POOL, FIRST
cdef double MEMORY, CLIP, LONGEST_CLIP, DOUBT, MARGIN, RARE, RARE_LIMIT

cdef class Bursts(Scales):
    @cython.locals(pooled_bumps=double, pooled_variances=double, any_rare=bint)
    cdef int compare(self, Py_ssize_t level, int64_t number) except -1
    cdef void _learn(self, Py_ssize_t level, Py_ssize_t column, double ratio) noexcept
    cdef bint _is_rare(self, Py_ssize_t slot) noexcept
    @cython.locals(excess=double)
    cdef double _excess(self, Py_ssize_t column) noexcept
    cdef double dispersion(self, Py_ssize_t slot) noexcept
    @cython.locals(recent=double)
    cdef bint remembers(self, Py_ssize_t slot) noexcept

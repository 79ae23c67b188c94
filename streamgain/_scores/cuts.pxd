cimport cython
from libc.math cimport INFINITY as inf
from libc.stdint cimport int64_t

from streamgain._cell cimport term
from streamgain._counts.buckets cimport Buckets, GREATEST, LEAST

cdef Py_ssize_t BLOCKS, LEFT, RIGHT
cdef double MOST_UNCERTAIN

@cython.final
cdef class Cuts:
    cdef Buckets buckets
    cdef Py_ssize_t slots, edge
    cdef double limit, tolerance, least, remainder
    cdef int64_t[::1] edges
    cdef double[:, ::1] sides
    cdef double[::1] doubts

    @cython.locals(cells=double[:, ::1], ends=int64_t[::1], labels=double[:, :, ::1])
    @cython.locals(run=Py_ssize_t, slot=Py_ssize_t, side=Py_ssize_t, total=double, terms=double)
    @cython.locals(better=bint)
    cdef int _try(self, edges) except -1
    cdef double _bound(self, Py_ssize_t run) noexcept
    cdef double least_remainder(self) noexcept
    @cython.locals(finer=int64_t[::1], size=Py_ssize_t)
    cdef int refine(self) except -1
    cdef double uncertain(self, Py_ssize_t edge) noexcept
    @cython.locals(low=double)
    cdef double threshold(self, Py_ssize_t edge) except? -1

cdef _uncertain_weights(Buckets buckets)

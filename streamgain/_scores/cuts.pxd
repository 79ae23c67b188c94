cimport cython
from libc.math cimport INFINITY as inf

from streamgain._cell cimport term
from streamgain._counts.buckets cimport Buckets, GREATEST, LEAST
from streamgain._floats cimport Floats, floats

cdef Py_ssize_t BLOCKS
cdef double MOST_UNCERTAIN

@cython.final
cdef class Cuts:
    cdef Buckets buckets
    cdef Py_ssize_t slots, edge
    cdef double limit, tolerance, least, remainder
    cdef Floats edges, left, right
    cdef double[::1] doubts

    @cython.locals(better=bint)
    cdef int _try(self, Floats edges) except -1
    @cython.locals(run=Py_ssize_t, slot=Py_ssize_t, first=Py_ssize_t, stop=Py_ssize_t)
    @cython.locals(total=double, terms=double)
    cdef Floats _side(self, Floats cells, Floats ends, bint is_right)
    cdef double _bound(self, Py_ssize_t run) noexcept
    cdef double least_remainder(self) noexcept
    @cython.locals(size=Py_ssize_t, before=Py_ssize_t, last=Py_ssize_t, edge=Py_ssize_t)
    cdef int refine(self) except -1
    cdef double uncertain(self, Py_ssize_t edge) noexcept
    @cython.locals(low=double)
    cdef double threshold(self, Py_ssize_t edge) except? -1

cdef _uncertain_weights(Buckets buckets)

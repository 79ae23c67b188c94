cimport cython
from libc.math cimport INFINITY as inf, sqrt
from libc.stdint cimport int64_t

from streamgain._cell cimport term
from streamgain._floats cimport floats
from streamgain._scores.cuts cimport Cuts

cdef Py_ssize_t MOST_BLOCKS, LEAST_BLOCKS, MOST_BOUNDARIES, ZOOM

@cython.final
cdef class Intervals:
    cdef Cuts cuts
    cdef Py_ssize_t labels
    cdef double price

    @cython.locals(step=Py_ssize_t, blocks=Py_ssize_t)
    cdef list best(self, Py_ssize_t most)
    @cython.locals(mixed=Py_ssize_t)
    cdef list _boundaries(self)
    @cython.locals(first=Py_ssize_t, beyond=Py_ssize_t, starts=int64_t[:, ::1])
    @cython.locals(labels=double[:, ::1], costs=double[:, ::1])
    @cython.locals(edge=Py_ssize_t, layers=Py_ssize_t, layer=Py_ssize_t, other=Py_ssize_t)
    @cython.locals(start=Py_ssize_t, stop=Py_ssize_t, earliest=Py_ssize_t, hopeful=Py_ssize_t)
    @cython.locals(cell=Py_ssize_t, slot=Py_ssize_t, total=double, terms=double, cost=double)
    cdef list _choose(self, list wanted, Py_ssize_t most)

cimport cython

from libc.stdint cimport int64_t

from streamgain._cell cimport Cell

@cython.final
cdef class Label(Cell):
    cdef int slot, column
    cdef int64_t seen

@cython.final
cdef class Pair(Cell):
    cdef Label label
    cdef Cell branch
    cdef (float, float) point

@cython.final
cdef class Branch:
    cdef Cell total
    cdef list[Pair] table
    cdef Py_ssize_t size

    @cython.locals(pair=Pair)
    cdef inline Py_ssize_t _place(self, Label label) except -1
    cdef Pair find(self, Label label)
    cdef inline Pair open(self, Label label)
    @cython.locals(pair=Pair)
    cdef Pair _open_elsewhere(self, Label label)
    @cython.locals(length=Py_ssize_t)
    cdef int _fill(self, list[Pair] pairs) except -1
    cdef int count(self, Label label, Cell amount) except -1
    cdef list[Pair] pairs(self)
    cdef Py_ssize_t sweep(self) except -1
    cdef list[Pair] fade(self, double factor, double floor)
    cdef dict state(self, dict keys)


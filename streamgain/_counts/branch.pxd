cimport cython

from streamgain._cell cimport Cell

cdef class Label(Cell):
    cdef Py_ssize_t slot
    cdef double left, right, cut_terms

cdef class Pair(Cell):
    cdef Label label

cdef class Branch(Cell):
    cdef Pair first, second
    cdef dict[Label, Pair] others

    @cython.final
    cdef Pair find(self, Label label)
    @cython.final
    cdef Pair open(self, Label label)
    cdef Pair _create(self, Label label)
    cdef int close(self, Pair pair) except -1
    @cython.final
    cdef count(self, Label label, Cell amount)
    cdef int uncount(self, Label label, Cell amount) except -1
    cdef bint has(self, Label label, Cell amount) except -1
    cdef int count_branch(self, Branch other) except -1
    cdef list[Pair] pairs(self)
    cdef dict state(self, dict keys, double scale, double floor)
    cdef int count_state(self, dict state, dict labels) except -1
    cdef Branch without(self, Branch part)

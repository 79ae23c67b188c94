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
    cdef close(self, Pair pair)
    @cython.final
    cdef count(self, Label label, Cell amount)
    cdef uncount(self, Label label, Cell amount)
    cdef bint has(self, Label label, Cell amount) except -1
    cdef count_branch(self, Branch other)
    cdef list[Pair] pairs(self)
    cdef dict state(self, dict keys, double scale, double floor)
    cdef count_state(self, dict state, dict labels)
    cdef Branch without(self, Branch part)

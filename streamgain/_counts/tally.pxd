from streamgain._cell cimport Cell
from streamgain._cell cimport Margin

cdef class Tally(Margin):
    cdef type kind
    cdef dict[object, Cell] cells
    cdef Py_ssize_t closed

    cdef Cell open(self, key)
    cdef close(self, key, Cell cell)
    cdef check(self, str name, list keys)
    cdef dict state(self, double scale, double floor)

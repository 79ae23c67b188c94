from streamgain._cell cimport Cell, Margin

cdef class Tally(Margin):
    cdef type kind
    cdef dict[object, Cell] cells
    cdef Py_ssize_t closed

    cdef Cell open(self, key)
    cdef int close(self, key, Cell cell) except -1
    cdef int check(self, str name, list keys) except -1
    cdef dict state(self, double scale, double floor)

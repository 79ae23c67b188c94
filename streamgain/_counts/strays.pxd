cimport cython

@cython.final
cdef class Stray:
    cdef double least, reach, weight

@cython.final
cdef class Strays:
    cdef list[Stray] groups
    cdef bint ever

    cdef int note(self, double least, double reach, double weight) except -1
    cdef double reach(self, double least, double greatest) except? -1
    cdef int drop(self, double least) except -1
    cdef list homes(self, double value)
    cdef int stretch(self, double value, double below, double reach) except -1
    cdef int fade(self, double factor, double floor) except -1
    cdef list state(self)

cimport cython

@cython.final
cdef class Floats:
    cdef Py_ssize_t size
    cdef bytearray memory
    cdef double* at

@cython.locals(new=Floats)
cdef Floats floats(Py_ssize_t size)

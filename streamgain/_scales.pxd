cimport cython
from libc.stdint cimport int64_t

cdef Py_ssize_t NEW, LAST, BEFORE, SPREAD, COUNT, FIELDS

cdef class Scales:
    cdef object array
    cdef double[:, :, ::1] table
    cdef Py_ssize_t width
    cdef int64_t blocks

    cdef int use(self, array) except -1
    cdef int widen(self, Py_ssize_t width) except -1
    @cython.final
    @cython.locals(level=Py_ssize_t)
    cdef int end_block(self, Py_ssize_t levels) except -1
    cdef int compare(self, Py_ssize_t level, int64_t number) except -1
    cdef dict state(self)
    cdef int load(self, dict state) except -1

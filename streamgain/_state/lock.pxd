cimport cython
from cpython.pythread cimport PyThread_get_thread_ident as get_ident

cdef class Lock:
    cdef unsigned long owner

    @cython.locals(thread=cython.ulong)
    cdef int acquire(self) except -1

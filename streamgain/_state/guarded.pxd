cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport PyThread_get_thread_ident as get_ident

cdef unsigned long TORN
cdef unsigned int _forks

cdef class Guarded:
    cdef unsigned long _owner, _heir
    cdef unsigned int _claimed_in
    cdef bint _applying

    @cython.final
    cdef int _acquire(self) except -1
    @cython.locals(thread=cython.ulong)
    cdef int _wait(self) except -1
    cdef bint _claim(self, unsigned long thread) except -1
    @cython.final
    cdef int _release(self) except -1
    cdef int _let_signals_in(self) except -1

@cython.final
cdef class Lock:
    cdef Guarded guarded

from streamgain._state.lock cimport Lock

cdef class Stateful:
    cdef readonly Lock _lock
    cdef readonly dict _settings
    cdef object __weakref__

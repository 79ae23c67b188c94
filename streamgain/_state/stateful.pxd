from streamgain._state.lock cimport Lock

cdef class Stateful:
    cdef readonly Lock _lock
    cdef readonly dict _settings
    cdef long long _changes
    cdef object __weakref__

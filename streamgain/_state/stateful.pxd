from streamgain._state.guarded cimport Guarded

cdef class Stateful(Guarded):
    cdef readonly dict _settings
    cdef long long _changes
    cdef object __weakref__

    cdef int _start(self, dict settings) except -1
    cdef int _configure(self, dict settings) except -1
    cdef dict _content(self)
    cdef int _load(self, dict content) except -1
    cdef list _all_or_nothing(self, batch, apply)

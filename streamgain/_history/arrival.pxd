cimport cython

from streamgain._history.clock cimport CMoment

@cython.final
cdef class Arrival:
    cdef object entry
    cdef double weight
    cdef CMoment moment

@cython.locals(row=Arrival)
cdef Arrival arrival(entry, double weight, CMoment moment)

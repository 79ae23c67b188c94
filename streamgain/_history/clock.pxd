cimport cython
from cpython.datetime cimport datetime as datetime_fields
from libc.math cimport floor

from streamgain._scalars cimport is_quantity

ctypedef (double, double) CMoment

cdef double MAX_SECONDS

@cython.final
cdef class Instant:
    cdef long long micros

@cython.final
cdef class Clock:
    cdef CMoment moment
    cdef bint naive
    cdef long day
    cdef double midnight

    cdef int read(self, t, bint settled) except -1
    @cython.locals(instant=Instant)
    cdef bint _read_other(self, t) except -1
    @cython.locals(seconds=double)
    cdef bint _read_seconds(self, t) except -1
    @cython.locals(moment=datetime_fields, day=cython.long, seconds=double)
    cdef bint _read_datetime(self, t) except -1
    cdef inline int expect(self, bint naive, bint settled, t) except -1

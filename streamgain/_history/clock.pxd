cimport cython
from cpython.datetime cimport datetime as datetime_fields
from libc.math cimport floor

from streamgain._scalars cimport is_quantity

cdef double MAX_SECONDS

cdef double micros_between((double, double) earlier, (double, double) later) noexcept

@cython.final
cdef class Clock:
    cdef bint timed, started, naive
    cdef long day
    cdef double span, midnight
    cdef (double, double) now

    cdef (double, double) read(self, t) except *
    @cython.locals(seconds=double)
    cdef (double, double) _read_seconds(self, t) except *
    @cython.locals(moment=datetime_fields, day=cython.long)
    cdef (double, double) _read_datetime(self, t) except *
    cdef int _expect(self, bint naive, t) except -1
    cdef list read_many(self, times, Py_ssize_t rows)
    cdef int reach(self, (double, double) moment) except -1
    cdef double spans_since(self, (double, double) moment) noexcept
    cdef list saved(self, (double, double) moment)
    cdef state(self)
    cdef int absorb(self, state) except -1

cdef (double, double) loaded(saved) except *

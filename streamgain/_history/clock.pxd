cimport cython
from libc.math cimport floor

from streamgain._scalars cimport is_quantity

cdef double MAX_SECONDS
cdef object NAIVE_EPOCH, AWARE_EPOCH

cdef double micros_between((double, double) earlier, (double, double) later) noexcept

cdef class Clock:
    cdef bint timed, started, naive
    cdef double span
    cdef (double, double) now

    cdef (double, double) read(self, t) except *
    @cython.locals(seconds=double)
    cdef (double, double) _read_seconds(self, t) except *
    @cython.locals(naive=bint)
    cdef (double, double) _read_datetime(self, t) except *
    cdef _expect(self, bint naive, t)
    cdef list read_many(self, times, Py_ssize_t rows)
    cdef reach(self, (double, double) moment)
    cdef double spans_since(self, (double, double) moment) noexcept
    cdef list saved(self, (double, double) moment)
    cdef state(self)
    cdef absorb(self, state)

cdef (double, double) loaded(saved) except *

cimport cython
from libc.stdint cimport int64_t

from streamgain._history.clock cimport Instant
from streamgain._trackers.tracker cimport Tracker

@cython.final
cdef class Replay:
    cdef object new
    cdef readonly Py_ssize_t late
    cdef list labels, branches, times
    cdef const int64_t[::1] label_codes, branch_codes, time_codes, micros
    cdef const double[::1] weights, seconds
    cdef Instant instant

    @cython.locals(values=double[::1], tracker=Tracker, row=Py_ssize_t, start=Py_ssize_t)
    @cython.locals(w=object, one=object)
    cpdef run(self, const int64_t[::1] ends)
    cdef _time(self, Py_ssize_t row)

@cython.locals(order=int64_t[::1], places=int64_t[::1], row=Py_ssize_t)
cpdef grouped_order(const int64_t[::1] codes, ends)

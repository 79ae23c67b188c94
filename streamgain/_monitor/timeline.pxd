cimport cython
from libc.stdint cimport int64_t

from streamgain._monitor.bursts cimport Bursts, PRESENCE, SHORTEST
from streamgain._scales cimport NEW

cdef int ANCHOR, CARRIED, ROWS
cdef int BLOCK, LEVELS, MARKS_PER_LEVEL, MARKS, NOW, BLOCKS, POSITION, SWITCHES, OTHER
cdef int64_t TESTS_PER_DOUBLING, NEVER

@cython.final
cdef class Timeline:
    cdef object array
    cdef double[:, ::1] table
    cdef Py_ssize_t width, filled, last_slot, untimed
    cdef int64_t history, position
    cdef Bursts bursts
    cdef list times
    cdef int64_t asleep_until[34]  # MARKS
    cdef int stride_log2

    cdef int _use(self, counts) except -1
    cdef int make_room(self) except -1
    cdef Py_ssize_t new_slot(self) except -1
    cdef bint count(self, Py_ssize_t slot, t) except -1
    cdef int begin_with(self, list counts) except -1
    cdef int drop_anchor(self) except -1
    @cython.locals(number=int64_t, turn=int64_t, level=int, row=Py_ssize_t, too_long=bint)
    cdef bint mark(self) except -1
    @cython.locals(blocks=int64_t)
    cdef int64_t age(self, Py_ssize_t row) noexcept
    @cython.locals(now=int64_t, within_stride=int64_t, due=Py_ssize_t)
    cdef Py_ssize_t next_due(self, Py_ssize_t row) noexcept
    cdef int start_at(self, Py_ssize_t row) except -1
    cdef int keep_slots(self, list slots) except -1
    cdef dict state(self)
    cdef int load(self, dict state, Py_ssize_t labels) except -1

cimport cython
from libc.math cimport exp, log
from libc.stdint cimport int64_t

from streamgain._monitor.comparison cimport Comparison, NOTHING
from streamgain._monitor.slots cimport Slots
from streamgain._monitor.timeline cimport ANCHOR, BLOCK, BLOCKS, CARRIED, MARKS, NOW, OTHER, POSITION, Timeline
from streamgain._scalars cimport is_missing
from streamgain._scores.chance cimport LN2
from streamgain._state.stateful cimport Stateful

cdef double CALIBRATION, WARNING, ANCHOR_LABELS, LEAST_ANCHOR, MOST_ANCHOR

cdef class LabelMonitor(Stateful):
    cdef Timeline _timeline
    cdef Slots _slots
    cdef Comparison _comparison
    cdef double _alarm_level
    cdef int64_t _last_alarm, _skipped
    cdef object _last_change, _reference

    @cython.final
    cdef int _update(self, label, t) except -1
    @cython.locals(slots=int64_t[::1], slot=Py_ssize_t)
    cdef list _take_codes(self, int64_t[::1] codes, list labels, list times, t)
    @cython.locals(start=Py_ssize_t)
    cdef bint _count(self, Py_ssize_t slot, bint missing, t) except -1
    @cython.locals(total=double)
    cdef bint _is_alarming(self) except -1
    cdef Py_ssize_t _likeliest_start(self) except -1
    @cython.locals(latest=Py_ssize_t)
    cdef Py_ssize_t _drifted_since(self) except -2
    @cython.locals(kept=Py_ssize_t)
    cdef int _report(self, Py_ssize_t start, Py_ssize_t before, t) except -1

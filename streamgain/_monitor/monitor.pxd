cimport cython
from libc.math cimport exp, log
from libc.stdint cimport int64_t

from streamgain._monitor.edge cimport Edge, NOTHING
from streamgain._monitor.slots cimport Slots
from streamgain._monitor.timeline cimport BLOCK, MARKS, NOW, OTHER, POSITION, Timeline
from streamgain._scalars cimport is_missing
from streamgain._scores.chance cimport LN2
from streamgain._state.stateful cimport Stateful

cdef double CALIBRATION

cdef class LabelMonitor(Stateful):
    cdef Timeline _timeline
    cdef Slots _slots
    cdef Edge _edge
    cdef double _alarm_level
    cdef int64_t _last_alarm
    cdef object _last_change

    @cython.locals(slots=int64_t[::1], slot=Py_ssize_t)
    cdef list _take_codes(self, int64_t[::1] codes, list labels)
    cdef Py_ssize_t _slot_of(self, label) except -1
    cdef bint _count(self, Py_ssize_t slot) except -1
    @cython.locals(total=double)
    cdef bint _is_alarming(self) except -1
    cdef int _report(self) except -1

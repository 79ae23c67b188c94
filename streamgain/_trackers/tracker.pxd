cimport cython
from libc.stdint cimport int64_t

from streamgain._counts.counts cimport Counts
from streamgain._history.decay cimport Decay
from streamgain._history.history cimport History
from streamgain._history.window cimport Window
from streamgain._scalars cimport checked_weight, is_missing
from streamgain._state.stateful cimport Stateful

cdef class Tracker(Stateful):
    cdef History _history
    cdef int64_t _skipped

    @cython.locals(weight=double, missing=bint, done=bint)
    cdef int _update(self, x, y, w, t) except -1
    cdef int _recover(self, list xs, list ys) except -1
    cdef int _revert(self, x, y, w) except -1
    cdef int _update_many(self, dict columns, w, t) except -1

cdef History _new_history(Counts counts, dict settings)

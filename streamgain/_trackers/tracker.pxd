cimport cython
from libc.stdint cimport int64_t

from streamgain._counts.counts cimport Counts
from streamgain._history.decay cimport RowDecay, TimeDecay
from streamgain._history.history cimport Forgetting, History
from streamgain._history.window cimport RowWindow, TimeWindow
from streamgain._scalars cimport checked_weight, is_missing
from streamgain._state.stateful cimport Stateful

cdef class Tracker(Stateful):
    cdef History _history
    cdef int64_t _skipped

    cdef Counts _new_counts(self, dict settings)
    cdef double _value(self) except -1
    cdef History _new_history(self, dict settings)
    @cython.final
    @cython.locals(weight=double, missing=bint, resolved=bint)
    cdef int _update(self, x, y, w, t) except -1
    cdef int _refuse(self, x, y) except -1
    @cython.locals(resolved=bint)
    cdef int _revert(self, x, y, w) except -1
    cdef int _update_many(self, dict columns, w, t) except -1
    cdef int _apply(self, list pieces) except -1
    @cython.locals(weight=double, skipped=int64_t)
    cdef int _rehearse(self, x, y, weights, t) except -1
    cdef list _resolve_merge(self, dict state)
    cdef History _loaded(self, dict content)

cdef _checked_span(str name, span)

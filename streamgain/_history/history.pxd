cimport cython
from libc.stdint cimport int64_t

from streamgain._cell cimport Cell, unit_rows
from streamgain._counts.counts cimport Counts, weights_of
from streamgain._history.clock cimport Clock
from streamgain._scalars cimport is_missing

cdef Cell ONE_ROW

cdef class History:
    cdef Counts counts
    cdef Cell scratch

    @cython.final
    cdef Cell amount(self, double weight)
    cdef record(self, x, y, double weight, t)
    cdef int64_t record_many(self, x, y, weights, t) except -1
    cdef check_revertible(self)
    cdef revert(self, x, y, double weight)
    cdef advance(self, t)
    cdef double scale(self) noexcept
    cdef double floor(self) except -1
    cdef dict weights(self)
    cdef bint is_timed(self) noexcept
    cdef dict state(self)
    cdef load(self, dict state)
    cdef bint fades(self) noexcept
    cdef merge(self, dict state)
    cdef repair(self)
    cdef Counts rebuilt(self, dict counts_state)

cdef class Forgetting(History):
    cdef Clock clock

    cdef enter(self, x, y, double weight, (double, double) moment)
    cdef forget(self)
    cdef _record_at(self, x, y, double weight, (double, double) moment)
    @cython.locals(
        xs=list, ys=list, weight_list=list, moments=list, weight=double, skipped=int64_t,
        moment=tuple[double, double],
    )
    cdef int64_t record_many(self, x, y, weights, t) except -1
    cdef Py_ssize_t rows_kept(self, Py_ssize_t rows) except -1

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
    cdef int record(self, x, y, double weight, t) except -1
    cdef int64_t record_many(self, x, y, weights, t) except -1
    cdef int check_revertible(self) except -1
    cdef int revert(self, x, y, double weight) except -1
    cdef int advance(self, t) except -1
    cdef double scale(self) noexcept
    cdef double floor(self) except -1
    cdef dict weights(self)
    cdef bint is_timed(self) noexcept
    cdef dict state(self)
    cdef int load(self, dict state) except -1
    cdef bint fades(self) noexcept
    cdef int merge(self, dict state) except -1
    cdef int repair(self) except -1
    cdef Counts rebuilt(self, dict counts_state)

cdef class Forgetting(History):
    cdef Clock clock

    cdef int enter(self, x, y, double weight, (double, double) moment) except -1
    cdef int forget(self) except -1
    @cython.final
    cdef int _record_at(self, x, y, double weight, (double, double) moment) except -1
    @cython.locals(
        xs=list, ys=list, weight_list=list, moments=list, weight=double, skipped=int64_t,
    )
    cdef int64_t record_many(self, x, y, weights, t) except -1
    cdef Py_ssize_t rows_kept(self, Py_ssize_t rows) except -1

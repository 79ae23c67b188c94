cimport cython
from libc.stdint cimport int64_t

from streamgain._cell cimport Cell, ONE_ROW
from streamgain._counts.counts cimport Counts, as_cell
from streamgain._history.clock cimport CMoment
from streamgain._history.arrival cimport Arrival, arrival
from streamgain._scalars cimport is_missing

cdef class History:
    cdef Counts counts
    cdef Cell scratch
    cdef bint timed
    cdef CMoment moment
    cdef int64_t late

    @cython.final
    cdef inline Cell amount(self, double weight, bint faded)
    cdef int begin(self) except -1
    cdef int read_time(self, t, bint follows) except -1
    cdef int take(self, entry, double weight) except -1
    cdef list resolve_many(self, x, y, weights, t)
    cdef resolve_revert(self, x, y, double weight)
    cdef list resolve_merge(self, dict state, Counts blank)
    cdef Py_ssize_t size(self) except -1
    cdef double scale(self) noexcept
    cdef dict weights(self, dict cells)
    cdef dict state(self)
    cdef int load(self, dict state) except -1

cdef class Forgetting(History):
    @cython.locals(xs=list, ys=list, weight_list=list, weight=double, skipped=int64_t, row=Py_ssize_t)
    cdef list resolve_many(self, x, y, weights, t)
    @cython.locals(row=Arrival)
    cpdef take_all(self, list rows)
    @cython.locals(row=Arrival)
    cdef dict rows_state(self, list rows)
    @cython.locals(row=Py_ssize_t, weight=double, moment=CMoment)
    cdef list resolve_rows_state(self, dict state)

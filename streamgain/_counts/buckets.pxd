cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from streamgain._cell cimport Cell, unit_rows
from streamgain._counts.branch cimport Label
from streamgain._counts.grid cimport COUNTS, GREATEST, Grid, LEAST, WEIGHT

cdef double PURE_DISCOUNT
cdef Py_ssize_t QUEUE_ROWS

cdef class Queue:
    cdef double[::1] values
    cdef uint8_t[::1] slots
    cdef int64_t[::1] found
    cdef Py_ssize_t size

@cython.final
cdef class Buckets(Grid):
    cdef Py_ssize_t max_bins, arrivals, misses
    cdef bint exact
    cdef Queue queue

    cdef int add(self, double value, Label label, Cell amount) except -1
    @cython.locals(size=Py_ssize_t, value=double, bucket=Py_ssize_t)
    cdef int _count_queue(self, Queue queue) except -1
    cdef int _sort_if_worthwhile(self) except -1
    @cython.locals(step=Py_ssize_t, row=Py_ssize_t)
    cdef int add_many(
        self, const double[:] values, const int64_t[::1] codes, list[Label] labels, const double[:] weights
    ) except -1
    cdef int flush(self) except -1
    cdef int add_at_once(self, double value, Label label, Cell amount) except -1
    @cython.locals(bucket=Py_ssize_t)
    cdef Py_ssize_t _open(self, double value, Py_ssize_t position) except -1
    cdef bint _keep_limit(self) except -1
    cdef int _coarsen(self) except -1
    @cython.locals(costs=double[::1], bits=uint64_t[:, ::1], stack=uint64_t[:, ::1], weight=double)
    @cython.locals(label=uint64_t, height=uint64_t, gap=Py_ssize_t, depth=Py_ssize_t)
    cdef _join_costs(self, int64_t[::1] order)
    cdef int join_overlaps(self) except -1

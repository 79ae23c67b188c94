cimport cython
from libc.math cimport INFINITY as inf, NAN as nan
from libc.stdint cimport int64_t

from streamgain._cell cimport Cell
from streamgain._counts.branch cimport Branch, Label
from streamgain._counts.grid cimport Grid, ROWS, WEIGHT
from streamgain._counts.joins cimport join_costs
from streamgain._counts.strays cimport Stray, Strays

cdef Py_ssize_t LEAST, GREATEST, BIN, QUEUE_ROWS
cdef double CROWDING, LEAST_CROWD, CROWD_ROWS

@cython.final
cdef class Buckets:
    cdef Grid grid
    cdef object array
    cdef double[:, ::1] ranges
    cdef Strays strays
    cdef Py_ssize_t max_bins, used, ordered, queued
    cdef bint exact, vacant
    cdef double weight, crowd
    cdef double[32] values, weights
    cdef int[32] slots, found

    cdef int add(self, double value, Py_ssize_t slot, double weight) except -1
    @cython.locals(size=int, half=int, bucket=int, beyond=bint)
    cdef void _search(self, Py_ssize_t start, Py_ssize_t stop) noexcept
    cdef Py_ssize_t position(self, double value) noexcept
    cdef inline bint _covers(self, Py_ssize_t bucket, double value) noexcept
    cdef inline Py_ssize_t bin(self, Py_ssize_t bucket) noexcept
    cdef double[::1] bins(self)
    @cython.locals(covered=bint)
    cdef int _count_queue(self) except -1
    cdef inline bint _is_crowded(self, Py_ssize_t bucket, double weight, double total) noexcept
    @cython.locals(cell=Cell)
    cdef double weight_of(self, Py_ssize_t bucket) except -1
    cdef double _reach(self, Py_ssize_t bucket) except? -1
    cdef int _reopen(self, Py_ssize_t bucket) except -1
    cdef Py_ssize_t _append(self, double least, double greatest) except -1
    cdef int _vacate(self, Py_ssize_t bucket) except -1
    cdef int flush(self) except -1
    cdef int _settle(self) except -1
    @cython.locals(new=double[:, ::1], order=int64_t[::1], size=Py_ssize_t, bin=Py_ssize_t)
    @cython.locals(least=double, greatest=double, reach=double)
    cdef int _rebuild(self) except -1
    @cython.locals(group=Stray)
    cdef int _file_strays(self) except -1
    @cython.locals(bucket=Py_ssize_t, place=double)
    cdef list holders(self, double value, Py_ssize_t slot, Cell amount)
    cdef bint _is_unsorted(self, double value) noexcept
    @cython.locals(first=Py_ssize_t, bucket=Py_ssize_t)
    cdef double take_back(self, double value, Py_ssize_t slot, Cell amount) except? -1
    @cython.locals(shared=bint)
    cdef list fade(self, double factor, double floor, list labels)
    @cython.locals(cell=Cell)
    cdef int append(self, double least, double greatest, dict cells) except -1
    @cython.locals(bucket=Py_ssize_t)
    cdef int merge_appended(self, list strays) except -1
    cdef dict state(self, dict keys, list labels)
    cdef Branch totals(self, list labels)

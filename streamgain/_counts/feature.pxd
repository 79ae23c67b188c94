cimport cython
from libc.stdint cimport int64_t

from streamgain._cell cimport Cell
from streamgain._counts.branch cimport Branch, Label
from streamgain._counts.counts cimport Counts
from streamgain._counts.series cimport Series

cdef class Feature:
    cdef readonly object name, zero
    cdef int64_t rows, claim, dropped
    cdef Branch totals
    cdef Series series

    cdef resolve(self, value, Label label)
    cdef int count(self, found, Label label, Cell amount, int sign) except -1
    cdef int follow(self, found, Label label) except -1
    @cython.final
    cdef int count_total(self, Label label, Cell amount, int sign) except -1
    cdef Branch label_totals(self)
    cdef bint is_complete(self, Counts counts) noexcept
    cdef bint holds(self, found, Label label, Cell amount) except -1
    cdef Py_ssize_t size(self) except -1
    cdef Py_ssize_t nbytes(self, Py_ssize_t labels, Py_ssize_t cell) except -1
    cdef Py_ssize_t sweep(self) except -1
    cdef int fade(self, double factor, double floor) except -1
    cdef resolve_column(self, column, rows, list labels, bint overflows)
    cdef resolve_state(self, dict state, dict labels)
    cdef dict state(self, dict keys)
    cdef dict keys(self)
    cpdef bint overflowed(self) except -1
    @cython.locals(label=Label)
    cdef Branch absent(self, Counts counts)
    cdef Cell absent_of(self, Label label)
    cdef int check_within(self, Counts counts) except -1
    cdef dict constant_state(self, value, dict cells)

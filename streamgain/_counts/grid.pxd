cimport cython
from libc.stdint cimport int64_t, uint8_t

from streamgain._cell cimport Cell, unit_rows
from streamgain._counts.branch cimport Branch, Label, Pair

cdef Py_ssize_t MAX_SLOTS
cdef int LEAST, GREATEST, WEIGHT, COUNTS

cdef class Grid:
    cdef list[Label] slots
    cdef object array
    cdef double[:, ::1] table
    cdef list[Branch] branches
    cdef dict waiting
    cdef Py_ssize_t used, ordered, vacant

    cdef int _use(self, array) except -1
    cdef Py_ssize_t size(self) noexcept
    @cython.locals(low=Py_ssize_t, size=Py_ssize_t, half=Py_ssize_t)
    cdef Py_ssize_t position(self, double value) noexcept
    @cython.locals(size=Py_ssize_t, half=Py_ssize_t)
    cdef int positions(self, double[::1] values, Py_ssize_t start, Py_ssize_t stop, int64_t[::1] found) except -1
    cdef Py_ssize_t find(self, double value, Py_ssize_t position) except -2
    cdef Py_ssize_t append(self, double least, double greatest) except -1
    cdef int _resize(self, Py_ssize_t rows, Py_ssize_t columns) except -1
    cdef bint fits(self, Label label, Cell amount) except -1
    @cython.locals(slot=Py_ssize_t)
    cdef bint _has_slot(self, Label label) except -1
    cdef count(self, Py_ssize_t bucket, Label label, Cell amount)
    cdef void count_slot(self, Py_ssize_t bucket, Py_ssize_t slot, double rows) noexcept
    cdef bint has(self, Py_ssize_t bucket, Label label, Cell amount) except -1
    cdef int uncount(self, Py_ssize_t bucket, Label label, Cell amount) except -1
    @cython.locals(rows=double)
    cdef Branch branch(self, Py_ssize_t start, Py_ssize_t stop)
    @cython.locals(pair=Pair, sole=Py_ssize_t, row=Py_ssize_t)
    cdef Py_ssize_t sole_label(self, Py_ssize_t bucket) except -1
    cdef row(self, Py_ssize_t index)
    cdef order(self)
    cdef int sort(self) except -1
    @cython.locals(new=double[:, ::1], branches=list[Branch], branch=Branch)
    @cython.locals(target=Py_ssize_t, source=Py_ssize_t, row=Py_ssize_t)
    cdef int rebuild(self, int64_t[::1] order, uint8_t[::1] joins) except -1

@cython.locals(larger=Branch, smaller=Branch)
cdef Branch _joined(Branch one, Branch other)

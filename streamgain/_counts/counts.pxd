cimport cython
from libc.stdint cimport int64_t

from streamgain._cell cimport Cell, amount_of
from streamgain._counts.tally cimport Tally
from streamgain._scalars cimport is_missing

cdef class Counts:
    cdef Tally labels
    cdef Cell total

    cdef Counts fresh(self)
    cdef int add(self, x, y, Cell amount) except -1
    @cython.final
    cdef Cell add_label(self, y, Cell amount)
    cdef list add_labels(self, list ys, list amounts)
    cdef int64_t add_checked_rows(self, x, y, weights) except -1
    cdef bint holds(self, x, y, Cell amount) except -1
    cdef int remove(self, x, y, Cell amount) except -1
    @cython.final
    cdef int remove_label(self, y, Cell label, Cell amount) except -1
    cdef int check(self, list xs, list ys) except -1
    @cython.locals(row=Py_ssize_t)
    cdef int check_batch(self, list xs, list ys, list weights) except -1
    cdef list pinned(self, list xs)
    cdef keep(self, x)
    cdef int64_t add_columns(self, x, y, weights) except -1
    @cython.locals(amount=Cell, row=Py_ssize_t, skipped=int64_t)
    cdef int64_t add_rows(self, list xs, list ys, list amounts, list sizes) except -1
    cdef dict state(self, double scale=*, double floor=*)
    cdef int absorb(self, dict state) except -1
    @cython.locals(amount=Cell)
    cdef int check_entries(self, list ys, list amounts) except -1
    cdef bint is_empty(self) except -1
    cdef int verify(self) except -1
    cdef dict label_keys(self, double scale, double floor)
    cdef double label_entropy(self) except -1

@cython.locals(cell=Cell)
cpdef dict weights_of(dict state)

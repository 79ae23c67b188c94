cimport cython
from libc.stdint cimport int64_t

from streamgain._cell cimport Cell, FADED_SHARE, Tally, amount_at
from streamgain._scalars cimport is_missing

cdef class Counts(Tally):
    cdef dict[object, Cell] labels
    cdef dict fractions
    cdef int64_t change, reservation, dropped
    cdef Py_ssize_t litter, litter_limit

    cdef resolve(self, x, y)
    @cython.final
    @cython.locals(cell=Cell)
    cdef inline Cell label(self, y)
    @cython.locals(cell=Cell)
    cdef int _admit_fraction(self, dict known, y) except -1
    cdef int explain(self, x, y) except -1
    cdef Cell new_label(self)
    cdef int count(self, entry, Cell amount, int sign) except -1
    @cython.final
    cdef inline int count_label(self, Cell label, Cell amount, int sign) except -1
    cdef int reserve(self, entry) except -1
    cdef bint holds(self, entry, Cell amount) except -1
    cdef Py_ssize_t sweep(self) except -1
    cdef int fade(self, double factor, double floor) except -1
    cdef double faded_weight(self) noexcept
    cdef double least_share(self) noexcept
    cdef list resolve_columns(self, x, y, weights)
    @cython.locals(skipped=int64_t, row=Py_ssize_t)
    cdef tuple resolve_rows(self, list xs, list ys, list amounts, list sizes)
    @cython.locals(row=Py_ssize_t)
    cpdef count_all(self, list entries, list amounts)
    cdef bint depends_on_order(self, list entries) except -1
    cdef list resolve_state(self, dict state)
    @cython.locals(amount=Cell)
    cdef int check_room(self, list amounts) except -1
    cdef int verify(self) except -1
    cdef dict state(self)
    cdef dict rows_of(self, list entries)
    cdef dict keys(self)

@cython.locals(cell=Cell)
cdef dict live_cells(dict cells)
@cython.locals(cell=Cell)
cdef dict cell_states(dict cells)
cdef Cell as_cell(entry)

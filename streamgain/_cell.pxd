cimport cython
from libc.math cimport log2
from libc.stdint cimport int64_t

cdef bytes FADED
cdef Py_ssize_t TABLED
cdef double[65536] WHOLE_TERMS

@cython.locals(whole=Py_ssize_t)
cdef double term(double weight) noexcept
@cython.locals(left=double, right=double)
cdef int add_cut_terms(double[::1] weights, double sign, double[::1] sums) except -1
cdef bint _fits(double lo, double carry, double other_lo) noexcept
cdef double _rounding_error(double a, double b, double total) noexcept

cdef class Cell:
    cdef int64_t rows, weighted
    cdef double hi, lo, square_hi, square_lo, term
    cdef bytes spill

    @cython.final
    cdef int64_t units(self) noexcept
    @cython.final
    cdef double weight(self) noexcept
    @cython.final
    cdef double own_term(self) noexcept
    cdef double square(self) noexcept
    cdef double effective_rows(self) noexcept
    @cython.final
    cdef bint is_faded(self) noexcept
    cdef Cell set_row(self, double weight, bint faded)
    @cython.final
    cdef int absorb(self, Cell amount) except -1
    @cython.final
    cdef int release(self, Cell amount) except -1
    @cython.final
    cdef int _shift(self, Cell amount, int sign) except -1
    cdef int _shift_exactly(self, Cell amount, int sign) except -1
    cdef tuple _parts(self, int sign)
    cdef int _set_parts(self, tuple weight, tuple square) except -1
    cdef Cell scaled(self, double factor)
    cdef bint holds(self, Cell amount) except -1
    cdef bint is_possible(self) noexcept

cdef class Snapshot(Cell):
    cdef bint _matches(self, Cell other) noexcept

cdef class Margin:
    cdef Py_ssize_t live, patience
    cdef double hi, lo
    cdef tuple spill

    cdef members(self)
    cdef int add(self, Cell cell, Cell amount) except -1
    cdef int remove(self, Cell cell, Cell amount) except -1
    @cython.final
    cdef int _follow(self, Cell cell) except -1
    cdef int _add_exactly(self, double hi, double lo) except -1
    @cython.locals(cell=Cell)
    cdef int _recount(self) except -1
    cdef double entropy(self, Cell total) except -1
    @cython.final
    cdef double surprise(self, double total_term) except -1

cpdef Cell unit_rows(int64_t count)
@cython.locals(entry=object)
cdef Cell amount_of(list amounts, Py_ssize_t row, Cell scratch)
cpdef Cell load_cell(plain)

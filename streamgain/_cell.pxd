cimport cython
from libc.math cimport log2
from libc.stdint cimport int64_t

cdef object FADED
cdef double[65536] WHOLE_TERMS

@cython.locals(whole=Py_ssize_t)
cdef double term(double weight) noexcept
@cython.locals(left=double, right=double)
cdef add_cut_terms(double[::1] weights, double sign, double[::1] sums)
cdef (double, double, bint) add_sums(double hi, double lo, double other_hi, double other_lo) noexcept
cdef double _rounding_error(double a, double b, double total) noexcept

cdef class Cell:
    cdef int64_t rows, weighted
    cdef double hi, lo, square_hi, square_lo, term
    cdef object spill

    @cython.final
    cdef int64_t units(self) noexcept
    @cython.final
    cdef double weight(self) noexcept
    cdef double square(self) noexcept
    cdef double effective_rows(self) noexcept
    @cython.final
    cdef bint is_faded(self) noexcept
    cdef Cell set_row(self, double weight, bint faded)
    @cython.final
    cdef absorb(self, Cell amount)
    @cython.final
    cdef release(self, Cell amount)
    @cython.locals(hi=double, lo=double, square_hi=double, square_lo=double, weight_fits=bint, square_fits=bint)
    cdef _shift(self, Cell amount, int sign)
    cdef _shift_exactly(self, Cell amount, int sign)
    cdef tuple _parts(self, int sign)
    cdef _set_parts(self, tuple weight, tuple square)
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
    cdef add(self, Cell cell, Cell amount)
    cdef remove(self, Cell cell, Cell amount)
    @cython.locals(hi=double, lo=double, exact=bint)
    @cython.final
    cdef _follow(self, Cell cell)
    cdef _add_exactly(self, double hi, double lo)
    @cython.locals(cell=Cell)
    cdef _recount(self)
    cdef double entropy(self, double total, double total_term) except -1

cpdef Cell unit_rows(int64_t count)
cpdef Cell load_cell(plain)

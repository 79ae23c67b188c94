cimport cython
from libc.math cimport log2
from libc.stdint cimport int64_t

ctypedef (double, double, double) Digits

cdef Py_ssize_t TABLED
cdef double[65536] WHOLE_TERMS
cdef double FADED_SHARE, NEGLIGIBLE
cdef Cell ONE_ROW

@cython.locals(whole=Py_ssize_t)
cdef double term(double weight) noexcept
cdef double rounding_error(double a, double b, double total) noexcept
cdef Digits added(double hi, double lo, double x) noexcept
cdef (double, double) _halves(double x) noexcept

cdef class Sum:
    cdef double hi, lo
    cdef Sum spill

    @cython.final
    cdef inline double value(self) noexcept
    @cython.final
    @cython.locals(rest=double)
    cdef inline int add(self, double x) except -1
    @cython.final
    cdef int _spill(self, double rest) except -1
    @cython.final
    cdef inline void add_roughly(self, Sum other, double sign) noexcept
    @cython.final
    cdef int add_sum(self, Sum other, double sign) except -1
    @cython.final
    cdef void scale(self, double factor) noexcept
    cdef list digits(self)

@cython.final
cdef class Weights(Sum):
    cdef int64_t rows
    cdef bint faded
    cdef Sum squares

cdef class Cell:
    cdef readonly int64_t rows
    cdef Weights weights
    cdef double term

    @cython.final
    cdef inline double weight(self) noexcept
    cdef double square(self) noexcept
    cdef double effective_rows(self) noexcept
    @cython.final
    cdef inline double own_term(self) noexcept
    cpdef bint is_faded(self) except -1
    @cython.final
    cdef inline int add(self, Cell amount, int sign) except -1
    @cython.final
    cdef int _add_weights(self, Weights more, int sign) except -1
    @cython.final
    cdef Cell one_row(self, double weight, bint faded)
    cdef void fade(self, double factor) noexcept
    cdef Snapshot copy(self)
    cdef bint holds(self, Cell amount) except -1
    cdef bint is_possible(self) noexcept

cdef class Snapshot(Cell):
    cdef bint _matches(self, Cell other) noexcept

cdef class Margin(Sum):
    cdef Py_ssize_t live, patience

    cdef members(self)
    @cython.final
    @cython.locals(was_live=bint)
    cdef inline int add_to(self, Cell cell, Cell amount, int sign) except -1
    @cython.final
    cdef inline int _follow(self, Cell cell) except -1
    @cython.locals(cell=Cell)
    cdef int _recount(self) except -1
    @cython.final
    cdef inline double surprise(self, double total_term) except -1
    @cython.final
    cdef inline double entropy(self, Cell total) except -1

cdef class Tally(Margin):
    cdef Cell total

    @cython.final
    cdef int add_with_total(self, Cell cell, Cell amount, int sign) except -1
    @cython.final
    cdef double label_entropy(self) except -1
    @cython.final
    cdef double gain(self, Margin branches, Margin pairs) except -1

cdef double gain_of(double of_labels, double of_branches, double of_pairs, Cell total) noexcept
cpdef Snapshot unit_rows(int64_t count)
cdef Cell amount_at(list amounts, Py_ssize_t row, Cell scratch)
cpdef Snapshot load_cell(plain)

cimport cython

from streamgain._cell cimport Cell, Weights, added
from streamgain._counts.branch cimport Branch, Label
from streamgain._floats cimport Floats, floats

cdef Py_ssize_t ROWS, WEIGHT, CELLS, WEIGHTED_SIZE, SMALL_TABLE, SPARSE_COST

@cython.final
cdef class Grid:
    cdef object array
    cdef double[:, ::1] table
    cdef list[dict] sparse
    cdef Py_ssize_t width, cell_size, slots, bins, free, sparse_cells
    cdef bint faded
    cdef Cell scratch, amount

    cdef Py_ssize_t open(self) except -1
    cdef int close(self, Py_ssize_t bin) except -1
    cdef int count_row(self, Py_ssize_t bin, Py_ssize_t slot, double weight) except -1
    @cython.locals(sign=int, dense=bint)
    cdef int _count_other_row(self, Py_ssize_t bin, Py_ssize_t slot, double weight) except -1
    @cython.locals(hi=double, lo=double, rest=double, square=double, square_lo=double, more=double)
    cdef inline bint _add_in_place(self, Py_ssize_t bin, Py_ssize_t at, double weight, int sign) noexcept
    cdef int count(self, Py_ssize_t bin, Py_ssize_t slot, Cell amount, int sign) except -1
    @cython.locals(cell=Cell)
    cdef Cell cell(self, Py_ssize_t bin, Py_ssize_t slot)
    cdef Cell _read(self, Py_ssize_t bin, Py_ssize_t slot)
    @cython.locals(is_sparse=bint)
    cdef int _put(self, Py_ssize_t bin, Py_ssize_t slot, Cell cell) except -1
    cdef bint _write(self, Py_ssize_t bin, Py_ssize_t slot, Cell cell) except -1
    cdef int _make_room(self, Py_ssize_t slot, Cell amount) except -1
    @cython.locals(bin=Py_ssize_t, slot=Py_ssize_t, cell=Cell, table=double[:, ::1])
    cdef int _reshape(self, Py_ssize_t capacity, Py_ssize_t width, Py_ssize_t cell_size) except -1
    @cython.locals(cell=Cell)
    cdef dict cells(self, Py_ssize_t bin)
    @cython.locals(cell=Cell)
    cdef Py_ssize_t join(self, Py_ssize_t bin, Py_ssize_t other) except -1
    @cython.locals(cell=Cell, key=Py_ssize_t)
    cdef Py_ssize_t sole_label(self, Py_ssize_t bin) except -1
    @cython.locals(slot=Py_ssize_t)
    cdef list fade(self, Py_ssize_t bin, double factor, double floor, list[Label] labels)
    @cython.locals(cell=Cell, bin=Py_ssize_t, sums=Py_ssize_t)
    cdef Branch branch(self, double[::1] bins, Py_ssize_t start, Py_ssize_t stop, list labels)
    @cython.locals(cell=Cell, size=Py_ssize_t, bin=Py_ssize_t)
    @cython.locals(start=Py_ssize_t, stop=Py_ssize_t, weight=double, run=Py_ssize_t)
    cdef Floats weights_by_run(self, double[::1] bins, Floats edges, Floats ends)

cimport cython
from libc.stdint cimport int64_t

from streamgain._cell cimport Cell, ONE_ROW
from streamgain._counts.branch cimport Branch, Label
from streamgain._counts.buckets cimport Buckets
from streamgain._counts.feature cimport Feature
from streamgain._scalars cimport is_missing

cdef double EXACT_INTEGERS

cdef class NumericFeature(Feature):
    cdef Buckets buckets
    cdef list labels
    cdef Py_ssize_t max_bins
    cdef bint fades
    cdef double only_value

    cdef _converted(self, value)
    cdef _typed_numbers(self, column)
    @cython.locals(value=double)
    cdef int count(self, found, Label label, Cell amount, int sign) except -1
    cdef int _count(self, double value, Label label, Cell amount, int sign) except -1
    cdef bint _stays_constant(self, double value) noexcept
    cdef Buckets made_buckets(self)
    @cython.locals(values=list, known=double[::1])
    cdef resolve_column(self, column, rows, list labels, bint overflows)
    @cython.locals(step=Py_ssize_t, row=Py_ssize_t, amount=Cell, weight=double)
    cpdef count_column(
        self, const double[:] values, const int64_t[::1] codes, const double[:] weights,
        list[Label] labels, list amounts, bint exact,
    )
    @cython.locals(label=Label, cell=Cell)
    cpdef count_state(self, list buckets, list strays, bint exact)

@cython.locals(number=double)
cdef bint is_plain_number(value) except -1
@cython.locals(whole=cython.long)
cdef double _as_double(found) except? -1

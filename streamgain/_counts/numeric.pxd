cimport cython
from libc.stdint cimport int64_t

from streamgain._counts.branch cimport Label
from streamgain._counts.buckets cimport Buckets
from streamgain._cell cimport Cell, unit_rows
from streamgain._counts.feature cimport Feature
from streamgain._counts.grid cimport GREATEST, LEAST
from streamgain._counts.tally cimport Tally
from streamgain._scalars cimport is_missing, is_number

cdef double EXACT_INTEGERS

@cython.final
cdef class NumericFeature(Feature):
    cdef Buckets buckets
    cdef double staged
    cdef bint staged_exact

    cdef double number(self, value) except? -1
    cdef str _refusal(self, value, str wanted)
    cdef _add(self, double number, Label label, Cell amount)
    cdef Py_ssize_t _bucket_with(self, value, Label label, Cell amount) except -2
    cdef Buckets sorted_buckets(self)
    @cython.locals(spread=int, row=Py_ssize_t)
    cdef _add_numbers(
        self, const double[:] numbers, const int64_t[::1] codes, list[Label] labels, const double[:] weights
    )

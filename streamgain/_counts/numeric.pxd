cimport cython

from streamgain._cell cimport Cell
from streamgain._counts.branch cimport Label
from streamgain._counts.buckets cimport Buckets
from streamgain._counts.feature cimport Feature
from streamgain._counts.grid cimport GREATEST, LEAST
from streamgain._counts.tally cimport Tally
from streamgain._scalars cimport is_missing, is_number

cdef double EXACT_INTEGERS

cdef class NumericFeature(Feature):
    cdef Buckets buckets
    cdef list slots
    cdef Py_ssize_t max_bins
    cdef double only_value, staged
    cdef bint staged_exact

    @cython.locals(buckets=Buckets)
    cdef Buckets _made_buckets(self)
    cdef bint is_exact(self) except -1
    @cython.locals(whole=cython.long)
    @cython.final
    cdef double number(self, value) except? -1
    cdef str _refusal(self, value, str wanted)
    cdef Py_ssize_t _bucket_with(self, value, Label label, Cell amount) except -2
    cdef Buckets sorted_buckets(self)
    @cython.locals(amount=Cell)
    cdef int add_column(self, content, rows, list labels) except -1
    @cython.locals(values=list, known=double[::1])
    cdef read_column(self, column, rows)

cimport cython

from streamgain._cell cimport Cell
from streamgain._counts.branch cimport Branch, Label
from streamgain._counts.counts cimport Counts
from streamgain._counts.tally cimport Tally
from streamgain._scalars cimport is_missing

cdef double FADED_NOISE

cdef class Feature(Branch):
    cdef object name
    cdef double least_remainder

    cdef int stage(self, value) except -1
    cdef int commit(self, Label label, Cell amount) except -1
    cdef bint has_value(self, value, Label label, Cell amount) except -1
    cdef int remove(self, value, Label label, Cell amount) except -1
    cdef read_column(self, column, rows)
    cdef int add_column(self, content, rows, list labels) except -1
    cdef bint overflowed(self) noexcept
    cdef bint holds_row(self, value, Label label, Cell amount) except -1
    cdef dict feature_state(self, dict keys, double scale, double floor)
    cdef absorb_state(self, dict state, Tally labels)
    @cython.locals(label=Label)
    cdef Branch absent(self, Counts counts)
    cdef Cell absent_of(self, Label label)
    cdef int check_within(self, Counts counts) except -1

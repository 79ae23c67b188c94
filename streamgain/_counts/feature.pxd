cimport cython

from streamgain._counts.branch cimport Branch, Label, Pair
from streamgain._counts.cell cimport Cell, unit_rows
from streamgain._counts.counts cimport Counts
from streamgain._counts.table cimport branch_states
from streamgain._counts.tally cimport Tally
from streamgain._values cimport is_missing

cdef double FADED_NOISE

cdef class Feature(Branch):
    cdef object name
    cdef double least_remainder

    cdef stage(self, value)
    cdef commit(self, Label label, Cell amount)
    cdef bint has_value(self, value, Label label, Cell amount) except -1
    cdef remove(self, value, Label label, Cell amount)
    cdef read_column(self, column, rows)
    cdef add_column(self, content, rows, list labels)
    cdef bint overflowed(self) noexcept
    cdef bint holds_row(self, value, Label label, Cell amount) except -1
    cdef dict feature_state(self, dict keys, double scale, double floor)
    cdef absorb_state(self, dict state, Tally labels)
    @cython.locals(label=Label)
    cdef Branch absent(self, Counts counts)
    cdef Cell absent_of(self, Label label)
    cdef check_within(self, Counts counts)

cdef class NominalFeature(Feature):
    cdef Py_ssize_t max_categories
    cdef Tally branches
    cdef object staged

    @cython.locals(branch=Branch)
    cdef add(self, value, Label label, Cell amount)
    @cython.locals(branch=Branch)
    cdef bint has_value(self, value, Label label, Cell amount) except -1
    @cython.locals(branch=Branch)
    cdef remove(self, value, Label label, Cell amount)

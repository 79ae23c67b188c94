cimport cython

from streamgain._cell cimport Cell, amount_of
from streamgain._counts.branch cimport Branch, Label
from streamgain._counts.feature cimport Feature
from streamgain._counts.table cimport branch_states
from streamgain._counts.tally cimport Tally
from streamgain._scalars cimport is_missing

cdef class NominalFeature(Feature):
    cdef Py_ssize_t max_categories
    cdef bint bounded
    cdef Tally branches
    cdef object staged

    @cython.locals(branch=Branch)
    cdef int add(self, value, Label label, Cell amount) except -1
    @cython.locals(branch=Branch)
    cdef bint has_value(self, value, Label label, Cell amount) except -1
    @cython.locals(branch=Branch)
    cdef int remove(self, value, Label label, Cell amount) except -1

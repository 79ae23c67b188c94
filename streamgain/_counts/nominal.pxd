cimport cython

from streamgain._cell cimport Cell, amount_at
from streamgain._counts.branch cimport Branch, Label, Pair
from streamgain._counts.feature cimport Feature
from streamgain._counts.series cimport point_of
from streamgain._counts.table cimport Branches, branch_states
from streamgain._scalars cimport is_missing

cdef class NominalFeature(Feature):
    cdef Py_ssize_t max_categories
    cdef bint windowed
    cdef Branches branches
    cdef Branch pool

    @cython.locals(pair=Pair)
    cdef int count(self, found, Label label, Cell amount, int sign) except -1
    @cython.locals(pair=Pair)
    cdef int follow(self, found, Label label) except -1
    cdef int _count_pair(self, Pair pair, Cell amount, int sign) except -1
    cdef int _overflow(self, bint faded) except -1
    @cython.locals(cell=Cell)
    cdef bint holds(self, found, Label label, Cell amount) except -1
    @cython.locals(row=Py_ssize_t)
    cpdef count_all(self, list found, list labels, list amounts)

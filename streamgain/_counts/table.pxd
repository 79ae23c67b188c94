cimport cython

from streamgain._cell cimport Cell, Margin
from streamgain._counts.branch cimport Branch, Label, Pair
from streamgain._counts.counts cimport Counts
from streamgain._scalars cimport is_missing

@cython.final
cdef class Branches(Margin):
    cdef dict[object, Branch] by_value
    cdef object vet

    cdef inline Pair open(self, value, Label label)
    cdef list[Pair] pairs(self)
    cdef dict live_branches(self)
    cdef Py_ssize_t sweep(self) except -1
    cdef list[Pair] fade(self, double factor, double floor)
    cdef dict keys(self)

@cython.locals(branch=Branch)
cdef dict branch_states(dict branches, dict keys)

@cython.final
cdef class Joint(Margin):
    cdef Branches branches

cdef class Table(Counts):
    cdef Branches branches
    cdef Joint joint
    cdef Py_ssize_t labels_made

    @cython.locals(missing=bint)
    cdef resolve(self, x, y)
    @cython.locals(pair=Pair)
    cdef int count(self, entry, Cell amount, int sign) except -1
    @cython.locals(pair=Pair)
    cdef dict rows_of(self, list entries)

cimport cython

from streamgain._cell cimport Cell, Margin
from streamgain._counts.branch cimport Branch, Label, Pair
from streamgain._counts.counts cimport Counts
from streamgain._counts.tally cimport Tally
from streamgain._scalars cimport is_missing

cdef class Pairs(Margin):
    cdef Tally branches

    @cython.locals(branch=Branch)
    cdef members(self)

cdef class Table(Counts):
    cdef Tally branches
    cdef Pairs pairs
    cdef object vet_branch

    cdef Counts fresh(self)
    @cython.locals(branch=Branch, label=Label)
    cdef int add(self, x, y, Cell amount) except -1
    @cython.locals(branch=Branch, label=Label)
    cdef bint holds(self, x, y, Cell amount) except -1
    @cython.locals(branch=Branch, label=Label)
    cdef int remove(self, x, y, Cell amount) except -1
    cdef int check(self, list xs, list ys) except -1
    cdef dict state(self, double scale=*, double floor=*)
    cdef int absorb(self, dict state) except -1
    cdef list branch_weights(self)
    @cython.locals(pair=Pair)
    cdef list weights_by_label(self)
    cdef bint can_gain(self) except -1
    cdef double branch_entropy(self) except -1
    cdef double conditional_entropy(self) except -1
    cdef double gain(self) except -1

@cython.locals(branch=Branch)
cdef dict branch_states(Tally branches, dict keys, double scale, double floor)
cdef Table table_over(Counts counts, dict branches)

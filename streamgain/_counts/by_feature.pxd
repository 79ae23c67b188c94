cimport cython
from libc.stdint cimport int64_t

from streamgain._cell cimport Cell
from streamgain._counts.branch cimport Label, Pair
from streamgain._counts.counts cimport Counts, as_cell, cell_states, live_cells
from streamgain._counts.feature cimport Feature
from streamgain._counts.nominal cimport NominalFeature
from streamgain._counts.numeric cimport NumericFeature, is_plain_number
from streamgain._counts.order cimport Order
from streamgain._counts.series cimport Series
from streamgain._scalars cimport is_missing, is_quantity

cdef class FeatureCounts(Counts):
    cdef frozenset nominal
    cdef Py_ssize_t max_bins, max_categories
    cdef bint windowed, fades
    cdef dict[object, Feature] features
    cdef dict[object, Cell] blanks
    cdef list[Label] slots, spare
    cdef Order order
    cdef int64_t ever, losses
    cdef list[Feature] recent
    cdef set mixed

    @cython.locals(label=Label)
    cdef Cell new_label(self)
    @cython.locals(feature=Feature, features=list, found=list, at=Py_ssize_t)
    cdef resolve(self, x, y)
    @cython.locals(nominal=bint)
    cdef Feature _resolve_at(self, list found, Py_ssize_t at, name, Feature feature, Label label, x)
    @cython.locals(feature=Feature)
    cdef Feature _standing(self, name)
    @cython.locals(feature=Feature)
    cdef Feature _feature_for(self, name, value, source)
    @cython.locals(feature=Feature)
    cdef Feature _feature(self, name, bint numeric, zero)
    @cython.locals(feature=Feature)
    cdef int reserve(self, entry) except -1
    cdef Cell _blank(self, name)
    @cython.locals(label=Label, features=list, found=list, feature=Feature)
    cdef int count(self, entry, Cell amount, int sign) except -1
    @cython.locals(label=Label, feature=Feature)
    cdef bint holds(self, entry, Cell amount) except -1
    @cython.locals(feature=Feature)
    cdef int _follow_row(self, Order order, Label label, list features, list found) except -1
    @cython.locals(size=Py_ssize_t, cell=Py_ssize_t)
    cdef Py_ssize_t nbytes(self) except -1
    cdef dict order_state(self)
    cdef list resolve_order(self, dict state, bint merging)
    @cython.locals(amount=Cell)
    cpdef count_labels(self, labels, list amounts)
    cpdef count_blank(self, Cell blank, Cell amount)
    @cython.locals(feature=Feature)
    cdef list resolve_state(self, dict state)
    @cython.locals(feature=Feature, pair=Pair)
    cdef dict rows_of(self, list entries)

cpdef bint is_numeric(name, first_value, frozenset nominal, source) except -1
cdef dict as_row(x)

cimport cython
from libc.stdint cimport int64_t

from streamgain._cell cimport Cell
from streamgain._counts.branch cimport Label
from streamgain._counts.counts cimport Counts
from streamgain._counts.feature cimport Feature
from streamgain._counts.nominal cimport NominalFeature
from streamgain._counts.numeric cimport NumericFeature
from streamgain._counts.tally cimport Tally
from streamgain._scalars cimport is_missing, is_quantity

cdef class FeatureCounts(Counts):
    cdef frozenset nominal
    cdef Py_ssize_t max_bins, max_categories
    cdef dict[object, Feature] features
    cdef Tally blanks
    cdef list[Feature] staged
    cdef list slots, unvalued
    cdef dict new
    cdef set nominal_by_accident
    cdef bint bounded, shrunk

    cdef int _note_category(self, NominalFeature feature, x) except -1
    cdef Feature _new_feature(self, name, bint numeric)
    cdef bint _is_numeric(self, name, first_value, source) except -1
    cdef int _drop_new(self) except -1
    @cython.locals(feature=Feature, size=Py_ssize_t)
    cdef int _stage(self, x) except -1
    cdef Feature _feature(self, name, value, x)
    @cython.locals(label=Label)
    cdef int add(self, x, y, Cell amount) except -1
    @cython.locals(feature=Feature, blank=Cell)
    cdef int64_t add_columns(self, x, y, weights) except -1
    @cython.locals(feature=Feature)
    cdef tuple _read_column(self, name, rows)
    @cython.locals(feature=Feature)
    cdef int absorb(self, dict state) except -1

cdef dict as_row(x)

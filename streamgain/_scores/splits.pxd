cimport cython

from streamgain._cell cimport add_cut_terms, term
from streamgain._counts.branch cimport Branch, Label
from streamgain._counts.buckets cimport Buckets
from streamgain._counts.counts cimport Counts, weights_of
from streamgain._counts.feature cimport Feature
from streamgain._counts.grid cimport COUNTS, GREATEST, LEAST, WEIGHT
from streamgain._counts.nominal cimport NominalFeature
from streamgain._counts.numeric cimport NumericFeature
from streamgain._counts.table cimport Table, table_over

cdef class Split:
    cdef readonly object name, threshold
    cdef readonly Py_ssize_t cuts, n_values, n_branches
    cdef readonly bint numeric
    cdef readonly double gain
    cdef readonly Table table

    cdef int _score(self, Counts counts, Feature feature) except -1
    @cython.locals(numeric=NumericFeature)
    cdef dict _cut(self, feature)
    cpdef dict weights(self, double scale, double floor)

@cython.locals(nominal=NominalFeature)
cdef dict _branches_of(feature)
@cython.locals(scores=double[::1], best=Py_ssize_t, cut=Py_ssize_t, to_beat=double)
cdef Py_ssize_t best_left_size(Feature feature, Buckets buckets) except -1
@cython.locals(label=Label, weight=double, before=double)
cdef int _add_branch_terms(Feature feature, list[Branch] branches, double[::1] scores) except -1
cdef double _between(double low, double high) noexcept

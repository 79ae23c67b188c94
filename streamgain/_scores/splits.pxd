cimport cython
from libc.math cimport log, sqrt

from streamgain._cell cimport term
from streamgain._counts.branch cimport Branch
from streamgain._counts.buckets cimport Buckets
from streamgain._counts.by_feature cimport FeatureCounts
from streamgain._counts.feature cimport Feature
from streamgain._counts.nominal cimport NominalFeature
from streamgain._counts.numeric cimport NumericFeature, is_plain_number
from streamgain._scalars cimport is_missing
from streamgain._scores.chance cimport LN2, row_scale
from streamgain._scores.contingency cimport Contingency
from streamgain._scores.cuts cimport Cuts
from streamgain._scores.intervals cimport Intervals

@cython.final
cdef class Split(Contingency):
    cdef Feature feature
    cdef readonly object name, threshold
    cdef readonly list thresholds
    cdef readonly Py_ssize_t n_values, n_branches
    cdef readonly bint numeric, exact
    cdef readonly double uncertain, toll

@cython.final
cdef class Search:
    cdef FeatureCounts counts
    cdef Feature feature
    cdef Branch absent
    cdef Cuts cuts
    cdef double remainder

    @cython.locals(numeric=NumericFeature)
    cdef Buckets _buckets(self)
    cdef double least_remainder(self) except? -1
    @cython.locals(nominal=NominalFeature)
    cdef Split best(self)
    cdef dict _sides(self, Split split)
    cdef int _fill(self, Split split, dict branches) except -1
    cdef Split with_more_cuts(self, Split single, Py_ssize_t most)
    cdef list _cut(self, Split split, Cuts cuts, list edges)

cpdef branch_of(value, bint numeric, threshold)

cimport cython

from streamgain._cell cimport term
from streamgain._counts.branch cimport Branch
from streamgain._counts.buckets cimport Buckets
from streamgain._counts.by_feature cimport FeatureCounts
from streamgain._counts.feature cimport Feature
from streamgain._counts.nominal cimport NominalFeature
from streamgain._counts.numeric cimport NumericFeature
from streamgain._scores.contingency cimport Contingency
from streamgain._scores.cuts cimport Cuts

@cython.final
cdef class Split(Contingency):
    cdef Feature feature
    cdef readonly object name, threshold
    cdef readonly Py_ssize_t cuts, n_values, n_branches
    cdef readonly bint numeric, exact
    cdef readonly double uncertain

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

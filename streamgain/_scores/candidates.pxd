from streamgain._counts.by_feature cimport FeatureCounts
from streamgain._counts.feature cimport Feature
from streamgain._counts.nominal cimport NominalFeature
from streamgain._scores.splits cimport Split

cdef class Candidates:
    cdef FeatureCounts counts
    cdef double scale, floor
    cdef list blank
    cdef readonly double rows, label_entropy
    cdef readonly Py_ssize_t n_labels, n_features

    cpdef Split split(self, Feature feature)
    cpdef double adjusted_gain(self, Split split) except? -1
    cpdef double evidence(self, Split split) except? -1
    cpdef double most_evidence(self, double gain) except? -1

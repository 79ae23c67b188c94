cimport cython
from libc.stdint cimport int64_t

from streamgain._counts.by_feature cimport FeatureCounts
from streamgain._counts.feature cimport Feature
from streamgain._counts.nominal cimport NominalFeature
from streamgain._history.history cimport History
from streamgain._scores.allowance cimport Allowance
from streamgain._scores.chance cimport LN2, adjusted_gain, evidence
from streamgain._scores.splits cimport Search, Split

@cython.final
cdef class Bounds:
    cdef FeatureCounts counts
    cdef int64_t losses
    cdef dict remainders

cdef dict _still_valid(Bounds bounds, FeatureCounts counts)

@cython.final
cdef class Candidates:
    cdef History history
    cdef FeatureCounts counts
    cdef dict remainders
    cdef list[Feature] features
    cdef list blank
    cdef Allowance known_allowance
    cdef readonly double rows, label_entropy
    cdef readonly Py_ssize_t n_labels, n_features, span

    cdef Allowance allowance(self)
    cdef Split _best(self, Search search)
    cdef double _note(self, Search search) except? -1
    cpdef double adjusted_gain(self, Split split) except? -1
    @cython.locals(allowance=Allowance)
    cpdef double evidence(self, Split split, bint independent=*) except? -1
    cpdef double most_evidence(self, double gain) except? -1
    cpdef dict branches(self, Split split)
    cpdef bint moves_slowly(self, Split split) except -1

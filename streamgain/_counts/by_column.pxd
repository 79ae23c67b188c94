cimport cython

from streamgain._cell cimport Cell
from streamgain._counts.by_feature cimport FeatureCounts
from streamgain._counts.counts cimport as_cell
from streamgain._counts.feature cimport Feature

cdef class FrameCounts(FeatureCounts):
    @cython.locals(order=object)
    cdef tuple _resolve_piece(self, x, y, weights, dict ceilings)
    @cython.locals(feature=Feature)
    cdef list _resolve_column(self, name, column, rows, list labels, dict ceilings)
    cdef list _resolve_sparse(self, name, stored, column, rows, list labels, dict ceilings)

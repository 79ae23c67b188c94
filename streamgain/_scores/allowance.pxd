cimport cython
from libc.math cimport INFINITY as inf, log, sqrt

from streamgain._counts.branch cimport Branch, Label, Pair
from streamgain._counts.order cimport Order
from streamgain._counts.series cimport Series
from streamgain._counts.spectrum cimport SHORTEST, Spectrum, relative, scales_within, share_of
from streamgain._scores.splits cimport Split

cdef double MARGIN, SLOW_MARGIN, DOUBT, UNSORTED, MOST_CORRELATION, LEAST_ROWS

@cython.final
cdef class Shape:
    cdef list profile
    cdef double correlation, sureness

cdef Shape _shape(Spectrum spectrum, Py_ssize_t column, double rows, double sureness)

@cython.final
cdef class Allowance:
    cdef Order order
    cdef double rows, sample
    cdef bint may_be_sorted
    cdef dict labels

    cdef bint is_sure_of(self, Series series) except -1
    @cython.locals(label=Label, part=double, missing=double, most=double, excess=double, whole=double)
    cdef double of(self, Split split, Series series) except -1
    @cython.locals(scale=Py_ssize_t, own=double, label=double, variance=double, least=double)
    @cython.locals(beyond=double, dependent=double, hidden=double, trust=double)
    cdef double _excess(self, Shape of_feature, Shape of_label, double explained) except? -1

@cython.locals(branch=Branch, pair=Pair)
cdef Branch _others(Split split, Branch absent)
@cython.locals(branch=Branch, pair=Pair)
cdef dict _deviances(list branches, double total)
@cython.locals(ratio=double, shift=Py_ssize_t)
cdef list _thinned(list profile, Py_ssize_t scales)
@cython.locals(size=double, dispersion=double)
cdef Shape _shape_of_gaps(Series series, Py_ssize_t scales)

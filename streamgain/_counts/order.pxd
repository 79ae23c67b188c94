cimport cython
from libc.math cimport floor
from libc.stdint cimport int64_t

from streamgain._counts.branch cimport Label
from streamgain._counts.feature cimport Feature
from streamgain._counts.series cimport Series
from streamgain._counts.spectrum cimport Spectrum, share_of

cdef Py_ssize_t COLUMNS, SLOW_SCALES, REVIEW, QUIET_REVIEW
cdef double SLOW_SHARE, LEAST_SAMPLE, QUIET_ROWS, QUIET_SAMPLE, GOLDEN_RATIO

@cython.final
cdef class Order:
    cdef Spectrum spectrum
    cdef int64_t columns_given, last_column, rows, followed, runs
    cdef double sample
    cdef bint following

    cdef bint add(self, Label label) except -1
    cdef int _begin_block(self) except -1
    cdef bint _is_dependent(self) except -1
    cdef void _choose_block(self) noexcept
    @cython.locals(most=double, share=double, scale=Py_ssize_t)
    cdef double _slow_share(self) except -1
    cdef int _give_column(self, Label label) except -1
    @cython.locals(label=Label, at=Py_ssize_t)
    cpdef add_column(self, const int64_t[::1] codes, list labels, int64_t[:, ::1] followed)
    @cython.locals(feature=Feature)
    cdef int fade(self, double rows_held, dict features) except -1
    @cython.locals(label=Label, feature=Feature)
    cdef dict state(self, dict keys, dict features)
    @cython.locals(series=Series)
    cdef resolve_state(self, dict state, dict labels, dict features, bint merging)
    @cython.locals(label=Label, feature=Feature)
    cpdef absorb(self, Order other, dict labels, dict series)
    @cython.locals(label=Label, feature=Feature)
    cpdef become(self, Order other, dict labels, dict series)

@cython.locals(at=Py_ssize_t, low=Py_ssize_t, high=Py_ssize_t, middle=Py_ssize_t)
cpdef select_followed(
    const int64_t[:, ::1] followed, const int64_t[::1] rows, int64_t[:, ::1] selected
)

cimport cython
from libc.math cimport NAN as nan, copysign, cos, fabs, log, sin, sqrt
from libc.stdint cimport int64_t

from streamgain._columns.keys cimport Groups
from streamgain._counts.branch cimport Label
from streamgain._counts.spectrum cimport Spectrum

cdef Py_ssize_t NEAR_SLOTS
cdef double GOLDEN_ANGLE, SURE_GAPS, SURE_ERRORS

@cython.final
cdef class Track:
    cdef Label label
    cdef double rows, mean, second_rows, second_mean, last, gaps, squared_gaps

    cdef inline void move_to(self, double place) noexcept

@cython.final
cdef class Series:
    cdef list[Track] near
    cdef dict[Py_ssize_t, Track] far
    cdef Spectrum spectrum
    cdef double centre

    cdef int add_number(self, double value, Label label, double place) except -1
    @cython.locals(track=Track, surprise=double, second_surprise=double, mean=double)
    cdef inline int add(self, double first, double second, Label label, double place) except -1
    cdef Spectrum _begin_spectrum(self, double rows_to_come)
    cdef inline Track _track(self, Label label)
    cdef Track _far_track(self, Label label)
    cdef int _keep(self, Track track) except -1
    cdef list[Track] tracks(self)
    cdef double rows(self) except -1
    cdef int sweep(self) except -1
    cdef int halve(self) except -1
    @cython.locals(spread=double, expected=double)
    cdef tuple gap_dispersion(self)
    cdef dict state(self, dict keys)
    @cython.locals(track=Track)
    cdef int load(self, dict state, dict labels) except -1
    @cython.locals(own=Track, spectrum=Spectrum, start=double)
    cdef int absorb(self, Series other, dict before) except -1

@cython.locals(code=int64_t)
cpdef (float, float) point_of(value)
cdef double _pooled(double mean, double rows, double other_mean, double other_rows) noexcept

ctypedef const int64_t[:] Words
ctypedef const int64_t[:, ::1] Followed

@cython.locals(at=Py_ssize_t, row=Py_ssize_t)
cpdef add_numbers(Series series, const double[:] values, list[Label] labels, Followed followed)
@cython.locals(at=Py_ssize_t, row=Py_ssize_t, first=double, words=Words)
cpdef add_categories(
    Series series, keys, Groups table, const double[:, ::1] points, list[Label] labels,
    Followed followed,
)

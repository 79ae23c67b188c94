cimport cython
from libc.math cimport lgamma, log, sqrt

from streamgain._monitor.bursts cimport POOL
from streamgain._monitor.timeline cimport ANCHOR, NOW, OTHER, POSITION, SWITCHES, Timeline
from streamgain._scores.chance cimport log_mean_exp

cdef double NOTHING, ALL_CLASSES, ONE_CLASS, TWO_CLASSES, RARE_CLASSES, RARITY
cdef Py_ssize_t INVERSE, IS_RARE

@cython.final
cdef class Comparison:
    cdef Timeline timeline
    cdef double[::1] notes
    cdef double min_shift, size, after, chi_square, peak, rare, rare_after
    cdef double scale, repeat_scale, main_scale
    cdef bint anchored
    cdef Py_ssize_t row, classes, riser, faller

    @cython.locals(size=double, squares=double, rare=double, classes=Py_ssize_t)
    cdef int prepare(self) except -1
    cdef int _allow_for_repeats(self, double expected_switches) except -1
    cdef double _scale_of(self, Py_ssize_t slot) except -1
    cdef double _scale_of_rise(self, Py_ssize_t slot, (double, double) counts) except -1
    @cython.locals(count=double, new=double, moved=double, scaled=double)
    cdef double _scale_of_all(self) except -1
    cdef bint has_left_anchor(self, Py_ssize_t row, double needed) except -1
    @cython.locals(rare=tuple[double, double], plain=tuple[double, double])
    cdef double log_evidence(self, Py_ssize_t row, double needed) except? -1
    @cython.locals(total=double, peak=double, rare_after=double, square=double)
    cdef int _measure(self, Py_ssize_t row, bint with_bursts) except -1
    cdef bint _may_count(self, double floor) except -1
    cdef bint _may_have_mover(self, double floor) noexcept
    cdef bint _may_flood(self, double floor) except -1
    @cython.locals(freedom=double, chi_square=double)
    cdef bint _may_be_dense(self, double floor) except -1
    @cython.locals(count=double, new=double, squares_before=double, squares_after=double)
    cdef double _expected_switches(self) except? -1
    cdef (double, double) _counts(self, Py_ssize_t slot) noexcept
    cdef double _prior(self, double count) except -1
    @cython.locals(count=double, new=double, most_up=double, most_down=double, plainest=double)
    cdef int _find_movers(self, double least) except -1
    @cython.locals(rest=tuple[double, double])
    cdef int _add_mover_terms(self, list terms, double floor) except -1
    cdef int _add_term(
        self, list terms, double floor, double prior, (double, double) part, (double, double) whole
    ) except -1
    @cython.locals(count=double, new=double, unseen=double)
    cdef list _all_classes(self)
    @cython.locals(count=double, new=double, size=double, after=double, shared=double, prior=double)
    cdef double _log_e_value(self, list classes) except? -1
    @cython.locals(count=double, new=double, shift=double, gain=double, noise=double)
    cdef bint _is_large(self) except -1

cdef double _deviance(double count, double new, double share) except? -1
cdef double _gain(double count, double new, double size, double after) except? -1
cpdef double shift_term(double before, double after) except -1

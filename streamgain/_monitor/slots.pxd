cimport cython
from libc.stdint cimport int64_t

from streamgain._monitor.timeline cimport ANCHOR, CARRIED, NOW, OTHER, SWITCHES, Timeline
from streamgain._scalars cimport is_missing

cdef Py_ssize_t MAX_LABELS, KEPT_LABELS, TRIAL_RUNS, TRIAL_WINS, LEAST_ANCHORED
cdef double REPEAT_WORTH

cdef class Slots:
    cdef Timeline timeline
    cdef dict slots, trial
    cdef set pinned
    cdef bint crowded
    cdef double trial_runs
    cdef object last_pooled
    cdef int64_t renumberings, fractions

    cdef Py_ssize_t slot_of(self, label) except -1
    cdef Py_ssize_t _open(self, label) except -1
    cdef int check_new(self, list labels) except -1
    cdef int begin_with(self, dict counts) except -1
    cdef dict by_label(self, row)
    cdef bint _wins_trial(self, label) except -1
    cdef bint is_full(self) except -1
    cdef int pool_rare_labels(self) except -1
    @cython.locals(slot=Py_ssize_t, needed=bint)
    cdef int release_unused(self) except -1
    cdef int _keep(self, list slots) except -1
    cdef dict state(self)
    cdef int load(self, dict state) except -1

cdef bint _may_pool(label) except -1

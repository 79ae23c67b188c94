from libc.math cimport exp2

from streamgain._counts.counts cimport Counts
from streamgain._history.clock cimport loaded, micros_between
from streamgain._history.history cimport Forgetting

cdef double LANDMARK_HALF_LIVES, FADED_SHARE, LEAST_WEIGHT

cdef class Decay(Forgetting):
    cdef (double, double) landmark

cdef dict faded(Counts counts, double half_lives, double arriving)

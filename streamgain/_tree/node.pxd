cimport cython
from libc.stdint cimport int64_t

from streamgain._scores.splits cimport branch_of
from streamgain._tree.predictor cimport Predictor

cdef Py_ssize_t WATCHED_DEPTH

@cython.final
cdef class Node:
    cdef readonly Predictor predictor
    cdef public Py_ssize_t depth
    cdef public object ranker, split, monitor
    cdef public dict[object, Node] children
    cdef public Node rival
    cdef public int64_t rows, next_check, next_measure, last_row, ranker_bytes, trial_rows
    cdef public double loss, patience, lead
    cdef object feature, threshold
    cdef bint numeric

    cpdef bint is_watched(self) except -1
    cpdef branch(self, dict x)
    cpdef Node child(self, dict x)
    cdef int rank(self, x, Py_ssize_t truth, double weight, int64_t grace_period, double delta) except -1
    cdef int divide(self, split) except -1
    cdef int64_t measure_ranker(self) except? -1
    cdef Node sprout(self, dict x, Py_ssize_t classes)
    cdef bint has_gone_stale(self, bint wrong) except -1

@cython.locals(node=Node)
cpdef list nodes_under(Node root, bint rivals)

cimport cython
from libc.stdint cimport int64_t

from streamgain._counts.by_feature cimport as_row
from streamgain._scalars cimport checked_weight, is_missing
from streamgain._state.guarded cimport Guarded
from streamgain._tree.inputs cimport Inputs
from streamgain._tree.linear cimport latest_share
from streamgain._tree.node cimport Node, nodes_under
from streamgain._tree.predictor cimport Classes, first_predictor

ctypedef (bint, double) Outcome

cdef double WINNING_LEAD
cdef int64_t TRIAL_ROWS

cdef class Tree(Guarded):
    cdef public double delta, max_size
    cdef public int64_t grace_period
    cdef public object max_depth
    cdef readonly Node _root
    cdef readonly Inputs _inputs
    cdef readonly Classes _classes
    cdef object _ranked_row, _budget
    cdef Py_ssize_t _truth
    cdef int64_t _next_review, _most_inputs, _inputs_allowed, _classes_allowed
    cdef double _weight, _say, _mean_weight, _mean_square

    cdef int _take_weight(self, double weight) except -1
    @cython.locals(child=Node, wrong=bint, loss=double)
    cdef Outcome _teach(self, Node node, dict x, bint is_rival)
    cdef int _measure(self, Node node) except -1
    @cython.locals(parent=Node, node=Node)
    cdef int _watch(self, dict x, Outcome outcome) except -1
    cdef int _replace(self, Node parent, dict x, Node rival) except -1
    cdef int _adopt(self, budget) except -1
    @cython.locals(node=Node, child=Node)
    cdef int _score(self, x) except -1

cimport cython
from libc.math cimport NAN as nan
from libc.stdint cimport int64_t

from streamgain._counts.numeric cimport is_plain_number
from streamgain._scalars cimport is_missing

cdef double LARGEST

@cython.final
cdef class Kind:
    cdef size_t place
    cdef object zero
    cdef dict flags
    cdef int64_t rows

@cython.final
cdef class Inputs:
    cdef readonly frozenset nominal
    cdef dict[object, Kind] kinds
    cdef list[Kind] present
    cdef Py_ssize_t size, length
    cdef int64_t rows
    cdef bint has_news, needs_types
    cdef size_t[::1] places
    cdef double[::1] numbers, uses

    cdef int _make_room(self, Py_ssize_t length) except -1
    @cython.locals(number=double, plain=bint)
    cdef int read(self, dict x) except -1
    cdef int _read_category(self, name, value, dict flags) except -1
    cdef inline void _put(self, size_t place, double number) noexcept
    cdef learn(self, dict x, source, Py_ssize_t most)
    @cython.locals(kind=Kind)
    cdef int _admit(self, dict x, source, Py_ssize_t most) except -1
    @cython.locals(kind=Kind)
    cdef keep_commonest(self, Py_ssize_t most)

cimport cython
from libc.stdint cimport int64_t, uint64_t

ctypedef const int64_t[::1] Keys

cdef Py_ssize_t BLOCK_ROWS
cdef uint64_t WORD

@cython.final
cdef class Dense:
    cdef (int64_t, int64_t) x_range, y_range
    cdef int64_t[::1] sizes

    @cython.locals(row=Py_ssize_t, rows=Py_ssize_t)
    cpdef bint count(self, Keys xs, Keys ys) except -1
    cdef Py_ssize_t _take_firsts(
        self, Keys xs, Keys ys, Py_ssize_t start, int64_t[:, ::1] found, Py_ssize_t size
    ) except -1

@cython.locals(across=uint64_t, down=uint64_t, x_span=uint64_t, y_span=uint64_t)
cdef int64_t _position(
    int64_t x, int64_t y, (int64_t, int64_t) x_range, (int64_t, int64_t) y_range
) noexcept

cdef Groups _group(x, y, codes)

@cython.final
cdef class Groups:
    cdef Py_ssize_t size
    cdef int shift
    cdef uint64_t x_factor, y_factor
    cdef int64_t[:, ::1] records
    cdef int64_t[::1] slots

    @cython.locals(code=Py_ssize_t)
    cdef int _reserve(self, Py_ssize_t capacity) except -1
    @cython.locals(mixed=uint64_t, slot=Py_ssize_t)
    cdef Py_ssize_t _slot(self, int64_t x, int64_t y) noexcept
    @cython.locals(x=int64_t, y=int64_t, code=int64_t)
    cdef int add(self, Keys xs, Keys ys, Py_ssize_t start, int64_t[::1] codes) except -1
    cdef int64_t code_of(self, int64_t key) noexcept

@cython.locals(codes=int64_t[::1])
cpdef number_objects(str name, list values)

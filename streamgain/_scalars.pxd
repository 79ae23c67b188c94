cimport cython

cdef double MIN_WEIGHT, MAX_WEIGHT
cdef tuple _NUMBERS

@cython.locals(number=double)
cpdef bint is_missing(value) except -1
cpdef bint is_number(value) except -1
cpdef bint is_quantity(value) except -1
@cython.locals(weight=double)
cpdef double checked_weight(w) except -1
cdef bint is_weight(double weight) noexcept

"""A scratch list of floats for compiled loops, ten times quicker to make than a NumPy view."""

from typing import Any

import cython


class Floats:
    """`at` starts as zeros. Compiled, it is a bare pointer: its user must keep within `size`."""

    size: int
    memory: bytearray
    at: Any


def floats(size: int) -> Floats:
    new = Floats.__new__(Floats)
    new.size, new.memory = size, bytearray(8 * size)
    if cython.compiled:
        new.at = cython.cast(cython.p_double, cython.cast(cython.p_char, new.memory))
    else:
        new.at = memoryview(new.memory).cast("d")
    return new

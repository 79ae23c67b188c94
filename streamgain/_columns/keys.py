# cython: boundscheck=False, wraparound=False, nonecheck=False, initializedcheck=False
"""The typed loops that group rows by integer keys.

Bounds checks are off, so every index here is checked by hand or made by this module. Loops
read arrays through `.data`, which yields plain Python numbers when this file runs uncompiled.
"""

from collections.abc import Iterator
from os import urandom
from typing import Any

import numpy as np

from streamgain._scalars import check_hashable

BLOCK_ROWS = 16_384  # narrow integers are widened a block at a time, inside the CPU's cache
MAX_DENSE_SLOTS = 1 << 22
WORD = (1 << 64) - 1
NO_KEYS = np.zeros(BLOCK_ROWS, np.int64).data

Range = tuple[int, int]  # the first key, and how many there are


def count_keys(x: Any, y: Any) -> tuple[Any, Any]:
    """The first row of each distinct pair of keys, in order, and its number of rows."""
    x_range = (0, 1) if x is None else _likely_range(x)
    y_range = _likely_range(y)
    if x_range[1] * y_range[1] <= min(MAX_DENSE_SLOTS, 4 * len(y)):
        table = Dense(x_range, y_range)
        if all(table.count(xs, ys) for xs, ys, _ in _blocks(x, y)):
            return table.groups(x, y)
    groups = _group(x, y, None)
    return groups.column(2), groups.column(3)


def number_keys(x: Any, y: Any) -> tuple[Any, Any, Any]:
    """A code from 0 up for each row's pair of keys, and `count_keys` for each code."""
    codes = np.empty(len(y), np.int64)
    groups = _group(x, y, codes)
    return codes, groups.column(2), groups.column(3)


def key_table(keys: Any) -> tuple["Groups", Any]:
    """A table to look up the keys' codes in, and the first row of each code."""
    groups = _group(None, keys, None)
    return groups, groups.column(2)


def _blocks(x: Any, y: Any) -> Iterator[tuple[Any, Any, int]]:
    """Contiguous 64-bit pieces of both columns, and the row at which they start."""
    for start in range(0, len(y), BLOCK_ROWS):
        ys = _as_words(y[start : start + BLOCK_ROWS])
        yield NO_KEYS if x is None else _as_words(x[start : start + BLOCK_ROWS]), ys, start


def _as_words(keys: Any) -> Any:
    return keys.astype(np.int64, order="C", copy=not keys.flags.aligned).data


def _likely_range(keys: Any) -> Range:
    """A range around a sample of the keys. Reading all would double the cost."""
    sample = keys[:: len(keys) // 4096 + 1].astype(np.int64)
    low, high = int(sample.min()), int(sample.max())
    margin = (high - low) // 16 + 2
    return (low - margin) if low > margin - 2**63 else low, high - low + 2 * margin + 1


class Dense:
    """Counts keys from small ranges by their position in a table."""

    def __init__(self, x_range: Range, y_range: Range) -> None:
        self.x_range, self.y_range = x_range, y_range
        self.sizes = np.zeros(x_range[1] * y_range[1], np.int64).data

    def count(self, xs: Any, ys: Any) -> bool:
        """Count a block, or give up at a key outside the ranges."""
        across, down, sizes = self.x_range, self.y_range, self.sizes
        rows = min(len(xs), len(ys))
        # Four rows are read before any is counted: some CPUs let no read pass a pending write.
        for row in range(0, rows - 3, 4):
            a = _position(xs[row], ys[row], across, down)
            b = _position(xs[row + 1], ys[row + 1], across, down)
            c = _position(xs[row + 2], ys[row + 2], across, down)
            d = _position(xs[row + 3], ys[row + 3], across, down)
            if (a | b | c | d) < 0:
                return False
            sizes[a] += 1
            sizes[b] += 1
            sizes[c] += 1
            sizes[d] += 1
        for row in range(rows - rows % 4, rows):
            a = _position(xs[row], ys[row], across, down)
            if a < 0:
                return False
            sizes[a] += 1
        return True

    def groups(self, x: Any, y: Any) -> tuple[Any, Any]:
        """As `count_keys`. Reads the columns again, but only until each pair has turned up."""
        found = np.zeros((2, np.count_nonzero(self.sizes)), np.int64)
        size = 0
        for xs, ys, start in _blocks(x, y):
            size = self._take_firsts(xs, ys, start, found.data, size)
            if size == found.shape[1]:
                break
        return found[0], found[1]

    def _take_firsts(self, xs: Any, ys: Any, start: int, found: Any, size: int) -> int:
        across, down, sizes = self.x_range, self.y_range, self.sizes
        for row in range(min(len(xs), len(ys))):
            slot = _position(xs[row], ys[row], across, down)
            if slot >= 0 and sizes[slot]:
                found[0, size], found[1, size] = start + row, sizes[slot]
                sizes[slot] = 0
                size += 1
        return size


def _position(x: int, y: int, x_range: Range, y_range: Range) -> int:
    """In a table with a row for each key of `x_range`; -1 if it has none for these keys."""
    across, down = x - x_range[0], y - y_range[0]
    x_span, y_span = x_range[1], y_range[1]
    return across * y_span + down if 0 <= across < x_span and 0 <= down < y_span else -1


def _group(x: Any, y: Any, codes: Any) -> "Groups":
    groups = Groups()
    block_codes = np.empty(min(len(y), BLOCK_ROWS), np.int64)
    for xs, ys, start in _blocks(x, y):
        groups.add(xs, ys, start, (block_codes if codes is None else codes[start:]).data)
    return groups


class Groups:
    """A hash table from a pair of keys to a code. Records are `(x, y, first row, rows)`."""

    def __init__(self) -> None:
        self.size = 0
        # Odd and random, so that no set of keys collides every time.
        self.x_factor = int.from_bytes(urandom(8)) | 1
        self.y_factor = int.from_bytes(urandom(8)) | 1
        self.records: Any = np.empty((1, 4), np.int64).data
        self._reserve(512)

    def _reserve(self, capacity: int) -> None:
        records = np.empty((capacity, 4), np.int64)
        records[: self.size] = np.asarray(self.records)[: self.size]
        self.records = records.data
        bits = int(np.log2(capacity)) + (4 if capacity < 8192 else 1)
        self.shift = 64 - bits
        self.slots = np.full(1 << bits, -1, np.int64).data
        for code in range(self.size):
            self.slots[self._slot(self.records[code, 0], self.records[code, 1])] = code

    def _slot(self, x: int, y: int) -> int:
        """Where the pair is, or the empty slot where it belongs."""
        mixed = (x * self.x_factor + y * self.y_factor) & WORD
        slot: int = (((mixed ^ (mixed >> 32)) * self.x_factor) & WORD) >> self.shift
        while True:
            code = self.slots[slot]
            if code < 0 or (self.records[code, 0] == x and self.records[code, 1] == y):
                return slot
            slot = (slot + 1) & (len(self.slots) - 1)

    def add(self, xs: Any, ys: Any, start: int, codes: Any) -> None:
        for row in range(min(len(xs), len(ys), len(codes))):
            if self.size == len(self.records):
                self._reserve(4 * self.size)
            x, y = xs[row], ys[row]
            slot = self._slot(x, y)
            code = self.slots[slot]
            if code < 0:
                code = self.slots[slot] = self.size
                self.size += 1
                self.records[code, 0] = x
                self.records[code, 1] = y
                self.records[code, 2] = start + row
                self.records[code, 3] = 0
            self.records[code, 3] += 1
            codes[row] = code

    def code_of(self, key: int) -> int:
        """In a table of single keys; -1 if it has none."""
        code: int = self.slots[self._slot(0, key)]
        return code

    def column(self, field: int) -> Any:
        return np.asarray(self.records)[: self.size, field].astype(np.int64)


def number_objects(name: str, values: list[Any]) -> tuple[Any, list[Any]]:
    """A code for each value, equal where a dict finds the values equal, and each code's value."""
    result = np.zeros(len(values), np.int64)
    codes = result.data
    known: dict[Any, int] = {}
    value = None
    try:
        for row in range(len(codes)):
            if row >= len(values):
                break
            value = values[row]
            code = known.get(value)
            if code is None:
                code = known[value] = len(known)
            codes[row] = code
    except TypeError:
        check_hashable(name, value)
        raise
    if len(values) != len(codes):
        raise RuntimeError(f"the list of {name} values changed while it was read")
    return result, list(known)

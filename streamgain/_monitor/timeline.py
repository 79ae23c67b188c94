# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The counts of a stream so far, and what they were at a few earlier moments.

Bounds checks are off: a slot is an index under `width`, which never passes the table's.
"""

from array import array
from typing import Any

import numpy as np

BLOCK = 16  # labels between two marks
LEVELS = 17
MARKS_PER_LEVEL = 2
TESTS_PER_DOUBLING = 4  # of a mark's age
MARKS = LEVELS * MARKS_PER_LEVEL
NEVER = 2**62
NOW = MARKS  # the table's row for the present

# The table's columns. From OTHER on they are the slots that count labels.
BLOCKS = 0  # in a mark's row, when it was made; 0 if the row is free
POSITION = 1  # in the stream, skipped labels included
SWITCHES = 2  # labels that differ from the one before
OTHER = 3  # the labels that have no slot of their own


class Timeline:
    """Counts since the start of the window, with a mark at the end of each block.

    A mark whose block number ends in `l` zero bits has level `l`, and each level keeps only its
    latest marks. So marks thin out with age, and their number is the log of the window's length.
    """

    def __init__(self) -> None:
        self._use(np.zeros((MARKS + 1, OTHER + 9)))
        self.width = OTHER + 1
        self.start = 0  # the block at which the window begins
        self.position = 0  # of the next label
        self.filled = 0  # labels in the current block
        self.last_slot = -1
        self.asleep_until = array("q", [0]) * MARKS  # spares `next_due` most of its work
        self.stride_log2 = 0

    def _use(self, counts: Any) -> None:
        self.array, self.table = counts, counts.data

    def make_room(self) -> None:
        """For one more slot."""
        if self.width == self.table.shape[1]:
            self._use(np.hstack([self.array, np.zeros_like(self.array)]))

    def count(self, slot: int) -> bool:
        """Count a label. Return whether it completes a block."""
        self.table[NOW, slot] += 1
        self.table[NOW, SWITCHES] += slot != self.last_slot
        self.last_slot = slot
        self.position += 1
        self.filled += 1
        if self.filled < BLOCK:
            return False
        self.filled = 0
        self.table[NOW, BLOCKS] += 1
        self.table[NOW, POSITION] = self.position
        return True

    def counted(self) -> int:
        """Labels ever counted."""
        return (self.start + self.length()) * BLOCK + self.filled

    def mark(self) -> bool:
        """Mark the present. Return whether the window had grown to its cap and was cut."""
        number, level = int(self.table[NOW, BLOCKS]), 0
        while number % 2 == 0 and level < LEVELS - 1:
            number >>= 1
            level += 1
        turn = number if level == LEVELS - 1 else number >> 1
        row = level * MARKS_PER_LEVEL + turn % MARKS_PER_LEVEL
        too_long = level == LEVELS - 1 and self.table[row, BLOCKS] > 0
        if too_long:
            self.start_at(row)
        self.asleep_until[row] = 0
        self.table[row, BLOCKS] = 0  # free until it is whole, in case of an interrupt
        for column in range(self.width - 1, -1, -1):
            self.table[row, column] = self.table[NOW, column]
        return too_long

    def next_due(self, row: int) -> int:
        """The first mark from `row` on that is tested now, or -1. Sets `stride_log2` for it.

        The stride, the blocks between two tests of a mark, grows with its age.
        """
        now = int(self.table[NOW, BLOCKS])
        for due in range(row, MARKS):
            if self.asleep_until[due] <= now:
                age = self.age(due)
                self.stride_log2 = 0
                while (2 * TESTS_PER_DOUBLING) << self.stride_log2 <= age:
                    self.stride_log2 += 1
                within_stride = (1 << self.stride_log2) - 1
                self.asleep_until[due] = (now | within_stride) + 1 if age else NEVER
                if age and not now & within_stride:
                    return due
        return -1

    def age(self, row: int) -> int:
        """Blocks since a mark, or 0 if the row is free."""
        blocks = int(self.table[NOW, BLOCKS] - self.table[row, BLOCKS])
        return blocks if self.table[row, BLOCKS] else 0

    def length(self) -> int:
        """Of the window, in blocks."""
        blocks = int(self.table[NOW, BLOCKS])
        return blocks - self.start

    def start_at(self, row: int) -> None:
        """Forget all that came before a mark, or before `NOW`."""
        self.start = int(self.table[row, BLOCKS])
        self.array[:, SWITCHES:] -= self.array[row, SWITCHES:].copy()
        marks = self.array[:MARKS]
        marks[marks[:, BLOCKS] <= self.start] = 0

    def keep_slots(self, slots: list[int]) -> None:
        """Renumber these slots from `OTHER + 1` on, and pool the rest in `OTHER`."""
        kept = np.zeros((MARKS + 1, OTHER + 9 + len(slots)))
        width = OTHER + 1 + len(slots)
        kept[:, :width] = self.array[:, [*range(OTHER + 1), *slots]]
        kept[:, OTHER] += self.array[:, OTHER:].sum(axis=1) - kept[:, OTHER:].sum(axis=1)
        self.last_slot = (
            OTHER + 1 + slots.index(self.last_slot) if self.last_slot in slots else OTHER
        )
        self._use(kept)
        self.width = width

    def state(self) -> dict[str, Any]:
        rows = self.array[:, : self.width].astype(np.int64).tolist()
        return {
            "rows": [
                row if index == NOW or row[BLOCKS] else None for index, row in enumerate(rows)
            ],
            "start": self.start,
            "position": self.position,
            "last_slot": self.last_slot,
        }

    def load(self, state: dict[str, Any], labels: int) -> None:
        """Fill this new timeline from a `state` that may be damaged."""
        width = OTHER + 1 + labels
        if len(state["rows"]) != MARKS + 1 or state["rows"][NOW] is None:
            raise ValueError("the timeline has the wrong number of marks")
        rows = [[0] * width if row is None else row for row in state["rows"]]
        counts = np.array(rows)
        if counts.shape != (MARKS + 1, width) or counts.dtype.kind != "i":
            raise ValueError("the timeline does not have a whole count for each label")
        used = counts[[row is not None for row in state["rows"]]]
        ordered = np.vstack([np.zeros(width), used[used[:, BLOCKS].argsort(kind="stable")]])
        filled = used[:, OTHER:].sum(axis=1) - (used[:, BLOCKS] - state["start"]) * BLOCK
        self.filled = int(filled[len(used) - 1])
        self.start, self.position, self.last_slot = (
            state["start"],
            state["position"],
            state["last_slot"],
        )
        if (np.diff(ordered, axis=0) < 0).any() or np.count_nonzero(filled) > bool(self.filled):
            raise ValueError("the timeline's counts contradict each other")
        self._use(counts.astype(np.float64))
        self.width = width
        marks_are_inside = (used[: len(used) - 1, BLOCKS] > self.start).all()
        fits = 0 <= self.filled < BLOCK and self.start >= 0 and counts.max() < 2**53
        latest = max(self.counted(), counts[:, POSITION].max() + self.filled)
        if not (fits and marks_are_inside and latest <= self.position < 2**53):
            raise ValueError("the timeline's counts do not fit its length")

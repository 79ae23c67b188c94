# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False
"""Variance by scale: how far the rows of a stream are from independent draws.

Real streams come in bursts, runs and waves, so a stretch of rows varies more than independent ones
would. Comparing neighbouring blocks, at lengths that double, measures that in amortized O(1).

Bounds checks are off: a column is an index under `width`, which never passes the table's.
"""

from typing import Any

import numpy as np

# What each level keeps for each column.
NEW = 0  # the sum of the block being filled
LAST = 1  # of the block before that
BEFORE = 2  # and of the one before that
SPREAD = 3  # how much the blocks have differed
COUNT = 4  # in how many comparisons
FIELDS = 5


class Scales:
    """Block sums of `width` series. Add to level 0's `NEW`, and call `end_block` when it is full.

    Subclasses say how blocks are compared.
    """

    def __init__(self, levels: int, width: int) -> None:
        self.use(np.zeros((levels, FIELDS, width)))
        self.width = width
        self.blocks = 0

    def use(self, array: Any) -> None:
        self.array, self.table = array, array.data

    def widen(self, width: int) -> None:
        """Have at least so many columns."""
        if width > self.table.shape[2]:
            array = np.zeros((self.table.shape[0], FIELDS, width + width // 10))
            array[:, :, : self.width] = self.array[:, :, : self.width]
            self.use(array)
        self.width = max(width, self.width)

    def end_block(self, levels: int) -> None:
        """Only the first `levels` hold blocks. A subclass may keep other sums in the rest."""
        self.blocks = number = self.blocks + 1
        for level in range(levels):
            self.compare(level, number)
            for column in range(self.width):
                new = self.table[level, NEW, column]
                if level + 1 < levels:
                    self.table[level + 1, NEW, column] += new
                self.table[level, BEFORE, column] = self.table[level, LAST, column]
                self.table[level, LAST, column], self.table[level, NEW, column] = new, 0
            if number & 1:
                break
            number >>= 1

    def compare(self, level: int, number: int) -> None:
        """Take note of a level's `NEW` block, which is its `number`th."""
        raise NotImplementedError

    def state(self) -> dict[str, Any]:
        """The levels in use, by number."""
        array = self.array[:, :, : self.width]
        used = array.any(axis=(1, 2)).nonzero()[0].tolist()
        return {"blocks": self.blocks, "levels": [[level, array[level].tolist()] for level in used]}

    def load(self, state: dict[str, Any]) -> None:
        """Take a `state` that may be damaged, of as many levels and columns as there are."""
        array = np.zeros((self.table.shape[0], FIELDS, self.width))
        for level, sums in state["levels"]:
            if type(level) is not int or np.shape(sums) != (FIELDS, self.width):
                raise ValueError("the blocks' sums are of the wrong shape")
            array[level] = sums
        if not ((abs(array) < 1e200).all() and (array[:, SPREAD:] >= 0).all()):
            raise ValueError("the blocks' sums are out of range")
        if type(state["blocks"]) is not int or not 0 <= state["blocks"] < 2**53:
            raise ValueError("the number of blocks is out of range")
        self.use(array)
        self.blocks = state["blocks"]

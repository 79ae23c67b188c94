# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The labels seen in each of some disjoint ranges of numbers, stored for quick scanning.

Bounds checks are off: a bucket is an index under `used`, which never passes the table's width.
"""

from math import nan
from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from streamgain._cell import Cell, unit_rows
    from streamgain._counts.branch import Branch, Label

# The rows of the table. Those from COUNTS on are the labels' slots.
LEAST = 0
GREATEST = 1  # NaN once the bucket is empty
WEIGHT = 2
COUNTS = 3
MAX_SLOTS = 16


class Grid:
    """A table with a column per bucket. The first `ordered` are sorted; the rest wait in a dict.

    While rows weigh 1 and labels are few, each label's counts are a row of the table. After
    that each bucket has a `Branch`, which sums weights exactly and holds no empty cells.
    """

    def __init__(self, slots: list[Label]) -> None:
        self.slots = slots  # the label of each slot, shared by all of a tracker's features
        self._use(np.zeros((COUNTS + 2, 2)))
        self.branches: Any = None
        self.waiting: dict[float, int] = {}
        self.used = self.ordered = self.vacant = 0

    def _use(self, array: Any) -> None:
        self.array, self.table = array, array.data

    def size(self) -> int:
        return self.used - self.vacant

    def position(self, value: float) -> int:
        """The last ordered bucket that starts at or before the value, or else 0."""
        low, size = 0, self.ordered
        while size > 1:
            half = size >> 1
            low = low + half if self.table[LEAST, low + half] <= value else low
            size -= half
        return low

    def positions(self, values: Any, start: int, stop: int, found: Any) -> None:
        """`position` of many values, a step at a time, so that their memory reads overlap."""
        lows = self.table
        for row in range(start, stop):
            found[row] = 0
        size = self.ordered
        while size > 1:
            half = size >> 1
            for row in range(start, stop):
                found[row] += half * (lows[LEAST, found[row] + half] <= values[row])
            size -= half

    def find(self, value: float, position: int) -> int:
        """The bucket whose range holds the value, or -1, given the value's `position`."""
        if self.ordered and self.table[LEAST, position] <= value <= self.table[GREATEST, position]:
            return position
        return self.waiting.get(value, -1)

    def append(self, least: float, greatest: float) -> int:
        """A new, empty bucket."""
        if self.used == self.table.shape[1]:
            self._resize(self.table.shape[0], 2 * self.used)
        if self.branches is not None:
            self.branches.append(Branch())
        self.table[LEAST, self.used], self.table[GREATEST, self.used] = least, greatest
        self.used += 1
        return self.used - 1

    def _resize(self, rows: int, columns: int) -> None:
        table = np.zeros((rows, columns))
        table[: self.table.shape[0], : self.used] = self.array[:, : self.used]
        self._use(table)

    def fits(self, label: Label, amount: Cell) -> bool:
        """Whether the table can count this row. If not, the buckets now have branches."""
        if self.branches is None and not amount.weighted and self._has_slot(label):
            if COUNTS + label.slot >= self.table.shape[0]:
                self._resize(COUNTS + len(self.slots), self.table.shape[1])
            return True
        if self.branches is None:
            self.branches = [self.branch(bucket, bucket + 1) for bucket in range(self.used)]
            self._use(self.array[:COUNTS].copy())
        return False

    def _has_slot(self, label: Label) -> bool:
        if label.slot < 0:
            slot = 0
            while slot < len(self.slots) and self.slots[slot].rows:
                slot += 1
            if slot < MAX_SLOTS:
                if slot < len(self.slots):
                    self.slots[slot].slot = -1
                self.slots[slot : slot + 1] = [label]
                label.slot = slot
        return label.slot >= 0

    def count(self, bucket: int, label: Label, amount: Cell) -> None:
        if self.fits(label, amount):
            self.count_slot(bucket, label.slot, amount.rows)
        else:
            branch = self.branches[bucket]
            branch.count(label, amount)
            self.table[WEIGHT, bucket] = branch.weight()

    def count_slot(self, bucket: int, slot: int, rows: float) -> None:
        self.table[COUNTS + slot, bucket] += rows
        self.table[WEIGHT, bucket] += rows

    def has(self, bucket: int, label: Label, amount: Cell) -> bool:
        if self.branches is not None:
            return bool(self.branches[bucket].has(label, amount))
        if amount.weighted or not 0 <= label.slot < self.table.shape[0] - COUNTS:
            return False
        return bool(self.table[COUNTS + label.slot, bucket] >= amount.rows)

    def uncount(self, bucket: int, label: Label, amount: Cell) -> None:
        """Remove rows that the bucket `has`."""
        if self.branches is None:
            self.count_slot(bucket, label.slot, -amount.rows)
        else:
            branch = self.branches[bucket]
            branch.uncount(label, amount)
            self.table[WEIGHT, bucket] = branch.weight()
        if self.table[WEIGHT, bucket] == 0:
            self.table[GREATEST, bucket] = nan
            self.vacant += 1
            if bucket >= self.ordered:
                del self.waiting[self.table[LEAST, bucket]]
            if self.vacant > self.size() + 64:
                self.sort()

    def branch(self, start: int, stop: int) -> Branch:
        """A new branch of all the rows in a run of buckets."""
        total = Branch()
        if self.branches is not None:
            for bucket in range(start, stop):
                total.count_branch(self.branches[bucket])
            return total
        for slot in range(self.table.shape[0] - COUNTS):
            rows = 0.0
            for bucket in range(start, stop):
                rows += self.table[COUNTS + slot, bucket]
            if rows:
                total.count(self.slots[slot], unit_rows(int(rows)))
        return total

    def sole_label(self, bucket: int) -> int:
        """A number for the bucket's only label, or 0 if it has several."""
        if self.branches is not None:
            branch = self.branches[bucket]
            pair = branch.first if branch.first is not None else branch.pairs()[0]
            return id(pair.label) if pair.rows == branch.rows else 0
        sole = 0
        for row in range(COUNTS, self.table.shape[0]):
            sole += row * (self.table[row, bucket] == self.table[WEIGHT, bucket])
        return sole

    def row(self, index: int) -> Any:
        """One row of the table."""
        return self.array[index, : self.used]

    def order(self) -> Any:
        """The buckets that are not empty, from the least value up."""
        order = self.row(LEAST).argsort(kind="stable")
        return order[~np.isnan(self.row(GREATEST)[order])] if self.vacant else order

    def sort(self) -> None:
        if self.vacant or self.ordered < self.used:
            order = self.order()
            self.rebuild(order.data, np.zeros(len(order), np.uint8).data)

    def rebuild(self, order: Any, joins: Any) -> None:
        """Keep the buckets of `order`, each joined to the one before it where `joins` says so."""
        old = self.table
        array = np.zeros((old.shape[0], len(order) + len(order) // 4 + 1))
        new: Any = array.data
        branches: Any = None if self.branches is None else []
        target = -1
        for index in range(len(order)):
            source = order[index]
            if target >= 0 and joins[index]:
                new[GREATEST, target] = max(new[GREATEST, target], old[GREATEST, source])
                for row in range(WEIGHT, old.shape[0]):
                    new[row, target] += old[row, source]
                if branches is not None:
                    branch = branches[target] = _joined(branches[target], self.branches[source])
                    new[WEIGHT, target] = branch.weight()
            else:
                target += 1
                for row in range(old.shape[0]):
                    new[row, target] = old[row, source]
                if branches is not None:
                    branches.append(self.branches[source])
        self.array, self.table, self.branches, self.waiting = array, new, branches, {}
        self.used, self.ordered, self.vacant = target + 1, target + 1, 0


def _joined(one: Branch, other: Branch) -> Branch:
    """Move the rows of the smaller branch into the larger, and return that."""
    larger, smaller = (one, other) if one.rows >= other.rows else (other, one)
    larger.count_branch(smaller)
    smaller.first = smaller.second = smaller.others = None  # in case of an interrupt
    return larger

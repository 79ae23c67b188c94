# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False
"""Numbers in a bounded number of buckets, each a range of values with a bin of the `Grid`.

A shared bucket that values crowd into *reopens*: it shrinks to its least value, and new rows get
buckets of their own. Its old rows are then *strays*.

Bounds checks are off: a bucket is an index under `used`, which never passes the array's width.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from math import inf, nan

    from streamgain._cell import Cell
    from streamgain._counts.branch import Branch, Label
    from streamgain._counts.grid import ROWS, WEIGHT, Grid
    from streamgain._counts.joins import join_costs
    from streamgain._counts.strays import Strays

# The rows of `ranges`.
LEAST = 0
GREATEST = 1  # NaN once the bucket is empty
BIN = 2

QUEUE_ROWS = 32  # looked up together, so that their memory reads overlap
# A shared bucket reopens at so many even shares of the weight, plus so much of all of it.
CROWDING, LEAST_CROWD = 3.0, 0.003
CROWD_ROWS = 12.0  # fewer are chance


class Buckets:
    """A bucket for each value until there are `max_bins`; 0 means no limit.

    Rows wait in a queue, and new values in unsorted buckets after the `ordered` ones. Call
    `flush` before reading. When it is called makes no difference to the result.
    """

    def __init__(self, max_bins: int, faded: bool) -> None:
        self.max_bins = max_bins
        self.grid = Grid(faded)
        self.array = np.zeros((3, 4))
        self.ranges: Any = self.array.data
        self.used = self.ordered = self.queued = 0
        self.exact, self.vacant = True, False
        self.weight = 0.0  # rounded, so only for choosing buckets
        self.crowd = CROWDING / max(1, max_bins) + LEAST_CROWD
        self.strays = Strays()
        if not cython.compiled:  # compiled, these are C arrays
            self.values, self.weights = [0.0] * QUEUE_ROWS, [0.0] * QUEUE_ROWS
            self.slots, self.found = [0] * QUEUE_ROWS, [0] * QUEUE_ROWS

    def add(self, value: float, slot: int, weight: float) -> None:
        """Count one row. A negative weight removes one from the bucket that covers the value."""
        row = self.queued
        self.values[row], self.slots[row], self.weights[row] = value, slot, weight
        self.queued = row + 1
        if row + 1 == QUEUE_ROWS:
            self._count_queue()

    def _search(self, start: int, stop: int) -> None:
        """For some queued values, the last ordered bucket that starts no later, or else 0."""
        for row in range(start, stop):
            self.found[row] = 0
        size = self.ordered
        while size > 1:
            half = size >> 1
            for row in range(start, stop):
                bucket = self.found[row] + half
                beyond = self.ranges[LEAST, bucket] > self.values[row]
                self.found[row] = self.found[row] if beyond else bucket
            size -= half

    def position(self, value: float) -> int:
        """`_search` for one value, in the place of the queue's first, which has been counted."""
        self.values[0] = value
        self._search(0, 1)
        return self.found[0]

    def _covers(self, bucket: int, value: float) -> bool:
        least: float = self.ranges[LEAST, bucket]
        return bucket < self.ordered and least <= value <= self.ranges[GREATEST, bucket]

    def bin(self, bucket: int) -> int:
        return int(self.ranges[BIN, bucket])

    def bins(self) -> Any:
        return (
            self.ranges[BIN, : self.used] if cython.compiled else self.array[BIN, : self.used].data
        )

    def _count_queue(self) -> None:
        size, self.queued = self.queued, 0
        self._search(0, size)
        total = self.weight
        for row in range(size):
            value, weight, bucket = self.values[row], self.weights[row], self.found[row]
            total += weight
            covered = self._covers(bucket, value)
            if covered and weight > 0 and self._is_crowded(bucket, weight, total):
                self._reopen(bucket)
                covered = self._covers(bucket, value)
            if covered:
                self.grid.count_row(self.bin(bucket), self.slots[row], weight)
                if weight < 0 and not self.grid.table[self.bin(bucket), ROWS]:
                    self._vacate(bucket)
            else:
                self.grid.count_row(self._append(value, value), self.slots[row], weight)
                if 0 < self.max_bins < self.used:
                    self._settle()
                    self._search(row + 1, size)
        self.weight = total
        if self.used > 2 * self.ordered + QUEUE_ROWS:
            self._rebuild()

    def _is_crowded(self, bucket: int, weight: float, total: float) -> bool:
        """Whether a shared bucket would be too heavy with this much more."""
        if self.ranges[LEAST, bucket] == self.ranges[GREATEST, bucket]:
            return False
        held: float = self.grid.table[self.bin(bucket), WEIGHT] + weight
        return held > self.crowd * total and held > min(CROWD_ROWS * weight, total / 4)

    def weight_of(self, bucket: int) -> float:
        return sum([cell.weight() for cell in self.grid.cells(self.bin(bucket)).values()])

    def _reach(self, bucket: int) -> float:
        return self.strays.reach(self.ranges[LEAST, bucket], self.ranges[GREATEST, bucket])

    def _reopen(self, bucket: int) -> None:
        least, reach = self.ranges[LEAST, bucket], self._reach(bucket)
        self.strays.drop(least)
        self.strays.note(least, reach, self.weight_of(bucket))
        self.ranges[GREATEST, bucket] = least

    def _append(self, least: float, greatest: float) -> int:
        """Add an empty bucket, and return its bin."""
        if self.used == self.ranges.shape[1]:
            array = np.zeros((3, max(2 * self.used, 2 * QUEUE_ROWS)))
            array[:, : self.used] = self.array
            self.array, self.ranges = array, array.data
        bin = self.grid.open()
        self.ranges[LEAST, self.used], self.ranges[GREATEST, self.used] = least, greatest
        self.ranges[BIN, self.used] = bin
        self.used += 1
        return bin

    def _vacate(self, bucket: int) -> None:
        self.ranges[GREATEST, bucket] = nan
        self.vacant = True
        if self.strays.groups:
            self.strays.drop(self.ranges[LEAST, bucket])

    def flush(self) -> None:
        self._count_queue()
        if self.vacant or self.ordered < self.used:
            self._settle()

    def _settle(self) -> None:
        """Sort the buckets. If there are too many, join the cheapest nodes of the tree."""
        self._rebuild()
        if 0 < self.max_bins < self.used:
            self.exact = False
            count = self.used - (self.max_bins - self.max_bins // 8)
            bits = self.array[:, : self.used].view(np.uint64)
            costs = join_costs(
                self.grid, self.bins(), (bits[GREATEST, : self.used - 1] ^ bits[LEAST, 1:]).data
            )
            gaps = costs.argpartition(count - 1)[:count]
            self.array[GREATEST][gaps] = self.array[LEAST][gaps + 1]
            self._rebuild()
            self._file_strays()

    def _rebuild(self) -> None:
        """Put the buckets in order, join those that overlap, and drop the empty ones."""
        order: Any = self.array[LEAST, : self.used].argsort(kind="stable").data
        array = np.empty((3, self.used + max(self.used // 4, min(self.used, 128)) + 1))
        new: Any = array.data
        old, ordered = self.ranges, self.ordered
        size, reach = 0, -inf
        for index in range(self.used):
            bucket = order[index]
            least, greatest, bin = old[LEAST, bucket], old[GREATEST, bucket], int(old[BIN, bucket])
            if size and least <= reach and greatest == greatest:
                size -= 1
                least, greatest = new[LEAST, size], max(greatest, reach)
                bin = self.grid.join(int(new[BIN, size]), bin)
            if (bucket < ordered and greatest == greatest) or self.grid.table[bin, ROWS]:
                new[LEAST, size], new[GREATEST, size], new[BIN, size] = least, greatest, bin
                size, reach = size + 1, greatest
            else:
                self.grid.close(bin)
                reach = new[GREATEST, size - 1] if size else -inf
        self.array, self.ranges = array, new
        self.used, self.ordered, self.vacant = size, size, False

    def _file_strays(self) -> None:
        """After joins, file strays under their new buckets. Those now in range are no strays."""
        groups, self.strays.groups = self.strays.groups, []
        for group in groups:
            bucket = self.position(group.least)
            if self._covers(bucket, group.least) and self.ranges[GREATEST, bucket] < group.reach:
                self.strays.note(self.ranges[LEAST, bucket], group.reach, group.weight)

    def holders(self, value: float, slot: int, amount: Cell) -> list[int]:
        """The bucket that can give up this row: the value's own, or the nearest with strays.

        Weights that earlier reverts took from the wrong one may leave it to several together.
        """
        self._count_queue()
        if not self._covers(self.position(value), value) and self._is_unsorted(value):
            self.flush()
        for place in [value, *self.strays.homes(value)]:
            bucket = self.position(place)
            if self._covers(bucket, place) and self.grid.cell(self.bin(bucket), slot).holds(amount):
                return [bucket]
        if self.strays.ever and amount.weights is not None:
            self.flush()
            pooled, buckets = Cell(), []
            for bucket in abs(np.arange(self.used) - self.position(value)).argsort().tolist():
                if self.grid.cell(self.bin(bucket), slot).rows:
                    pooled.add(self.grid.cell(self.bin(bucket), slot), 1)
                    buckets.append(bucket)
                    if pooled.holds(amount):
                        return sorted(buckets)
        return []

    def _is_unsorted(self, value: float) -> bool:
        """Whether the value may be in one of the buckets after the `ordered` ones."""
        if self.used > self.ordered + 256:
            return True
        for bucket in range(self.ordered, self.used):  # noqa: SIM110
            if self.ranges[LEAST, bucket] == value:
                return True
        return False

    def take_back(self, value: float, slot: int, amount: Cell) -> float:
        """Gather a row's `holders` in the first, and return a value at which to remove it."""
        first, *others = self.holders(value, slot, amount)
        least = self.ranges[LEAST, first]
        for bucket in others:
            cell = self.grid.cell(self.bin(bucket), slot).copy()
            self.grid.count(self.bin(bucket), slot, cell, -1)
            self.grid.count(self.bin(first), slot, cell, 1)
            self.strays.note(least, self._reach(bucket), cell.weight())
            if not self.grid.table[self.bin(bucket), ROWS]:
                self._vacate(bucket)
        self.strays.stretch(value, least, self._reach(first))
        return float(least)

    def fade(self, factor: float, floor: float, labels: list[Label]) -> list[Any]:
        """Scale every weight, and drop what then weighs `floor` or less. Return those cells."""
        self.flush()
        self.weight *= factor
        self.strays.fade(factor, floor)
        shared, dropped = False, []
        roomy = 2 * self.used < self.max_bins  # then no values need share a bucket any more
        for bucket in range(self.used):
            for slot, cell in self.grid.fade(self.bin(bucket), factor, floor, labels):
                self.grid.count(self.bin(bucket), slot, cell, -1)
                dropped.append((labels[slot], cell))
            least = self.ranges[LEAST, bucket]
            if not self.grid.table[self.bin(bucket), ROWS]:
                self._vacate(bucket)
            elif least < self.ranges[GREATEST, bucket] or 2.0**53 <= abs(least) < 1e308:
                shared = True
                if roomy and least < self.ranges[GREATEST, bucket]:
                    self._reopen(bucket)
        self.exact |= not (shared or self.strays.groups)
        return dropped

    def append(self, least: float, greatest: float, cells: dict[int, Cell]) -> None:
        """Add a bucket with these cells, by slot."""
        bin = self._append(least + 0.0, greatest + 0.0)
        for slot, cell in cells.items():
            if cell.rows:
                self.grid.count(bin, slot, cell, 1)
                self.weight += cell.weight()

    def merge_appended(self, strays: list[list[float]] | None) -> None:
        """Take in the buckets of another tracker, and its strays if any bucket ever reopened."""
        # A shared bucket of one tracker must not swallow a crowd that the other tells apart.
        leasts, greatests, bins = self.array[:, : self.used]
        weights, order = self.grid.array[bins.astype(np.intp), WEIGHT], leasts.argsort()
        below = np.zeros(self.used + 1)
        below[1:] = weights[order].cumsum()
        starts = leasts[order]
        inside = below[starts.searchsorted(greatests, "right")] - below[starts.searchsorted(leasts)]
        crowded = inside - weights > self.crowd * self.weight
        self.strays.ever |= strays is not None
        for least, reach, weight in strays or ():
            self.strays.note(least, reach, weight)
        for bucket in (crowded & (leasts < greatests)).nonzero()[0].tolist():
            least, greatest = self.ranges[LEAST, bucket], self.ranges[GREATEST, bucket]
            self.strays.note(least, greatest, self.weight_of(bucket))
            self.ranges[GREATEST, bucket] = least
        self._rebuild()
        self._file_strays()
        self._settle()

    def totals(self, labels: list[Label]) -> Branch:
        """A new branch of all the rows, summed exactly."""
        self.flush()
        totals = Branch()
        for bucket in range(self.used):
            for slot, cell in self.grid.cells(self.bin(bucket)).items():
                totals.count(labels[slot], cell)
        return totals

    def state(self, keys: dict[Any, Any], labels: list[Label]) -> dict[str, Any]:
        self.flush()
        saved = []
        for bucket in range(self.used):
            cells = self.grid.cells(self.bin(bucket))
            cells = {keys[labels[slot]]: cell for slot, cell in cells.items()}
            saved.append([self.ranges[LEAST, bucket], self.ranges[GREATEST, bucket], cells])
        strays = self.strays.state() if self.strays.ever else None
        return {"buckets": saved, "strays": strays, "exact": self.exact}

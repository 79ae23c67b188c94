# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False
"""Numbers in a bounded number of buckets, each a range of values with a bin of the `Grid`.

Buckets are joined only along the binary tree of the floats' leading bits. Joined ranges are
therefore nested or apart in any two trackers, and a merge never chains them into one.

A shared bucket that values crowd into *reopens*: it shrinks to its least value, and new rows get
buckets of their own. Its old rows are then *strays*, the only rows that may lie outside their
bucket's range and so on the wrong side of a cut.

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

# The rows of `ranges`.
LEAST = 0
GREATEST = 1  # NaN once the bucket is empty
BIN = 2

QUEUE_ROWS = 32  # looked up together, so that their memory reads overlap
PURE_DISCOUNT = 1 / 4
# A shared bucket reopens at this many times its even share of the weight, and no fewer rows.
CROWDING = 6.0
CROWD_ROWS = 12.0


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
        self.used = self.ordered = self.vacant = self.queued = 0
        self.exact = True
        self.weight = 0.0  # rounded, so only for choosing buckets
        # For each bucket that has some: its least value, how far up they may lie, their weight.
        self.strays: list[tuple[float, float, float]] = []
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
        return self.array[BIN, : self.used].data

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
                if self.used > 2 * self.ordered + 8 or 0 < self.max_bins < self.used:
                    self._settle()
                    self._search(row + 1, size)
        self.weight = total

    def _is_crowded(self, bucket: int, weight: float, total: float) -> bool:
        """Whether a shared bucket would be too heavy with this much more."""
        if self.ranges[LEAST, bucket] == self.ranges[GREATEST, bucket]:
            return False
        held: float = self.grid.table[self.bin(bucket), WEIGHT] + weight
        return held * self.max_bins > CROWDING * total and held > min(
            CROWD_ROWS * weight, total / 4
        )

    def weight_of(self, bucket: int) -> float:
        return sum([cell.weight() for cell in self.grid.cells(self.bin(bucket)).values()])

    def _reach(self, bucket: int) -> float:
        """The greatest value that the bucket's rows may have."""
        least, reach = self.ranges[LEAST, bucket], self.ranges[GREATEST, bucket]
        return float(max([reach] + [stray[1] for stray in self.strays if stray[0] == least]))

    def _reopen(self, bucket: int) -> None:
        least = self.ranges[LEAST, bucket]
        strays = (least, self._reach(bucket), self.weight_of(bucket))
        self.strays = [stray for stray in self.strays if stray[0] != least] + [strays]
        self.ranges[GREATEST, bucket] = least

    def _append(self, least: float, greatest: float) -> int:
        """Add an empty bucket, and return its bin."""
        if self.used == self.ranges.shape[1]:
            array = np.zeros((3, 2 * self.used))
            array[:, : self.used] = self.array
            self.array, self.ranges = array, array.data
        bin = self.grid.open()
        self.ranges[LEAST, self.used], self.ranges[GREATEST, self.used] = least, greatest
        self.ranges[BIN, self.used] = bin
        self.used += 1
        return bin

    def _vacate(self, bucket: int) -> None:
        self.ranges[GREATEST, bucket] = nan
        self.vacant += 1
        if self.strays:
            self.strays = [stray for stray in self.strays if stray[0] != self.ranges[LEAST, bucket]]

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
            gaps = self._join_costs().argpartition(count - 1)[:count]
            self.array[GREATEST][gaps] = self.array[LEAST][gaps + 1]
            self._rebuild()
            self._file_strays()

    def _rebuild(self) -> None:
        """Put the buckets in order, join those that overlap, and drop the empty ones."""
        order: Any = self.array[LEAST, : self.used].argsort(kind="stable").data
        array = np.empty((3, self.used + self.used // 4 + 1))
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
        self.used, self.ordered, self.vacant = size, size, 0

    def _join_costs(self) -> Any:
        """For each gap between buckets, the weight of the smallest tree node that spans it.

        That node reaches to the nearest gap on either side whose ends differ in a higher bit.
        A node of one label costs less, since no best cut lies inside it.
        """
        gaps = self.used - 1
        result = np.zeros(self.used)
        costs: Any = result.data
        bits: Any = self.array.view(np.uint64).data
        # A stack of the gaps whose nodes reach further right: the gap, its height, and the sole
        # label on its left. Until it is closed, a gap's cost is the weight on its left.
        stack: Any = np.empty((self.used, 3), np.uint64).data
        depth = 0
        for gap in range(self.used):
            bin = self.bin(gap)
            weight, label = self.grid.table[bin, WEIGHT], self.grid.sole_label(bin)
            height = bits[GREATEST, gap] ^ bits[LEAST, min(gap + 1, gaps)]
            while depth and (gap == gaps or stack[depth - 1, 1] < height):
                depth -= 1
                weight += costs[stack[depth, 0]]
                label *= label == stack[depth, 2]
                costs[stack[depth, 0]] = weight * PURE_DISCOUNT if label else weight
            costs[gap] = weight
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = gap, height, label
            depth += 1
        return result[:gaps]

    def _file_strays(self) -> None:
        """After joins, file strays under their new buckets. Those now in range are no strays."""
        filed: dict[int, tuple[float, float, float]] = {}
        for least, reach, weight in sorted(self.strays):
            bucket = self.position(least)
            if self._covers(bucket, least) and self.ranges[GREATEST, bucket] < reach:
                least, more_reach, more = filed.get(bucket, (self.ranges[LEAST, bucket], reach, 0))
                filed[bucket] = (least, max(reach, more_reach), weight + more)
        self.strays = list(filed.values())

    def holder(self, value: float, slot: int, amount: Cell) -> int:
        """The bucket that can give up this row: the value's own, or the nearest with strays."""
        self._count_queue()
        if not self._covers(self.position(value), value):
            self.flush()
        leasts = [least for least, reach, _ in self.strays if least <= value <= reach]
        for place in [value, *sorted(leasts, reverse=True)]:
            bucket = self.position(place)
            if self._covers(bucket, place) and self.grid.cell(self.bin(bucket), slot).holds(amount):
                return bucket
        return -1

    def take_back(self, value: float, slot: int, amount: Cell) -> float:
        """A value in the range of the row's `holder`, at which to remove it."""
        bucket = self.holder(value, slot, amount)
        place, top = self.ranges[LEAST, bucket], self._reach(bucket)
        # The row may really be a stray further down, which then stands in for one from here.
        self.strays = [
            (least, top if least < place and value <= reach < top else reach, weight)
            for least, reach, weight in self.strays
        ]
        return float(place)

    def fade(self, factor: float, floor: float, labels: list[Label]) -> list[Any]:
        """Scale every weight, and drop what then weighs `floor` or less. Return those cells."""
        self.flush()
        self.weight *= factor
        self.strays = [(*s[:2], s[2] * factor) for s in self.strays if s[2] * factor > floor]
        shared, dropped = False, []
        for bucket in range(self.used):
            for slot, cell in self.grid.fade(self.bin(bucket), factor, floor, labels):
                self.grid.count(self.bin(bucket), slot, cell, -1)
                dropped.append((labels[slot], cell))
            least = self.ranges[LEAST, bucket]
            if not self.grid.table[self.bin(bucket), ROWS]:
                self._vacate(bucket)
            elif least < self.ranges[GREATEST, bucket] or 2.0**53 <= abs(least) < 1e308:
                shared = True
        self.exact |= not (shared or self.strays)
        return dropped

    def append(self, least: float, greatest: float, cells: dict[int, Cell]) -> None:
        """Add a bucket with these cells, by slot."""
        bin = self._append(least + 0.0, greatest + 0.0)
        for slot, cell in cells.items():
            if cell.rows:
                self.grid.count(bin, slot, cell, 1)
                self.weight += cell.weight()

    def merge_appended(self, strays: list[tuple[float, float, float]]) -> None:
        """Take in the buckets of another tracker, and their strays."""
        # A shared bucket of one tracker must not swallow a crowd that the other tells apart.
        leasts, greatests, bins = self.array[:, : self.used]
        weights, order = self.grid.array[bins.astype(np.intp), WEIGHT], leasts.argsort()
        below = np.zeros(self.used + 1)
        below[1:] = weights[order].cumsum()
        starts = leasts[order]
        inside = below[starts.searchsorted(greatests, "right")] - below[starts.searchsorted(leasts)]
        crowded = (inside - weights) * self.max_bins > CROWDING * self.weight
        self.strays = self.strays + strays
        for bucket in (crowded & (leasts < greatests)).nonzero()[0].tolist():
            least, greatest = self.ranges[LEAST, bucket], self.ranges[GREATEST, bucket]
            self.strays.append((least, greatest, self.weight_of(bucket)))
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
        strays = sorted(map(list, self.strays))
        return {"buckets": saved, "strays": strays, "exact": self.exact}

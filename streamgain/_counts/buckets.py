# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Numbers in a bounded number of buckets.

Every row lies in the range of its bucket, so the counts on each side of a gap are true counts.
Buckets are joined only along the binary tree of the floats' leading bits. Joined ranges are
therefore nested or apart in any two trackers, and a merge never chains them into one.
"""

from array import array
from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from streamgain._cell import Cell, unit_rows
    from streamgain._counts.branch import Label
    from streamgain._counts.grid import COUNTS, GREATEST, LEAST, WEIGHT, Grid

PURE_DISCOUNT = 1 / 4
QUEUE_ROWS = 128


class Queue:
    """Rows of weight 1 that wait to be looked up together, which is several times quicker."""

    def __init__(self) -> None:
        self.values = array("d", [0.0]) * QUEUE_ROWS
        self.slots = array("B", [0]) * QUEUE_ROWS
        self.found = array("q", [0]) * QUEUE_ROWS
        self.size = 0


class Buckets(Grid):
    """A bucket for each value until there are `max_bins`; 0 means no limit.

    Call `flush` before reading. When it is called makes no difference to the result.
    """

    def __init__(self, slots: list[Label], max_bins: int) -> None:
        Grid.__init__(self, slots)
        self.max_bins = max_bins
        self.exact = True
        self.arrivals = self.misses = 0
        self.queue: Any = None

    def add(self, value: float, label: Label, amount: Cell) -> None:
        """Count one row."""
        if (
            self.queue is not None
            and not amount.weighted
            and 0 <= label.slot < self.table.shape[0] - COUNTS
        ):
            size = self.queue.size
            self.queue.values[size] = value
            self.queue.slots[size] = label.slot
            self.queue.size = size + 1
            if size + 1 == QUEUE_ROWS:
                self.flush()
        else:
            self.add_at_once(value, label, amount)

    def add_many(self, values: Any, codes: Any, labels: list[Label], weights: Any) -> None:
        """Count a column, less its NaNs. Row `i` has the label `labels[codes[i]]`."""
        amount = unit_rows(1)
        rows = min(len(values), len(codes))
        # Every 64th row goes first, so that the buckets fit the batch whatever its order.
        for step in (64, 1):
            row = 0
            while row < rows:
                if values[row] == values[row] and (step > 1 or row & 63):
                    if weights is not None:
                        amount.set_row(weights[row], False)
                    self.add(values[row] + 0.0, labels[codes[row]], amount)
                row += step

    def add_at_once(self, value: float, label: Label, amount: Cell) -> None:
        """Count any number of rows, past the queue."""
        self.flush()
        self._sort_if_worthwhile()
        self.count(self._open(value, self.position(value)), label, amount)
        self._keep_limit()
        # A queue takes 3 kB, so only a busy feature gets one.
        self.arrivals += 1
        if self.arrivals == QUEUE_ROWS and self.branches is None:
            self.queue = Queue()

    def flush(self) -> None:
        """Count the rows that wait in the queue."""
        if self.queue is not None and self.queue.size:
            self._count_queue(self.queue)

    def _count_queue(self, queue: Queue) -> None:
        size, queue.size = queue.size, 0
        self.positions(queue.values, 0, size, queue.found)
        for row in range(size):
            value, bucket = queue.values[row], queue.found[row]
            if self.ordered and self.table[LEAST, bucket] <= value <= self.table[GREATEST, bucket]:
                self.count_slot(bucket, queue.slots[row], 1.0)
            else:
                bucket = self._open(value, bucket)
                self.count_slot(bucket, queue.slots[row], 1.0)
                if self._keep_limit():
                    self.positions(queue.values, row + 1, size, queue.found)
        self._sort_if_worthwhile()

    def _sort_if_worthwhile(self) -> None:
        """The search is quicker than the dict, so sort once the misses have cost as much."""
        if self.misses > self.used + 64:
            self.misses = 0
            self.sort()

    def _open(self, value: float, position: int) -> int:
        """The value's bucket, made if need be."""
        bucket = self.find(value, position)
        self.misses += not 0 <= bucket < self.ordered
        if bucket < 0:
            bucket = self.waiting[value] = self.append(value, value)
        return bucket

    def _keep_limit(self) -> bool:
        """If there are too many buckets, join the cheapest nodes of the tree and return True."""
        if not 0 < self.max_bins < self.size():
            return False
        self._coarsen()
        return True

    def _coarsen(self) -> None:
        self.exact = False
        order = self.order()
        count = len(order) - (self.max_bins - self.max_bins // 8)
        joins = np.zeros(len(order), np.uint8)
        joins[self._join_costs(order.data).argpartition(count - 1)[:count] + 1] = 1
        self.rebuild(order.data, joins.data)

    def _join_costs(self, order: Any) -> Any:
        """For each gap between buckets, the weight of the smallest tree node that spans it.

        That node reaches to the nearest gap on either side whose ends differ in a higher bit.
        A node of one label costs less, since no best cut lies inside it.
        """
        gaps = len(order) - 1
        result = array("d", [0.0]) * (gaps + 1)
        costs = result
        bits: Any = self.array.view(np.uint64).data
        # A stack of the gaps whose nodes reach further right: the gap, its height, and the sole
        # label on its left. Until it is closed, a gap's cost is the weight on its left.
        stack: Any = np.empty((gaps + 1, 3), np.uint64).data
        depth = 0
        for gap in range(gaps + 1):
            bucket = order[gap]
            weight, label = self.table[WEIGHT, bucket], self.sole_label(bucket)
            height = bits[GREATEST, bucket] ^ bits[LEAST, order[min(gap + 1, gaps)]]
            while depth and (gap == gaps or stack[depth - 1, 1] < height):
                depth -= 1
                weight += costs[stack[depth, 0]]
                label *= label == stack[depth, 2]
                costs[stack[depth, 0]] = weight * PURE_DISCOUNT if label else weight
            costs[gap] = weight
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = gap, height, label
            depth += 1
        return np.asarray(result)[:gaps]

    def join_overlaps(self) -> None:
        """Put appended buckets in order, joining those whose ranges overlap."""
        order = self.order()
        joins = np.zeros(len(order), np.uint8)
        reach = np.maximum.accumulate(self.row(GREATEST)[order])
        joins[1:] = self.row(LEAST)[order][1:] <= reach[: len(reach) - 1]
        self.rebuild(order.data, joins.data)
        self._keep_limit()

# cython: boundscheck=False, wraparound=False, nonecheck=False
"""One row of a contingency table: the labels seen under one branch."""

from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell, Snapshot

Keys = dict[Any, Any]  # from cell to the label or value that it counts
BranchState = dict[Any, "Snapshot"]


class Label(Cell):
    """A label's total, with the small number by which branches and buckets know it."""

    def __init__(self, slot: int) -> None:
        Cell.__init__(self)
        self.slot = slot
        self.seen, self.column = 0, -1  # in a ranker's `Order`: its rows followed, and its column


class Pair(Cell):
    """The rows of one label in one branch. It knows the totals of both."""

    def __init__(self, label: Label, branch: Cell) -> None:
        self.rows, self.weights, self.term = 0, None, 0.0
        self.label, self.branch = label, branch
        self.point = (0.0, 0.0)  # of its value, in a ranker's `Series`


class Branch:
    """A total and its pairs, in a hash table keyed by the labels' slots.

    That is several times quicker and smaller than a dict, and runs none of a label's own code.
    Bounds checks are off: the table's length is a power of two, by which every index is masked.
    """

    def __init__(self) -> None:
        self.total = Cell()
        self.table: list[Pair | None] = [None, None]
        self.size = 0

    def _place(self, label: Label) -> int:
        """Where the label's pair is, or the empty place where it belongs."""
        mask = len(self.table) - 1
        place, more = label.slot & mask, label.slot
        while (pair := self.table[place]) is not None and pair.label is not label:
            more >>= 4  # as in CPython, the higher bits soon part slots that collide
            place = (5 * place + 1 + more) & mask
        return place

    def find(self, label: Label) -> Pair | None:
        return self.table[self._place(label)]

    def open(self, label: Label) -> Pair:
        """The label's pair, made if need be."""
        pair = self.table[label.slot & (len(self.table) - 1)]
        return pair if pair is not None and pair.label is label else self._open_elsewhere(label)

    def _open_elsewhere(self, label: Label) -> Pair:
        if (pair := self.find(label)) is not None:
            return pair
        pair = Pair(label, self.total)
        if 4 * (self.size + 1) > 3 * len(self.table):
            self._fill([*self.pairs(), pair])
        else:
            self.table[self._place(label)] = pair
            self.size += 1
        return pair

    def _fill(self, pairs: list[Pair]) -> None:
        length = 2
        while 4 * len(pairs) > 3 * length:
            length *= 2
        self.table, self.size = [None] * length, len(pairs)
        for pair in pairs:
            self.table[self._place(pair.label)] = pair

    def count(self, label: Label, amount: Cell) -> None:
        self.open(label).add(amount, 1)
        self.total.add(amount, 1)

    def pairs(self) -> list[Pair]:
        """Empty ones included."""
        return [pair for pair in self.table if pair is not None]

    def sweep(self) -> int:
        """As `Counts.sweep`."""
        live = [pair for pair in self.table if pair is not None and pair.rows]
        if self.size > 2 * len(live):
            self._fill(live)
        return self.size

    def fade(self, factor: float, floor: float) -> list[Pair]:
        """Scale the weights. Return the pairs that are now to be dropped."""
        self.total.fade(factor)
        faint = []
        for pair in self.pairs():
            pair.fade(factor)
            if pair.rows and (pair.weight() <= floor or not pair.label.rows):
                faint.append(pair)
        return faint

    def state(self, keys: Keys) -> BranchState:
        return {keys[pair.label]: pair.copy() for pair in self.pairs() if pair.rows}

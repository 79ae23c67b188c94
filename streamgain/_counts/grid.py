# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False
"""The cells of a numeric feature, by bin and by label slot, stored for quick scanning.

Bounds checks are off: bins come from `open`, and a slot is compared with `width` before use.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from streamgain._cell import Cell, Weights, added
    from streamgain._counts.branch import Branch, Label
    from streamgain._floats import Floats, floats

# A bin's row of the table: its totals, then its cells.
ROWS = 0
WEIGHT = 1  # rounded, so only for choosing buckets; in a free bin, the next free one
CELLS = 2
# A cell is its rows of weight 1. With weights: then the other rows, their sum and their squares.
WEIGHTED_SIZE = 6
SMALL_TABLE = 2048  # cells, which may all be dense whatever they hold
SPARSE_COST = 16  # the memory of a sparse cell, in dense ones


class Grid:
    """Each cell is either dense, in the table, or sparse, in its bin's dict; callers cannot tell.

    The table takes the first `width` slots, and widens when that saves memory. A cell whose sums
    need more than two floats is sparse for as long as they do.
    """

    def __init__(self, faded: bool) -> None:
        self.faded = faded
        self.width, self.cell_size = 2, WEIGHTED_SIZE if faded else 1
        self.array = np.zeros((4, CELLS + self.width * self.cell_size))
        self.table: Any = self.array.data
        self.sparse: list[dict[int, Cell] | None] = []
        self.slots = self.bins = self.sparse_cells = 0
        self.free = -1
        self.scratch, self.amount = Cell(), Cell()

    def open(self) -> int:
        """An empty bin."""
        bin = self.free
        if bin >= 0:
            self.free, self.table[bin, WEIGHT] = int(self.table[bin, WEIGHT]), 0
            return bin
        if self.bins == self.table.shape[0]:
            capacity, width = self.bins + max(self.bins // 4, min(3 * self.bins, 128)), self.width
            cells = self.bins + self.sparse_cells
            cells += len(self.array[:, CELLS:].nonzero()[0]) if width > SPARSE_COST else 0
            while width > 2 and capacity * width > 4 * SPARSE_COST * cells:
                width //= 2
            self._reshape(capacity, width, self.cell_size)
        self.sparse.append(None)
        self.bins += 1
        return self.bins - 1

    def close(self, bin: int) -> None:
        """Free a bin and whatever it holds."""
        for column in range(self.table.shape[1]):
            self.table[bin, column] = 0
        if self.sparse_cells:
            self.sparse_cells -= len(self.sparse[bin] or ())
            self.sparse[bin] = None
        self.table[bin, WEIGHT], self.free = self.free, bin

    def count_row(self, bin: int, slot: int, weight: float) -> None:
        """Count one row, or with a negative weight remove it."""
        if self.cell_size == 1 and slot < self.width and abs(weight) == 1:
            self.table[bin, ROWS] += weight
            self.table[bin, WEIGHT] += weight
            self.table[bin, CELLS + slot] += weight
        else:
            self._count_other_row(bin, slot, weight)

    def _count_other_row(self, bin: int, slot: int, weight: float) -> None:
        sign = 1 if weight > 0 else -1
        dense = (
            self.cell_size > 1
            and slot < self.width
            and not (self.sparse_cells and self.sparse[bin])
        )
        if dense and self._add_in_place(bin, CELLS + slot * WEIGHTED_SIZE, weight, sign):
            self.table[bin, ROWS] += sign
            self.table[bin, WEIGHT] += weight
        else:
            self.count(bin, slot, self.amount.one_row(abs(weight), self.faded), sign)

    def _add_in_place(self, bin: int, at: int, weight: float, sign: int) -> bool:
        """Add a row to a dense cell with weights, unless its sums would outgrow two floats."""
        if abs(weight) == 1 and not self.faded:
            self.table[bin, at] += weight
            return True
        hi, lo, rest = added(self.table[bin, at + 2], self.table[bin, at + 3], weight)
        square = weight * abs(weight)
        square, square_lo, more = added(self.table[bin, at + 4], self.table[bin, at + 5], square)
        if (rest or more) and not self.faded:
            return False
        self.table[bin, at + 1] += sign
        self.table[bin, at + 2], self.table[bin, at + 3] = hi, lo
        self.table[bin, at + 4], self.table[bin, at + 5] = square, square_lo
        return True

    def count(self, bin: int, slot: int, amount: Cell, sign: int) -> None:
        if slot >= self.width or (self.cell_size == 1 and amount.weights is not None):
            self._make_room(slot, amount)
        self.table[bin, ROWS] += sign * amount.rows
        self.table[bin, WEIGHT] += sign * amount.weight()
        cell = self.cell(bin, slot)
        cell.add(amount, sign)
        self._put(bin, slot, cell)

    def cell(self, bin: int, slot: int) -> Cell:
        """Good until the next call."""
        if self.sparse_cells and (cells := self.sparse[bin]) is not None:
            cell = cells.get(slot)
            if cell is not None:
                return cell
        return self._read(bin, slot)

    def _read(self, bin: int, slot: int) -> Cell:
        cell, at = self.scratch, CELLS + slot * self.cell_size
        cell.rows = int(self.table[bin, at]) if slot < self.width else 0
        if slot >= self.width or self.cell_size == 1:
            cell.weights = None
            return cell
        if cell.weights is None:
            cell.weights = Weights(self.faded)
        weights = cell.weights
        weights.rows = int(self.table[bin, at + 1])
        weights.hi, weights.lo = self.table[bin, at + 2], self.table[bin, at + 3]
        weights.squares.hi, weights.squares.lo = self.table[bin, at + 4], self.table[bin, at + 5]
        cell.rows += weights.rows
        return cell

    def _put(self, bin: int, slot: int, cell: Cell) -> None:
        """Store a changed `cell` where it now belongs."""
        is_sparse = not (slot < self.width and self._write(bin, slot, cell)) and cell.rows != 0
        if is_sparse == (cell is self.scratch):
            cells = self.sparse[bin] = self.sparse[bin] or {}
            if is_sparse:
                cells[slot], self.scratch = cell, Cell()
            else:
                del cells[slot]
            self.sparse_cells += 1 if is_sparse else -1

    def _write(self, bin: int, slot: int, cell: Cell) -> bool:
        """Put a cell in the table, or if it does not fit clear its place and return False."""
        at, weights = CELLS + slot * self.cell_size, cell.weights
        if weights is None or weights.spill is not None or weights.squares.spill is not None:
            for column in range(at, at + self.cell_size):
                self.table[bin, column] = 0
            self.table[bin, at] = cell.rows if weights is None else 0
            return weights is None
        self.table[bin, at], self.table[bin, at + 1] = cell.rows - weights.rows, weights.rows
        self.table[bin, at + 2], self.table[bin, at + 3] = weights.hi, weights.lo
        self.table[bin, at + 4], self.table[bin, at + 5] = weights.squares.hi, weights.squares.lo
        return True

    def _make_room(self, slot: int, amount: Cell) -> None:
        self.slots = max(self.slots, slot + 1)
        capacity, width = self.table.shape[0], min(2 * self.width, self.slots)
        if capacity * self.slots <= SMALL_TABLE and self.slots <= SPARSE_COST:
            width = max(self.width, self.slots)
        elif (
            width < self.width or capacity * (width - self.width) > SPARSE_COST * self.sparse_cells
        ):
            width = self.width
        cell_size = self.cell_size if amount.weights is None else WEIGHTED_SIZE
        if width != self.width or cell_size != self.cell_size:
            self._reshape(capacity, width, cell_size)

    def _reshape(self, capacity: int, width: int, cell_size: int) -> None:
        shared, step = min(width, self.width), cell_size // self.cell_size
        array = np.zeros((capacity, CELLS + width * cell_size))
        table: Any = array.data
        for bin in range(self.bins):
            table[bin, ROWS], table[bin, WEIGHT] = self.table[bin, ROWS], self.table[bin, WEIGHT]
            for column in range(shared * self.cell_size):
                table[bin, CELLS + column * step] = self.table[bin, CELLS + column]
        before, leaving = self.width, []
        for slot in range(width, before):
            for bin in range(self.bins):
                if self._read(bin, slot).rows:
                    leaving.append((bin, slot, self.scratch))
                    self.scratch = Cell()
        self.array, self.table, self.width, self.cell_size = array, table, width, cell_size
        for bin, slot, cell in leaving:
            self.scratch = cell
            self._put(bin, slot, cell)
        for bin in range(self.bins if width > before and self.sparse_cells else 0):
            for slot, cell in list((self.sparse[bin] or {}).items()):
                self._put(bin, slot, cell)

    def cells(self, bin: int) -> dict[int, Cell]:
        """Copies of the cells that have rows, by slot."""
        cells: dict[int, Cell] = {}
        for slot in range(self.width):
            if self._read(bin, slot).rows:
                cells[slot] = self.scratch.copy()
        for key, cell in (self.sparse[bin] or {}).items():
            cells[key] = cell.copy()
        return cells

    def join(self, bin: int, other: int) -> int:
        """Move the rows of the smaller bin into the larger, and return that."""
        if self.table[bin, ROWS] < self.table[other, ROWS]:
            bin, other = other, bin
        rows = self.table[bin, ROWS] + self.table[other, ROWS]
        weight = self.table[bin, WEIGHT] + self.table[other, WEIGHT]
        if self.cell_size == 1:
            for column in range(CELLS, self.table.shape[1]):
                self.table[bin, column] += self.table[other, column]
        for slot in range(self.width if self.cell_size > 1 else 0):
            if self._read(other, slot).rows:
                self.count(bin, slot, self.scratch.copy(), 1)
        if self.sparse_cells and (cells := self.sparse[other]) is not None:
            for key, cell in cells.copy().items():
                self.count(bin, key, cell, 1)
        self.table[bin, ROWS], self.table[bin, WEIGHT] = rows, weight
        self.close(other)
        return bin

    def sole_label(self, bin: int) -> int:
        """One more than the slot of the bin's only label, or 0 if it has several."""
        if self.sparse_cells and (cells := self.sparse[bin]):
            for key, cell in cells.items():
                return key + 1 if cell.rows == self.table[bin, ROWS] else 0
        for slot in range(self.width):
            at = CELLS + slot * self.cell_size
            rows = self.table[bin, at] + (self.table[bin, at + 1] if self.cell_size > 1 else 0)
            if rows:
                return slot + 1 if rows == self.table[bin, ROWS] else 0
        return 0

    def fade(self, bin: int, factor: float, floor: float, labels: list[Label]) -> list[Any]:
        """Scale a bin's weights. Return `(slot, cell)` for the cells that are now to be dropped."""
        self.table[bin, WEIGHT] *= factor
        faint = []
        slots = [slot for slot in self.sparse[bin] or () if slot >= self.width]
        for index in range(self.width + len(slots)):
            slot = index if index < self.width else slots[index - self.width]
            cell = self.cell(bin, slot)
            if cell.rows:
                cell.fade(factor)
                if cell.weight() <= floor or not labels[slot].rows:
                    faint.append((slot, cell.copy()))
                self._put(bin, slot, cell)
        return faint

    def branch(self, bins: Any, start: int, stop: int, labels: list[Label]) -> Branch:
        """A new branch of all the rows in a run of `bins`. Its sums are rounded."""
        branch, sums = Branch(), self.open()
        for index in range(start, stop):
            bin = int(bins[index])
            for column in range(self.width):
                at = CELLS + column * self.cell_size
                self.table[sums, at] += self.table[bin, at]
                if self.cell_size > 1:
                    self.table[sums, at + 1] += self.table[bin, at + 1]
                    self.table[sums, at + 2] += self.table[bin, at + 2] + self.table[bin, at + 3]
                    self.table[sums, at + 4] += self.table[bin, at + 4] + self.table[bin, at + 5]
            if self.sparse_cells and (cells := self.sparse[bin]) is not None:
                for slot, cell in cells.items():
                    branch.count(labels[slot], cell)
        for slot, cell in self.cells(sums).items():
            branch.count(labels[slot], cell)
        self.close(sums)
        return branch

    def weights_by_run(self, bins: Any, edges: Floats, ends: Floats) -> Floats:
        """A slot and its weight, by turns, for each run of `bins` between two `edges`.

        Those of the run that stops at `edges.at[i]` stop at `ends.at[i]`.
        """
        found = floats(2 * (edges.size * self.width + self.sparse_cells))
        table, cell_size = self.table, self.cell_size
        size = 0
        for run in range(1, edges.size):
            start, stop = int(edges.at[run - 1]), int(edges.at[run])
            for slot in range(self.width):
                at, weight = CELLS + slot * cell_size, 0.0
                for index in range(start, stop):
                    bin = int(bins[index])
                    weighted = table[bin, at + 2] + table[bin, at + 3] if cell_size > 1 else 0.0
                    weight += table[bin, at] + weighted
                found.at[2 * size], found.at[2 * size + 1] = slot, weight
                size += weight > 0
            for index in range(start, stop if self.sparse_cells else start):
                for key, cell in (self.sparse[int(bins[index])] or {}).items():
                    found.at[2 * size], found.at[2 * size + 1] = key, cell.weight()
                    size += 1
            ends.at[run] = size
        return found

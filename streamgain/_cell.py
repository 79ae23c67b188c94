# cython: boundscheck=False, wraparound=False, nonecheck=False, cdivision=True
"""The arithmetic: cells of exactly summed weights, and the entropy of a set of cells.

No digit of a sum is lost, so rows that leave take with them exactly what they brought, whatever
came and went between. These classes share a module because the compiler inlines only within one.
"""

from collections.abc import Iterable
from math import fsum
from typing import Any

import cython

if not cython.compiled:
    from math import log2

MAX_ROWS = 2**53
FADED_SHARE = 2.0**-60  # under decay, a cell with this share of the total is gone
NEGLIGIBLE = 2.0**-80
TABLED = 65536
WHOLE_TERMS = [whole * log2(whole) if whole else 0.0 for whole in range(TABLED)]


def term(weight: float) -> float:
    """c log2 c, with 0 log 0 = 0."""
    if weight <= 0:
        return 0.0
    if weight < TABLED:
        whole = int(weight)
        if whole == weight:
            return WHOLE_TERMS[whole]
    return weight * log2(weight)


def rounding_error(a: float, b: float, total: float) -> float:
    """Knuth's two-sum: what `total = a + b` rounded away."""
    share = total - a
    return (a - (total - share)) + (b - share)


def added(hi: float, lo: float, x: float) -> tuple[float, float, float]:
    """`hi + lo + x` as two floats, and the rest that they cannot hold."""
    total = hi + x
    carry = rounding_error(hi, x, total)
    return total, lo + carry, rounding_error(lo, carry, lo + carry)


def _halves(x: float) -> tuple[float, float]:
    """Veltkamp's split into two floats of 26 bits, whose products do not round."""
    spread = x * 134217729.0
    high = spread - (spread - x)
    return high, x - high


class Sum:
    """An exact sum: `hi + lo`, and in the rare `spill` the digits too small to change that."""

    def __init__(self) -> None:
        self.hi = self.lo = 0.0
        self.spill: Sum | None = None

    def value(self) -> float:
        return self.hi + self.lo

    def add(self, x: float) -> None:
        self.hi, self.lo, rest = added(self.hi, self.lo, x)
        if rest or self.spill is not None:
            self._spill(rest)

    def _spill(self, rest: float) -> None:
        spill = Sum() if self.spill is None else self.spill
        spill.add(rest)
        if 0 < abs(spill.value()) <= abs(self.value()) * NEGLIGIBLE:
            self.spill = spill
        else:  # a subtraction has brought it to the front
            self.hi, self.lo = self.value(), rounding_error(self.hi, self.lo, self.value())
            self.spill = None
            self.add_sum(spill, 1.0)

    def add_roughly(self, other: "Sum", sign: float) -> None:
        """Keep 106 bits."""
        hi = self.hi + sign * other.hi
        self.lo = self.lo + (rounding_error(self.hi, sign * other.hi, hi) + sign * other.lo)
        self.hi = hi

    def add_sum(self, other: "Sum", sign: float) -> None:
        self.add(sign * other.value())
        if other.lo:
            self.add(sign * rounding_error(other.hi, other.lo, other.value()))
        if other.spill is not None:
            self.add_sum(other.spill, sign)

    def scale(self, factor: float) -> None:
        """Multiply, to 106 bits (Dekker)."""
        a, b = _halves(self.hi)
        c, d = _halves(factor)
        hi = self.hi * factor
        self.hi, self.lo = hi, (a * c - hi + a * d + b * c) + b * d + self.lo * factor

    def digits(self) -> list[float]:
        return [self.hi, self.lo] + ([] if self.spill is None else self.spill.digits())


class Weights(Sum):
    """The sum of some rows' weights, and of their squares."""

    def __init__(self, faded: bool) -> None:
        self.hi = self.lo = 0.0
        self.spill = None
        self.rows = 0
        self.faded = faded  # under decay no row leaves, so the sums may round at 106 bits
        self.squares = Sum()


class Cell:
    """Rows and their weights: a stored count, or an amount to add to one.

    Rows of weight 1 are only counted. `weights` covers the others.
    """

    def __init__(self) -> None:
        self.rows = 0
        self.weights: Weights | None = None
        self.term = 0.0  # this cell's share of a Margin's sum

    def weight(self) -> float:
        if self.weights is None:
            return float(self.rows)
        return (self.rows - self.weights.rows) + (self.weights.hi + self.weights.lo)

    def square(self) -> float:
        """The sum of the squared weights."""
        if self.weights is None:
            return float(self.rows)
        return (self.rows - self.weights.rows) + self.weights.squares.value()

    def effective_rows(self) -> float:
        """How many rows of equal weight would tell as much."""
        square = self.square()
        if self.weights is None or square <= 0:
            return float(self.rows)
        return min(max(self.weight() * self.weight() / square, 1.0), float(self.rows))

    def own_term(self) -> float:
        if self.weights is None and 0 <= self.rows < TABLED:
            return WHOLE_TERMS[self.rows]
        return term(self.weight())

    def is_faded(self) -> bool:
        return self.weights is not None and self.weights.faded

    def add(self, amount: "Cell", sign: int) -> None:
        """Add an amount, or with the `sign` -1 take it away."""
        self.rows = self.rows + sign * amount.rows
        if amount.weights is not None:
            self._add_weights(amount.weights, sign)

    def _add_weights(self, more: Weights, sign: int) -> None:
        if self.weights is None:
            self.weights = Weights(more.faded)
        self.weights.rows = self.weights.rows + sign * more.rows
        if more.faded:
            Sum.add_roughly(self.weights, more, sign)
            self.weights.squares.add_roughly(more.squares, sign)
        else:
            Sum.add_sum(self.weights, more, sign)
            self.weights.squares.add_sum(more.squares, sign)
        if not self.weights.rows and (more.faded or self.is_possible()):
            self.weights = None

    def one_row(self, weight: float, faded: bool) -> "Cell":
        """One row of a positive weight, made in this scratch cell and good until the next call."""
        if weight == 1 and not faded:
            return ONE_ROW
        if self.weights is None:
            self.weights = Weights(faded)
        self.rows = self.weights.rows = 1
        self.weights.hi, self.weights.squares.hi = weight, weight * weight
        return self

    def fade(self, factor: float) -> None:
        if self.weights is not None:
            self.weights.scale(factor)
            self.weights.squares.scale(factor * factor)

    def copy(self) -> "Snapshot":
        copy = Snapshot()
        copy.add(self, 1)
        return copy

    def holds(self, amount: "Cell") -> bool:
        """Whether the rows of `amount` can be among those counted here."""
        if amount.weights is None:
            return amount.rows <= self.rows - (0 if self.weights is None else self.weights.rows)
        rest = self.copy()
        rest.add(amount, -1)
        return rest.is_possible()

    def is_possible(self) -> bool:
        """Whether some rows of positive weight would give these sums."""
        if self.weights is None:
            return self.rows >= 0
        rows, weight, square = self.weights.rows, self.weights.value(), self.weights.squares.value()
        if not 0 < rows <= self.rows:
            return self.rows >= 0 and rows == 0 and weight == 0 and square == 0
        slack = 1 + 1e-9
        return (
            0 < weight < 1e150
            and 0 < square <= weight * weight * slack
            and weight * weight <= rows * square * slack
        )


class Snapshot(Cell):
    """A cell in saved state. It compares by value, unlike live cells, which are dict keys."""

    def plain(self) -> Any:
        """This cell as JSON, which `load_cell` reads."""
        weights = self.weights
        if weights is None or not weights.rows:
            return self.rows
        return [self.rows, weights.rows, weights.digits(), weights.squares.digits(), weights.faded]

    def __reduce__(self) -> tuple[Any, ...]:
        return load_cell, (self.plain(),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and self._matches(other)

    def _matches(self, other: Cell) -> bool:
        return (
            self.rows == other.rows
            and self.weight() == other.weight()
            and self.square() == other.square()
        )


class Margin(Sum):
    """The entropy of a set of cells, (n log2 n - S) / n, where S sums each cell's `term`.

    If nobody reads S for as many changes as there are cells, it lapses, and the next read pays
    for a recount: writes that are never read cost no logarithm, and both stay amortized O(1).
    """

    def __init__(self) -> None:
        self.hi = self.lo = 0.0
        self.spill = None
        self.live = 0  # cells that have rows
        self.patience = 0  # changes left before S lapses

    def members(self) -> Iterable[Cell]:
        raise NotImplementedError

    def add_to(self, cell: Cell, amount: Cell, sign: int) -> None:
        """`Cell.add` for one of the members."""
        was_live = cell.rows != 0
        cell.add(amount, sign)
        if was_live != (cell.rows != 0):
            self.live += -1 if was_live else 1
        if self.patience:
            self.patience = self.patience - 1
            self._follow(cell)

    def _follow(self, cell: Cell) -> None:
        new_term = cell.own_term()
        change = new_term - cell.term
        rest = rounding_error(new_term, -cell.term, change)
        cell.term = new_term
        Sum.add(self, change)
        if rest:
            Sum.add(self, rest)

    def _recount(self) -> None:
        self.hi = self.lo = 0.0
        self.spill = None
        for cell in self.members():
            cell.term = 0.0
            self._follow(cell)

    def surprise(self, total_term: float) -> float:
        """The entropy times the total weight."""
        if not self.patience:
            self._recount()
        self.patience = self.live + 8
        return max(0.0, total_term - (self.hi + self.lo)) if self.live > 1 else 0.0

    def entropy(self, total: Cell) -> float:
        """In bits, given the sum of the cells."""
        surprise = Margin.surprise(self, total.own_term())
        return surprise / total.weight() if surprise > 0 else 0.0


class Tally(Margin):
    """A margin that keeps the total of its cells."""

    def __init__(self) -> None:
        self.hi, self.lo, self.spill, self.live, self.patience = 0.0, 0.0, None, 0, 0
        self.total = Cell()

    def add_with_total(self, cell: Cell, amount: Cell, sign: int) -> None:
        Margin.add_to(self, cell, amount, sign)
        self.total.add(amount, sign)

    def label_entropy(self) -> float:
        return Margin.entropy(self, self.total)

    def gain(self, branches: Margin, pairs: Margin) -> float:
        """Of a table with these labels, branches and pairs."""
        whole = self.total.own_term()
        of_labels, of_branches = Margin.surprise(self, whole), branches.surprise(whole)
        return gain_of(of_labels, of_branches, pairs.surprise(whole), self.total)


def gain_of(of_labels: float, of_branches: float, of_pairs: float, total: Cell) -> float:
    """The gain in bits, from three entropies each times the total weight."""
    gained = min(of_labels - (of_pairs - of_branches), of_labels, of_branches)
    return gained / total.weight() if gained > 0 else 0.0


def unit_rows(count: int) -> Snapshot:
    """An amount of `count` rows of weight 1."""
    cell = Snapshot()
    cell.rows = count
    return cell


ONE_ROW: Cell = unit_rows(1)


def amount_at(amounts: list[Any] | None, row: int, scratch: Cell) -> Cell:
    """An item of a list of cells, or of single rows' weights, as a cell. No list means weight 1."""
    if amounts is None:
        return ONE_ROW
    amount: Cell | float = amounts[row]
    if isinstance(amount, Cell):
        return amount
    return scratch.one_row(amount, False) if amount else unit_rows(0)


def load_cell(plain: Any) -> Snapshot:
    """Rebuild a cell from `Snapshot.plain()`, refusing one that no rows could have made."""
    rows, weighted, weight, square, faded = plain if type(plain) is list else (plain, 0, [], [], 0)
    whole = type(rows) is int and type(weighted) is int
    if not whole or max(abs(rows), abs(weighted)) > MAX_ROWS or (faded and weighted != rows):
        raise ValueError("a count is not a whole number of rows")
    if not fsum(map(abs, weight + square)) < 1e300:
        raise ValueError("a weight is not finite")
    cell = unit_rows(rows)
    if weighted:
        weights = cell.weights = Weights(bool(faded))
        weights.rows = weighted
        for digit in weight:
            weights.add(digit)
        for digit in square:
            weights.squares.add(digit)
    if not cell.is_possible():
        raise ValueError("a count is negative or does not fit its weights")
    return cell

# cython: boundscheck=False, wraparound=False
"""The arithmetic: cells of exactly summed weights, and the entropy of a set of cells.

A sum is held as two floats, `hi + lo`. On the rare addition that does not fit, the further
digits are kept in a spill. No digit is lost, so rows that leave take with them exactly what
they brought, whatever came and went between.

`Cell` and `Margin` share a module because the compiler can only inline within one.
"""

from array import array
from collections.abc import Iterable
from itertools import chain, zip_longest
from math import fsum
from typing import Any

import cython

if not cython.compiled:
    from math import log2

# In place of a spill, marks sums under decay. Nothing leaves those, so they may round.
FADED = b"faded"
MAX_ROWS = 2**53
TABLED = 65536
WHOLE_TERMS = [whole * log2(whole) if whole else 0.0 for whole in range(TABLED)]


def term(weight: float) -> float:
    """c log2 c, with 0 log 0 = 0."""
    if weight < TABLED:
        whole = int(weight)
        if weight <= 0:
            return 0.0
        if whole == weight:
            return WHOLE_TERMS[whole]
    return weight * log2(weight)


def add_cut_terms(weights: Any, sign: float, sums: Any) -> None:
    """To each `sums[i]`, add the terms of the weights up to `i` and of those after it."""
    size = min(len(weights), len(sums))
    left = right = 0.0
    for index in range(size):
        right += weights[index]
    for index in range(size):
        left += weights[index]
        right -= weights[index]
        sums[index] += sign * (term(left) + term(right))


def _fits(lo: float, carry: float, other_lo: float) -> bool:
    """Whether `lo + carry + other_lo` loses nothing."""
    partial = lo + carry
    return _rounding_error(lo, carry, partial) == 0 and (
        other_lo == 0 or _rounding_error(partial, other_lo, partial + other_lo) == 0
    )


def _rounding_error(a: float, b: float, total: float) -> float:
    """Knuth's two-sum: what `total = a + b` rounded away."""
    share = total - a
    return (a - (total - share)) + (b - share)


def digits(parts: Iterable[float]) -> tuple[float, ...]:
    """The exact sum of some floats as two or more floats, largest first."""
    rest = list(parts)
    found: list[float] = []
    while (leading := fsum(rest)) != 0 or len(found) < 2:
        found.append(leading)
        rest.append(-leading)
    return tuple(found)


class Cell:
    """Rows and their weights: a stored count, or an amount to add to one.

    Rows of weight 1 are only counted. The sums cover the others, `weighted` of the `rows`.
    """

    def __init__(self) -> None:
        self.rows = 0
        self.weighted = 0
        self.hi = self.lo = self.square_hi = self.square_lo = 0.0
        self.spill: bytes | None = None  # as bytes, it spares each cell a garbage collector header
        self.term = 0.0  # this cell's share of a Margin's sum

    def units(self) -> int:
        return self.rows - self.weighted

    def weight(self) -> float:
        return self.units() + (self.hi + self.lo) if self.weighted else float(self.rows)

    def own_term(self) -> float:
        """The `term` of its weight."""
        if not self.weighted and 0 <= self.rows < TABLED:
            return WHOLE_TERMS[self.rows]
        return term(self.weight())

    def square(self) -> float:
        """The sum of the squared weights."""
        return self.units() + (self.square_hi + self.square_lo if self.weighted else 0.0)

    def effective_rows(self) -> float:
        """How many rows of equal weight would tell as much."""
        square = self.square()
        if not self.weighted or square <= 0:
            return float(self.rows)
        return min(max(self.weight() * self.weight() / square, 1.0), float(self.rows))

    def is_faded(self) -> bool:
        return self.spill is FADED

    def set_row(self, weight: float, faded: bool) -> "Cell":
        """Turn this scratch cell into one row of a positive weight."""
        self.weighted = 1 if faded or weight != 1 else 0
        self.rows = 1
        if self.weighted:
            self.hi = weight
            self.square_hi = weight * weight
            if faded != self.is_faded():
                self.spill = FADED if faded else None
        return self

    def absorb(self, amount: "Cell") -> None:
        self.rows += amount.rows
        if amount.weighted:
            self._shift(amount, 1)

    def release(self, amount: "Cell") -> None:
        self.rows -= amount.rows
        if amount.weighted:
            self._shift(amount, -1)

    def _shift(self, amount: "Cell", sign: int) -> None:
        more_hi, more_square_hi = sign * amount.hi, sign * amount.square_hi
        more_lo, more_square_lo = sign * amount.lo, sign * amount.square_lo
        hi, square_hi = self.hi + more_hi, self.square_hi + more_square_hi
        carry = _rounding_error(self.hi, more_hi, hi)
        square_carry = _rounding_error(self.square_hi, more_square_hi, square_hi)
        if amount.spill is FADED and self.spill is not FADED:
            self.spill = FADED
        # A spill is negligible while a sum grows; a subtraction may bring it to the front.
        if self.spill is FADED or (
            amount.spill is None
            and (sign > 0 or self.spill is None)
            and _fits(self.lo, carry, more_lo)
            and _fits(self.square_lo, square_carry, more_square_lo)
        ):
            self.hi, self.lo = hi, self.lo + carry + more_lo
            self.square_hi, self.square_lo = (
                square_hi,
                self.square_lo + square_carry + more_square_lo,
            )
            self.weighted += sign * amount.weighted
        else:
            self._shift_exactly(amount, sign)

    def _shift_exactly(self, amount: "Cell", sign: int) -> None:
        weight, square = self._parts(1)
        more_weight, more_square = amount._parts(sign)
        self._set_parts(digits(weight + more_weight), digits(square + more_square))
        self.weighted += sign * amount.weighted

    def _parts(self, sign: int) -> tuple[list[float], list[float]]:
        weight = [sign * self.hi, sign * self.lo]
        square = [sign * self.square_hi, sign * self.square_lo]
        if self.spill is not None and self.spill is not FADED:
            parts = [sign * part for part in array("d", self.spill)]
            weight += parts[0::2]
            square += parts[1::2]
        return weight, square

    def _set_parts(self, weight: tuple[float, ...], square: tuple[float, ...]) -> None:
        rest = zip_longest(weight[2:], square[2:], fillvalue=0.0)
        self.spill = array("d", chain.from_iterable(rest)).tobytes() or None
        self.hi, self.lo, self.square_hi, self.square_lo = weight[:2] + square[:2]

    def scaled(self, factor: float) -> "Cell":
        """A copy with every weight multiplied. Only faded cells take a factor other than 1."""
        copy = Snapshot()
        copy.rows, copy.weighted = self.rows, self.weighted
        if self.weighted:
            copy.spill = self.spill
            copy.hi, copy.lo = self.hi * factor, self.lo * factor
            copy.square_hi = self.square_hi * factor * factor
            copy.square_lo = self.square_lo * factor * factor
        return copy

    def holds(self, amount: "Cell") -> bool:
        """Whether the rows of `amount` can be among those counted here."""
        if not amount.weighted:
            return amount.rows <= self.units()
        rest = self.scaled(1.0)
        rest.release(amount)
        return rest.is_possible()

    def is_possible(self) -> bool:
        """Whether some rows of positive weight would give these sums."""
        weight, square = self.hi + self.lo, self.square_hi + self.square_lo
        if self.units() < 0 or self.weighted <= 0:
            return self.rows >= 0 and self.weighted == 0 and weight == 0 and square == 0
        slack = 1 + 1e-9
        return (
            0 < weight < 1e150
            and 0 < square <= weight * weight * slack
            and weight * weight <= self.weighted * square * slack
        )


class Snapshot(Cell):
    """A cell in saved state. It compares by value, unlike live cells, which are dict keys."""

    def plain(self) -> Any:
        """This cell as JSON, which `load_cell` reads."""
        if not self.weighted:
            return self.rows
        weight, square = self._parts(1)
        return [self.rows, self.weighted, weight, square, self.is_faded()]

    def __reduce__(self) -> tuple[Any, ...]:
        return load_cell, (self.plain(),)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and self._matches(other)

    def _matches(self, other: Cell) -> bool:
        return (
            self.rows == other.rows
            and self.weighted == other.weighted
            and self.weight() == other.weight()
            and self.square() == other.square()
        )


class Margin:
    """The entropy of a set of cells, (n log2 n - S) / n, where S sums each cell's `term`.

    S is summed exactly, so it cannot drift. If nobody reads it for as many changes as there
    are cells, it lapses, and the next read pays for a recount: writes that are never read cost
    no logarithm, and both stay amortized O(1).
    """

    def __init__(self) -> None:
        self.live = 0
        self.patience = 0  # changes left before S lapses
        self.hi = self.lo = 0.0
        self.spill: tuple[float, ...] | None = None

    def members(self) -> Iterable[Any]:
        """The cells."""
        raise NotImplementedError

    def add(self, cell: Cell, amount: Cell) -> None:
        cell.absorb(amount)
        if self.patience:
            self.patience -= 1
            self.live += cell.rows == amount.rows
            self._follow(cell)

    def remove(self, cell: Cell, amount: Cell) -> None:
        cell.release(amount)
        if self.patience:
            self.patience -= 1
            self.live -= cell.rows == 0
            self._follow(cell)

    def _follow(self, cell: Cell) -> None:
        new_term = cell.own_term()
        change = new_term - cell.term
        change_lo = _rounding_error(new_term, -cell.term, change)
        cell.term = new_term
        hi = self.hi + change
        carry = _rounding_error(self.hi, change, hi)
        if cell.is_faded() or (self.spill is None and _fits(self.lo, carry, change_lo)):
            self.hi, self.lo = hi, self.lo + carry + change_lo
        else:
            self._add_exactly(change, change_lo)

    def _add_exactly(self, hi: float, lo: float) -> None:
        parts = digits([self.hi, self.lo, hi, lo, *(self.spill or ())])
        self.hi, self.lo, self.spill = parts[0], parts[1], parts[2:] or None

    def _recount(self) -> None:
        self.live = 0
        self.hi = self.lo = 0.0
        self.spill = None
        for cell in self.members():
            cell.term = 0.0
            self.live += cell.rows > 0
            self._follow(cell)

    def entropy(self, total: Cell) -> float:
        """In bits, given the sum of the cells."""
        surprise = self.surprise(total.own_term())
        return surprise / total.weight() if surprise > 0 else 0.0

    def surprise(self, total_term: float) -> float:
        """The entropy times the total weight. Also brings `live` up to date."""
        if not self.patience:
            self._recount()
        self.patience = self.live + 8
        if self.live < 2:
            return 0.0
        return max(0.0, total_term - (self.hi + self.lo))


def unit_rows(count: int) -> Cell:
    """An amount of `count` rows of weight 1."""
    cell = Snapshot()
    cell.rows = count
    return cell


def amount_of(amounts: list[Any] | None, row: int, scratch: Cell) -> Any:
    """An entry of a list of cells, or of one row's weights, as a cell. No list means weight 1."""
    entry = 1.0 if amounts is None else amounts[row]
    if type(entry) is not float:
        return entry
    return scratch.set_row(entry, False) if entry else unit_rows(0)


def load_cell(plain: Any) -> Cell:
    """Rebuild a cell from `Snapshot.plain()`, refusing one that no rows could have made."""
    rows, weighted, weight, square, faded = [plain, 0, [0, 0], [0, 0], False]
    if type(plain) is list:
        rows, weighted, weight, square, faded = plain
    if (
        type(rows) is not int
        or type(weighted) is not int
        or max(abs(rows), abs(weighted)) > MAX_ROWS
    ):
        raise ValueError("a count is not a whole number of rows")
    cell = unit_rows(rows)
    cell.weighted = weighted
    if not sum(map(abs, weight + square)) < 1e300:
        raise ValueError("a weight is not finite")
    if faded is True:
        cell.hi, cell.lo = weight
        cell.square_hi, cell.square_lo = square
        cell.spill = FADED
    elif weighted:
        cell._set_parts(digits(weight), digits(square))
    if not cell.is_possible():
        raise ValueError("a count is negative or does not fit its weights")
    return cell

# cython: wraparound=False, nonecheck=False
"""The counts of labels, which are the base of every other kind of counts.

Every change follows one rule: resolve, then apply. `resolve` does all that can fail or run a
user's code. It returns an *entry*, the cells that a row belongs in, and counts nothing: a cell
that it makes is empty, and readers pass over empty cells. `count` then cannot fail.
"""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import FADED_SHARE, Cell, Snapshot, Tally, amount_at
    from streamgain._scalars import is_missing

from streamgain._cell import MAX_ROWS
from streamgain._columns.distinct import distinct_rows
from streamgain._scalars import check_fractions, check_hashable, has_fraction

Entry = Any  # each kind of counts has its own
Steps = list[Callable[[], object]]  # calls that cannot fail
Piece = tuple[int, Steps]  # whole rows of a batch: how many have no label, and the steps


class Counts(Tally):
    """Rows `(x, y)`, where `y` is a label that is not missing. This class ignores `x`.

    `state` and `resolve_state` are the one way counts are copied, merged, saved and loaded.
    """

    def __init__(self) -> None:
        Tally.__init__(self)
        self.labels: dict[Any, Cell] = {}
        self.dropped = 0  # rows that have faded away, where features need to know
        self.change = 0  # numbers the changes
        self.reservation = -1  # numbers, below zero, the spells in which entries are held back
        self.litter = 0  # how often a cell has been made or emptied since the last sweep
        self.litter_limit = 64
        # Where real numbers are refused: each label with a fraction, and the change that met it.
        self.fractions: dict[Any, int] | None = None

    def members(self) -> Iterable[Cell]:
        return self.labels.values()

    def resolve(self, x: Any, y: Hashable) -> Entry:
        return self.label(y)

    def label(self, y: Hashable) -> Cell:
        """A label's cell, made if need be."""
        cell = self.labels.get(y)
        if cell is None:
            cell = self.labels[y] = self.new_label()
            self.litter += 1
        if self.fractions is not None and not cell.rows and has_fraction(y):
            self._admit_fraction(self.fractions, y)
        return cell

    def _admit_fraction(self, known: dict[Any, int], y: Hashable) -> None:
        if self.change and known.get(y) != self.change:  # saved state opens whatever it holds
            for other, change in list(known.items()):
                cell = self.labels.get(other)
                if change != self.change and (cell is None or not cell.rows):
                    del known[other]
            check_fractions(len(known) + 1, y)
        known[y] = self.change

    def explain(self, x: Any, y: Any) -> None:
        """After a TypeError from `resolve`, raise one that names the value at fault."""
        check_hashable("label", y)

    def new_label(self) -> Cell:
        return Cell()

    def count(self, entry: Entry, amount: Cell, sign: int) -> None:
        """Add an amount to an entry's cells, or with the `sign` -1 remove one that they hold."""
        self.count_label(entry, amount, sign)

    def count_label(self, label: Cell, amount: Cell, sign: int) -> None:
        self.add_with_total(label, amount, sign)
        if not label.rows:
            self.litter += 1

    def reserve(self, entry: Entry) -> None:
        """Keep an entry good beyond this change, for as long as there is no sweep."""

    def holds(self, entry: Entry, amount: Cell) -> bool:
        return as_cell(entry).holds(amount)

    def sweep(self) -> int:
        """Free the empty cells where they outnumber the others. Return how many are left."""
        if len(self.labels) > 2 * self.live:
            self.labels = live_cells(self.labels)
        return len(self.labels)

    def fade(self, factor: float, floor: float) -> None:
        """Scale every weight, and empty the cells that then weigh `floor` or less."""
        self.patience = 0
        self.total.fade(factor)
        for label in self.labels.values():
            label.fade(factor)
            if label.rows and label.weight() <= floor:
                self.count_label(label, label.copy(), -1)

    def faded_weight(self) -> float:
        """The weight at or under which readers take a cell to be gone."""
        return self.total.weight() * FADED_SHARE if self.total.is_faded() else 0.0

    def least_share(self) -> float:
        """Under decay, the share of the total at which a cell may be emptied."""
        return FADED_SHARE

    def resolve_columns(self, x: Any, y: Any, weights: Any) -> list[Piece]:
        """A batch whose order does not matter."""
        xs, ys, amounts, sizes = distinct_rows(x, y, weights)
        return [self.resolve_rows(xs, ys, amounts, sizes)]

    def resolve_rows(self, xs: Any, ys: list[Any], amounts: Any, sizes: list[int] | None) -> Piece:
        """Each `amount_at` stands for `sizes[i]` rows, or else for one."""
        entries: list[Entry] = [None] * len(ys)
        scratch = Cell()
        skipped = 0
        x = y = None
        try:
            for row in range(len(entries)):
                x, y = None if xs is None else xs[row], ys[row]
                if type(y) is not str and type(y) is not int and is_missing(y):
                    skipped += 1 if sizes is None else sizes[row]
                elif amounts is None or amount_at(amounts, row, scratch).rows:
                    entries[row] = self.resolve(x, y)
        except TypeError:
            self.explain(x, y)
            raise
        return skipped, [partial(self.count_all, entries, amounts)]

    def count_all(self, entries: list[Entry], amounts: list[Any] | None) -> None:
        scratch = Cell()
        for row in range(len(entries)):
            if entries[row] is not None:
                self.count(entries[row], amount_at(amounts, row, scratch), 1)

    def depends_on_order(self, entries: list[Entry]) -> bool:
        """Whether forgetting among these rows could have changed how later ones resolve."""
        return False

    def resolve_state(self, state: dict[str, Any]) -> Steps:
        """The steps that add the rows of a `state`."""
        amounts = list(state["labels"].values())
        self.check_room(amounts)
        return self.resolve_rows(None, list(state["labels"]), amounts, None)[1]

    def check_room(self, amounts: list[Cell]) -> None:
        rows = self.total.rows
        for amount in amounts:
            rows += amount.rows
            if rows > MAX_ROWS:
                raise ValueError("a tracker holds at most 2**53 rows")

    def verify(self) -> None:
        """Raise if loaded counts contradict each other."""

    def state(self) -> dict[str, Any]:
        return {"labels": cell_states(self.labels)}

    def rows_of(self, entries: list[Entry]) -> dict[str, Any]:
        """The columns `y` and `x` that resolve to these entries. None is a row with no label."""
        keys = self.keys()
        return {"y": [keys.get(entry) for entry in entries]}

    def keys(self) -> dict[Any, Any]:
        """The label that each label's cell counts."""
        return {cell: key for key, cell in self.labels.items()}


def live_cells(cells: dict[Any, Cell]) -> dict[Any, Cell]:
    return {key: cell for key, cell in cells.items() if cell.rows}


def cell_states(cells: dict[Any, Cell]) -> dict[Any, "Snapshot"]:
    return {key: cell.copy() for key, cell in cells.items() if cell.rows}


def as_cell(entry: Cell) -> Cell:
    """Gives compiled code the type, and so the fields."""
    return entry

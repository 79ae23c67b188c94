"""What every kind of counts can do. By itself, the counts of labels alone."""

from collections.abc import Hashable
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell, amount_of
    from streamgain._counts.tally import Tally
    from streamgain._scalars import is_missing

from streamgain._cell import MAX_ROWS
from streamgain._columns.column import as_list
from streamgain._columns.distinct import distinct_rows


class Counts:
    """Rows `(x, y)`, where `y` is a label that is not missing. This class ignores `x`.

    Subclasses count `x` too. Each change either happens whole or raises before it has begun.
    `state` and `absorb` are the one way counts are copied, merged, faded, saved and loaded.
    """

    def __init__(self, label_kind: type[Cell] = Cell) -> None:
        self.labels = Tally(label_kind)
        self.total = Cell()

    def fresh(self) -> "Counts":
        """Empty counts with the same settings."""
        return Counts()

    def add(self, x: Any, y: Hashable, amount: Cell) -> None:
        self.add_label(y, amount)

    def add_label(self, y: Hashable, amount: Cell) -> Any:
        """Count a label and return its cell."""
        label = self.labels.cells.get(y)
        if label is None:
            label = self.labels.open(y)
        self.labels.add(label, amount)
        self.total.absorb(amount)
        return label

    def add_labels(self, ys: list[Any], amounts: list[Any]) -> list[Any]:
        self.labels.check("label", ys)
        return [self.add_label(y, amount) for y, amount in zip(ys, amounts, strict=True)]

    def holds(self, x: Any, y: Hashable, amount: Cell) -> bool:
        """Whether this row can be removed."""
        label = self.labels.cells.get(y)
        return label is not None and bool(label.holds(amount))

    def remove(self, x: Any, y: Hashable, amount: Cell) -> None:
        """Remove a row that is held."""
        self.remove_label(y, self.labels.cells[y], amount)

    def remove_label(self, y: Hashable, label: Cell, amount: Cell) -> None:
        self.labels.remove(label, amount)
        self.total.release(amount)
        self.labels.close(y, label)

    def check(self, xs: list[Any], ys: list[Any]) -> None:
        """Raise whatever adding these rows would raise, naming the value at fault."""
        self.labels.check("label", ys)

    def check_batch(self, xs: Any, ys: list[Any], weights: Any) -> None:
        """`check` the rows that will be counted: those with a label and some weight."""
        dropped = set()
        for row in range(len(ys)):
            if is_missing(ys[row]) or (weights is not None and not weights[row]):
                dropped.add(row)
        if dropped:
            rows = [row for row in range(len(ys)) if row not in dropped]
            xs, ys = xs and [xs[row] for row in rows], [ys[row] for row in rows]
        self.check(xs, ys)

    def pinned(self, xs: Any) -> Any:
        """The rows just checked, such that they stay valid whatever is forgotten among them."""
        return xs

    def keep(self, x: Any) -> Any:
        """`x` in a form that a window can hold while the caller reuses the original."""
        return x

    def add_columns(self, x: Any, y: Any, weights: Any) -> int:
        """Add a batch, all or nothing. Return the number of rows with a missing label."""
        xs, ys, amounts, sizes = distinct_rows(x, y, weights)
        return self.add_rows(xs, ys, amounts, sizes)

    def add_checked_rows(self, x: Any, y: Any, weights: Any) -> int:
        """`add_columns` row by row, for counts that could not undo half a batch."""
        xs, ys = as_list(x), as_list(y)
        amounts = None if weights is None else weights.tolist()
        self.check_batch(xs, ys, amounts)
        return self.add_rows(xs, ys, amounts, None)

    def add_rows(self, xs: Any, ys: list[Any], amounts: Any, sizes: Any) -> int:
        """Add each `amount_of` the amounts. It stands for `sizes[i]` rows, or else for one."""
        scratch = Cell()
        amount = scratch.set_row(1.0, False)
        skipped = row = 0
        x = None
        try:
            for row in range(len(ys)):
                y = ys[row]
                if amounts is not None:
                    amount = amount_of(amounts, row, scratch)
                if is_missing(y):
                    skipped += 1 if sizes is None else sizes[row]
                elif amount.rows:
                    x = None if xs is None else xs[row]
                    self.add(x, y, amount)
        except Exception:
            # Sums are exact, so taking the rows out again restores every digit.
            for added, y in enumerate(ys[:row]):
                amount = amount_of(amounts, added, scratch)
                if amount.rows and not is_missing(y):
                    self.remove(None if xs is None else xs[added], y, amount)
            self.check([x], [ys[row]])
            raise
        return skipped

    def state(self, scale: float = 1.0, floor: float = 0.0) -> dict[str, Any]:
        """A copy with weights times `scale`, less the cells that weigh `floor` or under."""
        return {"labels": self.labels.state(scale, floor)}

    def absorb(self, state: dict[str, Any]) -> None:
        """Add the rows of a `state`, all or nothing."""
        labels = state["labels"]
        ys, amounts = list(labels), list(labels.values())
        self.check_entries(ys, amounts)
        self.add_labels(ys, amounts)

    def check_entries(self, ys: list[Any], amounts: list[Any]) -> None:
        rows = self.total.rows
        for amount in amounts:
            if amount.rows == 0:
                raise ValueError("a count is empty")
            rows += amount.rows
            if rows > MAX_ROWS:
                raise ValueError("a tracker holds at most 2**53 rows")
        for y in ys:
            if is_missing(y):
                raise ValueError("a missing label has a count")

    def is_empty(self) -> bool:
        return not self.labels.cells

    def verify(self) -> None:
        """Raise if loaded counts contradict each other."""

    def label_keys(self, scale: float, floor: float) -> dict[Any, Any]:
        """The label that each label cell counts, for the cells that `state` keeps."""
        keys = {}
        for key, cell in self.labels.cells.items():
            if cell.weight() * scale > floor:
                keys[cell] = key
        return keys

    def label_entropy(self) -> float:
        """In bits."""
        return self.labels.entropy(self.total)


def weights_of(state: dict[Any, Any]) -> dict[Any, Any]:
    """The cells of a state, nested or not, as plain weights."""
    weights: dict[Any, Any] = {}
    for key, part in state.items():
        if isinstance(part, Cell):
            cell = part
            weights[key] = cell.weight()
        else:
            weights[key] = weights_of(part)
    return weights

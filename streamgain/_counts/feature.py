"""The counts of one feature, over the rows in which it has a value."""

from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell
    from streamgain._counts.branch import Branch, Label
    from streamgain._counts.counts import Counts
    from streamgain._counts.tally import Tally
    from streamgain._scalars import is_missing


# Under decay, sums round. A smaller share of the total than this is rounding, not missing rows.
FADED_NOISE = 2.0**-40


class Feature(Branch):
    """As a `Branch`, all the rows that have a value. Subclasses divide them by value.

    Rows without a value are never stored: they are the label totals less this branch. So a
    feature costs nothing in the rows that lack it.
    """

    def __init__(self, name: Any) -> None:
        Branch.__init__(self)
        self.name = name
        # Total weight times conditional entropy when last scored. Only a removal can lower it.
        self.least_remainder = 0.0

    def stage(self, value: Any) -> None:
        """Check a value and keep it for `commit`, so that a row can be refused whole."""
        raise NotImplementedError

    def commit(self, label: Label, amount: Cell) -> None:
        """Count the staged value."""
        raise NotImplementedError

    def has_value(self, value: Any, label: Label, amount: Cell) -> bool:
        raise NotImplementedError

    def remove(self, value: Any, label: Label, amount: Cell) -> None:
        raise NotImplementedError

    def read_column(self, column: Any, rows: Any) -> Any:
        """Check a column of some `LabelledRows`, and return what `add_column` takes."""
        raise NotImplementedError

    def add_column(self, content: Any, rows: Any, labels: list[Any]) -> None:
        """Add a column. `labels` are the cells of `rows.labels`."""
        raise NotImplementedError

    def feature_state(self, keys: dict[Any, Any], scale: float, floor: float) -> dict[str, Any]:
        raise NotImplementedError

    def absorb_state(self, state: dict[str, Any], labels: Tally) -> None:
        """Add a `feature_state`, whose labels are already in `labels`."""
        raise NotImplementedError

    def overflowed(self) -> bool:
        """Whether the feature has too many values to be scored."""
        return False

    def holds_row(self, value: Any, label: Label, amount: Cell) -> bool:
        """Whether a row with this value, missing or not, can be removed."""
        if is_missing(value):
            return self.absent_of(label).holds(amount)
        return self.has_value(value, label, amount)

    def absent(self, counts: Counts) -> Branch:
        """The rows of `counts` in which this feature has no value."""
        branch = Branch()
        if self.rows == counts.total.rows and not self.is_faded():
            return branch
        noise = counts.total.weight() * FADED_NOISE if counts.total.is_faded() else 0.0
        for label in counts.labels.cells.values():
            rest = self.absent_of(label)
            if rest.rows > 0 and rest.weight() > noise:
                branch.count(label, rest)
        return branch

    def absent_of(self, label: Label) -> Cell:
        rest = label.scaled(1.0)
        pair = self.find(label)
        if pair is not None:
            rest.release(pair)
        return rest

    def check_within(self, counts: Counts) -> None:
        """Raise if this feature has rows that `counts` lacks."""
        noise = counts.total.weight() * FADED_NOISE
        for pair in self.pairs():
            rest = self.absent_of(pair.label)
            if not (rest.weight() >= -noise if pair.is_faded() else rest.is_possible()):
                raise ValueError("a feature has more rows than its labels")

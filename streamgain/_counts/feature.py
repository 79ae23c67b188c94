"""The counts of one feature, over the rows in which it has a value."""

from typing import Any

import cython

if not cython.compiled:
    from streamgain._counts.branch import Branch, Label
    from streamgain._counts.cell import Cell, unit_rows
    from streamgain._counts.counts import Counts
    from streamgain._counts.table import branch_states
    from streamgain._counts.tally import Tally
    from streamgain._values import is_missing

from streamgain._columns.column import presence
from streamgain._values import check_hashable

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


class NominalFeature(Feature):
    """A branch for each value. Past `max_categories` it keeps only its totals."""

    def __init__(self, name: Any, max_categories: int) -> None:
        Feature.__init__(self, name)
        self.max_categories = max_categories
        self.branches: Any = Tally(Branch)
        self.staged: Any = None

    def stage(self, value: Any) -> None:
        try:
            hash(value) if self.branches is None else self.branches.cells.get(value)
        except TypeError:
            check_hashable(f"feature {self.name!r}", value)
            raise
        self.staged = value

    def commit(self, label: Label, amount: Cell) -> None:
        value, self.staged = self.staged, None
        self.add(value, label, amount)

    def add(self, value: Any, label: Label, amount: Cell) -> None:
        if self.branches is not None:
            branch = self.branches.open(value)
            branch.count(label, amount)
            if len(self.branches.cells) > self.max_categories:
                self.branches = None
        self.count(label, amount)

    def has_value(self, value: Any, label: Label, amount: Cell) -> bool:
        branch = self if self.branches is None else self.branches.cells.get(value)
        return branch is not None and branch.has(label, amount)

    def remove(self, value: Any, label: Label, amount: Cell) -> None:
        if self.branches is not None:
            branch = self.branches.cells[value]
            branch.uncount(label, amount)
            self.branches.close(value, branch)
        self.uncount(label, amount)

    def overflowed(self) -> bool:
        return self.branches is None

    def read_column(self, column: Any, rows: Any) -> Any:
        name = f"feature {self.name!r}"
        groups = None if self.branches is None else rows.grouped(name, column, self.max_categories)
        if groups is None:
            return True, rows.grouped(name, presence(column), 0)
        self.branches.check(name, groups[0])
        return False, groups

    def add_column(self, content: Any, rows: Any, labels: list[Any]) -> None:
        overflowed, (values, codes, amounts, _) = content
        if overflowed:
            self.branches = None
        one_row = unit_rows(1)
        for row, value in enumerate(values):
            if not is_missing(value):
                self.add(value, labels[codes[row]], one_row if amounts is None else amounts[row])

    def feature_state(self, keys: dict[Any, Any], scale: float, floor: float) -> dict[str, Any]:
        if self.branches is None:
            return {"overflowed": self.state(keys, scale, floor)}
        return {"branches": branch_states(self.branches, keys, scale, floor)}

    def absorb_state(self, state: dict[str, Any], labels: Tally) -> None:
        if "overflowed" in state:
            self.branches = None
            self.count_state(state["overflowed"], labels.cells)
            return
        for value, pairs in state["branches"].items():
            if is_missing(value):
                raise ValueError("a missing value has a count")
            for key, amount in pairs.items():
                self.add(value, labels.cells[key], amount)

"""The counts of a nominal feature."""

from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell, amount_of
    from streamgain._counts.branch import Branch, Label
    from streamgain._counts.feature import Feature
    from streamgain._counts.table import branch_states
    from streamgain._counts.tally import Tally
    from streamgain._scalars import is_missing

from streamgain._columns.column import presence
from streamgain._scalars import check_hashable


class NominalFeature(Feature):
    """A branch for each value. Past `max_categories`, a `bounded` one keeps only its totals."""

    def __init__(self, name: Any, max_categories: int, bounded: bool) -> None:
        Feature.__init__(self, name)
        self.max_categories = max_categories
        self.bounded = bounded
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
            if self.bounded and self.overflowed():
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
        return self.branches is None or len(self.branches.cells) > self.max_categories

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
        scratch = Cell()
        for row, value in enumerate(values):
            if not is_missing(value):
                self.add(value, labels[codes[row]], amount_of(amounts, row, scratch))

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

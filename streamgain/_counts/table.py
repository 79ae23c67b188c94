# cython: wraparound=False, nonecheck=False
"""A contingency table of branches against labels, with its gain always at hand."""

from collections.abc import Callable, Hashable
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell, Margin
    from streamgain._counts.branch import Branch, Label, Pair
    from streamgain._counts.counts import Counts
    from streamgain._scalars import is_missing

from streamgain._counts.branch import BranchState, Keys
from streamgain._counts.counts import Entry, Steps
from streamgain._scalars import check_hashable


class Branches(Margin):
    """A branch for each value, and the entropy of their totals."""

    def __init__(self, vet: Callable[[Any], None] | None = None) -> None:
        Margin.__init__(self)
        self.by_value: dict[Any, Branch] = {}
        self.vet = vet  # may refuse a value when it first appears

    def members(self) -> list[Cell]:
        return [branch.total for branch in self.by_value.values()]

    def open(self, value: Hashable, label: Label) -> Pair:
        """The pair of a value and a label, made if need be."""
        branch = self.by_value.get(value)
        if branch is None:
            if self.vet is not None:
                self.vet(value)
            branch = self.by_value[value] = Branch()
        return branch.open(label)

    def pairs(self) -> list[Pair]:
        pairs = []
        for branch in self.by_value.values():
            pairs += branch.pairs()
        return pairs

    def live_branches(self) -> dict[Any, Branch]:
        return {value: branch for value, branch in self.by_value.items() if branch.total.rows}

    def sweep(self) -> int:
        if len(self.by_value) > 2 * self.live:
            self.by_value = self.live_branches()
        size = 0
        for branch in self.by_value.values():
            size += branch.sweep()
        return size

    def fade(self, factor: float, floor: float) -> list[Pair]:
        self.patience = 0
        faint = []
        for branch in self.by_value.values():
            faint += branch.fade(factor, floor)
        return faint

    def keys(self) -> Keys:
        return {branch.total: value for value, branch in self.by_value.items()}


def branch_states(branches: dict[Any, Branch], keys: Keys) -> dict[Any, BranchState]:
    return {value: branch.state(keys) for value, branch in branches.items() if branch.total.rows}


class Joint(Margin):
    """The joint entropy of branch and label."""

    def __init__(self, branches: Branches) -> None:
        Margin.__init__(self)
        self.branches = branches

    def members(self) -> list[Pair]:
        return self.branches.pairs()


class Table(Counts):
    """Rows `(branch, label)`, whose entry is their `Pair`. A missing branch is the branch None."""

    def __init__(self, vet_branch: Callable[[Any], None] | None) -> None:
        Counts.__init__(self)
        self.branches = Branches(vet_branch)
        self.joint = Joint(self.branches)
        self.labels_made = 0
        self.fractions = None if vet_branch is None else {}

    def new_label(self) -> Cell:
        self.labels_made += 1
        return Label(self.labels_made % 2**30)

    def resolve(self, x: Any, y: Hashable) -> Entry:
        missing = type(x) is not str and type(x) is not int and is_missing(x)
        label: Any = self.label(y)
        pair = self.branches.open(None if missing else x, label)
        if not pair.rows:
            self.litter += 1
        return pair

    def explain(self, x: Any, y: Any) -> None:
        check_hashable("branch", x)
        check_hashable("label", y)

    def count(self, entry: Entry, amount: Cell, sign: int) -> None:
        pair: Pair = entry
        self.joint.add_to(pair, amount, sign)
        self.branches.add_to(pair.branch, amount, sign)
        self.add_with_total(pair.label, amount, sign)
        if not pair.rows:
            self.litter += 1

    def sweep(self) -> int:
        return self.branches.sweep() + Counts.sweep(self)

    def fade(self, factor: float, floor: float) -> None:
        self.patience = self.joint.patience = 0
        self.total.fade(factor)
        for label in self.labels.values():
            label.fade(factor)
        for pair in self.branches.fade(factor, floor):
            self.count(pair, pair.copy(), -1)

    def resolve_state(self, state: dict[str, Any]) -> Steps:
        xs, ys, amounts = [], [], []
        for x, pairs in state["branches"].items():
            xs += [x] * len(pairs)
            ys += pairs.keys()
            amounts += pairs.values()
        self.check_room(amounts)
        return self.resolve_rows(xs, ys, amounts, None)[1]

    def state(self) -> dict[str, Any]:
        return {"branches": branch_states(self.branches.by_value, self.keys())}

    def rows_of(self, entries: list[Entry]) -> dict[str, Any]:
        values = self.branches.keys()
        rows = Counts.rows_of(self, [None if pair is None else pair.label for pair in entries])
        return rows | {"x": [None if pair is None else values[pair.branch] for pair in entries]}

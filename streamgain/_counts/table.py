"""A contingency table of branches against labels, and its entropies."""

from collections.abc import Callable, Hashable
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell, Margin
    from streamgain._counts.branch import Branch, Label
    from streamgain._counts.counts import Counts
    from streamgain._counts.tally import Tally
    from streamgain._scalars import is_missing


class Pairs(Margin):
    """The joint entropy of branch and label."""

    def __init__(self, branches: Tally) -> None:
        Margin.__init__(self)
        self.branches = branches

    def members(self) -> list[Any]:
        pairs = []
        for branch in self.branches.cells.values():
            pairs += branch.pairs()
        return pairs


class Table(Counts):
    """Rows `(branch, label)`. A missing branch is the branch None. Scores are in bits."""

    def __init__(self, vet_branch: Callable[[Any], None] | None = None) -> None:
        Counts.__init__(self, Label)
        self.branches = Tally(Branch)
        self.pairs = Pairs(self.branches)
        self.vet_branch = vet_branch  # may refuse a branch when it first appears

    def fresh(self) -> Counts:
        return Table(self.vet_branch)

    def add(self, x: Any, y: Hashable, amount: Cell) -> None:
        key = None if is_missing(x) else x
        branch = self.branches.cells.get(key)
        label = self.labels.cells.get(y)
        if branch is None:
            if self.vet_branch is not None:
                self.vet_branch(key)
            branch = self.branches.open(key)
        if label is None:
            label = self.labels.open(y)
        self.pairs.add(branch.open(label), amount)
        self.branches.add(branch, amount)
        self.labels.add(label, amount)
        self.total.absorb(amount)

    def holds(self, x: Any, y: Hashable, amount: Cell) -> bool:
        branch = self.branches.cells.get(None if is_missing(x) else x)
        label = self.labels.cells.get(y)
        return branch is not None and label is not None and bool(branch.has(label, amount))

    def remove(self, x: Any, y: Hashable, amount: Cell) -> None:
        key = None if is_missing(x) else x
        branch = self.branches.cells[key]
        label = self.labels.cells[y]
        pair = branch.find(label)
        self.pairs.remove(pair, amount)
        self.branches.remove(branch, amount)
        branch.close(pair)
        self.remove_label(y, label, amount)
        self.branches.close(key, branch)

    def check(self, xs: list[Any], ys: list[Any]) -> None:
        self.branches.check("branch", xs)
        Counts.check(self, xs, ys)
        if self.vet_branch is not None:
            for x in set(xs):
                if not is_missing(x):
                    self.vet_branch(x)

    def state(self, scale: float = 1.0, floor: float = 0.0) -> dict[str, Any]:
        return {
            "branches": branch_states(self.branches, self.label_keys(scale, floor), scale, floor)
        }

    def absorb(self, state: dict[str, Any]) -> None:
        xs, ys, amounts = [], [], []
        for x, pairs in state["branches"].items():
            xs += [x] * len(pairs)
            ys += pairs.keys()
            amounts += pairs.values()
        self.check_entries(ys, amounts)
        self.add_rows(xs, ys, amounts, None)

    def is_empty(self) -> bool:
        return not self.labels.cells and not self.branches.cells

    def branch_weights(self) -> list[float]:
        weights = []
        for branch in self.branches.cells.values():
            if branch.rows:
                weights.append(branch.weight())
        return weights

    def weights_by_label(self) -> list[list[float]]:
        """For each label, its weights in the branches that have it."""
        columns: dict[Label, list[float]] = {}
        for pair in self.pairs.members():
            columns.setdefault(pair.label, []).append(pair.weight())
        return list(columns.values())

    def can_gain(self) -> bool:
        """Whether there are at least two labels and two branches."""
        self.gain()
        return self.labels.live > 1 and self.branches.live > 1

    def branch_entropy(self) -> float:
        return self.branches.entropy(self.total)

    def conditional_entropy(self) -> float:
        """The entropy of the label once the branch is known."""
        return self.label_entropy() - self.gain()

    def gain(self) -> float:
        total_term = self.total.own_term()
        of_labels = self.labels.surprise(total_term)
        of_branches = self.branches.surprise(total_term)
        remainder = self.pairs.surprise(total_term) - of_branches
        gained = min(of_labels - remainder, of_labels, of_branches)
        return gained / self.total.weight() if gained > 0 else 0.0


def branch_states(
    branches: Tally, keys: dict[Any, Any], scale: float, floor: float
) -> dict[Any, dict[Any, Cell]]:
    states = {}
    for key, branch in branches.cells.items():
        pairs = branch.state(keys, scale, floor)
        if pairs:
            states[key] = pairs
    return states


def table_over(counts: Counts, branches: dict[Any, Branch]) -> Table:
    """A read-only table of branches that divide all the rows of `counts` among them."""
    table = Table()
    table.labels, table.total = counts.labels, counts.total
    table.branches.cells = branches
    return table

"""A table of branches against labels as the scores read it. It writes nothing on the counts."""

from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell, Sum, gain_of
    from streamgain._counts.branch import Branch
    from streamgain._counts.counts import Counts
    from streamgain._counts.table import branch_states


class Contingency:
    """Branches that have rows, and among them all the rows of `counts`. Good until those change."""

    def __init__(self, counts: Counts, branches: dict[Any, Branch]) -> None:
        self._measure(counts, branches)

    def _measure(self, counts: Counts, branches: dict[Any, Branch]) -> None:
        self.counts, self.total, self.branches = counts, counts.total, branches
        self.can_gain = counts.live > 1 and len(branches) > 1
        self.gain = self.branch_entropy = 0.0
        self.label_entropy = counts.label_entropy()
        if len(branches) > 1:
            branch_terms, pair_terms = Sum(), Sum()
            for branch in self.branches.values():
                branch_terms.add(branch.total.own_term())
                for pair in branch.pairs():
                    pair_terms.add(pair.own_term())
            whole = self.total.own_term()
            of_branches, of_pairs = (
                max(0.0, whole - branch_terms.value()),
                whole - pair_terms.value(),
            )
            self.gain = gain_of(counts.surprise(whole), of_branches, of_pairs, self.total)
            self.branch_entropy = of_branches / self.total.weight()

    def label_totals(self) -> list[Cell]:
        return [label for label in self.counts.labels.values() if label.rows]

    def branch_totals(self) -> list[Cell]:
        return [branch.total for branch in self.branches.values()]

    def branch_weights(self) -> list[float]:
        return [branch.total.weight() for branch in self.branches.values()]

    def weights_by_label(self) -> list[list[float]]:
        """For each label, its weights in the branches that have it."""
        columns: dict[Cell, list[float]] = {}
        for branch in self.branches.values():
            for pair in branch.pairs():
                if pair.rows:
                    columns.setdefault(pair.label, []).append(pair.weight())
        return list(columns.values())

    def state(self) -> dict[Any, Any]:
        """`{branch: {label: cell}}`."""
        return branch_states(self.branches, self.counts.keys())

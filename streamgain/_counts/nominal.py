# cython: wraparound=False, nonecheck=False
"""The counts of a nominal feature."""

from functools import partial
from math import nan
from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from streamgain._cell import Cell, amount_at
    from streamgain._counts.branch import Branch, Label, Pair
    from streamgain._counts.feature import Feature
    from streamgain._counts.series import point_of
    from streamgain._counts.table import Branches, branch_states
    from streamgain._scalars import is_missing

from streamgain._columns.column import keys_of, presence
from streamgain._columns.distinct import LabelledRows
from streamgain._columns.keys import key_table
from streamgain._counts.branch import Keys
from streamgain._counts.counts import Steps
from streamgain._counts.feature import Step
from streamgain._counts.series import add_categories


class NominalFeature(Feature):
    """A branch for each value. A value resolves to its `Pair`, or to None for the `pool`.

    Past `max_categories` the branches are poured into the pool, and the feature is not scored
    while that has rows. Under decay the pool fades; otherwise it takes every later row too.
    A window holds its rows anyway, so there nothing is pooled.
    """

    def __init__(self, name: Any, max_categories: int, windowed: bool) -> None:
        Feature.__init__(self, name)
        self.max_categories, self.windowed = max_categories, windowed
        self.branches = Branches()
        self.pool: Branch | None = None

    def resolve(self, value: Any, label: Label) -> Pair | None:
        if self.pool is self.totals:
            hash(value)  # still refuses the unhashable
            return None
        pair = self.branches.open(value, label)
        if not pair.rows and self.series is not None:
            pair.point = point_of(value)
        return pair

    def count(self, found: Pair | None, label: Label, amount: Cell, sign: int) -> None:
        pair = found
        self.count_total(label, amount, sign)
        if pair is not None and self.pool is not self.totals:
            self._count_pair(pair, amount, sign)
            if self.branches.live > self.max_categories and not self.windowed:
                self._overflow(amount.is_faded())
        elif amount.is_faded():
            self.pool = self.pool or Branch()
            self.pool.count(label, amount)
        elif self.pool is None:
            self._overflow(False)

    def follow(self, found: Pair | None, label: Label) -> None:
        pair = found
        if pair is not None:
            self.series.add(pair.point[0], pair.point[1], label, label.seen)

    def _count_pair(self, pair: Pair, amount: Cell, sign: int) -> None:
        pair.add(amount, sign)
        self.branches.add_to(pair.branch, amount, sign)

    def _overflow(self, faded: bool) -> None:
        if faded:
            self.pool = self.pool or Branch()
            for pair in self.branches.pairs():
                self.pool.count(pair.label, pair)
                self._count_pair(pair, pair.copy(), -1)
        else:
            self.pool, self.branches = self.totals, Branches()

    def holds(self, found: Pair | None, label: Label, amount: Cell) -> bool:
        cell = self.label_totals().find(label) if found is None else found
        return cell is not None and cell.holds(amount)

    def overflowed(self) -> bool:
        return self.pool is not None or self.branches.live > self.max_categories

    def size(self) -> int:
        return len(self.branches.by_value)

    def nbytes(self, labels: int, cell: int) -> int:
        pairs = min(self.size() * labels, self.rows) + min(labels, self.rows)
        return 600 + (150 + cell) * self.size() + cell * pairs

    def sweep(self) -> int:
        return self.branches.sweep() + Feature.sweep(self)

    def fade(self, factor: float, floor: float) -> None:
        self.label_totals().fade(factor, floor)
        for pair in self.branches.fade(factor, floor):
            self.count(pair, pair.label, pair.copy(), -1)
        if self.pool is not None:
            for pair in self.pool.fade(factor, floor):
                self.count_total(pair.label, pair, -1)
                pair.add(pair.copy(), -1)
            self.pool = self.pool if self.pool.sweep() else None

    def resolve_column(
        self, column: Any, rows: LabelledRows, labels: list[Label], overflows: bool
    ) -> Steps:
        groups = None
        if not overflows and self.pool is None:
            keys = keys_of(f"feature {self.name!r}", column)
            groups = rows.grouped(column, keys, self.max_categories)
        if groups is None:
            column = presence(column)
            keys = keys_of("presence", column)
        values, codes, amounts, _, first_rows = groups or rows.grouped(column, keys)
        found, owners = [], []
        for value, code in zip(values, codes, strict=True):
            missing = is_missing(value)
            owners.append(None if missing else labels[code])
            found.append(None if missing or not groups else self.resolve(value, labels[code]))
        steps: Steps = [partial(self.count_all, found, owners, amounts)]
        if groups and self.series is not None:
            table, firsts = key_table(keys[first_rows])
            points = [(nan, nan) if found[k] is None else point_of(values[k]) for k in firsts]
            views = np.array(points).data, labels, rows.followed.data
            steps.append(partial(add_categories, self.series, keys, table, *views))
        return steps

    def resolve_state(self, state: dict[str, Any], labels: dict[Any, Label]) -> Step:
        found: list[Pair | None] = []
        owners, amounts = [], []
        for value, pairs in [(None, state["overflowed"]), *state["branches"].items()]:
            for key, amount in pairs.items():
                found.append(None if value is None else self.resolve(value, labels[key]))
                owners.append(labels[key])
                amounts.append(amount)
        return partial(self.count_all, found, owners, amounts)

    def count_all(self, found: list[Any], labels: list[Any], amounts: list[Any] | None) -> None:
        """Count each row that has a label."""
        scratch = Cell()
        for row in range(len(found)):
            if labels[row] is not None:
                self.count(found[row], labels[row], amount_at(amounts, row, scratch), 1)

    def constant_state(self, value: Any, cells: dict[Any, Any]) -> dict[str, Any]:
        return {"branches": {value: cells}, "overflowed": {}}

    def state(self, keys: Keys) -> dict[str, Any]:
        return {
            "branches": branch_states(self.branches.by_value, keys),
            "overflowed": {} if self.pool is None else self.pool.state(keys),
        }

    def keys(self) -> Keys:
        return self.branches.keys()

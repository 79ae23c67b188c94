# cython: wraparound=False, nonecheck=False
"""The counts of one feature, over the rows in which it has a value."""

from collections.abc import Callable
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell
    from streamgain._counts.branch import Branch, Label
    from streamgain._counts.counts import Counts
    from streamgain._counts.series import Series

from streamgain._columns.distinct import LabelledRows
from streamgain._counts.branch import Keys
from streamgain._counts.counts import Steps

Found = Any  # what a value resolves to
Step = Callable[[], object]


class Feature:
    """Its `totals` by label. Subclasses divide them by value, with the verbs of `Counts`.

    Rows without a value are never stored: they are the labels' totals less the feature's. So a
    feature costs nothing in the rows that lack it.
    """

    def __init__(self, name: Any) -> None:
        self.name = name
        self.rows = 0
        self.claim = 0  # the change that made it, which keeps it while it has no rows yet
        self.series: Series = None  # type: ignore[assignment]  # unless the ranker has an `Order`
        self.zero: Any = None  # of the type of its values, if those are dates, times or durations
        self.dropped = 0  # rows that have faded away
        self.totals: Branch | None = Branch()  # only its pairs are used

    def resolve(self, value: Any, label: Label) -> Found:
        raise NotImplementedError

    def count(self, found: Found, label: Label, amount: Cell, sign: int) -> None:
        raise NotImplementedError

    def follow(self, found: Found, label: Label) -> None:
        """Add a row to the `series`."""
        raise NotImplementedError

    def count_total(self, label: Label, amount: Cell, sign: int) -> None:
        self.rows += sign * amount.rows
        if self.totals is not None:
            self.totals.open(label).add(amount, sign)

    def label_totals(self) -> Branch:
        """`totals`, which a subclass may do without until they are asked for."""
        assert self.totals is not None
        return self.totals

    def holds(self, found: Found, label: Label, amount: Cell) -> bool:
        raise NotImplementedError

    def size(self) -> int:
        """How many values or buckets take up memory."""
        raise NotImplementedError

    def nbytes(self, labels: int, cell: int) -> int:
        """An estimate of its memory, with so many labels and bytes for each label's cell."""
        raise NotImplementedError

    def sweep(self) -> int:
        if self.series is not None:
            self.series.sweep()
        return self.size() + (0 if self.totals is None else self.totals.sweep())

    def fade(self, factor: float, floor: float) -> None:
        raise NotImplementedError

    def resolve_column(
        self, column: Any, rows: LabelledRows, labels: list[Label], overflows: bool
    ) -> Steps:
        """`labels` are the cells of `rows.labels`. `overflows`: earlier pieces had many values."""
        raise NotImplementedError

    def resolve_state(self, state: dict[str, Any], labels: dict[Any, Label]) -> Step:
        raise NotImplementedError

    def constant_state(self, value: Any, cells: dict[Any, Any]) -> dict[str, Any]:
        """The `state` of a feature of this kind that has only one value."""
        raise NotImplementedError

    def state(self, keys: Keys) -> dict[str, Any]:
        raise NotImplementedError

    def keys(self) -> Keys | None:
        """The value of each branch's total, or None if values resolve to themselves."""
        return None

    def overflowed(self) -> bool:
        """Whether the feature has too many values to be scored."""
        return False

    def is_complete(self, counts: Counts) -> bool:
        """Whether the feature has a value in every row."""
        return self.rows + self.dropped == counts.total.rows + counts.dropped

    def absent(self, counts: Counts) -> Branch:
        """The rows of `counts` in which this feature has no value."""
        branch = Branch()
        if not self.is_complete(counts):
            floor = counts.faded_weight()
            labels: Any = counts.labels
            for label in labels.values():
                rest = self.absent_of(label)
                if rest.rows > 0 and rest.weight() > floor:
                    branch.count(label, rest)
        return branch

    def absent_of(self, label: Label) -> Cell:
        rest, pair = label.copy(), self.label_totals().find(label)
        if pair is not None:
            rest.add(pair, -1)
        return rest

    def check_within(self, counts: Counts) -> None:
        """Raise if this feature has rows that `counts` lacks."""
        noise = counts.total.weight() * 1e-12
        for pair in self.label_totals().pairs():
            fits = pair.weight() <= pair.label.weight() + noise
            if not (fits if pair.is_faded() else self.absent_of(pair.label).is_possible()):
                raise ValueError("a feature has more rows than its labels")

"""The counts of many features against one label."""

from collections.abc import Hashable
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell
    from streamgain._counts.branch import Label
    from streamgain._counts.counts import Counts
    from streamgain._counts.feature import Feature
    from streamgain._counts.nominal import NominalFeature
    from streamgain._counts.numeric import NumericFeature
    from streamgain._counts.tally import Tally
    from streamgain._scalars import is_missing, is_quantity

from streamgain._columns.column import Frame, TypedRow, as_list, missing_of
from streamgain._columns.distinct import labelled_rows
from streamgain._columns.read import FEW_ROWS
from streamgain._scalars import shown


class FeatureCounts(Counts):
    """Rows `(dict of features, label)`. A feature's first value decides whether it is numeric."""

    def __init__(
        self, nominal: frozenset[Any], max_bins: int, max_categories: int, bounded: bool
    ) -> None:
        Counts.__init__(self, Label)
        self.nominal = nominal
        self.bounded = bounded  # a window holds its rows anyway, so it frees nothing early
        self.max_bins = max_bins
        self.max_categories = max_categories
        self.features: dict[Any, Any] = {}
        # Rows that name a feature but give it no value, so that it is listed all the same.
        self.blanks = Tally(Cell)
        self.nominal_by_accident: set[Any] = set()  # text came first, and numbers later
        self.slots: list[Label] = []
        self.staged: list[Feature] = []
        self.new: dict[Any, Feature] = {}
        self.unvalued: list[Any] = []
        self.shrunk = False  # whether a removal has voided every `least_remainder`

    def fresh(self) -> Counts:
        return FeatureCounts(self.nominal, self.max_bins, self.max_categories, self.bounded)

    def keep(self, x: Any) -> Any:
        return dict(as_row(x))

    def _new_feature(self, name: Any, numeric: bool) -> Feature:
        if numeric:
            return NumericFeature(name, self.slots, self.max_bins)
        return NominalFeature(name, self.max_categories, self.bounded)

    def _is_numeric(self, name: Any, first_value: Any, source: Any) -> bool:
        """`source` is the row or frame, which may know the feature to be categorical."""
        if name in self.nominal or (
            isinstance(source, (Frame, TypedRow)) and name in source.categorical
        ):
            return False
        return is_quantity(first_value)

    def _stage(self, x: Any) -> None:
        """Check a row. Leave each value with its feature, and list those in `staged`.

        Features that do not exist yet go into `new`, and names with no value into `unvalued`.
        """
        if self.unvalued:
            self.unvalued = []
        size = 0
        for name, value in as_row(x).items():
            if type(value) is not int and is_missing(value):
                self.unvalued.append(name)
                continue
            if size == len(self.staged):
                self.staged.append(self._feature(name, value, x))
            feature = self.staged[size]
            if feature.name is not name:  # most rows have the keys of the row before
                feature = self.staged[size] = self._feature(name, value, x)
            feature.stage(value)
            size += 1
        if size < len(self.staged):
            del self.staged[size:]

    def _feature(self, name: Any, value: Any, x: Any) -> Any:
        feature = self.features.get(name)
        if feature is None:
            feature = self.new.get(name)
        if feature is None:
            feature = self.new[name] = self._new_feature(name, self._is_numeric(name, value, x))
        return feature

    def _drop_new(self) -> None:
        """Forget the features of rows that were only checked, or were refused."""
        if self.new:
            self.new, self.staged = {}, []

    def add(self, x: Any, y: Hashable, amount: Cell) -> None:
        self._drop_new()
        self._stage(x)
        label = self.add_label(y, amount)
        if self.new:
            self.features.update(self.new)
            self.new = {}
        for feature in self.staged:
            feature.commit(label, amount)
        for name in self.unvalued:
            self.blanks.open(name).absorb(amount)

    def holds(self, x: Any, y: Hashable, amount: Cell) -> bool:
        row = as_row(x)
        label = self.labels.cells.get(y)
        if label is None or not label.holds(amount):
            return False
        for name, value in row.items():
            if is_missing(value):
                blank = self.blanks.cells.get(name)
                if blank is None or not blank.holds(amount):
                    return False
            elif name not in self.features:
                return False
        for name, feature in self.features.items():
            if not feature.holds_row(row.get(name), label, amount):
                return False
        return True

    def remove(self, x: Any, y: Hashable, amount: Cell) -> None:
        label = self.labels.cells[y]
        for name, value in as_row(x).items():
            if is_missing(value):
                blank = self.blanks.cells[name]
                blank.release(amount)
                self.blanks.close(name, blank)
            else:
                feature = self.features[name]
                feature.remove(value, label, amount)
                if not feature.rows:
                    del self.features[name]
                    self.staged = []
        self.remove_label(y, label, amount)
        self.shrunk = True

    def check(self, xs: list[Any], ys: list[Any]) -> None:
        Counts.check(self, xs, ys)
        self._drop_new()
        self.nominal_by_accident = set()
        for x in xs:
            self._stage(x)
            for feature in self.staged:
                if type(feature) is NominalFeature:
                    self._note_category(feature, x)

    def _note_category(self, feature: NominalFeature, x: Any) -> None:
        if type(feature.staged) is not str and self._is_numeric(feature.name, feature.staged, x):
            self.nominal_by_accident.add(feature.name)

    def pinned(self, xs: list[Any]) -> list[Any]:
        # A feature that a window lets go of would otherwise come back as numeric.
        names = frozenset(self.nominal_by_accident)
        if not names:
            return xs
        return [
            TypedRow(as_row(x), names | x.categorical if type(x) is TypedRow else names) for x in xs
        ]

    def add_columns(self, x: Any, y: Any, weights: Any) -> int:
        if type(x) is not Frame or len(y) <= FEW_ROWS:
            return self.add_checked_rows(x, y, weights)
        rows = labelled_rows(x, y, weights)
        if rows.labels:
            columns = [self._read_column(name, rows) for name in x.columns]
            labels = self.add_labels(rows.labels, rows.amounts)
            for name, (feature, content, blank) in zip(x.columns, columns, strict=True):
                if blank.rows:
                    self.blanks.open(name).absorb(blank)
                if feature is not None:
                    self.features[name] = feature
                    feature.add_column(content, rows, labels)
        return int(rows.skipped)

    def _read_column(self, name: Any, rows: Any) -> tuple[Any, Any, Any]:
        """Check a column. Return its feature, what that will add, and the rows with no value."""
        column = rows.x.columns[name]
        missing = missing_of(column)
        if missing.all():
            return None, None, rows.amount_where(missing)
        feature = self.features.get(name)
        if feature is None:
            first = int(missing.argmin())
            numeric = self._is_numeric(name, as_list(column[first : first + 1])[0], rows.x)
            feature = self._new_feature(name, numeric)
        return feature, feature.read_column(column, rows), rows.amount_where(missing)

    def state(self, scale: float = 1.0, floor: float = 0.0) -> dict[str, Any]:
        state = Counts.state(self, scale, floor)
        keys = self.label_keys(scale, floor)
        state["blanks"] = self.blanks.state(scale, floor)
        state["features"] = features = {}
        for name, feature in self.features.items():
            if feature.weight() * scale > floor:
                features[name] = feature.feature_state(keys, scale, floor)
        return state

    def absorb(self, state: dict[str, Any]) -> None:
        for name, part in state["features"].items():
            feature = self.features.get(name)
            if feature is not None and isinstance(feature, NumericFeature) != ("buckets" in part):
                raise ValueError(
                    f"feature {name!r} is numeric in one ranker and nominal in the other; "
                    "list it in `nominal` for both"
                )
        Counts.absorb(self, state)
        for name, blank in state["blanks"].items():
            self.blanks.open(name).absorb(blank)
        for name, part in state["features"].items():
            feature = self.features.get(name)
            if feature is None:
                feature = self._new_feature(name, "buckets" in part)
            feature.absorb_state(part, self.labels)
            if feature.rows:
                self.features[name] = feature

    def is_empty(self) -> bool:
        return not (self.labels.cells or self.features or self.blanks.cells)

    def verify(self) -> None:
        for feature in self.features.values():
            feature.check_within(self)


def as_row(x: Any) -> Any:
    if type(x) is dict:
        return x
    if not hasattr(x, "items"):
        raise TypeError(f"x must be a dict of features, got {shown(x)}")
    return dict(x.items())

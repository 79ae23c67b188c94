# cython: boundscheck=False, wraparound=False, nonecheck=False
"""The counts of many features against one label.

Bounds checks are off: the lists that are indexed are made here, to a length that is checked.
"""

from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell
    from streamgain._counts.branch import Label, Pair
    from streamgain._counts.counts import Counts, as_cell, cell_states, live_cells
    from streamgain._counts.feature import Feature
    from streamgain._counts.nominal import NominalFeature
    from streamgain._counts.numeric import NumericFeature, is_plain_number
    from streamgain._counts.order import Order
    from streamgain._counts.series import Series
    from streamgain._scalars import is_missing, is_quantity

from streamgain._columns.column import Frame, TypedRow
from streamgain._counts.counts import Entry, Steps
from streamgain._counts.numeric import as_saved
from streamgain._scalars import check_hashable, shown
from streamgain._temporal import family, zero_of


class FeatureCounts(Counts):
    """Rows `(dict of features, label)`. A feature's first value decides whether it is numeric.

    An entry is `(label, features, found)`, with what each feature's value resolved to. For a name
    with no value the feature is None, and `found` has its cell in `blanks`, which keeps it listed.
    """

    def __init__(
        self, nominal: frozenset[Any], max_bins: int, max_categories: int, forgetting: str | None
    ) -> None:
        Counts.__init__(self)
        self.nominal, self.max_categories = nominal, max_categories
        self.windowed, self.fades = forgetting == "window", forgetting == "half_life"
        self.max_bins = 0 if self.windowed else max_bins
        self.features: dict[Any, Feature] = {}
        self.blanks: dict[Any, Cell] = {}
        self.slots: list[Label] = []
        self.spare: list[Label] = []  # swept out, with their slots, to be used again
        self.recent: list[Any] = []  # the last entry's features, which most rows share
        self.order: Order | None = None  # for the ranker to set, unless its rows are independent
        self.ever = 0  # rows added
        self.losses = 0  # removals and fadings, after which earlier scores bound nothing
        self.mixed: set[Feature] = set()  # given a value that would have made them another kind

    def new_label(self) -> Cell:
        if not self.spare:
            self.spare.append(Label(len(self.slots)))
            self.slots += self.spare
        label = self.spare.pop()
        label.term = 0.0  # recounts have passed it over
        label.seen, label.column = 0, -1
        return label

    def resolve(self, x: Any, y: Hashable) -> Entry:
        row, label = as_row(x), self.label(y)
        found: list[Any] = [None] * len(row)
        features = self.recent if len(self.recent) == len(row) else list(found)
        at = 0
        for name, value in row.items():
            if at == len(found):
                break
            feature = features[at]
            if feature is not None and not (feature.name is name and feature.rows):
                feature = None
            found[at] = value
            if not (
                type(feature) is NumericFeature and is_plain_number(value) and feature.zero is None
            ):
                feature = self._resolve_at(found, at, name, feature, label, x)
                if feature is not features[at]:
                    features = list(features) if features is self.recent else features
                    features[at] = feature
            at += 1
        if at < len(found):
            raise RuntimeError("x changed while it was read")
        self.recent = features
        return label, features, found

    def _resolve_at(
        self, found: list[Any], at: int, name: Any, feature: Feature | None, label: Any, x: Any
    ) -> Feature | None:
        """Replace a value with what it resolves to, and return its feature."""
        value = found[at]
        if is_missing(value):
            found[at] = self._blank(name)
            return None
        if feature is None:
            feature = self._feature_for(name, value, x)
        found[at] = feature.resolve(value, label)
        nominal = type(feature) is NominalFeature
        self.litter += nominal
        forgets = self.windowed or self.fades
        if (
            forgets
            and type(value) is not str
            and is_numeric(name, value, self.nominal, x) == nominal
        ):
            self.mixed.add(feature)
        return feature

    def explain(self, x: Any, y: Any) -> None:
        check_hashable("label", y)
        for name, value in as_row(x).items():
            if type(self._standing(name)) is NominalFeature:
                check_hashable(f"feature {name!r}", value)

    def _standing(self, name: Any) -> Feature | None:
        """The feature of this name, unless its rows are all gone, and its kind with them."""
        feature = self.features.get(name)
        if feature is not None and (
            feature.rows or feature.claim in (self.change, self.reservation)
        ):
            return feature
        return None

    def reserve(self, entry: Entry) -> None:
        for feature in entry[1]:
            if feature is not None:
                feature.claim = self.reservation

    def _feature_for(self, name: Any, value: Any, source: Any) -> Feature:
        """The one that stands, or else a new one of the kind that this first value calls for."""
        feature = self._standing(name)
        if feature is None:
            numeric = is_numeric(name, value, self.nominal, source)
            feature = self._feature(name, numeric, zero_of(value))
        return feature

    def _feature(self, name: Any, numeric: bool, zero: Any) -> Feature:
        feature: Feature
        if numeric:
            feature = NumericFeature(name, self.slots, self.max_bins, self.fades)
            feature.zero = zero
        else:
            feature = NominalFeature(name, self.max_categories, self.windowed)
        feature.claim = self.change
        if self.order is not None:
            feature.series = Series()
        self.features[name] = feature
        self.litter += 1
        return feature

    def _blank(self, name: Any) -> Cell:
        blank = self.blanks.get(name)
        if blank is None:
            blank = self.blanks[name] = Cell()
            self.litter += 1
        return blank

    def count(self, entry: Entry, amount: Cell, sign: int) -> None:
        label, features, found = entry
        self.count_label(label, amount, sign)
        for at in range(len(found)):
            feature = features[at]
            if feature is None:
                as_cell(found[at]).add(amount, sign)
            else:
                feature.count(found[at], label, amount, sign)
        if sign < 0:
            self.losses += 1
            self.litter += len(found)
        else:
            self.ever = self.ever + 1
            if self.order is not None:
                self._follow_row(self.order, label, features, found)

    def _follow_row(
        self, order: Order, label: Label, features: list[Any], found: list[Any]
    ) -> None:
        for at in range(len(found) if order.add(label) else 0):
            feature = features[at]
            if feature is not None:
                feature.follow(found[at], label)
        if self.windowed or self.fades:
            order.fade(self.total.effective_rows(), self.features)

    def holds(self, entry: Entry, amount: Cell) -> bool:
        label, features, found = entry
        for feature, part in zip(features, found, strict=True):
            if feature is None and not as_cell(part).holds(amount):
                return False
            if feature is not None and not feature.holds(part, label, amount):
                return False
        present = set(features)
        for feature in self.features.values():
            if feature not in present and not feature.absent_of(label).holds(amount):
                return False
        return bool(label.holds(amount))

    def sweep(self) -> int:
        before, size = self.labels, Counts.sweep(self)
        if self.labels is not before:
            self.spare = [label for label in self.slots if not label.rows][::-1]
        self.blanks, self.mixed = live_cells(self.blanks), set()
        self.features = {name: feature for name, feature in self.features.items() if feature.rows}
        for feature in self.features.values():
            size += feature.sweep()
        return 2 * (size + len(self.blanks)) + len(self.spare) // 8

    def fade(self, factor: float, floor: float) -> None:
        self.dropped += self.total.rows
        Counts.fade(self, factor, floor)
        self.dropped -= self.total.rows
        for blank in self.blanks.values():
            blank.fade(factor)
            if blank.weight() <= floor:
                blank.add(blank.copy(), -1)
        for feature in self.features.values():
            feature.dropped += feature.rows
            feature.fade(factor, floor)
            feature.dropped -= feature.rows
        self.losses += 1

    def nbytes(self) -> int:
        """An estimate of the memory held."""
        cell = 100 if self.total.weights is None else 220
        size = 2500 + (cell + 60) * (len(self.labels) + len(self.blanks))
        for feature in self.features.values():
            size += feature.nbytes(len(self.labels), cell)
        return size

    def least_share(self) -> float:
        # What a feature drops looks missing, so a million such cells must stay under 2^-60.
        return 2.0**-84

    def count_labels(self, labels: Iterable[Cell], amounts: list[Cell]) -> None:
        for label, amount in zip(labels, amounts, strict=True):
            self.count_label(label, amount, 1)
            self.ever += amount.rows

    def count_blank(self, blank: Cell, amount: Cell) -> None:
        blank.add(amount, 1)

    def depends_on_order(self, entries: list[Entry]) -> bool:
        # Had a mixed feature been forgotten in a row that lacks it, its kind would change.
        mixed, self.mixed = self.mixed, set()
        for feature in mixed:
            for entry in entries:
                if entry is None or feature not in entry[1]:
                    return True
        return False

    def resolve_state(self, state: dict[str, Any]) -> Steps:
        amounts = list(state["labels"].values())
        self.check_room(amounts)
        labels: dict[Any, Any] = {key: self.label(key) for key in state["labels"]}
        steps: Steps = [partial(self.count_labels, labels.values(), amounts)]
        for name, amount in state["blanks"].items():
            steps.append(partial(self.count_blank, self._blank(name), amount))
        for name, part in state["features"].items():
            zero = part.get("zero")
            feature = self._standing(name) or self._feature(name, "buckets" in part, zero)
            if (type(feature) is NumericFeature) != ("buckets" in part):
                raise ValueError(
                    f"feature {name!r} is numeric in one ranker and nominal in the other; "
                    "list it in `nominal` for both"
                )
            if part.get("buckets") and family(feature.zero) != family(zero):
                kinds = [family(example) or "number" for example in (feature.zero, zero)]
                raise ValueError(
                    f"a feature is a {kinds[0]} in one tracker and a {kinds[1]} in the other"
                )
            steps.append(feature.resolve_state(part, labels))
        return steps

    def order_state(self) -> dict[str, Any] | None:
        if self.order is None:
            return None
        return self.order.state(self.keys(), self.features)

    def resolve_order(self, state: dict[str, Any] | None, merging: bool) -> Steps:
        """The steps for an `order_state`, once its labels and features have been resolved."""
        if self.order is None or state is None:
            return []
        return [self.order.resolve_state(state, self.labels, self.features, merging)]

    def verify(self) -> None:
        for feature in self.features.values():
            feature.check_within(self)

    def state(self) -> dict[str, Any]:
        keys, features = self.keys(), {}
        for name, feature in self.features.items():
            if feature.rows:
                features[name] = feature.state(keys)
        return Counts.state(self) | {"blanks": cell_states(self.blanks), "features": features}

    def rows_of(self, entries: list[Entry]) -> dict[str, Any]:
        """Also the names of the `nominal` features, whose first value may have been forgotten."""
        names = {blank: name for name, blank in self.blanks.items()}
        keys: dict[Feature, Any] = {}
        xs: list[dict[Any, Any] | None] = []
        for row in entries:
            x: dict[Any, Any] = {}
            for feature, found in zip(row[1], row[2], strict=True) if row else ():
                if feature is None:
                    x[names[found]] = None
                elif type(feature) is NumericFeature:
                    x[feature.name] = as_saved(found, feature.zero)
                else:
                    if feature not in keys:
                        keys[feature] = feature.keys()
                    pair: Pair = found
                    x[feature.name] = keys[feature][pair.branch]
            xs.append(x if row else None)
        nominal = sorted([feature.name for feature in keys], key=repr)
        labels = [entry and entry[0] for entry in entries]
        return Counts.rows_of(self, labels) | {"x": xs, "nominal": nominal}


def is_numeric(name: Any, first_value: Any, nominal: frozenset[Any], source: Any) -> bool:
    """`source` is the row or frame, which may know the feature to be categorical."""
    if name in nominal or (isinstance(source, (Frame, TypedRow)) and name in source.categorical):
        return False
    return is_quantity(first_value) or family(first_value) is not None


def as_row(x: Any) -> dict[Any, Any]:
    if type(x) is dict:
        return x
    if not hasattr(x, "items"):
        raise TypeError(f"x must be a dict of features, got {shown(x)}")
    return dict(x.items())

# cython: cdivision=True
"""Whether a ranker's labels come in runs, and in which rows its features are followed for that."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cython

if not cython.compiled:
    from math import floor

    from streamgain._counts.branch import Label
    from streamgain._counts.feature import Feature
    from streamgain._counts.series import Series
    from streamgain._counts.spectrum import Spectrum, share_of

from streamgain._scalars import checked_count, checked_number

COLUMNS = 16  # of the spectrum; more labels share them
# The features are followed in every block while so much of a label's variance is at the longest
# scales, where a faint trend matters. With less, a sample of the blocks will do.
SLOW_SHARE, SLOW_SCALES = 0.01, 5
LEAST_SAMPLE = 0.0625
# While the labels look independent no allowance is made, so the sample shrinks as the rows grow.
QUIET_ROWS, QUIET_SAMPLE = 4096.0, 0.002
REVIEW, QUIET_REVIEW = 64, 256  # blocks between two choices of the sample
GOLDEN_RATIO = 0.6180339887498949  # its multiples fall in step with no cycle


class Order:
    """Each label has a column of the spectrum, in which its rows are 1. Weights play no part."""

    def __init__(self) -> None:
        self.spectrum = Spectrum(2)
        self.columns_given, self.last_column = 0, -1
        self.rows = self.followed = self.runs = 0  # which forgetting halves
        self.sample, self.following = 1.0, True

    def add(self, label: Label) -> bool:
        """Take a row, and return whether its features are to be followed."""
        if label.column < 0:
            self._give_column(label)
        if not self.spectrum.filled:
            self._begin_block()
        self.spectrum.add_one(label.column, label.column == self.last_column)
        self.runs += label.column != self.last_column
        self.last_column, self.rows = label.column, self.rows + 1
        if self.following:
            label.seen, self.followed = label.seen + 1, self.followed + 1
        return self.following

    def _begin_block(self) -> None:
        review = REVIEW if self.sample >= LEAST_SAMPLE else QUIET_REVIEW
        if self.spectrum.blocks % review == 0 and self.runs > 1:
            least = min(max(QUIET_ROWS / self.rows, QUIET_SAMPLE), LEAST_SAMPLE)
            if least < LEAST_SAMPLE and self._is_dependent():
                least = LEAST_SAMPLE
            self.sample = min(max(self._slow_share() / SLOW_SHARE, least), 1.0)
        self._choose_block()

    def _is_dependent(self) -> bool:
        columns = range(self.spectrum.width)
        return max([self.spectrum.sureness(column, self.rows) for column in columns]) >= 1

    def _choose_block(self) -> None:
        turns = self.spectrum.blocks * GOLDEN_RATIO
        self.following = turns - floor(turns) < self.sample

    def _slow_share(self) -> float:
        most = 0.0
        for column in range(self.spectrum.width):
            profile, share = self.spectrum.profile(column, self.rows), 0.0
            for scale in range(max(0, len(profile) - SLOW_SCALES), len(profile)):
                share += share_of(scale) * profile[scale]
            most = max(most, share)
        return most

    def _give_column(self, label: Label) -> None:
        label.column = self.columns_given % COLUMNS
        self.columns_given += 1
        if label.column == self.spectrum.width:
            self.spectrum.add_column()

    def add_column(self, codes: Any, labels: list[Label], followed: Any) -> None:
        """Take a batch, and list the number, code and place of each row to follow; then -1."""
        at = 0
        for row in range(len(codes)):
            label = labels[codes[row]]
            if self.add(label):
                followed[at, 0], followed[at, 1], followed[at, 2] = row, codes[row], label.seen
                at += 1
        followed[at, 0], followed[len(codes), 1] = -1, at  # and, at the very end, how many

    def fade(self, rows_held: float, features: dict[Any, Feature]) -> None:
        """Call at each row under a window or decay. Halves all as often as the rows turn over."""
        if self.rows > 128 and self.rows > 2 * rows_held:
            self.rows, self.followed = self.rows // 2, self.followed // 2
            self.runs = (self.runs + 1) // 2
            self.spectrum.halve()
            for feature in features.values():
                feature.series.halve()

    def state(self, keys: dict[Any, Any], features: dict[Any, Feature]) -> dict[str, Any]:
        labels, series = {}, {}
        for label, key in keys.items():
            if label.rows and label.column >= 0:
                labels[key] = [label.column, label.seen]
        for name, feature in features.items():
            if feature.rows:
                series[name] = feature.series.state(keys)
        return {
            "spectrum": self.spectrum.state(),
            "counters": [self.rows, self.followed, self.runs],
            "position": [self.columns_given, self.last_column + 1],
            "sample": self.sample,
            "labels": labels,
            "features": series,
        }

    def resolve_state(
        self, state: dict[str, Any], labels: dict[Any, Any], features: dict[Any, Any], merging: bool
    ) -> Callable[[], None]:
        """The step that merges a `state`, which may be damaged, or puts it in this one's place."""
        other = Order()
        other.rows, other.followed, other.runs = [
            checked_count("rows", n) for n in state["counters"]
        ]
        given, last = [checked_count("a position", n) for n in state["position"]]
        other.columns_given, other.last_column = given, last - 1
        other.sample = min(checked_number("a sample", state["sample"], 0, 2), 1.0)
        other.spectrum = Spectrum(max(2, min(given, COLUMNS)))
        other.spectrum.load(state["spectrum"])
        known, found = {}, {}
        for key, (column, seen) in state["labels"].items():
            column = checked_count("a column", column) % other.spectrum.width
            if key in labels:  # in a merge under decay, some may have faded away
                known[labels[key]] = (column, checked_count("a label's rows", seen))
        for name, saved in state["features"].items():
            if name in features:
                series = found[features[name]] = Series()
                series.load(saved, labels)
        return partial(self.absorb if merging and self.rows else self.become, other, known, found)

    def absorb(
        self, other: "Order", labels: dict[Label, Any], series: dict[Feature, Series]
    ) -> None:
        """`labels` has the other's column and rows for each label."""
        self.rows, self.followed = self.rows + other.rows, self.followed + other.followed
        before, columns = {}, {}
        for label, (column, seen) in labels.items():
            if label.column < 0:
                self._give_column(label)
            before[label], columns[column] = label.seen, label.column
            label.seen += seen
        # A run may go on across the join. That is known only of a part that is all one run.
        last = columns.get(other.last_column, -1)
        self.runs += max(0, other.runs - 1) + (other.runs == 1 and last != self.last_column)
        self.last_column = last if other.runs else self.last_column
        self.spectrum.absorb(other.spectrum, columns)
        for feature in series:
            feature.series.absorb(series[feature], before)

    def become(
        self, other: "Order", labels: dict[Label, Any], series: dict[Feature, Series]
    ) -> None:
        self.spectrum, self.sample = other.spectrum, other.sample
        self.columns_given, self.last_column = other.columns_given, other.last_column
        self.rows, self.followed, self.runs = other.rows, other.followed, other.runs
        self._choose_block()
        for label, (column, seen) in labels.items():
            label.column, label.seen = column, seen
        for feature in series:
            feature.series = series[feature]


def select_followed(followed: Any, rows: Any, selected: Any) -> None:
    """List, as `add_column` would for these `rows` alone, those of them that it did."""
    at = 0
    for index in range(len(rows)):
        low, high = 0, followed[len(followed) - 1, 1]
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if followed[middle, 0] < rows[index] else (low, middle)
        if followed[low, 0] == rows[index]:
            selected[at, 0], selected[at, 1], selected[at, 2] = (
                index,
                followed[low, 1],
                followed[low, 2],
            )
            at += 1
    selected[at, 0] = -1

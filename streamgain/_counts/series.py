# cython: wraparound=False, nonecheck=False, cdivision=True
"""How a feature's rows follow each other, beyond what their labels explain.

The branches are not known yet, so each value stands in as two numbers, each less the mean of its
class so far. A table that is sorted by class then looks as independent as a shuffled one.
"""

from typing import Any
from zlib import crc32

import cython

if not cython.compiled:
    from math import copysign, cos, fabs, log, nan, sin, sqrt

    from streamgain._columns.keys import Groups
    from streamgain._counts.branch import Label
    from streamgain._counts.spectrum import Spectrum

from streamgain._scalars import checked_number, is_number

NEAR_SLOTS = 32  # found by index, which is quicker
GOLDEN_ANGLE = 2.399963229728653  # its multiples spread most evenly round a circle
SURE_GAPS, SURE_ERRORS = 2.5, 12.0  # as in `Spectrum`, for the excess variance of gaps


def point_of(value: Any) -> tuple[float, float]:
    """A category's two numbers: a point on a circle, the same in every process."""
    if is_number(value):
        code = hash(value) % 1_000_003
    else:
        code = crc32((value if isinstance(value, str) else repr(value)).encode(errors="replace"))
    return cos(code * GOLDEN_ANGLE), sin(code * GOLDEN_ANGLE)


class Track:
    """A feature in the rows of one label. A *gap* is a run of those rows in which it is missing."""

    def __init__(self, label: Label) -> None:
        self.label = label
        self.rows = self.mean = 0.0
        self.second_rows = self.second_mean = 0.0  # a value may have no second number
        self.gaps = self.squared_gaps = 0.0
        self.last = max(0.0, self.label.seen - self.label.rows)  # the place of its last row

    def move_to(self, place: float) -> None:
        gap = place - self.last - 1
        if gap > 0:
            self.gaps += gap
            self.squared_gaps += gap * gap
        self.last = place


class Series:
    """A row's *place* is its number among the followed rows of its label."""

    def __init__(self) -> None:
        self.near: list[Track | None] = []
        self.far: dict[int, Track] | None = None
        self.spectrum: Spectrum | None = None  # until the feature varies within a class
        self.centre = nan  # a numeric feature's first value

    def add_number(self, value: float, label: Label, place: float) -> None:
        """The side of the first value, and the log of the distance, which follows any trend."""
        value = min(max(value, -1e300), 1e300)
        if self.centre != self.centre:
            self.centre = value
        value -= self.centre
        if value:
            self.add(copysign(1.0, value), log(fabs(value)), label, place)
        else:
            self.add(0.0, nan, label, place)

    def add(self, first: float, second: float, label: Label, place: float) -> None:
        track = self._track(label)
        track.move_to(place)
        surprise = first - track.mean if track.rows else 0.0
        track.rows = track.rows + 1
        track.mean = track.mean + (first - track.mean) / track.rows
        second_surprise = 0.0
        if second == second:
            mean = track.second_mean if track.second_rows else second
            # Clipped, so that a stray -9999 does not drown a trend.
            second_surprise = min(max(second - mean, -1.0), 1.0)
            track.second_rows = track.second_rows + 1
            # The first rows make a plain mean. After that it moves to where the clipped sum is 0.
            step = second - mean if track.second_rows <= 8 else 1.5 * second_surprise
            track.second_mean = mean + step / track.second_rows
        if self.spectrum is None and (surprise or second_surprise):
            self._begin_spectrum(1)
        if self.spectrum is not None:
            self.spectrum.add_pair(surprise, second_surprise)

    def _begin_spectrum(self, rows_to_come: float) -> Spectrum:
        self.spectrum = Spectrum(2)
        rows = self.rows() - rows_to_come
        self.spectrum.begin_with_zeros(int(min(max(0.0, rows), 2.0**53)))
        return self.spectrum

    def _track(self, label: Label) -> Track:
        track = self.near[label.slot] if label.slot < len(self.near) else None
        return self._far_track(label) if track is None else track

    def _far_track(self, label: Label) -> Track:
        track = None if self.far is None else self.far.get(label.slot)
        if track is None:
            track = Track(label)
            self._keep(track)
        return track

    def _keep(self, track: Track) -> None:
        if track.label.slot < NEAR_SLOTS:
            self.near += [None] * (track.label.slot + 1 - len(self.near))
            self.near[track.label.slot] = track
        else:
            self.far = self.far or {}
            self.far[track.label.slot] = track

    def tracks(self) -> list[Track]:
        return [track for track in self.near if track is not None] + list((self.far or {}).values())

    def rows(self) -> float:
        return sum([track.rows for track in self.tracks()])

    def sweep(self) -> None:
        tracks, self.near, self.far = self.tracks(), [], None
        for track in tracks:
            if track.label.rows:
                self._keep(track)

    def halve(self) -> None:
        for track in self.tracks():
            track.rows, track.second_rows = track.rows / 2, track.second_rows / 2
            track.gaps, track.squared_gaps = track.gaps / 2, track.squared_gaps / 2
        if self.spectrum is not None:
            self.spectrum.halve()

    def gap_dispersion(self) -> tuple[float, float]:
        """The variance of the gaps over what independent rows give, and how sure an excess is."""
        spread = expected = 0.0
        for track in self.tracks():
            open_gap = max(0.0, track.label.seen - track.last)
            count, gaps = track.rows + 1, track.gaps + open_gap
            present = count / (count + gaps)
            squares = track.squared_gaps + open_gap * open_gap - gaps * gaps / count
            spread += squares * present * present
            expected += count * (1 - present)
        if spread <= expected or not expected:
            return 1.0, 0.0
        ratio = spread / expected
        return ratio, (ratio - 1) / min(SURE_GAPS, SURE_ERRORS / sqrt(expected))

    def state(self, keys: dict[Any, Any]) -> dict[str, Any]:
        tracks = {}
        for track in self.tracks():
            if track.label.rows:
                sizes = [track.rows, track.second_rows, track.last, track.gaps, track.squared_gaps]
                tracks[keys[track.label]] = [track.mean, track.second_mean, *sizes]
        return {
            "centre": self.centre if self.centre == self.centre else None,
            "traces": tracks,
            "spectrum": None if self.spectrum is None else self.spectrum.state(),
        }

    def load(self, state: dict[str, Any], labels: dict[Any, Label]) -> None:
        """Fill this new series from a `state` that may be damaged."""
        if state["centre"] is not None:
            self.centre = checked_number("a centre", state["centre"], -1e301, 1e301)
        for key, fields in state["traces"].items():
            if key in labels:  # in a merge under decay, some may have faded away
                track = Track(labels[key])
                means = [checked_number("a mean", mean, -1e3, 1e3) for mean in fields[:2]]
                sizes = [checked_number("a track", size, 0, 1e60, True) for size in fields[2:]]
                track.mean, track.second_mean = means
                track.rows, track.second_rows, track.last, track.gaps, track.squared_gaps = sizes
                self._keep(track)
        if state["spectrum"] is not None:
            self.spectrum = Spectrum(2)
            self.spectrum.load(state["spectrum"])

    def absorb(self, other: "Series", before: dict[Label, int]) -> None:
        """Take another's rows as if they came next. `before` has each label's `seen` until then."""
        if self.spectrum is not None or other.spectrum is not None:
            spectrum = self.spectrum or self._begin_spectrum(0)
            spectrum.absorb(other.spectrum or other._begin_spectrum(0), {0: 0, 1: 1})
        if self.centre != self.centre:
            self.centre = other.centre
        comparable = self.centre == other.centre or self.centre != self.centre
        for track in other.tracks():
            own, start = self._track(track.label), before.get(track.label, 0)
            own.last = own.last if own.rows else 0.0
            own.move_to(start + 1)
            own.last = start + track.last
            own.gaps += track.gaps
            own.squared_gaps += track.squared_gaps
            if comparable or not own.rows:
                own.mean = _pooled(own.mean, own.rows, track.mean, track.rows)
                own.second_mean = _pooled(
                    own.second_mean, own.second_rows, track.second_mean, track.second_rows
                )
                own.second_rows += track.second_rows
            own.rows += track.rows


def _pooled(mean: float, rows: float, other_mean: float, other_rows: float) -> float:
    return mean + (other_mean - mean) * other_rows / max(1e-9, rows + other_rows)


def add_numbers(series: Series, values: Any, labels: list[Label], followed: Any) -> None:
    """Add the values that are not NaN, in the rows that `Order.add_column` listed."""
    at = 0
    while (row := followed[at, 0]) >= 0:
        if values[row] == values[row]:
            series.add_number(values[row], labels[followed[at, 1]], followed[at, 2])
        at += 1


def add_categories(
    series: Series, keys: Any, table: Groups, points: Any, labels: list[Label], followed: Any
) -> None:
    """As `add_numbers`, where `points` has a `point_of` for each code in the `table` of keys."""
    at, words = 0, keys.astype("int64", copy=not keys.flags.aligned).data
    while (row := followed[at, 0]) >= 0:
        code = table.code_of(words[row])
        if (first := points[code, 0]) == first:
            series.add(first, points[code, 1], labels[followed[at, 1]], followed[at, 2])
        at += 1

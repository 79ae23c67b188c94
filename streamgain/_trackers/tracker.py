"""The vocabulary that the four trackers share."""

import copy
import sys
from collections.abc import Hashable, Iterable
from datetime import datetime, timedelta
from math import inf
from typing import Any, Self, TypeAlias

import cython
import numpy as np

if not cython.compiled:
    from streamgain._counts.counts import Counts
    from streamgain._history.decay import Decay
    from streamgain._history.history import History
    from streamgain._history.window import Window
    from streamgain._scalars import checked_weight, is_missing
    from streamgain._state.stateful import Stateful

from streamgain._cell import MAX_ROWS, unit_rows
from streamgain._columns.batch import read_batch
from streamgain._columns.group_by import read_groups
from streamgain._scalars import checked_count, checked_number, shown

COMPILED: bool = cython.compiled

Time: TypeAlias = datetime | np.datetime64 | float
Weights: TypeAlias = Iterable[float] | float | None
Times: TypeAlias = Iterable[Time] | Time | None


class Tracker(Stateful):
    """Locking, weights, the missing rule, forgetting and merging, for rows `(x, y)`.

    A subclass supplies its counts in `_new_counts` and gives the verbs their argument names.
    """

    def _new_counts(self, settings: dict[str, Any]) -> Counts:
        """Check the subclass's own settings, in place, and return empty counts."""
        raise NotImplementedError

    def _configure(self, settings: dict[str, Any]) -> dict[str, Any]:
        if settings["window"] is not None and settings["half_life"] is not None:
            raise ValueError("give a window or a half_life, not both")
        for name in ("window", "half_life"):
            settings[name] = _checked_span(name, settings[name])
        self._history = _new_history(self._new_counts(settings), settings)
        self._skipped = 0
        return settings

    def _update(self, x: Any, y: Hashable, w: Any, t: Any) -> None:
        # The commonest weight and labels need no check, and `finally` costs less than `except`.
        weight = 1.0 if type(w) is float and float(w) == 1 else checked_weight(w)
        missing = type(y) is not str and type(y) is not int and is_missing(y)
        self._lock.acquire()
        done = False
        try:
            self._history.record(x, y, 0.0 if missing else weight, t)
            self._skipped += missing
            self._changes += 1
            done = True
        finally:
            if done:
                self._lock.owner = 0
            else:
                self._recover([x], [] if missing else [y])

    def _recover(self, xs: list[Any], ys: list[Any]) -> None:
        """Name the argument behind a TypeError, or mend the counts after an interrupt; unlock."""
        try:
            error = sys.exception()
            if not isinstance(error, Exception):
                self._history.repair()
            elif isinstance(error, TypeError) and ys:
                self._history.counts.check(xs, ys)
        finally:
            self._lock.owner = 0

    def _revert(self, x: Any, y: Hashable, w: Any) -> None:
        weight = checked_weight(w)
        missing = is_missing(y)
        self._lock.acquire()
        try:
            self._history.check_revertible()
            if missing and not self._skipped:
                raise ValueError(f"cannot revert the missing label {y!r}: no row was skipped")
            if weight > 0 and not missing:
                self._history.revert(x, y, weight)
            self._skipped -= missing
            self._changes += 1
        except BaseException:
            self._recover([x], [y])
            raise
        self._lock.owner = 0

    def _update_many(self, columns: dict[str, Any], w: Any, t: Any) -> None:
        """`columns` holds `x`, if there is one, then `y`, under the names that errors give them."""
        forgets = type(self._history) is not History
        batch = read_batch(columns, w, t if self._history.is_timed() else None, forgets)
        self._all_or_nothing(batch, self._record_many)

    def _record_many(self, batch: tuple[Any, Any, Any, Any]) -> None:
        self._lock.acquire()
        try:
            self._skipped += self._history.record_many(batch[0], batch[1], batch[2], batch[3])
            self._changes += 1
        except BaseException:
            self._recover([], [])
            raise
        self._lock.owner = 0

    def _add_counts(self, counts: Any, keys: int) -> None:
        xs, ys, sizes = read_groups(counts, keys)
        if sum(sizes) > MAX_ROWS:
            raise ValueError("counts must add up to at most 2**53 rows")
        amounts = [unit_rows(size) for size in sizes]
        self._skipped += self._history.counts.add_rows(xs, ys, amounts, sizes)

    def advance(self, t: Time) -> None:
        """Let time pass on an idle stream, for a `timedelta` window or half-life.

        A time that is already past changes nothing. Amortized O(1).
        """
        with self._lock:
            self._history.advance(t)
            self._changes += 1

    @property
    def n(self) -> float:
        """The total weight of the rows held. O(1)."""
        with self._lock:
            return self._history.counts.total.weight() * self._history.scale()

    @property
    def skipped(self) -> int:
        """How many rows were skipped for a missing label, forgotten ones included. O(1)."""
        return self._skipped

    @property
    def window(self) -> Any:
        """The `window` setting."""
        return self._settings["window"]

    @property
    def half_life(self) -> Any:
        """The `half_life` setting."""
        return self._settings["half_life"]

    def merge(self, other: Self) -> None:
        """Add the rows of another tracker, which is left as it is. Linear in what both hold.

        Both need the same settings, and either no forgetting or a `timedelta` half-life.
        """
        if not isinstance(other, Tracker) or other._KIND != self._KIND:
            raise TypeError(f"a {self._KIND} can only merge another, got {shown(other)}")
        for name, value in self._settings.items():
            if value != other._settings[name]:
                raise ValueError(
                    f"cannot merge trackers with different settings: {name} is {value!r} in one "
                    f"and {other._settings[name]!r} in the other"
                )
        with other._lock:
            content = other._content()
        with self._lock:
            self._history.merge(content)
            self._skipped += content["skipped"]
            self._changes += 1

    def __add__(self, other: Self) -> Self:
        if not isinstance(other, Tracker):
            return NotImplemented
        total = copy.copy(self)
        total.merge(other)
        return total

    def __radd__(self, other: int) -> Self:
        # sum() starts from 0.
        return copy.copy(self) if type(other) is int and other == 0 else NotImplemented

    def _content(self) -> dict[str, Any]:
        return {"skipped": self._skipped, **self._history.state()}

    def _load(self, content: dict[str, Any]) -> None:
        history = _new_history(self._history.counts.fresh(), self._settings)
        history.load(content)
        self._history, self._skipped = history, checked_count("skipped", content["skipped"])

    def _weights(self) -> dict[str, Any]:
        """The counts as they weigh now, in the shape of their state."""
        with self._lock:
            return self._history.weights()


def bin_limit(settings: dict[str, Any]) -> int:
    """Check `max_bins`, in place, and return the most buckets a feature may have, or 0."""
    if settings["max_bins"] is None:
        return 0
    limit = settings["max_bins"] = checked_count("max_bins", settings["max_bins"], 2)
    return limit if settings["window"] is None else 0


def _checked_span(name: str, span: Any) -> Any:
    if span is None:
        return None
    if isinstance(span, np.timedelta64):
        span = span.astype("m8[us]").item()
    if isinstance(span, timedelta):
        if span < timedelta(microseconds=1):
            raise ValueError(f"{name} must be a microsecond or longer, got {span!r}")
        return timedelta(span.days, span.seconds, span.microseconds)
    if name == "window":
        return checked_count(name, span, 1)
    return checked_number(name, span, 0, inf)


def _new_history(counts: Counts, settings: dict[str, Any]) -> History:
    if settings["window"] is not None:
        return Window(counts, settings["window"])
    if settings["half_life"] is not None:
        return Decay(counts, settings["half_life"])
    return History(counts)

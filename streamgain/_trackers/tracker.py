"""What the four trackers have in common: adding and reverting rows, batches and merging."""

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
    from streamgain._history.decay import RowDecay, TimeDecay
    from streamgain._history.history import Forgetting, History
    from streamgain._history.window import RowWindow, TimeWindow
    from streamgain._scalars import checked_weight, is_missing
    from streamgain._state.stateful import Stateful

from streamgain._cell import unit_rows
from streamgain._columns.batch import read_batch
from streamgain._columns.column import as_list
from streamgain._columns.group_by import read_groups
from streamgain._counts.counts import Piece, Steps
from streamgain._history.history import DependsOnOrderError
from streamgain._scalars import checked_count, checked_number, shown

COMPILED: bool = cython.compiled

Time: TypeAlias = datetime | np.datetime64 | float
RowWeights: TypeAlias = Iterable[float] | float | None
RowTimes: TypeAlias = Iterable[Time] | Time | None


class Tracker(Stateful):
    """Locking, weights, the missing rule, forgetting and merging, for rows `(x, y)`.

    A subclass supplies its counts in `_new_counts` and gives the verbs their argument names.
    """

    def _new_counts(self, settings: dict[str, Any]) -> Counts:
        """Check the subclass's own settings, in place, and return empty counts."""
        raise NotImplementedError

    def _new_history(self, settings: dict[str, Any]) -> History:
        counts, window = self._new_counts(settings), settings["window"]
        if window is not None:
            return RowWindow(counts, window) if type(window) is int else TimeWindow(counts, window)
        half_life = settings["half_life"]
        if half_life is not None:
            return (RowDecay if type(half_life) is float else TimeDecay)(counts, half_life)
        return History(counts)

    def _value(self) -> float:
        """`get`, for a caller that no other thread can disturb."""
        raise NotImplementedError

    def _configure(self, settings: dict[str, Any]) -> None:
        if settings["window"] is not None and settings["half_life"] is not None:
            raise ValueError("give a window or a half_life, not both")
        for name in ("window", "half_life"):
            settings[name] = _checked_span(name, settings[name])
        self._history = self._new_history(settings)
        self._skipped = 0

    def _update(self, x: Any, y: Hashable, w: Any, t: Any) -> None:
        # The commonest weight and labels need no check.
        weight = 1.0 if type(w) is float and float(w) == 1 else checked_weight(w)
        missing = type(y) is not str and type(y) is not int and is_missing(y)
        resolved = False
        self._acquire()
        try:
            history = self._history
            history.begin()
            if history.timed:
                history.read_time(t, False)
            entry = None if missing or not weight else history.counts.resolve(x, y)
            resolved = self._applying = True
            history.take(entry, weight)
            self._skipped, self._changes = self._skipped + missing, self._changes + 1
            self._applying = False
        finally:  # which costs less than `except`
            if resolved:
                self._release()
            else:
                self._refuse(x, y)

    def _refuse(self, x: Any, y: Hashable) -> None:
        """Release the lock after an error, and name the argument behind a TypeError."""
        try:
            if type(sys.exception()) is TypeError:
                self._history.counts.explain(x, y)
        finally:
            self._release()

    def _revert(self, x: Any, y: Hashable, w: Any) -> None:
        weight, missing = checked_weight(w), is_missing(y)
        resolved = False
        self._acquire()
        try:
            history = self._history
            entry = history.resolve_revert(x, y, 0.0 if missing else weight)
            if missing and not self._skipped:
                raise ValueError(f"cannot revert the missing label {y!r}: no row was skipped")
            resolved = self._applying = True
            if entry is not None:
                history.counts.count(entry, history.amount(weight, False), -1)
            self._skipped -= missing
            self._changes += 1
            self._applying = False
        finally:
            if resolved:
                self._release()
            else:
                self._refuse(x, y)

    def _update_many(self, columns: dict[str, Any], w: Any, t: Any) -> None:
        """`columns` holds `x`, if there is one, then `y`, under the names that errors give them."""
        history = self._history
        times, in_order = t if history.timed else None, isinstance(history, Forgetting)
        self._all_or_nothing(read_batch(columns, w, times, in_order, self._held), self._take)

    def _held(self) -> int:
        return self._history.size()

    def _take(self, batch: tuple[Any, Any, Any, Any]) -> None:
        x, y, weights, t = batch
        with self._lock:
            try:
                pieces = self._history.resolve_many(x, y, weights, t)
            except DependsOnOrderError:
                pieces = None
            if pieces is None:
                self._rehearse(x, y, weights, t)
            else:
                self._apply(pieces)

    def _apply(self, pieces: list[Piece]) -> None:
        self._changes += 1
        for index, (skipped, steps) in enumerate(pieces):
            if index:
                self._let_signals_in()
            self._applying = True
            for step in steps:
                step()
            self._skipped += skipped
            self._applying = False

    def _rehearse(self, x: Any, y: Any, weights: Any, t: Any) -> None:
        """Take a batch row by row in a copy of the history, which then replaces it."""
        history, skipped = self._loaded(self._content()), 0
        for row, (values, label) in enumerate(zip(as_list(x), as_list(y), strict=True)):
            missing = is_missing(label)
            skipped += missing
            weight = 0.0 if missing else 1.0 if weights is None else weights[row]
            history.begin()
            history.read_time(t[row] if type(t) is list else t, False)
            history.take(history.counts.resolve(values, label) if weight else None, weight)
        self._history, self._skipped = history, self._skipped + skipped
        self._changes += 1

    def _add_counts(self, counts: Any, keys: int) -> None:
        xs, ys, sizes = read_groups(counts, keys)
        amounts: list[Any] = list(map(unit_rows, sizes))
        with self._lock:
            self._history.counts.check_room(amounts)
            self._apply([self._history.counts.resolve_rows(xs, ys, amounts, sizes)])

    def advance(self, t: Time) -> None:
        """Let time pass on an idle stream, for a `timedelta` window or half-life.

        A time that is already past changes nothing. Amortized O(1).
        """
        if not self._history.timed:
            raise ValueError("advance needs a window or half_life that is a timedelta")
        self._update(None, 0, 0.0, t)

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
    def late(self) -> int:
        """How many rows came too late to count, by a `timedelta` window or half-life. O(1)."""
        with self._lock:
            return self._history.late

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
        state = other.__getstate__()
        with self._lock:
            self._apply([(state["skipped"], self._resolve_merge(state))])

    def _resolve_merge(self, state: dict[str, Any]) -> Steps:
        return self._history.resolve_merge(state, self._new_counts(self._settings))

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
        total = self._history.counts.total.weight()
        return {"skipped": self._skipped, "total": total, **self._history.state()}

    def _compared(self) -> dict[str, Any]:
        return self.__getstate__() | {"total": None}  # a checksum, whose last digit may differ

    def _load(self, content: dict[str, Any]) -> None:
        self._history, self._skipped = self._loaded(content), content["skipped"]

    def _loaded(self, content: dict[str, Any]) -> History:
        history = self._new_history(self._settings)
        history.load(content)
        total = history.counts.total.weight()
        if not abs(total - content["total"]) <= total * 1e-14:
            raise ValueError("the counts do not add up to the total")
        return history

    def _counts_state(self) -> dict[str, Any]:
        with self._lock:
            return self._history.counts.state()


def bin_limit(settings: dict[str, Any]) -> int:
    """Check `max_bins`, in place, and return the most buckets a feature may have, or 0."""
    if settings["max_bins"] is None:
        return 0
    limit = settings["max_bins"] = checked_count("max_bins", settings["max_bins"], 2)
    return limit


def forgetting(settings: dict[str, Any]) -> str | None:
    """Which of the two settings is in use."""
    return "window" if settings["window"] else "half_life" if settings["half_life"] else None


def _checked_span(name: str, span: Any) -> Any:
    if span is None:
        return None
    if isinstance(span, np.timedelta64):
        span = span.astype("m8[us]").item()
    if isinstance(span, timedelta):
        if span < timedelta(microseconds=1):
            raise ValueError(f"{name} must be a microsecond or longer, got {span!r}")
        return timedelta(span.days, span.seconds, span.microseconds)
    if isinstance(span, str):
        raise TypeError(f"{name} must be a number of rows or a timedelta, got {shown(span)}")
    if name == "window":
        return checked_count(name, span, 1)
    return checked_number(name, span, 0, inf)

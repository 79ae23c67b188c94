"""Watch a stream of labels for changes in their shares."""

import copy
from array import array
from collections.abc import Hashable, Iterable
from functools import partial
from math import inf
from typing import Any

import cython

if not cython.compiled:
    from math import exp, log

    from streamgain._monitor.comparison import NOTHING, Comparison
    from streamgain._monitor.slots import Slots
    from streamgain._monitor.timeline import (
        ANCHOR,
        BLOCK,
        BLOCKS,
        CARRIED,
        MARKS,
        NOW,
        OTHER,
        POSITION,
        Timeline,
    )
    from streamgain._scalars import is_missing
    from streamgain._scores.chance import LN2
    from streamgain._state.stateful import Stateful

from streamgain._columns.batch import is_column, read_batch
from streamgain._columns.column import as_list
from streamgain._columns.distinct import numbered
from streamgain._monitor.change import Change, describe_change, divergence, load_change
from streamgain._monitor.reference import checked_reference, reference_counts
from streamgain._other import Pooled
from streamgain._scalars import check_hashable, checked_count, checked_number

# By simulation: ln(false_alarm_every) less this is the evidence at which alarms are that rare.
CALIBRATION = 1.45
WARNING = 0.65  # of the evidence for an alarm
# The anchor is fixed once the window has this many labels for each class and bit of `min_shift`.
ANCHOR_LABELS, LEAST_ANCHOR, MOST_ANCHOR = 50.0, 1024.0, 2.0**20


class LabelMonitor(Stateful):
    """Says when the shares of a stream's labels changed, by how much, and which labels moved.

    Any hashable is a label, new ones may come at any time, and missing ones are the label None.
    Bursts and runs that come and go within about a thousand labels are allowed for.

    Parameters
    ----------
    false_alarm_every
        On a steady stream, the mean number of labels between alarms is at least this.
    min_shift
        Changes smaller than this, in bits of Jensen-Shannon divergence, raise no alarm.
    reference
        The counts or shares by label that the stream should have, such as the training set's:
        a dict, or the `value_counts` of a pandas or Polars column.

    Examples
    --------
    >>> m = LabelMonitor()
    >>> [change] = m.update_many(["ok", "ok", "ok", "slow"] * 400 + ["ok", "error"] * 50)
    >>> change.started_at, change.movers[0]
    (1600, 'error')
    """

    _KIND = "LabelMonitor"

    def __init__(
        self,
        false_alarm_every: float = 1_000_000,
        min_shift: float = 0.0,
        reference: Any = None,
    ) -> None:
        """Start with no rows."""
        self._start(
            {"false_alarm_every": false_alarm_every, "min_shift": min_shift, "reference": reference}
        )

    def _configure(self, settings: dict[str, Any]) -> None:
        every = checked_number("false_alarm_every", settings["false_alarm_every"], 100, inf, True)
        min_shift = checked_number("min_shift", settings["min_shift"], 0, 1, closed=True)
        self._reference = settings["reference"] = checked_reference(settings["reference"])
        self._alarm_level = log(every / BLOCK) - CALIBRATION
        self._timeline = Timeline()
        history = reference_counts(self._reference)
        self._slots = Slots(self._timeline, history)
        if history:
            self._slots.begin_with(history)
        self._comparison = Comparison(self._timeline, min_shift)
        self._last_change: Any = None
        self._last_alarm, self._skipped = -2, 0

    def update(self, label: Hashable, t: Any = None) -> None:
        """Take the next label, and its time for the changes to carry. O(live labels / 16)."""
        self._update(label, t)

    def _update(self, label: Hashable, t: Any) -> None:
        plain = type(label) is str or type(label) is int
        if not plain and is_missing(label):
            label = None
        self._acquire()
        try:
            if not plain:
                check_hashable("label", label)
            self._count(self._slots.slot_of(label), label is None, t)
            self._changes += 1
        finally:
            self._release()

    def update_many(self, labels: Iterable[Any], t: Any = None) -> list[Change]:
        """`update` for each label of any iterable, array or column. Return the changes found.

        `t` is a column too, or one time for all.
        """
        each = is_column(t)
        columns = {"times": t, "labels": labels} if each else {"labels": labels}
        batch = read_batch(columns, None, None, True, lambda: 0)
        found = self._all_or_nothing(batch, partial(self._take, None if each else t))
        return [change for changes in found for change in changes]

    def _take(self, t: Any, batch: tuple[Any, ...]) -> list[Change]:
        codes, labels = numbered(batch[1])
        labels, times = (
            [None if is_missing(label) else label for label in labels],
            as_list(batch[0]),
        )
        with self._lock:
            self._slots.check_new(labels)
            changes = self._take_codes(codes.data, labels, times, t)
            self._changes += 1
        return changes

    def _take_codes(self, codes: Any, labels: list[Any], times: Any, t: Any) -> list[Change]:
        changes = []
        slots = array("q", [0]) * len(labels)  # of the labels that have one of their own
        renumberings = self._slots.renumberings
        for row in range(len(codes)):
            slot, label = slots[codes[row]], labels[codes[row]]
            if slot <= OTHER:
                slot = slots[codes[row]] = self._slots.slot_of(label)
            if self._count(slot, label is None, t if times is None else times[row]):
                changes.append(self._last_change)
            if renumberings != self._slots.renumberings:
                renumberings = self._slots.renumberings
                slots = array("q", [0]) * len(labels)
        return changes

    def _count(self, slot: int, missing: bool, t: Any) -> bool:
        """Count a label, and return whether it raises an alarm."""
        self._skipped += missing
        if not self._timeline.count(slot, t):
            return False
        if self._is_alarming():
            start = self._likeliest_start()
            self._report(start, start, t)
        elif (start := self._drifted_since()) >= 0:
            self._report(start, ANCHOR, t)
        elif self._slots.is_full():
            self._slots.pool_rare_labels()
        elif self._timeline.mark():
            self._slots.release_unused()
        return self._last_alarm == self._timeline.position - 1

    def _is_alarming(self) -> bool:
        """Sum the evidence of the marks that are due, each times the labels since its last test."""
        self._comparison.prepare()
        total = 0.0
        row = self._timeline.next_due(0)
        while row >= 0:
            needed = self._alarm_level - self._timeline.stride_log2 * LN2
            evidence = self._comparison.log_evidence(row, needed)
            if evidence > NOTHING:
                total += exp(min(0.0, evidence - needed))
            row = self._timeline.next_due(row + 1)
        return total >= 1

    def _likeliest_start(self) -> int:
        marks = [row for row in range(MARKS) if self._timeline.age(row)]
        evidence = [self._comparison.log_evidence(row, -100.0) for row in marks]
        return marks[evidence.index(max(evidence))]

    def _drifted_since(self) -> int:
        """The latest mark since which the labels are surely far from the anchor, or -1.

        A window follows a slow drift, so it never sees all of it. The anchor stays where it was.
        """
        timeline = self._timeline
        anchored_at = timeline.table[ANCHOR, BLOCKS]
        if not anchored_at:
            wanted = (
                ANCHOR_LABELS * self._comparison.classes / max(1e-9, self._comparison.min_shift)
            )
            if self._comparison.size >= min(max(wanted, LEAST_ANCHOR), MOST_ANCHOR):
                self._fix_anchor()
            return -1
        latest = -1
        if int(timeline.table[NOW, BLOCKS]) % (32 if self._comparison.min_shift else 4096) == 0:
            for row in range(MARKS):
                fits = timeline.table[row, BLOCKS] >= anchored_at and timeline.age(row) >= 32
                later = latest < 0 or timeline.age(row) < timeline.age(latest)
                if fits and later and self._comparison.has_left_anchor(row, self._alarm_level + 3):
                    latest = row
        return latest

    def _fix_anchor(self) -> None:
        """If an alarm left the labels near the old anchor, a drift still counts from there."""
        rows = self._timeline.array
        old, new = self._slots.by_label(rows[ANCHOR]), self._slots.by_label(rows[NOW])
        if not rows[ANCHOR].any() or divergence(old, new) >= self._comparison.min_shift:
            rows[ANCHOR] = rows[NOW]
        rows[ANCHOR, BLOCKS] = rows[NOW, BLOCKS]

    def _report(self, start: int, before: int, t: Any) -> None:
        """Of a change from the row `before` to the labels since the mark `start`."""
        timeline = self._timeline
        self._last_change = describe_change(
            (int(timeline.table[start, POSITION]), timeline.times[start]),
            (timeline.position - 1, t),
            self._slots.by_label(timeline.array[before]),
            self._slots.by_label(timeline.array[NOW] - timeline.array[start]),
        )
        self._last_alarm = timeline.position - 1
        # The start is only an estimate. Keep the later half of what followed, which is surely new.
        kept = NOW
        for row in range(0 if self._slots.crowded else MARKS):
            if timeline.age(kept) < timeline.age(row) and 2 * timeline.age(row) <= timeline.age(
                start
            ):
                kept = row
        timeline.array[CARRIED, OTHER:] = -timeline.array[start, OTHER:]
        timeline.start_at(kept)
        timeline.table[ANCHOR, BLOCKS] = 0
        if before == ANCHOR or not self._comparison.min_shift:
            timeline.drop_anchor()
        self._slots.crowded = False
        self._slots.release_unused()

    @property
    def drift_detected(self) -> bool:
        """Whether the last label raised an alarm."""
        return self._last_alarm == self._timeline.position - 1

    @property
    def warning_detected(self) -> bool:
        """Whether evidence is building, short of an alarm. O(live labels) for each of 34 marks."""
        with self._lock:
            if self._last_alarm == self._timeline.position - 1:
                return False
            self._comparison.prepare()
            needed = WARNING * self._alarm_level
            for row in range(MARKS):
                if self._timeline.age(row) and self._comparison.log_evidence(row, needed) >= needed:
                    return True
            return False

    @property
    def distance(self) -> float | None:
        """In bits, from the reference to the labels since the last change. O(live labels)."""
        if self._reference is None:
            return None
        with self._lock:
            since = self._slots.by_label(self._timeline.array[NOW] + self._timeline.array[CARRIED])
            pooling = self._slots.crowded or since[Pooled.OTHER]
        expected: dict[Any, float] = {}
        for label, amount in self._reference.items():
            key = Pooled.OTHER if pooling and label not in since else label
            expected[key] = expected.get(key, 0.0) + amount
        return divergence(expected, since)

    @property
    def last_change(self) -> Change | None:
        """The latest change found, if any."""
        change: Change | None = self._last_change
        return change

    @property
    def n(self) -> int:
        """How many labels were not missing."""
        return self._timeline.position - self._skipped

    @property
    def skipped(self) -> int:
        """How many labels were missing."""
        return self._skipped

    def _content(self) -> dict[str, Any]:
        change = self._last_change
        return {
            "skipped": self._skipped,
            "timeline": self._timeline.state(),
            "slots": self._slots.state(),
            "last_change": change and {k: copy.copy(v) for k, v in change._asdict().items()},
        }

    def _load(self, content: dict[str, Any]) -> None:
        timeline = Timeline()
        timeline.load(content["timeline"], len(content["slots"]["labels"]))
        slots = Slots(timeline, reference_counts(self._reference))
        slots.load(content["slots"])
        comparison = Comparison(timeline, self._comparison.min_shift)
        saved = content["last_change"]
        change = None if saved is None else load_change(saved, timeline.position)
        skipped = checked_count("skipped", content["skipped"])
        if skipped > timeline.position:
            raise ValueError("more labels were missing than came")
        self._skipped = skipped
        self._last_alarm = change.detected_at if change else -2
        self._timeline, self._slots, self._comparison, self._last_change = (
            timeline,
            slots,
            comparison,
            change,
        )

    def _summary(self) -> str:
        last = "no change" if self._last_change is None else f"last change at {self._last_alarm}"
        return f"{last}, n={self.n}"

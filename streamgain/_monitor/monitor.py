"""Watch a stream of labels for changes in their shares."""

import copy
from array import array
from collections.abc import Hashable, Iterable
from math import inf
from typing import Any

import cython

if not cython.compiled:
    from math import exp, log

    from streamgain._monitor.edge import NOTHING, Edge
    from streamgain._monitor.slots import Slots
    from streamgain._monitor.timeline import BLOCK, MARKS, NOW, OTHER, POSITION, Timeline
    from streamgain._scalars import is_missing
    from streamgain._scores.chance import LN2
    from streamgain._state.stateful import Stateful

from streamgain._columns.batch import read_batch
from streamgain._columns.distinct import numbered
from streamgain._monitor.change import Change, describe_change, load_change
from streamgain._scalars import check_hashable, checked_number

# By simulation: ln(false_alarm_every) less this is the evidence at which alarms are that rare.
CALIBRATION = 1.45


class LabelMonitor(Stateful):
    """Says when the shares of a stream's labels changed, by how much, and which labels moved.

    Any hashable is a label, new ones may come at any time, and missing ones are skipped.
    Labels that come in bursts are allowed for.

    Parameters
    ----------
    false_alarm_every
        On a steady stream, the mean number of labels between alarms is at least this.
    min_shift
        Changes smaller than this, in bits of Jensen-Shannon divergence, raise no alarm.

    Examples
    --------
    >>> m = LabelMonitor()
    >>> [change] = m.update_many(["ok", "ok", "ok", "slow"] * 400 + ["ok", "error"] * 50)
    >>> change.started_at, change.movers[0]
    (1600, 'error')
    """

    _KIND = "LabelMonitor"

    def __init__(self, false_alarm_every: float = 1_000_000, min_shift: float = 0.0) -> None:
        """Start with no rows."""
        self._start({"false_alarm_every": false_alarm_every, "min_shift": min_shift})

    def _configure(self, settings: dict[str, Any]) -> None:
        every = checked_number("false_alarm_every", settings["false_alarm_every"], 100, inf, True)
        min_shift = checked_number("min_shift", settings["min_shift"], 0, 1, closed=True)
        self._alarm_level = log(every / BLOCK) - CALIBRATION
        self._timeline = Timeline()
        self._slots = Slots(self._timeline)
        self._edge = Edge(self._timeline, min_shift)
        self._last_change: Any = None
        self._last_alarm = -2

    def update(self, label: Hashable) -> None:
        """Take the next label. Amortized O(live labels / 16)."""
        missing = type(label) is not str and type(label) is not int and is_missing(label)
        self._acquire()
        try:
            if missing:
                self._timeline.position += 1
            else:
                self._count(self._slot_of(label))
            self._changes += 1
        finally:
            self._release()

    def update_many(self, labels: Iterable[Any]) -> list[Change]:
        """`update` for each label of any iterable, array or column. Return the changes found."""
        found = self._all_or_nothing(
            read_batch({"labels": labels}, None, None, True, lambda: 0), self._take
        )
        return [change for changes in found for change in changes]

    def _take(self, batch: tuple[Any, ...]) -> list[Change]:
        codes, labels = numbered(batch[1])
        with self._lock:
            changes = self._take_codes(codes.data, labels)
            self._changes += 1
        return changes

    def _take_codes(self, codes: Any, labels: list[Any]) -> list[Change]:
        for label in labels:
            self._slots.slots.get(label)  # whatever a label may raise, before any is counted
        changes = []
        slots = array("q", [0]) * len(labels)  # of the labels that have one of their own
        renumberings = self._slots.renumberings
        for row in range(len(codes)):
            slot = slots[codes[row]]
            if slot <= OTHER:
                if is_missing(labels[codes[row]]):
                    self._timeline.position += 1
                    continue
                slot = slots[codes[row]] = self._slot_of(labels[codes[row]])
            if self._count(slot):
                changes.append(self._last_change)
            if renumberings != self._slots.renumberings:
                renumberings = self._slots.renumberings
                slots = array("q", [0]) * len(labels)
        return changes

    def _slot_of(self, label: Hashable) -> int:
        if type(label) is not str and type(label) is not int:
            check_hashable("label", label)
        return self._slots.slot_of(label)

    def _count(self, slot: int) -> bool:
        """Count a label, and return whether it raises an alarm."""
        if not self._timeline.count(slot):
            return False
        alarm = self._is_alarming()
        if alarm:
            self._report()
        elif self._slots.is_full():
            self._slots.pool_rare_labels()
        elif self._timeline.mark():
            self._slots.release_unused()
        return alarm

    def _is_alarming(self) -> bool:
        """Sum the evidence of the marks that are due, each times the labels since its last test."""
        self._edge.prepare()
        total = 0.0
        row = self._timeline.next_due(0)
        while row >= 0:
            needed = self._alarm_level - self._timeline.stride_log2 * LN2
            evidence = self._edge.log_evidence(row, needed)
            if evidence > NOTHING:
                total += exp(min(0.0, evidence - needed))
            row = self._timeline.next_due(row + 1)
        return total >= 1

    def _report(self) -> None:
        timeline = self._timeline
        ages = {row: timeline.age(row) for row in range(MARKS) if timeline.age(row)}
        evidence = {row: self._edge.log_evidence(row, -100.0) for row in ages}
        start = max(evidence, key=evidence.__getitem__)
        before, whole = timeline.array[[start, NOW], OTHER : timeline.width]
        self._last_alarm = self._timeline.position - 1
        self._last_change = describe_change(
            int(timeline.table[start, POSITION]),
            self._last_alarm,
            [None, *self._slots.slots],
            before.tolist(),
            (whole - before).tolist(),
        )
        # The start is only an estimate. Keep the later half of what followed, which is surely new.
        later = {row: age for row, age in ages.items() if 2 * age <= ages[start]}
        keeps_some = later and not self._slots.crowded
        timeline.start_at(max(later, key=later.__getitem__) if keeps_some else NOW)
        self._slots.crowded = False
        self._slots.release_unused()

    @property
    def drift_detected(self) -> bool:
        """Whether the last label raised an alarm."""
        return self._last_alarm == self._timeline.position - 1

    @property
    def last_change(self) -> Change | None:
        """The latest change found, if any."""
        change: Change | None = self._last_change
        return change

    @property
    def n(self) -> int:
        """How many labels have been counted."""
        return self._timeline.counted()

    @property
    def skipped(self) -> int:
        """How many labels were missing."""
        return self._timeline.position - self._timeline.counted()

    def _content(self) -> dict[str, Any]:
        change = self._last_change
        return {
            "timeline": self._timeline.state(),
            "slots": self._slots.state(),
            "last_change": change and {k: copy.copy(v) for k, v in change._asdict().items()},
        }

    def _load(self, content: dict[str, Any]) -> None:
        timeline = Timeline()
        timeline.load(content["timeline"], len(content["slots"]["labels"]))
        slots = Slots(timeline)
        slots.load(content["slots"])
        edge = Edge(timeline, self._edge.min_shift)
        saved = content["last_change"]
        change = None if saved is None else load_change(saved, timeline.position)
        self._last_alarm = change.detected_at if change else -2
        self._timeline, self._slots, self._edge, self._last_change = timeline, slots, edge, change

    def _summary(self) -> str:
        last = "no change" if self._last_change is None else f"last change at {self._last_alarm}"
        return f"{last}, n={self.n}"

"""What a watch knows: a monitor and the latest labels of each segment."""

import re
import time
from itertools import repeat
from typing import Any, NamedTuple
from zlib import crc32

from streamgain import Change, LabelMonitor, RunningEntropy
from streamgain._cli.text import UserError
from streamgain._cli.watch.records import Key, Records
from streamgain._cli.watch.settings import Settings

MAX_SEGMENTS = 10_000
TRIAL_LABELS, MOST_DISTINCT = 2000, 0.9
FRACTION = re.compile(r"[-+]?\d*\.\d+([eE][-+]?\d+)?|[-+]?\d+[eE]-\d+")

Reference = dict[Key, dict[str | None, int]]


class Alarm(NamedTuple):
    """A change whose positions are line numbers, and whose times are as the lines had them."""

    key: Key
    change: Change


class Segment:
    __slots__ = ("changes", "last_seen", "monitor", "recent")

    def __init__(self, monitor: LabelMonitor, recent: RunningEntropy) -> None:
        self.monitor, self.recent = monitor, recent
        self.changes = 0
        self.last_seen: float | None = None  # by --time, or else by the clock


class Watcher:
    """Without --by there is one segment, whose key is ().

    A monitor's `t` is the line's number, or with --time that and its time.
    """

    def __init__(self, settings: Settings, reference: Reference | None = None) -> None:
        self.settings, self.reference = settings, reference
        self.segments: dict[Key, Segment] = {}
        self.lines = self.malformed = 0
        self.trial: (
            list[int] | None
        ) = []  # a hash of each of the first labels that could be no class
        try:
            whole = self._new_segment(())
        except ValueError as error:
            name, _, problem = str(error).partition(" ")
            raise UserError(f"--{name.replace('_', '-')} {problem}") from error
        self.recent = whole.recent  # of all the segments
        if settings.by is None:
            self.segments[()] = whole

    def _new_segment(self, key: Key) -> Segment:
        settings, expected = self.settings, (self.reference or {}).get(key)
        monitor = LabelMonitor(settings.false_alarm_every, settings.min_shift, expected)
        return Segment(monitor, RunningEntropy(window=settings.span()))

    def check(self, records: Records) -> None:
        """Raise, before any of them is counted, if these records cannot be watched."""
        check_segments(self.segments.keys(), records.keys or [], self.settings)
        if self.trial is None:
            return
        is_unnamed = self.settings.field is None  # so it may not be what the user meant
        trial = self.trial + [
            crc32(label.encode()) if label and (is_unnamed or FRACTION.fullmatch(label)) else 0
            for label in records.labels[: TRIAL_LABELS - len(self.trial)]
        ]
        if len(set(trial) - {0}) > MOST_DISTINCT * TRIAL_LABELS:
            example = next(filter(None, records.labels))
            way_out = "name the part that is the label with --match or --field"
            if FRACTION.fullmatch(example):
                way_out = "round them into bins first, or keep their first digits with --match"
            raise UserError(
                f"the labels hardly repeat: over {MOST_DISTINCT:.0%} of the first {TRIAL_LABELS:,} "
                f"differ, such as {example[:60]!r}. So no change could show; {way_out}"
            )
        self.trial = trial if len(trial) < TRIAL_LABELS else None

    def take(self, records: Records) -> list[Alarm]:
        if not records.labels:
            return []
        stamps: list[Any] = records.lines
        if records.times is not None:
            stamps = list(zip(records.lines, records.times, strict=True))
        window = self.recent.window
        if isinstance(window, int):
            self.recent.update_many(records.labels[-window:])
        else:
            self.recent.update_many(records.labels, t=records.seconds)
        if records.keys is not None:
            return self._take_apart(records, records.keys, stamps)
        whole = self.segments[()]
        whole.last_seen = records.seconds[-1] if records.seconds else time.time()
        return [
            self._alarm((), change) for change in whole.monitor.update_many(records.labels, stamps)
        ]

    def _take_apart(self, records: Records, keys: list[Key], stamps: list[Any]) -> list[Alarm]:
        alarms, segments = [], self.segments
        moments = records.seconds or repeat(time.time())
        for key, label, stamp, seconds in zip(keys, records.labels, stamps, moments, strict=False):
            segment = segments.get(key) or segments.setdefault(key, self._new_segment(key))
            segment.last_seen, monitor = seconds, segment.monitor
            segment.recent.update(label, 1.0, seconds)
            monitor.update(label, stamp)
            if monitor.drift_detected:
                alarms.append(self._alarm(key, monitor.last_change))
        return alarms

    def _alarm(self, key: Key, change: Any) -> Alarm:
        self.segments[key].changes += 1
        (started, first), (detected, last) = (
            stamp if type(stamp) is tuple else (stamp, None)
            for stamp in (change.started_time, change.detected_time)
        )
        ends = {"started_at": started, "detected_at": detected}
        return Alarm(key, change._replace(**ends, started_time=first, detected_time=last))


def check_segments(known: Any, keys: list[Key], settings: Settings) -> None:
    if len(known) + len(keys) <= MAX_SEGMENTS:
        return
    if len(known) + len(new := {key for key in set(keys) if key not in known}) > MAX_SEGMENTS:
        raise UserError(
            f"--by {settings.by} makes over {MAX_SEGMENTS:,} segments, which is the limit, such as "
            f"{min(new, key=repr)}: name fields with fewer values, and move any state away"
        )

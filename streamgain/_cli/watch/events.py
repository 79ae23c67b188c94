"""Changes and summaries as objects for JSON."""

from collections import Counter
from typing import Any

from streamgain import OTHER, RunningEntropy
from streamgain._cli.watch.records import Key
from streamgain._cli.watch.watcher import Alarm, Watcher

TOP_LABELS = 8
MISSING, POOLED = "null", "(rare labels)"

Event = dict[str, Any]


def change_event(watcher: Watcher, alarm: Alarm) -> Event:
    change = alarm.change
    return {
        "event": "change",
        **_segment_of(watcher, alarm.key),
        **{name: value for name, value in change._asdict().items() if value is not None},
        "before": _by_key(change.before),
        "after": _by_key(change.after),
        "movers": [None if label is None else _key(label) for label in change.movers],
    }


def segment_summary(watcher: Watcher, key: Key) -> Event:
    segment = watcher.segments[key]
    counts = {
        "labels": segment.monitor.n,
        "missing": segment.monitor.skipped,
        "changes": segment.changes,
    }
    distance = {} if watcher.reference is None else {"distance": segment.monitor.distance}
    latest = _latest(watcher, segment.recent)
    return {"event": "summary", **_segment_of(watcher, key), **counts, **latest, **distance}


def summary(watcher: Watcher) -> Event:
    """Of all the segments together."""
    segments = watcher.segments.values()
    labels = sum(segment.monitor.n for segment in segments)
    event = {
        "event": "summary",
        "labels": labels,
        "skipped": watcher.lines - labels - watcher.malformed,
        "malformed": watcher.malformed,
        "changes": sum(segment.changes for segment in segments),
        **_latest(watcher, watcher.recent),
    }
    if watcher.settings.by is not None:
        event["segments"] = len(segments)
    elif watcher.reference is not None:
        event["distance"] = watcher.segments[()].monitor.distance
    return event


def _latest(watcher: Watcher, recent: RunningEntropy) -> Event:
    top = {
        label: weight / recent.n for label, weight in Counter(recent.counts).most_common(TOP_LABELS)
    }
    return {"window": watcher.settings.window, "entropy": recent.get(), "top": _by_key(top)}


def _segment_of(watcher: Watcher, key: Key) -> Event:
    return {"segment": dict(zip(watcher.settings.by_names(), key, strict=True))} if key else {}


def _by_key(shares: dict[Any, float]) -> dict[str, float]:
    return {_key(label): share for label, share in shares.items()}


def _key(label: Any) -> str:
    """A real label that could be taken for the missing or the pooled ones gets a backslash."""
    if label is None or label is OTHER:
        return MISSING if label is None else POOLED
    return "\\" * (label.lstrip("\\") in (MISSING, POOLED)) + str(label)

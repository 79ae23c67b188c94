"""From a watch of format 1, whose one monitor took every line, to format 2."""

import copy
from typing import Any

from streamgain import LabelMonitor, RunningEntropy


def upgrade_watch(old: dict[str, Any]) -> dict[str, Any]:
    monitor, bookmark = old["monitor"], old["bookmark"]
    lines, marks = monitor["timeline"]["position"], monitor["timeline"]["rows"][:-1]
    # Its missing labels included blank and malformed lines, which are now passed over.
    if old["field"] is None or 2 * old["malformed"] > LabelMonitor.from_dict(monitor).skipped:
        monitor = _without_missing(monitor)
    monitor = LabelMonitor.from_dict(monitor).to_dict()
    monitor["timeline"]["times"] = [mark and mark[1] for mark in marks]  # their lines
    if bookmark is not None:
        digest = None if bookmark["path"].lower().endswith(".gz") else bookmark["sha256"]
        bookmark = [[bookmark["inode"], bookmark["offset"], digest, 0], None, []]
    settings = {"window": RunningEntropy.from_dict(old["recent"]).window, "field": old["field"]}
    return {
        "format": 2,
        "settings": settings | old["monitor"]["settings"],
        "reference": None,
        "place": {"bookmark": bookmark, "unfinished": old["unfinished"]},
        "counts": [lines, old["malformed"]],
        "trial": None,
        "segments": [
            {
                "monitor": monitor,
                "recent": old["recent"],
                "key": [],
                "changes": old["changes"],
                "last_seen": None,
            }
        ],
    }


def _without_missing(monitor: dict[str, Any]) -> dict[str, Any]:
    """As if the labels had come one after another."""
    LabelMonitor.from_dict(monitor)  # which refuses damage
    timeline = copy.deepcopy(monitor["timeline"])
    for row in filter(None, timeline["rows"]):
        row[1] = 16 * row[0]
    timeline["position"] = 16 * timeline["start"] + sum(timeline["rows"][-1][3:])
    return monitor | {"timeline": timeline, "last_change": None}

"""What a watch knows, and the file that it is kept in."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

from streamgain import Change, LabelMonitor, RunningEntropy
from streamgain._cli.text import UserError
from streamgain._scalars import checked_count

FORMAT = 1
DEFAULTS: dict[str, Any] = {
    "window": 1000,
    "false_alarm_every": 1_000_000,
    "min_shift": 0.0,
    "field": None,
}
TOP_LABELS = 8


class Watcher:
    """A monitor, and the entropy of the latest labels."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = DEFAULTS | {k: v for k, v in settings.items() if v is not None}
        try:
            self.recent = RunningEntropy(window=self.settings["window"])
            self.monitor = LabelMonitor(
                self.settings["false_alarm_every"], self.settings["min_shift"]
            )
        except ValueError as error:
            name, _, problem = str(error).partition(" ")
            raise UserError(f"--{name.replace('_', '-')} {problem}") from error
        self.changes = self.malformed = 0
        self.bookmark: dict[str, Any] | None = None
        self.unfinished = b""  # a file's last line, which its writer may yet add to

    @property
    def position(self) -> int:
        return self.monitor.n + self.monitor.skipped

    def take(self, labels: list[Any]) -> list[Change]:
        changes = self.monitor.update_many(labels)
        self.recent.update_many(labels[-self.settings["window"] :])
        self.changes += len(changes)
        return changes

    def summary(self) -> dict[str, Any]:
        top = Counter(self.recent.counts).most_common(TOP_LABELS)
        return {
            "event": "summary",
            "labels": self.monitor.n,
            "skipped": self.monitor.skipped - self.malformed,
            "malformed": self.malformed,
            "changes": self.changes,
            "window": self.settings["window"],
            "entropy": self.recent.get(),
            "top": {label: weight / self.recent.n for label, weight in top},
        }

    def save(self, path: Path) -> None:
        """Replace the file in one step, so that a crash or a full disk leaves the old one."""
        state = {
            "format": FORMAT,
            "type": "watch",
            "monitor": self.monitor.to_dict(),
            "recent": self.recent.to_dict(),
            "changes": self.changes,
            "malformed": self.malformed,
            "field": self.settings["field"],
            "bookmark": self.bookmark,
            "unfinished": self.unfinished.decode("latin-1"),
        }
        path = path.resolve()
        draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
        try:
            with draft.open("w", encoding="utf-8") as file:
                file.write(json.dumps(state))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            raise UserError(f"cannot save {path}: {error.strerror}") from error
        finally:
            draft.unlink(missing_ok=True)


def resume(path: Path | None, settings: dict[str, Any]) -> Watcher:
    """The watcher saved in a file, or a new one if there is no such file."""
    watcher = Watcher(settings)
    if path is None or not path.exists():
        return watcher
    try:
        _load(watcher, json.loads(path.read_bytes()))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise UserError(
            f"cannot resume from {path}, which is left as it is: {error}. "
            "Move it away to start afresh"
        ) from error
    for name, wanted in settings.items():
        if wanted not in (None, watcher.settings[name]):
            option = f"--{name.replace('_', '-')}"
            raise UserError(
                f"{path} was saved with {option} {watcher.settings[name]}, not {wanted}"
            )
    return watcher


def _load(watcher: Watcher, state: Any) -> None:
    if not isinstance(state, dict) or state.get("type") != "watch":
        raise ValueError("it is not the state of a watch")
    if state["format"] != FORMAT:
        raise ValueError(f"it has format {state['format']!r}, and this streamgain reads {FORMAT}")
    watcher.monitor = LabelMonitor.from_dict(state["monitor"])
    watcher.recent = RunningEntropy.from_dict(state["recent"])
    window = checked_count("window", watcher.recent.window, 1)
    watcher.settings = {
        "window": window,
        "field": None if state["field"] is None else str(state["field"]),
        **state["monitor"]["settings"],
    }
    watcher.changes = checked_count("changes", state["changes"])
    watcher.malformed = checked_count("malformed", state["malformed"])
    watcher.bookmark, watcher.unfinished = state["bookmark"], state["unfinished"].encode("latin-1")
    if watcher.bookmark is not None:
        checked_count("offset", watcher.bookmark["offset"])

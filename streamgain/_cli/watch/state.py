"""The file that a watch is kept in. One watch at a time has it."""

import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from streamgain import LabelMonitor, RunningEntropy
from streamgain._cli.text import UserError
from streamgain._cli.watch.events import Event
from streamgain._cli.watch.format_1 import upgrade_watch
from streamgain._cli.watch.rotation import Bookmark, Spot
from streamgain._cli.watch.settings import Settings
from streamgain._cli.watch.watcher import Segment, Watcher
from streamgain._scalars import checked_count, checked_number

FORMAT = 2
SEGMENTS = ', "segments": ['


@dataclass
class Place:
    """How far the input has been read, and its alarms delivered."""

    bookmark: Bookmark | None = None
    header: str | None = None  # of a table
    last_time: Any = None  # as it was written
    unfinished: str = ""  # the bytes, as Latin-1, of a file's last line, which may yet grow
    announced: int = -1  # such a line, if its alarm has been delivered
    undelivered: list[Event] = field(default_factory=list)


def save(path: Path, watcher: Watcher, place: Place) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old one."""
    reference = watcher.reference and [[k, list(v.items())] for k, v in watcher.reference.items()]
    head = {
        "format": FORMAT,
        "type": "watch",
        "settings": asdict(watcher.settings),
        "reference": reference,
        "place": asdict(place),
        "counts": [watcher.lines, watcher.malformed],
        "trial": watcher.trial,
        "recent": None if watcher.settings.by is None else watcher.recent.to_dict(),
    }
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with draft.open("w", encoding="utf-8") as file:
            if path.exists():
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            # A line for each segment, since all at once they would double the memory.
            file.write(json.dumps(head).removesuffix("}") + SEGMENTS)
            for number, (key, segment) in enumerate(watcher.segments.items()):
                saved: dict[str, Any] = {
                    "monitor": segment.monitor.to_dict(),
                    "recent": segment.recent.to_dict(),
                }
                saved |= {"key": key, "changes": segment.changes, "last_seen": segment.last_seen}
                file.write("," * (number > 0) + "\n" + json.dumps(saved))
            file.write("\n]}\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise UserError(f"cannot save {path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def load(path: Path) -> tuple[Watcher, Place]:
    try:
        with path.open(encoding="utf-8") as file:
            head = file.readline().rstrip()
            if not head.endswith(SEGMENTS):
                return _loaded(json.loads(head + file.read()), None)
            return _loaded(json.loads(head + "]}"), _saved_segments(file))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, UserError) as error:
        raise UserError(
            f"cannot resume from {path}, which is left as it is: {error}. "
            "Move it away to start afresh"
        ) from error


def _saved_segments(lines: Iterable[str]) -> Iterator[Any]:
    for line in lines:
        if line.strip() == "]}":
            return
        yield json.loads(line.rstrip().removesuffix(","))
    raise ValueError("it has been cut short")


def _segment(saved: dict[str, Any]) -> tuple[Any, Segment]:
    key, changes, last_seen = saved["key"], saved["changes"], saved["last_seen"]
    segment = Segment(
        LabelMonitor.from_dict(saved["monitor"]), RunningEntropy.from_dict(saved["recent"])
    )
    segment.changes = checked_count("changes", changes)
    segment.last_seen = (
        None if last_seen is None else checked_number("a time", last_seen, -1e12, 1e12)
    )
    return tuple(key), segment


def _loaded(state: Any, segments: Iterable[Any] | None) -> tuple[Watcher, Place]:
    if not isinstance(state, dict) or state.get("type") != "watch":
        raise ValueError("it is not the state of a watch")
    if state["format"] == 1:
        state = upgrade_watch(state)
    if state["format"] != FORMAT:
        raise ValueError(
            f"it has format {state['format']!r}, and this streamgain reads up to {FORMAT}"
        )
    reference = state["reference"] and {
        tuple(key): dict(counts) for key, counts in state["reference"]
    }
    watcher = Watcher(Settings(**state["settings"]), reference)
    watcher.segments = dict(map(_segment, segments or state["segments"]))
    if any(len(key) != len(watcher.settings.by_names()) for key in watcher.segments):
        raise ValueError("a segment does not fit --by")
    is_whole = watcher.settings.by is None
    watcher.recent = (
        watcher.segments[()].recent if is_whole else RunningEntropy.from_dict(state["recent"])
    )
    watcher.lines, watcher.malformed = (checked_count("a count", n) for n in state["counts"])
    watcher.trial = state["trial"] and list(map(int, state["trial"]))
    place = Place(**state["place"])
    place.unfinished.encode("latin-1")
    if place.bookmark is not None:
        latest, previous, older = place.bookmark
        place.bookmark = Bookmark(_spot(latest), previous and _spot(previous), list(older))
    return watcher, place


def _spot(saved: Any) -> Spot:
    spot = Spot(*saved)
    return spot._replace(offset=checked_count("offset", spot.offset), modified=int(spot.modified))


@contextmanager
def locked(path: Path | None) -> Iterator[None]:
    """The system frees the lock if the process is killed."""
    if path is None or sys.platform == "win32":
        yield
        return
    import fcntl

    lock = path.with_name(f".{path.name}.lock")
    while True:
        try:
            file = lock.open("a")
        except OSError as error:
            raise UserError(f"cannot save {path}: {error.strerror}") from error
        with file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UserError(f"another watch is using {path}") from None
            if os.fstat(file.fileno()).st_nlink:  # else its last holder has just removed it
                try:
                    yield
                finally:
                    lock.unlink(missing_ok=True)
                return

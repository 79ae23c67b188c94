"""Follow the input until it ends or a signal comes, saving on the way."""

import signal
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from streamgain._cli.chart import check_chart_path
from streamgain._cli.progress import progress
from streamgain._cli.text import UserError, note
from streamgain._cli.watch.feed import Feed
from streamgain._cli.watch.lines import Lines
from streamgain._cli.watch.trace import Trace
from streamgain._cli.watch.views import Events, LiveView
from streamgain._cli.watch.watcher import Watcher, resume

SAVE_SECONDS = 1.0


class Saver:
    """Saves a watcher that has moved on, spending at most a tenth of the time on it."""

    def __init__(self, watcher: Watcher, path: Path | None) -> None:
        self.watcher, self.path = watcher, path
        self.failing = False
        self.save()  # a file that cannot be written is better found now

    def save(self) -> None:
        start = time.monotonic()
        try:
            if self.path is not None:
                self.watcher.save(self.path)
            self.saved_position = self.watcher.position
        finally:
            self.due = start + max(SAVE_SECONDS, 10 * (time.monotonic() - start))

    def tick(self) -> None:
        if time.monotonic() >= self.due and self.watcher.position != self.saved_position:
            try:
                self.save()
                self.failing = False
            except UserError as error:
                if not self.failing:
                    note(f"{error}; the watch goes on")
                self.failing = True


def run(
    file: Path | None,
    settings: dict[str, Any],
    as_json: bool,
    every: float,
    state: Path | None,
    plot: Path | None,
    fail_on_change: bool,
) -> int:
    """Return the exit status."""
    signals = _catch_signals()
    check_chart_path(plot)
    watcher = resume(state, settings)
    feed, lines, trace = (
        Feed(file, watcher.bookmark),
        Lines(watcher.settings["field"]),
        Trace(watcher),
    )
    saver = Saver(watcher, state)
    changes_before, malformed_before = watcher.changes, watcher.malformed
    view = LiveView(watcher) if sys.stdout.isatty() and not as_json else Events(watcher, every)

    def take(data: bytes) -> None:
        changes = (trace if plot else watcher).take(lines.labels(data))
        watcher.malformed = malformed_before + lines.malformed
        watcher.bookmark = feed.bookmark(feed.offset - lines.unfinished_bytes)
        watcher.unfinished = b""
        for change in changes:
            view.show_change(change)

    with closing(view), progress("lines", bool(feed.size) and not sys.stdout.isatty()) as show:
        try:
            if watcher.unfinished and not feed.resumed:
                take(watcher.unfinished + b"\n")
            while not signals and (data := feed.read()) != b"":
                if data is not None:
                    take(data)
                    show(lines.count, feed.share_done())
                view.tick()
                saver.tick()
            if not signals and feed.size is None:
                take(b"")
            elif not signals:
                watcher.unfinished = bytes(lines.unfinished)
        finally:
            saver.save()
        if not signals:
            take(b"")  # a file's last line counts in this run, but is saved as still open
    if plot is not None:
        trace.draw(plot)
    if lines.count and not watcher.monitor.n and (lines.field or lines.malformed):
        raise UserError(
            f"no line had a {f'top-level field {lines.field!r}' if lines.field else 'label'}"
        )
    return 128 + signals[0] if signals else int(fail_on_change and watcher.changes > changes_before)


def _catch_signals() -> list[int]:
    """A list that signals add to, so that the state is never saved half way through a batch."""
    signals: list[int] = []
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):  # nohup
            signal.signal(number, lambda number, _: signals.append(number))
    return signals

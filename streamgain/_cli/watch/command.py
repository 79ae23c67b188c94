"""Follow the input until it ends or a signal comes, saving on the way."""

import signal
import sys
import time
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
    field: str | None,
    settings: dict[str, Any],
    as_json: bool,
    every: float,
    state: Path | None,
    plot: Path | None,
    fail_on_change: bool,
) -> int:
    """Return the exit status."""
    # A signal only raises a flag, so that the state is never saved half way through a batch.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: signals.append(number))
    check_chart_path(plot)
    watcher = resume(state, settings)
    feed, lines, trace = Feed(file, watcher.bookmark), Lines(field), Trace(watcher)
    saver = Saver(watcher, state)
    changes_before, malformed_before = watcher.changes, watcher.malformed
    live = sys.stdout.isatty() and not as_json
    view = LiveView(watcher) if live else Events(watcher, every)
    try:
        with progress("lines", wanted=not sys.stdout.isatty()) as show:
            data = None
            while data != b"" and not signals:
                data = feed.read()
                if data is not None:
                    changes = (trace if plot else watcher).take(lines.labels(data))
                    watcher.malformed = malformed_before + lines.malformed
                    watcher.bookmark = feed.bookmark(feed.offset - lines.unfinished_bytes)
                    for change in changes:
                        view.show_change(change)
                    if feed.size:
                        show(lines.count, feed.share_done())
                view.tick()
                saver.tick()
    finally:
        try:
            saver.save()
        finally:
            view.close()
    if plot is not None:
        trace.draw(plot)
    if field is not None and lines.count and not watcher.monitor.n:
        raise UserError(f"no line had a value for --field {field!r}")
    if signals:
        return 128 + signals[0]
    return int(fail_on_change and watcher.changes > changes_before)

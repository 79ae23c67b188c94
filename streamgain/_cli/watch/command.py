"""Follow the input until it ends or a signal comes, saving on the way."""

import gc
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from streamgain._cli.chart import check_chart_path
from streamgain._cli.progress import progress
from streamgain._cli.text import UserError, discard_output, note
from streamgain._cli.watch import state
from streamgain._cli.watch.events import change_event
from streamgain._cli.watch.feed import Log, Pipe, open_feed
from streamgain._cli.watch.lines import Faults
from streamgain._cli.watch.records import Reader
from streamgain._cli.watch.reference import read_reference
from streamgain._cli.watch.settings import Settings, as_given
from streamgain._cli.watch.state import Place
from streamgain._cli.watch.trace import Trace
from streamgain._cli.watch.views import Events, LiveView
from streamgain._cli.watch.watcher import Watcher

WRITE_SECONDS = 1.0
BROKEN_PIPE = 141


@dataclass(frozen=True)
class Outputs:
    as_json: bool
    every: float
    state: Path | None
    prometheus: Path | None
    plot: Path | None
    fail_on_change: bool


class Chore:
    """Writes a file when the watch has moved on, in at most a tenth of the time."""

    def __init__(self, write: Callable[[], None]) -> None:
        self.write, self.failing = write, False
        self.due, self.lines = 0.0, -1

    def do(self, lines: int) -> None:
        if lines == self.lines:
            return
        start = time.monotonic()
        try:
            self.write()
            self.lines, self.failing = lines, False
        finally:
            self.due = start + max(WRITE_SECONDS, 10 * (time.monotonic() - start))

    def tick(self, lines: int) -> None:
        try:
            if time.monotonic() >= self.due:
                self.do(lines)
        except UserError as error:
            if not self.failing:
                note(f"{error}; the watch goes on")
            self.failing = True


class Run:
    """An alarm is in `place.undelivered`, and so in any saved state, until it has been shown."""

    def __init__(self, watcher: Watcher, place: Place, feed: Pipe | Log, outputs: Outputs) -> None:
        self.watcher, self.place, self.feed, self.outputs = watcher, place, feed, outputs
        self.faults = Faults("this run", watcher.lines)
        self.reader = Reader(watcher.settings, self.faults, place.header, place.last_time)
        if place.bookmark is None and isinstance(feed, Log):
            place.bookmark = feed.bookmark()
        self.trace, self.delivered = Trace(watcher), 0
        self.is_whole = True  # whether the watcher has counted all that has been read, and no more
        self.metrics = Chore(self._metrics_writer())
        self.chores = [Chore(self._save), self.metrics]
        for chore in self.chores:  # a file that cannot be written is better found now
            chore.do(watcher.lines)
        is_live = sys.stdout.isatty() and not outputs.as_json
        self.view = LiveView(watcher) if is_live else Events(watcher, outputs.every)

    def _save(self) -> None:
        if self.outputs.state is not None:
            state.save(self.outputs.state, self.watcher, self.place)

    def _metrics_writer(self) -> Callable[[], None]:
        if self.outputs.prometheus is None:
            return lambda: None
        from streamgain._cli.watch.metrics import Metrics

        return Metrics(self.watcher, self.outputs.prometheus).write

    def follow(self, signals: list[int]) -> None:
        try:
            self._read(signals)
            self.metrics.do(self.watcher.lines)
            if not signals:
                self._count_open_line()
        finally:
            self.view.close()

    def _read(self, signals: list[int]) -> None:
        feed, place = self.feed, self.place
        with progress("lines", isinstance(feed, Log) and not sys.stdout.isatty()) as show:
            try:
                self._deliver()
                if isinstance(feed, Log) and not feed.resumed and place.unfinished:
                    self._take(place.unfinished.encode("latin-1"))
                    self._take(b"")
                    place.unfinished = ""
                while not signals and not feed.has_ended:
                    if (data := feed.read()) is not None:
                        self._take(data)
                        show(self.watcher.lines - self.faults.first_line, feed.share_done())
                    self._mark_place()
                    self._deliver()
                    self.view.tick()
                    for chore in self.chores:
                        chore.tick(self.watcher.lines)
            finally:
                if self.is_whole:
                    self._save()

    def _take(self, data: bytes) -> None:
        watcher, malformed = self.watcher, self.faults.malformed
        records = self.reader.read(data)
        watcher.check(records)
        self.is_whole = False
        alarms = (self.trace if self.outputs.plot else watcher).take(records)
        watcher.lines = self.reader.lines.count
        watcher.malformed += self.faults.malformed - malformed
        news = [alarm for alarm in alarms if alarm.change.detected_at != self.place.announced]
        self.place.undelivered += [change_event(watcher, alarm) for alarm in news]
        self.is_whole = True

    def _mark_place(self) -> None:
        self.place.header, lines = self.reader.header(), self.reader.lines
        self.place.last_time = self.reader.last_time
        if isinstance(self.feed, Log):
            self.place.bookmark = self.feed.bookmark()
            self.place.unfinished = (
                lines.unfinished.decode("latin-1") if self.feed.has_ended else ""
            )

    def _deliver(self) -> None:
        while self.place.undelivered:
            self.view.show_change(self.place.undelivered[0])
            self.trace.changes.append(self.place.undelivered.pop(0))
            self.delivered += 1

    def _count_open_line(self) -> None:
        """A file's last line counts in this run, though the state is saved without it."""
        if isinstance(self.feed, Pipe):
            self._take(self.place.unfinished.encode("latin-1"))
        self._take(b"")
        is_alarm = bool(self.place.undelivered)
        self._deliver()
        if self.outputs.state is None:  # else the next run's counters would start lower
            self.metrics.do(self.watcher.lines)
        elif is_alarm:
            watcher, place = state.load(self.outputs.state)
            place.announced = self.watcher.lines - 1
            state.save(self.outputs.state, watcher, place)


def run(
    file: Path | None, options: dict[str, Any], reference: Path | None, outputs: Outputs
) -> int:
    """Return the exit status."""
    if sys.stdout is None:
        raise UserError("standard output is closed, so no change could be reported")
    check_chart_path(outputs.plot)
    with state.locked(outputs.state):
        watcher, place = _resume(outputs.state, as_given(options), reference)
        signals = _catch_signals()
        gc.set_threshold(100_000)  # a batch's many tuples are never garbage in cycles
        watch = Run(watcher, place, open_feed(file, place.bookmark), outputs)
        try:
            watch.follow(signals)
        except BrokenPipeError:
            discard_output()
            return BROKEN_PIPE
    if outputs.plot is not None:
        watch.trace.draw(outputs.plot)
    _check_input(watch)
    return 128 + signals[0] if signals else int(outputs.fail_on_change and watch.delivered > 0)


def _check_input(watch: Run) -> None:
    """A field that no line has had is a slip. Once there have been labels, it is a change."""
    has_labels = any(segment.monitor.n for segment in watch.watcher.segments.values())
    is_new = not (has_labels and watch.faults.first_line)
    if is_new and watch.reader.fields is not None:
        watch.reader.check_fields()
    if watch.faults.malformed and not has_labels:
        raise UserError("no line of this run could be used")


def _resume(
    path: Path | None, given: dict[str, Any], reference: Path | None
) -> tuple[Watcher, Place]:
    if path is None or not path.exists():
        settings = Settings(**given)
        return Watcher(
            settings, None if reference is None else read_reference(reference, settings)
        ), Place()
    watcher, place = state.load(path)
    for name, saved in asdict(watcher.settings).items():
        if given.get(name, saved) != saved:
            option = f"--{name.replace('_', '-')}"
            was = f"without {option}" if saved is None else f"with {option} {saved}"
            raise UserError(
                f"{path} was saved {was}, not with {given[name]}: move it away to start afresh"
            )
    if reference is not None and read_reference(reference, watcher.settings) != watcher.reference:
        raise UserError(
            f"{path} was not saved with these reference labels: "
            "leave out --reference, or move the state away to start afresh"
        )
    return watcher, place


def _catch_signals() -> list[int]:
    """A list that signals add to, so that the state is never saved half way through a batch."""
    signals: list[int] = []

    def catch(number: int, _: Any) -> None:
        signals.append(number)
        signal.signal(number, signal.SIG_DFL)  # a second one stops a watch whose output is blocked

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):  # nohup
            signal.signal(number, catch)
    return signals

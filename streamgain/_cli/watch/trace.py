"""The entropy of a stream at a bounded number of points, and its chart."""

from collections import deque
from pathlib import Path
from typing import Any

from streamgain._cli.chart import BLUE, RED, chart
from streamgain._cli.watch.events import Event
from streamgain._cli.watch.records import Records, moment_of
from streamgain._cli.watch.views import label_text, segment_text, shares_of, window_text
from streamgain._cli.watch.watcher import Alarm, Watcher

MOST_POINTS = 600
MOST_MARKED = 1000
MOST_NAMED = 12


class Trace:
    """Feeds a watcher, stopping to sample it. The samples thin out as the stream grows."""

    def __init__(self, watcher: Watcher) -> None:
        self.watcher = watcher
        self.points: list[tuple[Any, float]] = []
        self.latest: list[tuple[Any, float]] = []
        self.changes: deque[Event] = deque(maxlen=MOST_MARKED)
        self.step = self.until_sample = 1

    def take(self, records: Records) -> list[Alarm]:
        alarms, start = [], 0
        while start < len(records.lines):
            piece = records.part(slice(start, start + self.until_sample))
            alarms += self.watcher.take(piece)
            start += len(piece.lines)
            self.until_sample -= len(piece.lines)
            place = moment_of(piece.times[-1]) if piece.times else piece.lines[-1] + 1
            self.latest = [(place, self.watcher.recent.get())]
            if not self.until_sample:
                self._sample()
        return alarms

    def _sample(self) -> None:
        self.points += self.latest
        if len(self.points) == MOST_POINTS:
            self.points, self.step = self.points[1::2], 2 * self.step
        self.until_sample = self.step

    def draw(self, path: Path) -> None:
        from matplotlib.dates import ConciseDateFormatter

        points, settings = sorted(self.points + self.latest), self.watcher.settings
        with chart(path, 3.4) as axes:
            axes.plot([x for x, _ in points], [y for _, y in points], color=BLUE)
            for event in self.changes:
                self._draw_change(axes, event)
            highest = max([0.1, *(y for _, y in points)])
            axes.set(
                xlabel="UTC" if settings.time else "line", ylabel="bits", ylim=(0, 1.1 * highest)
            )
            timed = settings.time is not None and points
            locator = axes.xaxis.get_major_locator()
            axes.xaxis.set_major_formatter(ConciseDateFormatter(locator) if timed else "{x:,.0f}")
            title = f"Entropy of the last {window_text(settings.window)}, with changes in red"
            axes.set_title(title, loc="left")

    def _draw_change(self, axes: Any, event: Event) -> None:
        place = moment_of(event["started_time"]) if "started_time" in event else event["started_at"]
        axes.axvline(place, color=RED, linewidth=0.8, alpha=0.7, zorder=1)
        if len(self.changes) <= MOST_NAMED:
            before, after = shares_of(event, event["movers"][0])
            trend = f"{label_text(event['movers'][0])} {'up' if after > before else 'down'}"
            style = {"color": RED, "fontsize": 8, "rotation": 90, "ha": "right"}
            text = f"{segment_text(event)} {trend}".lstrip()
            axes.text(place, 0.02, text, transform=axes.get_xaxis_transform(), **style)

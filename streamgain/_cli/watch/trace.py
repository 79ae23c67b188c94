"""The entropy of a stream at a bounded number of points, and its chart."""

from collections import deque
from pathlib import Path
from typing import Any

from streamgain import Change
from streamgain._cli.chart import BLUE, RED, chart
from streamgain._cli.watch.views import label_text
from streamgain._cli.watch.watcher import Watcher

MOST_POINTS = 600
MOST_MARKED = 1000
MOST_NAMED = 12


class Trace:
    """Feeds a watcher, stopping to sample it. The samples thin out as the stream grows."""

    def __init__(self, watcher: Watcher) -> None:
        self.watcher = watcher
        self.points: list[tuple[int, float]] = []
        self.changes: deque[Change] = deque(maxlen=MOST_MARKED)
        self.step = self.until_sample = 1

    def take(self, labels: list[Any]) -> list[Change]:
        changes, start = [], 0
        while start < len(labels):
            piece = labels[start : start + self.until_sample]
            changes += self.watcher.take(piece)
            start += len(piece)
            self.until_sample -= len(piece)
            if not self.until_sample:
                self._sample()
        self.changes += changes
        return changes

    def _sample(self) -> None:
        self.points.append((self.watcher.position, self.watcher.recent.get()))
        if len(self.points) == MOST_POINTS:
            self.points, self.step = self.points[1::2], 2 * self.step
        self.until_sample = self.step

    def draw(self, path: Path) -> None:
        self._sample()
        with chart(path, 3.4) as axes:
            axes.plot(*zip(*self.points, strict=True), color=BLUE)
            for change in self.changes:
                axes.axvline(change.started_at, color=RED, linewidth=0.8, alpha=0.7, zorder=1)
                if len(self.changes) <= MOST_NAMED:
                    mover = change.movers[0]
                    trend = (
                        "up" if change.after.get(mover, 0) > change.before.get(mover, 0) else "down"
                    )
                    style = {"color": RED, "fontsize": 8, "rotation": 90, "ha": "right"}
                    text = f"{label_text(mover)} {trend}"
                    axes.text(
                        change.started_at, 0.02, text, transform=axes.get_xaxis_transform(), **style
                    )
            axes.set(
                xlabel="line", ylabel="bits", ylim=(0, 1.1 * max(0.1, *(y for _, y in self.points)))
            )
            axes.xaxis.set_major_formatter("{x:,.0f}")
            window = self.watcher.settings["window"]
            axes.set_title(
                f"Entropy of the last {window:,} labels, with changes in red", loc="left"
            )

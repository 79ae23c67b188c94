"""A watch as its user sees it: JSON events, or a live view on a terminal."""

import json
import time
from collections import deque
from typing import Any

from streamgain._cli.text import printable
from streamgain._cli.watch.events import MISSING, Event, segment_summary, summary
from streamgain._cli.watch.records import Key, moment_of
from streamgain._cli.watch.watcher import Watcher

SPARKS = "▁▂▃▄▅▆▇█"
REFRESH_SECONDS = 0.1
MOST_LISTED = 8


class Events:
    """One JSON object a line: each change at once, and a summary now and then and at the end."""

    def __init__(self, watcher: Watcher, every: float) -> None:
        self.watcher, self.every = watcher, every
        self.shown_at, self.shown_lines = time.monotonic(), watcher.lines
        self.shown_sizes: dict[Key, int] = {}

    def show_change(self, event: Event) -> None:
        print(json.dumps(event), flush=True)

    def tick(self) -> None:
        now = time.monotonic()
        if now - self.shown_at >= self.every and self.watcher.lines > self.shown_lines:
            self.shown_at, self.shown_lines = now, self.watcher.lines
            self.show_summary()

    def show_summary(self) -> None:
        """Of each segment that has moved since its last one, and then of the whole."""
        for key, segment in self.watcher.segments.items():
            size = segment.monitor.n + segment.monitor.skipped
            if key and size != self.shown_sizes.get(key):
                self.shown_sizes[key] = size
                print(json.dumps(segment_summary(self.watcher, key)))
        print(json.dumps(summary(self.watcher)), flush=True)

    def close(self) -> None:
        self.show_summary()


class LiveView(Events):
    """The summary redrawn in place, with the changes scrolling by above it."""

    def __init__(self, watcher: Watcher) -> None:
        from rich.console import Console
        from rich.live import Live

        super().__init__(watcher, REFRESH_SECONDS)
        self.entropies: deque[float] = deque(maxlen=48)
        self.changed: dict[str, Event] = {}  # by segment, the latest last
        self.live = Live(
            console=Console(highlight=False, markup=False, emoji=False), auto_refresh=False
        )
        self.live.start()
        self.show_summary()

    def show_change(self, event: Event) -> None:
        where = f"change from {_place(event, 'started')}, found at {_place(event, 'detected')}"
        if segment := segment_text(event):
            self.changed.pop(segment, None)
            self.changed[segment], where = event, f"{segment}: {where}"
        self.live.console.print(f"{where} ({event['shift']:.3f} bits)", style="bold red")
        self.live.console.print("  " + ", ".join(_move(event, label) for label in event["movers"]))

    def show_summary(self) -> None:
        from rich.console import Group
        from rich.table import Table
        from rich.text import Text

        whole = summary(self.watcher)
        if whole["labels"]:
            self.entropies.append(whole["entropy"])
        highest = max([1.0, *self.entropies])
        sparkline = "".join(SPARKS[round(7 * value / highest)] for value in self.entropies)
        top = Table.grid(padding=(0, 2))
        for justify in ("left", "right", "left"):
            top.add_column(justify=justify)
        for label, share in whole["top"].items():
            top.add_row(
                Text(label_text(label)), f"{share:.1%}", Text("█" * round(30 * share), "blue")
            )
        names = ("labels", "segments", "changes", "skipped", "malformed")
        counts = "  ".join(f"{name} {whole[name]:,}" for name in names if name in whole)
        if whole.get("distance") is not None:
            counts += f"  distance {whole['distance']:.3f}"
        entropy = Text.assemble(
            (f"entropy {whole['entropy']:.3f} bits ", "bold"), (sparkline, "blue")
        )
        heading = Text(f"in the last {window_text(whole['window'])}:", "dim")
        self.live.update(Group(Text(counts), heading, entropy, top, *self._changed()), refresh=True)

    def _changed(self) -> list[Any]:
        from rich.text import Text

        rows = [
            Text.assemble(
                (segment, "red"),
                f"  {_place(event, 'started')}  {_move(event, event['movers'][0])}",
            )
            for segment, event in reversed(list(self.changed.items())[-MOST_LISTED:])
        ]
        return [
            Text(f"segments that changed in this run: {len(self.changed):,}", "dim"),
            *rows,
        ] * bool(rows)

    def close(self) -> None:
        self.show_summary()
        self.live.stop()


def label_text(label: str | None) -> str:
    return "(missing)" if label in (None, MISSING) else printable(str(label), 30)


def segment_text(event: Event) -> str:
    values = event.get("segment", {}).items()
    return " ".join(
        printable(f"{name}={'(missing)' if v is None else v}", 40) for name, v in values
    )


def window_text(window: int | str) -> str:
    return f"{window:,} labels" if isinstance(window, int) else window


def shares_of(event: Event, label: str | None) -> tuple[float, float]:
    key = MISSING if label is None else label
    return event["before"].get(key, 0), event["after"].get(key, 0)


def _move(event: Event, label: str | None) -> str:
    return "{} {:.1%} -> {:.1%}".format(label_text(label), *shares_of(event, label))


def _place(event: Event, end: str) -> str:
    if f"{end}_time" not in event:
        return f"line {event[f'{end}_at'] + 1:,}"
    return f"{moment_of(event[f'{end}_time']):%Y-%m-%d %H:%M:%S} UTC"

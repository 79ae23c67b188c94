"""A watch as its user sees it: JSON events, or a live view on a terminal."""

import json
import time
from collections import deque
from typing import Any

from streamgain import OTHER, Change
from streamgain._cli.text import printable
from streamgain._cli.watch.watcher import Watcher

SPARKS = "▁▂▃▄▅▆▇█"
REFRESH_SECONDS = 0.1


class Events:
    """One JSON object a line: each change at once, and a summary now and then and at the end."""

    def __init__(self, watcher: Watcher, every: float) -> None:
        self.watcher, self.every = watcher, every
        self.shown_at, self.shown_position = time.monotonic(), watcher.position

    def show_change(self, change: Change) -> None:
        event: dict[str, Any] = {
            "event": "change",
            **{k: v for k, v in change._asdict().items() if v is not None},
        }
        for side in ("before", "after"):
            event[side] = {_json_label(label): share for label, share in event[side].items()}
        event["movers"] = list(map(_json_label, change.movers))
        print(json.dumps(event), flush=True)

    def tick(self) -> None:
        now = time.monotonic()
        if now - self.shown_at >= self.every and self.watcher.position > self.shown_position:
            self.shown_at, self.shown_position = now, self.watcher.position
            self.show_summary()

    def show_summary(self) -> None:
        print(json.dumps(self.watcher.summary()), flush=True)

    def close(self) -> None:
        self.show_summary()


class LiveView(Events):
    """The summary redrawn in place, with the changes scrolling by above it."""

    def __init__(self, watcher: Watcher) -> None:
        from rich.console import Console
        from rich.live import Live

        super().__init__(watcher, REFRESH_SECONDS)
        self.entropies: deque[float] = deque(maxlen=48)
        self.live = Live(
            console=Console(highlight=False, markup=False, emoji=False), auto_refresh=False
        )
        self.live.start()
        self.show_summary()

    def show_change(self, change: Change) -> None:
        moves = ", ".join(
            f"{label_text(label)} {change.before.get(label, 0):.1%} -> "
            f"{change.after.get(label, 0):.1%}"
            for label in change.movers
        )
        where = f"change from line {change.started_at + 1:,}, found at {change.detected_at + 1:,}"
        self.live.console.print(f"{where} ({change.shift:.3f} bits)", style="bold red")
        self.live.console.print(f"  {moves}")

    def show_summary(self) -> None:
        from rich.console import Group
        from rich.table import Table
        from rich.text import Text

        summary = self.watcher.summary()
        if summary["labels"]:
            self.entropies.append(summary["entropy"])
        highest = max([1.0, *self.entropies])
        sparkline = "".join(SPARKS[round(7 * value / highest)] for value in self.entropies)
        top = Table.grid(padding=(0, 2))
        for justify in ("left", "right", "left"):
            top.add_column(justify=justify)
        for label, share in summary["top"].items():
            top.add_row(
                Text(label_text(label)), f"{share:.1%}", Text("█" * round(30 * share), "blue")
            )
        counts = "  ".join(
            f"{k} {summary[k]:,}" for k in ("labels", "changes", "skipped", "malformed")
        )
        entropy = Text.assemble(
            (f"entropy {summary['entropy']:.3f} bits ", "bold"), (sparkline, "blue")
        )
        heading = Text(f"in the last {summary['window']:,} lines:", "dim")
        self.live.update(Group(Text(counts), heading, entropy, top), refresh=True)

    def close(self) -> None:
        self.show_summary()
        self.live.stop()


def label_text(label: Any) -> str:
    return "(missing)" if label is None else printable(str(_json_label(label)), 30)


def _json_label(label: Any) -> Any:
    """As a key, JSON writes None as null. So the text null gets quotes."""
    return "(rare labels)" if label is OTHER else '"null"' if label == "null" else label

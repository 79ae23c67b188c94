"""A watch as a file for the node exporter's textfile collector."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from prometheus_client import write_to_textfile
from prometheus_client.core import CounterMetricFamily as Counter
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.core import Metric

from streamgain._cli.text import UserError
from streamgain._cli.watch.watcher import Segment, Watcher

BY_SEGMENT: list[tuple[Any, str, str, Callable[[Segment], float | None]]] = [
    (Counter, "labels", "Labels that were present.", lambda s: s.monitor.n),
    (Counter, "missing", "Labels that were absent or null.", lambda s: s.monitor.skipped),
    (Counter, "changes", "Changes found.", lambda s: s.changes),
    (Gauge, "entropy", "Of the labels in the window, in bits.", lambda s: s.recent.get()),
    (Gauge, "distance", "From the reference, in bits.", lambda s: s.monitor.distance),
    (Gauge, "last_label_timestamp_seconds", "When the last label came.", lambda s: s.last_seen),
]


class Metrics:
    """The watched labels are never Prometheus labels, so the segments bound the series."""

    def __init__(self, watcher: Watcher, path: Path) -> None:
        self.watcher, self.path = watcher, path
        self.names = list(map(_label_name, watcher.settings.by_names()))
        if len(set(self.names)) < len(self.names):
            raise UserError(
                f"--prometheus: two of the --by fields would share a name in {self.names}"
            )

    def collect(self) -> Iterator[Metric]:
        for kind, name, meaning, read in BY_SEGMENT:
            family = kind(f"streamgain_{name}", meaning, labels=self.names)
            for key, segment in self.watcher.segments.items():
                if (value := read(segment)) is not None:
                    family.add_metric([part or "" for part in key], value)
            if family.samples:
                yield family
        yield Counter(
            "streamgain_malformed", "Lines that could not be read.", self.watcher.malformed
        )

    def write(self) -> None:
        try:
            write_to_textfile(str(self.path), self)
        except OSError as error:
            raise UserError(f"cannot write {self.path}: {error.strerror}") from error


def _label_name(field: str) -> str:
    name = re.sub(r"[^a-zA-Z0-9_]", "_", field)
    return name if re.match(r"_?[a-zA-Z]", name) else f"field_{name}"

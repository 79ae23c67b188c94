"""The labels that each segment should have, from a file of the input's form."""

from collections import Counter
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any

from streamgain._cli.text import UserError
from streamgain._cli.watch.feed import open_feed
from streamgain._cli.watch.lines import Faults
from streamgain._cli.watch.records import Key, Reader
from streamgain._cli.watch.settings import Settings
from streamgain._cli.watch.watcher import Reference, Watcher, check_segments

MAX_COUNTS = 1_000_000


def read_reference(path: Path, settings: Settings) -> Reference:
    """The file need not have times, unless a pattern asks for them."""
    feed, counts = open_feed(path, None), Counter[Any]()
    reader = Reader(settings if settings.match else replace(settings, time=None), Faults(str(path)))
    keys: set[Key] = set()
    trial = Watcher(settings)
    while not feed.has_ended:
        data = feed.read()
        if data is not None or feed.has_ended:
            records = reader.read(data or b"")
            check_segments(keys, records.keys or [], settings)
            trial.check(records)
            keys.update(records.keys or [])
            counts.update(zip(records.keys or repeat(()), records.labels, strict=False))
        if len(counts) > MAX_COUNTS:
            raise UserError(f"--reference: {path} has over {MAX_COUNTS:,} distinct labels")
    reader.check_fields()
    if not counts:
        raise UserError(f"--reference: {path} has no labels")
    reference: Reference = {}
    for (key, label), count in counts.items():
        reference.setdefault(key, {})[label] = count
    return reference

"""Bytes as records: a label, and where they are asked for a segment and a time."""

import json
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import compress, repeat
from operator import is_, sub
from typing import Any, NamedTuple

from streamgain._cli.text import UserError
from streamgain._cli.watch.fields import Pattern, Structured
from streamgain._cli.watch.lines import Faults, Lines
from streamgain._cli.watch.settings import Settings
from streamgain._temporal import EPOCH, ZONED_EPOCH

MAX_LABEL = 1000  # characters; so too for a segment's value
LATEST = 1e11  # seconds; a larger number counts thousandths, millionths or billionths

Key = tuple[str | None, ...]  # a segment's value of each --by field


class Records(NamedTuple):
    """Columns of equal length. Those of options that are not in use are None."""

    lines: list[int]
    labels: list[str | None]
    keys: list[Key] | None = None
    times: list[Any] | None = None  # as they were written
    seconds: list[float] | None = None

    def part(self, rows: slice) -> "Records":
        columns: Any = (column and column[rows] for column in self)
        return Records(*columns)


class Reader:
    def __init__(
        self, settings: Settings, faults: Faults, header: str | None = None, last_time: Any = None
    ) -> None:
        self.settings, self.faults, self.lines = settings, faults, Lines(faults)
        self.names: list[Any] = [settings.field, *settings.by_names()]
        self.names += [] if settings.time is None else [settings.time]
        self.fields: Pattern | Structured | None = None
        self.seen = [False] * len(self.names)  # whether any line had a value for each
        self.last_time, self.records = last_time, 0
        if settings.match is not None:
            self.fields = Pattern(settings.match, self.names)
        elif settings.field is not None:
            self.fields = Structured(self.names, faults, header)
        elif len(self.names) > 1:
            raise UserError("--by and --time need --field or --match, to say which is the label")

    def header(self) -> str | None:
        return self.fields.header if isinstance(self.fields, Structured) else None

    def read(self, data: bytes) -> Records:
        """Of the lines that this data finishes. No data means the end of a file."""
        first, texts = self.lines.count, self.lines.finished_by(data)
        if self.fields is not None:
            numbers, columns = self.fields.read(texts, first)
        else:
            texts = list(map(str.strip, texts))
            numbers, columns = list(compress(range(first, self.lines.count), texts)), [texts]
            columns = columns if len(numbers) == len(texts) else [list(filter(None, texts))]
        if not data and isinstance(self.fields, Structured):
            self.fields.begin_file()
        self.seen = [
            seen or any(v is not None for v in c)
            for seen, c in zip(self.seen, columns, strict=True)
        ]
        self.records += len(numbers)
        faults: dict[int, str] = {}
        times = [] if self.settings.time is None else self._times(columns.pop(), numbers, faults)
        labels, *by = [
            self._texts(*named, faults) for named in zip(columns, self.names, strict=False)
        ]
        by = [[value or None for value in column] if "" in column else column for column in by]
        keys = list(zip(*by, strict=True))
        records = Records(numbers, labels, keys if by else None, *times)
        if not faults:
            return records
        for row in sorted(faults):
            self.faults.refuse(numbers[row], faults[row])
        kept = [row not in faults for row in range(len(numbers))]
        parts: Any = (column and list(compress(column, kept)) for column in records)
        return Records(*parts)

    def _texts(self, values: list[Any], name: str | None, faults: dict[int, str]) -> list[Any]:
        """The JSON values 200 and "200" are one label."""
        distinct = _distinct_texts(values)
        if distinct is None:
            for row, value in enumerate(values):
                if type(value) is int or type(value) is float:
                    values[row] = repr(value) if value == value else None
                elif type(value) is bool:
                    values[row] = "true" if value else "false"
                elif isinstance(value, (list, dict)):
                    values[row], faults[row] = None, f"has a {name!r} that is not a single value"
        for text in distinct or set(values):
            if text is not None and (fault := _fault_of(text)):
                what = "has a label" if name is None else f"has a {name!r}"
                faults |= {row: f"{what} {fault}" for row, v in enumerate(values) if v == text}
        return values

    def _times(self, times: list[Any], numbers: list[int], faults: dict[int, str]) -> list[Any]:
        """A label is not lost for want of a time: it gets that of the line before."""
        seconds: list[Any] = _all_iso(times) or list(map(_seconds, times))
        for row in compress(range(len(times)), map(is_, seconds, repeat(None))):
            fault = (
                f"has {json.dumps(times[row])[:40]} for a time, not ISO 8601 or a count since 1970"
            )
            known = (
                (times[row - 1], seconds[row - 1])
                if row
                else (self.last_time, _seconds(self.last_time))
            )
            if known[1] is None:
                faults[row] = fault
            else:
                times[row], seconds[row] = known
                self.faults.report(numbers[row], f"{fault}, and gets that of the line before")
        if seconds and seconds[-1] is not None:
            self.last_time = times[-1]
        return [times, seconds]

    def check_fields(self) -> None:
        """At the end of an input that has given no label, or no value for some field."""
        unmatched = self.settings.match and self.lines.count > self.faults.first_line
        if (self.records or self.faults.malformed or unmatched) and not all(self.seen):
            name = self.names[self.seen.index(False)]
            lacked = "a match" if self.settings.match else "a label"
            raise UserError(
                f"no line of {self.faults.place} had {f'a field {name!r}' if name else lacked}"
            )


def _distinct_texts(values: list[Any]) -> set[str | None] | None:
    """None if some value is neither text nor missing."""
    try:
        distinct = set(values)
    except TypeError:
        return None
    return None if set(map(type, distinct)) - {str, type(None)} else distinct


def _fault_of(text: str) -> str | None:
    if len(text) > MAX_LABEL:
        return f"of over {MAX_LABEL:,} characters"
    return (
        None
        if text.isascii() or text.encode(errors="replace").decode() == text
        else "that is not Unicode"
    )


def _all_iso(times: list[Any]) -> list[float] | None:
    """`_seconds` of each at a third of the cost, if all are ISO 8601 and alike."""
    try:
        moments = list(map(datetime.fromisoformat, times))
        spans = map(sub, moments, repeat(ZONED_EPOCH if moments[0].tzinfo else EPOCH))
        return list(map(timedelta.total_seconds, spans)) if "-" in times[0] else None
    except (ValueError, TypeError, IndexError):
        return None


def _seconds(time: Any) -> float | None:
    """A time with no offset is taken as UTC."""
    try:
        if type(time) is str and not time[:10].replace(".", "").isdigit():
            moment = _of_a_web_log(time) if "/" in time else datetime.fromisoformat(time)
            return (moment - (ZONED_EPOCH if moment.tzinfo else EPOCH)).total_seconds()
        seconds = float(time)
    except (ValueError, TypeError, OverflowError):
        return None
    for unit in (1, 1e3, 1e6, 1e9) if type(time) is not bool else ():
        if 0 <= seconds / unit < LATEST:
            return seconds / unit
    return None


@lru_cache(64)
def _of_a_web_log(time: str) -> datetime:
    return datetime.strptime(time, "%d/%b/%Y:%H:%M:%S %z")


def moment_of(time: Any) -> datetime:
    """Of a time that has been read."""
    return ZONED_EPOCH + timedelta(seconds=min(max(_seconds(time) or 0.0, -6e10), 2.5e11))

"""Bytes as labels, one a line. A blank or malformed line is a missing label."""

import json
from typing import Any

from streamgain._cli.text import note

MAX_LINE_BYTES = 1_000_000
READ_BYTES = 1 << 18  # under MAX_LINE_BYTES, so only a line that spans reads can be too long
MOST_REPORTED = 10


class Lines:
    """Holds at most one unfinished line."""

    def __init__(self, field: str | None) -> None:
        self.field = field
        self.unfinished = bytearray()
        self.unfinished_bytes = 0  # those too that were dropped for its length
        self.count = 0
        self.malformed = 0

    def labels(self, data: bytes) -> list[Any]:
        """Of the lines that this data finishes. No data means the end of the input."""
        if not data and self.unfinished_bytes:
            data = b"\n"
        rest_of_first, newline, data = data.partition(b"\n")
        self._extend(rest_of_first)
        if not newline:
            return []
        middle, newline, start_of_next = data.rpartition(b"\n")
        if self.unfinished_bytes > MAX_LINE_BYTES:
            labels = [self._refuse(f"is over {MAX_LINE_BYTES:,} bytes")]
        else:
            labels = self._parse(bytes(self.unfinished).removeprefix(b"\xef\xbb\xbf"))
        labels += self._parse(middle) if newline else []
        self.unfinished_bytes = 0
        self.unfinished.clear()
        self._extend(start_of_next)
        return labels

    def _extend(self, data: bytes) -> None:
        self.unfinished_bytes += len(data)
        if self.unfinished_bytes <= MAX_LINE_BYTES:
            self.unfinished += data

    def _parse(self, data: bytes) -> list[Any]:
        if b"\r" in data:
            data = data.removesuffix(b"\r").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if self.field is None and b"\0" not in data:
            try:
                labels = [line.strip() or None for line in data.decode().split("\n")]
            except UnicodeDecodeError:
                pass  # the slow way finds the line
            else:
                self.count += len(labels)
                return labels
        return [self._label(line) for line in data.split(b"\n")]

    def _label(self, line: bytes) -> Any:
        try:
            text = line.decode().strip()
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            return self._refuse("is not UTF-8 text (iconv can convert it)")
        label: Any = text or None
        if label and self.field is not None:
            try:
                label = json.loads(text).get(self.field)
            except (ValueError, AttributeError, RecursionError):
                return self._refuse("is not a JSON object")
            if isinstance(label, (list, dict)):
                return self._refuse(f"has a {self.field!r} that is not a single value")
        self.count += 1
        if label is None or label != label:
            return None
        return label if isinstance(label, str) else json.dumps(label)

    def _refuse(self, fault: str) -> Any:
        self.count += 1
        self.malformed += 1
        if self.malformed <= MOST_REPORTED:
            more = "; further ones are only counted" if self.malformed == MOST_REPORTED else ""
            note(f"line {self.count:,} of this run {fault}, and is skipped{more}")
        return None

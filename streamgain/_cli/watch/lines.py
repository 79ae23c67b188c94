"""Bytes as lines of text, and the count of those that are malformed."""

from streamgain._cli.text import note

MAX_LINE_BYTES = 1_000_000
READ_BYTES = 1 << 18  # under MAX_LINE_BYTES, so only a line that spans reads can be too long
MOST_REPORTED = 10


class Faults:
    """Counts malformed lines, and reports the first few."""

    def __init__(self, place: str, first_line: int = 0) -> None:
        self.place, self.first_line = place, first_line
        self.malformed = self.reported = 0

    def refuse(self, line: int, fault: str) -> None:
        self.malformed += 1
        self.report(line, f"{fault}, and is skipped")

    def report(self, line: int, fault: str) -> None:
        self.reported += 1
        if self.reported <= MOST_REPORTED:
            more = "; further faults are not reported" if self.reported == MOST_REPORTED else ""
            note(f"line {line - self.first_line + 1:,} of {self.place} {fault}{more}")


class Lines:
    """Holds at most one unfinished line. `count` numbers the next one."""

    def __init__(self, faults: Faults) -> None:
        self.faults, self.count = faults, faults.first_line
        self.unfinished = bytearray()
        self.unfinished_bytes = 0  # those too that were dropped for its length

    def finished_by(self, data: bytes) -> list[str]:
        """Not yet trimmed, and blank if malformed. No data means the end of a file."""
        if not data and self.unfinished_bytes:
            data = b"\n"
        rest_of_first, newline, data = data.partition(b"\n")
        self._extend(rest_of_first)
        if not newline:
            return []
        middle, newline, start_of_next = data.rpartition(b"\n")
        if self.unfinished_bytes > MAX_LINE_BYTES:
            self.faults.refuse(self.count, f"is over {MAX_LINE_BYTES:,} bytes")
            self.unfinished.clear()
        texts = self._decode(bytes(self.unfinished).removeprefix(b"\xef\xbb\xbf"))
        texts += self._decode(middle) if newline else []
        self.unfinished_bytes = 0
        self.unfinished.clear()
        self._extend(start_of_next)
        return texts

    def _extend(self, data: bytes) -> None:
        self.unfinished_bytes += len(data)
        if self.unfinished_bytes <= MAX_LINE_BYTES:
            self.unfinished += data

    def _decode(self, data: bytes) -> list[str]:
        if b"\r" in data:
            data = data.removesuffix(b"\r").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        text = _text(data)
        if text is not None:
            texts = text.split("\n")
        else:
            texts = []
            for line in map(_text, data.split(b"\n")):
                if line is None:
                    fault = "is not UTF-8 text (iconv can convert it)"
                    self.faults.refuse(self.count + len(texts), fault)
                texts.append(line or "")
        self.count += len(texts)
        return texts


def _text(data: bytes) -> str | None:
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None

"""The named fields of lines: of JSON, of a table with a header, or of a pattern's groups."""

import csv
import json
import re
import sys
from itertools import compress, repeat
from operator import attrgetter
from typing import Any

import msgspec

from streamgain._cli.text import DELIMITERS, UserError
from streamgain._cli.watch.lines import Faults

# The numbers of the lines that are not passed over, and a list of values for each field.
Found = tuple[list[int], list[list[Any]]]


class Pattern:
    def __init__(self, pattern: str, names: list[Any]) -> None:
        """The first of the `names` is the label's, and may be None."""
        try:
            self.pattern = re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise UserError(f"--match: {error}") from None
        groups = self.pattern.groupindex
        if absent := [name for name in names if name is not None and name not in groups]:
            raise UserError(f"--match has no group named {absent[0]!r}: write (?P<{absent[0]}>...)")
        others = [groups[name] for name in names[1:]]
        free = [group for group in range(1, self.pattern.groups + 1) if group not in others]
        if names[0] is None and others and not free:
            raise UserError(
                "--match needs a group for the label, besides those for --by and --time"
            )
        self.groups = [groups[names[0]] if names[0] else min(free, default=0), *others]

    def read(self, texts: list[str], first: int) -> Found:
        matches = list(map(self.pattern.search, texts))
        numbers = [first + at for at, match in enumerate(matches) if match and texts[at]]
        found: list[Any] = [matches[number - first] for number in numbers]
        return numbers, [[match[group] or None for match in found] for group in self.groups]


class Structured:
    """JSON Lines, unless a line that names all the fields shows that it is a table."""

    def __init__(self, names: list[str], faults: Faults, header: str | None) -> None:
        self.names, self.faults = names, faults
        self.header: str | None = None
        if odd := [name for name in names if re.search(r'["\\\x00-\x1f]', name)]:
            raise UserError(
                f"a field's name may not hold a quote or a backslash, as {odd[0]!r} does"
            )
        self.shape = _shape([path for name in names for path in ([name], name.split("."))])
        self.decode = msgspec.json.Decoder(self.shape).decode
        if header is not None:
            self._take_header(header)
        self.begin_file()

    def begin_file(self) -> None:
        self.at_top = True

    def read(self, texts: list[str], first: int) -> Found:
        numbers = list(compress(range(first, first + len(texts)), map(str.strip, texts)))
        start = 0
        while self.at_top and start < len(numbers):
            text = texts[numbers[start] - first]
            if text.lstrip().startswith("{") and (self.header is None or self._leniently(text)):
                self.at_top, self.header = False, None
            elif self._take_header(text):
                self.at_top, start = False, start + 1
            elif self.header is not None:
                self.at_top = False
            else:
                self.faults.refuse(
                    numbers[start], "is not a JSON object, nor a header with the fields"
                )
                start += 1
        numbers = numbers[start:]
        texts = texts if len(numbers) == len(texts) else [texts[n - first] for n in numbers]
        return self._objects(texts, numbers) if self.header is None else self._rows(texts, numbers)

    def _objects(self, texts: list[str], numbers: list[int]) -> Found:
        try:
            objects = list(map(self.decode, texts))
        except (ValueError, RecursionError):
            objects = list(map(self._leniently, texts))
            kept = [value is not None for value in objects]
            numbers, objects = self._only(kept, numbers, objects, "is not a JSON object")
        return numbers, [_values(objects, name) for name in self.names]

    def _leniently(self, text: str) -> Any:
        try:
            return self.decode(text)
        except (ValueError, RecursionError):
            try:  # Python writes NaN, which is not JSON
                return msgspec.convert(json.loads(text), self.shape)
            except (ValueError, RecursionError):
                return None

    def _take_header(self, text: str) -> bool:
        wanted = [name.casefold() for name in self.names]
        for delimiter in sorted(DELIMITERS, key=text.count, reverse=True):
            fields = [field.casefold() for field in _fields(text, delimiter)]
            if set(wanted) <= set(fields):
                self.header, self.delimiter, self.width = text, delimiter, len(fields)
                self.places = list(map(fields.index, wanted))
                return True
        return False

    def _rows(self, texts: list[str], numbers: list[int]) -> Found:
        rows = [_fields(text, self.delimiter) for text in texts]
        # Empty rows and repeats of the header are passed over.
        kept = [any(row) and text != self.header for row, text in zip(rows, texts, strict=True)]
        numbers, rows = self._only(kept, numbers, rows, None)
        kept = [len(row) >= self.width and not any(row[self.width :]) for row in rows]
        numbers, rows = self._only(kept, numbers, rows, f"does not have {self.width} fields")
        return numbers, [[row[place] or None for row in rows] for place in self.places]

    def _only(
        self, kept: list[bool], numbers: list[int], items: list[Any], fault: str | None
    ) -> tuple[list[int], list[Any]]:
        if all(kept):
            return numbers, items
        for number, keep in zip(numbers, kept, strict=True):
            if fault and not keep:
                self.faults.refuse(number, fault)
        return list(compress(numbers, kept)), list(compress(items, kept))


def _shape(paths: list[list[str]]) -> Any:
    """A type that takes only these keys of an object, so that the parser may skip the rest."""
    fields: list[Any] = []
    for key in dict.fromkeys(path[0] for path in paths):
        inner = [path[1:] for path in paths if path[0] == key]
        kind = _shape(inner) | str | float | bool | list | None if all(inner) else Any
        fields.append((_attribute(key), kind, msgspec.field(default=None, name=key)))
    return msgspec.defstruct("Line", fields, gc=False)


def _attribute(key: str) -> str:
    return sys.intern(f"key_{key.encode(errors='replace').hex()}")


def _values(objects: list[Any], name: str) -> list[Any]:
    """A key may hold dots itself; if there is none such, the name is a path."""
    values = list(map(attrgetter(_attribute(name)), objects))
    if "." not in name:
        return values
    nested = objects
    for key in name.split("."):
        nested = list(map(getattr, nested, repeat(_attribute(key)), repeat(None)))
    if values.count(None) == len(values):
        return nested
    return [inner if value is None else value for value, inner in zip(values, nested, strict=True)]


def _fields(text: str, delimiter: str) -> list[str]:
    if '"' not in text:
        fields = text.split(delimiter)
        return [field.strip() for field in fields] if " " in text else fields
    csv.field_size_limit(len(text) + 1)
    return [
        field.strip()
        for field in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    ]

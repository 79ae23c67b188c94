"""Columns of text as numbers, dates or categories, refusing what is ambiguous."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from streamgain._cli.rank.dates import Spelling, spellings_of, typed_micros
from streamgain._cli.rank.options import RankOptions
from streamgain._cli.text import UserError, note

MISSING_NUMBERS = ("", "?", "na", "n/a", "#n/a", "nan", "null", "none")
# Such as 1,5 or 1,234.50 or $3 or 12%: numbers to a reader, but not to be guessed at.
DRESSED_NUMBER = re.compile(
    r"[-+\u2212(]?[$€£]?\s?-?(\d+|\d{1,3}([,.'\s]\d{3})+)?([.,]\d+)?(?<=\d)([eE][-+]?\d+)?\s?[%€)-]?"
)
MEASUREMENT = re.compile(
    r"(?:(?P<before>\D{1,4}?)(?=-?\d+[.,]\d))?-?\d+([.,]\d+)?"
    r"(?(before)|\s?(?P<after>(°|[^\W\d_])\S{0,7}))"
)
SAMPLE_ROWS = 500
MAX_VALUES = 100_000


class ColumnProblem(UserError):
    """What keeps one column from being scored."""


class Converter:
    """Converts one column batch by batch. Its first values decide what kind it is."""

    def __init__(
        self, name: str, options: RankOptions, nominal: bool, is_text: bool = False
    ) -> None:
        """A column that is declared to be text may still hold dates, but not numbers."""
        self.name, self.options, self.nominal, self.is_text = name, options, nominal, is_text
        self.problem: str | None = None
        self.spelling: Spelling | None = None
        self.example: Any = None  # if the numbers stand for dates or times
        mark = re.escape(options.decimal)
        self.number = rf"(?i)^[-+]?((\d+({mark}\d*)?|{mark}\d+)(e[-+]?\d+)?|inf|infinity)$"
        self.numeric: bool | None = False if nominal else None
        self.untidy = options.decimal != "."
        self.rows = 0
        self.sample: Counter[str] = Counter()
        self.values: Any = pa.array([], pa.string())

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except ColumnProblem as problem:
            self.problem = str(problem)

    def convert(self, column: Any) -> Any:
        """An Arrow array of floats or of categories, with nulls for what is missing."""
        if pa.types.is_temporal(column.type):
            column, self.example = typed_micros(column)
        if pa.types.is_floating(column.type):
            return column
        if not self.nominal and not self.numeric:
            self._take_sample(column)
        if self.numeric is None and self.sample:
            self._decide()
        if self.spelling is not None:
            converted = self._moments(column, self.spelling)
        else:
            converted = self._categories(column) if self.numeric is False else self._numbers(column)
        self.rows += len(column)
        return converted

    def _decide(self) -> None:
        spellings = spellings_of(list(self.sample), self.options.date_format)
        if spellings is None:
            self.numeric = not self.is_text and self._sample_is_numeric()
            self._check_for_units()
        elif len(spellings) == 1:
            self.numeric, self.spelling, self.example = True, spellings[0], spellings[0].example
        else:
            forms = " or ".join(repr(spelling.form) for spelling in spellings)
            fault = (
                "which may have the day or the month first"
                if forms
                else "not all in one known spelling"
            )
            raise ColumnProblem(
                f"column {self.name!r} has dates such as {next(iter(self.sample))!r}, {fault}: "
                f"pass --date-format {forms or 'with their format'}, or list it in --nominal"
            )

    def _moments(self, column: Any, spelling: Spelling) -> Any:
        texts = _tidied(column)
        micros = spelling.micros(texts)
        stray = pc.index(pc.and_(micros.is_null(), texts.is_valid()), True).as_py()
        if stray >= 0:
            raise ColumnProblem(
                f"column {self.name!r} holds dates or times, but has "
                f"{texts[stray].as_py()[:80]!r} in data row {self.rows + stray + 1:,}: "
                "spell it like the others, or list the column in --nominal"
            )
        return micros

    def finish(self) -> None:
        """Check that a column taken for categories did not turn out to be something else."""
        odd = self.values.filter(pc.match_substring_regex(self.values, r"\n"))
        if len(odd):
            note(f"{self.name!r} has multi-line fields, such as {odd[0].as_py()[:60]!r}")
        if self.numeric is False and not (self.nominal or self.is_text):
            numbers, texts = self._split_sample()
            text = next(iter(texts))
            if self._sample_is_numeric():
                raise self._stray(text, "")
            if _mostly_numbers(numbers, texts):
                note(f"read {self.name!r} as categories: it mixes a few numbers with {text!r}")

    def has_own_name(self) -> bool:
        return bool(pc.index(self.values, self.name).as_py() >= 0)

    def _take_sample(self, column: Any) -> None:
        present = column.drop_null() if self.sample else _tidied(column).drop_null()
        if len(self.sample) < MAX_VALUES:
            values = (
                text.strip() for text in present[:: len(present) // SAMPLE_ROWS + 1].to_pylist()
            )
            self.sample.update(text for text in values if text.lower() not in MISSING_NUMBERS)

    def _split_sample(self) -> tuple[Counter[str], Counter[str]]:
        texts = Counter({t: n for t, n in self.sample.items() if not re.match(self.number, t)})
        return self.sample - texts, texts

    def _sample_is_numeric(self) -> bool:
        numbers, texts = self._split_sample()
        dressed = Counter({text: n for text, n in texts.items() if DRESSED_NUMBER.fullmatch(text)})
        numbers, texts = numbers + dressed, texts - dressed
        # Doors of 2, 3, 4 and "5more" are categories; one "oops" among numbers is a slip.
        is_scale = len(numbers) <= 10 and not dressed and min(texts.values(), default=0) >= 10
        if is_scale and 4 * texts.total() >= 0.8 * numbers.total():
            return False
        return _mostly_numbers(numbers, texts)

    def _check_for_units(self) -> None:
        """Refuse measurements such as 12 kg or USD 4.50, but not names such as user 12."""
        units = Counter(
            match.expand(r"\g<before> \g<after>")
            for text in self.sample
            if (match := MEASUREMENT.fullmatch(text))
        )
        may_have_units = not (self.numeric or self.is_text)
        if may_have_units and max(units.values(), default=0) > max(10, 0.8 * len(self.sample)):
            raise self._stray(next(filter(MEASUREMENT.fullmatch, self.sample)), "")

    def _numbers(self, column: Any) -> Any:
        if not self.untidy:
            try:
                return column.cast(pa.float64())
            except pa.ArrowInvalid:
                self.untidy = True
        texts = _tidied(column)
        stray = pc.index(pc.match_substring_regex(texts, self.number), False).as_py()
        if stray >= 0:
            raise self._stray(texts[stray].as_py(), f" in data row {self.rows + stray + 1:,}")
        return pc.replace_substring(pc.utf8_ltrim(texts, "+"), ",", ".").cast(pa.float64())

    def _stray(self, text: str, place: str) -> ColumnProblem:
        way_out = "write a number, or NA or nothing for a missing one"
        if DRESSED_NUMBER.fullmatch(text) or MEASUREMENT.fullmatch(text):
            way_out = "write plain numbers, with no units or thousands separators"
            if self.options.decimal == "." and re.fullmatch(r"[-+]?\d*,\d+([eE][-+]?\d+)?", text):
                way_out = f"pass --decimal , if that is a decimal comma, or {way_out}"
        return ColumnProblem(
            f"column {self.name!r} holds numbers, but has {text[:80]!r}{place}: {way_out}, "
            "or list the column in --nominal"
        )

    def _categories(self, column: Any) -> Any:
        encoded = column.dictionary_encode()
        values = self._as_categories(encoded.dictionary)
        known = len(self.values)
        self.values = pa.concat_arrays([self.values, values.drop_null()]).unique()
        if len(self.values) > known:
            self._check_values()
        if values.equals(encoded.dictionary):
            return encoded
        return values.dictionary_encode().take(encoded.indices)

    def _as_categories(self, values: Any) -> Any:
        values = pc.utf8_normalize(pc.utf8_trim_whitespace(values), "NFC")
        values = pc.if_else(pc.equal(values, ""), None, values)
        return _folded(values) if self.options.case == "fold" else values

    def _check_values(self) -> None:
        if len(self.values) > MAX_VALUES:
            raise ColumnProblem(
                f"column {self.name!r} has over {MAX_VALUES:,} values: group them, or --ignore it"
            )
        lowered = _folded(self.values)
        if self.options.case is None and len(lowered.unique()) < len(lowered):
            clash = Counter(lowered.to_pylist()).most_common(1)[0][0]
            first, second = self.values.filter(pc.equal(lowered, clash)).to_pylist()[:2]
            raise ColumnProblem(
                f"column {self.name!r} has {first[:80]!r} and {second[:80]!r}, which differ only "
                "in letter case or form: pass --case fold to count them as one, "
                "or --case keep to keep them apart"
            )


def _mostly_numbers(numbers: Counter[str], texts: Counter[str]) -> bool:
    """By rows, or by distinct values."""
    return numbers.total() >= texts.total() or len(numbers) > len(texts)


def _folded(values: Any) -> Any:
    lowered = pc.utf8_lower(pc.utf8_normalize(values, "NFKC"))
    return pc.replace_substring_regex(lowered, r"^(-?\d+)\.0+$", r"\1")


def _tidied(column: Any) -> Any:
    """Trimmed, with nulls for the usual ways to write a missing number."""
    texts = pc.utf8_trim_whitespace(column)
    return pc.if_else(pc.is_in(pc.ascii_lower(texts), pa.array(MISSING_NUMBERS)), None, texts)

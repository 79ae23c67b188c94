"""Columns of dates and times as microseconds."""

import re
from datetime import UTC, date, time
from itertools import product
from typing import Any, NamedTuple

import pyarrow as pa

from streamgain._cli.text import UserError
from streamgain._temporal import EPOCH

OFFSET = r" ?(Z|UTC|[-+]\d\d(:?\d\d)?)"
CLOCK = r"([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?"
ISO = rf"\d{{4}}-\d\d?-\d\d?([T ]{CLOCK}({OFFSET})?)?"
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
LOOKS_LIKE_A_DATE = rf"""(?ix) ([a-z]{{3,9}},?\ )?
    ( \d{{4}}([-/.])\d\d?\3\d\d? | \d\d?([-/.])\d\d?\4\d{{4}} | \d\d?([-/])\d\d?\5\d\d
    | \d\d\.\d\d\.\d\d | \d\d?(st|nd|rd|th|\.)?[-/\ ]{MONTH}[-/,\ ]+\d{{2,4}}
    | {MONTH}\ +(\d\d?(st|nd|rd|th)?,?\ )?\d{{4}} | {MONTH}\ +\d\d?(?=\ \d\d:)
    | (19|20)\d\d-(0[1-9]|1[0-2]) | (0?[1-9]|1[0-2])/(19|20)\d\d
    ) ([T:,\ ]+\d\d?:\d\d.*)? | \d\d?:\d\d(:\d\d)?\ ?[ap]m"""
DAYS = [
    *(f"%{a}{mark}%{b}{mark}%{y}" for a, b in ("dm", "md") for mark in "/.-" for y in "Yy"),
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%y-%m-%d", "%d-%b-%Y", "%d-%b-%y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
]
TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
FORMS = [
    *(day + clock for day, clock in product(DAYS, TIMES)),
    *("%Y-%m", "%m/%Y", "%b %Y", "%B %Y", "%I:%M %p", "%I:%M:%S %p"),
]
EARLIEST = -1.5e16  # about the year 1500; DuckDB takes any digits for a year


class Spelling(NamedTuple):
    """How a column writes its moments, and an example of the type that they are."""

    example: Any
    form: str | None  # for strptime; None is ISO 8601

    def micros(self, texts: Any) -> Any:
        """As floats, with a null for each text that does not fit."""
        if self.form is not None:
            return _parsed(texts, [self.form])[0]
        zoned = getattr(self.example, "tzinfo", None) is not None
        kind = "TIME" if type(self.example) is time else "TIMESTAMPTZ" if zoned else "TIMESTAMP"
        # The cast alone would pass over an ending such as PM.
        fitting = "CASE WHEN regexp_full_match(text, $1) THEN text END"
        return _micros(
            texts, [f"try_cast({fitting} AS {kind})"], [CLOCK if kind == "TIME" else ISO]
        )[0]


def spellings_of(sample: list[str], wanted: str | None) -> list[Spelling] | None:
    """Those that fit and differ in meaning; None if these are not dates or times at all."""
    if wanted is not None and (spellings := _fitting(sample, [wanted])):
        return spellings
    if _mostly(ISO, sample):
        zone = UTC if any(re.search(f":.*{OFFSET}$", text) for text in sample) else None
        timed = any(":" in text for text in sample)
        return [Spelling(EPOCH.replace(tzinfo=zone) if timed else date.min, None)]
    if _mostly(CLOCK, sample):
        return [Spelling(time(), None)]
    return _fitting(sample, FORMS) if _mostly(LOOKS_LIKE_A_DATE, sample) else None


def _mostly(pattern: str, sample: list[str]) -> bool:
    return 2 * sum(map(bool, map(re.compile(pattern).fullmatch, sample))) > len(sample)


def _fitting(sample: list[str], forms: list[str]) -> list[Spelling]:
    meanings = {}
    for form, micros in zip(forms, _parsed(pa.array(sample), forms), strict=True):
        if not micros.null_count and min(moments := micros.to_pylist()) > EARLIEST:
            example: Any = EPOCH.replace(tzinfo=UTC if "%z" in form else None)
            if not re.search("%[HI]", form):
                example = date.min
            elif not re.search("%[dYy]", form):
                example = time()
            meanings[tuple(moments)] = Spelling(example, form)
    return list(meanings.values())


def _parsed(texts: Any, forms: list[str]) -> list[Any]:
    return _micros(texts, [f"try_strptime(text, ${at + 1})" for at in range(len(forms))], forms)


def _micros(texts: Any, moments: list[str], parameters: list[str]) -> list[Any]:
    """A column for each expression."""
    import duckdb

    from streamgain._cli.rank.database import connect

    selected = ", ".join(f"epoch_us({moment})::DOUBLE" for moment in moments)
    with connect() as database:
        database.execute("SET TimeZone = 'UTC'").register("texts", pa.table({"text": texts}))
        try:
            table = database.sql(
                f"SELECT {selected} FROM texts", params=parameters
            ).to_arrow_table()
        except duckdb.InvalidInputException as error:
            raise UserError(f"--date-format: {str(error).splitlines()[0]}") from None
        return [column.combine_chunks() for column in table.columns]


def typed_micros(column: Any) -> tuple[Any, Any]:
    """A column of one of Arrow's temporal types as floats, and an example of its values."""
    kind = column.type
    example: Any
    if pa.types.is_time(kind):
        example, unit = time(), pa.time64("us")
    elif pa.types.is_date(kind):
        example, unit = date.min, pa.timestamp("us")
    else:
        example, unit = (
            EPOCH.replace(tzinfo=UTC if kind.tz else None),
            pa.timestamp("us", kind.tz),
        )
    return column.cast(unit, safe=False).cast(pa.int64()).cast(pa.float64(), safe=False), example

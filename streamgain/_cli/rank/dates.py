"""Columns of dates and times as microseconds."""

import re
from datetime import UTC, date, datetime, time
from itertools import product
from typing import Any, NamedTuple

import pyarrow as pa

MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
ISO = re.compile(r"\d{4}-\d\d?-\d\d?([T ]\d\d?:\d\d.*)?")
HAS_OFFSET = re.compile(r":\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)$")
TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?")
YEAR_AND_MONTH = re.compile(r"\d{4}-(0[1-9]|1[0-2])")
LOOKS_LIKE_A_DATE = re.compile(
    rf"""(?ix) ([a-z]{{3,9}},?\ )?
    ( \d{{4}}([-/.])\d\d?\3\d\d? | \d\d?([-/.])\d\d?\4\d{{4}} | \d\d?([-/])\d\d?\5\d\d
    | \d\d\.\d\d\.\d\d | \d\d?(st|nd|rd|th|\.)?[-/\ ]{MONTH}[-/,\ ]+\d{{2,4}}
    | {MONTH}\ \d\d?(st|nd|rd|th)?,?\ \d{{4}} ) ([T:,\ ]+\d\d?:\d\d.*)?"""
)
DAYS = [
    *(
        mark.join(order)
        for mark in "/.-"
        for year in ("%Y", "%y")
        for order in [("%d", "%m", year), ("%m", "%d", year)]
    ),
    *("%Y/%m/%d", "%Y.%m.%d", "%d-%b-%Y", "%d-%b-%y"),
    *(
        form.replace("%b", month)
        for form in ("%d %b %Y", "%b %d, %Y", "%b %d %Y")
        for month in ("%b", "%B")
    ),
]
TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]


class Spelling(NamedTuple):
    """How a column writes its moments, and an example of the type that they are."""

    example: Any
    form: str | None  # for strptime; None is ISO 8601

    def micros(self, texts: Any) -> Any:
        """As floats, with a null for each text that does not fit."""
        from streamgain._cli.rank.database import connect

        if self.form is not None:
            parsed, parameters = "try_strptime(text, $form)", {"form": self.form}
        else:
            zoned = getattr(self.example, "tzinfo", None) is not None
            kind = "TIME" if type(self.example) is time else "TIMESTAMPTZ" if zoned else "TIMESTAMP"
            parsed, parameters = f"try_cast(text AS {kind})", {}
        with connect() as database:
            database.execute("SET TimeZone = 'UTC'").register("texts", pa.table({"text": texts}))
            query: Any = database.execute(
                f"SELECT epoch_us({parsed})::DOUBLE FROM texts", parameters
            )
            return query.to_arrow_table()[0].combine_chunks()


def spellings_of(sample: list[str], wanted: str | None) -> list[Spelling] | None:
    """Those that fit and differ in meaning; None if these are not dates or times at all."""
    if wanted is not None and _parsed(sample, wanted):
        return [_spelling(wanted)]
    if _mostly(ISO, sample):
        zone = UTC if any(map(HAS_OFFSET.search, sample)) else None
        timed = any(":" in text for text in sample)
        return [Spelling(datetime(1970, 1, 1, tzinfo=zone) if timed else date.min, None)]
    if all(map(TIME_OF_DAY.fullmatch, sample)):
        return [Spelling(time(), None)]
    if all(map(YEAR_AND_MONTH.fullmatch, sample)):
        return [_spelling("%Y-%m")]
    if not _mostly(LOOKS_LIKE_A_DATE, sample):
        return None
    forms = (day + clock for day, clock in product(DAYS, TIMES))
    meanings = {moments: form for form in forms if (moments := _parsed(sample, form))}
    return list(map(_spelling, meanings.values()))


def _mostly(pattern: re.Pattern[str], sample: list[str]) -> bool:
    return 2 * sum(map(bool, map(pattern.fullmatch, sample))) > len(sample)


def _parsed(sample: list[str], form: str) -> tuple[datetime, ...]:
    try:
        return tuple(datetime.strptime(text, form) for text in sample)
    except (ValueError, re.error):
        return ()


def _spelling(form: str) -> Spelling:
    timed = re.search("%[HI]", form)
    return Spelling(
        datetime(1970, 1, 1, tzinfo=UTC if "%z" in form else None) if timed else date.min, form
    )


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
            datetime(1970, 1, 1, tzinfo=UTC if kind.tz else None),
            pa.timestamp("us", kind.tz),
        )
    return column.cast(unit, safe=False).cast(pa.int64()).cast(pa.float64(), safe=False), example

"""Dates, times and durations as numbers of microseconds, so that they can have thresholds."""

from datetime import UTC, date, datetime, time, timedelta
from math import floor
from typing import Any

import numpy as np

from streamgain._scalars import as_float, shown

MICROSECOND = timedelta(microseconds=1)
DAY = 86_400_000_000
EPOCH = datetime(1970, 1, 1)
ZONED_EPOCH = EPOCH.replace(tzinfo=UTC)
TYPES = (date, time, timedelta, np.datetime64, np.timedelta64)


def family(value: Any) -> str | None:
    """Values of one family are in one order. None for what is no date, time or duration."""
    if not isinstance(value, TYPES):
        return None
    if isinstance(value, datetime):
        return "naive datetime" if value.tzinfo is None else "datetime with a time zone"
    if isinstance(value, np.datetime64):
        return "date" if np.datetime_data(value.dtype)[0] in "YMWD" else "naive datetime"
    if isinstance(value, time):
        return "time of day" if value.tzinfo is None else None
    return "date" if isinstance(value, date) else "duration"


def micros(value: Any) -> float:
    """Since 1970 or midnight, or of a duration. Any nanoseconds are dropped."""
    if isinstance(value, np.generic):
        return float(value.astype(f"{value.dtype.kind}8[us]").astype(np.int64))
    if isinstance(value, time):
        value = datetime.combine(EPOCH, value)
    if isinstance(value, datetime):
        value = value - (EPOCH if value.tzinfo is None else ZONED_EPOCH)
    elif isinstance(value, date):
        value = value - EPOCH.date()
    return float(value // MICROSECOND)


def position(value: Any, example: Any) -> float:
    """A value as thresholds see it. It must be of an example's family, or else a number."""
    wanted = family(example)
    if wanted is None:
        return as_float(value)
    if family(value) != wanted:
        raise TypeError(f"must be a {wanted}, got {shown(value)}")
    return micros(value)


def zero_of(value: Any) -> Any:
    """What stands for the type of a feature's values; None for numbers."""
    return None if family(value) is None else like(value, 0.0)


def like(example: Any, number: float) -> Any:
    """The last value of an example's type and time zone whose `micros` is at most this number."""
    if example is None:
        return number
    if isinstance(example, np.generic):
        unit, size = ("D", DAY) if family(example) == "date" else ("us", 1)
        return np.int64(_within(number, -9e18, 9e18) // size).astype(
            f"{example.dtype.kind}8[{unit}]"
        )
    if isinstance(example, timedelta):
        return _as_type(example, _within(number, -8e19, 8e19) * MICROSECOND)
    ends = [(end - EPOCH) // MICROSECOND for end in (datetime.min, datetime.max)]
    moment = EPOCH + _within(number, *ends) * MICROSECOND
    if not isinstance(example, datetime):
        return moment.time() if isinstance(example, time) else moment.date()
    if example.tzinfo is not None:
        moment = moment.replace(tzinfo=UTC)
        moment = moment.astimezone(example.tzinfo) if 1 < moment.year < 9999 else moment
    return _as_type(example, moment)


def _within(number: float, least: float, most: float) -> int:
    return floor(min(max(number, least), most))


def _as_type(example: Any, value: Any) -> Any:
    """pandas has subclasses of its own."""
    return type(example)(value) if type(example).__name__ in ("Timestamp", "Timedelta") else value

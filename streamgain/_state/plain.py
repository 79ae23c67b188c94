"""State as JSON. What JSON lacks is written as an object with one tag for its key."""

import math
from datetime import date, datetime, time, timedelta
from importlib import import_module
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from streamgain._cell import Snapshot, load_cell
from streamgain._other import OTHER
from streamgain._temporal import MICROSECOND, TYPES

TAGS = ("cell", "float", "microseconds", "pairs", "tuple", "sg.time", "sg.OTHER")
PLAIN_TYPES = {int, str, bool, type(None)}
ISO_TYPES: dict[str, Any] = {"date": date, "datetime": datetime, "time": time}
NUMPY_TYPES: dict[str, Any] = {"datetime64": np.datetime64, "timedelta64": np.timedelta64}
TIME_NAMES = {"Timestamp", "Timedelta", *ISO_TYPES, *NUMPY_TYPES}  # the first two are pandas'


def to_plain(value: Any) -> Any:
    """Labels of types that JSON cannot hold are passed through as they are."""
    if type(value) in PLAIN_TYPES:
        return value
    if type(value) is list:
        return [item if type(item) in PLAIN_TYPES else to_plain(item) for item in value]
    if isinstance(value, (np.number, np.bool_, np.str_)) and not isinstance(value, np.timedelta64):
        value = value.item()
    if isinstance(value, Snapshot):
        return {"cell": value.plain()}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if type(value) is timedelta:
        return {"microseconds": value // MICROSECOND}
    if isinstance(value, TYPES) and type(value).__name__ in TIME_NAMES:
        return {"sg.time": _time_parts(value)}
    if value is OTHER:
        return {"sg.OTHER": True}
    if isinstance(value, tuple):
        return {"tuple": [to_plain(item) for item in value]}
    if type(value) is not dict:
        return value
    if all(type(key) is str for key in value) and _tag(value) is None:
        return {key: to_plain(item) for key, item in value.items()}
    return {"pairs": [[to_plain(key), to_plain(item)] for key, item in value.items()]}


def from_plain(value: Any) -> Any:
    if type(value) is list:
        return [from_plain(item) for item in value]
    if type(value) is not dict:
        return value
    match _tag(value):
        case "cell":
            return load_cell(value["cell"])
        case "float":
            # One NaN, since tuples that hold two are unequal.
            return math.nan if value["float"] == "nan" else float(value["float"])
        case "microseconds":
            return value["microseconds"] * MICROSECOND
        case "sg.time":
            return _time_from(*value["sg.time"])
        case "sg.OTHER":
            return OTHER
        case "tuple":
            return tuple(from_plain(item) for item in value["tuple"])
        case "pairs":
            pairs = {from_plain(key): from_plain(item) for key, item in value["pairs"]}
            if len(pairs) != len(value["pairs"]):
                raise ValueError("a key is listed twice")
            return pairs
    return {key: from_plain(item) for key, item in value.items()}


def _time_parts(value: Any) -> list[Any]:
    """Its type; then a count and its unit, or ISO text and the name of any time zone."""
    name = type(value).__name__
    if name in NUMPY_TYPES:
        return [name, int(value.astype(np.int64)), list(np.datetime_data(value.dtype))]
    return [name, value.isoformat(), getattr(getattr(value, "tzinfo", None), "key", None)]


def _time_from(name: str, value: Any, detail: Any) -> Any:
    if name in NUMPY_TYPES:
        return NUMPY_TYPES[name](value, tuple(detail))
    if name in ISO_TYPES:
        moment = ISO_TYPES[name].fromisoformat(value)
    else:
        pandas = import_module("pandas")
        moment = {"Timestamp": pandas.Timestamp, "Timedelta": pandas.Timedelta}[name](value)
    return moment.astimezone(ZoneInfo(detail)) if detail and name != "time" else moment


def _tag(mapping: dict[Any, Any]) -> str | None:
    return next((tag for tag in TAGS if tag in mapping), None) if len(mapping) == 1 else None

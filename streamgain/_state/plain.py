"""State as JSON. What JSON lacks is written as an object with one tag for its key."""

import math
from datetime import timedelta
from typing import Any

import numpy as np

from streamgain._cell import Snapshot, load_cell

TAGS = ("cell", "float", "microseconds", "pairs", "tuple")
MICROSECOND = timedelta(microseconds=1)


def to_plain(value: Any) -> Any:
    """Labels of types that JSON cannot hold are passed through as they are."""
    if isinstance(value, (np.number, np.bool_, np.str_)) and not isinstance(value, np.timedelta64):
        value = value.item()
    if isinstance(value, Snapshot):
        return {"cell": value.plain()}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": repr(value)}
    if type(value) is timedelta:
        return {"microseconds": value // MICROSECOND}
    if isinstance(value, tuple):
        return {"tuple": [to_plain(item) for item in value]}
    if type(value) is list:
        return [to_plain(item) for item in value]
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
        case "tuple":
            return tuple(from_plain(item) for item in value["tuple"])
        case "pairs":
            pairs = {from_plain(key): from_plain(item) for key, item in value["pairs"]}
            if len(pairs) != len(value["pairs"]):
                raise ValueError("a key is listed twice")
            return pairs
    return {key: from_plain(item) for key, item in value.items()}


def _tag(mapping: dict[Any, Any]) -> str | None:
    return next((tag for tag in TAGS if tag in mapping), None) if len(mapping) == 1 else None

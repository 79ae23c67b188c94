"""The rules for one value: what is missing, what is a number, a weight or a setting."""

import reprlib
from collections.abc import Iterable
from decimal import Decimal
from math import inf, log2
from numbers import Integral, Real
from typing import Any

import numpy as np

# Squares of weights must stay normal floats, also when summed or faded.
MIN_WEIGHT = 1e-100
MAX_WEIGHT = 1e100

MOST_FRACTIONS = 64  # live labels that are numbers with a fraction

_NUMBERS = (np.floating, np.integer, np.bool_, Decimal, Real)


class RealLabelError(ValueError):
    """Too many live labels are numbers with a fraction."""


def is_missing(value: Any) -> bool:
    """Whether a value is None, any NaN, NaT, pd.NA or an Arrow null."""
    kind = type(value)
    if kind is str or kind is int or kind is bool or kind is tuple:
        return False
    if kind is float:
        number: float = value
        return number != number
    if value is None:
        return True
    differs = value != value
    if differs is False:
        return hasattr(value, "as_py") and is_missing(value.as_py())
    # pd.NA answers every comparison with itself.
    return differs is True or differs is np.True_ or (differs is value and kind is not np.bool_)


def is_number(value: object) -> bool:
    """Whether a value is a real number. Bools are; durations are not."""
    if isinstance(value, (float, int)):
        return True
    return isinstance(value, _NUMBERS) and not isinstance(value, np.timedelta64)


def is_quantity(value: object) -> bool:
    """Whether a value is a real number other than a bool."""
    return is_number(value) and type(value) is not bool and not isinstance(value, np.bool_)


def has_fraction(value: Any) -> bool:
    return type(value) is not str and is_number(value) and abs(value) != inf and bool(value % 1)


def check_fractions(count: int, label: Any) -> None:
    """Raise if `label` would be the `count`th live one with a fraction, and that is too many."""
    if count > MOST_FRACTIONS:
        raise RealLabelError(
            f"real numbers are not labels: with {shown(label)}, over {MOST_FRACTIONS} would have a "
            "fraction. Cut them into bins, or if they are codes pass them as text"
        )


def as_float(value: Any) -> float:
    """A number as thresholds see it. The sum makes -0.0 the same as 0.0."""
    if not is_number(value):
        raise TypeError(f"must be a number, got {shown(value)}")
    try:
        return float(value) + 0.0
    except OverflowError:
        raise ValueError(f"must be within the range of a float, got {shown(value)}") from None


def checked_weight(w: Any) -> float:
    """Return `w` as a float, or raise if it cannot be a weight."""
    if type(w) is float:
        weight = w
    elif is_number(w):
        weight = float(w) if type(w) is not int or abs(w) <= MAX_WEIGHT else -1.0
    else:
        raise TypeError(f"w must be a number, got {shown(w)}")
    if not is_weight(weight):
        raise ValueError(f"w must be 0 or from {MIN_WEIGHT} to {MAX_WEIGHT}, got {shown(w)}")
    return weight


def is_weight(weight: float) -> bool:
    return MIN_WEIGHT <= weight <= MAX_WEIGHT or weight == 0


def checked_count(name: str, value: Any, least: int = 0) -> int:
    """Return a whole number from `least` to 2**53 as an int, or raise."""
    if type(value) is int and least <= value <= 2**53:
        return value
    if not is_quantity(value):
        raise TypeError(f"{name} must be a whole number, got {shown(value)}")
    if not least <= value <= 2**53 or not (isinstance(value, Integral) or value == int(value)):
        raise ValueError(f"{name} must be a whole number from {least} to 2**53, got {shown(value)}")
    return int(value)


def checked_number(name: str, value: Any, above: Any, below: Any, closed: bool = False) -> float:
    """Return a number between two bounds as a float, or raise. `closed` admits the lower one."""
    if not is_quantity(value):
        raise TypeError(f"{name} must be a number, got {shown(value)}")
    if not (above < value < below or (closed and value == above)):
        lower = "at least" if closed else "above"
        raise ValueError(f"{name} must be {lower} {above} and below {below}, got {shown(value)}")
    return float(value)


def checked_names(name: str, names: Any) -> list[Any] | None:
    """Return feature names as a list in a fixed order, None if there are none, or raise."""
    if isinstance(names, (str, bytes)) or not (names is None or isinstance(names, Iterable)):
        raise TypeError(f"{name} must be a list of feature names, got {shown(names)}")
    return None if names is None else sorted(set(names), key=repr) or None


def bits_per_unit(base: Any) -> float:
    """How many bits make one unit of the logarithm's `base`."""
    return 1.0 if type(base) is int and base == 2 else log2(checked_number("base", base, 1, inf))


def check_hashable(name: str, value: object) -> None:
    try:
        hash(value)
    except TypeError as error:
        raise TypeError(f"{name} must be hashable, got {shown(value)}") from error


def shown(value: object) -> str:
    """A value as an error message shows it: its repr, cut short."""
    return reprlib.repr(value)

"""Open saved state that may be old or damaged: bring it up to date, and say what is wrong."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from streamgain._scalars import shown
from streamgain._state.checks import check_tracker
from streamgain._state.format_1 import check_window_counts, upgrade_monitor, upgrade_tracker

FORMAT = 2


class ConstructorSignature:
    """Lets `help` and `inspect` find the parameters of a compiled class."""

    def __get__(self, instance: object, owner: Any) -> inspect.Signature:
        return inspect.Signature(list(inspect.signature(owner.__init__).parameters.values())[1:])


def check_format(saved: Any) -> None:
    if not isinstance(saved, (dict, Mapping)) or type(saved.get("format")) is not int:
        raise ValueError(f"damaged state: no format version in {shown(saved)}")
    if saved["format"] > FORMAT:
        raise ValueError(
            f"the state has format {saved['format']}, newer than this streamgain's {FORMAT}; "
            "upgrade streamgain to open it"
        )


def open_state(target: Any, saved: Any, decode: Callable[[Any], dict[str, Any]]) -> None:
    """Give a tracker or monitor the saved state, or raise ValueError."""
    check_format(saved)
    if saved["format"] < 1 or saved.get("type") != target._KIND:
        found = f"{shown(saved.get('type'))} in format {saved['format']}"
        raise ValueError(f"the state is not that of a {target._KIND} but of type {found}")
    try:
        state = old = decode(dict(saved))
        is_tracker = target._KIND != "LabelMonitor"
        if saved["format"] == 1:
            state = upgrade_tracker(old) if is_tracker else upgrade_monitor(old)
        if is_tracker:
            check_tracker(state)
        target._become(state)
        if is_tracker and saved["format"] == 1:
            check_window_counts(target, old)
    except KeyError as error:
        raise ValueError(f"damaged state: {error} is missing") from error
    except (
        ArithmeticError,
        AttributeError,
        IndexError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise ValueError(f"damaged state: {error}") from error

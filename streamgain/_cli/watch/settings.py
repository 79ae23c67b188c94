"""What a watch is asked to do. Its state file keeps these."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from streamgain._cli.text import UserError

UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


@dataclass(frozen=True)
class Settings:
    window: int | str = 1000
    false_alarm_every: int = 1_000_000
    min_shift: float = 0.0
    field: str | None = None
    match: str | None = None
    by: str | None = None  # names, parted by commas
    time: str | None = None

    def by_names(self) -> list[str]:
        return [] if self.by is None else [name.strip() for name in self.by.split(",")]

    def span(self) -> int | timedelta:
        if isinstance(self.window, int):
            return self.window
        parts = re.fullmatch(r"(\d{1,6}(?:\.\d+)?)([smhd])", self.window)
        if parts is None or float(parts[1]) < 0.001:
            raise UserError(
                f"--window must be a number of labels or a time such as 5m, got {self.window!r}"
            )
        if self.time is None:
            raise UserError(f"--window {self.window} needs --time, to say when each label came")
        return timedelta(**{UNITS[parts[2]]: float(parts[1])})


def as_given(options: dict[str, Any]) -> dict[str, Any]:
    """The settings among a command's options, without those that were left out."""
    fields, window = options["field"] or [None], options["window"]
    if len(fields) > 1:
        raise UserError(
            "--field names one label; to watch it apart by another field's values, use --by"
        )
    given = options | {
        "field": fields[0],
        "by": ",".join(options["by"]) if options["by"] else None,
        "window": int(window) if window and window.isdecimal() else window,
    }
    return {name: value for name, value in given.items() if value is not None}

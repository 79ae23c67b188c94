"""What the user has said about a file, and the columns that they named."""

from dataclasses import dataclass
from pathlib import Path

from streamgain._cli.text import UserError
from streamgain._scores.ranking import Score


@dataclass(frozen=True)
class RankOptions:
    file: Path
    target: str
    nominal: list[str]
    ignore: list[str]
    delimiter: str | None
    decimal: str
    encoding: str | None
    header: bool
    case: str | None
    date_format: str | None


@dataclass(frozen=True)
class Scoring:
    by: Score
    top: int | None
    delta: float
    max_cuts: int | None
    independent: bool


def same_name(typed: str, name: str) -> bool:
    return typed.strip().casefold() == name.strip().casefold()


def find_column(option: str, typed: str, names: list[str], hint: str = "") -> str:
    """The column of that name, or else the only one that has it in another letter case."""
    matches = [typed] if typed in names else [name for name in names if same_name(typed, name)]
    if len(matches) != 1:
        problem = "more than one column is" if matches else "no column is"
        listed = ", ".join(map(repr, matches or names))
        raise UserError(f"{option}: {problem} named {typed!r}. The columns are {listed}{hint}")
    return matches[0]


def find_columns(option: str, arguments: list[str], names: list[str]) -> set[str]:
    """Each argument is one name, which may hold commas, or a list of them."""
    found = set()
    for argument in arguments:
        is_one_name = any(same_name(argument, name) for name in names)
        for typed in [argument] if is_one_name else argument.split(","):
            found.add(find_column(option, typed, names))
    return found

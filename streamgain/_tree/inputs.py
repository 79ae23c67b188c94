# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False
"""A row of features as the numbered inputs of a linear model.

Bounds checks are off: `read` makes room for two inputs a feature, and stops when it is used up.
`uses` is never shorter than `size`.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from math import nan

    from streamgain._counts.numeric import is_plain_number
    from streamgain._scalars import is_missing

from streamgain._columns.column import TypedRow
from streamgain._counts.by_feature import is_numeric
from streamgain._counts.numeric import as_number
from streamgain._scalars import check_hashable
from streamgain._temporal import zero_of

MOST_CATEGORIES = 1000
LARGEST = 1e100  # a number beyond this would overflow a variance


class Kind:
    """How one feature is read. Its first value decides, as in a ranker.

    A numeric one has an input at `place`, and after it a flag for having a value at all. A nominal
    one has a flag for each of its first `MOST_CATEGORIES` values.
    """

    def __init__(self, place: int, zero: Any, flags: dict[Any, int] | None, rows: int) -> None:
        self.place, self.zero, self.flags, self.rows = place, zero, flags, rows

    def __reduce__(self) -> tuple[Any, ...]:
        return Kind, (self.place, self.zero, self.flags, self.rows)


class Inputs:
    """Holds the last row read: `length` `places`, and their `numbers`, which for a flag are NaN."""

    def __init__(self, nominal: frozenset[Any]) -> None:
        self.nominal = nominal
        self.kinds: dict[Any, Kind] = {}
        self.size, self.rows = 1, 0  # input 0 is a flag that every row has
        self.uses: Any = np.zeros(1).data  # of each input, lately
        self._make_room(1)

    def _make_room(self, length: int) -> None:
        self.places: Any = np.zeros(length, np.uintp).data
        self.numbers: Any = np.full(length, nan).data

    def read(self, x: dict[Any, Any]) -> None:
        """Raises for any row that a ranker would refuse."""
        if 2 * len(x) >= len(self.places):
            self._make_room(4 * len(x))
        self.present: list[Kind] = []
        self.length, self.has_news, self.needs_types = 1, False, False
        for name, value in x.items():
            if self.length + 2 > len(self.places):
                raise RuntimeError("x changed while it was read")
            kind, plain = self.kinds.get(name), is_plain_number(value)
            if not plain and is_missing(value):
                continue
            if kind is None:
                self.has_news = True
                continue
            self.present.append(kind)
            if kind.flags is not None:
                self._read_category(name, value, kind.flags)
                continue
            number = value if plain and kind.zero is None else as_number(name, value, kind.zero)
            if abs(number) < LARGEST:
                self._put(kind.place, number)
            if kind.rows < self.rows:
                self._put(kind.place + 1, nan)

    def _read_category(self, name: Any, value: Any, flags: dict[Any, int]) -> None:
        if type(value) is not str and type(value) is not bool:
            if type(value) is not int:
                check_hashable(f"feature {name!r}", value)
            self.needs_types |= name not in self.nominal
        place = flags.get(value)
        if place is not None:
            self._put(place, nan)
        elif len(flags) < MOST_CATEGORIES:
            self.has_news = True

    def _put(self, place: int, number: float) -> None:
        self.places[self.length], self.numbers[self.length] = place, number
        self.length += 1

    def learn(self, x: dict[Any, Any], source: Any, most: int) -> Any:
        """`read`, with inputs for what is new, up to `most` in all. Return the row for rankers."""
        self.read(x)
        if self.has_news:
            self._admit(x, source, most)
            self.read(x)
        self.rows += 1
        for kind in self.present:
            kind.rows += 1
        for at in range(self.length):
            self.uses[self.places[at]] += 1
        if not (self.has_news or self.needs_types):
            return x
        # A leaf's ranker may not have seen the value that decided a feature's kind.
        row = {name: value for name, value in x.items() if name in self.kinds}
        return TypedRow(
            row, frozenset([name for name in row if self.kinds[name].flags is not None])
        )

    def _admit(self, x: dict[Any, Any], source: Any, most: int) -> None:
        values = {name: value for name, value in x.items() if not is_missing(value)}
        new = {}
        for name, value in values.items():
            if name in self.kinds:
                continue
            if is_numeric(name, value, self.nominal, source):
                new[name] = Kind(0, zero_of(value), None, 0)
                as_number(name, value, zero_of(value))
            else:
                new[name] = Kind(0, None, {}, 0)
                check_hashable(f"feature {name!r}", value)
        for name, value in values.items():
            if self.size >= most:
                break
            if name in new:
                kind = self.kinds[name] = new[name]
                kind.place = self.size
                self.size += 2 if kind.flags is None else 0
            flags = self.kinds[name].flags
            if flags is not None and value not in flags and len(flags) < MOST_CATEGORIES:
                flags[value] = self.size
                self.size += 1
        if self.size > len(self.uses):
            self.uses = np.append(self.uses, np.zeros(self.size - len(self.uses) // 2)).data

    def keep_commonest(self, most: int) -> Any:
        """Forget the other inputs. Return the old place of each that is left, in its new order."""
        owners: dict[int, Any] = {}
        for name, kind in self.kinds.items():
            places = {None: kind.place} if kind.flags is None else kind.flags
            owners |= {place: (name, value) for value, place in places.items()}
        uses, before, kept = np.array(self.uses), self.kinds, [0]
        self.kinds = {}
        for place in (-uses).argsort(kind="stable").tolist():
            if place in owners and len(kept) < most:
                name, value = owners[place]
                kind = before[name]
                if kind.flags is None:
                    self.kinds[name] = Kind(len(kept), kind.zero, None, kind.rows)
                    kept += [place, place + 1]
                else:
                    kind = self.kinds.setdefault(name, Kind(0, None, {}, kind.rows))
                    kind.flags[value] = len(kept)  # type: ignore[index]
                    kept.append(place)
        self.size, self.uses = len(kept), (uses[kept] / 2).data
        return np.array(kept)

    def __reduce__(self) -> tuple[Any, ...]:
        return Inputs, (self.nominal,), (self.kinds, self.size, self.rows, np.array(self.uses))

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.kinds, self.size, self.rows, uses = state
        self.uses = np.array(uses).data

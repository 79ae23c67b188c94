"""The target's column as classes, or if it is a quantity as bins."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from streamgain._cli.rank.cells import MISSING_NUMBERS, Cells
from streamgain._cli.rank.options import RankOptions
from streamgain._cli.rank.source import Source, StartAgain
from streamgain._cli.text import UserError, note
from streamgain._scalars import MOST_FRACTIONS
from streamgain._targets import bin_edges, needs_bins

MAX_CLASSES = 10_000
MOST_SAMPLED = 2_000_000  # values, for the edges of the bins
# Among classes that are words, "none" may well be one.
MISSING_WORDS = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?")


class Unsurveyed(StartAgain):
    """The target has so many values that it may be a quantity."""


class Classes(Cells):
    def __init__(self, name: str, options: RankOptions, as_typed: bool, surveyed: bool) -> None:
        super().__init__(name, options, nominal=True)
        self.as_typed, self.surveyed = as_typed, surveyed or as_typed
        self.are_words: bool | None = None
        self.missing: set[str] = set()  # the ways in which it was written

    def _as_categories(self, values: Any) -> Any:
        values = super()._as_categories(values)
        if self.as_typed:
            return values
        missing = pc.is_in(pc.ascii_lower(values), pa.array(MISSING_NUMBERS))
        others = values.filter(pc.invert(missing)).drop_null()
        if self.are_words is None and len(others):
            plain = pc.match_substring_regex(others, f"{self.number}|^(true|false)$")
            self.are_words = not pc.all(plain).as_py()
        if self.are_words:
            missing = pc.is_in(values, pa.array(MISSING_WORDS))
            self.missing.update(values.filter(missing).to_pylist())
        return pc.if_else(missing, None, values)

    def _check_values(self) -> None:
        if len(self.values) > MOST_FRACTIONS and not self.surveyed:
            raise Unsurveyed
        if len(self.values) > MAX_CLASSES:
            raise UserError(
                f"--target {self.name!r} has over {MAX_CLASSES:,} values; "
                "it must hold class labels or plain numbers"
            )
        super()._check_values()

    def finish(self) -> None:
        if self.missing:
            written = " and ".join(map(repr, sorted(self.missing)))
            way_out = f"if it is a class, list {self.name!r} in --nominal"
            note(f"took {written} for a missing label; {way_out}")


class Bins(Cells):
    def __init__(self, name: str, options: RankOptions, edges: Any) -> None:
        super().__init__(name, options, nominal=False)
        self.numeric, self.edges = True, edges
        ends = [re.sub(r"\.0$", "", repr(edge)) for edge in edges.tolist()]
        between = [f"({low}, {high}]" for low, high in pairwise(ends)]
        self.labels = pa.array([f"<= {ends[0]}", *between, f"> {ends[-1]}"])

    def convert(self, column: Any) -> Any:
        numbers = super().convert(column).to_numpy(zero_copy_only=False)
        codes = pa.array(self.edges.searchsorted(numbers), mask=np.isnan(numbers))
        return pa.DictionaryArray.from_arrays(codes, self.labels)


def survey(source: Source, name: str) -> Any:
    """Read the target alone, and return the edges of its bins, or None if it holds classes."""
    distinct, sample, rows, stride = np.zeros(0), np.zeros(0), 0, 1
    for numbers in _numbers(source, name):
        if len(distinct) <= MAX_CLASSES:
            distinct = np.union1d(distinct, numbers)
        rows += len(numbers)
        sample = np.append(sample, np.sort(numbers)[stride // 2 :: stride])
        if len(sample) > MOST_SAMPLED:
            sample, stride = np.sort(sample)[::2], 2 * stride
    return bin_edges(sample) if len(distinct) > MAX_CLASSES or needs_bins(distinct, rows) else None


def _numbers(source: Source, name: str) -> Iterator[Any]:
    cells = Cells(name, source.options, nominal=False, is_text=source.is_typed)
    for batch in source.batches([name], set()):
        column = cells.convert(batch[name])
        if not pa.types.is_floating(column.type) or cells.example is not None:
            return
        numbers = column.to_numpy(zero_copy_only=False)
        yield numbers[~np.isnan(numbers)]

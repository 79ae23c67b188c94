"""The target's column as classes, or if it is a quantity as bins."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from streamgain._cli.rank.convert import MISSING_NUMBERS, ColumnProblem, Converter
from streamgain._cli.rank.options import RankOptions
from streamgain._cli.rank.source import Source, StartAgain
from streamgain._cli.text import UserError, note
from streamgain._scalars import MOST_FRACTIONS
from streamgain._targets import CLASS_ROWS, bin_edges, needs_bins
from streamgain._temporal import like

MAX_CLASSES = 10_000
MOST_SAMPLED = 2_000_000  # values, for the edges of the bins
# Among classes that are words, "none" may well be one.
MISSING_WORDS = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?")


class Unsurveyed(StartAgain):
    """The target has so many values that it may be a quantity."""


class Classes(Converter):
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
        if len(self.values) == 1:
            note(f"{self.name!r} has only one value, so no column can tell anything about it")
        elif 10 < len(self.values) > self.rows / 3 and not self.as_typed:
            note(
                f"each of the {len(self.values):,} values of {self.name!r} is a class, in only "
                f"{self.rows:,} rows, so the scores mean little: group its values first"
            )
        if self.missing:
            written = " and ".join(map(repr, sorted(self.missing)))
            way_out = f"if it is a class, list {self.name!r} in --nominal"
            note(f"took {written} for a missing label; {way_out}")


class Bins(Converter):
    def __init__(self, source: Source, name: str, edges: Any, example: Any) -> None:
        super().__init__(name, source.options, nominal=False, is_text=source.is_typed)
        self.edges, self.example = edges, example
        ends = [re.sub(r"\.0$", "", str(like(example, edge))) for edge in edges.tolist()]
        between = [f"({low}, {high}]" for low, high in pairwise(ends)]
        self.labels = pa.array([f"<= {ends[0]}", *between, f"> {ends[-1]}"])

    def convert(self, column: Any) -> Any:
        numbers = super().convert(column).to_numpy(zero_copy_only=False)
        codes = pa.array(self.edges.searchsorted(numbers), mask=np.isnan(numbers))
        return pa.DictionaryArray.from_arrays(codes, self.labels)


def survey(source: Source, name: str) -> tuple[Any, Any] | None:
    """Read the target alone. Unless it holds classes, return its bins' edges and its `example`."""
    converter = Converter(name, source.options, nominal=False, is_text=source.is_typed)
    distinct, sample, rows, stride = np.zeros(0), np.zeros(0), 0, 1
    for batch in source.batches([name], set()):
        try:
            column = converter.convert(batch[name])
        except ColumnProblem:  # large classes may have any names
            if len(batch[name]) >= CLASS_ROWS * len(batch[name].unique()):
                return None
            raise
        if not pa.types.is_floating(column.type):
            return None
        numbers = column.to_numpy(zero_copy_only=False)
        numbers = np.sort(numbers[~np.isnan(numbers)])
        if len(distinct) <= MAX_CLASSES:
            distinct = np.union1d(distinct, numbers)
        rows += len(numbers)
        sample = np.append(sample, numbers[stride // 2 :: stride])
        if len(sample) > MOST_SAMPLED:
            sample, stride = np.sort(sample)[::2], 2 * stride
    is_quantity = len(distinct) > MAX_CLASSES or needs_bins(distinct, rows)
    return (bin_edges(sample), converter.example) if is_quantity else None

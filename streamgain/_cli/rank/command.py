"""Stream a file through a `FeatureRanker`."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from streamgain import FeatureRanker
from streamgain._cli.chart import check_chart_path
from streamgain._cli.progress import progress
from streamgain._cli.rank.convert import MAX_VALUES, ColumnProblem, Converter
from streamgain._cli.rank.formats import open_source
from streamgain._cli.rank.options import RankOptions, Scoring, find_column, find_columns
from streamgain._cli.rank.report import draw, print_table, summarise
from streamgain._cli.rank.source import Batch, Source, StartAgain, not_text
from streamgain._cli.rank.target import Bins, Classes, Unsurveyed, survey
from streamgain._cli.text import DAMAGE, UserError, note

# All the columns' values together, at about 400 bytes each. A narrow column is always counted.
MAX_ALL_VALUES, NARROW = 1_500_000, 1000


def run(options: RankOptions, scoring: Scoring, as_json: bool, plot: Path | None) -> None:
    if not 0 < scoring.delta < 1:
        raise UserError(f"--delta must be above 0 and below 1, got {scoring.delta}")
    check_chart_path(plot)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            ranker, target, columns = _count(open_source(options, Path(scratch)), scoring)
        except UnicodeError:
            raise UserError(f"{options.file} {not_text(options.encoding)}") from None
        except DAMAGE as error:
            raise UserError(f"cannot read {options.file}: {error}") from error
        except MemoryError:
            raise UserError(
                "the table does not fit in memory: leave columns out with --ignore"
            ) from None
    report = summarise(ranker, target, columns, scoring)
    if plot is not None:
        draw(report, plot)
    if as_json:
        print(json.dumps(report), flush=True)
    else:
        print_table(report)


def _count(source: Source, scoring: Scoring) -> tuple[FeatureRanker, Converter, list[Converter]]:
    options = source.options
    name = find_column("--target", options.target, source.names, source.hint * options.header)
    asked = find_columns("--nominal", options.nominal, source.names)
    left_out = find_columns("--ignore", options.ignore, source.names) | {name}
    if row_names := source.row_names - asked - left_out:
        note(f"took {min(row_names)!r} for the rows' names, and left it out")
    left_out |= row_names
    names = [other for other in source.names if other not in left_out]
    if not names:
        raise UserError(f"there is no column to rank besides {name!r}")
    nominal = asked | source.nominal
    surveyed, must_survey, bins = False, False, None
    while True:
        try:
            if must_survey and not surveyed:
                bins, surveyed = survey(source, name), True
            target = (
                Classes(name, options, name in nominal, surveyed)
                if bins is None
                else Bins(source, name, *bins)
            )
            columns = [
                Converter(other, options, other in nominal, source.is_typed) for other in names
            ]
            return _fill(source, target, columns, scoring), target, columns
        except StartAgain as reason:
            must_survey |= isinstance(reason, Unsurveyed)


def _fill(
    source: Source, target: Converter, columns: list[Converter], scoring: Scoring
) -> FeatureRanker:
    ranker = FeatureRanker(max_categories=MAX_VALUES, independent=scoring.independent)
    every = [target, *columns]
    batches = source.batches([c.name for c in every], {c.name for c in every if c.nominal})
    with progress("rows") as show, closing(_read_ahead(batches)) as ahead:
        for frame in _frames(ahead, target, columns):
            ranker.update_many(frame, frame.pop(target.name))
            show(int(ranker.n) + ranker.skipped, source.share_done())
    if target.has_own_name() and all(
        converter.problem or converter.has_own_name() for converter in columns
    ):
        raise UserError("the header is repeated further down the file: remove that line")
    if not ranker.n:
        raise UserError(f"{source.options.file} has no row with a value for {target.name!r}")
    target.finish()
    for converter in columns:
        with converter.noting_problems():
            if not converter.problem:
                converter.finish()
    return ranker


def _frames(
    batches: Iterator[Batch], target: Converter, columns: list[Converter]
) -> Iterator[Batch]:
    """A column with a problem drops out; in the target, one stops the run."""
    all_values = 0
    for batch in batches:
        frame = {target.name: target.convert(batch[target.name])}
        for converter in (converter for converter in columns if not converter.problem):
            with converter.noting_problems():
                known, column = len(converter.values), converter.convert(batch[converter.name])
                more = len(converter.values) - known
                if len(converter.values) > NARROW and more and all_values + more > MAX_ALL_VALUES:
                    raise ColumnProblem(
                        f"column {converter.name!r} has too many values, when the columns together "
                        f"have {MAX_ALL_VALUES:,}: leave out others like it with --ignore"
                    )
                frame[converter.name], all_values = column, all_values + more
        yield frame


def _read_ahead(batches: Iterator[Batch]) -> Any:
    """Read the next batch on another core while this one is converted and counted."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch

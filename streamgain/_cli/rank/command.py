"""Stream a file through a `FeatureRanker`."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow.compute as pc

from streamgain import FeatureRanker
from streamgain._cli.chart import check_chart_path
from streamgain._cli.progress import progress
from streamgain._cli.rank.cells import Cells
from streamgain._cli.rank.options import RankOptions, find_column, find_columns
from streamgain._cli.rank.report import draw, print_table, summarise
from streamgain._cli.rank.source import READ_ERRORS, Source, explain, open_source
from streamgain._cli.text import UserError
from streamgain._scores.ranking import Score

MAX_CLASSES = 10_000


def run(
    options: RankOptions, by: Score, top: int | None, delta: float, as_json: bool, plot: Path | None
) -> None:
    if not 0 < delta < 1:
        raise UserError(f"--delta must be above 0 and below 1, got {delta}")
    check_chart_path(plot)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            ranker, target = _fill_ranker(open_source(options, Path(scratch)), options)
        except READ_ERRORS as error:
            raise explain(error, options) from error
    report = summarise(ranker, target, by, top, delta)
    if plot is not None:
        draw(report, plot)
    if as_json:
        print(json.dumps(report), flush=True)
    else:
        print_table(report)


def _fill_ranker(source: Source, options: RankOptions) -> tuple[FeatureRanker, str]:
    target = find_column("--target", options.target, source.names, source.hint * options.header)
    nominal = find_columns("--nominal", options.nominal, source.names) | {target}
    ignored = find_columns("--ignore", options.ignore, source.names) - {target}
    columns = {
        name: Cells(name, options, name in nominal or source.is_typed())
        for name in source.names
        if name not in ignored
    }
    if len(columns) == 1:
        raise UserError(f"there is no column to rank besides {target!r}")
    ranker = FeatureRanker(independent=True)
    with progress("rows") as show:
        for frame in _read_ahead(_frames(source, columns, target, nominal)):
            ranker.update_many(frame, frame.pop(target))
            show(int(ranker.n) + ranker.skipped, source.share_done())
    if all(cells.has_own_name() for cells in columns.values()):
        raise UserError("the header is repeated further down the file: remove that line")
    for cells in columns.values():
        cells.finish()
    if not ranker.n:
        raise UserError(f"{options.file} has no row with a value for {target!r}")
    return ranker, target


def _frames(
    source: Source, columns: dict[str, Cells], target: str, nominal: set[str]
) -> Iterator[dict[str, Any]]:
    for batch in source.batches(list(columns), nominal):
        frame = {name: cells.convert(batch[name]) for name, cells in columns.items()}
        _check_target(columns[target])
        yield _without_empty_rows(frame) if frame[target].null_count else frame


def _check_target(target: Cells) -> None:
    if len(target.values) > MAX_CLASSES:
        raise UserError(
            f"--target {target.name!r} has over {MAX_CLASSES:,} values; it must hold class labels"
        )


def _without_empty_rows(frame: dict[str, Any]) -> dict[str, Any]:
    filled = False
    for column in frame.values():
        filled = pc.or_(column.is_valid(), filled)
    return {name: column.filter(filled) for name, column in frame.items()}


def _read_ahead(frames: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Read the next batch on another core while this one is counted."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, frames, None)
        while (frame := coming.result()) is not None:
            coming = pool.submit(next, frames, None)
            yield frame

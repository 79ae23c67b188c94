"""The commands and their options. Each imports its libraries only when it runs."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

import streamgain
from streamgain._scores.ranking import Score

app = Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Plot = Annotated[
    Path | None,
    Option(metavar="FILE", help="Also draw a chart: .png, .svg or .pdf.", dir_okay=False),
]


def _show_version(wanted: bool) -> None:
    if wanted:
        kernel = "compiled" if streamgain.COMPILED else "uncompiled: reinstall with a C compiler"
        print(f"streamgain {streamgain.__version__} ({kernel})")
        raise Exit


@app.callback()
def commands(
    version: Annotated[
        bool,
        Option(
            "--version",
            callback=_show_version,
            is_eager=True,
            help="Show the version, and whether the kernel is compiled.",
        ),
    ] = False,
) -> None:
    """Entropy and information gain, for a file or a live stream of labels."""


@app.command()
def rank(
    file: Annotated[
        Path,
        Argument(help="CSV, ARFF, JSON Lines, Parquet or a folder of it; - for standard input."),
    ],
    target: Annotated[
        str, Option(metavar="COLUMN", help="The column of labels, or of a quantity.")
    ],
    nominal: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMNS", help="Give each value of these a branch, as typed, even numbers."
        ),
    ] = None,
    ignore: Annotated[list[str] | None, Option(metavar="COLUMNS", help="Leave these out.")] = None,
    by: Annotated[Score, Option(help="The score to rank by.")] = "adjusted_gain",
    top: Annotated[int | None, Option(min=1, metavar="N", help="Show only the best N.")] = None,
    delta: Annotated[
        float, Option(metavar="P", help="The chance that any column of noise beats chance.")
    ] = 0.01,
    max_cuts: Annotated[
        int | None,
        Option(min=1, metavar="N", help="The most cuts in a numeric column.  [default: any]"),
    ] = None,
    independent: Annotated[
        bool, Option("--independent", help="The rows are a random sample, whatever their order.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    plot: Plot = None,
    delimiter: Annotated[
        str | None,
        Option(metavar="CHAR", help="Between fields; 'tab' for a tab.  [default: detected]"),
    ] = None,
    decimal: Annotated[Literal[".", ","], Option(help="The decimal mark.")] = ".",
    date_format: Annotated[
        str | None, Option(metavar="FORMAT", help="Of dates that are ambiguous, such as %d/%m/%Y.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Such as cp1252 or utf-16.  [default: utf-8]")
    ] = None,
    no_header: Annotated[
        bool, Option("--no-header", help="The first row is data; columns are column0, column1, ...")
    ] = False,
    case: Annotated[
        Literal["keep", "fold"] | None,
        Option(help="Whether values that differ only in letter case stay apart or are one."),
    ] = None,
) -> None:
    """Rank a file's columns by what they tell about a target.

    COLUMNS are separated by commas, or the option is repeated.

    Example: streamgain rank weather.csv --target play
    """
    from streamgain._cli.rank.command import run
    from streamgain._cli.rank.options import RankOptions, Scoring

    options = RankOptions(
        file,
        target,
        nominal or [],
        ignore or [],
        delimiter,
        decimal,
        encoding,
        not no_header,
        case,
        date_format,
    )
    run(options, Scoring(by, top, delta, max_cuts, independent), as_json, plot)


@app.command()
def watch(
    file: Annotated[
        Path | None,
        Argument(help="Read to its end; may be gzipped.  [default: standard input]"),
    ] = None,
    field: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="The label: a field of JSON Lines, such as a.b, or a CSV's column."
        ),
    ] = None,
    match: Annotated[
        str | None,
        Option(metavar="REGEX", help="The label is its first group. Named groups serve as fields."),
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(metavar="NAMES", help="Watch the labels apart for each value of these fields."),
    ] = None,
    time: Annotated[
        str | None, Option(metavar="NAME", help="The field with ISO 8601 times or epoch seconds.")
    ] = None,
    reference: Annotated[
        Path | None, Option(metavar="FILE", help="Labels as they should be, in the input's form.")
    ] = None,
    window: Annotated[
        str | None,
        Option(metavar="N", help="Labels in the entropy's window, or a time: 5m.  [default: 1000]"),
    ] = None,
    false_alarm_every: Annotated[
        int | None,
        Option(metavar="N", help="Labels between false alarms, at least.  [default: 1000000]"),
    ] = None,
    min_shift: Annotated[
        float | None, Option(metavar="BITS", help="Ignore smaller changes.  [default: 0]")
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print JSON events even on a terminal.")
    ] = False,
    every: Annotated[
        float, Option(min=0, metavar="SECONDS", help="Between JSON summaries of a busy stream.")
    ] = 10.0,
    state: Annotated[
        Path | None, Option(metavar="FILE", help="Resume from this file, and keep it saved.")
    ] = None,
    prometheus: Annotated[
        Path | None, Option(metavar="FILE", help="Keep metrics here, for the textfile collector.")
    ] = None,
    plot: Plot = None,
    fail_on_change: Annotated[
        bool, Option("--fail-on-change", help="Exit with status 1 if this run finds a change.")
    ] = False,
) -> None:
    """Follow labels, one a line, and report when their shares change.

    A terminal gets a live view, and a pipe one JSON event a line. Lines over 1 MB are refused.

    Example: tail -f app.log | streamgain watch --field status
    """
    from streamgain._cli.watch.command import Outputs, run

    settings = {
        "window": window,
        "false_alarm_every": false_alarm_every,
        "min_shift": min_shift,
        "field": field,
        "match": match,
        "by": by,
        "time": time,
    }
    outputs = Outputs(as_json, every, state and state.resolve(), prometheus, plot, fail_on_change)
    raise Exit(run(file, settings, reference, outputs))

"""A ranking as JSON, as a table and as a chart."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

from streamgain import FeatureRanker, FeatureScore
from streamgain._cli.chart import BLUE, GREY, chart
from streamgain._cli.rank.convert import Converter
from streamgain._cli.rank.options import Scoring
from streamgain._cli.rank.target import Bins
from streamgain._cli.text import note, printable
from streamgain._temporal import like

BAR_WIDTH = 10
MOST_CLASSES = 6
MOST_CUTS = 3
MOST_DRAWN = 40
HEADINGS = {"gain": "gain", "adjusted_gain": "adjusted", "gain_ratio": "ratio"}
IF_INDEPENDENT = "if independent"


def summarise(
    ranker: FeatureRanker, target: Converter, columns: list[Converter], scoring: Scoring
) -> dict[str, Any]:
    features = _scored(ranker, {c.name: c for c in columns if not c.problem}, scoring)
    for converter in columns:
        if converter.problem:
            unscored = FeatureScore(converter.name, None, None, None, None, None, None, [])
            features.append(
                unscored._asdict() | {"beats_chance": None, "problem": converter.problem}
            )
    shown = features[: scoring.top]
    for feature in features[len(shown) :]:
        if "problem" in feature:
            note(feature["problem"])
    edges = target.edges.tolist() if isinstance(target, Bins) else []
    labels = Counter(ranker.label_counts).most_common()
    return {
        "rows": int(ranker.n) + ranker.skipped,
        "skipped": ranker.skipped,
        "target": target.name,
        "bin_edges": [_in_json(edge, target.example) for edge in edges] or None,
        "entropy": ranker.parent_entropy,
        "labels": {label: int(rows) for label, rows in labels},
        "by": scoring.by,
        "delta": scoring.delta,
        "features": shown,
    }


def _scored(ranker: FeatureRanker, columns: dict[str, Converter], scoring: Scoring) -> list[Any]:
    needed = ranker.evidence_needed(scoring.delta)

    def passing(scores: list[FeatureScore]) -> set[str]:
        return {s.feature for s in scores if s.evidence is not None and s.evidence >= needed}

    scores = ranker.ranking(scoring.by, scoring.max_cuts)
    plain = scores if scoring.independent else ranker._ranking(scoring.by, scoring.max_cuts, True)
    verdicts: dict[str, Any] = dict.fromkeys(passing(plain), IF_INDEPENDENT)
    verdicts |= dict.fromkeys(passing(scores), True)
    features = []
    for score in scores:
        if score.feature in columns:
            example = columns[score.feature].example
            cuts = {
                "threshold": _in_json(score.threshold, example),
                "thresholds": [_in_json(cut, example) for cut in score.thresholds],
            }
            features.append(
                score._asdict() | cuts | {"beats_chance": verdicts.get(score.feature, False)}
            )
    return features


def _in_json(threshold: float | None, example: Any) -> Any:
    if threshold is None:
        return None
    if example is None:
        return max(threshold, -sys.float_info.max)  # JSON has no minus infinity
    return like(example, threshold).isoformat()


def print_table(report: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    by, features = report["by"], report["features"]
    headings = HEADINGS | {by: HEADINGS.get(by, by)}
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 250)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("feature", overflow="fold")
    for score, heading in headings.items():
        table.add_column(heading, justify="right", no_wrap=True)
        if score == by:
            table.add_column("", no_wrap=True)
    table.add_column("cuts", justify="right", overflow="fold")
    table.add_column("beats chance", justify="right", no_wrap=True)
    longest = max(_lengths(report)) or 1
    block = "#" if console.options.ascii_only else "█"
    for feature, length in zip(features, _lengths(report), strict=True):
        verdict = feature["beats_chance"]
        scores: list[Any] = ["-" if verdict is None else f"{feature[s]:z.4f}" for s in headings]
        bar = block * round(BAR_WIDTH * length / longest)
        scores.insert(list(headings).index(by) + 1, Text(bar, "blue" if verdict is True else "dim"))
        verdict = {True: "yes", False: "no", None: "not scored"}.get(verdict, verdict)
        table.add_row(
            Text(printable(feature["feature"], 60)), *scores, _cuts(feature["thresholds"]), verdict
        )
    print(f"{report['rows']:,} rows read, {report['skipped']:,} skipped for a missing label")
    target, classes = printable(report["target"]), _classes(report["labels"])
    if report["bin_edges"]:
        bins = len(report["bin_edges"]) + 1
        classes = f"binned: cut into {bins} bins of equal size, ties aside; see --nominal"
    print(f"entropy of {target}: {report['entropy']:.4f} bits ({classes})\n")
    console.print(table)
    order = by.replace("_", " ")
    print(f"\nIn bits, ranked by {order}. Chance is tested at delta = {report['delta']:g}.")
    if any(feature["beats_chance"] == IF_INDEPENDENT for feature in features):
        print(
            f'"{IF_INDEPENDENT}": the column and the target both come in runs or trends. '
            "If the rows are a random sample, sorted, pass --independent."
        )
    for feature in features:
        if "problem" in feature:
            print(f"Not scored: {printable(feature['problem'])}")
    sys.stdout.flush()


def _lengths(report: dict[str, Any]) -> list[float]:
    """Of the bars, which show the score that orders the table."""
    return [max(0.0, round(feature[report["by"]] or 0.0, 6)) for feature in report["features"]]


def _cuts(thresholds: list[Any]) -> str:
    if len(thresholds) > MOST_CUTS:
        return f"{len(thresholds)} cuts"
    return ", ".join(cut if type(cut) is str else f"{cut:.12g}" for cut in thresholds)


def _classes(labels: dict[str, int]) -> str:
    shown = [f"{printable(label, 20)}: {rows:,}" for label, rows in labels.items()][:MOST_CLASSES]
    return ", ".join(shown + [f"{len(labels) - len(shown):,} more"] * (len(labels) > len(shown)))


def draw(report: dict[str, Any], path: Path) -> None:
    features = report["features"][:MOST_DRAWN]
    places = range(len(features))
    with chart(path, 1.3 + 0.3 * len(features)) as axes:
        colours = [BLUE if f["beats_chance"] is True else GREY for f in features]
        axes.barh(places, _lengths(report)[:MOST_DRAWN], color=colours)
        marks = {None: " (not scored)", IF_INDEPENDENT: f" ({IF_INDEPENDENT})"}
        names = [printable(f["feature"], 40) + marks.get(f["beats_chance"], "") for f in features]
        axes.set_yticks(places, names)
        axes.set_ylim(len(features) - 0.5, -0.5)
        axes.set_xlim(left=0)
        score, bits = report["by"].replace("_", " "), report["entropy"]
        axes.set_xlabel(f"{score}; blue beats chance. The target has {bits:.3f} bits")
        axes.set_title(
            f"What each column tells about {printable(report['target'], 40)}", loc="left"
        )

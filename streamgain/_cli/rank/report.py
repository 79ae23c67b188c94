"""A ranking as JSON, as a table and as a chart."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

from streamgain import FeatureRanker
from streamgain._cli.chart import BLUE, GREY, chart
from streamgain._cli.text import printable
from streamgain._scores.ranking import Score

BAR_WIDTH = 10
MOST_CLASSES = 6
MOST_DRAWN = 40


def summarise(
    ranker: FeatureRanker, target: str, by: Score, top: int | None, delta: float
) -> dict[str, Any]:
    needed = ranker.evidence_needed(delta)
    features = []
    for score in ranker.ranking(by)[:top]:
        feature = score._asdict()
        if score.threshold is not None:  # JSON has no minus infinity
            feature["threshold"] = max(score.threshold, -sys.float_info.max)
        feature["beats_chance"] = None if score.evidence is None else score.evidence >= needed
        features.append(feature)
    return {
        "rows": int(ranker.n) + ranker.skipped,
        "skipped": ranker.skipped,
        "target": target,
        "entropy": ranker.parent_entropy,
        "labels": {label: int(rows) for label, rows in Counter(ranker.label_counts).most_common()},
        "by": by,
        "delta": delta,
        "features": features,
    }


def print_table(report: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(highlight=False, width=None if sys.stdout.isatty() else 250)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("feature", overflow="fold")
    for heading in ("gain", "", "adjusted", "ratio", "threshold", "beats chance"):
        table.add_column(heading, justify="right" if heading else "left", no_wrap=True)
    longest = max(feature["gain"] or 0 for feature in report["features"]) or 1
    block = "#" if console.options.ascii_only else "█"
    for feature in report["features"]:
        name = Text(printable(feature["feature"], 60))
        if feature["gain"] is None:
            table.add_row(name, "-", "", "-", "-", "", "too many values")
            continue
        bar = block * round(BAR_WIDTH * feature["gain"] / longest)
        table.add_row(
            name,
            f"{feature['gain']:.4f}",
            Text(bar, style="blue" if feature["beats_chance"] else "dim"),
            f"{feature['adjusted_gain']:z.4f}",
            f"{feature['gain_ratio']:.4f}",
            "" if feature["threshold"] is None else f"<= {feature['threshold']:.12g}",
            "yes" if feature["beats_chance"] else "no",
        )
    print(f"{report['rows']:,} rows read, {report['skipped']:,} skipped for a missing label")
    target, classes = printable(report["target"]), _classes(report["labels"])
    print(f"entropy of {target}: {report['entropy']:.4f} bits ({classes})\n")
    console.print(table)
    by = report["by"].replace("_", " ")
    print(
        f"\nIn bits, ranked by {by}. Chance is tested at delta = {report['delta']:g}.", flush=True
    )


def _classes(labels: dict[str, int]) -> str:
    shown = [f"{printable(label, 20)}: {rows:,}" for label, rows in labels.items()][:MOST_CLASSES]
    return ", ".join(shown + [f"{len(labels) - len(shown):,} more"] * (len(labels) > len(shown)))


def draw(report: dict[str, Any], path: Path) -> None:
    features = report["features"][:MOST_DRAWN]
    places = range(len(features))
    with chart(path, 1.3 + 0.3 * len(features)) as axes:
        axes.barh(places, [f["gain"] or 0 for f in features], color=GREY, label="gain")
        adjusted = [max(0, f["adjusted_gain"] or 0) for f in features]
        axes.barh(places, adjusted, height=0.5, color=BLUE, label="adjusted for chance")
        names = [
            printable(f["feature"], 40) + " (too many values)" * (f["gain"] is None)
            for f in features
        ]
        axes.set_yticks(places, names)
        axes.set_ylim(len(features) - 0.5, -0.5)
        axes.set_xlim(left=0)
        axes.set_xlabel(f"bits, of the target's {report['entropy']:.3f}")
        axes.set_title(
            f"What each column tells about {printable(report['target'], 40)}", loc="left"
        )
        axes.figure.legend(loc="outside lower right", ncols=2, frameon=False)

"""A chart file in which the user's text stays text."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from streamgain._cli.text import UserError

SUFFIXES = (".png", ".svg", ".pdf")
BLUE, GREY, RED = "#2a6fb0", "#b9c0c7", "#c8402f"


def check_chart_path(path: Path | None) -> None:
    """Refuse a bad path before the work, not after."""
    if path is not None and path.suffix.lower() not in SUFFIXES:
        raise UserError(f"--plot needs a file that ends in {', '.join(SUFFIXES)}; got {path}")
    if path is not None and not path.parent.is_dir():
        raise UserError(f"--plot: there is no folder {path.parent}")


@contextmanager
def chart(path: Path, height: float) -> Iterator[Any]:
    """Yield axes to draw on, then save them."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"text.parse_math": False, "text.usetex": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=(8, height), dpi=110, layout="constrained")
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        yield axes
        figure.savefig(path)

"""A progress bar on standard error, for long work on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUIET_SECONDS = 0.5


@contextmanager
def progress(unit: str, wanted: bool = True) -> Iterator[Callable[[int, float | None], None]]:
    """Yield a function that takes the count so far and, if it is known, the share that is done."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda count, done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    bar = Progress(
        "{task.description}",
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task, start = bar.add_task("", total=None), time.monotonic()

    def report(count: int, done: float | None) -> None:
        bar.update(task, description=f"{count:,} {unit}", completed=done, total=done and 1.0)
        if time.monotonic() - start > QUIET_SECONDS:
            bar.start()

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()

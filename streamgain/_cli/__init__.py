"""The `streamgain` command: a thin layer with no statistics of its own."""

import os
import sys
from importlib.util import find_spec

from streamgain._cli.text import UserError, printable

NEEDED = ("duckdb", "matplotlib", "pyarrow", "rich", "typer")


def main() -> None:
    if not all(map(find_spec, NEEDED)):
        sys.exit('The streamgain command needs its extra: pip install "streamgain[cli]"')
    from streamgain._cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="streamgain")
    except (UserError, OSError) as error:
        print(f"streamgain: {printable(str(error))}", file=sys.stderr)
        # If it was the output that failed, flushing it at exit would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2)

"""The `streamgain` command: a thin layer with no statistics of its own."""

import sys
from importlib.util import find_spec

from streamgain._cli.text import UserError, discard_output, printable

NEEDED = ("duckdb", "matplotlib", "msgspec", "prometheus_client", "pyarrow", "rich", "typer")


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
        discard_output()
        sys.exit(2)

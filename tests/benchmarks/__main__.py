"""Run the benchmarks, and print each figure beside its peer and its target."""

import argparse
import importlib
import platform
from pathlib import Path

import measure

import streamgain as sg

SECTIONS = [
    "rows",
    "batches",
    "thresholds",
    "rankings",
    "keys",
    "cliffs",
    "search",
    "monitor_speed",
    "interfaces",
    "memory",
    "scaling",
    "command_line",
    "build",
    "accuracy",
    "split_checks",
    "dependent_rows",
    "monitor",
    "real_data",
    "trees",
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--data", type=Path, help="the folder of data sets for real_data and trees")
    arguments = parser.parse_args()
    print(f"Python {platform.python_version()}, compiled: {sg.COMPILED}")
    for name in arguments.sections or SECTIONS:
        section = importlib.import_module(name)
        print(f"\n## {section.__doc__.splitlines()[0]}")
        section.run(*[arguments.data] * (name in ("real_data", "trees")))
    print(f"\n{measure.TALLY['met']} targets met, {measure.TALLY['MISSED']} missed")

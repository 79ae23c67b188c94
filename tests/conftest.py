import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import streamgain as sg

settings.register_profile(
    "quick",
    max_examples=int(os.environ.get("STREAMGAIN_EXAMPLES", 30)),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_sessionstart():
    package = Path(sg.__file__).parent
    for declarations in package.rglob("*.pxd") if "site-packages" not in package.parts else ():
        source = declarations.with_suffix(".py")
        builds = source.parent.glob(f"{source.stem}.*.so")
        edited = max(source.stat().st_mtime, declarations.stat().st_mtime)
        if any(edited > built.stat().st_mtime for built in builds):
            pytest.exit(f'{source} is newer than its build: run pip install -e ".[dev]"')
    # The processes that tests start must import the same copy, compiled or not.
    os.environ["PYTHONPATH"] = str(package.parent)


def pytest_report_header():
    return f"streamgain: {Path(sg.__file__).parent}, compiled: {sg.COMPILED}"

"""A build compiles every module or none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import streamgain as sg

ROOT = Path(__file__).parents[1]
# Writes whatever file it is asked for, except the object file of one module.
COMPILER = """#!/bin/sh
case "$*" in *"$FAILS_ON"*) exit 1;; esac
while [ "$1" != -o ]; do shift; done
touch "$2"
"""


@pytest.mark.skipif(not sg.COMPILED or os.name != "posix", reason="needed once, with a shell")
@pytest.mark.parametrize(("fails_on", "built"), [("second.c", 0), ("nothing.c", 3)])
def test_a_compiler_that_fails_on_one_module_leaves_none(tmp_path, fails_on, built):
    package = tmp_path / "streamgain"
    package.mkdir()
    for name in ("pyproject.toml", "README.md", "streamgain/_build.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    (package / "__init__.py").write_text('__version__ = "0"')
    for name in ("first.py", "first.pxd", "second.py", "second.pxd", "stale.so"):
        (package / name).touch()
    compiler = tmp_path / "cc"
    compiler.write_text(COMPILER)
    compiler.chmod(0o755)
    tools = {"CC": str(compiler), "LDSHARED": str(compiler), "FAILS_ON": fails_on, "PYTHONPATH": ""}
    command = [sys.executable, "-c", "import setuptools; setuptools.setup()", "build_ext", "-i"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | tools, check=True, capture_output=True)
    assert len(list(package.glob("*.so"))) == len(list(tmp_path.glob("build/**/*.so"))) == built
    if built:  # with nothing changed, a compiler that would fail is not called
        failing = os.environ | tools | {"FAILS_ON": ".c"}
        shutil.rmtree(tmp_path / "build")
        subprocess.run(command, cwd=tmp_path, env=failing, check=True, capture_output=True)
        assert len(list(package.glob("*.so"))) == built
        (package / "first.pxd").write_text("# changed")
        subprocess.run(command, cwd=tmp_path, env=failing, check=True, capture_output=True)
        assert not list(package.glob("*.so"))

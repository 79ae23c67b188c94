"""The first compile"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import report

ROOT = Path(__file__).parents[2]


def run():
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "streamgain", f"{folder}/streamgain")
        for name in ("pyproject.toml", "README.md"):
            shutil.copy(ROOT / name, folder)
        command = [sys.executable, "-c", "import setuptools; setuptools.setup()", "build_ext"]
        before = os.times()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        after = os.times()
        assert list(Path(folder, "build").rglob("*.so"))
    used = sum(after[2:4]) - sum(before[2:4])
    report("CPU seconds", used, at_most=75, note=f"{after.elapsed - before.elapsed:.0f} s in all")

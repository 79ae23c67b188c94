"""The build steps: compile each module that has a .pxd, or none. Only setuptools imports this."""

import os
import time
from pathlib import Path

from Cython.Build import cythonize
from Cython.Compiler.Options import get_directive_defaults
from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist
from setuptools.errors import BaseError, CCompilerError

# Cython's support code, compiled once for all the modules.
RUNTIME = "streamgain._runtime"
DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,  # C types are in the .pxd files; the annotations are for mypy
    "infer_types": True,
    "nonecheck": True,
    "cpow": True,
    "auto_pickle": False,
    "binding": False,  # plain C methods are quicker to call
    "embedsignature": True,
    "embedsignature.format": "clinic",
}
# Their many small objects hold no labels, so the garbage collector need not know them.
ACYCLIC = ["_cell", "_floats", "_counts.branch", "_history.arrival"]
# Fused multiply-adds would break the exact sums.
FLAGS = ["-O2", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-plt"]
LIBRARIES = ["m"] if os.name == "posix" else []  # else glibc's slower, old logarithms are bound


class AllOrNone(build_ext):
    """Compiled modules reach into each other's C fields, so they cannot mix with plain ones."""

    def finalize_options(self) -> None:
        sources = sorted(pxd.with_suffix(".py") for pxd in Path("streamgain").rglob("*.pxd"))
        modules = {".".join(path.with_suffix("").parts): [str(path)] for path in sources}
        self.distribution.ext_modules = [
            Extension(name, files, extra_compile_args=FLAGS, libraries=LIBRARIES)
            for name, files in {RUNTIME: [], **modules}.items()
        ]
        self.parallel = os.cpu_count()
        super().finalize_options()

    def run(self) -> None:
        if self.inplace and not self.force and self._is_up_to_date():
            return
        started = time.time()
        for module in self.extensions:
            # As a decorator, `no_gc` is for .pyx files only.
            get_directive_defaults()["no_gc"] = module.name.partition(".")[2] in ACYCLIC
            [translated] = cythonize(
                [module],
                build_dir=self.build_temp,
                compiler_directives=DIRECTIVES,
                shared_utility_qualified_name=RUNTIME,
            )
            module.sources = translated.sources
        if self.inplace:
            _remove_compiled(Path("streamgain"))
        try:
            super().run()
        except (BaseError, CCompilerError) as error:
            self.warn(f"streamgain will run uncompiled, many times slower: {error}")
            self.extensions = []
            _remove_compiled(Path(self.build_lib))
        for path in _compiled(Path("streamgain")) if self.inplace else ():
            os.utime(path, (started, started))  # so that an edit made meanwhile is newer

    def _is_up_to_date(self) -> bool:
        """pip builds in a new folder each time, so setuptools cannot tell."""
        builds = {Path(self.get_ext_fullpath(module.name)).resolve() for module in self.extensions}
        if builds != {path.resolve() for path in _compiled(Path("streamgain"))}:
            return False
        sources = [Path(path) for module in self.extensions for path in module.sources]
        sources += [path.with_suffix(".pxd") for path in sources] + [Path(__file__)]
        newest = max(path.stat().st_mtime for path in sources)
        return all(path.stat().st_mtime >= newest for path in builds)


class WithTests(sdist):
    """A source archive from which the tests run. They run the manual's examples too."""

    def make_distribution(self) -> None:
        files = [path for folder in ("docs", "tests") for path in Path(folder).rglob("*")]
        self.filelist.extend([str(p) for p in files if p.is_file() and p.suffix != ".pyc"])
        self.filelist.sort()
        self.filelist.remove_duplicates()
        super().make_distribution()


def _compiled(folder: Path) -> list[Path]:
    return [*folder.rglob("*.so"), *folder.rglob("*.pyd")]


def _remove_compiled(folder: Path) -> None:
    for path in _compiled(folder):
        path.unlink()

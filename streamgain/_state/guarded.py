"""A fair lock, cheap enough to take on every update and to keep in every tracker."""

import os
import sys
from threading import Lock as Mutex
from time import sleep

import cython

if not cython.compiled:
    from threading import get_ident

    from streamgain._state.signals import DEFERRAL

# With the GIL, nothing between a test and a claim in compiled code lets another thread in.
if cython.compiled and getattr(sys.flags, "gil", None) == 0:
    raise ImportError("compiled streamgain needs the GIL: run without PYTHON_GIL=0 or -X gil=0")

TORN = 1  # in place of the owner's thread
_claiming = Mutex()
_forks = 0


class Guarded:
    """Other threads wait their turn. The thread that holds the lock is refused.

    `_applying` is set around the steps that cannot fail. Should one be cut off all the same, as
    by a MemoryError, it stays set, and every later call is refused rather than answered wrongly.
    """

    def _reset_lock(self) -> None:
        self._owner, self._heir, self._claimed_in, self._applying = 0, 0, 0, False

    def _acquire(self) -> None:
        if cython.compiled and not (self._owner or self._heir):
            self._owner, self._claimed_in = get_ident(), _forks
        else:
            self._wait()

    def _wait(self) -> None:
        thread = get_ident()
        try:
            while not self._claim(thread):
                sleep(1e-5)
        finally:
            if self._heir == thread:
                self._heir = 0

    def _claim(self, thread: int) -> bool:
        claimed = False
        if not cython.compiled:
            DEFERRAL.start()
        try:
            with _claiming:
                forked = self._claimed_in != _forks
                if (forked and self._owner) or self._owner == TORN:
                    cause = "it was cut off" if self._owner == TORN else "the process forked"
                    raise RuntimeError(
                        f"this {type(self).__name__} is unusable: {cause} in the middle of a "
                        "change. Restore it from saved state"
                    )
                if self._owner == thread:
                    raise RuntimeError("a label's own code used the tracker that was counting it")
                if forked or not self._heir:
                    self._heir, self._claimed_in = thread, _forks
                claimed = not self._owner and self._heir == thread
                if claimed:
                    self._owner = thread
        finally:
            if not cython.compiled and not claimed:
                DEFERRAL.stop()
        return claimed

    def _release(self) -> None:
        self._owner = TORN if self._applying else 0
        if not cython.compiled:
            DEFERRAL.stop()

    def _let_signals_in(self) -> None:
        """Between two pieces of a batch, where Ctrl-C can do no harm."""
        if cython.compiled:
            PyErr_CheckSignals()  # type: ignore[name-defined]  # noqa: F821
        else:
            DEFERRAL.deliver()

    @property
    def _lock(self) -> "Lock":
        return Lock(self)


class Lock:
    """For `with self._lock`, where a few nanoseconds do not matter."""

    def __init__(self, guarded: Guarded) -> None:
        self.guarded = guarded

    def __enter__(self) -> None:
        self.guarded._acquire()

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.guarded._release()


def _after_fork() -> None:
    global _claiming, _forks
    _claiming, _forks = Mutex(), _forks + 1


if not cython.compiled:  # C fields start at zero; these defaults do the same
    Guarded._reset_lock(Guarded)  # type: ignore[arg-type]
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)

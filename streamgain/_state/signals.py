"""Make Ctrl-C wait. Only uncompiled code needs it: Python runs no handler amid compiled code."""

import _signal  # type: ignore[import-not-found]  # `signal` wraps it in enums, at ten times the cost
import os
import signal
import threading
from types import FrameType
from typing import Any

NUMBERS = [
    int(getattr(signal, name))
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGALRM")
    if hasattr(signal, name)
]


class Deferral:
    """Stands in for the Python handlers of those signals between `start` and `stop`, which nest."""

    def __init__(self) -> None:
        self.handlers: dict[int, Any] = {}
        self.pending: list[tuple[int, FrameType | None]] = []
        self.depth = 0

    def __call__(self, number: int, frame: FrameType | None) -> None:
        if self.depth and not self.pending:
            self.pending.append((number, frame))
        else:  # a second signal gets through, so that nothing is ever unstoppable
            self.handlers[number](number, frame)

    def start(self) -> None:
        if threading.current_thread() is threading.main_thread():
            for number in () if self.depth else NUMBERS:
                handler = _signal.getsignal(number)
                if callable(handler) and handler is not self:
                    self.handlers[number] = handler
                    _signal.signal(number, self)
            self.depth += 1

    def stop(self) -> None:
        if threading.current_thread() is threading.main_thread() and self.depth:
            self.depth -= 1
            if not self.depth:
                pending, self.pending = self.pending, []
                for number, handler in self.handlers.items():
                    if _signal.getsignal(number) is self:
                        _signal.signal(number, handler)
                for number, frame in pending:
                    self.handlers[number](number, frame)

    def deliver(self) -> None:
        """Run the handler of a signal that has waited, and go on deferring."""
        if threading.current_thread() is threading.main_thread() and self.depth == 1:
            pending, self.pending = self.pending, []
            for number, frame in pending:
                self.handlers[number](number, frame)

    def reset(self) -> None:
        self.depth, self.pending = 0, []


DEFERRAL = Deferral()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=DEFERRAL.reset)

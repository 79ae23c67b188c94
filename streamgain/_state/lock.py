"""A lock cheap enough to take on every update.

It leans on the GIL: nothing between the test and the claim in `acquire` lets another thread in.
"""

from time import sleep

import cython

if not cython.compiled:
    from threading import get_ident


class Lock:
    """Other threads wait. The thread that holds it is refused, since it has a change half made."""

    def __init__(self) -> None:
        self.owner = 0  # set it to 0 to release

    def acquire(self) -> None:
        thread = get_ident()
        while self.owner:
            if self.owner == thread:
                raise RuntimeError("a label's own code used the tracker that was counting it")
            sleep(1e-5)
        self.owner = thread

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.owner = 0

# cython: always_allow_keywords=False
"""The trackers with river's argument names, compiled so that an adapter's call costs no more."""

import sys
from collections.abc import Hashable
from traceback import walk_stack
from typing import Any

import cython
from river.utils import Rolling

if not cython.compiled:
    from streamgain._monitor.monitor import LabelMonitor
    from streamgain._trackers.entropy import RunningEntropy
    from streamgain._trackers.split_gain import SplitGainTracker

from streamgain._trackers.tracker import Time


class EntropyVerbs(RunningEntropy):
    def update(self, x: Hashable, w: float = 1.0, t: Time | None = None) -> None:
        """Add the label `x`. Amortized O(1)."""
        try:
            self._update(None, x, w, t)
        except Exception:
            _undo_rolling_revert(self)
            raise

    def revert(self, x: Hashable, w: float = 1.0, t: Time | None = None) -> None:
        """Undo an earlier `update` with the same arguments. Amortized O(1)."""
        self._revert(None, x, w)


class GainVerbs(SplitGainTracker):
    def update(self, x: Hashable, y: Hashable, w: float = 1.0, t: Time | None = None) -> None:
        """Add a row with the branch `x` and the label `y`. Amortized O(1)."""
        try:
            self._update(x, y, w, t)
        except Exception:
            _undo_rolling_revert(self)
            raise

    def revert(self, x: Hashable, y: Hashable, w: float = 1.0, t: Time | None = None) -> None:
        """Undo an earlier `update` with the same arguments. Amortized O(1)."""
        self._revert(x, y, w)


class MonitorVerbs(LabelMonitor):
    def update(self, x: Hashable, t: Any = None) -> None:
        """Take the next label, `x`. O(live labels / 16)."""
        self._update(x, t)


def _undo_rolling_revert(statistic: Any) -> None:
    """river's `Rolling` reverts its oldest row before an update, and keeps it if that is refused.

    It would revert that row again, so count it back in. Only the stack tells who is calling.
    """
    for frame, _ in walk_stack(sys._getframe()):
        if frame.f_code is Rolling.update.__code__:
            rolling = frame.f_locals["self"]
            if rolling.obj is statistic and len(rolling.window) == rolling.window_size:
                args, kwargs = rolling.window[0]
                statistic.update(*args, **kwargs)
            break

"""Saving, copying, comparing and showing, all from one definition of state."""

import copy
import copyreg
from collections.abc import Callable, Mapping
from typing import Any, Self

import cython

if not cython.compiled:
    from streamgain._state.guarded import Guarded

from streamgain._state.opening import FORMAT, ConstructorSignature, open_state
from streamgain._state.plain import from_plain, to_plain


class Stateful(Guarded):
    """Subclasses define `_KIND`, `_configure`, `_content` and `_load`."""

    _KIND = ""
    __signature__ = ConstructorSignature()

    def _start(self, settings: dict[str, Any]) -> None:
        self._acquire()
        try:
            self._configure(settings)
            self._settings = settings
            self._changes = 0  # calls that have changed the state
        finally:
            self._release()

    def _configure(self, settings: dict[str, Any]) -> None:
        """Check the settings, in place, and become empty."""
        raise NotImplementedError

    def _content(self) -> dict[str, Any]:
        """A copy of everything but the settings."""
        raise NotImplementedError

    def _load(self, content: dict[str, Any]) -> None:
        """Replace everything but the settings, or raise and change nothing."""
        raise NotImplementedError

    def _summary(self) -> str:
        raise NotImplementedError

    def _all_or_nothing(self, batch: Any, apply: Callable[[Any], Any]) -> list[Any]:
        """Apply a batch, or each part of one that is too long to hold in memory resolved.

        If a later part is bad, a copy undoes the earlier ones, unless another thread has made a
        change since, which that would erase.
        """
        if type(batch) is tuple:
            return [apply(batch)]
        results = []
        before, changes_before = None, 0
        try:
            for part, more in batch:
                if more and before is None:
                    with self._lock:
                        before, changes_before = self._content(), self._changes
                results.append(apply(part))
        except Exception:
            with self._lock:
                if before is not None and self._changes == changes_before + len(results):
                    self._load(before)
            raise
        return results

    def to_dict(self) -> dict[str, Any]:
        """The whole state, for `from_dict`. Linear in what is held.

        It is plain JSON if the labels are str, int, float, bool, None, times or tuples of those.
        """
        plain: dict[str, Any] = to_plain(self.__getstate__())
        return plain

    @classmethod
    def from_dict(cls, d: Mapping[str, Any]) -> Self:
        """Restore what `to_dict` saved. Damaged or newer state raises ValueError."""
        restored = cls.__new__(cls)
        open_state(restored, d, from_plain)
        return restored

    def _become(self, state: dict[str, Any]) -> None:
        self._start(dict(state["settings"]))
        with self._lock:
            self._load(state)

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            content = self._content()
        return {"format": FORMAT, "type": self._KIND, "settings": dict(self._settings), **content}

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        open_state(self, state[0], dict)
        for name, value in state[1].items():
            setattr(self, name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        state = (self.__getstate__(), self._added_attributes())
        return copyreg.__newobj__, (type(self),), state  # type: ignore[attr-defined]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # Labels are shared: a copy of one that hashes by identity would be another label.
        twin = memo[id(self)] = type(self).__new__(type(self))
        twin.__setstate__((self.__getstate__(), copy.deepcopy(self._added_attributes(), memo)))
        return twin

    def _added_attributes(self) -> dict[str, Any]:
        """Those of a user's subclass. Uncompiled, the built-in fields are in `__dict__` too."""
        attributes = getattr(self, "__dict__", {})
        built_in = {}
        if not cython.compiled:
            blank = type(self).__new__(type(self))
            blank._start(dict(self._settings))
            built_in = vars(blank) | vars(Guarded)
        return {name: value for name, value in attributes.items() if name not in built_in}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Stateful):
            return NotImplemented
        return self._compared() == other._compared()

    def _compared(self) -> dict[str, Any]:
        return self.__getstate__()

    def __repr__(self) -> str:
        settings = [f"{k}={v!r}" for k, v in self._settings.items() if v is not None]
        return f"<{type(self).__name__}({', '.join(settings)}): {self._summary()}>"

"""Saving, copying, comparing and showing, all from one definition of state."""

import copy
import copyreg
import inspect
from collections.abc import Callable, Mapping
from typing import Any, Self

import cython

if not cython.compiled:
    from streamgain._state.lock import Lock

from streamgain._scalars import shown
from streamgain._state.plain import from_plain, to_plain

FORMAT = 1


class _ConstructorSignature:
    """Lets `help` and `inspect` find the parameters of a compiled class."""

    def __get__(self, instance: object, owner: Any) -> inspect.Signature:
        return inspect.Signature(list(inspect.signature(owner.__init__).parameters.values())[1:])


class Stateful:
    """Subclasses define `_KIND`, `_configure`, `_content` and `_load`."""

    _KIND = ""
    __signature__ = _ConstructorSignature()

    def __init__(self, **settings: Any) -> None:
        if getattr(self, "_lock", None) is None:
            self._lock = Lock()
            self._changes = 0  # calls that have changed the state
        with self._lock:
            self._settings = self._configure(settings)

    def _configure(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Become empty with these settings, and return them in their checked form."""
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
        """Apply a batch, or each of its pieces. If a later piece is bad, undo the earlier ones.

        Unless another thread has made a change since, which undoing them would erase.
        """
        if type(batch) is tuple:
            return [apply(batch)]
        results = []
        before, changes_before = None, 0
        try:
            for piece, more in batch:
                if more and before is None:
                    with self._lock:
                        before, changes_before = self._content(), self._changes
                results.append(apply(piece))
        except Exception:
            with self._lock:
                if before is not None and self._changes == changes_before + len(results):
                    self._load(before)
            raise
        return results

    def to_dict(self) -> dict[str, Any]:
        """The whole state, for `from_dict`. Linear in what is held.

        It is plain JSON if the labels are str, int, float, bool, None or tuples of those.
        """
        plain: dict[str, Any] = to_plain(self.__getstate__())
        return plain

    @classmethod
    def from_dict(cls, d: Mapping[str, Any]) -> Self:
        """Restore what `to_dict` saved. Damaged or newer state raises ValueError."""
        restored = cls.__new__(cls)
        restored._restore(d, from_plain)
        return restored

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            content = self._content()
        settings = copy.deepcopy(self._settings)
        return {"format": FORMAT, "type": self._KIND, "settings": settings, **content}

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        self._restore(state[0], dict)
        for name, value in state[1].items():
            setattr(self, name, value)

    def _restore(self, saved: Any, decode: Any) -> None:
        if not isinstance(saved, Mapping) or type(saved.get("format")) is not int:
            raise ValueError(f"damaged state: no format version in {shown(saved)}")
        if saved["format"] > FORMAT:
            raise ValueError(
                f"the state has format {saved['format']}, newer than this streamgain's {FORMAT}; "
                "upgrade streamgain to open it"
            )
        if saved["format"] < 1 or saved.get("type") != self._KIND:
            found = f"{shown(saved.get('type'))} in format {saved['format']}"
            raise ValueError(f"the state is not that of a {self._KIND} but of type {found}")
        try:
            state = decode(dict(saved))
            Stateful.__init__(self, **state["settings"])
            with self._lock:
                self._load(state)
        except KeyError as error:
            raise ValueError(f"damaged state: {error} is missing") from error
        except (
            ArithmeticError,
            AttributeError,
            IndexError,
            RecursionError,
            TypeError,
            ValueError,
        ) as error:
            raise ValueError(f"damaged state: {error}") from error

    def __reduce__(self) -> tuple[Any, ...]:
        state = (self.__getstate__(), _subclass_attributes(self))
        return copyreg.__newobj__, (type(self),), state  # type: ignore[attr-defined]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # Labels are shared: a copy of one that hashes by identity would be another label.
        twin = memo[id(self)] = type(self).__new__(type(self))
        twin.__setstate__((self.__getstate__(), copy.deepcopy(_subclass_attributes(self), memo)))
        return twin

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Stateful):
            return NotImplemented
        return self.__getstate__() == other.__getstate__()

    def __repr__(self) -> str:
        settings = [f"{k}={v!r}" for k, v in self._settings.items() if v is not None]
        return f"<{type(self).__name__}({', '.join(settings)}): {self._summary()}>"


def _subclass_attributes(instance: Stateful) -> dict[str, Any]:
    """What a user's subclass has added. Uncompiled, the built-in fields are in `__dict__` too."""
    attributes = getattr(instance, "__dict__", None)
    if not attributes:
        return {}
    blank = type(instance).__new__(type(instance))
    Stateful.__init__(blank, **instance._settings)
    return {name: value for name, value in attributes.items() if name not in vars(blank)}

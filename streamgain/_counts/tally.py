"""Cells by key: the labels of a stream, or the branches of a split."""

from collections.abc import Hashable, Iterable
from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell, Margin

from streamgain._scalars import check_hashable


class Tally(Margin):
    """A dict from key to a cell of some `kind`, with the entropy of those cells.

    A key's `__hash__` may raise at any call. Callers therefore `open` every cell before they
    count, and `close` afterwards: a failure leaves at worst an empty cell, which readers skip.
    """

    def __init__(self, kind: type[Cell]) -> None:
        Margin.__init__(self)
        self.kind = kind
        self.cells: dict[Any, Any] = {}
        self.closed = 0

    def open(self, key: Hashable) -> Any:
        """The cell of a key, made if need be."""
        cell = self.cells.get(key)
        if cell is None:
            cell = self.cells[key] = self.kind()
        return cell

    def close(self, key: Hashable, cell: Cell) -> None:
        """Free the key's cell if it is empty."""
        if not cell.rows:
            del self.cells[key]
            self.closed += 1
            # A dict keeps the room of deleted keys until it next grows.
            if self.closed > 8 * len(self.cells) + 64:
                self.cells = dict(self.cells.items())
                self.closed = 0

    def members(self) -> Iterable[Any]:
        return self.cells.values()

    def check(self, name: str, keys: list[Any]) -> None:
        """Raise whatever counting these keys would raise."""
        try:
            distinct = set(keys)
        except TypeError:
            for key in keys:
                check_hashable(name, key)
            raise
        for key in distinct:
            self.cells.get(key)

    def state(self, scale: float, floor: float) -> dict[Any, Cell]:
        """Scaled copies of the cells that then weigh more than `floor`."""
        return {
            key: cell.scaled(scale)
            for key, cell in self.cells.items()
            if cell.weight() * scale > floor
        }

"""One row of a contingency table: the labels seen under one branch."""

from typing import Any

import cython

if not cython.compiled:
    from streamgain._cell import Cell


class Label(Cell):
    """A label's total. Branches know it by identity, so they never call a label's own methods."""

    def __init__(self) -> None:
        Cell.__init__(self)
        self.slot = -1  # its row in the numeric features' tables, if it has one
        # Scratch for the threshold scan: this label's weight on each side, and their terms.
        self.left = self.right = self.cut_terms = 0.0


class Pair(Cell):
    """The rows of one label in one branch."""

    def __init__(self, label: Label) -> None:
        Cell.__init__(self)
        self.label = label


class Branch(Cell):
    """A branch's total and its pairs. The first two pairs need no dict, which saves 200 bytes."""

    def __init__(self) -> None:
        Cell.__init__(self)
        self.first: Pair | None = None
        self.second: Pair | None = None
        self.others: dict[Label, Pair] | None = None

    def find(self, label: Label) -> Any:
        """The label's pair, or None."""
        if self.first is not None and self.first.label is label:
            return self.first
        if self.second is not None and self.second.label is label:
            return self.second
        return None if self.others is None else self.others.get(label)

    def open(self, label: Label) -> Any:
        """The label's pair, made if need be."""
        pair = self.find(label)
        return self._create(label) if pair is None else pair

    def _create(self, label: Label) -> Pair:
        pair = Pair(label)
        if self.first is None:
            self.first = pair
        elif self.second is None:
            self.second = pair
        elif self.others is None:
            self.others = {label: pair}
        else:
            self.others[label] = pair
        return pair

    def close(self, pair: Pair) -> None:
        """Free the pair if it is empty."""
        if not pair.rows:
            if pair is self.first:
                self.first = None
            elif pair is self.second:
                self.second = None
            elif self.others is not None:
                del self.others[pair.label]
                self.others = self.others or None

    def count(self, label: Label, amount: Cell) -> None:
        self.open(label).absorb(amount)
        self.absorb(amount)

    def uncount(self, label: Label, amount: Cell) -> None:
        pair = self.find(label)
        pair.release(amount)
        self.release(amount)
        self.close(pair)

    def has(self, label: Label, amount: Cell) -> bool:
        """Whether `amount` can be uncounted."""
        pair = self.find(label)
        return pair is not None and bool(pair.holds(amount))

    def count_branch(self, other: "Branch") -> None:
        """Count all the rows of another branch."""
        if other.first is not None:
            self.open(other.first.label).absorb(other.first)
        if other.second is not None:
            self.open(other.second.label).absorb(other.second)
        if other.others is not None:
            for pair in other.others.values():
                self.open(pair.label).absorb(pair)
        self.absorb(other)

    def without(self, part: "Branch") -> "Branch":
        """A new branch of the rows that are not in `part`."""
        rest = Branch()
        rest.count_branch(self)
        for pair in part.pairs():
            rest.uncount(pair.label, pair)
        return rest

    def pairs(self) -> list[Pair]:
        found = [] if self.others is None else list(self.others.values())
        if self.second is not None:
            found.insert(0, self.second)
        if self.first is not None:
            found.insert(0, self.first)
        return found

    def state(self, keys: dict[Label, Any], scale: float, floor: float) -> dict[Any, Cell]:
        """Scaled copies of the pairs that then weigh more than `floor`, by the labels' `keys`."""
        state = {}
        for pair in self.pairs():
            if pair.weight() * scale > floor and pair.label in keys:
                state[keys[pair.label]] = pair.scaled(scale)
        return state

    def count_state(self, state: dict[Any, Cell], labels: dict[Any, Label]) -> None:
        """Count the pairs of a `state`."""
        for key, amount in state.items():
            self.count(labels[key], amount)

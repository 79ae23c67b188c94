"""The tree as a river classifier: its settings, mini-batches, saved state and pictures."""

import copy
import copyreg
from collections.abc import Hashable, Iterable, Iterator, Mapping
from math import inf
from typing import Any, Self

import numpy as np
from river import base
from river.utils import dataframe

from streamgain._columns.batch import checked_weight_column, is_column
from streamgain._columns.column import Frame, as_list
from streamgain._columns.read import check_lengths, read_frame, read_whole
from streamgain._scalars import checked_count, checked_names, checked_number
from streamgain._state.guarded import Guarded
from streamgain._state.opening import FORMAT, check_format
from streamgain._tree import picture
from streamgain._tree.node import nodes_under
from streamgain._tree.tree import Tree

SETTINGS = ("delta", "grace_period", "nominal_attributes", "max_depth", "max_size")
PART_ROWS = 2048  # of a frame, that are dicts at one time


class EvidenceTreeClassifier(Tree, base.Classifier):
    """An online decision tree that splits once `FeatureRanker.check_split` has the evidence.

    It takes numeric, nominal, date, missing and late features, and any number of classes. A leaf
    predicts from its class counts and a linear model. Where errors rise, a new
    tree is grown beside the old, and replaces it if it predicts better.

    Parameters
    ----------
    delta
        The chance that a leaf ever splits on independent rows of noise.
    grace_period
        The fewest rows between two checks of a leaf.
    nominal_attributes
        The names of features whose numbers are categories.
    max_depth
        The most splits on the way to a leaf.
    max_size
        The most memory to use, in mebibytes. At the bound it goes on learning, with fewer splits.

    Examples
    --------
    >>> tree = EvidenceTreeClassifier()
    >>> for i in range(1000):
    ...     tree.learn_one({"dose": i * 37 % 100}, 40 <= i * 37 % 100 < 60)
    >>> [tree.predict_one({"dose": dose}) for dose in (30, 50, 70)], tree.n_leaves
    ([False, True, False], 3)
    """

    def __init__(
        self,
        delta: float = 0.05,
        grace_period: int = 100,
        nominal_attributes: Iterable[Hashable] | None = None,
        max_depth: int | None = None,
        max_size: float = 100.0,
    ) -> None:
        self.delta = checked_number("delta", delta, 0, 1)
        self.grace_period = checked_count("grace_period", grace_period, 1)
        self.nominal_attributes = checked_names("nominal_attributes", nominal_attributes)
        self.max_depth = None if max_depth is None else checked_count("max_depth", max_depth)
        self.max_size = checked_number("max_size", max_size, 0, inf)
        self._plant(frozenset(self.nominal_attributes or ()))

    @property
    def _multiclass(self) -> bool:
        return True

    @property
    def _mutable_attributes(self) -> set[str]:
        return {"delta", "grace_period", "max_depth", "max_size"}

    def mutate(self, new_attrs: dict[str, Any]) -> None:
        check_mutation(self, new_attrs)
        with self._lock:
            super().mutate(new_attrs)
            self._review()

    def clone(
        self, new_params: dict[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """A new tree with the same settings; with `include_attributes`, the same state too."""
        if not include_attributes:
            return super().clone(new_params)
        twin = copy.deepcopy(self)
        wanted, ours = super().clone(new_params)._get_params(), self._get_params()
        if wanted != ours:
            twin.mutate({name: value for name, value in wanted.items() if value != ours[name]})
        return twin

    def learn_many(self, X: Any, y: Iterable[Any], w: Iterable[float] | float = 1.0) -> None:
        """`learn_one` for each row of a data frame. If any row is refused, none is learned."""
        frame, labels = read_frame(X), as_list(read_whole("y", y))
        frame = list(frame) if isinstance(frame, Iterator) else frame
        each = read_whole("w", w) if is_column(w) else w
        weights = checked_weight_column(each, len(labels)).tolist()
        check_lengths({"X": len(frame), "y": len(labels), "w": len(weights)})
        self._check_rows(_rows(frame), labels, weights)
        for x, label, weight in zip(_rows(frame), labels, weights, strict=True):
            self.learn_one(x, label, weight)

    def predict_many(self, X: Any) -> Any:
        """`predict_one` for each row of a data frame, as a series of the same library."""
        like = dataframe.into_frame(X)
        labels = [self.predict_one(x) for x in _rows(read_frame(X))]
        return dataframe.to_native_series(labels, name=None, like=like)

    def predict_proba_many(self, X: Any) -> Any:
        """`predict_proba_one` for each row of a data frame, as a frame with a column a class."""
        like, labels = dataframe.into_frame(X), self.classes
        table = np.zeros((len(like), len(labels)))
        for row, x in enumerate(_rows(read_frame(X))):
            table[row] = list(self.predict_proba_one(x).values())
        return dataframe.to_native_frame(table, like=like, columns=labels)

    def debug_one(self, x: Mapping[Any, Any]) -> str | None:
        """The tests that a row passes, and the chance of each class. None for an empty tree."""
        chances = self.predict_proba_one(x)
        return picture.explain(self._root, dict(x), chances) if chances else None

    def draw(self, max_depth: int | None = None) -> Any:
        """The tree, down to `max_depth`, as a `graphviz.Digraph`. Needs the extra `draw`."""
        return picture.draw(self._root, self.classes, max_depth)

    @property
    def classes(self) -> list[Any]:
        """The labels seen so far, in the order in which they came."""
        return list(self._classes.labels)

    @property
    def n_nodes(self) -> int:
        return len(nodes_under(self._root, False))

    @property
    def n_leaves(self) -> int:
        return sum(not node.children for node in nodes_under(self._root, False))

    @property
    def n_branches(self) -> int:
        return self.n_nodes - self.n_leaves

    @property
    def height(self) -> int:
        """The most nodes on the way to a leaf, itself included."""
        return 1 + max(node.depth for node in nodes_under(self._root, False))

    def __reduce__(self) -> tuple[Any, ...]:
        built_in = vars(EvidenceTreeClassifier()) | vars(Guarded)
        state = self._growth() | {
            "format": FORMAT,
            "settings": {name: getattr(self, name) for name in SETTINGS},
            "added": {name: value for name, value in vars(self).items() if name not in built_in},
        }
        return copyreg.__newobj__, (type(self),), state  # type: ignore[attr-defined]

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format(state)
        EvidenceTreeClassifier.__init__(self, **state["settings"])
        self._restore(state)
        vars(self).update(state["added"])

    def __copy__(self) -> Self:
        return copy.deepcopy(self)


def check_mutation(model: base.Base, new_attrs: dict[str, Any]) -> None:
    """river's `mutate` checks no values, and sets some before it refuses a name."""
    base.Base.mutate(model.clone(), new_attrs)
    model.clone(new_attrs)


def _rows(frame: Frame | list[Any]) -> Iterator[Any]:
    for start in range(0, len(frame), PART_ROWS):
        yield from as_list(frame[start : start + PART_ROWS])

"""streamgain as a scikit-learn feature selector."""

import copy
import warnings
from collections.abc import Hashable, Iterable
from typing import Any, Literal, Self

import narwhals as nw
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from streamgain._columns.column import Frame, as_list
from streamgain._columns.read import is_table, read_column, read_frame
from streamgain._scalars import checked_count, has_fraction, is_missing, is_quantity
from streamgain._targets import bin_edges, needs_bins
from streamgain._temporal import family, micros
from streamgain._trackers.ranker import FeatureRanker

__all__ = ["SelectByGain"]

EARLY_ROWS = 2000  # fewer may not show whether a target is continuous


class SelectByGain(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the `k` features with the highest adjusted gain about the target.

    It takes arrays, sparse matrices, and frames with text, dates and missing values as they are.
    A continuous target is cut into bins of equal size, with a warning that says so.

    Parameters
    ----------
    k
        How many features to keep, or "all".
    nominal
        The features whose numbers are categories: names in a frame, positions in an array. Name
        the target too, or give it a categorical type, to keep its classes however many they are.

    Attributes
    ----------
    scores_
        Each feature's adjusted gain, in bits; NaN for one with too many values.
    ranker_
        The `FeatureRanker` behind the scores.
    bin_edges_
        The greatest value in each of the target's bins but the last, or None if it has none.
        With `partial_fit`, the first 2,000 rows decide.
    n_features_in_, feature_names_in_
        As in scikit-learn.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> list(SelectByGain(k=2).fit_transform(X, y).columns)
    ['petal length (cm)', 'petal width (cm)']
    """

    def __init__(
        self, k: int | Literal["all"] = 10, nominal: Iterable[Hashable] | None = None
    ) -> None:
        self.k = k
        self.nominal = nominal

    def fit(self, X: Any, y: Any) -> Self:
        """Score the features on these rows alone."""
        return self._learn(X, y, first=True, last=True)

    def partial_fit(self, X: Any, y: Any) -> Self:
        """Score the features on these rows and the earlier ones."""
        return self._learn(X, y, first=not hasattr(self, "ranker_"), last=False)

    def _learn(self, X: Any, y: Any, first: bool, last: bool) -> Self:
        self._count()
        if first:  # a fit that is refused leaves nothing of an earlier one
            self.__dict__.pop("ranker_", None)
        if y is None:
            raise ValueError("SelectByGain requires y to be passed, but the target y is None")
        options = {"dtype": None, "accept_sparse": "csr", "ensure_all_finite": False}
        X = validate_data(self, X, reset=first, skip_check_array=is_table(X), **options)
        frame = read_frame(X)
        learner = _Learner(frame, y, self.nominal) if first else self._learner
        learner.take(frame, y, last)
        self._learner: _Learner = learner
        self.ranker_, self.bin_edges_, names = learner.ranker, learner.edges, learner.names
        ranking, places = self.ranker_.ranking(), {name: at for at, name in enumerate(names)}
        if not ranking:
            raise ValueError("SelectByGain needs a row whose target is not missing")
        self._order = np.array([places[score.feature] for score in ranking], np.intp)
        self.scores_ = np.zeros(len(names))
        self.scores_[self._order] = np.array([score.adjusted_gain for score in ranking], float)
        return self

    def _count(self) -> int | None:
        return None if self.k == "all" else checked_count("k", self.k)

    def _get_support_mask(self) -> Any:
        check_is_fitted(self)
        mask = np.zeros(self.n_features_in_, bool)
        mask[self._order[: self._count()]] = True
        return mask

    def transform(self, X: Any) -> Any:
        """The features that are kept, in their order in `X`. A frame stays a frame."""
        if not is_table(X):
            return super().transform(X)
        kept = self.get_support(indices=True)
        validate_data(self, X, reset=False, skip_check_array=True)
        return nw.from_native(X, eager_only=True)[:, kept.tolist()].to_native()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "ranker_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class _Learner:
    """A ranker, and the way in which `y` becomes its classes."""

    def __init__(self, frame: Frame, y: Any, nominal: Iterable[Hashable] | None) -> None:
        if isinstance(nominal, str):
            raise TypeError(f"nominal must be a list of feature names, got {nominal!r}")
        listed, name = [] if nominal is None else list(nominal), getattr(y, "name", None)
        self.names = list(frame.names())
        self.nominal = [other for other in listed if other != name or other in self.names]
        is_categorical = str(getattr(y, "dtype", "")).lower().startswith(("categ", "enum"))
        self.keeps_classes = name in listed or is_categorical
        self.edges: Any = None
        self.ranker = self._ranker([])
        # The first batches, until it is plain whether the target needs bins.
        self.early: list[tuple[Frame, Any]] | None = None if self.keeps_classes else []

    def take(self, frame: Frame, y: Any, last: bool) -> None:
        if type(frame) is Frame:  # as in scikit-learn, columns go by position
            frame = frame.renamed(self.names)
        elif self.names != list(frame.names()):
            raise ValueError("a sparse matrix cannot follow a frame with named columns")
        labels = _column(y)
        numbers = None if self.early is None and self.edges is None else _numbers(labels)
        if self.edges is not None and numbers is None:
            raise TypeError("y must hold numbers, as it did before")
        if (
            self.early is None
            or numbers is None
            or not self._rebinned([*self.early, (frame, numbers)])
        ):
            if self.keeps_classes:  # as text, which the ranker does not take for real numbers
                labels = [repr(float(k)) if has_fraction(k) else k for k in as_list(labels)]
            self.ranker.update_many(
                frame, labels if self.edges is None else _codes(self.edges, numbers)
            )
        is_early = not last and self.ranker.n < EARLY_ROWS
        if is_early and self.early is not None and numbers is not None:
            self.early.append(copy.deepcopy((frame, numbers)))
        else:
            self.early = None

    def _rebinned(self, batches: list[tuple[Frame, Any]]) -> bool:
        """Count these batches anew if their target calls for more bins than there are."""
        values = np.concatenate([numbers[~np.isnan(numbers)] for _, numbers in batches])
        if not needs_bins(np.unique(values), len(values)):
            return False
        edges = bin_edges(values)
        if self.edges is not None and len(edges) <= len(self.edges):
            return False
        if self.edges is None:
            warnings.warn(
                "the target is continuous, so it is cut into bins of equal size; to keep its "
                "values as classes, name it in `nominal` or make it categorical",
                stacklevel=5,
            )
        self.ranker = self._ranker([(frame, _codes(edges, numbers)) for frame, numbers in batches])
        self.edges = edges
        return True

    def _ranker(self, batches: list[tuple[Frame, Any]]) -> FeatureRanker:
        ranker = FeatureRanker(self.nominal, independent=True)  # adjusted gain ignores the order
        for frame, labels in batches:
            ranker.update_many(frame, labels)
        return ranker


def _codes(edges: Any, numbers: Any) -> Any:
    return np.ma.array(edges.searchsorted(numbers), mask=np.isnan(numbers))


def _column(y: Any) -> Any:
    if not hasattr(y, "shape"):
        y = np.asarray(y, object if isinstance(y, list) else None)
    return read_column("y", y if len(y.shape) == 1 else column_or_1d(y, warn=True))


def _numbers(labels: Any) -> Any:
    """A target as floats, or None if it holds anything but numbers."""
    numbers = None if type(labels) is list else labels.numbers()
    if numbers is None and type(labels) is not list:
        numbers = labels.micros()
    if numbers is None:
        values = [
            np.nan if is_missing(k) else micros(k) if family(k) else k for k in as_list(labels)
        ]
        numbers = np.array(values, float) if all(map(is_quantity, values)) else None
    return numbers

"""streamgain as a scikit-learn feature selector."""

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
from streamgain._trackers.ranker import FeatureRanker

__all__ = ["SelectByGain"]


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
        The first batch decides.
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
        return self._learn(X, y, first=True)

    def partial_fit(self, X: Any, y: Any) -> Self:
        """Score the features on these rows and the earlier ones."""
        return self._learn(X, y, first=not hasattr(self, "ranker_"))

    def _learn(self, X: Any, y: Any, first: bool) -> Self:
        self._count()
        if y is None:
            raise ValueError("SelectByGain requires y to be passed, but the target y is None")
        options = {"dtype": None, "accept_sparse": "csr", "ensure_all_finite": False}
        X = validate_data(self, X, reset=first, skip_check_array=is_table(X), **options)
        frame = read_frame(X)
        if first:
            ranker, target = self._start(frame, y)
            names = list(frame.names())
        else:
            ranker, target, names = self._learned
            if type(frame) is Frame:  # as in scikit-learn, columns go by position
                frame = frame.renamed(names)
        ranker.update_many(frame, target.classes(y))
        self._learned: tuple[FeatureRanker, _Target, list[Any]] = ranker, target, names
        self.ranker_, self.bin_edges_ = ranker, target.edges
        ranking, places = ranker.ranking(), {name: place for place, name in enumerate(names)}
        if not ranking:
            raise ValueError("SelectByGain needs a row whose target is not missing")
        self._order = np.array([places[score.feature] for score in ranking], np.intp)
        self.scores_ = np.zeros(len(names))
        self.scores_[self._order] = np.array([score.adjusted_gain for score in ranking], float)
        return self

    def _start(self, frame: Frame, y: Any) -> tuple[FeatureRanker, "_Target"]:
        if isinstance(self.nominal, str):
            raise TypeError(f"nominal must be a list of feature names, got {self.nominal!r}")
        nominal, name = [] if self.nominal is None else list(self.nominal), getattr(y, "name", None)
        features = [other for other in nominal if other != name or other in frame.names()]
        # Adjusted gain takes no account of the rows' order.
        return FeatureRanker(features, independent=True), _Target(y, name in nominal)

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


class _Target:
    """Turns `y` into classes, in the way that its first batch calls for."""

    def __init__(self, y: Any, nominal: bool) -> None:
        self.nominal = nominal or str(getattr(y, "dtype", "")).lower().startswith(("categ", "enum"))
        self.edges = None
        numbers = None if self.nominal else _numbers(_column(y, warn=False))
        present = np.zeros(0) if numbers is None else numbers[~np.isnan(numbers)]
        if needs_bins(np.unique(present), len(present)):
            self.edges = bin_edges(present)
            warnings.warn(
                f"the target is continuous, so it was cut into {len(self.edges) + 1} bins of equal "
                "size; to keep its values as classes, name it in `nominal` or make it categorical",
                stacklevel=5,
            )

    def classes(self, y: Any) -> Any:
        labels = _column(y, warn=True)
        if self.edges is not None:
            numbers = _numbers(labels)
            if numbers is None:
                raise TypeError("y must hold numbers, as it did in the first batch")
            return np.ma.array(self.edges.searchsorted(numbers), mask=np.isnan(numbers))
        if self.nominal:  # as text, which the ranker does not take for real numbers
            return [repr(float(k)) if has_fraction(k) else k for k in as_list(labels)]
        return labels


def _column(y: Any, warn: bool) -> Any:
    if not hasattr(y, "shape"):
        y = np.asarray(y, object if isinstance(y, list) else None)
    return read_column("y", y if len(y.shape) == 1 else column_or_1d(y, warn=warn))


def _numbers(labels: Any) -> Any:
    """A target as floats, or None if it holds anything but numbers."""
    numbers = None if type(labels) is list else labels.numbers()
    if numbers is None:
        values = [np.nan if is_missing(label) else label for label in as_list(labels)]
        numbers = np.array(values, float) if all(map(is_quantity, values)) else None
    return numbers

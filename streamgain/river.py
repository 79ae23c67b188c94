"""streamgain as river statistics, a feature selector, a drift detector and a tree."""

import copy
import math
from collections.abc import Hashable, Iterable, Sized
from datetime import timedelta
from typing import Any, Self

from river import base as river_base
from river.stats.base import Bivariate, Statistic, Univariate
from river.utils import dataframe

from streamgain._river_verbs import EntropyVerbs, GainVerbs, MonitorVerbs
from streamgain._scalars import checked_count, is_quantity
from streamgain._trackers.ranker import FeatureRanker
from streamgain._trackers.tracker import RowTimes, RowWeights, Time
from streamgain._tree.classifier import EvidenceTreeClassifier, check_mutation

__all__ = ["Entropy", "EvidenceTreeClassifier", "InfoGain", "LabelDrift", "SelectByGain"]


def _setting(name: str) -> Any:
    """river reads each parameter as an attribute."""
    return property(lambda self: self._settings[name], doc=f"The `{name}` setting.")


class _Adapter(river_base.Base):
    """For classes that inherit their work from the core, so that a call costs no extra frame."""

    _settings: dict[str, Any]

    def _get_params(self) -> dict[str, Any]:
        return dict(self._settings)

    def clone(
        self, new_params: dict[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """A new instance with the same settings; with `include_attributes`, the same state too."""
        if not include_attributes:
            return super().clone(new_params)
        if self._settings != self._settings | (new_params or {}):
            raise ValueError("the state cannot be kept under different settings")
        return copy.deepcopy(self)


class Entropy(EntropyVerbs, _Adapter, Univariate):
    """`RunningEntropy` as a river statistic. In bits; `base=math.e` gives river's nats.

    Examples
    --------
    >>> from river import utils
    >>> entropy = utils.Rolling(Entropy, window_size=2)
    >>> for label in "aab":
    ...     entropy.update(label)
    >>> entropy.get()
    1.0
    """

    __repr__ = Statistic.__repr__
    __gt__ = Statistic.__gt__
    __hash__ = object.__hash__
    base = _setting("base")

    @property
    def name(self) -> str:
        """Names an `Agg` feature, so that two settings on one column do not collide."""
        name = {2: "entropy", math.e: "entropy_nats"}.get(self.base, f"entropy_base_{self.base:g}")
        if self.half_life is not None:
            return f"{name}_half_life_{self.half_life}"
        return name if self.window is None else f"{name}_{self.window}"


class InfoGain(GainVerbs, _Adapter, Bivariate):
    """`SplitGainTracker` as a river statistic of a nominal feature and a label.

    A float with a fraction is refused as a branch: with a branch per value, continuous noise
    would get the top score. `SelectByGain` handles numeric features. A continuous target is refused
    too, at its 65th live value with a fraction.

    Examples
    --------
    >>> gain = InfoGain()
    >>> for sky, play in [("sun", True), ("rain", False)]:
    ...     gain.update(sky, play)
    >>> gain
    InfoGain: 1.
    """

    __repr__ = Statistic.__repr__
    __gt__ = Statistic.__gt__
    __hash__ = object.__hash__
    base = _setting("base")

    @staticmethod
    def _vet_branch(branch: Any) -> None:
        if is_quantity(branch) and branch % 1:
            raise ValueError(
                f"InfoGain needs a nominal feature, got {branch!r}: a branch per value would give "
                "continuous noise the top score. Use streamgain.river.SelectByGain instead."
            )


class LabelDrift(MonitorVerbs, _Adapter, river_base.DriftAndWarningDetector):
    """`LabelMonitor` as a river drift detector, for labels of any kind.

    Examples
    --------
    >>> detector = LabelDrift()
    >>> for label in ["cat", "dog"] * 400 + ["cat", "fox"] * 8:
    ...     detector.update(label)
    >>> detector.drift_detected, detector.last_change.after
    (True, {'cat': 0.5, 'fox': 0.5})
    """

    __hash__ = object.__hash__
    false_alarm_every = _setting("false_alarm_every")
    min_shift = _setting("min_shift")
    reference = _setting("reference")

    def _reset(self) -> None:
        MonitorVerbs.__init__(self, **self._settings)


class SelectByGain(river_base.Transformer):
    """Keeps the `k` features, nominal or numeric, with the highest adjusted gain.

    Until it has learned from a row, it keeps them all. The target must be classes: its 65th live
    value with a fraction is refused.

    Parameters
    ----------
    k
        How many features to keep.
    nominal, max_bins, max_categories, window, half_life
        As for `FeatureRanker`.
    rank_every
        The most rows between two rankings. A young stream is ranked more often: each time it
        has grown by an eighth.
    max_cuts
        As for `FeatureRanker.ranking`.

    Attributes
    ----------
    ranker
        The `FeatureRanker` behind the choice.
    selected
        The names of the features kept, best first.

    Examples
    --------
    >>> select = SelectByGain(k=1)
    >>> for i in range(50):
    ...     select.learn_one({"id": f"row {i}", "size": i % 10}, i % 10 > 6)
    >>> select.transform_one({"id": "row 50", "size": 3})
    {'size': 3}
    """

    max_cuts: int | None = None  # a pickle of format 1 has none

    def __init__(
        self,
        k: int = 10,
        nominal: Iterable[Hashable] | None = None,
        max_bins: int | None = 1024,
        max_categories: int = 100_000,
        window: int | timedelta | None = None,
        half_life: float | timedelta | None = None,
        rank_every: int = 500,
        max_cuts: int | None = None,
    ) -> None:
        self.k = checked_count("k", k, 1)
        self.nominal = nominal if nominal is None or isinstance(nominal, str) else list(nominal)
        self.max_bins = max_bins
        self.max_categories = max_categories
        self.window = window
        self.half_life = half_life
        self.rank_every = checked_count("rank_every", rank_every, 1)
        self.max_cuts = None if max_cuts is None else checked_count("max_cuts", max_cuts, 1)
        # Adjusted gain takes no account of the rows' order.
        self.ranker = FeatureRanker(self.nominal, max_bins, max_categories, window, half_life, True)
        self.selected: list[Any] = []
        self._rows = 0
        self._next_ranking = 1

    @property
    def _supervised(self) -> bool:
        return True

    @property
    def _mutable_attributes(self) -> set[str]:
        return {"k", "rank_every", "max_cuts"}

    def mutate(self, new_attrs: dict[str, Any]) -> None:
        check_mutation(self, new_attrs)
        super().mutate(new_attrs)
        self._select()

    def clone(
        self, new_params: dict[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """A new instance with the same settings; with `include_attributes`, the same state too."""
        clone = super().clone(new_params)
        if include_attributes:
            ours, theirs = self.clone()._get_params(), clone._get_params()
            if any(ours[name] != theirs[name] for name in ours.keys() - self._mutable_attributes):
                raise ValueError("the state cannot be kept under different settings")
            clone.ranker, clone._rows = copy.copy(self.ranker), self._rows
            clone.selected, clone._next_ranking = list(self.selected), self._next_ranking
            if new_params:
                clone._select()
        return clone

    def _unit_test_skips(self) -> set[str]:
        """river's checks that learn give every transformer a continuous target."""
        from river import checks

        return {check.__name__ for check in checks.yield_checks(self) if hasattr(check, "keywords")}

    def learn_one(self, x: dict[Any, Any], y: Any, w: float = 1.0, t: Time | None = None) -> None:
        self.ranker.update(x, y, w, t)
        self._rows += 1
        if self._rows >= self._next_ranking:
            self._select()

    def learn_many(self, X: Any, y: Any, w: RowWeights = None, t: RowTimes = None) -> None:
        """`learn_one` for each row of a data frame, with one ranking at most; all or nothing."""
        y = y if isinstance(y, Sized) else list(y)
        self.ranker.update_many(X, y, w, t)
        self._rows += len(y)
        if self._rows >= self._next_ranking:
            self._select()

    def _select(self) -> None:
        ranking = self.ranker.ranking(max_cuts=self.max_cuts)
        self.selected = [score.feature for score in ranking[: self.k]]
        self._next_ranking = self._rows + min(self._rows // 8 + 1, self.rank_every)

    def transform_one(self, x: dict[Any, Any]) -> dict[Any, Any]:
        if not self.selected:
            return dict(x)
        return {name: x[name] for name in self.selected if name in x}

    def transform_many(self, X: Any) -> Any:
        """The columns of a data frame that are kept, best first."""
        frame = dataframe.into_frame(X)
        kept = [name for name in self.selected or frame.columns if name in frame.columns]
        if frame.implementation.is_pandas_like():  # which keeps its index, even with no columns
            return X[kept]
        return frame[:, [frame.columns.index(name) for name in kept]].to_native()

"""The adapters inside the installed river."""

import copy
import math
import pickle
from datetime import datetime, timedelta

import pandas as pd
import pytest
from river import (
    checks,
    compose,
    datasets,
    feature_extraction,
    feature_selection,
    linear_model,
    metrics,
    stats,
    tree,
    utils,
)

import streamgain as sg
from streamgain.river import Entropy, InfoGain, LabelDrift, SelectByGain

START = datetime(2024, 1, 1)
LABELS = ["a", "b", None, "a", "c", math.nan, "c", "c", "b"]


def test_nats_match_rivers_own_statistics():
    entropy, gain = Entropy(base=math.e), InfoGain(base=math.e)
    their_entropy, their_gain = stats.Entropy(), metrics.MutualInfo()
    for x, y in zip("uuvvwuv", "aabbbca", strict=True):
        entropy.update(y), their_entropy.update(y), gain.update(x, y), their_gain.update(x, y)
    assert isinstance(entropy, stats.base.Univariate)
    assert isinstance(gain, stats.base.Bivariate)
    assert entropy.get() == pytest.approx(their_entropy.get(), abs=1e-6)
    assert gain.get() == pytest.approx(their_gain.get())
    assert entropy > gain
    assert repr(Entropy()) == "Entropy: 0."


def test_inside_rolling_and_time_rolling():
    rolling, own = utils.Rolling(Entropy, window_size=3), Entropy(window=3)
    timed = utils.TimeRolling(InfoGain, period=timedelta(seconds=3))
    own_timed = InfoGain(window=timedelta(seconds=3))
    for index, label in enumerate(LABELS):
        t = START + timedelta(seconds=index)
        rolling.update(label), own.update(label)
        timed.update(index % 2, label, t=t), own_timed.update(index % 2, label, t=t)
        assert rolling.get() == own.get() == sg.entropy(LABELS[max(0, index - 2) : index + 1])
        assert timed.get() == own_timed.get()


def test_inside_agg_in_a_pipeline():
    whole = feature_extraction.Agg(on="page", by="user", how=Entropy())
    recent = feature_extraction.Agg(on="page", by="user", how=Entropy(window=timedelta(seconds=2)))
    model = (whole + recent) | linear_model.LogisticRegression()
    for second, (user, page) in enumerate(["ax", "ay", "bx", "az", "aw"]):
        model.learn_one({"user": user, "page": page}, True, t=START + timedelta(seconds=second))
    assert model.transform_one({"user": "a"}) == {
        "page_entropy_by_user": 2.0,
        "page_entropy_0:00:02_by_user": 1.0,
    }
    assert model.predict_one({"user": "a"})
    assert model.clone().predict_proba_one({"user": "a"})[True] == 0.5


def test_a_model_that_holds_an_adapter_can_be_shown():
    pipeline = (
        feature_extraction.Agg("page", "user", Entropy(base=10)) | linear_model.LogisticRegression()
    )
    assert "base=10" in repr(pipeline)
    assert "base=10" in pipeline._repr_html_()
    assert "window=5" in repr(feature_selection.SelectKBest(InfoGain(window=5)))
    detector = LabelDrift(min_shift=0.25)
    assert "min_shift=0.25" in repr(tree.HoeffdingAdaptiveTreeClassifier(drift_detector=detector))


def test_rolling_inside_agg_takes_times():
    agg = feature_extraction.Agg("page", "user", utils.Rolling(Entropy, window_size=2))
    for page in "aab":
        agg.learn_one({"user": 1, "page": page}, t=START)
    assert list(agg.transform_one({"user": 1}).values()) == [1]


def test_each_base_has_a_name_of_its_own():
    names = [Entropy(base=base).name for base in (2, math.e, 10)]
    assert names == ["entropy", "entropy_nats", "entropy_base_10"]


def test_adapters_hash_and_reset_as_rivers_classes_do():
    assert len({Entropy(), InfoGain(), LabelDrift()}) == 3
    detector = LabelDrift(min_shift=0.1)
    detector.update_many("a" * 800 + "b" * 16)
    detector._reset()
    assert (detector, detector.drift_detected) == (LabelDrift(min_shift=0.1), False)


def test_select_by_gain_clones_and_mutates():
    select = SelectByGain(k=1, nominal=()).clone()
    for i in range(40):
        select.learn_one({"signal": i % 2, "noise": i % 3, "flat": 0}, i % 2)
    assert len(select.clone({"k": 2}, include_attributes=True).selected) == 2
    with pytest.raises(ValueError, match="different settings"):
        select.clone({"window": 10}, include_attributes=True)
    with pytest.raises(ValueError, match="k must be"):
        select.mutate({"k": 0})
    assert select.selected == ["signal"]
    select.mutate({"k": 3})
    assert len(select.selected) == 3


def test_inside_select_k_best():
    select = feature_selection.SelectKBest(InfoGain(), k=1)
    for i in range(40):
        select.learn_one({"noise": float(i % 3), "signal": i % 2 == 0}, i % 2)
    assert select.transform_one({"noise": 1.0, "signal": True}) == {"signal": True}
    with pytest.raises(ValueError, match="SelectByGain"):
        select.learn_one({"noise": 0.25}, 0)


@pytest.mark.parametrize("window", [None, 5])
def test_a_batch_with_a_fraction_is_refused_whole(window):
    gain = InfoGain(window=window)
    with pytest.raises(ValueError, match="SelectByGain"):
        gain.update_many([1.0, math.nan, 0.5], "abc")
    assert gain.n == 0


@pytest.mark.parametrize(("new", "row"), [(Entropy, ["a"]), (InfoGain, ["u", "a"])])
def test_clone_deepcopy_and_pickle(new, row):
    statistic = new(window=5, base=10)
    statistic.update(*row)
    assert statistic.clone() == new(window=5, base=10)
    assert statistic.clone({"window": 7}) == new(window=7, base=10)
    with_state = statistic.clone(include_attributes=True)
    for twin in (copy.deepcopy(statistic), pickle.loads(pickle.dumps(statistic)), with_state):
        assert (type(twin), twin) == (new, statistic)
        twin.update(*row)
        assert (twin.n, statistic.n) == (2, 1)


class SelectByRoundedTarget(SelectByGain):
    """For river's checks that learn, whose target is continuous."""

    def learn_one(self, x, y):
        super().learn_one(x, round(y))

    def learn_many(self, X, y):
        super().learn_many(X, y.round())

    def _unit_test_skips(self):
        return {"check_learn_many_matches_learn_one"}  # a batch is ranked once, at its end


@pytest.mark.parametrize("new", [SelectByGain, SelectByRoundedTarget])
def test_select_by_gain_passes_rivers_checks(new):
    checks.check_estimator(new(k=2, max_bins=16))


def test_select_by_gain_keeps_signal_over_continuous_noise_and_ids():
    select = SelectByGain(k=3)
    model = compose.Pipeline(select, linear_model.LogisticRegression())
    assert select.transform_one({"a": 1}) == {"a": 1}
    for index, (x, y) in enumerate(datasets.Phishing().take(400)):
        model.learn_one(x | {"noise": index * 0.618 % 1}, y)
    assert set(select.selected) == {"empty_server_form_handler", "popup_window", "https"}


def test_select_by_gain_follows_a_change():
    select = SelectByGain(k=1, window=100, rank_every=20)
    for i in range(600):
        select.learn_one({"early": i % 2, "late": i % 3}, i % 2 if i < 450 else i % 3)
    assert select.selected == ["late"]


def test_adapters_take_rivers_argument_names():
    entropy, gain, detector = Entropy(), InfoGain(), LabelDrift()
    for label in "abc":
        entropy.update(x=label), gain.update(x=label, y=label), detector.update(x=label)
    entropy.revert(x="c"), gain.revert(x="c", y="c")
    assert (entropy.get(), gain.get(), detector.n) == (1, 1, 3)


@pytest.mark.parametrize(
    ("new", "rows", "bad"),
    [(InfoGain, ["ua", "ua", "vb", "wc", "wc"], (0.5, "a")), (Entropy, "aabcc", ([],))],
)
def test_rolling_goes_on_after_a_refused_value(new, rows, bad):
    rolling, clean = utils.Rolling(new, window_size=3), new(window=3)
    for row in rows:
        rolling.update(*row), clean.update(*row)
        with pytest.raises((TypeError, ValueError), match=r"nominal|hashable"):
            rolling.update(*bad)
        assert rolling.counts == clean.counts


def test_select_by_gain_takes_frames():
    X = pd.DataFrame({"noise": [0, 1, 1, 0] * 10, 7: ["u", "v"] * 20}, index=range(100, 140))
    select = SelectByGain(k=1)
    assert select.transform_many(X).equals(X)
    select.learn_many(X, pd.Series([0, 1] * 20))
    assert select.transform_many(X).equals(X[[7]])
    assert select.transform_many(X[["noise"]]).equals(X[[]])

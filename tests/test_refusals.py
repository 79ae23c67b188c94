"""Bad input gets a clear error and changes nothing."""

import copy
import math
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from kinds import every_kind

import streamgain as sg

X = {"RunningEntropy": None, "SplitGainTracker": "u", "ThresholdGainTracker": 1.5}
SECOND = timedelta(seconds=1)
FORGETTING = [{}, {"window": 3}, {"half_life": SECOND}]


def some_x(kind):
    return X.get(repr(kind), {"size": 1.5})


def assert_refused(tracker, error, message, action):
    before = copy.copy(tracker)
    with pytest.raises(error, match=message):
        action()
    assert tracker == before


@every_kind
@pytest.mark.parametrize("forgetting", FORGETTING, ids=str)
@pytest.mark.parametrize("rows", [1, 400])
@pytest.mark.parametrize(
    ("label", "w", "error", "message"),
    [
        ("b", -1, ValueError, "w must be .* -1"),
        ("b", math.nan, ValueError, "w must be .* nan"),
        ("b", math.inf, ValueError, "w must be .* inf"),
        ("b", 1e101, ValueError, "w must be .* 1e"),
        ("b", 10**400, ValueError, "w must be"),
        ("b", "2", TypeError, "w must be a number, got '2'"),
        (["b"], 1, TypeError, r"label must be hashable, got \['b'\]"),
    ],
)
def test_a_bad_row_alone_or_amid_a_batch(kind, forgetting, rows, label, w, error, message):
    good, bad = (some_x(kind), "a", 0.5), (some_x(kind), label, w)
    tracker = kind.filled([good], [0], **forgetting)
    assert_refused(tracker, error, message, lambda: kind.update(tracker, bad, 99))
    batch = [good, (some_x(kind), "new", 1)] * rows + [bad, good]
    assert_refused(tracker, error, message, lambda: kind.update_many(tracker, batch, 99))


@every_kind
@pytest.mark.parametrize(
    ("label", "w"), [("c", 1), ("a", 1), ("a", 5.5), ("a", 2.5), ("b", 2), (None, 1)]
)
def test_reverting_what_was_never_added(kind, label, w):
    x = some_x(kind)
    tracker = kind.filled([(x, "a", 2), (x, "a", 3), (x, "b", 1), (x, "b", 1)])
    assert_refused(
        tracker, ValueError, "cannot revert", lambda: kind.revert(tracker, (x, label, w))
    )


@pytest.mark.parametrize(
    ("new", "rows", "wrong"),
    [
        (sg.SplitGainTracker, [("u", "a"), ("v", "b")], ("u", "b")),
        (sg.ThresholdGainTracker, [(1, "a"), (2, "b")], (1, "b")),
        (sg.ThresholdGainTracker, [(1, "a")], (None, "a")),
        (sg.FeatureRanker, [({"f": 1, "g": "u"}, "a")], ({"f": 1}, "a")),
        (sg.FeatureRanker, [({"f": 1}, "a")], ({"f": 1, "g": "u"}, "a")),
        (sg.FeatureRanker, [({"f": 1}, "a")], ({"f": 1, "g": None}, "a")),
    ],
)
def test_reverting_a_label_under_another_value(new, rows, wrong):
    tracker = new()
    for row in rows:
        tracker.update(*row)
    assert_refused(tracker, ValueError, "cannot revert", lambda: tracker.revert(*wrong))


@pytest.mark.parametrize("forgetting", FORGETTING[1:], ids=str)
def test_reverting_under_forgetting(forgetting):
    h = sg.RunningEntropy(**forgetting)
    h.update("a", t=0)
    assert_refused(h, ValueError, "cannot revert", lambda: h.revert("a"))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((["u"], ["a", "b"]), ValueError, "branches has 1, labels has 2"),
        ((iter("uvw"), np.arange(2)), ValueError, "branches has 3, labels has 2"),
        ((["u"], ["a"], [1, 2]), ValueError, "w has 2"),
        (([{}], ["a"]), TypeError, "branch must be hashable"),
        ((np.zeros((2, 2)), "ab"), ValueError, "branches must be one column"),
        ((pd.DataFrame({"a": [1]}), "a"), TypeError, "branches must be one column"),
        (("u", 5), TypeError, "labels must be an iterable"),
        (("u", {"a": 3}), TypeError, "from_counts"),
        ((np.zeros(300), np.zeros(300), np.arange(300) - 1.0), ValueError, "w must be"),
    ],
)
def test_bad_columns(arguments, error, message):
    g = sg.SplitGainTracker()
    assert_refused(g, error, message, lambda: g.update_many(*arguments))


@pytest.mark.parametrize("rows", [1, 400])
@pytest.mark.parametrize("forgetting", FORGETTING[:2], ids=str)
def test_text_in_a_numeric_feature(rows, forgetting):
    r = sg.FeatureRanker(**forgetting)
    message = "feature 'age' is numeric.*'old'.*nominal"
    frame = {"town": ["x"] * (rows + 1), "age": [30] * rows + ["old"]}
    assert_refused(r, TypeError, message, lambda: r.update_many(frame, [0] * (rows + 1)))
    r.update({"age": 30}, 0)
    assert_refused(r, TypeError, message, lambda: r.update({"town": "x", "age": "old"}, 1))
    t = sg.ThresholdGainTracker(**forgetting)
    assert_refused(t, TypeError, "value must be a number", lambda: t.update("1.5", 0))
    assert_refused(t, ValueError, "range of a float", lambda: t.update(10**400, 0))
    assert_refused(t, TypeError, "'old'", lambda: t.update_many(frame["age"], frame["town"]))


@pytest.mark.parametrize(
    ("t", "error", "message"),
    [
        (None, TypeError, "needs t"),
        ("2024-01-01", TypeError, "needs t"),
        (pd.NaT, TypeError, "needs t"),
        (math.nan, ValueError, "epoch seconds"),
        (1.7e12, ValueError, "epoch seconds"),
        (datetime(2024, 1, 1), TypeError, "naive"),
    ],
)
def test_bad_times(t, error, message):
    h = sg.RunningEntropy(window=SECOND)
    start = datetime(2024, 1, 1, tzinfo=UTC)
    assert_refused(h, error, message, lambda: h.update_many("ab", t=[start, t]))
    h.update("a", t=start)
    assert_refused(h, error, message, lambda: h.update("b", t=t))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: sg.RunningEntropy(window=0), "window must be"),
        (lambda: sg.RunningEntropy(window=2.5), "window must be"),
        (lambda: sg.RunningEntropy(window=True), "window must be"),
        (lambda: sg.RunningEntropy(window=timedelta(0)), "window must be"),
        (lambda: sg.RunningEntropy(half_life=-1), "half_life must be"),
        (lambda: sg.RunningEntropy(window=2, half_life=2), "not both"),
        (lambda: sg.RunningEntropy(base=1), "base must be"),
        (lambda: sg.RunningEntropy(window=3).advance(5), "timedelta"),
        (lambda: sg.RunningEntropy(half_life=3).normalized, "half_life"),
        (lambda: sg.RunningEntropy(half_life=3).miller_madow, "half_life"),
        (lambda: sg.RunningEntropy.from_counts({"a": -1}), "count of 'a'"),
        (lambda: sg.RunningEntropy.from_counts({"a": 1.5}), "count of 'a'"),
        (lambda: sg.RunningEntropy.from_counts({"a": 2**53, "b": 1}), "2\\*\\*53"),
        (lambda: sg.SplitGainTracker.from_counts({"a": 1}), "branch, label, rows"),
        (lambda: sg.RunningEntropy.from_counts(pd.crosstab([1, 2], [1, 2])), "crosstab"),
        (lambda: sg.ThresholdGainTracker(max_bins=1), "max_bins must be"),
        (lambda: sg.FeatureRanker(nominal="zip"), "list of feature names"),
        (lambda: sg.FeatureRanker().update([1, 2], "a"), "dict of features"),
        (lambda: sg.FeatureRanker().ranking(by="size"), "by must be"),
        (lambda: sg.FeatureRanker().check_split(delta=0), "delta must be"),
        (lambda: sg.FeatureRanker().hoeffding_check(tau=-1), "tau must be"),
        (lambda: sg.information_gain("aab", "a", "bb"), "do not add up"),
        (lambda: sg.entropy({"a": 2}), "from_counts"),
    ],
)
def test_bad_settings_and_calls(action, message):
    with pytest.raises((TypeError, ValueError), match=message):
        action()


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (sg.RunningEntropy(window=3), sg.RunningEntropy(window=3), "window cannot merge"),
        (sg.RunningEntropy(half_life=3), sg.RunningEntropy(half_life=3), "in rows cannot merge"),
        (sg.RunningEntropy(), sg.RunningEntropy(base=10), "base is 2 in one and 10"),
        (sg.RunningEntropy(), sg.SplitGainTracker(), "can only merge another"),
    ],
)
def test_merges_that_have_no_meaning(a, b, message):
    assert_refused(a, (TypeError, ValueError), message, lambda: a.merge(b))


def test_merging_a_numeric_feature_with_a_nominal_one():
    a, b = sg.FeatureRanker(), sg.FeatureRanker()
    a.update({"f": 1}, "a")
    b.update({"e": 1, "f": "one"}, "b")
    assert_refused(a, ValueError, "'f' is numeric in one", lambda: a.merge(b))

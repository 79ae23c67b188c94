"""Saved state: old formats open, and damaged ones are refused.

The files in fixtures/format-N are never rewritten. A new format adds a folder beside them.
"""

import copy
import json
import math
import pickle
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

import streamgain as sg

FIXTURES = Path(__file__).with_name("fixtures")
MINUTE = timedelta(minutes=1)
LABELS = ["a", 1, "1", (1, "b"), 2.5, True, None]
SETTINGS = {
    "cumulative": {},
    "row-window": {"window": 6},
    "time-window": {"window": MINUTE},
    "row-decay": {"half_life": 0.5},
    "time-decay": {"half_life": MINUTE},
}
TRACKERS = {
    "entropy": (sg.RunningEntropy, lambda i: ()),
    "split": (sg.SplitGainTracker, lambda i: (["u", None, 3][i % 3],)),
    "threshold": (
        lambda **kw: sg.ThresholdGainTracker(4, **kw),
        lambda i: ([i / 3, math.inf, None][i % 5 // 2],),
    ),
    "ranker": (
        lambda **kw: sg.FeatureRanker(["zip"], 4, 5, **kw),
        lambda i: ({"size": i % 9, "zip": i % 2, "id": str(i), "gone": None},),
    ),
}
NAMES = [f"{kind}-{name}" for kind in TRACKERS for name in SETTINGS] + ["monitor"]


def fed(name, rows, tracker=None):
    """The tracker that a fixture was saved from, or one that carries on from it."""
    if name == "monitor":
        tracker = tracker or sg.LabelMonitor()
        tracker.update_many(
            LABELS[i % (2 if i < 300 else 7)] for i in range(10 * rows.start, 10 * rows.stop)
        )
        return tracker
    kind, _, settings = name.partition("-")
    new, x = TRACKERS[kind]
    tracker = tracker or new(**SETTINGS[settings])
    for i in rows:
        t = datetime(2026, 1, 1) + timedelta(seconds=7 * i - 20 * (i % 4 == 0))
        tracker.update(*x(i), LABELS[i % 7], w=[1, 0.1, 1, 1e9][i % 4], t=t)
    return tracker


def scores(tracker):
    if isinstance(tracker, sg.LabelMonitor):
        return [tracker.n, tracker.skipped]
    gains = (
        [s.gain or 0 for s in tracker.ranking()] if hasattr(tracker, "ranking") else [tracker.get()]
    )
    return [tracker.n, tracker.skipped, *gains]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("suffix", ["json", "pickle"])
@pytest.mark.parametrize("folder", ["format-1", "format-2"])
def test_every_format_opens_whole_and_carries_on(name, suffix, folder):
    original = fed(name, range(40))
    saved = (FIXTURES / folder / f"{name}.{suffix}").read_bytes()
    restored = original.from_dict(json.loads(saved)) if suffix == "json" else pickle.loads(saved)
    assert scores(restored) == pytest.approx(scores(original), rel=1e-12, abs=1e-12)
    later = range(40, 44)
    assert scores(fed(name, later, restored)) == pytest.approx(
        scores(fed(name, later, original)), rel=1e-12, abs=1e-12
    )


def damaged(value):
    """Every state that differs from this one in one place."""
    yield from (None, -1, 3, 2**70, math.nan, "text", [], {})
    if isinstance(value, (dict, list)):
        for key in list(value)[:8] if isinstance(value, dict) else range(len(value))[-3:]:
            without = copy.copy(value)
            del without[key]
            yield without
            for wrong in damaged(value[key]):
                changed = copy.copy(value)
                changed[key] = wrong
                yield changed


@pytest.mark.parametrize("name", NAMES)
def test_damage_is_refused_or_leaves_a_working_tracker(name):
    original = fed(name, range(3 if name != "monitor" else 40))
    refused = opened = 0
    for state in damaged(original.to_dict()):
        try:
            restored = original.from_dict(state)
        except ValueError:
            refused += 1
            continue
        opened += 1
        assert restored.from_dict(restored.to_dict()).n == restored.n
        assert all(math.isfinite(score) and score >= 0 for score in scores(restored))
    assert refused > opened


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "format 3, newer"),
        ({"type": "SplitGainTracker"}, "not that of a RunningEntropy"),
        ({"total": 4}, "do not add up"),
        ({"rows": {"y": ["a"], "w": []}}, "differ in length"),
        ({"rows": {"y": [{"cell": -1}]}}, "negative"),
        ({"settings": {"window": 1, "half_life": None, "base": 2}}, "outside the window"),
        ({"settings": {}}, "'window' is missing"),
    ],
)
def test_refusals_give_the_reason(change, message):
    h = sg.RunningEntropy(window=5)
    h.update_many("aab")
    with pytest.raises(ValueError, match=message):
        sg.RunningEntropy.from_dict(h.to_dict() | change)


def saved(name):
    return json.loads((FIXTURES / "format-1" / f"{name}.json").read_text())


@pytest.mark.parametrize("old", [False, True])
def test_an_empty_cell_in_a_bucket_is_refused(old):
    name = "threshold-cumulative"
    state = saved(name) if old else fed(name, range(40)).to_dict()
    state["counts"]["values"]["buckets"][0][2]["pairs"][0][1] = {"cell": 0}
    with pytest.raises(ValueError, match="empty"):
        sg.ThresholdGainTracker.from_dict(state)


def test_a_row_heavier_than_its_window_is_refused():
    h = sg.RunningEntropy(window=4)
    h.update_many("abab", w=0.3)
    new, old = h.to_dict(), saved("entropy-row-window")
    new["rows"]["w"][0] = old["rows"][0][3] = 1e10
    for state in (new, old):
        with pytest.raises(ValueError, match="do not add up"):
            sg.RunningEntropy.from_dict(state)


def test_an_old_window_whose_rows_and_counts_differ_is_refused():
    state = saved("entropy-row-window")
    state["rows"][0][2] = "another"
    with pytest.raises(ValueError, match="do not match its counts"):
        sg.RunningEntropy.from_dict(state)


def test_json_keeps_labels_apart():
    h = sg.RunningEntropy.from_counts({np.int64(1): 2, "1": 3, (1, 2): 1})
    restored = sg.RunningEntropy.from_dict(json.loads(json.dumps(h.to_dict())))
    assert restored.counts == {1: 2, "1": 3, (1, 2): 1}
    assert restored.get() == pytest.approx(1.4591479170272448, abs=1e-14)


@pytest.mark.parametrize(
    "label", ["cell", "pairs", math.inf, b"bytes", datetime(2026, 1, 1), frozenset("a")]
)
def test_any_label_survives_to_dict_and_pickle(label):
    h = sg.RunningEntropy(window=2)
    h.update(label)
    assert h.from_dict(h.to_dict()).counts == pickle.loads(pickle.dumps(h)).counts == {label: 1}


def test_a_huge_setting_allocates_nothing():
    state = sg.ThresholdGainTracker(max_bins=2**50, window=2**50).to_dict()
    assert sg.ThresholdGainTracker.from_dict(state).window == 2**50


def test_a_merge_and_a_copy():
    a, b = (
        sg.RunningEntropy.from_counts(counts) for counts in ({"a": 3, "b": 1}, {"b": 3, "a": 1})
    )
    twin = copy.copy(a)
    twin.merge(b)
    assert (twin.get(), a.n, b.n) == (1.0, 4, 4)
    assert twin != a
    assert repr(twin) == "<RunningEntropy(base=2): entropy 1, n=8>"


class Named(sg.RunningEntropy):
    def __init__(self, name):
        super().__init__(window=3)
        self._name = name


def test_a_subclass_keeps_its_own_attributes():
    for twin in (copy.deepcopy(Named(["x"])), pickle.loads(pickle.dumps(Named(["x"])))):
        assert (type(twin), twin._name, twin.window) == (Named, ["x"], 3)

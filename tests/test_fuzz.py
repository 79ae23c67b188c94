"""Random edits of valid states: each is refused, or gives a tracker that goes on working.

The uncompiled run checks every index. STREAMGAIN_EDITS=5000 tries more.
"""

import json
import math
import os
import random
from datetime import timedelta

import numpy as np
import pytest
from test_state import FIXTURES, NAMES, fed, scores

import streamgain as sg

EDITS = int(os.environ.get("STREAMGAIN_EDITS", 60))
ODD = [None, True, 0, -1, 1, 2, 17, 0.5, 1e10, 1e-300, 1e300, 2**52, 2**70, math.nan, "a", [], {}]


def places(value):
    """`(container, key)` for everything inside a JSON value."""
    if isinstance(value, (dict, list)):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def edit(state, rng):
    everywhere = list(places(state))
    (holder, key), (other, other_key) = rng.choice(everywhere), rng.choice(everywhere)
    value, copied = holder[key], json.loads(json.dumps(other[other_key]))
    match rng.randrange(6):
        case 0:
            del holder[key]
        case 1:
            holder[key] = copied
        case 2 if isinstance(holder, list):
            holder.insert(key, json.loads(json.dumps(rng.choice(holder))))
        case 3 | 4 if type(value) in (int, float):
            holder[key] = rng.choice([value + 1, value - 1, -value, value * 2, value * 1.000001])
        case _:
            holder[key] = json.loads(json.dumps(rng.choice(ODD)))


def assert_sound(tracker):
    assert all(math.isfinite(score) and score >= 0 for score in scores(tracker))
    twin = tracker.from_dict(tracker.to_dict())
    assert scores(twin) == pytest.approx(scores(tracker), rel=1e-9, abs=1e-9)


def fuzz(new, text, carry_on):
    rng, opened = random.Random(len(text)), 0
    for _ in range(EDITS):
        state = json.loads(text)
        for _ in range(rng.choice([1, 1, 2, 3])):
            edit(state, rng)
        try:
            tracker = new.from_dict(state)
        except ValueError:
            continue
        opened += 1
        assert_sound(tracker)
        try:
            carry_on(tracker)
        except (TypeError, ValueError) as error:
            # An edit may change a feature's kind, the clock's zone or a setting.
            assert any(word in str(error) for word in ("numeric", "naive", "cannot revert"))  # noqa: PT017
        assert_sound(tracker)
    assert opened < EDITS


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("folder", ["format-1", "format-2"])
def test_edited_fixtures(name, folder):
    text = (FIXTURES / folder / f"{name}.json").read_text()
    fuzz(type(fed(name, range(1))), text, lambda tracker: fed(name, range(40, 70), tracker))


def test_edited_strays():
    rng = np.random.default_rng(0)
    values = np.append(np.linspace(0, 1, 150), rng.normal(0.52, 1e-4, 150))
    rows = list(zip(values.tolist(), "ab" * 150, strict=True))
    tracker = sg.ThresholdGainTracker(max_bins=40)
    for row in rows[:200]:
        tracker.update(*row)
    state = tracker.to_dict()
    assert state["counts"]["values"]["strays"]

    def carry_on(tracker):
        for row in rows[200:]:
            tracker.update(*row, w=0.3)
        for row in rows[:200]:
            tracker.revert(*row)

    fuzz(sg.ThresholdGainTracker, json.dumps(state), carry_on)


@pytest.mark.parametrize("setting", ["window", "half_life"])
def test_edited_waiting_rows(setting):
    ranker = sg.FeatureRanker(**{setting: timedelta(seconds=1)})
    ranker.update_many({"x": [1, 2, 3], "z": ["u", None, 3]}, "aba", t=[1000, 0, 0.5])

    def carry_on(ranker):
        ranker.update_many({"x": range(100)}, "ab" * 50, t=0.5)

    fuzz(sg.FeatureRanker, json.dumps(ranker.to_dict()), carry_on)


@pytest.mark.parametrize("settings", [{}, {"half_life": 200}])
def test_edited_order_and_dates(settings):
    rows = np.arange(300)
    frame = {
        "day": np.datetime64("2026-01-01") + (rows // 60).astype("m8[D]"),
        "state": np.where(rows // 25 % 3, rows // 40 % 2 == 0, None),
    }
    ranker = sg.FeatureRanker(**settings)
    ranker.update_many(frame, rows // 35 % 3)

    def carry_on(ranker):
        ranker.update_many({"state": frame["state"]}, rows // 35 % 4)
        ranker.check_split()

    fuzz(sg.FeatureRanker, json.dumps(ranker.to_dict()), carry_on)


def test_edited_reference_and_bursts():
    labels = ("ab" * 40 + "c" * 9) * 30
    monitor = sg.LabelMonitor(min_shift=0.05, reference={"a": 45, "b": 45, "c": 10})
    monitor.update_many(labels, t=range(len(labels)))

    def carry_on(monitor):
        monitor.update_many(labels[:600] + "d" * 100)
        assert not (monitor.warning_detected and monitor.drift_detected)
        assert 0 <= (monitor.distance or 0) < 1.001

    fuzz(sg.LabelMonitor, json.dumps(monitor.to_dict()), carry_on)

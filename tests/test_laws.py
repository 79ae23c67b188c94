"""The laws, stated once and run over every tracker."""

import copy
import json
import pickle
import random
from datetime import timedelta

import mpmath
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from kinds import every_kind

import streamgain as sg

SECONDS = timedelta(seconds=8)
FORGETTING = [
    {},
    {"window": 4},
    {"window": SECONDS},
    {"half_life": 0.4},
    {"half_life": SECONDS / 16},
]
TIMES = st.integers(0, 100).map(lambda quarters: 1.7e9 + quarters / 4)
COPIES = [
    copy.copy,
    copy.deepcopy,
    lambda tracker: pickle.loads(pickle.dumps(tracker)),
    lambda tracker: tracker.from_dict(json.loads(json.dumps(tracker.to_dict(), allow_nan=False))),
]


def weighted_as_of(now, rows, times, window=None, half_life=None):
    """The rows with the weights that forgetting should leave them."""
    span = window or half_life
    if span is None:
        return rows
    if isinstance(span, timedelta):
        ages = [mpmath.mpf(now - time) / span.total_seconds() for time in times]
    else:
        ages = [mpmath.mpf(len(rows) - 1 - index) / span for index in range(len(rows))]
    factors = [int(age < 1) if window else 2**-age for age in ages]
    return [(x, y, w * factor) for (x, y, w), factor in zip(rows, factors, strict=True)]


@every_kind
@pytest.mark.parametrize("forgetting", FORGETTING, ids=str)
def test_any_sequence_of_operations_equals_the_batch(kind, forgetting):
    timed = any(isinstance(span, timedelta) for span in forgetting.values())

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.tracker = kind.new(**forgetting)
            self.rows, self.times, self.now = [], [], 0

        def note(self, rows, times):
            self.rows += rows
            self.times += times
            self.now = max([self.now, *times])

        @rule(row=kind.row(), t=TIMES)
        def update(self, row, t):
            kind.update(self.tracker, row, t)
            self.note([row], [t])

        @rule(batch=st.lists(st.tuples(kind.row(), TIMES), max_size=7))
        def update_many(self, batch):
            rows, times = [row for row, _ in batch], [t for _, t in batch]
            kind.update_many(self.tracker, rows, times)
            self.note(rows, times)

        @precondition(lambda self: self.rows and not forgetting)
        @rule(choice=st.integers(0, 1000))
        def revert(self, choice):
            kind.revert(self.tracker, self.rows.pop(choice % len(self.rows)))

        @precondition(lambda self: timed)
        @rule(t=TIMES)
        def advance(self, t):
            self.tracker.advance(t)
            self.now = max(self.now, t)

        @rule(copier=st.sampled_from(COPIES))
        def save_and_restore(self, copier):
            restored = copier(self.tracker)
            assert restored == self.tracker
            self.tracker = restored

        @invariant()
        def equals_the_batch(self):
            kind.check(self.tracker, weighted_as_of(self.now, self.rows, self.times, **forgetting))
            assert self.tracker.skipped == sum(oracle.is_missing(y) for _, y, _ in self.rows)

    quick = settings(max_examples=settings.default.max_examples // 3, stateful_step_count=20)
    run_state_machine_as_test(Machine, settings=quick)


@every_kind
@given(data=st.data())
def test_reverting_everything_in_any_order_leaves_an_empty_tracker(kind, data):
    rows = data.draw(kind.rows())
    tracker = kind.filled(rows)
    for row in data.draw(st.permutations(rows)):
        kind.revert(tracker, row)
    assert tracker == kind.new()


@every_kind
@given(data=st.data())
def test_merging_is_a_commutative_monoid_and_any_partition_gives_the_whole(kind, data):
    parts = [data.draw(kind.rows(10)) for _ in range(3)]
    a, b, c = map(kind.filled, parts)
    whole = [row for part in parts for row in part]
    assert (a + b) + c == a + (b + c) == sum([c, a, b]) == kind.filled(whole)
    assert a + kind.new() == kind.new() + a == a == kind.filled(parts[0])
    kind.check(a + b + c, whole)
    a.merge(a)
    kind.check(a, parts[0] * 2)


@every_kind
@given(data=st.data())
def test_trackers_that_fade_by_time_merge_to_the_whole(kind, data):
    fading = {"half_life": SECONDS / 16}
    parts = [data.draw(st.lists(st.tuples(kind.row(), TIMES), max_size=8)) for _ in range(3)]
    a, b, c = (kind.filled([r for r, _ in part], [t for _, t in part], **fading) for part in parts)
    rows, times = ([entry[field] for part in parts for entry in part] for field in (0, 1))
    expected = weighted_as_of(max(times, default=0), rows, times, **fading)
    for merged in (a + b + c, c + (b + a), a + kind.new(**fading) + c + b):
        kind.check(merged, expected)


@every_kind
@pytest.mark.parametrize("forgetting", FORGETTING, ids=str)
@settings(max_examples=settings.default.max_examples // 3)
@given(data=st.data())
def test_a_restored_tracker_and_a_batch_carry_on_as_the_loop_does(kind, forgetting, data):
    before, after = (data.draw(st.lists(st.tuples(kind.row(), TIMES), max_size=12)) for _ in "12")
    original = kind.filled([row for row, _ in before], [t for _, t in before], **forgetting)
    saved = original.to_dict()
    restored = data.draw(st.sampled_from(COPIES))(original)
    kind.update_many(restored, [row for row, _ in after], [t for _, t in after])
    assert original.to_dict() == saved
    for row, t in after:
        kind.update(original, row, t)
    assert restored == original


@every_kind
@pytest.mark.parametrize("factor", [1e-80, 1e-9, 1e9, 1e80])
@settings(max_examples=settings.default.max_examples // 3)
@given(data=st.data())
def test_scaling_all_weights_changes_no_score(kind, factor, data):
    rows = [(x, y, 1.0) for x, y, _ in data.draw(kind.rows())]
    scaled = [(x, y, factor) for x, y, _ in rows]
    plain, tracker = kind.filled(rows), kind.filled(scaled)
    kind.check(tracker, scaled)
    if hasattr(plain, "evidence"):
        assert tracker.evidence() == pytest.approx(plain.evidence(), abs=1e-9)
        assert tracker.adjusted_gain() == pytest.approx(plain.adjusted_gain(), abs=1e-9)


@every_kind
@pytest.mark.parametrize("forgetting", [{}, {"window": 60}, {"half_life": 1.5}], ids=str)
def test_labels_that_come_and_go_between_reads(kind, forgetting):
    """Long enough for cells to be swept out and used again, and for a grid to change shape."""
    rng, tracker, rows = random.Random(0), kind.new(**forgetting), []
    for step in range(12):
        for _ in range(rng.choice([3, 150])):
            x = rng.choice([None, 1, 2, 3])
            x = {"size": x} if kind.new is sg.FeatureRanker else x
            rows.append(
                (x, 9 * step + rng.randrange(25), rng.choice([1, 2, 10 ** rng.uniform(-9, 12)]))
            )
            kind.update(tracker, rows[-1])
        kind.check(
            tracker, weighted_as_of(0, rows, None, **forgetting)[-300 if forgetting else 0 :]
        )
        while not forgetting and len(rows) > 10:
            kind.revert(tracker, rows.pop(rng.randrange(len(rows))))

"""Ctrl-C at any point leaves whole rows, and a tracker or monitor that goes on working."""

import contextlib
import copy
import gc
import signal
import sys
from itertools import count

import numpy as np
import pytest
from kinds import every_kind
from test_refusals import some_x

import streamgain as sg
from streamgain._counts import by_column


@pytest.fixture(autouse=True)
def no_garbage_collection():
    """A Ctrl-C that lands in one of the collector's callbacks is swallowed there."""
    gc.disable()
    yield
    gc.enable()


def interrupted(action, at):
    """Press Ctrl-C at that call or return of a Python function. Say if the action got that far."""
    events = count()

    def watch(frame, event, argument):
        if event in ("call", "return") and next(events) == at:
            signal.raise_signal(signal.SIGINT)

    with contextlib.suppress(KeyboardInterrupt):
        sys.setprofile(watch)
        try:
            action()
        finally:
            sys.setprofile(None)
    return next(events) > at


@every_kind
@pytest.mark.parametrize("settings", [{}, {"window": 3}, {"half_life": 0.02}], ids=str)
def test_a_batch_counts_whole_or_not_at_all(kind, settings):
    rows = [(some_x(kind), label, 0.5) for label in "abcab"]
    outcomes = [kind.filled(rows, **settings), kind.filled(rows * 2, **settings)]
    for at in count(0, 1 if sg.COMPILED else 7):
        tracker = copy.copy(outcomes[0])
        if not interrupted(lambda: kind.update_many(tracker, rows), at):  # noqa: B023
            break
        assert tracker in outcomes
        assert repr(tracker) in map(repr, outcomes)
    assert at > 5
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_long_frame_stops_at_rows_that_every_feature_holds(monkeypatch):
    monkeypatch.setattr(by_column, "PIECE_VALUES", 3 * 300)
    y = np.arange(600_000 if sg.COMPILED else 3000) % 2
    frame = {"number": y + 0.5, "text": y.astype(str), "flag": y > 0}
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    sizes = set()
    try:
        for delay in 1e-3 * 1.15 ** np.arange(70):
            ranker = sg.FeatureRanker()
            with contextlib.suppress(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, delay)
                ranker.update_many(frame, y)
                signal.setitimer(signal.ITIMER_REAL, 0)
            assert [s.gain for s in ranker.ranking()] == pytest.approx([1] * 3 * (ranker.n > 0))
            sizes.add(ranker.n)
            if ranker.n == len(y):
                break
    finally:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
    assert len(y) in sizes


def test_a_monitor_that_meets_new_labels_and_raises_an_alarm():
    start = sg.LabelMonitor()
    start.update_many("ab" * 200)
    for at in count(0, 1 if sg.COMPILED else 37):
        monitor = copy.copy(start)
        if not interrupted(lambda: monitor.update_many([*range(20), *"c" * 50]), at):  # noqa: B023
            break
        assert copy.copy(monitor) == monitor
        monitor.update_many("c" * 100)
        assert monitor.last_change is not None
    assert at > 20


@pytest.mark.skipif(sg.COMPILED, reason="a compiled step cannot be made to fail")
def test_a_change_that_runs_out_of_memory_is_refused_from_then_on(monkeypatch):
    def run_out(*_):
        raise MemoryError

    h = sg.RunningEntropy()
    with monkeypatch.context() as patch, pytest.raises(MemoryError):  # noqa: PT012
        patch.setattr("streamgain._cell.Cell.add", run_out)
        h.update("a")
    with pytest.raises(RuntimeError, match="cut off in the middle of a change"):
        h.get()

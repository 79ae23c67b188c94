"""Labels that raise or call back, and threads, never break a tracker."""

import copy
import os
import signal
import threading
import time

import pytest
from kinds import every_kind
from test_refusals import assert_refused, some_x

import streamgain as sg


class Label:
    """Collides with every other, and runs `action` on each hash and comparison."""

    def __init__(self, name, action=lambda: None):
        self.name, self.action = name, action

    def __hash__(self):
        self.action()
        return 0

    def __eq__(self, other):
        self.action()
        return isinstance(other, Label) and self.name == other.name

    def __ne__(self, other):
        return self is not other


def fails_after(calls, error):
    remaining = iter(range(calls))

    def action():
        if next(remaining, None) is None:
            raise error

    return action


@every_kind
@pytest.mark.parametrize("settings", [{}, {"window": 2}, {"half_life": 2}], ids=str)
@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
@pytest.mark.parametrize("calls", range(4))
def test_a_label_that_raises_at_any_call(kind, settings, error, calls):
    tracker = kind.filled([(some_x(kind), Label("a"), 1), (some_x(kind), "b", 1)], **settings)
    before = copy.copy(tracker)
    flaky = Label("c", fails_after(calls, error))
    try:
        kind.update(tracker, (some_x(kind), flaky, 1))
    except error:
        flaky.action = lambda: None
        assert tracker == before
    else:
        flaky.action = lambda: None
        kind.update(before, (some_x(kind), flaky, 1))
        assert tracker == before


@every_kind
@pytest.mark.parametrize("verb", ["update", "__init__", "to_dict"])
def test_a_label_that_calls_back_in(kind, verb):
    tracker = kind.filled([(some_x(kind), "a", 1)])
    arguments = kind.arguments(some_x(kind), "b") if verb == "update" else ()
    row = (some_x(kind), Label("c", lambda: getattr(tracker, verb)(*arguments)), 1)
    assert_refused(tracker, RuntimeError, "counting it", lambda: kind.update(tracker, row))


def test_a_label_whose_hash_changes_still_leaves_its_window():
    class Mutable:
        value = 0

        def __hash__(self):
            return self.value

    label, h = Mutable(), sg.RunningEntropy(window=2)
    h.update(label)
    label.value = 12345
    h.update_many("ab")
    assert h.counts == {"a": 1, "b": 1}


@pytest.mark.parametrize("rows", [10, 1000])
def test_a_label_that_empties_the_batch(rows):
    labels = ["a"] * rows
    labels[5] = Label("c", labels.clear)
    h = sg.RunningEntropy()
    with pytest.raises((IndexError, RuntimeError)):
        h.update_many(labels)
    assert h.n == sum(h.counts.values())


@every_kind
def test_a_tracker_that_was_never_initialised_only_raises(kind):
    with pytest.raises(AttributeError):
        kind.update(kind.new.__new__(kind.new), (some_x(kind), "a", 1))


@every_kind
def test_two_threads_lose_no_row(kind):
    tracker = kind.new()
    labels = [Label(name, lambda: time.sleep(0)) for name in "ab"]
    rows = [(some_x(kind), label, 0.1) for label in labels * 50]

    def work():
        for row in rows:
            kind.update(tracker, row)
            kind.update(tracker, row)
            repr(tracker)
            kind.revert(tracker, row)

    threads = [threading.Thread(target=work) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert tracker == kind.filled(rows * 2)


def test_a_refused_batch_erases_nothing_that_came_between_its_pieces():
    h = sg.RunningEntropy()

    def labels():
        yield from "a" * 70_000
        h.update("between")
        yield []

    with pytest.raises(TypeError, match="hashable"):
        h.update_many(labels())
    assert h.counts["between"] == 1


def test_a_reader_waits_for_one_batch_of_a_busy_writer():
    h, batches, stop = sg.RunningEntropy(), [], threading.Event()
    slow = Label("a", lambda: time.sleep(1e-4))

    def write():
        while not stop.is_set() and len(batches) < 2000:
            h.update_many([slow] * 5)
            batches.append(None)

    writer = threading.Thread(target=write)
    writer.start()
    waits = []
    while len(batches) < 5:
        time.sleep(1e-4)
    for _ in range(20):
        before = len(batches)
        waits.append(h.n / 5 - before)
    stop.set()
    writer.join()
    assert sorted(waits)[15] <= 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_amid_a_batch_is_refused_in_the_child_only():
    busy, idle = sg.RunningEntropy(), sg.RunningEntropy()
    inside, forked = threading.Event(), threading.Event()
    label = Label("a", lambda: (inside.set(), forked.wait()))
    writer = threading.Thread(target=busy.update_many, args=([label],))
    writer.start()
    inside.wait()
    if not (child := os.fork()):
        signal.alarm(20)
        try:
            idle.update("a")
            busy.get()
        except RuntimeError as error:
            os._exit(0 if "forked" in str(error) and idle.n == 1 else 1)
        os._exit(1)
    forked.set()
    writer.join()
    assert (os.waitpid(child, 0)[1], busy.n) == (0, 1)

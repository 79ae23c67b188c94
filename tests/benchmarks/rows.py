"""One row at a time (times faster than the peer)"""

from datetime import datetime, timedelta
from functools import partial
from itertools import product

from measure import draw, race, report, seconds
from river import metrics, stats, utils
from river.tree.splitter.nominal_splitter_classif import NominalSplitterClassif

import streamgain as sg
from streamgain.river import Entropy, InfoGain

ROWS = 100_000


def entropy_loop(new, labels):
    statistic = new()
    for label in labels:
        statistic.update(label)
        statistic.get()


def timed_loop(new, labels, times):
    statistic = new()
    for label, t in zip(labels, times, strict=True):
        statistic.update(label, t=t)
        statistic.get()


def gain_loop(statistic, branches, labels):
    for branch, label in zip(branches, labels, strict=False):
        statistic.update(branch, label)
        statistic.get()


def update_loop(new, values, labels):
    statistic = new()
    for value, label in zip(values, labels, strict=True):
        statistic.update(value, label, 1.0)


def filled(statistic, branches, labels):
    for branch, label in zip(branches[:20_000], labels, strict=False):
        statistic.update(branch, label)
    return statistic


def entropies(case, labels):
    peer = {
        "peer_name": "stats.Entropy",
        "peer": partial(entropy_loop, stats.Entropy, labels[:10_000]),
        "rows": ROWS,
        "peer_rows": 10_000,
        "budget": 0.5,
    }
    for name, new, target in [
        ("entropy", sg.RunningEntropy, 20),
        ("entropy, river adapter", Entropy, 16),
        ("entropy, window", partial(sg.RunningEntropy, window=1000), 15),
        ("entropy, half-life", partial(sg.RunningEntropy, half_life=1000), 14),
    ]:
        race(
            f"{name}, update + get, {case}",
            partial(entropy_loop, new, labels),
            **peer,
            target=target,
        )
    clocks = {
        "seconds": [1.7e9 + row / 10 for row in range(ROWS)],
        "datetime": [datetime(2026, 1, 1) + timedelta(seconds=row / 10) for row in range(ROWS)],
    }
    for setting, clock in product(("window", "half_life"), clocks):
        new = partial(sg.RunningEntropy, **{setting: timedelta(seconds=100)})
        ours = partial(timed_loop, new, labels, clocks[clock])
        race(f"entropy, {setting} by {clock}, {case}", ours, **peer, target=8)


def gains(case, branches, labels, classes):
    few = 2000 // classes
    for name, ours, peer, target in [
        ("gain", sg.SplitGainTracker(), metrics.MutualInfo(), 60 if classes == 2 else 500),
        ("gain, river adapter", InfoGain(), metrics.MutualInfo(), None),
        (
            "gain, window",
            sg.SplitGainTracker(window=1000),
            utils.Rolling(metrics.MutualInfo, window_size=1000),
            300 if classes == 10 else None,
        ),
    ]:
        loop = partial(gain_loop, ours, branches, labels)
        peer_loop = partial(gain_loop, filled(peer, branches, labels), branches[:few], labels)
        race(f"{name}, update + get, {case}", loop, "MutualInfo", peer_loop, ROWS, target, few, 0.5)
    plain, windowed = (
        partial(gain_loop, sg.SplitGainTracker(window), branches, labels) for window in (None, 1000)
    )
    race(f"gain, window, update + get, {case}", windowed, "no window", plain, ROWS, 0.8, budget=0.5)
    loops = [
        partial(update_loop, new, branches, labels)
        for new in (sg.SplitGainTracker, NominalSplitterClassif)
    ]
    race(
        f"gain, update alone, {case}", loops[0], "nominal splitter", loops[1], ROWS, 1.8, budget=0.5
    )


def get_loop(tracker):
    for _ in range(ROWS):
        tracker.get()


def run():
    for classes, kind in product((2, 10, 1000), (str, int)):
        case, labels = f"{classes} {kind.__name__}", draw(classes, ROWS, kind)
        entropies(case, labels)
        gains(case, draw(min(classes, 10), ROWS, kind, seed=1), labels, classes)
    trackers = [
        sg.RunningEntropy.from_counts(dict.fromkeys(range(k), ROWS // k)) for k in (2, ROWS)
    ]
    few, many = seconds(*(partial(get_loop, tracker) for tracker in trackers))
    report("cost of get() at 100,000 labels over that at 2", many / few, at_most=1.2)

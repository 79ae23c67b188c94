"""Thresholds and the ranker (times faster than the peer)"""

import time
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
from measure import draw, race, report, seconds
from river import tree
from river.datasets import synth
from river.tree.split_criterion import InfoGainSplitCriterion
from river.tree.splitter import GaussianSplitter, HistogramSplitter
from rows import update_loop
from sklearn.feature_selection import mutual_info_classif
from sklearn.tree import DecisionTreeClassifier

import streamgain as sg


def one_feature(classes, rows=10**6):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    x = rng.normal(size=rows) + y / classes
    values, labels = x[:300_000].tolist(), y[:300_000].tolist()
    ours = partial(update_loop, sg.ThresholdGainTracker, values, labels)
    for peer, peer_rows, target in [
        (GaussianSplitter, 300_000, 1.5),
        (HistogramSplitter, 30_000, 12),
    ]:
        loop = partial(update_loop, peer, values[:peer_rows], labels[:peer_rows])
        race(
            f"threshold update, {classes} classes",
            ours,
            peer.__name__,
            loop,
            300_000,
            target,
            peer_rows,
        )
    if classes > 10:  # the peers below would take minutes
        return
    tracker, splitter = sg.ThresholdGainTracker(), HistogramSplitter()
    for value, label in zip(values[:50_000], labels, strict=False):
        tracker.update(value, label)
        splitter.update(value, label, 1.0)
    arguments = (InfoGainSplitCriterion(0.01), Counter(labels[:50_000]), 0, True)
    suggest = partial(splitter.best_evaluated_split_suggestion, *arguments)
    race(f"threshold best(), {classes} classes", tracker.best, "HistogramSplitter", suggest, 1, 20)

    def bulk():
        tracker = sg.ThresholdGainTracker()
        tracker.update_many(x, y)
        tracker.best()

    stump = partial(DecisionTreeClassifier(criterion="entropy", max_depth=1).fit, x[:, None], y)
    race(f"threshold, 10^6 rows + best(), {classes} classes", bulk, "scikit-learn", stump, rows, 8)


def rank_and_check(rows, nominal=None, w=1.0, **settings):
    ranker = sg.FeatureRanker(nominal, **settings)
    for start in range(0, len(rows), 200):
        for x, y in rows[start : start + 200]:
            ranker.update(x, y, w)
        ranker.check_split()


def grow_tree(rows, nominal):
    model = tree.HoeffdingTreeClassifier(nominal_attributes=nominal)
    for x, y in rows:
        model.learn_one(x, y)


def agrawal():
    rows = list(synth.Agrawal(seed=1).take(200_000))
    for nominal, peer_rows, target in [
        (None, 200_000, 1.5),
        (["elevel", "car", "zipcode"], 30_000, 20),
    ]:
        ours, peer = (
            partial(rank_and_check, rows, nominal),
            partial(grow_tree, rows[:peer_rows], nominal),
        )
        work = f"ranker on Agrawal, {'some nominal' if nominal else 'all numeric'}, check every 200"
        race(work, ours, "river's tree", peer, len(rows), target, peer_rows, budget=2)
    plain = partial(rank_and_check, rows)
    for settings, target in [
        ({"w": 2.0}, 0.66),
        ({"w": 0.3}, 0.66),
        ({"half_life": 1000}, 0.66),
        ({"half_life": 10_000}, 0.66),
        ({"window": 1000}, 0.33),
        ({"window": 10_000}, 0.33),
    ]:
        ours = partial(plain, **settings)
        race(
            f"that ranker, all numeric, {settings}",
            ours,
            "without",
            plain,
            len(rows),
            target,
            budget=2,
        )


def nominal_frame(rows=10**6, **settings):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"f{k}": rng.integers(k, size=rows) for k in range(2, 22)})
    y = rng.integers(5, size=rows)

    def ours():
        ranker = sg.FeatureRanker(nominal=frame.columns, **settings)
        ranker.update_many(frame, y)
        ranker.ranking()

    start = time.perf_counter()
    mutual_info_classif(frame, y, discrete_features=True)
    peer, [best] = time.perf_counter() - start, seconds(ours)
    report(
        f"ranker, 10^6 x 20 nominal + ranking() {settings or ''}",
        peer / best,
        50,
        note=f"{best:.3f} s; mutual_info_classif {peer:.1f}",
    )


def feed(ranker, rows, labels):
    for x, y in zip(rows, labels, strict=True):
        ranker.update(x, y)


def sparse_rows(features, rows=10_000):
    rng, names = np.random.default_rng(0), [f"word {k}" for k in range(features)]
    return [{names[k]: 1 for k in rng.choice(features, 50, replace=False)} for _ in range(rows)]


def sparse():
    labels = draw(2, 10_000)
    feeds = [partial(feed, sg.FeatureRanker(), sparse_rows(k), labels) for k in (50, 100_000)]
    dense, wide = seconds(*feeds, budget=4)
    note = f"{wide * 1e5:,.0f} ns; dense {dense * 1e5:,.0f}"
    report(
        "cost of 50 of 100,000 sparse features over 50 dense", wide / dense, at_most=3, note=note
    )


def run():
    one_feature(2)
    one_feature(10)
    one_feature(1000)
    agrawal()
    nominal_frame()
    nominal_frame(independent=True)
    sparse()

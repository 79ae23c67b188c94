"""The monitor, by simulation"""

from itertools import product

import numpy as np
from measure import report
from scipy import stats
from streams import (
    MORE_TEXTURES,
    SCENARIOS,
    TEXTURES,
    adwin_alarms,
    delay,
    incidents,
    scenario,
    shares,
    steady,
)

import streamgain as sg

SEED = 51  # the alarm level was tuned on others


def alarms_per_million(rng, p, millions, repeat=0.0, **settings):
    monitor = sg.LabelMonitor(**settings)
    return (
        sum(len(monitor.update_many(steady(rng, p, 10**6, repeat))) for _ in range(millions))
        / millions
    )


def false_alarms(rng):
    for repeat, classes in product((0, 0.5, 0.9), (2, 5, 50, 1000, "rare")):
        millions = (20 if classes == 1000 else 100) // (5 if repeat else 1)
        rate = alarms_per_million(rng, shares(classes), millions, repeat)
        work = f"false alarms a million, {classes} classes, repeat {repeat}"
        report(work, rate, at_most=5 if repeat else 1, note=f"in {millions} million")
    for every, millions in [(10**3, 2), (10**4, 5), (10**5, 30), (10**7, 500)]:
        rate = alarms_per_million(rng, shares(5), millions, false_alarm_every=every)
        report(f"false alarms in {every:,} labels, at that setting", rate * every / 1e6, at_most=1)
    labels = steady(rng, shares(5), 200_000, 0.9).tolist()
    report(
        "ADWIN's false alarms a million, 5 classes, repeat 0.9", 5 * len(list(adwin_alarms(labels)))
    )


def textures(rng):
    for name, (target, draw) in (
        TEXTURES | {k: (None, v) for k, v in MORE_TEXTURES.items()}
    ).items():
        runs = [sg.LabelMonitor().update_many(draw(rng, 2_100_000)) for _ in range(5)]
        early = [sum(change.detected_at < 100_000 for change in run) for run in runs]
        later = (sum(map(len, runs)) - sum(early)) / 10
        report(f"false alarms a million, {name}", later, at_most=target)
        report(
            "  most in the first 100,000, of 5 runs", max(early), at_most=5 if target == 5 else None
        )
    for usual in (0, 0.02, 0.2):
        alarms = [
            change.detected_at for change in sg.LabelMonitor().update_many(incidents(rng, usual))
        ]
        worst = max(delay(alarms, 20_000 * number) for number in range(1, 51))
        report(f"longest delay in 50 incidents, {usual:.0%} errors between", worst, at_most=200)


def delays(rng):
    ratios = []
    for classes, change in SCENARIOS:
        found = []
        for _ in range(100 if classes == 50 else 300):
            labels, start = scenario(rng, classes, change)
            alarms = (change.detected_at for change in sg.LabelMonitor().update_many(labels))
            found.append((delay(alarms, start), delay(adwin_alarms(labels.tolist()), start)))
        ours, theirs = np.mean(found, axis=0)
        ratios.append(ours / theirs)
        note = f"{ours:,.0f} labels; ADWIN {theirs:,.0f}"
        report(
            f"delay over ADWIN's, {classes} classes, {change}", ratios[-1], at_most=1.3, note=note
        )
    report("their geometric mean", stats.gmean(ratios), at_most=0.8)


def run():
    false_alarms(np.random.default_rng(SEED))
    delays(np.random.default_rng(SEED + 1))
    textures(np.random.default_rng(SEED + 2))

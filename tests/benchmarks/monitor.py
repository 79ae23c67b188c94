"""The monitor, by simulation"""

from itertools import product

import numpy as np
from measure import report
from scipy import stats
from streams import SCENARIOS, adwin_alarms, delay, scenario, shares, steady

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

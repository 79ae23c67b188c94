"""The monitor's speed (times faster than the peer)"""

from functools import partial

import numpy as np
from measure import race
from streams import adwin_alarms, shares, steady

import streamgain as sg
from streamgain.river import LabelDrift

ROWS = 300_000


def watch(new, labels):
    monitor, changes = new(), []
    for label in labels:
        monitor.update(label)
        if monitor.drift_detected:
            changes.append(monitor.last_change)


def run():
    for classes, target in [(5, 5), (50, 20)]:
        array = steady(np.random.default_rng(0), shares(classes), ROWS)
        labels = array.tolist()
        for new in (sg.LabelMonitor, LabelDrift):
            peer = partial(lambda part: list(adwin_alarms(part)), labels[:10_000])
            work = f"{new.__name__}, {classes} classes"
            race(work, partial(watch, new, labels), "ADWIN per class", peer, ROWS, target, 10_000)
        batch = partial(lambda column: sg.LabelMonitor().update_many(column), array)
        loop = partial(watch, sg.LabelMonitor, labels)
        race(f"update_many, {classes} classes", batch, "our loop", loop, ROWS, 3)

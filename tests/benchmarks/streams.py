"""Simulated label streams, and the peer that watches them: one river ADWIN per class."""

import numpy as np
from river import drift
from scipy import optimize, stats

CHANGES = ["0.01 bit", "0.2 bit", "new label", "swap"]
SCENARIOS = [(classes, change) for classes in (2, 5, 50) for change in CHANGES]
HORIZON = 10_000  # a change that takes longer to find counts as this delay


def shares(classes):
    if classes == "rare":
        return np.array([0.999, 0.001])
    weights = np.array([0.7, 0.3]) if classes == 2 else 1 / np.arange(1, classes + 1)
    return weights / weights.sum()


def steady(rng, p, size, repeat=0.0):
    """Labels that repeat their predecessor with some probability, and are else drawn anew."""
    labels = rng.choice(len(p), size, p=p)
    if repeat:
        labels = labels[np.maximum.accumulate(np.arange(size) * (rng.random(size) >= repeat))]
    return labels


def changed(rng, p, change):
    if change == "new label":
        return np.append(0.98 * p, 0.02)
    if change == "swap":
        return p[[1, 0, *range(2, len(p))]]
    direction = rng.normal(size=len(p))

    def tilted(amount):
        weights = p * np.exp(amount * (direction - direction.max()))
        return weights / weights.sum()

    bits = float(change.split()[0])
    return tilted(optimize.brentq(lambda a: stats.entropy(tilted(a), p, base=2) - bits, 0, 1e5))


def scenario(rng, classes, change):
    """A stream and the position of its change."""
    p, start = shares(classes), int(rng.integers(5000, 6000))
    return np.append(steady(rng, p, start), steady(rng, changed(rng, p, change), HORIZON)), start


def adwin_alarms(labels):
    """Each position at which any class's detector fires."""
    detectors = {label: drift.ADWIN() for label in set(labels)}
    for position, label in enumerate(labels):
        fired = False
        for own, detector in detectors.items():
            detector.update(label == own)
            fired |= detector.drift_detected
        if fired:
            yield position


def delay(alarms, start):
    return next((position - start for position in alarms if position >= start), HORIZON)

"""Simulated label streams, and the peer that watches them: one river ADWIN per class."""

from functools import partial

import numpy as np
from river import drift
from scipy import optimize, signal, stats

import streamgain as sg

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


def runs(rng, classes, lengths, size):
    """Labels drawn evenly, each repeated for a length."""
    lengths = np.minimum(lengths, size).astype(int)
    lengths = lengths[: np.searchsorted(lengths.cumsum(), size) + 1]
    return np.repeat(rng.integers(classes, size=len(lengths)), lengths)[:size]


def with_bursts(rng, size, mean, chance=0.002, usual=None):
    """Usual labels, and now and then a burst of errors (-1) of geometric length."""
    usual = rng.integers(4, size=size) if usual is None else usual
    bursts = rng.random(size) < chance
    return np.repeat(
        np.where(bursts, -1, usual), np.where(bursts, rng.geometric(1 / mean, size), 1)
    )[:size]


def sources(rng, size, repeat, whose):
    """Several sticky sources of five labels each. `whose` says which speaks."""
    labels = np.zeros(size, int)
    for source in np.unique(whose):
        labels[whose == source] = steady(rng, np.full(5, 0.2), np.sum(whose == source), repeat)
    return labels


def _varying_share(rng, size, shares):
    return (rng.random(size) < shares[:size]).astype(int)


# Steady streams of dependent labels, and the false alarms a million that each may have.
TEXTURES = {
    "bursts of 2": (5, lambda rng, n: with_bursts(rng, n, 2)),
    "bursts of 5": (5, lambda rng, n: with_bursts(rng, n, 5)),
    "two sources in turn": (5, lambda rng, n: sources(rng, n, 0.5, np.arange(n) % 2)),
    "two sources mixed": (5, lambda rng, n: sources(rng, n, 0.9, rng.integers(2, size=n))),
    "runs of 200": (5, lambda rng, n: np.arange(n) // 200 % 2),
    "round robin of 1,000": (5, lambda rng, n: np.arange(n) % 1000),
    "bursts of 20": (75, lambda rng, n: with_bursts(rng, n, 20)),
    "log-normal runs": (75, lambda rng, n: runs(rng, 50, np.ceil(rng.lognormal(1, 1, n)), n)),
    "Zipf runs": (75, lambda rng, n: runs(rng, 5, rng.zipf(2.5, n), n)),
}
MORE_TEXTURES = {
    "rare bursts of 5": lambda rng, n: with_bursts(rng, n, 5, 1e-4),
    "bursts on 2% of errors": lambda rng, n: with_bursts(
        rng, n, 8, 0.002, -(rng.random(n) < 0.02).astype(int)
    ),
    "twenty sources mixed": lambda rng, n: sources(rng, n, 0.95, rng.integers(20, size=n)),
    "a share drawn anew every 100": lambda rng, n: _varying_share(
        rng, n, rng.beta(2, 8, n // 100 + 1).repeat(100)
    ),
    "a wave of period 500": lambda rng, n: _varying_share(
        rng, n, 0.3 + 0.2 * np.sin(np.arange(n) / 79.6)
    ),
    "sorted batches of 256": lambda rng, n: np.sort(
        rng.integers(10, size=(n // 256 + 1, 256))
    ).ravel()[:n],
    "each label again 7 later": lambda rng, n: (
        rng.zipf(1.5, (n // 14 + 1, 1, 7)).repeat(2, 1).ravel()[:n] % 300
    ),
    "sessions of new IDs": lambda rng, n: np.arange(n) // 40 + rng.integers(5, size=n),
    "1,000 labels in mixed runs": lambda rng, n: np.ravel(
        [runs(rng, 1000, rng.geometric(0.1, n), n // 2 + 1) for _ in "ab"], "F"
    )[:n],
    "a cron job every 900": lambda rng, n: np.where(
        np.arange(n) % 900 < 30, -1, rng.integers(4, size=n)
    ),
}


def incidents(rng, usual, count=50, every=20_000, length=2000):
    """Errors at a `usual` share, and at half from the end of each `every` labels."""
    places = np.arange((count + 1) * every - every // 2)
    during = (places >= every) & (places % every < length)
    return (rng.random(len(places)) < np.where(during, 0.5, usual)).astype(int)


def autoregression(rng, size, memory):
    return signal.lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=size))


def walk(rng, size):
    return rng.normal(size=size).cumsum() / np.sqrt(size / 6)


def _chains(repeat, noise=0.0, values=3, classes=2):
    def chain(rng, size, kinds):
        sticky = steady(rng, np.full(kinds, 1 / kinds), size, repeat)
        return np.where(rng.random(size) < noise, rng.integers(kinds, size=size), sticky)

    return lambda rng, n: (chain(rng, n, values), chain(rng, n, classes))


def _levels(draw, noise=0.0):
    def level(rng, size):
        return draw(rng, size) + noise * rng.normal(size=size)

    return lambda rng, n: (level(rng, n), level(rng, n) > 0)


# A feature and a label that have nothing to do with each other. Integers are categories.
UNRELATED = {
    f"{name}{', with noise' * bool(noise)}": pair
    for noise in (0.0, 0.5)
    for name, pair in {
        **{f"chains of {repeat}": _chains(repeat, noise) for repeat in (0.9, 0.99, 0.999)},
        **{
            f"autoregressions of {memory}": _levels(
                partial(autoregression, memory=memory), 2 * noise
            )
            for memory in (0.9, 0.99, 0.999)
        },
        "random walks": _levels(walk, 2 * noise),
    }.items()
}


def _sticky(rng, size, repeat=0.99, kinds=2):
    return steady(rng, np.full(kinds, 1 / kinds), size, repeat)


def _where_else_noise(rng, size, mask, value):
    return np.where(mask, value, rng.normal(size=size))


def _rotation(rng, size):
    return rng.normal(size=(size // 50, 50)).cumsum(0).ravel()


MORE_UNRELATED = {
    "a sensor with outages": lambda rng, n: (
        _where_else_noise(rng, n, _sticky(rng, n), np.nan),
        _sticky(rng, n),
    ),
    "a late feature": lambda rng, n: (
        _where_else_noise(rng, n, np.arange(n) < n // 3, np.nan),
        walk(rng, n) > 0,
    ),
    "a walk with stray -9999s": lambda rng, n: (
        np.where(rng.random(n) < 0.02, -9999, walk(rng, n)),
        _sticky(rng, n),
    ),
    "a slow rare class": lambda rng, n: (
        walk(rng, n),
        np.where(autoregression(rng, n, 0.995) > 1.5, 5, rng.integers(5, size=n)),
    ),
    "each row logged twice": lambda rng, n: rng.integers([[200], [2]], size=(2, n // 2)).repeat(
        2, 1
    ),
    "fifty walks in rotation": lambda rng, n: (_rotation(rng, n), _rotation(rng, n) > 0),
    "a counter": lambda rng, n: (np.arange(n) + 1.7e9, _sticky(rng, n, 0.995, 3)),
    "session IDs": lambda rng, n: (np.cumsum(rng.random(n) < 0.01), _sticky(rng, n)),
    "fifty values, twenty classes": _chains(0.98, 0.0, 50, 20),
    "one sticky value of twenty": lambda rng, n: (
        np.where(autoregression(rng, n, 0.995) > 1, 20, rng.integers(20, size=n)),
        _sticky(rng, n, 0.995),
    ),
    "a spread that wanders": lambda rng, n: (
        rng.normal(size=n) * np.exp(autoregression(rng, n, 0.998)),
        _sticky(rng, n, 0.995),
    ),
    "a sparse walk": lambda rng, n: (
        np.where(rng.random(n) < 0.9, np.nan, walk(rng, n)),
        _sticky(rng, n, 0.995),
    ),
    "two waves": lambda rng, n: (
        np.sin(np.arange(n) / rng.uniform(50, 500)),
        np.sin(np.arange(n) / rng.uniform(50, 500) + 1) > 0,
    ),
    "heavy-tailed runs": lambda rng, n: (
        runs(rng, 3, rng.zipf(1.7, n), n),
        runs(rng, 2, rng.zipf(1.7, n), n),
    ),
    "two sources mixed": lambda rng, n: (
        sources(rng, n, 0.99, rng.integers(2, size=n)),
        sources(rng, n, 0.99, rng.integers(2, size=n)),
    ),
}


def rows_to_split(x, y, delta=1e-7, most_rows_between=2000, **settings):
    """When a ranker first splits, or None. It checks every 20 rows, and later every tenth more."""
    ranker, end = sg.FeatureRanker(["x"] * (x.dtype.kind == "i"), **settings), 0
    while end < len(y):
        start, end = end, end + min(max(20, end // 10), most_rows_between)
        ranker.update_many({"x": x[start:end]}, y[start:end])
        if ranker.check_split(delta):
            return min(end, len(y))
    return None

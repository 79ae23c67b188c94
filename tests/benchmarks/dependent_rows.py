"""Split checks on rows that are not independent, by simulation"""

from functools import partial

import numpy as np
from measure import report, seconds
from river.datasets import synth
from streams import MORE_UNRELATED, UNRELATED, autoregression, rows_to_split, steady

import streamgain as sg

SEED = 61  # the margins were tuned on others
RUNS, ROWS = 400, 20_000


def share_that_split(pairs, **settings):
    return np.mean([rows_to_split(x, y, 0.05, **settings) is not None for x, y in pairs])


def unrelated(rng):
    for name, draw in (UNRELATED | MORE_UNRELATED).items():
        pairs = [draw(rng, ROWS) for _ in range(RUNS)]
        plain = share_that_split(pairs[:100], independent=True)
        work = f"share that split at delta 0.05: {name}"
        report(work, share_that_split(pairs), at_most=0.05, note=f"independent=True {plain:.2f}")


def forgetting(rng):
    for settings in ({"window": 200}, {"half_life": 100}):
        for name, draw in {
            "independent rows": lambda rng, n: rng.integers(2, size=(2, n)),
            "chains of 0.9": UNRELATED["chains of 0.9"],
            "chains of 0.99": UNRELATED["chains of 0.99"],
        }.items():
            pairs = (draw(rng, ROWS) for _ in range(200))
            share = share_that_split(pairs, most_rows_between=50, **settings)
            report(f"the same, {name}, {settings}", share, at_most=0.05)


def related(rng):
    """What the allowance costs a feature that is real."""

    def sticky_label(repeat, noise):
        y = steady(rng, [0.5, 0.5], ROWS, repeat)
        return y + noise * rng.normal(size=ROWS), y

    def both_slow():
        x = autoregression(rng, ROWS, 0.9)
        return x, x + autoregression(rng, ROWS, 0.9) > 0

    for name, draw in {
        "a noisy copy of a label that repeats with chance 0.99": partial(sticky_label, 0.99, 1),
        "a faint one": partial(sticky_label, 0.99, 3),
        "an autoregression of 0.9 that makes half the label": both_slow,
    }.items():
        pairs = [draw() for _ in range(50)]
        ours, plain = (
            np.median([rows_to_split(x, y, independent=free) or ROWS for x, y in pairs])
            for free in (False, True)
        )
        report(f"rows to split on {name}", ours, note=f"independent=True {plain:.0f}")


def cost(rng):
    def loop(rows, **settings):
        update = sg.FeatureRanker(**settings).update
        for x, y in rows:
            update(x, y)

    def batch(frame, y, **settings):
        sg.FeatureRanker(**settings).update_many(frame, y)

    def compare(work, action, target=None):
        ours, plain = seconds(action, partial(action, independent=True), budget=3)
        report(f"time over that of independent=True: {work}", ours / plain, at_most=target)

    agrawal = list(synth.Agrawal(4, seed=1).take(100_000))
    compare("Agrawal", partial(loop, agrawal, nominal=["elevel", "car", "zipcode"]), 1.15)
    size = (100_000, 10)
    for kind, values in {
        "numeric": rng.normal(size=size),
        "nominal": rng.random(size) < 0.5,
    }.items():
        for order, repeat in {"independent": 0, "slow": 0.9999}.items():
            y = steady(rng, [0.5, 0.5], len(values), repeat)
            rows = [
                (dict(enumerate(x)), label)
                for x, label in zip(values.tolist(), y.tolist(), strict=True)
            ]
            compare(f"{kind}, {order} labels", partial(loop, rows), 1.15)
            compare("the same in a batch", partial(batch, values, y))


def run():
    for offset, part in enumerate([unrelated, forgetting, related, cost]):
        part(np.random.default_rng(SEED + offset))

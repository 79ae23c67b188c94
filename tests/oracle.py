"""Batch recomputation in 60-digit arithmetic. Shares no code with streamgain."""

from collections import defaultdict
from itertools import pairwise

import mpmath

mpmath.mp.dps = 60


def is_missing(value):
    return value is None or value != value


def weights_by(rows, key):
    """`rows` are `(x, y, w)`. Those with a missing label or no weight do not count."""
    totals = defaultdict(mpmath.mpf)
    for x, y, w in rows:
        if w and not is_missing(y):
            totals[key(None if is_missing(x) else x, y)] += w
    return dict(totals)


def entropy(weights):
    total = sum(weights.values())
    return sum(w / total * mpmath.log(total / w, 2) for w in weights.values()) + mpmath.mpf(0)


def ratio(above, below):
    return above / below if below else 0


def entropy_scores(rows):
    labels = weights_by(rows, lambda _, y: y)
    bits, total = entropy(labels), sum(labels.values())
    squares = sum(
        weights_by([(x, y, mpmath.mpf(w) ** 2) for x, y, w in rows], lambda *_: 0).values()
    )
    correction = ratio((len(labels) - 1) * squares, 2 * total**2 * mpmath.log(2))
    return {
        "get": bits,
        "perplexity": 2**bits if labels else 0,
        "normalized": ratio(bits, mpmath.log(max(1, len(labels)), 2)),
        "miller_madow": bits + correction,
    }


def split_scores(rows):
    of_labels = entropy(weights_by(rows, lambda _, y: y))
    of_branches = entropy(weights_by(rows, lambda x, _: x))
    gain = of_labels + of_branches - entropy(weights_by(rows, lambda x, y: (x, y)))
    return {
        "get": gain,
        "parent_entropy": of_labels,
        "conditional_entropy": of_labels - gain,
        "gain_ratio": ratio(gain, of_branches),
        "symmetric_uncertainty": ratio(2 * gain, of_labels + of_branches),
    }


def gain_at(rows, threshold):
    sides = [(None if is_missing(x) else x <= threshold, y, w) for x, y, w in rows]
    return split_scores(sides)["get"]


def best_gain(rows):
    values = sorted(weights_by(rows, lambda x, _: x).keys() - {None})
    cuts = [low for low, _ in pairwise(values)] or [mpmath.inf]
    return max(gain_at(rows, cut) for cut in cuts)


def evidence(table):
    """ln E of a table with a row per branch, straight from its definition."""
    lg, psi = mpmath.loggamma, mpmath.digamma
    columns = [[mpmath.mpf(cell) for cell in column if cell] for column in zip(*table, strict=True)]
    n = sum(map(sum, columns))
    values = []
    for a in (4**power for power in range(7)):
        value = sum(lg(a) - lg(a + sum(row)) for row in table)
        slopes = []
        for column in columns:
            p = sum(column) / n
            value += sum(lg(a * p + cell) - lg(a * p) for cell in column) - n * p * mpmath.log(p)
            slope = n * p - a * p * sum(psi(a * p + cell) - psi(a * p) for cell in column)
            slopes.append((max(slope, 0), p))
        total = sum(slope for slope, _ in slopes)
        value -= sum(r * mpmath.log(r / (total * p)) for r, p in slopes if r)
        values.append(mpmath.exp(value))
    return float(mpmath.log(sum(values) / len(values)))

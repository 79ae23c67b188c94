# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False
# cython: cdivision=True
"""What a node predicts: one softmax over its class counts, the latest labels and linear scores.

Bounds checks are off: loops run over the classes, and `counts` is compared with those before use.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from math import exp, log, sqrt

    from streamgain._tree.inputs import Inputs
    from streamgain._tree.linear import MEMORY, Linear, untrained

from streamgain._scalars import check_fractions, check_hashable, has_fraction

OWN_RATE, SHARED_RATE, TRUST_RATE = 0.1, 0.15, 0.1
OWN_INPUTS = 256  # a node copies its parent's weights, so it has only so many
PRIOR = 0.5  # rows of each class


class Classes:
    """Numbers the labels, and has the arrays by class that every prediction works in."""

    def __init__(self, labels: list[Any], latest: Any) -> None:
        self.labels = labels
        self.numbers = {label: number for number, label in enumerate(labels)}
        self.latest: Any = np.resize(latest, len(labels)).data  # each row back counts half
        self.scores: Any = np.zeros(len(labels)).data
        self.logs: Any = np.zeros(len(labels)).data

    def with_label(self, label: Any) -> "Classes":
        check_hashable("label", label)
        if label in self.numbers:
            return self
        if has_fraction(label):
            check_fractions(sum(map(has_fraction, self.labels)) + 1, label)
        return Classes([*self.labels, label], np.append(self.latest, 0.0))

    def follow(self, number: int) -> None:
        for other in range(len(self.latest)):
            self.latest[other] = self.latest[other] / 2 if self.latest[other] > 1e-9 else 0.0
        self.latest[number] += 1

    def best(self) -> int:
        best = 0
        for number in range(len(self.scores)):
            if self.scores[number] > self.scores[best]:
                best = number
        return best

    def softmax(self) -> None:
        """Turn the scores into chances."""
        top, total = self.scores[self.best()], 0.0
        for number in range(len(self.scores)):
            self.scores[number] = exp(self.scores[number] - top)
            total += self.scores[number]
        for number in range(len(self.scores)):
            self.scores[number] /= total

    def chances(self) -> dict[Any, float]:
        chances = {}
        if self.labels:
            self.softmax()
        for number in range(len(self.labels)):
            chances[self.labels[number]] = self.scores[number]
        return chances

    def __reduce__(self) -> tuple[Any, ...]:
        return Classes, (self.labels, np.array(self.latest))


class Trust:
    """The learned weight of one kind of hint."""

    def __init__(self, weight: float, squares: float) -> None:
        self.weight, self.squares = weight, squares

    def learn(self, hints: Any, errors: Any) -> None:
        slope = 0.0
        for number in range(len(errors)):
            slope += hints[number] * errors[number]
        self.squares = self.squares * MEMORY + slope * slope
        self.weight += TRUST_RATE * slope / sqrt(self.squares + 1)

    def offspring(self) -> "Trust":
        return Trust(self.weight, self.squares / 5)

    def __reduce__(self) -> tuple[Any, ...]:
        return Trust, (self.weight, self.squares)


class Predictor:
    """The `shared` scores learn from all the rows of a tree, and the `own` from this node's."""

    def __init__(
        self, shared: Linear, own: Linear, counts: Any, in_counts: Trust, in_latest: Trust
    ) -> None:
        self.shared, self.own, self.counts = shared, own, counts.data
        self.in_counts, self.in_latest = in_counts, in_latest

    def offspring(self, counts: Any) -> "Predictor":
        trusts = self.in_counts.offspring(), self.in_latest.offspring()
        return Predictor(self.shared, self.own.offspring(), counts, *trusts)

    def score(self, row: Inputs, classes: Classes) -> None:
        for number in range(len(classes.scores)):
            count = self.counts[number] if number < len(self.counts) else 0.0
            classes.logs[number] = log(count + PRIOR)
            classes.scores[number] = (
                self.in_counts.weight * classes.logs[number]
                + self.in_latest.weight * classes.latest[number]
            )
        self.shared.add_scores(row, classes.scores)
        self.own.add_scores(row, classes.scores)

    def learn(self, row: Inputs, classes: Classes, truth: int, weight: float) -> tuple[bool, float]:
        """Return whether the row would have been predicted wrong, and its Brier score."""
        self.score(row, classes)
        wrong = classes.best() != truth
        classes.softmax()
        brier = 0.0
        for number in range(len(classes.scores)):
            error = (number == truth) - classes.scores[number]
            brier += error * error
            classes.scores[number] = error * weight
        self.shared.learn(row, classes.scores, brier * weight * weight)
        self.own.learn(row, classes.scores, brier * weight * weight)
        self.in_counts.learn(classes.logs, classes.scores)
        self.in_latest.learn(classes.latest, classes.scores)
        return wrong, brier

    def count(self, truth: int, weight: float) -> None:
        if truth >= len(self.counts):
            self.counts = np.append(self.counts, [0.0] * (truth + 1 - len(self.counts))).data
        self.counts[truth] += weight

    def __reduce__(self) -> tuple[Any, ...]:
        counts = np.array(self.counts)
        return Predictor, (self.shared, self.own, counts, self.in_counts, self.in_latest)


def first_predictor(shares: bool) -> Predictor:
    linears = untrained(SHARED_RATE, 2**30 if shares else 0), untrained(OWN_RATE, OWN_INPUTS)
    return Predictor(*linears, np.zeros(0), Trust(0.5, 0.0), Trust(0.0, 0.0))

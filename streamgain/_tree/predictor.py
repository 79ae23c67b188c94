# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False
# cython: cdivision=True
"""What a node predicts: one softmax over its class counts and two linear models.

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

    def __init__(self, labels: list[Any]) -> None:
        self.labels = labels
        self.numbers = {label: number for number, label in enumerate(labels)}
        self.scores: Any = np.zeros(len(labels)).data
        self.logs: Any = np.zeros(len(labels)).data

    def with_label(self, label: Any) -> "Classes":
        if type(label) is not str and type(label) is not int and type(label) is not bool:
            check_hashable("label", label)
        if label in self.numbers:
            return self
        if has_fraction(label):
            check_fractions(sum(map(has_fraction, self.labels)) + 1, label)
        return Classes([*self.labels, label])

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
        return Classes, (self.labels,)


class Predictor:
    """The `shared` model learns from all the rows of a tree, and the `own` from this node's.

    `trust` is the learned weight of the counts' logarithms, and `squares` its squared gradients.
    """

    def __init__(
        self, shared: Linear, own: Linear, counts: Any, trust: float, squares: float
    ) -> None:
        self.shared, self.own = shared, own
        self.counts: Any = np.array(counts).data
        self.trust, self.squares = trust, squares

    def offspring(self, counts: Any) -> "Predictor":
        return Predictor(self.shared, self.own.offspring(), counts, self.trust, self.squares / 5)

    def score(self, row: Inputs, classes: Classes) -> None:
        for number in range(len(classes.scores)):
            count = self.counts[number] if number < len(self.counts) else 0.0
            classes.logs[number] = log(count + PRIOR)
            classes.scores[number] = self.trust * classes.logs[number]
        self.shared.add_scores(row, classes.scores)
        self.own.add_scores(row, classes.scores)

    def learn(self, row: Inputs, classes: Classes, truth: int, weight: float) -> tuple[bool, float]:
        """Return whether the row would have been predicted wrong, and its Brier score."""
        self.score(row, classes)
        wrong = classes.best() != truth
        classes.softmax()
        brier = slope = 0.0
        for number in range(len(classes.scores)):
            error = (number == truth) - classes.scores[number]
            brier += error * error
            classes.scores[number] = error * weight
            slope += error * weight * classes.logs[number]
        self.shared.learn(row, classes.scores, brier * weight * weight)
        self.own.learn(row, classes.scores, brier * weight * weight)
        self.squares = self.squares * MEMORY + slope * slope
        self.trust += TRUST_RATE * slope / sqrt(self.squares + 1)
        return wrong, brier

    def count(self, truth: int, weight: float) -> None:
        if truth >= len(self.counts):
            self.counts = np.append(self.counts, [0.0] * (truth + 1 - len(self.counts))).data
        self.counts[truth] += weight

    def __reduce__(self) -> tuple[Any, ...]:
        counts = np.array(self.counts)
        return Predictor, (self.shared, self.own, counts, self.trust, self.squares)


def first_predictor() -> Predictor:
    linears = untrained(SHARED_RATE, 2**30), untrained(OWN_RATE, OWN_INPUTS)
    return Predictor(*linears, np.zeros(0), 0.5, 0.0)

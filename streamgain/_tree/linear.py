# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False
# cython: cdivision=True
"""A linear score for each class, learned by gradient steps that size themselves (AdaGrad).

Bounds checks are off: places and classes are compared with the table's shape before use.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from math import sqrt

    from streamgain._tree.inputs import Inputs

# The table has a row for each input: what standardizes it, its squared gradients, its weights.
ROWS = 0
MEAN = 1
VARIANCE = 2
SCALE = 3
SQUARES = 4
WEIGHTS = 5

MOST_DEVIATIONS = 2.0  # that an input counts for
WILD_DEVIATIONS = 10.0  # that a value moves the mean and variance by

PACE = 8.0
MEMORY = 0.9995  # of the squared gradients, so that steps never shrink to nothing


def latest_share(rows: float) -> float:
    """The newest row's share in a running mean that is of the last 1 / PACE of the rows or so.

    So a wild early value is soon forgotten.
    """
    return PACE / (rows + PACE - 1)


class Linear:
    def __init__(self, array: Any, rate: float, most_inputs: int) -> None:
        if array.ndim != 2 or array.shape[1] < WEIGHTS:
            raise ValueError("damaged state: a tree's weights are of the wrong shape")
        self._use(np.array(array, np.float64))
        self.rate, self.most_inputs = rate, most_inputs

    def _use(self, array: Any) -> None:
        self.array, self.table = array, array.data

    def add_scores(self, row: Inputs, scores: Any) -> None:
        classes = min(len(scores), self.table.shape[1] - WEIGHTS)
        for at in range(row.length):
            place = row.places[at]
            if place < len(self.table):
                value = self._standardized(place, row.numbers[at])
                for label in range(classes):
                    scores[label] += value * self.table[place, WEIGHTS + label]

    def _standardized(self, place: int, number: float) -> float:
        if number != number:
            return 1.0
        value: float = (number - self.table[place, MEAN]) * self.table[place, SCALE]
        return max(-MOST_DEVIATIONS, min(value, MOST_DEVIATIONS))

    def learn(self, row: Inputs, errors: Any, square: float) -> None:
        """`errors` are each class's truth less its chance, and `square` their sum of squares."""
        inputs = min(row.size, self.most_inputs)
        if inputs > len(self.table) or WEIGHTS + len(errors) > self.table.shape[1]:
            self._widen(inputs, len(errors))
        for at in range(row.length):
            place, number = row.places[at], row.numbers[at]
            if place < len(self.table):
                value = self._standardized(place, number)
                squares = self.table[place, SQUARES] * MEMORY + square * value * value
                self.table[place, SQUARES] = squares
                step = self.rate * value / sqrt(squares + 0.1)
                for label in range(len(errors)):
                    self.table[place, WEIGHTS + label] += step * errors[label]
                if number == number:
                    self._follow(place, number)

    def _follow(self, place: int, number: float) -> None:
        rows, scale = self.table[place, ROWS] + 1, self.table[place, SCALE]
        share, gap = latest_share(rows), number - self.table[place, MEAN]
        if rows > 3 and abs(gap) * scale > WILD_DEVIATIONS:
            gap *= WILD_DEVIATIONS / (abs(gap) * scale)
        variance = (1 - share) * (self.table[place, VARIANCE] + share * gap * gap)
        self.table[place, ROWS], self.table[place, VARIANCE] = rows, variance
        self.table[place, MEAN] += share * gap
        self.table[place, SCALE] = 1 / sqrt(variance) if variance > 0 else 0.0

    def _widen(self, inputs: int, classes: int) -> None:
        rows, columns = self.array.shape
        if inputs > rows:
            rows = min(inputs + rows // 8, self.most_inputs)
        wanted = columns if WEIGHTS + classes <= columns else WEIGHTS + classes + classes // 8
        array = np.zeros((rows, wanted))
        array[: len(self.table), :columns] = self.array
        self._use(array)

    def renumber(self, old_places: Any) -> None:
        """After `Inputs.keep_commonest`."""
        places = old_places[: self.most_inputs]
        known = places < len(self.table)
        array = np.zeros((len(places), self.table.shape[1]))
        array[known] = self.array[places[known]]
        self._use(array)

    def offspring(self) -> "Linear":
        """A copy that soon adapts to a part of the rows."""
        child = Linear(self.array, self.rate, self.most_inputs)
        for place in range(len(child.table)):
            child.table[place, ROWS] = min(child.table[place, ROWS], 10 * PACE)
            child.table[place, SQUARES] *= 0.2
        return child

    def __reduce__(self) -> tuple[Any, ...]:
        return Linear, (self.array, self.rate, self.most_inputs)


def untrained(rate: float, most_inputs: int) -> Linear:
    return Linear(np.zeros((0, WEIGHTS)), rate, most_inputs)

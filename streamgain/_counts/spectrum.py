# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False
# cython: cdivision=True
"""How much a series varies over short and over long stretches, from its Haar coefficients.

Bounds checks are off, as in `Scales`.
"""

from typing import Any

import cython

if not cython.compiled:
    from math import sqrt

    from streamgain._scales import BEFORE, COUNT, LAST, NEW, SPREAD, Scales

from streamgain._scalars import checked_count

SHORTEST = 16  # rows in a block of level 0; the scales within one count as one
LEVELS = 24
# Two more levels, which no block reaches, hold sums over the rows.
WITHIN = LEVELS  # its SPREAD and COUNT are of the variance within the shortest blocks
FRESH_SQUARES, PREVIOUS = NEW, LAST  # there: of the block being filled, and the last row's value
MOMENTS = LEVELS + 1  # of the blocks that are full, with their COUNT of rows
TOTAL, SQUARES, PRODUCTS, PEAK = NEW, LAST, BEFORE, SPREAD  # products of neighbours; top square

SURE = 9.0  # nats of surprise at which a scale has surely more than its share
# Neighbours surely correlate at so many standard errors or, among few rows, at this correlation.
SURE_ERRORS, SURE_CORRELATION = 4.0, 0.35


class Spectrum(Scales):
    """`SPREAD` sums the squared coefficients: the differences within pairs of blocks."""

    def __init__(self, width: int) -> None:
        Scales.__init__(self, LEVELS + 2, width)
        self.filled = 0

    def add_pair(self, first: float, second: float) -> None:
        """Take a row of two columns."""
        self._add(0, first, self.table[WITHIN, PREVIOUS, 0])
        self._add(1, second, self.table[WITHIN, PREVIOUS, 1])
        self.table[WITHIN, PREVIOUS, 0], self.table[WITHIN, PREVIOUS, 1] = first, second
        self._end_row()

    def add_one(self, column: int, repeats: bool) -> None:
        """Take a row that is 1 in one column only, as the last was if it `repeats`."""
        self._add(column, 1.0, repeats)
        self._end_row()

    def _add(self, column: int, value: float, previous: float) -> None:
        square = value * value
        self.table[0, NEW, column] += value
        self.table[WITHIN, FRESH_SQUARES, column] += square
        self.table[MOMENTS, PRODUCTS, column] += value * previous
        self.table[MOMENTS, PEAK, column] = max(self.table[MOMENTS, PEAK, column], square)

    def _end_row(self) -> None:
        self.filled = self.filled + 1
        if self.filled == SHORTEST:
            self._end_shortest()

    def _end_shortest(self) -> None:
        for column in range(self.width):
            spread, count = self._within(column)
            self.table[WITHIN, SPREAD, column], self.table[WITHIN, COUNT, column] = spread, count
            self.table[MOMENTS, TOTAL, column] += self.table[0, NEW, column]
            self.table[MOMENTS, SQUARES, column] += self.table[WITHIN, FRESH_SQUARES, column]
            self.table[MOMENTS, COUNT, column] += SHORTEST
            self.table[WITHIN, FRESH_SQUARES, column] = 0
        self.filled = 0
        self.end_block(LEVELS)

    def begin_with_zeros(self, rows: int) -> None:
        """Start as if so many rows had come, all 0."""
        self.blocks, self.filled = rows // SHORTEST, rows % SHORTEST
        for column in range(self.width):
            self.table[MOMENTS, COUNT, column] = self.blocks * SHORTEST
            self.table[WITHIN, COUNT, column] = self.blocks * (SHORTEST - 1)
            for level in range(LEVELS):
                self.table[level, COUNT, column] = self.blocks >> (level + 1)

    def compare(self, level: int, number: int) -> None:
        for column in range(0 if number & 1 else self.width):
            difference = self.table[level, NEW, column] - self.table[level, LAST, column]
            self.table[level, SPREAD, column] += difference * difference / (2 * SHORTEST << level)
            self.table[level, COUNT, column] += 1

    def halve(self) -> None:
        self.array[:MOMENTS, SPREAD:] /= 2
        self.array[MOMENTS] /= 2

    def _within(self, column: int) -> tuple[float, float]:
        """`SPREAD` and `COUNT` within the shortest blocks, with the one being filled."""
        spread, count = self.table[WITHIN, SPREAD, column], self.table[WITHIN, COUNT, column]
        if self.filled:
            total, squares = self.table[0, NEW, column], self.table[WITHIN, FRESH_SQUARES, column]
            spread += max(0.0, squares - total * total / self.filled)
            count += self.filled - 1
        return spread, count

    def _sums(self, column: int) -> list[tuple[float, float]]:
        """Each scale's `SPREAD` and `COUNT`, finest first. A lone block pairs with what follows."""
        sums = [self._within(column)]
        rest, rest_size = self.table[0, NEW, column], float(self.filled)
        for level in range(LEVELS):
            spread, count = self.table[level, SPREAD, column], self.table[level, COUNT, column]
            if self.blocks >> level & 1:
                size = SHORTEST << level
                if rest_size:
                    difference = self.table[level, LAST, column] / size - rest / rest_size
                    spread += difference * difference * size * rest_size / (size + rest_size)
                    count += 1
                rest, rest_size = rest + self.table[level, LAST, column], rest_size + size
            if not count and not self.blocks >> level:
                break
            sums.append((spread, count))
        return sums

    def _moments(self, column: int) -> tuple[float, float, float]:
        """The rows; their squares and their products of neighbours, both about the mean."""
        rows = max(1.0, self.table[MOMENTS, COUNT, column] + self.filled)
        total = self.table[MOMENTS, TOTAL, column] + self.table[0, NEW, column]
        squares = self.table[MOMENTS, SQUARES, column] + self.table[WITHIN, FRESH_SQUARES, column]
        centring = total * total / rows
        spread = squares - centring if squares - centring > 1e-9 * squares + 1e-20 else 0.0
        return rows, spread, self.table[MOMENTS, PRODUCTS, column] - centring

    def correlation(self, column: int) -> float:
        """Of neighbours. Chance may put two rare values side by side, so one pair is left out."""
        _, spread, products = self._moments(column)
        return max(0.0, products - self.table[MOMENTS, PEAK, column]) / spread if spread else 0.0

    def sureness(self, column: int, longest: float) -> float:
        """How plainly the rows are not independent: under about 0.5 if they are, and 1 once sure.

        Scales of over `longest` rows are forgotten.
        """
        rows, spread, _ = self._moments(column)
        if not spread:
            return 0.0
        peak = self.table[MOMENTS, PEAK, column]
        sureness = self.correlation(column) / min(SURE_CORRELATION, SURE_ERRORS / sqrt(rows))
        squares, count = self._within(column)
        fine = max(squares / max(1.0, count), 1e-9 * spread / rows)
        for level, (squares, count) in enumerate(self._sums(column)[1:]):
            if count and SHORTEST << level < longest:
                excess = (squares - peak / (SHORTEST << level)) / count / fine - 1
                sureness = max(sureness, excess / (2 * sqrt(SURE / count) + 2 * SURE / count))
        return sureness

    def profile(self, column: int, rows: float) -> list[float]:
        """For each scale within so many rows, finest first, its variance over the series'."""
        sums, means = self._sums(column), []
        mean, growth = 0.0, 1.0
        for scale in range(scales_within(rows)):
            spread, count = sums[scale] if scale < len(sums) else (0.0, 0.0)
            if count:
                growth = min(max(spread / count / mean, 1.0), 4.0) if mean else 1.0
            mean = spread / count if count else mean * growth  # a scale that no part of a merge saw
            means.append(mean)
        return relative(means)

    def absorb(self, other: "Spectrum", columns: dict[int, int]) -> None:
        """Add another's coefficients. `columns` says which of these each of its columns is."""
        for theirs, ours in columns.items():
            for scale, (spread, _) in enumerate(other._sums(theirs)):
                self.table[scale - 1 if scale else WITHIN, SPREAD, ours] += spread
            self.array[MOMENTS, :PEAK, ours] += other.array[MOMENTS, :PEAK, theirs]
            self.table[MOMENTS, TOTAL, ours] += other.table[0, NEW, theirs]
            self.table[MOMENTS, SQUARES, ours] += other.table[WITHIN, FRESH_SQUARES, theirs]
            peak = max(self.table[MOMENTS, PEAK, ours], other.table[MOMENTS, PEAK, theirs])
            self.table[MOMENTS, PEAK, ours] = peak
        self.array[MOMENTS, COUNT] += other.table[MOMENTS, COUNT, 0] + other.filled
        for scale, (_, count) in enumerate(other._sums(0)):
            self.array[scale - 1 if scale else WITHIN, COUNT] += count

    def add_column(self) -> None:
        """One that has been 0 in every row so far."""
        self.widen(self.width + 1)
        self.array[:, COUNT, self.width - 1] = self.array[:, COUNT, 0]

    def state(self) -> dict[str, Any]:
        return Scales.state(self) | {"filled": self.filled}

    def load(self, state: dict[str, Any]) -> None:
        Scales.load(self, state)
        self.filled = checked_count("a block's rows", state["filled"]) % SHORTEST


def scales_within(rows: float) -> int:
    scales = 1
    while SHORTEST << scales < 2 * rows and scales <= LEVELS:
        scales += 1
    return scales


def share_of(scale: int) -> float:
    """Of a series' coefficients. The scale 0 is all those within the shortest blocks."""
    return 1.0 / (SHORTEST << scale) if scale else 1 - 1.0 / SHORTEST


def relative(variances: list[float]) -> list[float]:
    """Each scale's variance over that of the whole series."""
    whole = 0.0
    for scale, variance in enumerate(variances):
        whole += share_of(scale) * variance
    return [variance / whole if whole else 1.0 for variance in variances]

# cython: boundscheck=False, wraparound=False, initializedcheck=False, nonecheck=False
# cython: cdivision=True
"""How much more each label's count varies than it would among independent labels.

What comes and goes within about a thousand labels is texture, and what is slower is a change. So
the measure is a *bump*: how far a block's count lies outside those of both its neighbours. A step
or a drift makes none, which is why incidents do not teach the monitor to sleep.

Bounds checks are off, as in `Scales`.
"""

import cython

if not cython.compiled:
    from math import inf, sqrt

    from streamgain._scales import BEFORE, COUNT, LAST, NEW, SPREAD, Scales

SHORTEST = 32  # labels in a block of level 0
LENGTHS = 5  # so the longest is 512
PRESENCE = LENGTHS  # the level whose SPREAD is the share of its blocks that had the label
VERDICT = LENGTHS + 1  # the level whose SPREAD is the dispersion less 1, as last worked out
# The columns are the timeline's. The one before its first slot is for the rare labels together.
POOL = 2
FIRST = 3

MEMORY = 512.0  # comparisons in a running mean
CLIP = 8.0  # times that mean, so that one short incident adds little
LONGEST_CLIP = 4.0  # an incident makes bumps in more of the longest blocks
DOUBT = 6.0  # three standard deviations of one comparison
MARGIN = 8.0  # bursts have longer tails than their variance tells
RARE = 0.4  # of PRESENCE
RARE_LIMIT = 8.0  # longer bursts that are also rare are incidents


class Bursts(Scales):
    """`SPREAD` is the mean squared bump over its variance, at most 1 for independent labels."""

    def __init__(self, width: int) -> None:
        Scales.__init__(self, LENGTHS + 2, width)

    def compare(self, level: int, number: int) -> None:
        if level == PRESENCE:
            any_rare = False
            for slot in range(FIRST, self.width):
                any_rare |= self.table[level, NEW, slot] > 0 and self._is_rare(slot)
                self._learn(level, slot, self.table[level, NEW, slot] > 0)
            self._learn(level, POOL, any_rare)
        elif number > 2:
            labels = 3.0 * (SHORTEST << level)
            pooled_bumps = pooled_variances = 0.0
            for slot in range(FIRST, self.width):
                first, last = self.table[level, BEFORE, slot], self.table[level, NEW, slot]
                middle = self.table[level, LAST, slot]
                total = first + middle + last
                if 0 < total < labels:
                    bump = max(0.0, middle - max(first, last), min(first, last) - middle)
                    variance = total * (1 - total / labels) / 3
                    self._learn(level, slot, bump * bump / variance)
                    if self._is_rare(slot):
                        pooled_bumps += bump * bump
                        pooled_variances += variance
            if pooled_variances:
                self._learn(level, POOL, pooled_bumps / pooled_variances)
        if level == 2:  # often enough, at a fraction of the cost
            pooled = self.table[VERDICT, SPREAD, POOL] = self._excess(POOL)
            for slot in range(FIRST, self.width):
                self.table[VERDICT, SPREAD, slot] = max(
                    self._excess(slot), pooled * self._is_rare(slot)
                )

    def _learn(self, level: int, column: int, ratio: float) -> None:
        mean = self.table[level, SPREAD, column]
        usual = max(1.0, mean, self.table[max(0, level - 1), SPREAD, column])
        count = self.table[level, COUNT, column] = min(MEMORY, self.table[level, COUNT, column] + 1)
        most = usual * (LONGEST_CLIP if level == LENGTHS - 1 else CLIP)
        self.table[level, SPREAD, column] = mean + (min(ratio, most) - mean) / count

    def _is_rare(self, slot: int) -> bool:
        count: float = self.table[PRESENCE, COUNT, slot]
        present: float = count * self.table[PRESENCE, SPREAD, slot]
        return present < RARE * count + 1

    def _excess(self, column: int) -> float:
        excess = 0.0
        for level in range(LENGTHS):
            if self.table[level, SPREAD, column] > 1 + excess and self.table[level, COUNT, column]:
                doubt = DOUBT / sqrt(self.table[level, COUNT, column])
                excess = max(excess, self.table[level, SPREAD, column] - 1 - doubt)
        return min(MARGIN * excess, RARE_LIMIT - 1 if self._is_rare(column) else inf)

    def dispersion(self, slot: int) -> float:
        """How many labels tell as much as one independent label. `POOL` is any rare one."""
        known = self.table[0, COUNT, slot] > 4
        return 1 + float(self.table[VERDICT, SPREAD, slot if known else POOL])

    def remembers(self, slot: int) -> bool:
        """Whether the label has been seen lately, so that what is known of it is worth a slot."""
        recent: float = self.table[PRESENCE, SPREAD, slot]
        for level in range(LENGTHS + 1):
            recent += self.table[level, NEW, slot]
        return recent > 0.01

# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The evidence that the labels after a mark differ from those before it.

docs/mathematics.md gives the rule. A cheap chi-square pass dismisses nearly every mark, so the
exact e-values are rarely computed; leaving one out can only lower the evidence.
"""

from array import array
from typing import Any

import cython

if not cython.compiled:
    from math import lgamma, log, sqrt

    from streamgain._monitor.bursts import POOL
    from streamgain._monitor.timeline import ANCHOR, NOW, OTHER, POSITION, SWITCHES, Timeline
    from streamgain._scores.chance import log_mean_exp

NOTHING = -1e300
CONCENTRATIONS = (2.0, 8.0, 32.0, 128.0, 512.0, 2048.0, 8192.0)
# The prior's shares for what kind of change comes.
ALL_CLASSES = 0.3
ONE_CLASS = 0.5
TWO_CLASSES = 0.15
RARE_CLASSES = 0.05
INVERSE, IS_RARE = 0, 1  # of a slot's count
NO_NOTES = array("d")
RARITY = 4.0  # a rare label is at least this many times rarer than the typical one


class Comparison:
    """Compares the labels after one mark at a time with those before it, or with the anchor."""

    def __init__(self, timeline: Timeline, min_shift: float) -> None:
        self.timeline = timeline
        self.min_shift = min_shift
        self.notes: Any = NO_NOTES  # for each slot, at INVERSE and IS_RARE
        self.after = self.rare_after = self.peak = self.chi_square = 0.0  # of the mark in hand

    def prepare(self) -> None:
        """Work out what all the marks of this moment share."""
        width = self.timeline.width
        if len(self.notes) < 2 * width:
            self.notes = array("d", [0]) * (3 * width)
        size = squares = rare = 0.0
        classes = 0
        for slot in range(OTHER, width):
            count = self.timeline.table[NOW, slot]
            self.notes[2 * slot + INVERSE] = 1 / count if count else 0.0
            size += count
            squares += count * count
            classes += count > 0
        self.size, self.anchored = size, False
        self._allow_for_repeats(
            (size - self.timeline.history) * (1 - squares / max(1.0, size * size))
        )
        for slot in range(OTHER, width):
            count = self.timeline.table[NOW, slot]
            self.notes[2 * slot + IS_RARE] = (
                count * self.scale <= 2 and count * size * RARITY <= squares
            )
            rare += count * self.notes[2 * slot + IS_RARE]
        self.classes, self.rare = classes, rare

    def _allow_for_repeats(self, expected_switches: float) -> None:
        """Labels that repeat the last one tell less. This shows long before `Bursts` is sure."""
        fresh = min(1.0, (self.timeline.table[NOW, SWITCHES] + 1) / (expected_switches + 1))
        self.scale = self.repeat_scale = fresh / (2 - fresh)

    def _scale_of(self, slot: int) -> float:
        """What a class's labels are worth, in independent ones."""
        return min(self.repeat_scale, 1 / self.timeline.bursts.dispersion(slot))

    def _scale_of_rise(self, slot: int, counts: tuple[float, float]) -> float:
        """A rise is no more surprising than one burst of that length would be."""
        scale = self._scale_of(slot)
        if scale == 1:
            return scale
        gain = _gain(counts[0], counts[1], self.size, self.after)
        return min(scale, log((1 + scale) / (1 - scale)) * counts[1] / max(gain, 1e-9))

    def _scale_of_all(self) -> float:
        """The mean of the classes' scales, each by how far it has moved."""
        moved = scaled = 1e-9
        for slot in range(OTHER, self.timeline.width):
            count, new = self._counts(slot)
            if count:
                excess = new - count * self.after / self.size
                moved += excess * excess / count
                scaled += excess * excess / count * self._scale_of(slot)
        return scaled / moved

    def log_evidence(self, row: int, needed: float) -> float:
        """ln e for a mark, or `NOTHING` if it is plainly under `needed`."""
        floor = needed - 1.0
        self.scale = 1.0
        self._measure(row, False)
        if not self._may_count(floor):
            return NOTHING
        plain = (self.peak, self.chi_square)
        self._measure(row, True)
        if not self._may_count(floor):
            return NOTHING
        self.peak, self.chi_square = plain
        self._allow_for_repeats(self._expected_switches())
        terms: list[float] = []
        self.main_scale = self.repeat_scale
        if self._may_have_mover(floor):
            self._find_movers(floor / 2)
            self._add_mover_terms(terms, floor)
        self.scale = self.repeat_scale
        if self._may_flood(floor):
            rare = (self.rare, self.rare_after)
            self.main_scale = self.scale = min(self.main_scale, self._scale_of_rise(POOL, rare))
            self._add_term(terms, floor, RARE_CLASSES, rare, (self.size, self.after))
        self.scale = self.main_scale
        if self._may_be_dense(floor):
            self.scale = min(self.main_scale, self._scale_of_all())
            if self._may_be_dense(floor):
                terms.append(log(ALL_CLASSES) + self._log_e_value(self._all_classes()))
        if not terms or (self.min_shift and not self._is_large()):
            return NOTHING
        return log_mean_exp(terms) + log(len(terms))

    def has_left_anchor(self, row: int, needed: float) -> bool:
        """Whether the labels since a mark are surely far from the anchor. Spoils `prepare`."""
        self.row, self.anchored = row, True
        self.size = self.after = self.timeline.position - self.timeline.table[row, POSITION]
        for slot in range(OTHER, self.timeline.width):
            self.size += self.timeline.table[ANCHOR, slot]
        return self._is_large() and self._log_e_value(self._all_classes()) >= needed

    def _measure(self, row: int, with_bursts: bool) -> None:
        """Chi-square terms, less the part that a label's first one or two sightings make."""
        self.row = row
        self.after = self.timeline.position - self.timeline.table[row, POSITION]
        share = self.after / self.size
        total = peak = rare_after = 0.0
        for slot in range(OTHER, self.timeline.width):
            count = self.timeline.table[NOW, slot]
            new = count - self.timeline.table[row, slot]
            excess = new - share * count
            noise = new * (1 - share)
            square = excess * excess
            if with_bursts:
                square /= self.timeline.bursts.dispersion(slot)
            total += (square - noise) * self.notes[2 * slot + INVERSE]
            peak = max(peak, (square - 2 * noise) * self.notes[2 * slot + INVERSE])
            rare_after += new * self.notes[2 * slot + IS_RARE]
        per_variance = 1 / (share * (1 - share))
        self.chi_square = (total + share * (1 - share)) * per_variance + self.classes - 1
        self.peak, self.rare_after = peak * per_variance + 2, rare_after

    def _may_count(self, floor: float) -> bool:
        return self._may_have_mover(floor) or self._may_be_dense(floor) or self._may_flood(floor)

    def _may_have_mover(self, floor: float) -> bool:
        return self.peak * self.scale > floor + 2

    def _may_flood(self, floor: float) -> bool:
        """Labels seen once or twice tell nothing alone, but a flood of them does."""
        if self.rare_after < 3:
            return False
        expected = self.rare * self.after / self.size
        excess = self.rare_after - expected
        return excess > 0 and excess * excess * self.scale > floor * expected

    def _may_be_dense(self, floor: float) -> bool:
        """Whether the best-fitting prior could lift the e-value over all classes that high."""
        freedom, chi_square = self.classes - 1, self.chi_square * self.scale
        if freedom < 1 or chi_square < freedom + 2 * max(floor, 0.0):
            return False
        return (chi_square - freedom - freedom * log(chi_square / freedom)) / 2 > floor

    def _expected_switches(self) -> float:
        """Among independent labels. Taken on each side, so that a change is not read as a burst."""
        squares_before = squares_after = 0.0
        for slot in range(OTHER, self.timeline.width):
            count, new = self._counts(slot)
            squares_before += (count - new) * (count - new)
            squares_after += new * new
        before = self.size - self.after
        switching = 1 - squares_before / (before * before)
        return (
            (before - self.timeline.history) * switching + self.after - squares_after / self.after
        )

    def _counts(self, slot: int) -> tuple[float, float]:
        """A class's labels in all, and after the mark."""
        count = self.timeline.table[NOW, slot]
        new = count - self.timeline.table[self.row, slot]
        return self.timeline.table[ANCHOR, slot] + new if self.anchored else count, new

    def _prior(self, count: float) -> float:
        """The chance that a class is the one that moves: half by its share, half evenly."""
        return (count / self.size + 1 / self.classes) / 2

    def _find_movers(self, least: float) -> None:
        """The classes that have most surely risen and fallen, and `main_scale`.

        That is the scale of the plainest rise. If it is a burst, it explains the falls too.
        """
        share = self.after / self.size
        self.riser = self.faller = -1
        most_up = most_down = plainest = NOTHING
        for slot in range(OTHER, self.timeline.width):
            count, new = self._counts(slot)
            excess = new - share * count
            surplus = (
                (excess * excess - new * (1 - share)) * self.notes[2 * slot + INVERSE] * self.scale
            )
            if count and surplus > least * share * (1 - share):
                gain = _gain(count, new, self.size, self.after)
                scale = (
                    self._scale_of_rise(slot, (count, new)) if excess > 0 else self._scale_of(slot)
                )
                merit = gain * scale + log(self._prior(count))
                if excess > 0 and gain > plainest:
                    plainest, self.main_scale = gain, scale
                if excess > 0 and merit > most_up:
                    most_up, self.riser = merit, slot
                elif excess < 0 and merit > most_down:
                    most_down, self.faller = merit, slot

    def _add_mover_terms(self, terms: list[float], floor: float) -> None:
        rest = (self.size, self.after)
        if self.riser >= 0:
            up = self._counts(self.riser)
            self.scale = self._scale_of_rise(self.riser, up)
            self._add_term(terms, floor, ONE_CLASS * self._prior(up[0]), up, rest)
        if self.faller >= 0:
            down = self._counts(self.faller)
            self.scale = min(self.scale, self.main_scale, self._scale_of(self.faller))
            self._add_term(terms, floor, ONE_CLASS * self._prior(down[0]), down, rest)
        if self.riser >= 0 and self.faller >= 0:
            up, down = self._counts(self.riser), self._counts(self.faller)
            prior = TWO_CLASSES * 2 * self._prior(up[0]) * self._prior(down[0])
            self._add_term(terms, floor, prior, up, (up[0] + down[0], up[1] + down[1]))

    def _add_term(
        self,
        terms: list[float],
        floor: float,
        prior: float,
        part: tuple[float, float],
        whole: tuple[float, float],
    ) -> None:
        """The term for a change in one part's share of a whole."""
        # The mixture costs an e-value at least a nat against the best fit.
        if _gain(part[0], part[1], whole[0], whole[1]) * self.scale - 1 + log(prior) > floor:
            classes = [part, (whole[0] - part[0], whole[1] - part[1])]
            terms.append(log(prior) + self._log_e_value(classes))

    def _all_classes(self) -> list[tuple[float, float]]:
        """Those with no label after the mark count alike, so they come as one."""
        classes = []
        unseen = 0.0
        for slot in range(OTHER, self.timeline.width):
            count, new = self._counts(slot)
            if new:
                classes.append((count, new))
            else:
                unseen += count
        return [*classes, (unseen, 0.0)]

    def _log_e_value(self, classes: list[tuple[float, float]]) -> float:
        """Dirichlet-multinomial over hypergeometric chance of the counts after the mark."""
        size = after = shared = 0.0
        for count, new in classes:
            size += count * self.scale
            after += new * self.scale
            if new:
                shared += lgamma((count - new) * self.scale + 1) - lgamma(count * self.scale + 1)
        shared += lgamma(size + 1) - lgamma(size - after + 1)
        logs = []
        for prior in CONCENTRATIONS:
            result = shared + lgamma(prior) - lgamma(prior + after)
            for count, new in classes:
                if new:
                    centre = prior * count * self.scale / size
                    result += lgamma(centre + new * self.scale) - lgamma(centre)
            logs.append(result)
        return log_mean_exp(logs)

    def _is_large(self) -> bool:
        """Whether the shift, less its noise and three standard errors, is `min_shift`."""
        self.scale = self._scale_of_all()
        shift = gain = noise = 0.0
        for slot in range(OTHER, self.timeline.width):
            count, new = self._counts(slot)
            shift += shift_term((count - new) / (self.size - self.after), new / self.after)
            gain += _deviance(count, new, self.after / self.size) * self.scale
            noise += 0.5 if new else 0.0
        sure = sqrt(max(0.0, gain - noise)) - 3 / sqrt(2)
        return sure > 0 and shift * sure * sure / gain >= self.min_shift


def _deviance(count: float, new: float, share: float) -> float:
    old = count - new
    of_new = new * log(new / (count * share)) if new > 0 else 0.0
    return of_new + (old * log(old / (count * (1 - share))) if old > 0 else 0.0)


def _gain(count: float, new: float, size: float, after: float) -> float:
    """Rows times the gain, in nats, of the mark as a split of one class against the rest."""
    return _deviance(count, new, after / size) + _deviance(size - count, after - new, after / size)


def shift_term(before: float, after: float) -> float:
    """What a label with these two shares adds to the Jensen-Shannon divergence, in bits."""
    return max(0.0, _deviance(before + after, after, 0.5) / (2 * log(2)))

# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The evidence that the labels after a mark differ from those before it.

docs/mathematics.md gives the rule. A cheap chi-square pass dismisses nearly every mark, so the
exact e-values are rarely computed; leaving one out can only lower the evidence.
"""

from array import array

import cython

if not cython.compiled:
    from math import lgamma, log, log1p, sqrt

    from streamgain._monitor.timeline import BLOCK, NOW, OTHER, SWITCHES, Timeline
    from streamgain._scores.chance import log_mean_exp

NOTHING = -1e300
CONCENTRATIONS = (2.0, 8.0, 32.0, 128.0, 512.0, 2048.0, 8192.0)
# The prior's shares for what kind of change comes.
ALL_CLASSES = 0.3
ONE_CLASS = 0.5
TWO_CLASSES = 0.15
RARE_CLASSES = 0.05


class Edge:
    """Compares the window on each side of one mark at a time."""

    def __init__(self, timeline: Timeline, min_shift: float) -> None:
        self.timeline = timeline
        self.min_shift = min_shift
        self.inverses = self.is_rare = array("d")

    def prepare(self) -> None:
        """Work out what all the marks of this moment share."""
        width = self.timeline.width
        if len(self.inverses) < width:
            self.inverses, self.is_rare = array("d", [0]) * 2 * width, array("d", [0]) * 2 * width
        self.size = float(self.timeline.length() * BLOCK)
        squares = rare = 0.0
        classes = 0
        for slot in range(OTHER, width):
            count = self.timeline.table[NOW, slot]
            self.inverses[slot] = 1 / count if count else 0.0
            squares += count * count
            classes += count > 0
        self._allow_for_bursts(self.size - squares / self.size)
        for slot in range(OTHER, width):
            count = self.timeline.table[NOW, slot]
            self.is_rare[slot] = count * self.scale <= 2
            rare += count * self.is_rare[slot]
        self.classes, self.rare = classes, rare

    def _allow_for_bursts(self, expected_switches: float) -> None:
        """Labels that repeat their predecessor tell less than independent ones."""
        self.fresh = min(1.0, (self.timeline.table[NOW, SWITCHES] + 1) / (expected_switches + 1))
        self.scale = self.fresh / (2 - self.fresh)

    def log_evidence(self, row: int, needed: float) -> float:
        """ln e for a mark, or `NOTHING` if it is plainly under `needed`."""
        self._measure(row)
        self.scale = 1.0
        floor = needed - 1.0
        if not (self._may_have_mover(floor) or self._may_be_dense(floor) or self._may_flood(floor)):
            return NOTHING
        self._allow_for_bursts(self._expected_switches())
        terms: list[float] = []
        if self._may_have_mover(floor):
            self._find_movers(floor / 2)
            self._add_mover_terms(terms, floor)
        if self._may_flood(floor):
            rare = (self.rare, self.rare_after)
            self._allow_for_one_run(rare)
            self._add_term(terms, floor, RARE_CLASSES, rare, (self.size, self.after))
        if self._may_be_dense(floor):
            terms.append(log(ALL_CLASSES) + self._log_e_value(self._all_classes()))
        if not terms or (self.min_shift and self._least_shift() < self.min_shift):
            return NOTHING
        return log_mean_exp(terms) + log(len(terms))

    def _measure(self, row: int) -> None:
        """Chi-square terms, less the part that a label's first one or two sightings make."""
        self.row = row
        self.after = float(self.timeline.age(row) * BLOCK)
        share = self.after / self.size
        total = peak = rare_after = 0.0
        for slot in range(OTHER, self.timeline.width):
            count = self.timeline.table[NOW, slot]
            new = count - self.timeline.table[row, slot]
            excess = new - share * count
            noise = new * (1 - share)
            total += (excess * excess - noise) * self.inverses[slot]
            peak = max(peak, (excess * excess - 2 * noise) * self.inverses[slot])
            rare_after += new * self.is_rare[slot]
        per_variance = 1 / (share * (1 - share))
        self.chi_square = (total + share * (1 - share)) * per_variance + self.classes - 1
        self.peak, self.rare_after = peak * per_variance + 2, rare_after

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
        return self.size - squares_before / (self.size - self.after) - squares_after / self.after

    def _counts(self, slot: int) -> tuple[float, float]:
        """A class's labels in the window, and after the mark."""
        count = self.timeline.table[NOW, slot]
        return count, count - self.timeline.table[self.row, slot]

    def _prior(self, count: float) -> float:
        """The chance that a class is the one that moves: half by its share, half evenly."""
        return (count / self.size + 1 / self.classes) / 2

    def _find_movers(self, least: float) -> None:
        """The classes that have most surely risen and fallen."""
        share = self.after / self.size
        self.riser = self.faller = -1
        most_up = most_down = NOTHING
        for slot in range(OTHER, self.timeline.width):
            count, new = self._counts(slot)
            excess = new - share * count
            surplus = (excess * excess - new * (1 - share)) * self.inverses[slot] * self.scale
            if count and surplus > least * share * (1 - share):
                gain = _gain(count, new, self.size, self.after)
                merit = gain * self.scale + log(self._prior(count))
                if excess > 0 and merit > most_up:
                    most_up, self.riser = merit, slot
                elif excess < 0 and merit > most_down:
                    most_down, self.faller = merit, slot
        if self.riser >= 0:
            self._allow_for_one_run(self._counts(self.riser))

    def _allow_for_one_run(self, counts: tuple[float, float]) -> None:
        """A rise is no more surprising than one burst of that length would be."""
        if self.fresh < 1:
            gain = _gain(counts[0], counts[1], self.size, self.after)
            self.scale = min(self.scale, -log1p(-self.fresh) * counts[1] / max(gain, 1e-9))

    def _add_mover_terms(self, terms: list[float], floor: float) -> None:
        rest = (self.size, self.after)
        if self.riser >= 0:
            up = self._counts(self.riser)
            self._add_term(terms, floor, ONE_CLASS * self._prior(up[0]), up, rest)
        if self.faller >= 0:
            down = self._counts(self.faller)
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
            cells = [part, (whole[0] - part[0], whole[1] - part[1])]
            terms.append(log(prior) + self._log_e_value(cells))

    def _all_classes(self) -> list[tuple[float, float]]:
        """Those with no label after the mark count alike, so they come as one."""
        cells = []
        unseen = 0.0
        for slot in range(OTHER, self.timeline.width):
            count, new = self._counts(slot)
            if new:
                cells.append((count, new))
            else:
                unseen += count
        return [*cells, (unseen, 0.0)]

    def _log_e_value(self, cells: list[tuple[float, float]]) -> float:
        """Dirichlet-multinomial over hypergeometric chance of the counts after the mark."""
        size = after = shared = 0.0
        for count, new in cells:
            size += count * self.scale
            after += new * self.scale
            if new:
                shared += lgamma((count - new) * self.scale + 1) - lgamma(count * self.scale + 1)
        shared += lgamma(size + 1) - lgamma(size - after + 1)
        logs = []
        for prior in CONCENTRATIONS:
            result = shared + lgamma(prior) - lgamma(prior + after)
            for count, new in cells:
                if new:
                    centre = prior * count * self.scale / size
                    result += lgamma(centre + new * self.scale) - lgamma(centre)
            logs.append(result)
        return log_mean_exp(logs)

    def _least_shift(self) -> float:
        """The observed shift, less what noise and three standard errors could have added."""
        shift = gain = noise = 0.0
        for slot in range(OTHER, self.timeline.width):
            count, new = self._counts(slot)
            shift += shift_term((count - new) / (self.size - self.after), new / self.after)
            gain += _deviance(count, new, self.after / self.size) * self.scale
            noise += 0.5 if new else 0.0
        sure = sqrt(max(0.0, gain - noise)) - 3 / sqrt(2)
        return shift * sure * sure / gain if sure > 0 else 0.0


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

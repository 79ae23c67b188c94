"""Which column of the timeline counts each label, for any number of labels in bounded memory."""

from collections.abc import Hashable
from typing import Any

import cython

if not cython.compiled:
    from streamgain._monitor.timeline import ANCHOR, CARRIED, NOW, OTHER, SWITCHES, Timeline
    from streamgain._scalars import is_missing

from streamgain._other import Pooled
from streamgain._scalars import check_fractions, checked_number, has_fraction

MAX_LABELS = 2048
KEPT_LABELS = 512
# A pooled label earns a slot by making up about 1% of a trial. A burst counts as one run.
TRIAL_RUNS = 4096
TRIAL_WINS = 40
REPEAT_WORTH = 1 / 64
LEAST_ANCHORED = 8  # a label with fewer in the anchor is not worth a slot


class Slots:
    """Each label has a slot until there are too many. Then the stream is `crowded`.

    On a crowded stream the commonest labels keep their slots and the rest share `OTHER`.
    """

    def __init__(self, timeline: Timeline, reference: dict[Any, int]) -> None:
        self.timeline = timeline
        self.pinned = set(list(reference)[:KEPT_LABELS])  # so that `distance` can tell them apart
        self.slots: dict[Any, int] = {}
        self.crowded = False
        self.trial: dict[Any, float] = {}
        self.trial_runs = 0.0  # pooled runs in this trial, less the timeline's switches before it
        self.last_pooled: Any = None
        self.renumberings = 0
        self.fractions = 0  # of the labels that have a slot

    def slot_of(self, label: Hashable) -> int:
        slot = self.slots.get(label)
        if slot is not None:
            return slot
        if self.crowded and _may_pool(label) and not self._wins_trial(label):
            return OTHER
        return self._open(label)

    def _open(self, label: Hashable) -> int:
        fractions = self.fractions + has_fraction(label)
        if fractions > self.fractions:
            check_fractions(fractions, label)
        self.timeline.make_room()
        self.slots[label], self.fractions = self.timeline.width, fractions
        return self.timeline.new_slot()

    def check_new(self, labels: list[Any]) -> None:
        """Raise whatever counting these distinct labels could raise."""
        fractions = self.fractions
        for label in labels:
            if self.slots.get(label) is None and has_fraction(label):
                fractions += 1
                check_fractions(fractions, label)

    def begin_with(self, counts: dict[Any, int]) -> None:
        """Take a history, commonest label first."""
        self.crowded = len(counts) >= MAX_LABELS or Pooled.OTHER in counts
        amounts = [0]
        for label, count in counts.items():
            has_room = not self.crowded or label in self.pinned or not _may_pool(label)
            if has_room and label is not Pooled.OTHER:
                self._open(label)
                amounts.append(count)
            else:
                amounts[0] += count
        self.timeline.begin_with(amounts)

    def by_label(self, row: Any) -> dict[Any, float]:
        """A row of the timeline."""
        counts = row[OTHER : self.timeline.width].tolist()
        return dict(zip([Pooled.OTHER, *self.slots], counts, strict=True))

    def _wins_trial(self, label: Hashable) -> bool:
        repeats = self.timeline.last_slot == OTHER and label in {self.last_pooled}
        worth = REPEAT_WORTH if repeats else 1.0
        if not 0 <= self.trial_runs + self.timeline.table[NOW, SWITCHES] < TRIAL_RUNS:
            self.trial, self.trial_runs = {}, -self.timeline.table[NOW, SWITCHES]
        wins = self.trial[label] = self.trial.get(label, 0.0) + worth
        self.trial_runs += worth
        self.last_pooled = label
        return wins >= TRIAL_WINS

    def is_full(self) -> bool:
        return len(self.slots) >= MAX_LABELS

    def pool_rare_labels(self) -> None:
        """Begin a new window too: the old one chose the labels, so it would flatter them."""
        counts = self.timeline.array[NOW].tolist()
        commonest = sorted(self.slots.values(), key=counts.__getitem__, reverse=True)
        needed = [
            s for label, s in self.slots.items() if label in self.pinned or not _may_pool(label)
        ]
        self._keep(sorted({*commonest[:KEPT_LABELS], *needed}))
        self.crowded = True
        self.timeline.start_at(NOW)
        self.timeline.drop_anchor()

    def release_unused(self) -> None:
        """Free the slots of labels that have left the window, and are not needed for more."""
        if not self.crowded:
            table, kept = self.timeline.table, []
            for label, slot in self.slots.items():
                needed = table[ANCHOR, slot] >= LEAST_ANCHORED or label in self.pinned
                needed = needed or (len(self.pinned) > 0 and table[CARRIED, slot] > 0)
                if table[NOW, slot] or needed or self.timeline.bursts.remembers(slot):
                    kept.append(slot)
            self._keep(kept)

    def _keep(self, slots: list[int]) -> None:
        labels = [None] * (OTHER + 1) + list(self.slots)
        renumbered = {labels[slot]: OTHER + 1 + index for index, slot in enumerate(slots)}
        fractions = sum(map(has_fraction, renumbered))
        self.timeline.keep_slots(slots)
        self.slots, self.trial, self.fractions = renumbered, {}, fractions
        self.renumberings += 1

    def state(self) -> dict[str, Any]:
        return {
            "labels": list(self.slots),
            "crowded": self.crowded,
            "trial": dict(self.trial),
            "trial_runs": self.trial_runs,
            "last_pooled": self.last_pooled,
        }

    def load(self, state: dict[str, Any]) -> None:
        labels = state["labels"]
        self.slots = {label: OTHER + 1 + index for index, label in enumerate(labels)}
        if len(self.slots) != len(labels) or [x for x in labels if x is not None and is_missing(x)]:
            raise ValueError("a label is NaN or listed twice")
        self.fractions = sum(map(has_fraction, labels))
        self.crowded = bool(state["crowded"])
        self.trial = {
            label: checked_number("a trial", n, 0, 2**53) for label, n in state["trial"].items()
        }
        self.trial_runs = checked_number("trial_runs", state["trial_runs"], -(2**53), 2**53)
        (self.last_pooled,) = {state["last_pooled"]}


def _may_pool(label: Hashable) -> bool:
    """Missing labels are always watched, and numbers with a fraction always counted."""
    return type(label) is str or type(label) is int or not (label is None or has_fraction(label))

"""Which column of the timeline counts each label, for any number of labels in bounded memory."""

from collections.abc import Hashable
from typing import Any

import cython

if not cython.compiled:
    from streamgain._monitor.timeline import NOW, OTHER, SWITCHES, Timeline
    from streamgain._scalars import is_missing

from streamgain._scalars import checked_number

MAX_LABELS = 2048
KEPT_LABELS = 512
# A pooled label earns a slot by making up about 1% of a trial. A burst counts as one run.
TRIAL_RUNS = 4096
TRIAL_WINS = 40
REPEAT_WORTH = 1 / 64


class Slots:
    """Each label has a slot until there are too many. Then the stream is `crowded`.

    On a crowded stream the commonest labels keep their slots and the rest share `OTHER`.
    """

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.slots: dict[Any, int] = {}
        self.crowded = False
        self.trial: dict[Any, float] = {}
        self.trial_runs = 0.0  # pooled runs in this trial, less the timeline's switches before it
        self.last_pooled: Any = None
        self.renumberings = 0

    def slot_of(self, label: Hashable) -> int:
        slot = self.slots.get(label)
        if slot is not None:
            return slot
        if self.crowded and not self._wins_trial(label):
            return OTHER
        self.timeline.make_room()
        self.slots[label] = self.timeline.width
        self.timeline.width += 1
        return self.timeline.width - 1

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
        self._keep(sorted(commonest[:KEPT_LABELS]))
        self.crowded = True
        self.timeline.start_at(NOW)

    def release_unused(self) -> None:
        """Free the slots of labels that have left the window."""
        if not self.crowded:
            counts = self.timeline.array[NOW].tolist()
            self._keep([slot for slot in self.slots.values() if counts[slot]])

    def _keep(self, slots: list[int]) -> None:
        labels = [None] * (OTHER + 1) + list(self.slots)
        renumbered = {labels[slot]: OTHER + 1 + index for index, slot in enumerate(slots)}
        self.timeline.keep_slots(slots)
        self.slots, self.trial = renumbered, {}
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
        if len(self.slots) != len(labels) or [label for label in labels if is_missing(label)]:
            raise ValueError("a label is missing or listed twice")
        self.crowded = bool(state["crowded"])
        self.trial = {
            label: checked_number("a trial", n, 0, 2**53) for label, n in state["trial"].items()
        }
        self.trial_runs = checked_number("trial_runs", state["trial_runs"], -(2**53), 2**53)
        (self.last_pooled,) = {state["last_pooled"]}

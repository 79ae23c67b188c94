# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The counts of a stream so far, and what they were at a few earlier moments.

Bounds checks are off: a slot is an index under `width`, which never passes the table's.
"""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from streamgain._monitor.bursts import PRESENCE, SHORTEST, Bursts
    from streamgain._scales import NEW

from streamgain._scalars import checked_count

BLOCK = 16  # labels between two marks
LEVELS = 17
MARKS_PER_LEVEL = 2
TESTS_PER_DOUBLING = 4  # of a mark's age
MARKS = LEVELS * MARKS_PER_LEVEL
NEVER = 2**62
# The table's rows after the marks.
NOW = MARKS  # the present
ANCHOR = MARKS + 1  # the level last reported, which a slow drift is measured from
CARRIED = MARKS + 2  # what the labels since the last change have that the window has not
ROWS = MARKS + 3

# The table's columns. From OTHER on they are the slots that count labels.
BLOCKS = 0  # in a mark's row, when it was made; 0 if the row is free
POSITION = 1  # in the stream
SWITCHES = 2  # labels that differ from the one before
OTHER = 3  # the labels that have no slot of their own
FIRST_ROOM = OTHER + 6


class Timeline:
    """Counts since the start of the window, with a mark at the end of each block.

    A mark whose block number ends in `l` zero bits has level `l`, and each level keeps only its
    latest marks. So marks thin out with age, and their number is the log of the window's length.
    """

    def __init__(self) -> None:
        self._use(np.zeros((ROWS, FIRST_ROOM)))
        self.width = OTHER + 1
        self.bursts = Bursts(FIRST_ROOM)  # not forgotten with the window
        self.bursts.width = self.width
        self.history = 0  # labels in the window that came from a reference
        self.position = 0  # of the next label
        self.filled = 0  # labels in the current block
        self.last_slot = -1
        self.times: list[Any] = [None] * MARKS  # of the first label after each mark
        self.untimed = -1  # the mark that no label has followed yet
        if not cython.compiled:  # compiled, it is a C array
            self.asleep_until = [0] * MARKS  # spares `next_due` most of its work
        self.stride_log2 = 0

    def _use(self, counts: Any) -> None:
        self.array, self.table = counts, counts.data

    def make_room(self) -> None:
        """For one more slot."""
        if self.width == self.table.shape[1]:
            self._use(np.hstack([self.array, np.zeros((ROWS, 1 + self.width // 8))]))

    def new_slot(self) -> int:
        self.bursts.widen(self.width + 1)
        self.width += 1
        return self.width - 1

    def count(self, slot: int, t: Any) -> bool:
        """Count a label. Return whether it completes a block."""
        self.table[NOW, slot] += 1
        self.table[NOW, SWITCHES] += slot != self.last_slot
        self.bursts.table[0, NEW, slot] += 1
        self.last_slot = slot
        self.position += 1
        self.filled += 1
        if self.untimed >= 0:
            self.times[self.untimed], self.untimed = t, -1
        if self.filled < BLOCK:
            return False
        self.filled = 0
        self.table[NOW, BLOCKS] += 1
        self.table[NOW, POSITION] = self.position
        if int(self.table[NOW, BLOCKS]) % (SHORTEST // BLOCK) == 0:
            self.bursts.end_block(PRESENCE + 1)
        return True

    def begin_with(self, counts: list[int]) -> None:
        """Take the counts of each slot as a history, and give it the longest-lived mark."""
        self.array[NOW, OTHER : self.width] = counts
        self.array[CARRIED] = -self.array[NOW]
        self.history = sum(counts)
        self.table[NOW, BLOCKS] = 1 << (LEVELS - 1)
        self.mark()

    def mark(self) -> bool:
        """Mark the present. Return whether the window had grown to its cap and was cut."""
        number, level = int(self.table[NOW, BLOCKS]), 0
        while number % 2 == 0 and level < LEVELS - 1:
            number >>= 1
            level += 1
        turn = number if level == LEVELS - 1 else number >> 1
        row = level * MARKS_PER_LEVEL + turn % MARKS_PER_LEVEL
        too_long = level == LEVELS - 1 and self.table[row, BLOCKS] > 0
        if too_long:
            self.start_at(row)
        self.asleep_until[row], self.untimed = 0, row
        for column in range(self.width):
            self.table[row, column] = self.table[NOW, column]
        return too_long

    def next_due(self, row: int) -> int:
        """The first mark from `row` on that is tested now, or -1. Sets `stride_log2` for it.

        The stride, the blocks between two tests of a mark, grows with its age.
        """
        now = int(self.table[NOW, BLOCKS])
        for due in range(row, MARKS):
            if self.asleep_until[due] <= now:
                age = self.age(due)
                self.stride_log2 = 0
                while (2 * TESTS_PER_DOUBLING) << self.stride_log2 <= age:
                    self.stride_log2 += 1
                within_stride = (1 << self.stride_log2) - 1
                self.asleep_until[due] = (now | within_stride) + 1 if age else NEVER
                if age and not now & within_stride:
                    return due
        return -1

    def age(self, row: int) -> int:
        """Blocks since a mark, or 0 if the row is free."""
        blocks = int(self.table[NOW, BLOCKS] - self.table[row, BLOCKS])
        return blocks if self.table[row, BLOCKS] else 0

    def start_at(self, row: int) -> None:
        """Drop from the window all that came before a mark, or before `NOW`."""
        start, dropped = self.table[row, BLOCKS], self.array[row, SWITCHES:].copy()
        self.array[:ANCHOR, SWITCHES:] -= dropped
        self.array[CARRIED, OTHER:] += dropped[1:]
        marks = self.array[:MARKS]
        marks[marks[:, BLOCKS] <= start] = 0
        self.history = 0

    def drop_anchor(self) -> None:
        self.array[ANCHOR] = 0

    def keep_slots(self, slots: list[int]) -> None:
        """Renumber these slots from `OTHER + 1` on, and pool the rest in `OTHER`."""
        kept = np.zeros((ROWS, OTHER + 1 + len(slots)))
        width = OTHER + 1 + len(slots)
        kept[:, :width] = self.array[:, [*range(OTHER + 1), *slots]]
        kept[:, OTHER] += self.array[:, OTHER:].sum(axis=1) - kept[:, OTHER:].sum(axis=1)
        bursts = self.bursts.array[:, :, [*range(OTHER + 1), *slots]].copy()
        self.last_slot = (
            OTHER + 1 + slots.index(self.last_slot) if self.last_slot in slots else OTHER
        )
        self._use(kept)
        self.bursts.use(bursts)
        self.width = self.bursts.width = width

    def state(self) -> dict[str, Any]:
        rows = self.array[:, : self.width].astype(np.int64).tolist()
        live = [row >= NOW or rows[row][BLOCKS] > 0 for row in range(ROWS)]
        return {
            "rows": [rows[row] if live[row] else None for row in range(ROWS)],
            "times": [
                self.times[row] if live[row] and row != self.untimed else None
                for row in range(MARKS)
            ],
            "history": self.history,
            "position": self.position,
            "filled": self.filled,
            "last_slot": self.last_slot,
            "bursts": self.bursts.state(),
        }

    def load(self, state: dict[str, Any], labels: int) -> None:
        """Fill this new timeline from a `state` that may be damaged."""
        counts = _checked_rows(state, OTHER + 1 + labels)
        self._use(counts)
        self.width = self.bursts.width = counts.shape[1]
        self.bursts.load(state["bursts"])
        self.times, self.last_slot = list(state["times"]), state["last_slot"]
        self.history, self.position, self.filled = (
            state["history"],
            state["position"],
            state["filled"],
        )
        for row in range(MARKS):
            if self.table[row, BLOCKS] and self.table[row, POSITION] == self.position:
                self.untimed = row


def _checked_rows(state: dict[str, Any], width: int) -> Any:
    rows = state["rows"]
    if len(rows) != ROWS or None in rows[NOW:] or len(state["times"]) != MARKS:
        raise ValueError("the timeline has the wrong number of marks")
    counts = np.array([[0] * width if row is None else row for row in rows])
    if counts.shape != (ROWS, width) or counts.dtype.kind != "i" or abs(counts).max() >= 2**53:
        raise ValueError("the timeline does not have a whole count for each label")
    position, filled, history = [
        checked_count(k, state[k]) for k in ("position", "filled", "history")
    ]
    used = counts[[row for row in range(NOW + 1) if rows[row] is not None]]
    used = used[used[:, BLOCKS].argsort(kind="stable")]
    steps = np.diff(used, axis=0, prepend=0)
    sizes = used[:, OTHER:].sum(axis=1)
    ends = np.append(used[: len(used) - 1, POSITION], position)
    fits = (
        filled < BLOCK
        and used[len(used) - 1, POSITION] + filled <= position
        and (steps >= 0).all()
        and (steps[1:, POSITION] >= BLOCK * steps[1:, BLOCKS]).all()
        and len(set((sizes - ends).tolist())) == 1
        and (used[: len(used) - 1, BLOCKS] > 0).all()
        and (sizes[: len(used) - 1] >= max(1, history)).all()
        and history <= sizes.max()
        and (counts[ANCHOR] >= 0).all()
        and (counts[ANCHOR, OTHER:].any() or not counts[ANCHOR, BLOCKS])
        and (counts[NOW, OTHER:] + counts[CARRIED, OTHER:] >= 0).all()
    )
    if not fits:
        raise ValueError("the timeline's counts contradict each other")
    return counts.astype(np.float64)

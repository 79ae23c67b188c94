"""A resolved row that has to wait: in a batch, in a window, or for a doubted clock."""

from streamgain._counts.counts import Entry
from streamgain._history.clock import Moment


class Arrival:
    """A resolved row. Its entry is None if it has no label or no weight."""

    def __init__(self) -> None:
        self.entry: Entry = None
        self.weight, self.moment = 0.0, (0.0, 0.0)


def arrival(entry: Entry, weight: float, moment: Moment) -> Arrival:
    row = Arrival.__new__(Arrival)  # spares boxing the numbers for `__init__`
    row.entry, row.weight, row.moment = entry, weight, moment
    return row

"""The old rows of reopened buckets, the only ones that may lie outside their bucket's range."""


class Stray:
    """So much weight, counted in the bucket that starts at `least`, may lie as far as `reach`."""

    def __init__(self, least: float, reach: float, weight: float) -> None:
        self.least, self.reach, self.weight = least, reach, weight


class Strays:
    """At most one group for each bucket."""

    def __init__(self) -> None:
        self.groups: list[Stray] = []
        self.ever = False  # whether a revert may ever have taken a row from the wrong bucket

    def note(self, least: float, reach: float, weight: float) -> None:
        self.ever = True
        for group in self.groups:
            if group.least == least:
                group.reach, group.weight = max(reach, group.reach), weight + group.weight
                break
        else:
            self.groups.append(Stray(least, reach, weight))

    def reach(self, least: float, greatest: float) -> float:
        """The greatest value that the rows of a bucket with this range may have."""
        for group in self.groups:
            if group.least == least:
                return max(greatest, group.reach)
        return greatest

    def drop(self, least: float) -> None:
        self.groups = [group for group in self.groups if group.least != least]

    def homes(self, value: float) -> list[float]:
        """Where strays of this value may be counted, nearest first."""
        homes = [group.least for group in self.groups if group.least <= value <= group.reach]
        return sorted(homes, reverse=True) if len(homes) > 1 else homes

    def stretch(self, value: float, below: float, reach: float) -> None:
        """A row of this value has left the bucket at `below`, whose rows go up to `reach`.

        It may really have been a stray further down, which then stands in for one of those.
        """
        for group in self.groups:
            if group.least < below and value <= group.reach < reach:
                group.reach = reach

    def fade(self, factor: float, floor: float) -> None:
        for group in self.groups:
            group.weight *= factor
        self.groups = [group for group in self.groups if group.weight > floor]

    def state(self) -> list[list[float]]:
        return sorted([[group.least, group.reach, group.weight] for group in self.groups])

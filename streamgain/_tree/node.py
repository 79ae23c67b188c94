# cython: nonecheck=False
"""One node of a tree: a ranker says when it splits, and a monitor when it has gone stale."""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from streamgain._scores.splits import branch_of
    from streamgain._tree.predictor import Predictor

from streamgain._monitor.monitor import LabelMonitor
from streamgain._scores.decision import SplitDecision
from streamgain._trackers.ranker import FeatureRanker
from streamgain._tree.inputs import MOST_CATEGORIES

PATIENCE = 10.0  # in Brier score. Ranking is most of the cost, and a leaf that is right needs none
MAX_BINS = 512
WATCHED_DEPTH = 3  # a change further down is too small a part to be worth a monitor
FALSE_ALARM_EVERY = 100_000  # a false one costs only the time of a rival's trial
SAVED = ["ranker", "rows", "next_check", "next_measure", "ranker_bytes", "last_row", "loss"]
SAVED += ["patience", "split", "monitor", "lead", "trial_rows"]


class Node:
    """A leaf until it has a `split`. It makes a child when a row first takes that branch.

    Rankers know each class by its number.
    """

    def __init__(self, predictor: Predictor, depth: int) -> None:
        self.predictor, self.depth = predictor, depth
        self.ranker: FeatureRanker | None = None  # while it may split
        self.rows = self.next_check = self.next_measure = self.ranker_bytes = 0  # of the ranker
        self.last_row = 0  # of the tree, that came this way
        self.loss = 0.0  # lately, as a leaf
        self.patience = 0.0  # the loss still to come before it starts ranking
        self.split: SplitDecision | None = None
        self.children: dict[Any, Node] = {}
        self.monitor: LabelMonitor | None = None  # of right and wrong predictions under it
        self.rival: Node | None = None
        self.lead, self.trial_rows = 0.0, 0  # of the rival

    def branch(self, x: dict[Any, Any]) -> Any:
        """`split.branch_of`, without its Python frame."""
        return branch_of(x.get(self.feature), self.numeric, self.threshold)

    def child(self, x: dict[Any, Any]) -> "Node | None":
        return None if self.split is None else self.children.get(self.branch(x))

    def is_above(self, max_depth: int | None) -> bool:
        return max_depth is None or self.depth < max_depth

    def is_watched(self) -> bool:
        return self.depth < WATCHED_DEPTH

    def start_ranking(self, nominal: frozenset[Any], max_depth: int | None) -> None:
        if self.is_above(max_depth):
            # Two trends that line up predict well for a while, so a tree may as well split on them.
            self.ranker = FeatureRanker(nominal, MAX_BINS, MOST_CATEGORIES, independent=True)
            self.rows = self.next_check = self.next_measure = self.ranker_bytes = 0

    def rank(self, x: Any, truth: int, weight: float, grace_period: int, delta: float) -> None:
        """Count a row in the ranker, and split if some feature now beats chance."""
        assert self.ranker is not None
        self.ranker.update(x, truth, weight)
        self.rows += 1
        if self.rows >= max(self.next_check, grace_period):
            # Evidence grows with the rows, so a large leaf loses little by checking less often.
            self.next_check = self.rows + max(grace_period, self.rows // 2)
            decision = self.ranker.check_split(delta)
            if decision.should_split:
                self.divide(decision)

    def divide(self, split: SplitDecision) -> None:
        self.split, self.ranker = split, None
        self.feature, self.numeric, self.threshold = split.feature, split.numeric, split.threshold

    def measure_ranker(self) -> int:
        """Return how many bytes it has gained since the last call."""
        before = self.ranker_bytes
        self.ranker_bytes = 0 if self.ranker is None else self.ranker._bytes()
        self.next_measure = self.rows + self.rows // 8 + min(self.rows, 8)
        return self.ranker_bytes - before

    def split_bytes(self) -> int:
        branches = () if self.split is None else self.split.branches.values()
        return sum([300 + 60 * len(counts) for counts in branches])

    def sprout(self, x: dict[Any, Any], classes: int) -> "Node":
        """Make the child for a row. It starts from the counts that the split saw in its branch."""
        assert self.split is not None
        branch, counts = self.branch(x), np.zeros(classes)
        for number, weight in self.split.branches.get(branch, {}).items():
            counts[number] = weight
        child = self.children[branch] = Node(self.predictor.offspring(counts), self.depth + 1)
        child.patience = PATIENCE
        return child

    def has_gone_stale(self, wrong: bool) -> bool:
        """Take note of a prediction, and return whether errors have just been found to rise."""
        if self.monitor is None:
            self.monitor = LabelMonitor(FALSE_ALARM_EVERY)
        self.monitor.update(1 if wrong else 0)
        if not self.monitor.drift_detected:
            return False
        change: Any = self.monitor.last_change
        return bool(change.after.get(1, 0) > change.before.get(1, 0))

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the nodes under it, which would nest too deep: the tree saves the links."""
        return Node, (self.predictor, self.depth), {name: getattr(self, name) for name in SAVED}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["split"] is not None:
            self.divide(state["split"])
        for name, value in state.items():
            setattr(self, name, value)


def nodes_under(root: Node, rivals: bool) -> list[Node]:
    """Each parent comes before its children."""
    nodes = [root]
    for node in nodes:
        nodes += node.children.values()
        if rivals and node.rival is not None:
            nodes.append(node.rival)
    return nodes

"""Keep a tree within `max_size`, by estimates of what its parts take.

Nodes may fill half of it, or a little more for a rival. The rest is for the rankers of the leaves
that have lately predicted worst; the other leaves go on learning, but do not split.
"""

from streamgain._tree.node import Node, nodes_under
from streamgain._tree.predictor import OWN_INPUTS

# Shares of the whole.
INPUTS, NODES, NODES_AND_RIVALS, AFTER_REVIEW, BEFORE_REVIEW = 0.25, 0.5, 0.65, 0.8, 0.9
NODE_BYTES, MONITOR_BYTES, INPUT_BYTES = 2000, 6000, 150


class Budget:
    """Its figures hold until the inputs or classes outgrow `cells`."""

    def __init__(self, limit: float, inputs: int, classes: int) -> None:
        self.limit = limit
        row = 8 * (classes + 5)  # of a linear model
        per_input = INPUT_BYTES + 2 * row  # the root and its rival each have a shared one
        self.most_inputs = max(16, int(limit * INPUTS / per_input))
        inputs += inputs // 4 + 16
        self.cells = inputs * (classes + 5)
        self.per_node = NODE_BYTES + row * min(inputs, OWN_INPUTS)
        self.nodes, self.rankers = float(per_input * inputs), 0.0

    def size_of(self, node: Node) -> int:
        return self.per_node + MONITOR_BYTES * node.is_watched() + node.split_bytes()

    def has_room(self, for_rival: bool) -> bool:
        return self.nodes < self.limit * (NODES_AND_RIVALS if for_rival else NODES)

    def is_overdrawn(self) -> bool:
        return self.nodes + self.rankers > self.limit * BEFORE_REVIEW and self.rankers > 0

    def review(self, root: Node, max_depth: int | None) -> list[Node]:
        """Drop what does not fit, and return the leaves that have room for a ranker again."""
        self.nodes += sum(map(self.size_of, nodes_under(root, True)))
        self._prune(root)
        settled = set(nodes_under(root, False))
        leaves = [node for node in nodes_under(root, True) if not (node.split or node.patience > 0)]
        leaves.sort(key=lambda leaf: (leaf in settled, -leaf.loss))
        sizes = [leaf.ranker_bytes for leaf in leaves if leaf.ranker is not None]
        typical, waking = sum(sizes) / max(1, len(sizes)), []
        for leaf in leaves:
            leaf.loss /= 2
            size = max(leaf.ranker_bytes, typical) if leaf.ranker is None else leaf.ranker_bytes
            may_split = self.has_room(leaf not in settled) and leaf.is_above(max_depth)
            if may_split and self.nodes + self.rankers + size <= self.limit * AFTER_REVIEW:
                self.rankers += size
                waking += [leaf] if leaf.ranker is None else []
            else:
                leaf.ranker = None
                leaf.ranker_bytes //= 2  # so that even a large one gets another turn
        self.rankers = sum(leaf.ranker_bytes for leaf in leaves if leaf.ranker is not None)
        return waking

    def _prune(self, root: Node) -> None:
        """New classes and features make every node larger. The lightest go first."""
        if self.nodes > self.limit * AFTER_REVIEW:
            nodes = nodes_under(root, True)
            links = [(node, key) for node in reversed(nodes) for key in node.children]
            links.sort(key=lambda link: sum(link[0].children[link[1]].predictor.counts))
            freed: set[Node] = set()
            for parent, key in links:
                if self.nodes > self.limit * NODES:
                    gone = set(nodes_under(parent.children.pop(key), True)) - freed
                    self.nodes -= sum(map(self.size_of, gone))
                    freed |= gone

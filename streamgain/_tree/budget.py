"""Keep a tree within `max_size`, by estimates of what its parts take.

Nodes may fill half of it, or a little more for a rival. The rest is for the rankers of the leaves
that have lately predicted worst; the other leaves go on learning, but do not split.
"""

from streamgain._tree.node import Node, nodes_under
from streamgain._tree.predictor import OWN_INPUTS
from streamgain._tree.pruning import cut_lightest

# Shares of the whole.
INPUTS, NODES, NODES_AND_RIVALS, AFTER_REVIEW, BEFORE_REVIEW = 0.3, 0.5, 0.65, 0.8, 0.9
NODE_BYTES, MONITOR_BYTES, INPUT_BYTES = 2000, 6000, 150


def most_inputs(limit: float, classes: int) -> int:
    """The root and its rival must each have room for a shared linear model."""
    return max(16, int(limit * INPUTS / (INPUT_BYTES + 2 * _input_bytes(classes))))


def _input_bytes(classes: int) -> int:
    return 8 * (classes + classes // 8 + 5)


class Budget:
    """The bytes in `nodes` and in `rankers`. It allows for growth up to `inputs` and `classes`."""

    def __init__(self, limit: float, root: Node, inputs: int, classes: int) -> None:
        self.limit, self.inputs, self.classes = limit, inputs, classes
        self.per_node = NODE_BYTES + _input_bytes(classes) * min(inputs, OWN_INPUTS)
        self.per_shared = _input_bytes(classes) * inputs
        nodes = nodes_under(root, True)
        shared = {node.predictor.shared for node in nodes}
        self.nodes = INPUT_BYTES * inputs + self.per_shared * (len(shared) + (root.rival is None))
        self.nodes += sum(map(self.size_of, nodes))
        self.rankers = 0

    def size_of(self, node: Node) -> int:
        return self.per_node + MONITOR_BYTES * node.is_watched() + node.split_bytes()

    def has_room(self, for_rival: bool) -> bool:
        return self.nodes < self.limit * (NODES_AND_RIVALS if for_rival else NODES)

    def admits_rival(self, fork: Node) -> bool:
        """Set aside the room for one, if there is any. There always is for the root's."""
        size = self.size_of(fork) + self.per_shared * (fork.depth > 0)
        admitted = not fork.depth or self.nodes + size < self.limit * NODES_AND_RIVALS
        self.nodes += size * admitted
        return admitted

    def is_overdrawn(self) -> bool:
        return self.nodes + self.rankers > self.limit * BEFORE_REVIEW and self.rankers > 0

    def prune(self, root: Node) -> None:
        """New classes and features make every node larger, so some may have to go."""
        for node in cut_lightest(root) if self.nodes > self.limit * AFTER_REVIEW else ():
            self.nodes -= self.size_of(node)
            if self.nodes <= self.limit * NODES:
                break

    def share_rankers(self, root: Node, max_depth: int | None) -> list[Node]:
        """Drop the rankers that do not fit, and return the leaves that have room for a new one."""
        settled = set(nodes_under(root, False))
        leaves = [node for node in nodes_under(root, True) if not (node.split or node.patience > 0)]
        leaves.sort(key=lambda leaf: (leaf in settled, -leaf.loss))
        sizes = [leaf.ranker_bytes for leaf in leaves if leaf.ranker is not None]
        typical, room = sum(sizes) / max(1, len(sizes)), self.limit * AFTER_REVIEW - self.nodes
        waking = []
        for leaf in leaves:
            leaf.loss /= 2
            size = max(leaf.ranker_bytes, typical) if leaf.ranker is None else leaf.ranker_bytes
            if size <= room and self.has_room(leaf not in settled) and leaf.is_above(max_depth):
                room -= size
                waking += [leaf] if leaf.ranker is None else []
            else:
                leaf.ranker = None
                leaf.ranker_bytes //= 2  # so that even a large one gets another turn
        self.rankers = sum(leaf.ranker_bytes for leaf in leaves if leaf.ranker is not None)
        return waking

"""Parts of a tree that are no longer worth their time or memory."""

from collections.abc import Iterator

from streamgain._tree.node import Node, nodes_under

TALL = 16  # levels under a fork, from which it may be passed over
IDLE_ROWS = 5000


def without_idle_forks(root: Node, rows: int) -> Node:
    """Pass over tall forks that now send every row one way, and return the new root.

    A timestamp makes a chain of those, which every row would have to walk.
    """
    heights: dict[Node, int] = {}
    heirs: dict[Node, Node] = {}
    for node in reversed(nodes_under(root, False)):
        node.children = {key: heirs.get(child, child) for key, child in node.children.items()}
        heights[node] = 1 + max(map(heights.__getitem__, node.children.values()), default=0)
        busy = [child for child in node.children.values() if child.last_row > rows - IDLE_ROWS]
        if len(busy) == 1 and heights[busy[0]] >= TALL:
            heirs[node] = busy[0]
    return heirs.get(root, root)


def limit_depth(root: Node, max_depth: int | None) -> None:
    """Give every node its depth, and make leaves of those at the limit."""
    root.depth = 0
    for node in nodes_under(root, True):
        if not node.is_above(max_depth):
            node.split, node.children = None, {}
        if not node.is_watched():
            node.monitor = node.rival = None
        for child in node.children.values():
            child.depth = node.depth + 1
        if node.rival is not None:
            node.rival.depth = node.depth


def cut_lightest(root: Node) -> Iterator[Node]:
    """Cut off one child after another, and yield each node that goes."""
    links = [(node, key) for node in reversed(nodes_under(root, True)) for key in node.children]
    links.sort(key=lambda link: sum(link[0].children[link[1]].predictor.counts))
    gone: set[Node] = set()
    for parent, key in links:
        if parent not in gone:
            nodes = nodes_under(parent.children.pop(key), True)
            gone.update(nodes)
            yield from nodes

"""A tree in words, and as a Graphviz picture."""

from colorsys import hsv_to_rgb
from typing import Any

from streamgain._scalars import shown
from streamgain._tree.node import Node, nodes_under


def condition(node: Node, branch: Any) -> str:
    """What sends a row down one branch of a fork, without the feature's name."""
    assert node.split is not None
    if branch is None:
        return "is missing"
    if not node.split.numeric:
        return f"= {shown(branch)}"
    threshold = node.split.threshold
    if threshold is None:
        return "has a value"
    value = f"{threshold:.6g}" if isinstance(threshold, float) else threshold
    return f"{'≤' if branch == 'left' else '>'} {value}"


def explain(root: Node, x: dict[Any, Any], chances: dict[Any, float]) -> str:
    lines, node = [], root
    while node.split is not None:
        step, child = f"{name_of(node)} {condition(node, node.branch(x))}", node.child(x)
        if child is None:
            lines.append(f"{step}, a branch with no leaf yet")
            break
        lines.append(step)
        node = child
    ordered = sorted(chances, key=chances.__getitem__, reverse=True)
    lines.append(f"Class {shown(ordered[0])}:")
    lines += [f"\tP({shown(label)}) = {chances[label]:.3f}" for label in ordered]
    return "\n".join(lines) + "\n"


def name_of(fork: Node) -> str:
    assert fork.split is not None
    name = fork.split.feature
    return name if isinstance(name, str) and name.isprintable() else repr(name)


def draw(root: Node, labels: list[Any], max_depth: int | None) -> Any:
    """Each node has the hue of its commonest class, and is paler the less common that is."""
    try:
        import graphviz
    except ImportError as error:
        raise ImportError('draw needs the extra: pip install "streamgain[draw]"') from error
    dot = graphviz.Digraph(node_attr={"shape": "box", "style": "filled", "fontsize": "11"})
    nodes = [n for n in nodes_under(root, False) if max_depth is None or n.depth <= max_depth]
    names = {node: str(number) for number, node in enumerate(nodes)}
    for node in nodes if labels else ():
        counts = list(node.predictor.counts) or [0.0]
        top = counts.index(max(counts))
        share = counts[top] / (sum(counts) or 1)
        title = name_of(node) if node.split else f"Class {shown(labels[top])}: {share:.0%}"
        lines = map(graphviz.escape, (title, f"samples: {sum(counts):.0f}"))
        colour = hsv_to_rgb((0.07 + top / len(labels)) % 1, 0.6 * share**2, 1.0)
        fill = "#" + bytes(round(255 * part) for part in colour).hex()
        dot.node(names[node], graphviz.nohtml("\\n".join(lines)), fillcolor=fill)
        for branch, child in node.children.items():
            if child in names:
                dot.edge(names[node], names[child], graphviz.escape(condition(node, branch)))
    return dot

"""An online decision tree for river that splits only when the evidence beats chance."""

from collections import Counter

from river import base, datasets, evaluate, metrics

import streamgain as sg


class Node:
    """A leaf while `split` is None. `votes` start from the branch that made the node."""

    def __init__(self, nominal, votes=None):
        # A split on two trends costs a tree little, and a sorted table needs them.
        self.ranker = sg.FeatureRanker(nominal, independent=True)
        self.votes = Counter(votes)
        self.rows = 0
        self.next_check = 0
        self.split = None
        self.children = {}


class EvidenceTree(base.Classifier):
    """A Hoeffding-style tree on `FeatureRanker.check_split`, with majority leaves.

    Parameters
    ----------
    delta
        The chance that a leaf ever splits on noise.
    grace_period
        The fewest rows between two checks of a leaf.
    nominal
        The names of features whose numbers are categories.
    """

    def __init__(self, delta=1e-7, grace_period=50, nominal=None):
        self.delta = delta
        self.grace_period = grace_period
        self.nominal = nominal
        self.root = Node(nominal)
        self.classes = {}

    @property
    def _multiclass(self):
        return True

    def learn_one(self, x, y, w=1.0):
        self.classes[y] = None
        node = self.root
        while node.split is not None:
            branch = node.split.branch_of(x)
            if branch not in node.children:
                node.children[branch] = Node(self.nominal)
            node = node.children[branch]
        node.ranker.update(x, y, w)
        node.votes[y] += w
        node.rows += 1
        if node.rows >= max(node.next_check, self.grace_period):
            self._check(node)

    def _check(self, leaf):
        # Evidence grows with the rows, so a large leaf loses little by checking less often.
        leaf.next_check = leaf.rows + max(self.grace_period, leaf.rows // 20)
        decision = leaf.ranker.check_split(self.delta)
        if decision.should_split:
            leaf.split, leaf.ranker = decision, None
            for branch, votes in decision.branches.items():
                leaf.children[branch] = Node(self.nominal, votes)

    def predict_proba_one(self, x):
        node = self.root
        while node.split is not None and node.split.branch_of(x) in node.children:
            node = node.children[node.split.branch_of(x)]
        total = node.votes.total()
        return {y: node.votes[y] / total for y in self.classes} if total else {}

    def describe(self, node=None, depth=0):
        """The tree as indented lines of text."""
        node = node or self.root
        if node.split is None:
            return [f"{'  ' * depth}predict {max(node.votes, key=node.votes.get, default=None)}"]
        lines = [f"{'  ' * depth}{node.split.reason}"]
        for child in node.children.values():
            lines += self.describe(child, depth + 1)
        return lines


if __name__ == "__main__":
    tree = EvidenceTree()
    print(evaluate.progressive_val_score(datasets.Phishing(), tree, metrics.Accuracy()))
    print("\n".join(tree.describe()))

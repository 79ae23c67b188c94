# cython: nonecheck=False
"""An online decision tree: grow where the evidence beats chance, regrow where errors rise."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import cython

if not cython.compiled:
    from streamgain._counts.by_feature import as_row
    from streamgain._scalars import checked_weight, is_missing
    from streamgain._state.guarded import Guarded
    from streamgain._tree.inputs import Inputs
    from streamgain._tree.linear import latest_share
    from streamgain._tree.node import Node, nodes_under
    from streamgain._tree.predictor import Classes, first_predictor

from streamgain._tree.budget import Budget, most_inputs
from streamgain._tree.pruning import limit_depth, without_idle_forks

WINNING_LEAD = 10.0  # in Brier score, over any stretch of a rival's trial
TRIAL_ROWS = 3000


class Tree(Guarded):
    """When a node's errors rise, a new tree grows beside it on its rows, as its *rival*.

    The rival takes the node's place once it predicts clearly better, or else is dropped.
    """

    delta: float
    grace_period: int
    max_depth: int | None
    max_size: float

    def _plant(self, nominal: frozenset[Any]) -> None:
        self._inputs, self._classes = Inputs(nominal), Classes([])
        self._root = Node(first_predictor(), 0)
        self._mean_weight = self._mean_square = 0.0
        self._ranked_row: Any = None  # these four are of the row being learned
        self._truth, self._weight, self._say = 0, 1.0, 1.0
        self._review()

    def learn_one(self, x: Mapping[Any, Any], y: Hashable, w: float = 1.0) -> None:
        """Learn from a row of weight `w`. A missing label is skipped."""
        row, weight = as_row(x), checked_weight(w)
        if is_missing(y) or not weight:
            return
        self._acquire()
        try:
            classes = self._classes.with_label(y)
            self._ranked_row = self._inputs.learn(row, x, self._most_inputs)
            self._classes, self._truth = classes, classes.numbers[y]
            self._take_weight(weight)
            self._watch(row, self._teach(self._root, row, False))
            grown = self._inputs.size > self._inputs_allowed or self._truth >= self._classes_allowed
            crowded = self._inputs.size >= self._most_inputs and self._inputs.rows % 100 == 0
            if grown or crowded or self._inputs.rows >= self._next_review:
                self._review()
        finally:
            self._ranked_row = None
            self._release()

    def _take_weight(self, weight: float) -> None:
        """`_weight` is 1 for a mean row. `_say` is 1 for those that hold most of the weight."""
        share = latest_share(self._inputs.rows)
        self._mean_weight += (weight - self._mean_weight) * share
        self._mean_square += (weight * weight - self._mean_square) * share
        self._weight = max(weight / self._mean_weight, 1e-100)
        self._say = weight * self._mean_weight / self._mean_square

    def _teach(self, node: Node, x: dict[Any, Any], is_rival: bool) -> tuple[bool, float]:
        """Take the row down from a node. Return whether it was predicted wrong, and the loss."""
        while node.split is not None:
            child = node.child(x)
            if child is None:
                if not self._budget.has_room(is_rival):
                    break
                child = node.sprout(x, len(self._classes.labels))
                self._budget.nodes += self._budget.size_of(child)
            node.predictor.count(self._truth, self._weight)
            node, child.last_row = child, self._inputs.rows
        wrong, loss = node.predictor.learn(self._inputs, self._classes, self._truth, self._weight)
        node.predictor.count(self._truth, self._weight)
        loss *= self._say
        node.loss += loss
        if node.patience > 0:
            node.patience -= loss
            if node.patience <= 0:
                node.start_ranking(self._inputs.nominal, self.max_depth)
        if node.ranker is not None:
            node.rank(self._ranked_row, self._truth, self._weight, self.grace_period, self.delta)
            if node.ranker is None or node.rows >= node.next_measure:
                self._measure(node)
        return wrong, loss

    def _measure(self, node: Node) -> None:
        self._budget.rankers += node.measure_ranker()
        if node.split is not None:
            self._budget.nodes += node.split_bytes()
        if self._budget.is_overdrawn():
            self._next_review = 0

    def _watch(self, x: dict[Any, Any], outcome: tuple[bool, float]) -> None:
        """Tell the forks on the row's path how it went, down to the first that has a rival."""
        parent: Node | None = None
        node: Node | None = self._root
        while node is not None and node.is_watched():
            if node.split is None and parent is not None:
                break
            if node.has_gone_stale(outcome[0]) and self._budget.admits_rival(node):
                node.rival = Node(first_predictor(), node.depth)
                node.rival.start_ranking(self._inputs.nominal, self.max_depth)
                node.lead, node.trial_rows = 0.0, 0
            if node.rival is not None:
                node.lead = max(0.0, node.lead + outcome[1] - self._teach(node.rival, x, True)[1])
                node.trial_rows += 1
                if node.lead > WINNING_LEAD:
                    self._replace(parent, x, node.rival)
                elif node.trial_rows > TRIAL_ROWS:
                    node.rival, self._next_review = None, 0
                break
            parent, node = node, node.child(x)

    def _replace(self, parent: Node | None, x: dict[Any, Any], rival: Node) -> None:
        if parent is None:
            self._root = rival
        else:
            parent.children[parent.branch(x)] = rival
        rival.last_row, self._next_review = self._inputs.rows, 0

    def _review(self) -> None:
        """Share out the memory anew. It walks the tree, so a large one does it less often."""
        self._root = without_idle_forks(self._root, self._inputs.rows)
        limit_depth(self._root, self.max_depth)
        limit, classes = self.max_size * 2**20, len(self._classes.labels) * 9 // 8 + 1
        most = most_inputs(limit, classes)
        if self._inputs.size >= most:
            self._keep_inputs(most * 2 // 3)
        budget = Budget(limit, self._root, min(self._inputs.size * 5 // 4 + 16, most + 1), classes)
        budget.prune(self._root)
        for leaf in budget.share_rankers(self._root, self.max_depth):
            leaf.start_ranking(self._inputs.nominal, self.max_depth)
        self._adopt(budget)
        self._next_review = self._inputs.rows + 10_000 + 50 * len(nodes_under(self._root, True))

    def _keep_inputs(self, count: int) -> None:
        places, linears = self._inputs.keep_commonest(count), set[Any]()
        for node in nodes_under(self._root, True):
            linears |= {node.predictor.shared, node.predictor.own}
        for linear in linears:
            linear.renumber(places)

    def _adopt(self, budget: Budget) -> None:
        self._budget, self._most_inputs = budget, most_inputs(budget.limit, budget.classes)
        self._inputs_allowed, self._classes_allowed = budget.inputs, budget.classes

    def _score(self, x: Mapping[Any, Any]) -> None:
        row, node = as_row(x), self._root
        self._inputs.read(row)
        while (child := node.child(row)) is not None:
            node = child
        node.predictor.score(self._inputs, self._classes)

    def predict_one(self, x: Mapping[Any, Any], **kwargs: Any) -> Any:
        """The likeliest class, or None before any row is learned."""
        self._acquire()
        try:
            self._score(x)
            return self._classes.labels[self._classes.best()] if self._classes.labels else None
        finally:
            self._release()

    def predict_proba_one(self, x: Mapping[Any, Any], **kwargs: Any) -> dict[Any, float]:
        """The chance of each class seen so far."""
        self._acquire()
        try:
            self._score(x)
            return self._classes.chances()
        finally:
            self._release()

    def _check_rows(self, rows: Iterable[Any], labels: list[Any], weights: list[float]) -> None:
        """Raise if `learn_one` would refuse any of these in turn. Changes nothing."""
        with self._lock:
            classes, news = self._classes, Inputs(self._inputs.nominal)
            for x, y, weight in zip(rows, labels, weights, strict=True):
                row = as_row(x)
                if weight and not is_missing(y):
                    classes = classes.with_label(y)
                    self._inputs.read(row)
                    if self._inputs.has_news:
                        unknown = {k: v for k, v in row.items() if k not in self._inputs.kinds}
                        news.learn(unknown, x, self._most_inputs)

    def _growth(self) -> dict[str, Any]:
        """All that has been learned. The links are a flat list, so that depth is no limit."""
        with self._lock:
            links = [(node, node.children, node.rival) for node in nodes_under(self._root, True)]
            return {
                "links": links,
                "inputs": self._inputs,
                "classes": self._classes,
                "budget": self._budget,
                "numbers": (self._mean_weight, self._mean_square, self._next_review),
            }

    def _restore(self, growth: dict[str, Any]) -> None:
        for node, children, rival in growth["links"]:
            node.children, node.rival = children, rival
        self._root = growth["links"][0][0]
        self._inputs, self._classes = growth["inputs"], growth["classes"]
        self._mean_weight, self._mean_square, self._next_review = growth["numbers"]
        self._adopt(growth["budget"])

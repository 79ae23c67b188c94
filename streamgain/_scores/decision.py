"""The two rules for whether to split, and on what."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf, log, log2, sqrt
from typing import Any

from streamgain._scalars import checked_number
from streamgain._scores.candidates import Candidates
from streamgain._scores.ranking import place
from streamgain._scores.splits import Split, branch_of

ROUNDING_NOISE = 1e-12


@dataclass(frozen=True)
class SplitDecision:
    """Whether to split, and the leading candidate either way.

    Attributes
    ----------
    should_split
        Also the decision's truth value.
    feature, threshold, gain
        The candidate; `feature` is None if nothing has any gain. The gain is in bits.
    branches
        `{branch: {label: weight}}`. The keys are a nominal feature's values, or "left" and
        "right" for a numeric one, and None for the rows in which it is missing.
    reason
        The decision in words and numbers.
    numeric
        Whether the feature is a numeric one.
    """

    should_split: bool
    feature: Any
    threshold: Any
    gain: float
    branches: dict[Any, dict[Any, float]]
    reason: str
    numeric: bool = False

    def __bool__(self) -> bool:
        return self.should_split

    def branch_of(self, x: Mapping[Any, Any]) -> Any:
        """The branch that a row takes. For a value not seen so far, `branches` lacks it."""
        return branch_of(x.get(self.feature), self.numeric, self.threshold)


def evidence_needed(candidates: Candidates, delta: float) -> float:
    return log(max(1, candidates.n_features) * _shares(candidates)) - log(
        checked_number("delta", delta, 0, 1)
    )


def _shares(candidates: Candidates) -> int:
    """Under forgetting the k-th span gets one in k (k + 1) of delta, which adds up to all of it."""
    return max(1, candidates.span * (candidates.span + 1))


def by_evidence(candidates: Candidates, delta: float, min_gain: float) -> SplitDecision:
    needed = evidence_needed(candidates, delta)
    min_gain = checked_number("min_gain", min_gain, 0, inf, closed=True)
    spans = f" x {_shares(candidates)} for turnover {candidates.span}" if candidates.span else ""
    bar = f"{needed:.2f} = ln({candidates.n_features} features{spans} / delta {delta:g})"
    split, evidence = _most_evidence(candidates, 0.0)
    if split is None:
        return _no_candidate(candidates)
    if evidence < needed:
        why = f"has evidence {evidence:.2f}, short of {bar}"
        if candidates.may_be_dependent():
            other, plain = _most_evidence(candidates, min_gain, independent=True)
            if other is not None and plain >= needed:
                split, evidence = other, candidates.evidence(other)
                why = (
                    f"has evidence {evidence:.2f}, short of {bar}, only because it and the label "
                    "both come in runs or trends. If the rows are a random sample that has been "
                    f"sorted, independent=True gives {plain:.2f}"
                )
        return _decide(False, candidates, split, why)
    if min_gain and (adjusted := candidates.adjusted_gain(split)) < min_gain:
        other, evidence = _most_evidence(candidates, min_gain)
        if other is None or evidence < needed:
            why = (
                f"beats chance, but its adjusted gain {adjusted:.4g} is under min_gain {min_gain:g}"
            )
            return _decide(False, candidates, split, why)
        split = other
    why = f"has evidence {evidence:.2f}, at least {bar}"
    if candidates.may_be_dependent():
        other, _ = _most_evidence(candidates, min_gain, independent=True)
        if other is not None and other.name != split.name:
            why += (
                f". With independent=True {other.name!r} would lead, but it comes in runs or trends"
            )
    return _decide(True, candidates, split, why)


def _most_evidence(
    candidates: Candidates, min_gain: float, independent: bool = False
) -> tuple[Split | None, float]:
    best, most = None, -inf

    def may_win(gain: float) -> bool:
        return candidates.most_evidence(gain) >= most

    for split in candidates.by_promise(may_win):
        ceiling = candidates.most_evidence(split.gain) - split.toll
        if split.gain <= ROUNDING_NOISE or ceiling < most:
            continue
        if min_gain and candidates.adjusted_gain(split) < min_gain:
            continue
        evidence = candidates.evidence(split, independent)
        if best is None or place(evidence, split) < place(most, best):
            best, most = split, evidence
    return best, most


def by_hoeffding_bound(candidates: Candidates, delta: float, tau: float) -> SplitDecision:
    delta = checked_number("delta", delta, 0, 1)
    tau = checked_number("tau", tau, 0, inf, closed=True)
    leaders: list[Split] = []

    def may_lead(gain: float) -> bool:
        return len(leaders) < 2 or gain + 1e-9 >= leaders[1].gain

    for split in candidates.by_promise(may_lead):
        leaders.append(split)
        leaders = sorted(leaders, key=lambda split: place(split.gain, split))[:2]
    if not leaders or leaders[0].gain <= ROUNDING_NOISE:
        return _no_candidate(candidates)
    bound = log2(max(candidates.n_labels, 2)) * sqrt(-log(delta) / (2 * candidates.rows))
    lead = leaders[0].gain - (leaders[1].gain if len(leaders) == 2 else 0.0)
    margin = "more than" if lead > bound else "within"
    why = f"leads by {lead:.4g} bit, {margin} the bound {bound:.4g}"
    if lead <= bound < tau:
        why += f", which is under tau {tau:g}"
    return _decide(lead > bound or bound < tau, candidates, leaders[0], why)


def _decide(should_split: bool, candidates: Candidates, split: Split, why: str) -> SplitDecision:
    test = repr(split.name) + ("" if split.threshold is None else f" <= {split.threshold}")
    verdict = "split" if should_split else "wait"
    return SplitDecision(
        should_split,
        split.name,
        split.threshold,
        split.gain,
        candidates.branches(split),
        f"{verdict}: {test} (gain {split.gain:.4g} bit on {candidates.rows:.0f} rows) {why}",
        split.numeric,
    )


def _no_candidate(candidates: Candidates) -> SplitDecision:
    reason = f"wait: no feature has any gain on {candidates.rows:.0f} rows"
    return SplitDecision(False, None, None, 0.0, {}, reason)

"""Features in order of merit."""

from typing import Any, Literal, NamedTuple, get_args

from streamgain._scalars import checked_count
from streamgain._scores.candidates import Candidates
from streamgain._scores.ratios import gain_ratio
from streamgain._scores.splits import Split

Score = Literal["adjusted_gain", "gain", "gain_ratio", "evidence"]
NO_BETTER_THAN_CHANCE = 1e-6


class FeatureScore(NamedTuple):
    """One feature's scores. All are None for a feature with more than `max_categories` values."""

    feature: Any
    gain: float | None
    adjusted_gain: float | None
    gain_ratio: float | None
    evidence: float | None
    threshold: Any
    """The best single cut: values up to it go left. None for a nominal feature, or with no cut."""
    n_values: int | None
    """Distinct values, or buckets of them. Missing counts as one."""
    thresholds: list[Any]
    """Every cut behind the scores, in order."""


def rank(
    candidates: Candidates, by: Score, max_cuts: int | None, independent: bool
) -> list[FeatureScore]:
    if by not in get_args(Score):
        raise ValueError(f"by must be one of {', '.join(get_args(Score))}; got {by!r}")
    ranked = []
    most = 0 if max_cuts is None else checked_count("max_cuts", max_cuts, 1)
    for split, single in candidates.splits(most):
        scores = _scores(candidates, split, single, independent)
        merit = getattr(scores, by)
        if by in ("adjusted_gain", "evidence") and merit <= NO_BETTER_THAN_CHANCE:
            merit = 0.0
        ranked.append((place(merit, split), scores))
    ranked.sort(key=lambda entry: entry[0])
    return [scores for _, scores in ranked] + [
        FeatureScore(name, None, None, None, None, None, None, [])
        for name in sorted(candidates.overflowed(), key=repr)
    ]


def _scores(candidates: Candidates, split: Split, single: Split, independent: bool) -> FeatureScore:
    ratio = gain_ratio((split.gain, split.branch_entropy, split.label_entropy), lambda: split)
    # Enough cuts fit any trend to any runs, and the allowance is for one.
    doubtful = split is not single and not independent and candidates.moves_slowly(split)
    scores = split.gain, candidates.adjusted_gain(split), ratio
    evidence = candidates.evidence(single if doubtful else split, independent)
    return FeatureScore(
        split.name, *scores, evidence, split.threshold, split.n_values, split.thresholds
    )


def place(merit: float, split: Split) -> tuple[float, int, int, str]:
    """Sorts the best first. Ties go to the simpler split, then by name, never by rounding noise."""
    return -float(f"{round(merit, 12):.11e}"), split.n_branches, split.n_values, repr(split.name)

"""How a table's gain compares with chance. docs/mathematics.md derives both scores."""

from typing import Any

import cython

if not cython.compiled:
    from math import exp, floor, lgamma, log

    from streamgain._scores.contingency import Contingency

LN2 = 0.6931471805599453
CONCENTRATIONS = (1.0, 4.0, 16.0, 64.0, 256.0, 1024.0, 4096.0)
# Past this variance, three moments give the hypergeometric sum to within 1e-10 bit a table.
LARGE_VARIANCE = 2000.0


def adjusted_gain(table: Contingency) -> float:
    """The gain less its expectation under shuffled labels, in bits."""
    if not table.can_gain:
        return 0.0
    total = table.total.weight()
    rows = floor(table.total.effective_rows() + 0.5) + 0.0
    # Branches of one size share a term, and so do classes.
    branch_shares: dict[float, float] = {}
    for branch in table.branch_totals():
        size = min(rows, floor(branch.effective_rows() + 0.5))
        branch_shares[size] = branch_shares.get(size, 0.0) + branch.weight() / total
    classes: dict[float, float] = {}
    for label in table.label_totals():
        # Weights can make a class's size fractional: it then counts partly as each neighbour.
        exact_size = min(rows, label.weight() * (rows / total))
        size = floor(exact_size)
        classes[size] = classes.get(size, 0.0) + (1 - (exact_size - size))
        if exact_size > size:
            classes[size + 1] = classes.get(size + 1, 0.0) + (exact_size - size)
    expected = 0.0
    for size, share in branch_shares.items():
        for class_size, number in classes.items():
            expected += share * number * _expected_surprise(size, class_size, rows)
    return expected / LN2 - (table.label_entropy - table.gain)


def _expected_surprise(drawn: float, marked: float, rows: float) -> float:
    """The mean of -q ln q, for q the marked share of the rows drawn without replacement."""
    if drawn < 2 or marked == 0 or marked == rows:
        return 0.0
    mean = drawn * marked / rows
    variance = mean * (1 - marked / rows) * (rows - drawn) / (rows - 1)
    if variance > LARGE_VARIANCE or drawn == rows:
        skew = (1 - 2 * marked / rows) * (1 - 2 * drawn / rows)
        spread = variance / mean
        excess = spread / 2 + spread * (spread / 4 - skew / 6) / mean
        return (mean * log(drawn / mean) - excess) / drawn
    # Walk out from the middle by the ratio of neighbouring chances, until they vanish.
    unmarked_left = rows - marked - drawn
    middle = max(floor(mean), -unmarked_left)
    chances = surprise = 0.0
    hits, chance = middle, 1.0
    while chance > 1e-17:
        chances += chance
        surprise += chance * hits * log(drawn / hits) if hits else 0.0
        chance *= (marked - hits) * (drawn - hits) / ((hits + 1) * (unmarked_left + hits + 1))
        hits += 1
    hits, chance = middle, 1.0
    while True:
        chance *= hits * (unmarked_left + hits) / ((marked - hits + 1) * (drawn - hits + 1))
        hits -= 1
        if chance <= 1e-17:
            return surprise / chances / drawn
        chances += chance
        surprise += chance * hits * log(drawn / hits) if hits else 0.0


def evidence(table: Contingency, allowance: float = 1.0) -> float:
    """ln E against "the label is independent of the branch", with so many rows worth one."""
    if not table.can_gain:
        return 0.0
    scale = row_scale(table) / allowance
    columns, branches = table.weights_by_label(), table.branch_weights()
    logs = [_log_e_value(columns, branches, scale, prior) for prior in CONCENTRATIONS]
    return log_mean_exp(logs)


def row_scale(table: Contingency) -> float:
    """What turns weights into rows such that no class or branch claims more than it has."""
    scale = table.total.effective_rows() / table.total.weight()
    for cell in table.label_totals() + table.branch_totals():
        scale = min(scale, cell.effective_rows() / cell.weight())
    return scale


def _log_e_value(columns: list[Any], branches: list[Any], scale: float, prior: float) -> float:
    """ln E for one concentration of the branches' class shares around the overall ones."""
    total = result = 0.0
    at_prior = lgamma(prior)
    for weight in branches:
        total += weight * scale
        result += at_prior - lgamma(prior + weight * scale)
    slopes = 0.0
    for column in columns:
        size = sum(column) * scale
        share = size / total
        centre = prior * share
        lgamma_centre, digamma_centre = lgamma(centre), _digamma(centre)
        slope = size
        for weight in column:
            result += lgamma(centre + weight * scale) - lgamma_centre
            slope -= centre * (_digamma(centre + weight * scale) - digamma_centre)
        result -= size * log(share)
        if slope > 0:
            result -= slope * log(slope / share)
            slopes += slope
    return result + (slopes * log(slopes) if slopes > 0 else 0.0)


def _digamma(x: float) -> float:
    """To 1e-15. SciPy's would cost more to call, and to import, than a whole check."""
    result = 0.0
    while 0 < x < 12:
        result -= 1 / x
        x += 1
    u = 1 / (x * x)
    series = 1 / 12 - u * (
        1 / 120 - u * (1 / 252 - u * (1 / 240 - u * (1 / 132 - u * 691 / 32760)))
    )
    return result + log(x) - 0.5 / x - u * series


def log_mean_exp(logs: list[float]) -> float:
    largest = max(logs)
    total = 0.0
    for value in logs:
        total += exp(value - largest)
    return largest + log(total / len(logs))

"""A column of weights: checked, and summed by group."""

from typing import Any

import cython
import numpy as np

if not cython.compiled:
    from streamgain._cell import Cell
    from streamgain._scalars import checked_weight, is_weight


def checked_weights(values: Any) -> Any:
    """A list or a float array of weights as an array, or raise at the first bad one."""
    if type(values) is list:
        items = values
        result = np.empty(len(items))
        checked: Any = result.data
        for row in range(len(result)):
            checked[row] = checked_weight(items[row])
        return result
    values = np.require(values, np.float64, "A")
    weights = values.data
    for row in range(len(weights)):
        if not is_weight(weights[row]):
            checked_weight(weights[row])
    return values


def amounts_by_code(codes: Any, size: int, weights: Any) -> list[Cell]:
    """The summed weights of the rows of each code. The codes are those of `number_keys`."""
    amounts = [Cell() for _ in range(size)]
    scratch = Cell()
    for row in range(min(len(codes), len(weights))):
        if weights[row] > 0:
            amount = amounts[codes[row]]
            amount.add(scratch.one_row(weights[row], False), 1)
    return amounts

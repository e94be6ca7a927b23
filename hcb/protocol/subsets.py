"""Actions that are distinct items: their interface, and reading one that a user gives."""

from operator import length_hint
from typing import Any

import numpy as np

from hcb.errors import InputError
from hcb.maths.arrays import Ints, distinct_below
from hcb.protocol.inputs import integer, integers
from hcb.protocol.interface import Interface, Slot


def set_interface(family: str, noun: str, items: int, k: int, feedback: Slot) -> Interface:
    return Interface(
        family,
        Slot((integer("k", k, 1, items),), int, 0, items - 1),
        feedback,
        lambda context, action: distinct_below(action, items),
        f"a list of {k} distinct {noun} below {items}",
    )


def read_set(given: Any, items: int) -> Ints:
    """Distinct indices below `items`: any number of them, or none."""
    if isinstance(given, set | frozenset | range):
        given = list(given)
    if isinstance(given, list | tuple | np.ndarray) and length_hint(given, 1) == 0:
        return np.zeros(0, np.int64)
    chosen = integers("action", given, 1, high=items - 1).copy()
    if (place := first_repeat(chosen)) is not None:
        raise InputError(f"action[{place}] = {chosen[place]} repeats an earlier entry")
    return chosen


def first_repeat(values: Ints) -> int | None:
    first: dict[int, int] = {}
    return next((i for i, value in enumerate(values.tolist()) if first.setdefault(value, i) != i), None)

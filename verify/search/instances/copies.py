"""Copy the arguments that a claim could change, so that every call gets the instance as it was drawn."""

import copy
from random import Random
from typing import Any

import numpy as np

import hcb

MUTABLE = (list, dict, set, tuple, bytearray, np.ndarray, Random, np.random.Generator)
_SCALARS = {bool, int, float, str, type(None), np.float64}


def is_frozen(value: Any) -> bool:
    return type(value) in _SCALARS or (
        isinstance(value, hcb.Problem) and type(value).__module__[:4] == "hcb."
    )


def copied(value: Any) -> Any:
    """As `copy.deepcopy`, which is slow on what instances mostly hold."""
    if type(value) is np.ndarray and value.dtype != object:
        return value.copy("K")
    if type(value) in (list, tuple):
        return type(value)(value if _SCALARS.issuperset(map(type, value)) else map(copied, value))
    if type(value) is dict:
        return {key: copied(item) for key, item in value.items()}
    return value if is_frozen(value) else copy.deepcopy(value)


def has_state(value: Any) -> bool:
    """Whether it is an object of the user's that a call could change. A copy would lose its identity."""
    if not hasattr(value, "__dict__") or isinstance(value, MUTABLE) or callable(value):
        return False
    return not getattr(getattr(value, "__dataclass_params__", None), "frozen", False)

"""The twin of a claim that computes with 200 digits."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

import hcb
from verify.claims.comparison import Comparison, Details, Relation, compared
from verify.search.rounding.precise.library import Float, Library, raised
from verify.search.rounding.precise.numbers import (
    LARGEST_ARRAY,
    Real,
    Whole,
    arithmetic,
    real,
    to_float,
    wide,
    widened,
)
from verify.search.twins import Twin, Unsupported, home_of

_LONGEST_LOOP = 5_000
_FLOAT_TYPES = (float, np.float64, np.float32, np.float16, np.longdouble)


class PreciseTwin(Twin):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        arithmetic.names = self.names
        self.builtins |= {
            "float": Float,
            "range": _range,
            "len": lambda items: Whole(len(items)),
            "type": _refuse,  # Code that asks would take another branch.
        }

    def data(self, value: Any) -> Any:
        return raised(value)

    def container(self, value: Any) -> Any:
        if len(value) <= LARGEST_ARRAY:
            return super().container(value)
        arithmetic.leaked = True
        return value

    def foreign(self, value: Any) -> Any:
        if isinstance(value, type):
            return Float if value in _FLOAT_TYPES else value
        package = home_of(value).partition(".")[0]
        if package in ("hcb", "verify", "sympy") and not isinstance(value, hcb.Problem):
            return _refuse if callable(value) else value  # A simulation would only be played again in floats.
        if callable(value) or package in ("numpy", "scipy", "hcb"):
            return value if isinstance(value, np.dtype | np.generic) else Library(value)
        arithmetic.leaked = True
        return value

    def compared(
        self, relation: Relation, a: Any, b: Any, atol: float, rtol: float, details: Details
    ) -> Comparison:
        """Sides beyond the range of floats are both divided by a power of 10."""
        atol, rtol, note = to_float(real(atol)), to_float(real(rtol)), {}

        def as_floats(*pair: Any) -> Any:
            if not any(type(side) is Real for side in pair):
                return pair
            size = max((abs(x) for x in map(widened, pair) if wide.isfinite(x)), default=0)
            if size > 1e300 or (0 < size < 1e-300 and not atol):
                power = int(wide.log10(size)) - (100 if atol > 1e-9 else 0)  # So that atol stays negligible.
                shown = f"10^{power}" if math.log10(abs(power)) < 20 else "a power of 10"
                note["Both sides are shown divided by"] = shown
                return tuple(to_float(widened(side) / wide.mpf(10) ** power) for side in pair)
            return tuple(to_float(side) if type(side) is Real else side for side in pair)

        sides = [side if isinstance(side, np.ndarray) else np.array(side, object) for side in (a, b)]
        arithmetic.leaked |= any(side.dtype.kind == "f" for side in sides)
        left, right = np.frompyfunc(as_floats, 2, 2)(*sides)
        return compared(relation, left, right, atol, rtol, note)


def _range(*ends: int) -> list[Whole]:
    if len(steps := range(*ends)) > _LONGEST_LOOP:
        raise Unsupported
    arithmetic.spend(len(steps))
    return [*map(Whole, steps)]


def _refuse(*_: Any, **__: Any) -> None:
    raise Unsupported

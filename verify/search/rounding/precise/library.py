"""Where a run with 200 digits calls code that is not the claim's own, such as NumPy or SciPy."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from verify.search.rounding.precise.functions import precise_version
from verify.search.rounding.precise.numbers import (
    Real,
    Whole,
    arithmetic,
    entered,
    lifted,
    real,
    to_float,
)
from verify.search.twins import home_of, rebuilt

# NumPy functions that round nothing, when they make floats.
_EXACT = {"array", "asarray", "zeros", "ones", "full", "empty", "eye", "identity", "tri", "where", "diag"}


class _Floating(type):
    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, float | Real)


class Float(metaclass=_Floating):
    """In place of float and NumPy's float types. As a dtype, NumPy takes it for `object`."""

    def __new__(cls, value: Any = 0.0) -> Any:
        return (
            lifted(np.asarray(value))
            if np.ndim(value)
            else real(float(value) if isinstance(value, str) else np.asarray(value).item())
        )


def raised(value: Any, inexact: bool = False, by_norm: bool = False) -> Any:
    """What a library returned, with more digits.

    An `inexact` float is moved by a few last bits, so that a failure that hangs on those differs between the
    two runs. Linear algebra is accurate only `by_norm`: to the last bits of an array's largest entry.
    """
    floor = float(abs(value).max(initial=0)) if by_norm and isinstance(value, np.ndarray) else 0.0
    is_narrow = isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f" and value.itemsize < 8
    last_bit = float(np.finfo(value.dtype).eps) if is_narrow else 2.0**-52

    def number(x: Any) -> Any:
        arithmetic.leaked |= inexact
        if not (inexact and math.isfinite(x)):
            return entered(float(x), last_bit)
        arithmetic.spend(4)
        return real(x) + real(
            max(abs(x), floor) * last_bit * arithmetic.direction * arithmetic.random.randint(1, 8)
        )

    if isinstance(value, float | np.floating):
        return number(value)
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return Whole(value) if type(value) is int or isinstance(value, np.integer) else value
    if isinstance(value, np.ndarray) and value.dtype.kind in ("fiu" if arithmetic.integer_arrays else "f"):
        arithmetic.lifted_integers |= value.dtype.kind != "f"
        return lifted(value, number if value.dtype.kind == "f" else Whole)
    if isinstance(value, list | tuple):
        return rebuilt(value, [raised(item, inexact, by_norm) for item in value])
    return value


def lowered(value: Any, convert: Callable[[Any], float]) -> Any:
    if isinstance(value, Library):
        return value._wrapped
    if isinstance(value, Real | Whole):
        return convert(value) if isinstance(value, Real) else int(value)
    if isinstance(value, np.ndarray) and value.dtype == object:
        return np.array(lowered(value.tolist(), convert))
    if isinstance(value, dict):
        return {key: lowered(item, convert) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return rebuilt(value, [lowered(item, convert) for item in value])
    return float if value is Float else value


class Library:
    """A library's function or object. A call keeps its digits where it can, and otherwise goes by floats."""

    def __init__(self, wrapped: Any, is_random: bool = False) -> None:
        self._wrapped, self._is_random = wrapped, is_random or home_of(wrapped).startswith("numpy.random")

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        function = self._wrapped
        if precise := precise_version(function):
            try:
                return precise(*arguments, **keywords)
            except TypeError:
                pass
        elif home_of(function).startswith("numpy") and not self._is_random:
            try:
                inexact = getattr(function, "__name__", "").removesuffix("_like") not in _EXACT
                return raised(function(*arguments, **keywords), inexact)
            except (TypeError, AttributeError, ValueError):
                pass
        convert = to_float if self._is_random else float  # A draw enters as any rounded float does.
        result = function(*lowered(arguments, convert), **lowered(keywords, convert))
        if isinstance(result, np.random.Generator | np.random.RandomState) or hasattr(result, "cdf"):
            return Library(result)
        return raised(result, not self._is_random, by_norm="linalg" in home_of(function))

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._wrapped, name)
        return Library(value, self._is_random) if callable(value) else raised(value)

    def __getitem__(self, key: Any) -> Any:
        return raised(self._wrapped[key])

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._wrapped)

"""Where a run with 200 digits calls code that is not the claim's own: NumPy, SciPy, and our comparisons."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from verify.claims.comparison import Comparison
from verify.search.rounding.functions import precise_version
from verify.search.rounding.numbers import (
    Real,
    Whole,
    lifted,
    nearest_float,
    real,
    run,
    to_float,
    wide,
    widened,
)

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

    def number(x: Any) -> Any:
        run.leaked |= inexact
        if not (inexact and math.isfinite(x)):
            return real(x)
        run.spend(4)
        return real(x) + real(max(abs(x), floor)) * (run.direction * run.random.randint(1, 8)) / 2**52

    if isinstance(value, float | np.floating):
        return number(value)
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return Whole(value) if type(value) is int or isinstance(value, np.integer) else value
    if isinstance(value, np.ndarray) and value.dtype.kind in ("fiu" if run.integer_arrays else "f"):
        run.lifted_integers |= value.dtype.kind != "f"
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


def rebuilt(like: Any, items: list[Any]) -> Any:
    return like._make(items) if hasattr(like, "_make") else type(like)(items)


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
        convert = nearest_float if self._is_random else float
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


def home_of(value: Any) -> str:
    """The module that a function, a method or an object comes from."""
    owner = getattr(value, "__self__", None)
    home = getattr(value, "__module__", None) or type(value if owner is None else owner).__module__
    if isinstance(value, np.ufunc) and getattr(np, value.__name__, None) is not value:
        return "scipy"
    return str(home)


def comparing(compare: Callable[..., Comparison]) -> Callable[..., Comparison]:
    """`at_most` and its like. Sides beyond the range of floats are both divided by a power of 10."""

    def precisely(a: Any, b: Any, *, atol: Any = 1e-12, rtol: Any = 1e-9, details: Any = None) -> Comparison:
        atol, rtol, note = to_float(real(atol)), to_float(real(rtol)), {}

        def as_floats(*pair: Any) -> Any:
            if not any(type(side) is Real for side in pair):
                return pair
            size = max((abs(x) for x in map(widened, pair) if wide.isfinite(x)), default=0)
            if size > 1e300 or (0 < size < 1e-300 and not atol):
                power = int(wide.log10(size)) - (100 if atol > 1e-9 else 0)  # So that atol stays negligible.
                note["Both sides are shown divided by"] = (
                    f"10^{power}" if math.log10(abs(power)) < 20 else "a power of 10"
                )
                pair = tuple(widened(side) / wide.mpf(10) ** power for side in pair)
                return tuple(map(to_float, pair))
            return tuple(to_float(side) if type(side) is Real else side for side in pair)

        a, b = (side if isinstance(side, np.ndarray) else np.array(side, object) for side in (a, b))
        return compare(*np.frompyfunc(as_floats, 2, 2)(a, b), atol=atol, rtol=rtol, details=note)

    return precisely

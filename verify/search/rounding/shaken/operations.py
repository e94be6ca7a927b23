"""One call of NumPy, SciPy or another library, on plain numbers, with its result shaken.

What counts as inexact depends on the function, so the tables below sort them by name.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hcb.maths.arrays import Floats
from verify.search.rounding.shaken.tremor import bits, is_short, sum_error, tremor


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


EXACT = _names(
    "maximum minimum fmax fmin absolute fabs negative positive sign clip copysign conjugate heaviside "
    "remainder fmod floor_divide divmod modf frexp ldexp nextafter spacing rint"
)
STEPS = _names("floor ceil trunc")
_ORDERS = _names("less less_equal equal not_equal greater_equal greater")
_CHOICES = _names("argmax argmin argsort argpartition simulate")
_PRODUCTS = _names("multiply divide square reciprocal")
# NumPy's functions that add or multiply many numbers. Its others, but for ufuncs, only move numbers about.
_TOTALS = _names(
    "sum nansum mean nanmean average var nanvar std nanstd cumsum nancumsum cumulative_sum prod nanprod "
    "cumprod dot vdot vecdot matmul matvec vecmat inner outer tensordot einsum kron cross trace convolve "
    "correlate cov corrcoef trapezoid trapz interp polyval polyfit roots linspace logspace geomspace arange "
    "diff gradient bincount median quantile percentile"
)
_PAIRWISE, _PAIRWISE_TERMS = (
    _names("sum mean var std"),
    32,
)  # They add a vector by halves, so they err little.
_MAY_WRAP = _TOTALS | _names("add subtract multiply power square negative")
_NARROW_FLOATS = (np.dtype("float32"), np.dtype("float16"))
_LONGEST_LOOP = 10**7  # A larger integer that a library is given is taken for a seed, and not for a count.
_COUNTS_UP_TO = 2**16  # A whole float up to this may be a count, which its function needs whole.
_CALL_WORK, _CELLS_PER_WORK = 30, 50


class LibraryCall(NamedTuple):
    function: Callable[..., Any]
    name: str
    home: str  # The module of the function.
    arguments: Sequence[Any]
    keywords: Mapping[str, Any]
    by_element: bool = False  # Whether it is a ufunc that is called, and does not reduce.

    @property
    def is_numpy(self) -> bool:
        """Whether it is one of NumPy's simple functions, of which the tables above tell all."""
        return self.home.startswith("numpy") and not self.is_linear_algebra and not self.is_random

    @property
    def is_linear_algebra(self) -> bool:
        return "linalg" in self.home or "fft" in self.home

    @property
    def is_random(self) -> bool:
        return self.home.startswith("numpy.random")

    @property
    def operands(self) -> list[Floats]:
        arrays = (_as_array(value) for value in self.arguments)
        return [array.astype(float, copy=False) for array in arrays if array.dtype.kind in "biuf"]

    @property
    def terms(self) -> int:
        """How many numbers one entry of its result may rest on."""
        if self.name in _PAIRWISE and all(operand.ndim < 2 for operand in self.operands):
            return _PAIRWISE_TERMS
        sizes = [operand.size for operand in self.operands]
        given = () if self.is_numpy else (*self.arguments, *self.keywords.values())
        counts = [value for value in given if type(value) is int and value <= _LONGEST_LOOP]
        return max(1, *sizes, *counts, 1)


def result_of(call: LibraryCall) -> Any:
    """With room for what would not fit its type, and with the floats moved that are not exact."""
    tremor.decided |= call.name in _CHOICES
    if call.is_numpy:
        call = _with_room(call)
    elif not call.is_random and not call.home.startswith(("hcb", "math")):
        call = call._replace(arguments=[_stirred(x, call.is_linear_algebra) for x in call.arguments])
    if call.by_element and call.name in STEPS:
        call = call._replace(arguments=[snapped(call.arguments[0]), *call.arguments[1:]])
    if call.by_element and call.name in _ORDERS:
        call = call._replace(arguments=_tied(*call.arguments))
    result = call.function(*call.arguments, **call.keywords)
    cells = result.size if type(result) is np.ndarray else 1
    tremor.spend(_CALL_WORK + cells // _CELLS_PER_WORK)
    if call.name in _MAY_WRAP and _is_data(result) and np.asarray(result).dtype.kind in "iu":
        result = _unwrapped(call, result)
    return each_array(result, lambda floats: _shaken(call, floats))


def each_array(value: Any, change: Callable[[Floats], Floats]) -> Any:
    """The value, with `change` made to each float and each array of floats, in 64 bits."""
    if isinstance(value, tuple):
        items = [each_array(item, change) for item in value]
        return value._make(items) if hasattr(value, "_make") else tuple(items)
    if not _is_data(value) or (array := np.asarray(value)).dtype.kind != "f" or not array.size:
        return value
    if array.dtype in _NARROW_FLOATS:
        tremor.widened = True
        coarse = np.spacing(array) * np.where(abs(array * 1024) % 1 > 0, tremor.direction, 0)
        array = array.astype(float) + coarse
    changed = change(array.astype(float, copy=False))
    return changed if type(value) is np.ndarray else float(changed)


def as_given(xs: Floats) -> Floats:
    """Floats that come from outside the claim. Any but a short one may have been rounded there."""
    return tremor.all_moved(xs, bits(xs), ~is_short(xs) & (np.round(xs, 6) != xs))


def accumulated(xs: Floats, terms: int, inexact: NDArray[np.bool_]) -> Floats:
    moved = tremor.all_moved(xs, bits(xs), inexact)
    return np.where(inexact, moved * (1 + tremor.drift(xs, terms)), xs)


def snapped(x: Any) -> Any:
    """A move must not carry a number across a step."""
    if np.asarray(x).dtype.kind != "f":
        return x
    nearest = np.rint(x)
    return np.where(abs(x - nearest) <= np.minimum(tremor.tie * abs(nearest), 0.01), nearest, x)[()]


def is_narrow(dtype: object) -> bool:
    if not isinstance(dtype, str | type | np.dtype):
        return False
    try:
        return np.dtype(dtype) in _NARROW_FLOATS
    except (TypeError, ValueError, SyntaxError):
        return False


def _shaken(call: LibraryCall, xs: Floats) -> Floats:
    if call.is_random:
        return as_given(xs)
    if call.name in EXACT or call.name in STEPS:
        return xs
    if call.by_element:
        return _by_element(call, xs)
    if call.is_numpy and call.name not in _TOTALS:
        return xs
    saturates = call.home.startswith("scipy") and not call.is_linear_algebra  # As a cdf does, at 1.
    inexact = ~is_short(xs) | (saturates & (abs(xs) == 1))
    moved = accumulated(xs, max(call.terms, xs.size), inexact)
    if call.is_linear_algebra and call.name.startswith(("eig", "svd")) and xs.ndim == 1:
        moved = moved + tremor.drift(xs, 16) * abs(xs).max()  # They are accurate only beside the largest.
    if call.name == "det":
        return tremor.in_range(moved, np.asarray(True))
    if "prod" in call.name:
        return tremor.in_range(moved, _all_of(call, xs, lambda x: np.isfinite(x) & (x != 0)))
    suspect = _all_of(call, xs, _is_ordinary) if saturates else np.isinf(xs) & _all_of(call, xs, np.isfinite)
    return tremor.in_range(moved, suspect)


def _by_element(call: LibraryCall, xs: Floats) -> Floats:
    operands = call.operands
    if call.name in ("add", "subtract") and len(operands) == 2:
        error = np.asarray(sum_error(operands[0], operands[1] if call.name == "add" else -operands[1]))
        moved = tremor.all_moved(xs, bits(xs) ^ bits(abs(error)), error != 0)
        return tremor.in_range(moved, np.isinf(xs) & _all_of(call, xs, np.isfinite))
    if call.name in _PRODUCTS or not operands:
        moved = tremor.all_moved(xs, bits(xs), ~is_short(xs))
    else:  # Two arguments may round to one result, so it is they that set the move.
        moved = tremor.all_moved(xs, bits(xs) ^ (bits(operands[0]) << np.uint64(1)), operands[0] != 0)
    if np.isfinite(xs).all() and xs.all():
        return moved
    return tremor.in_range(moved, _all_of(call, xs, _is_ordinary))


def _is_ordinary(xs: Floats) -> NDArray[np.bool_]:
    """At 0, 1 and infinity a function may truly be 0 or infinite."""
    return np.asarray(np.isfinite(xs) & (xs != 0) & (abs(xs) != 1))


def _all_of(
    call: LibraryCall, result: Floats, test: Callable[[Floats], NDArray[np.bool_]]
) -> NDArray[np.bool_]:
    """Where every operand that an entry of the result rests on passes the test."""
    passes = np.ones(result.shape, bool)
    for operand in call.operands:
        is_aligned = call.by_element or (operand.shape == result.shape and "cum" not in call.name)
        passes = passes & (test(operand) if is_aligned else test(operand).all())
    return passes


def _with_room(call: LibraryCall) -> LibraryCall:
    """float64 wherever a narrower float is asked for."""
    if not any(map(is_narrow, (*call.arguments, *call.keywords.values()))):
        return call
    tremor.widened = True
    return call._replace(
        arguments=[float if is_narrow(value) else value for value in call.arguments],
        keywords={key: float if is_narrow(value) else value for key, value in call.keywords.items()},
    )


def _unwrapped(call: LibraryCall, result: Any) -> Any:
    """The same call in floats, if its integers wrapped around."""
    arguments = [_as_array(x).astype(float) if _is_integer_array(x) else x for x in call.arguments]
    if not any(map(_is_integer_array, call.arguments)):
        arguments = [float(arguments[0]), *arguments[1:]] if call.by_element else arguments
    keywords = {key: value for key, value in call.keywords.items() if key != "dtype"}
    try:
        in_floats = call.function(*arguments, **keywords)
    except (TypeError, ValueError):  # It takes only integers, as bincount does.
        return result
    largest = float(np.max(abs(in_floats), initial=0))
    if (abs(in_floats - result) <= 1e-6 * largest + 1e4 * (result.dtype.itemsize == 8)).all():
        return result
    tremor.widened = True
    return in_floats


def _stirred(value: Any, whole_too: bool) -> Any:
    """An argument of a function that we cannot see into, moved so that the function's own errors change."""
    if whole_too and isinstance(value, np.ndarray | list) and _as_array(value).ndim > 1:
        value = np.asarray(value) * 1.0

    def stir(xs: Floats) -> Floats:
        may_count = (xs == np.rint(xs)) & (abs(xs) <= _COUNTS_UP_TO) & (not whole_too or xs.ndim < 2)
        moved = tremor.all_moved(xs, bits(xs), ~may_count)
        return moved if whole_too or not xs.ndim or is_short(xs).all() else xs  # Else it may be written to.

    return each_array(value, stir)


def _tied(a: Any, b: Any) -> list[Any]:
    kinds = {np.asarray(a).dtype.kind, np.asarray(b).dtype.kind}
    if "f" not in kinds or kinds - set("biuf"):
        return [a, b]
    distance = abs(np.subtract(a, b))
    return [np.where(distance < tremor.tie * np.abs(b), b, a), b]


def _is_data(value: object) -> bool:
    return type(value) is np.ndarray or isinstance(value, float | np.number)


def _is_integer_array(value: object) -> bool:
    return isinstance(value, np.ndarray | list) and _as_array(value).dtype.kind in "iu"


def _as_array(value: object) -> NDArray[Any]:
    """An array of objects, for whatever is no array of numbers."""
    if isinstance(value, np.ndarray | np.generic | int | float | list):
        try:
            return np.asarray(value)
        except ValueError:
            pass
    return np.asarray(None)

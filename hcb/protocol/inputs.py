"""Turn what a user typed into checked numbers and arrays. Errors name the key and the position."""

import math
import reprlib
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hcb.errors import InputError
from hcb.maths.arrays import Floats, Ints

MAX_ENTRIES = 50_000_000
MAX_MAGNITUDE = 1e100  # Squares and sums of such numbers stay finite.
_MAX_WHOLE = 2**53  # Floats hold every whole number up to here.
_REAL, _WHOLE = {int, float, np.float64}, {int, np.int64}
_SAFE = {float, np.float64, np.int64}  # Any of these fits in a float.


def reals(key: str, given: Any, *axes: int, low: float = -math.inf, high: float = math.inf) -> Floats:
    """A read-only, non-empty array of finite numbers in [low, high], whose ndim is one of `axes`."""
    _limit(key, math.prod(_shape(key, given, max(axes))))
    array = np.array(given, dtype=np.float64, order="C")
    if array.ndim not in axes:
        wanted = " or ".join(_nesting(count) for count in axes)
        raise InputError(f"{key} must be {wanted}, not {_nesting(array.ndim)}")
    if array.size == 0:
        raise InputError(f"{key} is empty")
    least, most = array.item(array.argmin()), array.item(array.argmax())  # Far quicker than min and max.
    if not max(low, -MAX_MAGNITUDE) <= least <= most <= min(high, MAX_MAGNITUDE):
        require(key, array, np.isfinite(array), "must be a finite number")
        require(key, array, array >= low, f"must be at least {low:.12g}")
        require(key, array, array <= high, f"must be at most {high:.12g}")
        require(key, array, abs(array) <= MAX_MAGNITUDE, f"must be within {MAX_MAGNITUDE:g} of 0")
    array.setflags(write=False)
    return array


def integers(key: str, given: Any, *axes: int, low: float = 0, high: float = _MAX_WHOLE) -> Ints:
    """As `reals`, for whole numbers. 2.0 counts as 2."""
    low, high = max(low, -_MAX_WHOLE), min(high, _MAX_WHOLE)
    if (
        _is_whole_array(given, axes)
        and low <= given.item(given.argmin()) <= given.item(given.argmax()) <= high
    ):
        whole: Ints = given.astype(np.int64, order="C")
    else:
        array = reals(key, given, *axes, low=low, high=high)
        whole = array.astype(np.int64)
        require(key, array, array == whole, "must be a whole number")
    whole.setflags(write=False)
    return whole


def _is_whole_array(given: Any, axes: tuple[int, ...]) -> bool:
    """Whether only the range of `given` is left to check."""
    return (
        type(given) is np.ndarray
        and given.dtype.kind == "i"
        and given.ndim in axes
        and 0 < given.size <= MAX_ENTRIES
    )


def real(key: str, given: Any, low: float = -math.inf, high: float = math.inf) -> float:
    if type(given) in _REAL and low <= given <= high and abs(given) <= MAX_MAGNITUDE:
        return float(given)
    return float(reals(key, given, 0, low=low, high=high))


def integer(key: str, given: Any, low: int = 0, high: int = _MAX_WHOLE) -> int:
    if type(given) in _WHOLE and low <= given <= high:
        return int(given)
    return int(integers(key, given, 0, low=low, high=high))


def positive(key: str, given: Any, high: float = math.inf) -> float:
    value = real(key, given, 0, high)
    if value == 0:
        raise InputError(f"{key} = 0 must be above 0")
    return value


def switch(key: str, given: Any) -> bool:
    """True or false, or 1 or 0."""
    return bool(given if isinstance(given, bool | np.bool_) else integer(key, given, 0, 1))


def distributions(key: str, given: Any, *axes: int) -> Floats:
    """As `reals`, for probabilities whose last axis sums to 1. Rounding up to 1e-6 is normalised away."""
    array = reals(key, given, *axes, low=0, high=1 + 1e-12)
    sums = array.sum(axis=-1, keepdims=True)
    require(f"the sum of {key}", sums[..., 0], abs(sums[..., 0] - 1) <= 1.0001e-6, "must be 1")
    array = np.where(abs(sums - 1) > 1e-12, array / sums, array)
    array.flags.writeable = False
    return array


def require(key: str, values: NDArray[Any], fine: NDArray[np.bool_], rule: str) -> None:
    """Refuse the first of `values` that is not `fine`."""
    if np.count_nonzero(fine) < fine.size:
        where = np.unravel_index(np.argmin(fine), fine.shape)
        raise InputError(f"{key}{''.join(f'[{i}]' for i in where)} = {values[where]:.12g} {rule}")


def require_size(key: str, size: int, wanted: int, why: str) -> None:
    if size != wanted:
        raise InputError(f"{key} has {size} entries where {wanted} are needed: {why}")


def _limit(key: str, size: int) -> None:
    if size > MAX_ENTRIES:
        raise InputError(f"{key} has {size:,} entries; the limit is {MAX_ENTRIES:,}")


def _shape(key: str, given: Any, depth: int) -> tuple[int, ...]:
    if isinstance(given, np.ndarray):
        if given.dtype.kind in "fiu":
            return tuple(given.shape)
        given = given.tolist()
    if isinstance(given, list | tuple | range):
        if depth == 0:
            raise InputError(f"{key} must be a number, not a list")
        _limit(key, len(given))
        if _SAFE.issuperset(map(type, given)) or all(
            type(x) in _SAFE or (type(x) is int and abs(x) < MAX_MAGNITUDE) for x in given
        ):
            return (len(given),)
        first = _shape(f"{key}[0]", given[0], depth - 1)
        _limit(key, len(given) * math.prod(first))
        for i in range(1, len(given)):
            if (shape := _shape(f"{key}[{i}]", given[i], depth - 1)) != first:
                raise InputError(f"{key}[{i}] has {_size(shape)}, but {key}[0] has {_size(first)}")
        return (len(given), *first)
    if isinstance(given, bool) or not isinstance(given, Real):
        raise InputError(f"{key} = {reprlib.repr(given)} must be a number")
    if isinstance(given, int) and abs(given) > MAX_MAGNITUDE:
        raise InputError(f"{key} must be within {MAX_MAGNITUDE:g} of 0")
    return ()


def _nesting(axes: int) -> str:
    return "a number" if axes == 0 else "a list of " + "lists of " * (axes - 1) + "numbers"


def _size(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape)) + " entries" if shape else "a single number"

"""Stand-ins, for where numba's answer differs from Python's or NumPy's."""

import ctypes
from typing import Any

import numpy as np
from llvmlite import binding as llvm  # type: ignore[import-untyped]
from numba import types

from hcb.jit.classes.guards import WHOLE_LIMIT, Doubt, native

# C's pow under another name. LLVM would turn it into a product or a root, which rounds differently.
llvm.add_symbol("hcb_pow", ctypes.cast(ctypes.CDLL(None).pow, ctypes.c_void_p).value)
_pow = types.ExternalFunction("hcb_pow", types.float64(types.float64, types.float64))


@native
def total(values: Any) -> float:
    """NumPy's pairwise sum of a vector. It rounds differently from a running sum, which can break a tie."""
    return _block_total(values) if len(values) <= 128 else _halves_total(values)


@native
def _halves_total(values: Any) -> float:
    if len(values) <= 128:
        return _block_total(values)
    half = len(values) // 16 * 8
    return _halves_total(values[:half]) + _halves_total(values[half:])


@native
def _block_total(values: Any) -> float:
    size, done, result = len(values), 0, 0.0
    if size >= 8:
        a = b = c = d = e = f = g = h = 0.0
        while done + 8 <= size:
            a, b = a + values[done], b + values[done + 1]
            c, d = c + values[done + 2], d + values[done + 3]
            e, f = e + values[done + 4], f + values[done + 5]
            g, h = g + values[done + 6], h + values[done + 7]
            done += 8
        result = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for i in range(done, size):
        result += values[i]
    return result


@native
def grand_total(values: Any) -> float:
    return total(values.ravel())


@native
def last_totals(values: Any) -> Any:
    """The sums along the last axis."""
    out = np.empty(values.shape[:-1])
    rows, totals = values.reshape(out.size, values.shape[-1]), out.reshape(out.size)
    for i in range(out.size):
        totals[i] = total(rows[i])
    return out


@native
def mean(values: Any) -> float:
    return total(values) / len(values)


@native
def variance(values: Any) -> float:
    deviations = values - mean(values)
    return mean(deviations * deviations)


@native
def deviation(values: Any) -> Any:
    return np.sqrt(variance(values))


@native
def clip(value: Any, low: Any, high: Any) -> Any:
    """numba's takes only arrays."""
    return np.minimum(np.maximum(value, low), high)


@native
def whole_power(base: int, exponent: int) -> int:
    if exponent < 0 or abs(np.float64(base)) ** np.float64(exponent) >= WHOLE_LIMIT:
        raise Doubt("a power of an integer that is no 64-bit integer: write the base as a float")
    result = 1
    for _ in range(exponent if exponent < 64 else 64 + exponent % 2):
        result *= base
    return result


@native
def real_power(base: Any, exponent: Any) -> Any:
    return _pow(np.float64(base), np.float64(exponent))


@native
def rounded(value: float, digits: int, either: bool) -> Any:
    """NumPy's round(value, digits). If `either`, the value may be Python's, which differs near a half."""
    scale = 10.0**digits
    scaled = value * scale
    clear = abs(scaled) < 2.0**40 and abs(abs(scaled - np.rint(scaled)) - 0.5) > 2.0**-50 * abs(scaled)
    exact_half = value * 2.0 ** (digits + 1) % 2 == 1  # Both take the even neighbour.
    if not 0 <= digits <= 15 or (either and np.isfinite(value) and not (clear or exact_half)):
        raise Doubt("a call of round that Python and NumPy may answer differently: write np.round")
    return np.rint(scaled) / scale


@native
def first_largest(keys: Any) -> int:
    """As in Python's max, nothing is larger than NaN, and NaN is larger than nothing."""
    best = _first(keys)
    for i in range(1, len(keys)):
        if keys[i] > keys[best]:
            best = i
    return best


@native
def first_least(keys: Any) -> int:
    best = _first(keys)
    for i in range(1, len(keys)):
        if keys[i] < keys[best]:
            best = i
    return best


@native
def _first(keys: Any) -> int:
    if len(keys) == 0:
        raise Doubt("the max or min of nothing")
    return 0


@native
def largest(items: Any) -> Any:
    return items[first_largest(items)]


@native
def least(items: Any) -> Any:
    return items[first_least(items)]


@native
def same(optional: Any, value: Any) -> Any:
    """numba raises where None is compared."""
    return optional is not None and optional + 0 == value


@native
def different(optional: Any, value: Any) -> bool:
    return not same(optional, value)

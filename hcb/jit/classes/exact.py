"""Stand-ins, for where numba's answer differs from Python's or NumPy's."""

from typing import Any

import numpy as np


def total(values: Any) -> float:
    """NumPy's pairwise sum of a vector. It rounds differently from a running sum, which can break a tie."""
    size, done, result = len(values), 0, 0.0
    if size > 128:
        half = size // 16 * 8
        return total(values[:half]) + total(values[half:])
    if size >= 8:
        a = b = c = d = e = f = g = h = 0.0
        while done + 8 <= size:
            a, b, c, d = a + values[done], b + values[done + 1], c + values[done + 2], d + values[done + 3]
            e, f, g, h = (
                e + values[done + 4],
                f + values[done + 5],
                g + values[done + 6],
                h + values[done + 7],
            )
            done += 8
        result = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for i in range(done, size):
        result += values[i]
    return result


def mean(values: Any) -> float:
    return total(values) / len(values)


def row_totals(values: Any) -> Any:
    out = np.empty(len(values))
    for i in range(len(values)):
        out[i] = total(values[i])
    return out


def norm(vector: Any) -> Any:
    return np.sqrt(vector @ vector)


def clip(value: Any, low: Any, high: Any) -> Any:
    """numba's takes only arrays."""
    return np.minimum(np.maximum(value, low), high)


def whole_power(base: int, exponent: int) -> int:
    """Python would give a float or a longer integer where numba gives a wrong one."""
    if exponent < 0 or abs(float(base)) ** exponent >= 2.0**63:
        raise OverflowError("this power of an integer is not a 64-bit integer: write the base as a float")
    result = 1
    for _ in range(exponent if exponent < 64 else 64 + exponent % 2):
        result *= base
    return result


def real_power(base: Any, exponent: Any) -> Any:
    """numba multiplies out a whole exponent, which rounds differently."""
    return base ** float(exponent)


def largest_by(items: Any, key: Any) -> Any:
    items = list(items)
    return items[np.argmax(np.array([key(item) for item in items]))]


def least_by(items: Any, key: Any) -> Any:
    items = list(items)
    return items[np.argmin(np.array([key(item) for item in items]))]


def same(optional: Any, value: Any) -> Any:
    """numba raises where None is compared."""
    return optional is not None and optional + 0 == value


def different(optional: Any, value: Any) -> bool:
    return not same(optional, value)

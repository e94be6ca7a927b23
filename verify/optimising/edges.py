"""Find where a claim starts to fail, as one number moves away from a counterexample."""

import math
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

Number = TypeVar("Number", int, float)

_MOST_STEPS = 24  # Outward. They reach the largest float.
_DOUBLINGS = 10  # After so many steps, each is ever more times as long as the last.
_PRECISION = 1e-6  # The relative gap at which an edge between floats is left.
_FAR_APART = 16  # Numbers with a larger ratio are halved in logarithm.


class Edge(NamedTuple, Generic[Number]):
    holds_at: Number
    fails_at: Number


def edge(
    fails: Callable[[Number], bool | None], start: Number, end: Number, evaluations: int
) -> Edge[Number] | None:
    """Step from a failing `start` toward `end` until the claim holds, then halve the gap.

    `fails` gives None where it cannot tell, as outside the assumptions. The points are round numbers.

    >>> edge(lambda n: n * n > 50, 100, 0, evaluations=30)
    Edge(holds_at=7, fails_at=8)
    """
    failing, holding = start, None
    for x in _outward(start, end, min(evaluations // 2, _MOST_STEPS)):
        evaluations -= 1
        answer = fails(x)
        if answer is False:
            holding = x
            break
        if answer:
            failing = x
    if holding is None:
        return None

    near = failing  # The claim does not hold here, though it may be outside the assumptions.
    for _ in range(evaluations):
        middle = _between(near, holding)
        if middle is None:
            break
        answer = fails(middle)
        if answer is False:
            holding = middle
        else:
            near = middle
        if answer:
            failing = middle
    return Edge(holding, failing)


def _outward(start: Number, end: Number, count: int) -> list[Number]:
    """Points at distances that grow geometrically, faster once they are large, and end at `end`."""
    last: Number = end if type(end) is int else type(start)(min(max(end, -1e308), 1e308))
    distance, sign = abs(last - start), 1 if last > start else -1
    first = max(1, abs(start) // 16) if type(start) is int else min(abs(start) or 1.0, distance) / 16
    step = type(start)(first)
    points: list[Number] = []
    while 0 < step < distance and len(points) < count - 1:
        points.append(start + sign * step)
        step *= 2 if len(points) < _DOUBLINGS else 4 ** (len(points) - _DOUBLINGS + 1)
    points.append(last)
    return points if distance and count else []


def _between(a: Number, b: Number) -> Number | None:
    """A round number near the middle. None once the two are close enough."""
    low, high = sorted((a, b))
    far_apart = (low > 0 and high > _FAR_APART * low) or (high < 0 and low < _FAR_APART * high)
    if isinstance(a, int) and isinstance(b, int):
        if high - low <= 1:
            return None
        return math.isqrt(a * b) if far_apart and low > 0 else (a + b) // 2
    if high - low <= _PRECISION * max(abs(low), abs(high)):
        return None
    geometric = math.copysign(math.sqrt(abs(low)) * math.sqrt(abs(high)), low)
    middle = geometric if far_apart else low / 2 + high / 2
    roundings = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(x for x in roundings if abs(x - middle) <= min(middle - low, high - middle) / 4)

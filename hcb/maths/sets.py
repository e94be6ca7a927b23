"""The objective over sets of k items that coverage and influence share:

    value(S) = sum over v of weights[v] (1 - product over u in S of (1 - chances[u, v]))

It is monotone and submodular, so greedy reaches 1 - 1/e of its maximum.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints

MAX_SEARCH = 100_000_000  # Multiplications that may go into trying every set.
UNSEEN = -1  # The feedback for an arm that was not triggered.


@jit
def shortfall(best: float, value: float) -> float:
    """The regret. A best set has none, although the order of its items changes the rounding."""
    return best - value if abs(best - value) > 1e-14 * best else 0.0


@jit
def set_value(chances: NDArray[Any], weights: Floats, chosen: Ints) -> float:
    total = 0.0
    for v in range(len(weights)):
        reached = 0.0
        for i in range(len(chosen)):
            reached += (1 - reached) * chances[chosen[i], v]
        total += weights[v] * reached
    return total


class Greedy(NamedTuple):
    weights: Floats
    bonuses: Floats  # One per item.
    left: Floats  # The weight that is still uncovered.
    chosen: Ints


def new_greedy(items: int, weights: Floats, k: int, bonus: float = 0.0) -> Greedy:
    return Greedy(weights, np.full(items, bonus), np.zeros(len(weights)), np.arange(k))


@jit
def greedy(search: Greedy, chances: NDArray[Any]) -> None:
    """Fill `search.chosen`, each time with the item that adds most to value(S) + the sum of its bonuses."""
    weights, bonuses, left, chosen = search
    for v in range(len(left)):
        left[v] = weights[v]
    for i in range(len(chosen)):
        best, largest = 0, -1.0
        for u in range(len(chances)):
            gain = bonuses[u]
            for v in range(len(left)):
                gain += left[v] * chances[u, v]
            if gain > largest and not _among(u, chosen, i):
                best, largest = u, gain
        chosen[i] = best
        if i + 1 < len(chosen):
            for v in range(len(left)):
                left[v] *= 1.0 - chances[best, v]


def searchable(chances: NDArray[Any], k: int) -> bool:
    """Whether every set of k rows can be tried."""
    return bool(math.comb(len(chances), k) * k * chances.shape[1] <= MAX_SEARCH)


def best_value(chances: NDArray[Any], weights: Floats, k: int) -> float:
    """The largest value of k rows, or greedy's where that is not `searchable`."""
    if searchable(chances, k):
        return _search(chances, weights, np.arange(k), np.zeros(len(chances)))
    greedy(search := new_greedy(len(chances), weights, k), chances)
    return set_value(chances, weights, search.chosen)


@jit
def _among(item: int, chosen: Ints, count: int) -> bool:
    for i in range(count):  # noqa: SIM110 (numba cannot compile a generator here)
        if chosen[i] == item:
            return True
    return False


@jit
def _search(chances: NDArray[Any], weights: Floats, chosen: Ints, alone: Floats) -> float:
    """Step `chosen` through all sets of its size in lexicographic order, from range(k).

    No set is worth more than its items `alone`, so many need no closer look.
    """
    best, k = 0.0, len(chosen)
    for u in range(len(chances)):
        for v in range(len(weights)):
            alone[u] += weights[v] * chances[u, v]
    while True:
        ceiling = 0.0
        for i in range(k):
            ceiling += alone[chosen[i]]
        if ceiling > best * (1 - 1e-9):  # The margin is for rounding.
            best = max(best, set_value(chances, weights, chosen))
        i = k - 1
        while i >= 0 and chosen[i] == len(chances) - k + i:
            i -= 1
        if i < 0:
            return best
        chosen[i] += 1
        for j in range(i + 1, k):
            chosen[j] = chosen[j - 1] + 1

"""What a learner has seen of each arm, for outcomes that are numbers, vectors or next states."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints


@jit
class Tally(NamedTuple):
    """Each arm's count N, and the sum and mean of its rewards."""

    counts: Floats
    sums: Floats
    means: Floats
    widths: Floats  # 1 / sqrt(N), zero while unseen

    def observe(self, arm: int, reward: float) -> None:
        self.counts[arm] += 1
        self.sums[arm] += reward
        self.means[arm] = self.sums[arm] / self.counts[arm]
        self.widths[arm] = 1 / math.sqrt(self.counts[arm])


def new_tally(arms: int, unseen_mean: float) -> Tally:
    means = np.empty(arms)
    means.fill(unseen_mean)  # np.full takes as long as fifty rounds.
    return Tally(np.zeros(arms), np.zeros(arms), means, np.zeros(arms))


class Vectors(NamedTuple):
    """Each arm's count N, and the sum and mean of its outcome vectors."""

    counts: Floats  # (arms,)
    sums: Floats  # (arms, dim)
    means: Floats  # (arms, dim), zero while unseen


def new_vectors(arms: int, dim: int) -> Vectors:
    return Vectors(np.zeros(arms), np.zeros((arms, dim)), np.zeros((arms, dim)))


@jit
def observe_vectors(seen: Vectors, arms: Ints, outcomes: Ints) -> None:
    for i, arm in enumerate(arms):
        seen.counts[arm] += 1
        share = 1 / seen.counts[arm]
        for v in range(outcomes.shape[1]):
            seen.sums[arm, v] += outcomes[i, v]
            seen.means[arm, v] = seen.sums[arm, v] * share


@jit
class Transitions(NamedTuple):
    """Each arm's count N, and the few next states that it has led to.

    For j below `sizes[arm]`, it led `times[j, arm]` times to `states[j, arm]`. With j first, the rows that
    no arm needs are never touched, and so take no memory.
    """

    counts: Floats
    widths: Floats  # 1 / sqrt(N), zero while unseen. Its square spares planning a division by N.
    sizes: NDArray[np.uint32]  # Unsigned indices spare compiled code a test for wrapping.
    states: NDArray[np.uint32]
    times: Floats

    def observe(self, arm: int, state: int) -> None:
        j = 0
        while j < self.sizes[arm] and self.states[j, arm] != state:
            j += 1
        if j == self.sizes[arm]:
            self.sizes[arm], self.states[j, arm] = j + 1, state
        self.times[j, arm] += 1
        self.counts[arm] += 1
        self.widths[arm] = 1 / math.sqrt(self.counts[arm])


def new_transitions(arms: int, states: int) -> Transitions:
    sizes, reached = np.zeros(arms, np.uint32), np.zeros((states, arms), np.uint32)
    return Transitions(np.zeros(arms), np.zeros(arms), sizes, reached, np.zeros((states, arms)))

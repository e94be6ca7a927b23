"""Extended value iteration."""

import math
from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.estimates import Transitions
from hcb.algorithms.parts.planning import Ahead, plan_with, union_log
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def evi(spec: Spec, rng: np.random.Generator) -> Online:
    """Extended value iteration, for episodic MDPs. It plays the policy that is greedy on

        Q   = r + the largest p.U over all distributions p within eps of the empirical one, in L1
        eps = sqrt(2 S L / N),    L = log(SAHT / delta)

    U is the next step's largest Q, and N counts the visits to a step, state and action. An unseen pair has
    Q = r + max U. `delta` is a setting.
    Source: S. Li, "Combinatorial Multivariant Multi-Armed Bandits", slide "Offline solver: Extended value
    iteration".
    """
    return plan_with(Evi(union_log(spec, events=1)), spec, exposes=1)


@jit
class Evi(NamedTuple):
    log: float  # L

    def l1_radius(self, states: int, width: float) -> float:
        """eps, for a width of 1 / sqrt(N)."""
        return math.sqrt(2 * states * self.log) * width

    def next_value(self, seen: Transitions, arm: int, ahead: Ahead) -> tuple[float, float]:
        """The largest p.U: the worst eps / 2 of the mass moves to the best state, and the rest stays."""
        n, width = seen.counts[arm], seen.widths[arm]
        staying = n * (1 - self.l1_radius(len(ahead.upper), width) / 2)  # Of the N outcomes.
        value, u = ahead.ceiling, math.inf  # Start with all the mass at max U, and put back what stays.
        while staying > 0:
            u, times = next_best(seen, arm, ahead.upper, u)
            value -= min(times, staying) * width**2 * (ahead.ceiling - u)
            staying -= times
        return value, ahead.floor

    def idle_count(self, ahead: Ahead) -> float:
        """Up to this N, eps is at least 2, so all the mass moves."""
        return len(ahead.upper) * self.log / 2


@jit
def next_best(seen: Transitions, arm: int, upper: Floats, last: float) -> tuple[float, float]:
    """The largest U below `last` among the arm's outcomes, and the number of outcomes that have it."""
    best, times = -math.inf, 0.0
    for j in range(seen.sizes[arm]):
        u = upper[seen.states[j, arm]]
        if best < u < last:
            best, times = u, 0.0
        if u == best:
            times += seen.times[j, arm]
    return best, times

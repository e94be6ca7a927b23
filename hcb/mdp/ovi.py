"""Optimistic value iteration (slides: "Offline solver: Optimistic value iteration"), an oracle of CUCB-MT.

With U and D the next step's upper and lower values, and moments under the empirical p, for h = 1..H:

    L = log(3 SAHT / delta),  phi = sqrt(2 L / N) (sd(U) + sqrt(E (U - D)^2)) + 3 (H - h) L / N
    upper Q = r + min(p . U + phi, max U)
    lower V = r + max(p . D - phi, min D), at the greedy action

An unseen pair has an infinite phi.
"""

import math
from typing import NamedTuple

import numpy as np

from hcb.arrays import Floats, Ints
from hcb.combinatorial.cucb_mt import SparseEstimates
from hcb.compiler import compiled
from hcb.mdp.reduction import Plan, cucb_mt, extremes, new_plan, observe_path, union_log
from hcb.online import LOWER, UPPER, Online
from hcb.spec import Spec


def ovi(spec: Spec, rng: np.random.Generator) -> Online:
    return cucb_mt(spec, Ovi(new_plan(spec, bounds=2), union_log(spec, events=3)), bounds=2)


@compiled
class Ovi(NamedTuple):
    plan: Plan
    log: float  # L

    def solve(self, estimates: SparseEstimates, start: int) -> tuple[Ints, Floats]:
        optimistic_value_iteration(estimates, self.plan, self.log)
        return self.plan.policy, self.plan.values[:, :-1]

    def trigger(self, estimates: SparseEstimates, policy: Ints, visited: Ints) -> None:
        observe_path(estimates, self.plan, policy, visited)


@compiled
def optimistic_value_iteration(estimates: SparseEstimates, plan: Plan, log: float) -> None:
    steps, states, actions = plan.rewards.shape
    for h in range(steps - 1, -1, -1):
        upper, lower = plan.values[UPPER, h + 1], plan.values[LOWER, h + 1]
        ceiling, floor, ahead = extremes(upper)[1], extremes(lower)[0], steps - 1 - h
        for state in range(states):
            greedy, upper_value, lower_value = 0, -math.inf, -math.inf
            for action in range(actions):
                arm, high, low = (h * states + state) * actions + action, ceiling, floor
                count, reward = estimates.counts[arm], plan.rewards[h, state, action]
                if count * (ceiling - floor) > 3 * ahead * log:  # Else phi's last term alone clips both.
                    share = 1 / count
                    mean_upper, mean_lower, variance, spread = moments(estimates, arm, share, upper, lower)
                    phi = math.sqrt(2 * log * share * variance) + math.sqrt(2 * log * share * spread)
                    phi += 3 * ahead * log * share
                    high, low = min(mean_upper + phi, ceiling), max(mean_lower - phi, floor)
                if reward + high > upper_value:
                    greedy, upper_value, lower_value = action, reward + high, reward + low
            plan.policy[h, state] = greedy
            plan.values[UPPER, h, state], plan.values[LOWER, h, state] = upper_value, lower_value


@compiled
def moments(
    estimates: SparseEstimates, arm: int, share: float, upper: Floats, lower: Floats
) -> tuple[float, float, float, float]:
    """E U, E D, Var U and E (U - D)^2 over the arm's outcomes, each of which weighs `share`."""
    pivot = upper[estimates.coordinates[0, arm]]  # Squares about a value seen do not cancel in Var U.
    offset = square = gap = spread = 0.0
    for j in range(estimates.sizes[arm]):
        p, state = estimates.sums[j, arm] * share, estimates.coordinates[j, arm]
        u, width = upper[state] - pivot, upper[state] - lower[state]
        offset, square = offset + p * u, square + p * u * u
        gap, spread = gap + p * width, spread + p * width * width
    return pivot + offset, pivot + offset - gap, max(square - offset * offset, 0.0), spread

"""Extended value iteration (slides: "Offline solver: Extended value iteration"), an oracle of CUCB-MT.

    L = log(SAHT / delta),  eps = sqrt(2 S L / N)
    Q = r + the largest p . U over all distributions p within eps of the empirical one, in L1

U is the next step's upper value. An unseen pair has Q = r + max U.
"""

import math
from typing import NamedTuple

import numpy as np

from hcb.arrays import Floats, Ints
from hcb.combinatorial.cucb_mt import SparseEstimates
from hcb.compiler import compiled
from hcb.mdp.reduction import Plan, cucb_mt, extremes, new_plan, observe_path, union_log
from hcb.online import UPPER, Online
from hcb.spec import Spec


def evi(spec: Spec, rng: np.random.Generator) -> Online:
    return cucb_mt(spec, Evi(new_plan(spec, bounds=1), union_log(spec, events=1)), bounds=1)


@compiled
class Evi(NamedTuple):
    plan: Plan
    log: float  # L

    def solve(self, estimates: SparseEstimates, start: int) -> tuple[Ints, Floats]:
        extended_value_iteration(estimates, self.plan, self.log)
        return self.plan.policy, self.plan.values[:, :-1]

    def trigger(self, estimates: SparseEstimates, policy: Ints, visited: Ints) -> None:
        observe_path(estimates, self.plan, policy, visited)


@compiled
def extended_value_iteration(estimates: SparseEstimates, plan: Plan, log: float) -> None:
    steps, states, actions = plan.rewards.shape
    for h in range(steps - 1, -1, -1):
        upper = plan.values[UPPER, h + 1]
        worst, best = extremes(upper)
        for state in range(states):
            greedy, value = 0, -math.inf
            for action in range(actions):
                arm, onward = (h * states + state) * actions + action, best
                count = estimates.counts[arm]
                if 2 * count > states * log and worst < best:  # Else eps >= 2, or p is moot.
                    eps = math.sqrt(2 * states * log / count)
                    onward = best - shortfall(estimates, arm, upper, best, count * (1 - eps / 2)) / count
                if plan.rewards[h, state, action] + onward > value:
                    greedy, value = action, plan.rewards[h, state, action] + onward
            plan.policy[h, state], plan.values[UPPER, h, state] = greedy, value


@compiled
def shortfall(estimates: SparseEstimates, arm: int, upper: Floats, best: float, kept: float) -> float:
    """The sum of `best` - U over the arm's `kept` best outcomes. The worse ones move to the best state."""
    total, ceiling = 0.0, math.inf
    while kept > 0:
        level, mass = -math.inf, 0.0  # The largest U below the ceiling, and the outcomes that have it.
        for j in range(estimates.sizes[arm]):
            u = upper[estimates.coordinates[j, arm]]
            if level < u < ceiling:
                level, mass = u, 0.0
            if u == level:
                mass += estimates.sums[j, arm]
        total += min(mass, kept) * (best - level)
        kept, ceiling = kept - mass, level
    return total

"""CUCB-MT with an oracle of your own, on a problem that is not built in.

A parcel is offered to two couriers in turn. Each declines it, or delivers it late, or on time. The second is
asked only if the first declines, so an action triggers one arm or two, and each outcome is one of three.

    hcb run examples/own_oracle.py:make examples/own_oracle.py:problem --rounds 5000 --runs 4
    hcb audit examples/own_oracle.py
"""

import itertools
import math

import numpy as np

import hcb
import verify

LATE, ON_TIME = 0.3, 1.0  # What a delivery earns.


def best_order(couriers, mean):
    """The best two couriers and their value, if `mean(courier, payoffs)` is what an offer to one earns."""

    def value(order):
        onward = 0.0
        for courier in reversed(order):
            onward = mean(courier, np.array([onward, LATE, ON_TIME]))
        return onward

    order = max(itertools.permutations(range(couriers), 2), key=value)
    return order, value(order)


class Dispatch(hcb.Multivariant):
    dim, k = 3, 2

    def __init__(self, chances):
        self.chances, self.arms = np.array(chances), len(chances)
        _, self.optimal_value = best_order(self.arms, lambda courier, pays: self.chances[courier] @ pays)

    def outcomes(self, t, order, rng):
        shown = {}
        for courier in order:
            shown[courier] = declines, _, _ = rng.multinomial(1, self.chances[courier])
            if not declines:
                break
        return shown

    def regret(self, t, order):
        first, second = self.chances[order]
        return self.optimal_value - first @ [second @ [0, LATE, ON_TIME], LATE, ON_TIME]


def oracle(counts, means, spec):
    """The best order when each courier's mean payoff is raised by its Hoeffding radius."""
    level = math.log(spec.arms * spec.rounds / spec.delta)

    def optimistic(courier, payoffs):
        if counts[courier] == 0:
            return ON_TIME
        radius = np.ptp(payoffs) * math.sqrt(level / (2 * counts[courier]))
        return min(ON_TIME, means[courier] @ payoffs + radius)

    return best_order(spec.arms, optimistic)[0]


make = hcb.cucb_mt_with(oracle)
problem = Dispatch([[0.1, 0.8, 0.1], [0.6, 0.0, 0.4], [0.1, 0.0, 0.9]])


@verify.growth(
    "dispatch.sublinear",
    horizons=(100, 1500),
    below=0.75,
    budget=verify.Budget(samples=16),
    control={"learner": hcb.cucb_mt_with(lambda counts, means, spec: np.argsort(counts)[:2])},
    control_statement="The same for an oracle that asks the least known couriers.",
)
def sublinear(rng, horizons, learner=make):
    """The regret grows with an exponent below 3/4."""
    return hcb.simulate(learner, problem, horizons[-1], rng, checkpoints=horizons).regret

"""Optimistic value iteration."""

import math
from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.estimates import Transitions
from hcb.algorithms.parts.planning import Ahead, plan_with, union_log
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def ovi(spec: Spec, rng: np.random.Generator) -> Online:
    """Optimistic value iteration, for episodic MDPs. It plays the policy that is greedy on upper Q:

        upper Q = r + min(p.U + phi, max U)
        lower V = r + max(p.D - phi, min D), at the greedy action
        phi     = sqrt(2 L / N) (sd(U) + sqrt(E (U - D)^2)) + 3 (H - h) L / N,    L = log(3 SAHT / delta)

    U and D are the upper and lower values after step h of H. N counts the visits to a step, state and action,
    and moments are under its empirical p. An unseen pair has an infinite phi. `delta` is a setting.
    Source: S. Li, "Combinatorial Multivariant Multi-Armed Bandits", slide "Offline solver: Optimistic value
    iteration". The slide omits the constants.
    """
    return plan_with(Ovi(union_log(spec, events=3)), spec, exposes=2)


@jit
class Ovi(NamedTuple):
    log: float  # L

    def bernstein_bonus(self, sd: float, rms_gap: float, steps: int, width: float) -> float:
        """phi, for so many steps after h and a width of 1 / sqrt(N)."""
        return math.sqrt(2 * self.log) * width * (sd + rms_gap) + 3 * steps * self.log * width**2

    def next_value(self, seen: Transitions, arm: int, ahead: Ahead) -> tuple[float, float]:
        upper, lower, sd, rms_gap = moments(seen, arm, ahead.upper, ahead.lower)
        phi = self.bernstein_bonus(sd, rms_gap, ahead.steps, seen.widths[arm])
        return min(upper + phi, ahead.ceiling), max(lower - phi, ahead.floor)

    def idle_count(self, ahead: Ahead) -> float:
        """Up to this N, the last term of phi alone spans max U - min D."""
        return 3 * ahead.steps * self.log / (ahead.ceiling - ahead.floor)


@jit
def moments(seen: Transitions, arm: int, upper: Floats, lower: Floats) -> tuple[float, float, float, float]:
    """p.U, p.D, sd(U) and sqrt(E (U - D)^2)."""
    first = seen.states[0, arm]
    origin, gap = upper[first], upper[first] - lower[first]  # About an outcome, Var U loses no digits.
    if seen.sizes[arm] == 1:
        return origin, origin - gap, 0.0, gap
    p = seen.times[0, arm] * seen.widths[arm] ** 2
    mean, square, gap, gap_square = 0.0, 0.0, p * gap, p * gap**2
    for j in range(1, seen.sizes[arm]):
        p, state = seen.times[j, arm] * seen.widths[arm] ** 2, seen.states[j, arm]
        u, d = upper[state] - origin, upper[state] - lower[state]
        mean, square, gap, gap_square = mean + p * u, square + p * u**2, gap + p * d, gap_square + p * d**2
    return origin + mean, origin + mean - gap, math.sqrt(max(square - mean**2, 0.0)), math.sqrt(gap_square)

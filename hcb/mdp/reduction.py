"""An MDP as a combinatorial bandit (slides: "A key observation of MDP").

Each (step, state, action) is an arm, whose outcome is the next state as a one-hot vector. A policy is the
action, and it triggers the arms along the episode's path.
"""

import math
from typing import NamedTuple

import numpy as np

from hcb.arrays import Floats, Ints
from hcb.combinatorial.cucb_mt import CucbMt, JointOracle, SparseEstimates, new_sparse_estimates
from hcb.compiler import compiled
from hcb.errors import InputError
from hcb.inputs import reals
from hcb.mdp.world import episodic_interface
from hcb.online import Online
from hcb.spec import Spec

MAX_MODEL = 400_000_000  # steps x states x actions x states


class Plan(NamedTuple):
    """The known rewards, and where an oracle writes."""

    rewards: Floats  # (steps, states, actions)
    policy: Ints  # (steps, states)
    values: Floats  # (bounds, steps + 1, states): upper, then lower. They are 0 after the last step.


def new_plan(spec: Spec, bounds: int) -> Plan:
    steps, states, actions = shape = spec.steps, spec.states, spec.actions
    if (size := steps * states * actions * states) > MAX_MODEL:
        raise InputError(f"steps x states x actions x states is {size:,}; the limit is {MAX_MODEL:,}")
    rewards = reals("rewards", spec.rewards, 3, low=0, high=1)
    if rewards.shape != shape:
        raise InputError(f"rewards has shape {rewards.shape}, not (steps, states, actions) = {shape}")
    return Plan(rewards.copy(), np.zeros((steps, states), np.int64), np.zeros((bounds, steps + 1, states)))


def union_log(spec: Spec, events: int) -> float:
    """L = log(events SAHT / delta): a union bound over so many events per arm and count."""
    return math.log(events * spec.states * spec.actions * spec.steps * spec.rounds) - math.log(spec.delta)


def cucb_mt(spec: Spec, oracle: JointOracle, bounds: int) -> Online:
    estimates = new_sparse_estimates(spec.steps * spec.states * spec.actions, spec.states)
    return Online(CucbMt(estimates, oracle), spec, episodic_interface(spec), exposes=bounds)


@compiled
def observe_path(estimates: SparseEstimates, plan: Plan, policy: Ints, visited: Ints) -> None:
    steps, states, actions = plan.rewards.shape
    for h in range(steps):
        estimates.observe((h * states + visited[h]) * actions + policy[h, visited[h]], visited[h + 1])


@compiled
def extremes(values: Floats) -> tuple[float, float]:
    least = most = values[0]
    for i in range(1, len(values)):
        least, most = min(least, values[i]), max(most, values[i])
    return least, most

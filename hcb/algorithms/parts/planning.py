"""An MDP as a combinatorial bandit (S. Li's slide "A key observation of MDP").

Each (step, state, action) is an arm, whose outcome is the next state. A policy is the action, and it triggers
the arms along the episode's path. The joint oracle is one backward induction. EVI and OVI are its rules for
bounding the value that follows an arm.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hcb.algorithms.parts.estimates import Transitions, new_transitions
from hcb.algorithms.parts.multivariant import CucbMt
from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints
from hcb.problems.episodic_environment import episodic_interface
from hcb.protocol.inputs import reals
from hcb.protocol.online import LOWER, UPPER, Online
from hcb.protocol.spec import Spec

MAX_MODEL = 400_000_000  # steps x states x actions x states


class Ahead(NamedTuple):
    """What follows step h."""

    steps: int  # H - h
    upper: Floats  # U
    lower: Floats  # D
    ceiling: float  # max U
    floor: float  # min D


@jit
class Planner(NamedTuple):
    rule: Any
    rewards: Floats  # (steps, states, actions)
    richest: Ints  # (steps, states): the action with the largest reward
    busiest: Floats  # (steps, states): the largest count of an action
    policy: Ints  # (steps, states)
    values: Floats  # (2, steps + 1, states): upper, then lower. They are 0 after the last step.

    def solve(self, seen: Transitions, start: int) -> tuple[Ints, Floats]:
        backward_induction(self, seen)
        return self.policy, self.values[:, :-1]

    def trigger(self, seen: Transitions, policy: Ints, visited: Ints) -> None:
        observe_path(self, seen, policy, visited)


@jit
def backward_induction(planner: Planner, seen: Transitions) -> None:
    """For h = H to 1: Q = r + `rule.next_value`, the policy is greedy on upper Q, and V is Q at its action.

    Up to a count of `rule.idle_count`, and so for unseen arms, the next value's bounds are max U and min D.
    A state with only such arms costs one look-up.
    """
    rule, rewards, richest, busiest, policy, values = planner
    steps, states, actions = rewards.shape
    ceiling = floor = 0.0
    for h in range(steps - 1, -1, -1):
        ahead = Ahead(steps - 1 - h, values[UPPER, h + 1], values[LOWER, h + 1], ceiling, floor)
        idle = rule.idle_count(ahead) if ceiling > floor else math.inf
        ceiling, floor = -math.inf, math.inf
        for state in range(states):
            greedy = richest[h, state]
            upper, lower = rewards[h, state, greedy] + ahead.ceiling, rewards[h, state, greedy] + ahead.floor
            if busiest[h, state] > idle:
                upper = -math.inf
                for action in range(actions):
                    arm, reward = (
                        np.uint64((h * states + state) * actions + action),
                        rewards[h, state, action],
                    )
                    high, low = ahead.ceiling, ahead.floor
                    if seen.counts[arm] > idle:
                        high, low = rule.next_value(seen, arm, ahead)
                    if reward + high > upper:
                        greedy, upper, lower = action, reward + high, reward + low
            policy[h, state], values[UPPER, h, state], values[LOWER, h, state] = greedy, upper, lower
            ceiling, floor = max(ceiling, upper), min(floor, lower)


@jit
def observe_path(planner: Planner, seen: Transitions, policy: Ints, visited: Ints) -> None:
    steps, states, actions = planner.rewards.shape
    for h in range(steps):
        state = visited[h]
        arm = (h * states + state) * actions + policy[h, state]
        seen.observe(arm, visited[h + 1])
        planner.busiest[h, state] = max(planner.busiest[h, state], seen.counts[arm])


def union_log(spec: Spec, events: int) -> float:
    """L = log(events SAHT / delta): a union bound over so many events per arm and count."""
    return math.log(events * spec.states * spec.actions * spec.steps * spec.rounds) - math.log(spec.delta)


def known_rewards(spec: Spec) -> Floats:
    steps, states, actions = shape = spec.steps, spec.states, spec.actions
    if (size := steps * states * actions * states) > MAX_MODEL:
        raise InputError(f"steps x states x actions x states is {size:,}; the limit is {MAX_MODEL:,}")
    rewards = reals("rewards", spec.rewards, 3, low=0, high=1)
    if rewards.shape != shape:
        raise InputError(f"rewards has shape {rewards.shape}, not (steps, states, actions) = {shape}")
    return rewards.copy()


def plan_with(rule: Any, spec: Spec, exposes: int) -> Online:
    """CUCB-MT, with backward induction under `rule` as its oracle."""
    rewards = known_rewards(spec)
    richest, values = rewards.argmax(axis=2), np.zeros((2, spec.steps + 1, spec.states))
    planner = Planner(rule, rewards, richest, np.zeros(richest.shape), np.zeros_like(richest), values)
    kernel = CucbMt(new_transitions(rewards.size, spec.states), planner)
    return Online(kernel, spec, episodic_interface(spec), exposes)

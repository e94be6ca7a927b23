"""Episodic MDPs with known rewards, and exact planning in them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from hcb.errors import InputError
from hcb.maths.arrays import Floats, Ints
from hcb.problems.episodic_environment import EpisodicEnvironment, SparseRows, episodic_interface, sparse_rows
from hcb.protocol.inputs import distributions, integer, integers, reals, require_size
from hcb.protocol.interface import Interface
from hcb.protocol.problem import Family, Problem
from hcb.protocol.spec import Spec

MAX_STEPS = 100_000
MAX_TRIPLES = 10_000_000  # steps x states x actions
MAX_RIVER = 2_000


@dataclass(frozen=True, eq=False)
class Episodic(Problem):
    """An episode takes `steps` actions from `start`, which is a state or a distribution over states.

    `rewards` is (states, actions) and lies in [0, 1]; `transitions` is (states, actions, states). Either
    may have a leading axis for steps. A policy is (steps, states), and holds the action to take.

    >>> Episodic(steps=3, start=0, rewards=[[0.0, 0.5]], transitions=[[[1.0], [1.0]]]).optimal_value
    1.5
    """

    kind: ClassVar[str] = "episodic"
    steps: int
    start: Any
    rewards: Any
    transitions: Any

    def __post_init__(self) -> None:
        steps = integer("steps", self.steps, 1, MAX_STEPS)
        rewards = reals("rewards", self.rewards, 2, 3, low=0, high=1)
        states, actions = rewards.shape[-2:]
        if rewards.ndim == 3:
            require_size("rewards", len(rewards), steps, "one per step")
        if (triples := steps * states * actions) > MAX_TRIPLES:
            raise InputError(f"steps x states x actions is {triples:,}; the limit is {MAX_TRIPLES:,}")
        transitions = distributions("transitions", self.transitions, 3, 4)
        if transitions.shape[-3:] != (states, actions, states):
            raise InputError(
                f"transitions has shape {transitions.shape}, but rewards has {states} states and "
                f"{actions} actions, so it must end in {(states, actions, states)}"
            )
        if transitions.ndim == 4:
            require_size("transitions", len(transitions), steps, "one per step")
        start = read_start(self.start, states)
        self._settle(steps=steps, start=start, rewards=rewards, transitions=transitions)

    @classmethod
    def river_swim(cls, states: int = 6, steps: int = 10) -> "Episodic":
        """RiverSwim (Strehl and Littman), from the left bank, with the numbers of Osband et al.

        Action 0 drifts left, and pays 0.005 at the left bank. Action 1 swims right against the current,
        and pays 1 at the right bank.
        """
        states = integer("states", states, 2, MAX_RIVER)
        rewards, transitions = np.zeros((states, 2)), np.zeros((states, 2, states))
        rewards[0, 0], rewards[-1, 1] = 0.005, 1
        for state in range(states):
            transitions[state, 0, max(state - 1, 0)] = 1
        for state in range(1, states - 1):
            transitions[state, 1, state - 1 : state + 2] = 0.05, 0.6, 0.35
        transitions[0, 1, :2] = transitions[-1, 1, -2:] = 0.4, 0.6
        return cls(steps, 0, rewards, transitions)

    @property
    def states(self) -> int:
        return int(self.rewards.shape[-2])

    @property
    def actions(self) -> int:
        return int(self.rewards.shape[-1])

    @property
    def optimal_value(self) -> float:
        """V* at the first step, averaged over the start."""
        return float(self._start() @ self._q[0].max(axis=1))

    def q_values(self) -> Floats:
        """Q*, as (steps, states, actions). Its maximum over actions is V*, and its argmax a best policy."""
        return self._q.copy()

    def evaluate(self, policy: ArrayLike) -> Floats:
        """The policy's value from each step and state, as (steps, states)."""
        policy, states = self._read_policy(policy), np.arange(self.states)
        rewards, transitions = self._by_step()
        values = np.zeros((self.steps + 1, self.states))
        for h in reversed(range(self.steps)):
            values[h] = rewards[h, states, policy[h]] + transitions[h, states, policy[h]] @ values[h + 1]
        return values[:-1]

    def occupancy(self, policy: ArrayLike) -> Floats:
        """The chance q that the policy visits each (step, state, action), from `start`."""
        policy, states = self._read_policy(policy), np.arange(self.states)
        rewards, transitions = self._by_step()
        occupancy, reached = np.zeros(rewards.shape), self._start()
        for h in range(self.steps):
            occupancy[h, states, policy[h]] = reached
            reached = reached @ transitions[h, states, policy[h]]
        return occupancy

    @cached_property
    def _q(self) -> Floats:
        rewards, transitions = self._by_step()
        q = rewards.copy()
        for h in reversed(range(self.steps - 1)):
            q[h] += transitions[h] @ q[h + 1].max(axis=1)
        return q

    @cached_property
    def _tables(self) -> tuple[SparseRows, SparseRows, Floats]:
        gaps = self._q.max(axis=2, keepdims=True) - self._q
        return sparse_rows(self._start()), sparse_rows(self.transitions), gaps

    def _by_step(self) -> tuple[Floats, Floats]:
        """Rewards and transitions with an axis for steps, as views that copy nothing."""
        shape = self.steps, self.states, self.actions
        return np.broadcast_to(self.rewards, shape), np.broadcast_to(self.transitions, (*shape, self.states))

    def _start(self) -> Floats:
        return start_chances(self.start, self.states)

    def _read_policy(self, policy: ArrayLike) -> Ints:
        checked = integers("policy", policy, 2, high=self.actions - 1)
        if checked.shape != self._scores():
            raise InputError(f"policy has shape {checked.shape}, not (steps, states) = {self._scores()}")
        return checked

    def _known(self) -> dict[str, Any]:
        sizes = {"states": self.states, "actions": self.actions, "steps": self.steps}
        return {**sizes, "rewards": self._by_step()[0]}

    def _interface(self, spec: Spec) -> Interface:
        return episodic_interface(spec)

    def _scores(self) -> tuple[int, ...]:
        return self.steps, self.states

    def _environment(self) -> EpisodicEnvironment:
        stride = self.states * self.actions if self.transitions.ndim == 4 else 0
        visited, reached = np.zeros(self.steps + 1, np.int64), np.zeros((self.steps + 1, self.states))
        judged, losses = np.zeros(self._scores(), np.int64), np.full(self.states, np.nan)
        return EpisodicEnvironment(*self._tables, stride, visited, reached, judged, losses)


def read_start(given: Any, states: int) -> int | Floats:
    """A state, or a distribution over states."""
    start = reals("start", given, 0, 1)
    if not start.ndim:
        return integer("start", start, 0, states - 1)
    require_size("start", len(start), states, "one probability per state")
    return distributions("start", start, 1)


def start_chances(start: int | Floats, states: int) -> Floats:
    return np.asarray(start if np.ndim(start) else np.arange(states) == start, float)


FAMILY = Family(Episodic, adjustable="steps", planning=lambda mdp: mdp.steps * mdp.states * mdp.actions)

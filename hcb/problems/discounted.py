"""Discounted MDPs, and three ways to make a hierarchy of one (Baheri, Theorem 3)."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hcb.errors import InputError
from hcb.maths.arrays import Floats, Ints
from hcb.problems.discounted_environment import DiscountedEnvironment, discounted_interface
from hcb.problems.episodic import read_start, start_chances
from hcb.problems.episodic_environment import SparseRows, sparse_rows
from hcb.protocol.inputs import distributions, integer, integers, reals, require, require_size
from hcb.protocol.interface import Interface
from hcb.protocol.problem import Family, Problem
from hcb.protocol.spec import Spec

ROUNDING = 1e-14  # A smaller gain, relative to Q, is no reason to change an action.


class Outcomes(NamedTuple):
    """What may follow each state and action, as columns in order of `pair` = state x actions + action."""

    pair: Ints
    chance: Floats
    next_state: Ints
    reward: Floats
    terminated: Any


@dataclass(frozen=True, eq=False)
class Discounted(Problem):
    """An MDP in which a round is one step. `transitions` is (states, actions, next states).

    `rewards` are any real numbers, as (states, actions) or (states, actions, next states). An episode begins
    in `start`, which is a state or a distribution. It terminates on entering one of the `terminal` states,
    whose value is 0, and is truncated after `limit` steps. A round's regret is V*(state) - Q*(state, action).

    `discount` is in [0, 1). For planning alone, it may be a (states, actions) array.

    >>> Discounted([[1.0]], [[[1.0]]], discount=0.5).q_values().tolist()
    [[2.0]]
    """

    kind: ClassVar[str] = "discounted"
    rewards: Any
    transitions: Any
    discount: Any
    # Stored witnesses know an MDP by a repr of the three fields above.
    start: Any = field(default=0, repr=False)
    terminal: Any = field(default=(), repr=False)
    limit: int | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        rewards = reals("rewards", self.rewards, 2, 3)
        states, actions = rewards.shape[:2]
        terminal = _read_terminal(self.terminal, states)
        transitions = _read_transitions(self.transitions, (states, actions, states), terminal)
        if rewards.ndim == 3:
            require_size("rewards[0][0]", rewards.shape[2], states, "one per next state")
        discount = reals("discount", self.discount, 0, 2, low=0)
        require("discount", discount, discount < 1, "must be below 1")
        if discount.shape not in ((), (states, actions)):
            raise InputError(f"discount must fit rewards: give one number, or {states} x {actions} of them")
        start = read_start(self.start, states)
        for state in terminal:
            if start_chances(start, states)[state]:
                raise InputError(f"start may not be in state {state}, which is terminal")
        limit = None if self.limit is None else integer("limit", self.limit, 1)
        self._settle(rewards=rewards, transitions=transitions, discount=discount[()])
        self._settle(start=start, terminal=terminal, limit=limit)

    @property
    def states(self) -> int:
        return len(self.rewards)

    @property
    def actions(self) -> int:
        return int(self.rewards.shape[1])

    @property
    def optimal_value(self) -> float:
        """V*, averaged over the start."""
        return float(start_chances(self.start, self.states) @ self._q.max(axis=1))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"discount": self.discount.tolist()}

    def evaluate(self, policy: ArrayLike) -> Floats:
        """The value in each state of playing `policy[state]`."""
        return _values(self._mean_rewards(), self._onward(), self._read_policy(policy, 1))

    def q_values(self) -> Floats:
        """Q*, as (states, actions)."""
        return self._q.copy()

    def restrict(self, kept: ArrayLike) -> "Discounted":
        """The MDP with only the `kept` actions, in that order."""
        kept = integers("kept", kept, 1, high=self.actions - 1)
        discount = self.discount[:, kept] if np.ndim(self.discount) else self.discount
        return replace(
            self, rewards=self.rewards[:, kept], transitions=self.transitions[:, kept], discount=discount
        )

    def options(self, policies: ArrayLike, lengths: ArrayLike) -> "Discounted":
        """The MDP whose action o follows `policies[o]` for `lengths[o]` steps."""
        policies, lengths = self._read_policy(policies, 2), integers("lengths", lengths, 1, low=1)
        require_size("lengths", len(lengths), len(policies), "one per policy")
        states, means, onward = np.arange(self.states), self._mean_rewards(), self._onward()
        rewards, reaches = [], []
        for policy, length in zip(policies, lengths, strict=True):
            reward, reach = np.zeros(len(states)), np.eye(len(states))
            for _ in range(length):
                reward, reach = reward + reach @ means[states, policy], reach @ onward[states, policy]
            rewards.append(reward)
            reaches.append(reach)
        return _from_onward(np.stack(rewards, axis=1), np.stack(reaches, axis=1))

    def aggregate(self, blocks: ArrayLike, weights: ArrayLike) -> "Discounted":
        """The MDP that merges each state into `blocks[state]`, averaging by the states' `weights`."""
        blocks = integers("blocks", blocks, 1, high=self.states - 1)
        weights = reals("weights", weights, 1, low=0)
        require_size("blocks", len(blocks), self.states, "one per state")
        require_size("weights", len(weights), self.states, "one per state")
        member = blocks == np.arange(blocks.max() + 1)[:, None]
        totals = member @ weights
        require("the weight of block", totals, totals > 0, "must be above 0")
        share = member * weights / totals[:, None]
        onward = np.einsum("xs,sat,yt->xay", share, self._onward(), member)
        return _from_onward(share @ self._mean_rewards(), onward)

    @cached_property
    def _q(self) -> Floats:
        """By policy iteration."""
        rewards, onward, states = self._mean_rewards(), self._onward(), np.arange(self.states)
        policy, tried = rewards.argmax(axis=1), set()
        while policy.tobytes() not in tried:  # Only optimal policies repeat, if need be by a cycle of ties.
            tried.add(policy.tobytes())
            q: Floats = rewards + onward @ _values(rewards, onward, policy)
            gains = q.max(axis=1) - q[states, policy]
            policy = np.where(gains > ROUNDING * abs(q).max(axis=1), q.argmax(axis=1), policy)
        return q

    def _is_live(self) -> Any:
        """Whether each state is not terminal."""
        live = np.ones(self.states, bool)
        live[list(self.terminal)] = False
        return live

    def _mean_rewards(self) -> Floats:
        means = self.rewards if self.rewards.ndim == 2 else (self.rewards * self.transitions).sum(axis=2)
        return np.where(self._is_live()[:, None], means, 0.0)

    def _continuing(self) -> Floats:
        """The chance of each next state, with the episode going on."""
        live = self._is_live()
        return np.asarray(live[:, None, None] * self.transitions * live)

    def _onward(self) -> Floats:
        return np.asarray(np.asarray(self.discount)[..., None] * self._continuing())

    def _outcomes(self) -> Outcomes:
        state, action, following = where = self.transitions.nonzero()
        pair, rewards = state * self.actions + action, self.rewards[where[: self.rewards.ndim]]
        return Outcomes(pair, self.transitions[where], following, rewards, ~self._is_live()[following])

    @cached_property
    def _tables(self) -> tuple[SparseRows, SparseRows, Floats, Floats]:
        pair, chance, *columns = self._outcomes()
        ends = pair.searchsorted(np.arange(self.states * self.actions + 1))
        transitions = SparseRows(ends.astype(np.uint32), np.arange(len(pair), dtype=np.uint32), chance)
        start = sparse_rows(start_chances(self.start, self.states))
        return start, transitions, np.column_stack(columns), self._q.max(axis=1, keepdims=True) - self._q

    def _known(self) -> dict[str, Any]:
        if np.ndim(self.discount):
            raise InputError("discount must be one number for a learner to play the problem")
        return {"states": self.states, "actions": self.actions, "discount": float(self.discount)}

    def _interface(self, spec: Spec) -> Interface:
        return discounted_interface(spec)

    def _scores(self) -> tuple[int, ...]:
        return (self.actions,)

    def _environment(self) -> DiscountedEnvironment:
        return DiscountedEnvironment(*self._tables, self.limit or 0, np.zeros(1, np.int64), np.zeros(4))

    def _read_policy(self, policy: ArrayLike, axes: int) -> Any:
        checked = integers("policy", policy, axes, high=self.actions - 1)
        require_size("a policy", checked.shape[-1], self.states, "one per state")
        return checked


def _values(rewards: Floats, onward: Floats, policy: Ints) -> Floats:
    chosen = np.arange(len(rewards)), policy
    return np.asarray(np.linalg.solve(np.eye(len(rewards)) - onward[chosen], rewards[chosen]))


def _from_onward(rewards: Floats, onward: Floats) -> Discounted:
    discount = onward.sum(axis=2, keepdims=True)
    anywhere = np.full_like(onward, 1 / len(onward))  # With no discount left, the next state is moot.
    return Discounted(
        rewards, np.divide(onward, discount, out=anywhere, where=discount > 1e-200), discount[..., 0]
    )


def _read_terminal(given: Any, states: int) -> tuple[int, ...]:
    given = list(given) if isinstance(given, set | frozenset) else given
    if (isinstance(given, list | tuple | range) and not given) or getattr(given, "size", 1) == 0:
        return ()
    return tuple(np.unique(integers("terminal", given, 0, 1, high=states - 1)).tolist())


def _read_transitions(given: Any, shape: tuple[int, int, int], terminal: tuple[int, ...]) -> Floats:
    """Nothing follows a terminal state, so its rows may be left as zeros."""
    transitions = reals("transitions", given, 3).copy()
    if transitions.shape != shape:
        raise InputError(f"transitions has shape {transitions.shape}, but must fit rewards, with {shape}")
    for state in terminal:
        transitions[state, ~transitions[state].any(axis=1), state] = 1
    return distributions("transitions", transitions, 3)


FAMILY = Family(Discounted, adjustable="discount")

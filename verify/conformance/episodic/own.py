"""A user's own reference for episodic MDPs."""

import copy
import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import hcb
from verify.conformance.decisions import Array, Decision, Game, Round, tolerance
from verify.conformance.episodic.game import count_visits, judge_greedy
from verify.conformance.guard import Fault, Guarded
from verify.conformance.own.scores import Manner, Scored, blamed


class ScoredPolicies(Scored):
    """Most plan in `select`, so that is called before their values are read. Their policies tie too often for
    a run to end where one differs from the learner's.
    """

    manners = (Manner(),)

    def join(self, game: Game) -> None:
        super().join(game)
        self.counts = np.zeros((*self.spec.rewards.shape, self.spec.states))
        self.tilt = float(tolerance(self.spec.steps, tie=game.case["tolerance"]))
        self.others: dict[Any, Guarded] = {}  # The same on other rewards, by what was changed.
        self.selects = False

    def has_scores(self) -> bool:
        return super().has_scores() or self.guarded.has("q_values")

    def update(self, *round: Any) -> None:
        super().update(*round)
        count_visits(self.counts, *round[1:])

    def judge_policy(self, round: Round) -> Decision:
        with blamed():
            policy = self.guarded.select(round.context) if self.guarded.has("select") else None
            given = self._values(self.guarded, round.context)
            if policy is None and given.ndim == 2:
                raise Fault("on an MDP, a reference needs select, or Q of shape (steps, states, actions)")
            if given.ndim == 3:
                values, q = given.max(axis=-1), given
                test: Any = lambda h, s, a, slack: given[h, s, a] >= values[h, s] - slack  # noqa: E731
            else:
                values, q = given, None
                test = partial(self._is_greedy, round.context, policy, values)
            decision = judge_greedy(round, values, self.counts, test, q)
            if decision.fault and self._turns_on_ties(round.context, given):
                return Decision(["too many ties to judge"], judged=False)
            if (
                decision.fault
                and not judge_greedy(replace(round, tie=3 * round.tie), values, self.counts, test).fault
            ):
                return Decision(["near-ties"])  # A jump that small would pass `_turns_on_ties` unseen.
        return decision

    def _values(self, guarded: Guarded, start: int) -> Array:
        """Q, if it gives that, and otherwise the values."""
        shape = self.spec.rewards.shape
        method, shapes = (
            ("q_values", [shape]) if guarded.has("q_values") else ("upper_bounds", [shape[:2], shape])
        )
        if np.isnan(given := guarded.numbers(method, [start], *shapes)).any():
            raise Fault(f"the reference's {method} returned NaN")
        return given

    def _is_greedy(
        self, start: int, policy: Array, values: Array, h: int, s: int, a: int, slack: float
    ) -> bool:
        """Values do not show which actions attain them, but more reward for one that does raises them.

        Where the reference's own action cannot raise them either, they are capped, and any action may tie.
        """

        def raises(action: int, tilt: int | None = None) -> bool:
            plain = self.spec.rewards if tilt is None else self._tilted(tilt)
            before = values if tilt is None else self._values(self._other(tilt, plain), start)
            rewards = plain.copy()
            rewards[h, s, action] += 2 * slack
            if rewards.max() > 1:  # No room for a nudge, so the learner has the benefit of the doubt.
                return action == a
            # One twin serves while the slack stays about the same, so its own nudge is the measure.
            nudged = self._other((h, s, action, tilt, math.frexp(slack)[1]), rewards)
            nudge = nudged.game.spec.rewards[h, s, action] - plain[h, s, action]
            return bool(self._values(nudged, start)[h, s] > before[h, s] + nudge / 4)

        if a == policy[h, s] or raises(a) or not raises(policy[h, s]):
            return True
        return any(raises(a, tilt) for tilt in range(self.spec.actions))

    def _turns_on_ties(self, start: int, given: Array) -> bool:
        """Whether its values jump when ties go to another action, as OVI's do through its lower values."""
        twins = (self._other(tilt, self._tilted(tilt)) for tilt in range(self.spec.actions))
        return any(
            abs(self._values(twin, start) - given).max() > self.spec.steps * self.tilt for twin in twins
        )

    def _tilted(self, action: int) -> Array:
        """Rewards under which this action wins every tie."""
        return np.clip(self.spec.rewards + self.tilt * ((np.arange(self.spec.actions) == action) - 0.5), 0, 1)

    def _other(self, key: Any, rewards: Array) -> Guarded:
        """The reference on other rewards, brought up to date. It plans before each episode too."""
        if key not in self.others:
            game = copy.copy(self.game)
            game.spec = hcb.Spec(**vars(self.spec) | {"rewards": rewards})
            self.others[key] = Guarded(self.make, game, 0, "reference")
        other = self.others[key]
        for start, policy, visited in self.history[other.round - 1 :]:
            if self.guarded.has("select"):
                other.select(start)
            other.update(start, policy, visited)
            other.round += 1
        return other

"""Epsilon-greedy play on a table that moves toward r + discount V after each step."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from verify.conformance.algorithm import Algorithm, Maker, Stage, find
from verify.conformance.bandit.references.epsilon_greedy import EXPLORATION_FIT, EXPLORATIONS
from verify.conformance.decisions import Array, Decision, Round
from verify.conformance.discounted.game import MENUS, StepGame
from verify.conformance.formula import Formula, rewritten
from verify.conformance.variants import forgetful

Step = tuple[int, float, bool, bool]  # (next_state, reward, terminated, truncated)
Ends = Callable[[bool, bool], bool]  # Of terminated and truncated.

REDRAWN = "it learns from one next action, and plays another"
START = Formula("the first Q", "initial")
REWARD = Formula("the reward that it learns from", "r", others={"discount": ""})
TARGET = Formula("the target", "r + discount * V", others={"Q": "the old value", "step_size": ""})
LAST_TARGET = Formula("the target on termination", "r", others={"Q": "the old value", "discount": ""})
UPDATE = Formula(
    "the new Q",
    "Q + step_size * (target - Q)",
    spellings=["(1 - step_size) * Q + step_size * target"],
    others={"n": "the entry's visits", "t": "the steps so far"},
)
EXPLORATION = Formula("the rate of exploration", "epsilon", others={"A": "", "t": "the steps so far"})


def onward_formula(text: str, *spellings: str) -> Formula:
    others = {"Q_here": "the row of the state that it left", "a": "the action that it took there"}
    return Formula("the next state's value V", text, spellings, others)


class Tabular:
    """Q lies between `low` and `high`. They part only where SARSA drew an action that it did not play.

    If `onward` has the next action, an update waits until the learner has played that.
    """

    def __init__(
        self,
        spec: Any,
        onward: Formula,
        ends: Ends = lambda terminated, truncated: terminated,
        explores: Callable[[Array], Array] | None = None,
    ) -> None:
        self.spec, self.onward, self.ends, self.explores = spec, onward, ends, explores
        self.draws, self.actions = "a_next" in onward.names, np.arange(spec.actions)
        self.low, self.high = np.full((2, spec.states, spec.actions), START(spec), float)
        self.visits, self.t = np.zeros(self.low.shape), 0
        self.waiting: tuple[int, int, Step] | None = None
        self.latest: tuple[int, int, Step] | None = None
        self.outcomes: list[float] = []  # What the latest update may have given.
        self.stale: tuple[Array, Array] | None = None  # The low and high row before that update.

    def update(self, state: int, action: int, step: Step) -> None:
        if self.draws and not (step[2] or step[3]):
            self.waiting = state, action, step
        else:
            self.learn(state, action, step, self.actions if self.draws else self.actions[:1])

    def begin(self, round: Round) -> None:
        """Note which actions were greedy when the learner drew this one, and then learn from that draw."""
        if round.values is not None and len(self.outcomes) > 1:
            self._settle(round.values)
        state, waiting, self.waiting = round.context, self.waiting, None
        slack = round.tie * (1 + abs(self.low[state].max())) + round.blur * (1 + abs(self.low).max())
        self.best, self.greedy = self.low[state].argmax(), self.high[state] >= self.low[state].max() - slack
        if self.draws and not waiting and self.stale and self.latest and self.latest[0] == state:
            # A SARSA that defers every update draws an episode's first action before the last one's update.
            self.greedy |= self.stale[1] >= self.stale[0].max() - slack
        if self.draws and round.stated is not None and waiting:
            # The action was drawn already, and perhaps from a row that has changed since.
            round.stated = None if waiting[0] == state or round.stated.max() > 1 - round.tie else round.stated
        if waiting:
            self.learn(*waiting, [round.action])

    def ties(self, state: int, tie: float) -> Array:
        return np.where(self.greedy, self.greedy.argmax(), self.actions)

    def chances(self, state: int) -> Array:
        epsilon, best = EXPLORATION(self.spec, t=self.t), self.actions == self.best
        return (1 - epsilon) * best + epsilon * (self.explores(best) if self.explores else 1 / len(best))

    def judge_values(self, round: Round) -> Decision:
        return judge_table(self.low, self.high, round, self.latest)

    def if_paid(self, round: Round, step: Step) -> tuple[Array, Array, float, float]:
        """The state's row, the entry after this step, and what a unit more of reward would add to that."""
        state, (following, reward, terminated, truncated) = round.context, step
        moved = partial(self.moved, self.low, state, round.action, drawn=self.low[following].argmax())
        unpaid, paid = moved(step), moved((following, reward + 1, terminated, truncated))
        return self.low[state], self.high[state], unpaid, paid - unpaid

    def learn(self, state: int, action: int, step: Step, draws: Any) -> None:
        self.latest, self.stale = (state, action, step), (self.low[state].copy(), self.high[state].copy())
        tables = (self.low, self.high) if self.draws else (self.low,)
        self.outcomes = [self.moved(q, state, action, step, drawn) for q in tables for drawn in draws]
        self.low[state, action], self.high[state, action] = min(self.outcomes), max(self.outcomes)
        self.visits[state, action] += 1
        self.t += 1

    def moved(self, q: Array, state: int, action: int, step: Step, drawn: int) -> float:
        following, reward, terminated, truncated = step
        spec, old, r = self.spec, q[state, action], REWARD(self.spec, r=reward)
        if self.ends(terminated, truncated):
            target = LAST_TARGET(spec, r=r, Q=old)
        else:
            onward = self.onward(spec, Q_next=q[following], Q_here=q[state], a=action, a_next=drawn)
            target = TARGET(spec, r=r, V=onward, Q=old)
        n = self.visits[state, action] + 1
        return float(UPDATE(spec, Q=old, target=target, n=n, t=self.t + 1))

    def _settle(self, shown: Array) -> None:
        """The learner's table tells which action it drew."""
        assert self.latest
        entry = self.latest[:2]
        self.low[entry] = self.high[entry] = min(self.outcomes, key=lambda value: abs(value - shown[entry]))
        self.outcomes = []


def judge_table(low: Array, high: Array, round: Round, latest: tuple[int, int, Step] | None) -> Decision:
    """The learner's `q_values` must lie between these, but for terminal states."""
    slack = round.tie * (1 + abs(low)) + round.blur * (1 + abs(low).max())
    errors = np.maximum(low - round.values, round.values - high)
    wrong = ~(errors <= slack) & round.live[:, None]
    if not wrong.any():
        return Decision()
    state, action = np.argwhere(wrong)[0]
    fault = (
        f"q_values gave Q({state}, {action}) = {round.values[state, action]:.6g}, and the reference gives "
        f"{low[state, action]:.6g}. {_cause(latest)}"
    )
    states = np.flatnonzero(round.live)
    table = {"state": states, "reference's Q": low[states], "learner's Q": round.values[states]}
    return Decision(fault=fault, table=table, error=float(np.fmin(errors[wrong].max(), 1)))


def _cause(latest: tuple[int, int, Step] | None) -> str:
    if latest is None:
        return "No step has been taken"
    state, action, (following, reward, terminated, truncated) = latest
    ends = ["terminated"] * terminated + ["was truncated"] * truncated
    end = f", where the episode {' and '.join(ends)}" if ends else ""
    result = f"paid {reward:.6g} and led to state {following}{end}"
    return f"That follows action {action} in state {state}, which {result}"


class _Skipping(Tabular):
    def __init__(self, spec: Any, onward: Formula, skips: Ends) -> None:
        super().__init__(spec, onward)
        self.skips = skips

    def update(self, state: int, action: int, step: Step) -> None:
        if not self.skips(*step[2:]):
            super().update(state, action, step)


class _Resetting(Tabular):
    """As under a wrapper that resets by itself, the next state is the first of the next episode."""

    def update(self, state: int, action: int, step: Step) -> None:
        if any(step[2:]) and not self.ends(*step[2:]):
            self.waiting = state, action, step
        else:
            super().update(state, action, step)

    def begin(self, round: Round) -> None:
        if self.waiting:
            state, action, (_, *rest) = self.waiting
            self.waiting = state, action, (round.context, *rest)  # type: ignore[assignment]
        super().begin(round)


class _Leaking(Tabular):
    """It bootstraps from a terminal state, whose Q it sets to the next episode's first reward."""

    def update(self, state: int, action: int, step: Step) -> None:
        if self.latest and self.latest[2][2] and not self.waiting:
            self.low[self.latest[2][0]] = self.high[self.latest[2][0]] = step[1]
        super().update(state, action, step)


class _Replacing(Tabular):
    def moved(self, q: Array, state: int, action: int, step: Step, drawn: int) -> float:
        return step[1] if step[2] else super().moved(q, state, action, step, drawn)


class _Redrawing(Tabular):
    """What it learns from is a draw that it does not play."""

    def update(self, state: int, action: int, step: Step) -> None:
        self.learn(state, action, step, self.actions)


class _Keeping(Tabular):
    """It plays the action that it drew on truncation, though the next episode starts elsewhere."""

    def update(self, state: int, action: int, step: Step) -> None:
        super().update(state, action, (*step[:3], False))

    def begin(self, round: Round) -> None:
        super().begin(replace(round, context=self.waiting[2][0]) if self.waiting else round)


def _never(terminated: bool, truncated: bool) -> bool:
    return False


def _variants(onward: Formula, kin: list[str]) -> dict[str, list[Maker]]:
    ends: dict[str, Ends] = {
        "truncation is taken for termination, so the target there is r alone": lambda end, cut: end or cut,
        "it bootstraps from a terminal state": _never,
        "truncation wins over termination when both are true": lambda end, cut: end and not cut,
    }
    skips: dict[str, Ends] = {
        "an episode's last step is not learned from": lambda end, cut: end or cut,
        "a step that is truncated is not learned from": lambda end, cut: cut and not end,
        "a step that terminates is not learned from": lambda end, cut: end,
    }
    kinds: dict[str, list[Any]] = {
        **{name: [partial(Tabular, ends=rule)] for name, rule in ends.items()},
        **{name: [partial(_Skipping, skips=rule)] for name, rule in skips.items()},
        **{name: [partial(Tabular, explores=rule)] for name, rule in EXPLORATIONS.items()},
        "at an episode's end it bootstraps from the next episode's first state": [
            _Resetting,
            partial(_Resetting, ends=_never),
        ],
        "one episode leaks into the next: a terminal state's Q is set from the next episode's first reward": [
            partial(_Leaking, ends=_never)
        ],
        "on termination Q is set to r, with no step size": [_Replacing],
    }
    if "a_next" in onward.names:
        kinds[REDRAWN] = [_Redrawing]
        kinds["one episode leaks into the next: the action drawn on truncation is played after it"] = [
            _Keeping
        ]
    found: dict[str, list[Maker]] = {
        name.replace("arm", "action"): [partial(k, onward=onward) for k in ks] for name, ks in kinds.items()
    }
    bracketed = rewritten(partial(Tabular, onward=onward), TARGET, "r + discount * (V - Q) + Q")
    found["a bracket is misplaced, so the old value is discounted too: r + discount (V - Q)"] = [
        bracketed,
        rewritten(bracketed, LAST_TARGET, "r - discount * Q + Q"),
    ]
    if "a_next" not in onward.names:
        repeating = rewritten(partial(Tabular, onward=onward), onward, "Q_next[a]")
        found["the next state's value is its Q at the action just taken"] = [repeating]
    others: dict[str, list[Maker]] = {f"it is {name}": [partial(_reference_of, name)] for name in kin}
    return found | others | forgetful(partial(Tabular, onward=onward))


def _reference_of(name: str, spec: Any) -> Any:
    return find(name).conventions[""](spec)


def _stage(about: str, runs: int, rounds: int, **menus: tuple[Any, ...]) -> Stage:
    return Stage(about, runs, rounds, MENUS | menus)


STAGES = {
    "decisions": _stage("short runs", 40, 80),
    "long-runs": _stage("long runs", 2, 2500),
    "short-episodes": _stage("runs with short episodes", 20, 200, limit=(2, 3, 1, 5), spread=(0.0, 0.0, 0.3)),
    "long-episodes": _stage("runs with no time limit", 14, 300, limit=(0,), spread=(1.0,), actions=(3, 2, 4)),
    "plain-rewards": _stage("runs with plain rewards", 24, 120, payouts=("signed", "constant", "sparse")),
    "many-actions": _stage("runs with many states and actions", 2, 800, states=(12,), actions=(10,)),
}


def tabular_algorithm(onward: Formula, kin: list[str]) -> Algorithm:
    """`onward` is the value of the next state. The algorithms in `kin` are those that it is mistaken for."""
    return Algorithm(
        StepGame,
        STAGES,
        {"": partial(Tabular, onward=onward)},
        _variants(onward, kin),
        parameters={"epsilon": 0.1, "step_size": 0.1, "initial": 0.0},
        limits={"epsilon": (0, 1), "step_size": (0, 1), "initial": (-1e4, 1e4)},
        passed=("epsilon", "step_size", "initial", "discount"),
        fit=EXPLORATION_FIT,
        formulas=(onward, REWARD, TARGET, UPDATE, LAST_TARGET, START, EXPLORATION),
        vague=(REDRAWN,),
        randomised=True,
        takes_delay="a_next" not in onward.names,  # SARSA needs a step's feedback to draw its next action.
    )

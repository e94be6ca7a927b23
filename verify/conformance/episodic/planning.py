"""Optimistic backward induction, and what often goes wrong in it."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from verify.conformance.algorithm import Algorithm, Maker, Stage
from verify.conformance.decisions import Array, tolerance
from verify.conformance.episodic.game import LONG_MENUS, MENUS, MdpGame, Step, count_visits
from verify.conformance.formula import Formula
from verify.conformance.variants import LOGS, Forgetful, forgetful, retuned


class Data(NamedTuple):
    """What is known of one step's state-action pairs."""

    p: Array  # (states, actions, states), empirical
    n: Array  # (states, actions), at least 1
    log: float  # L
    left: int  # H - h
    spec: Any


class Onward(NamedTuple):
    """Bounds on the value that follows each pair."""

    upper: Array
    lower: Array
    bonus: Array = None  # OVI's phi.
    blur: float = 0.0  # What rounding in float32 may add to `upper`, beyond the usual.


def union_log(spec: Any, events: int) -> float:
    """L = log(events SAHT / delta)."""
    return math.log(events * spec.states * spec.actions * spec.steps * spec.rounds) - math.log(spec.delta)


class Planner:
    """Backward induction with `onward`, which is `evi` or `ovi`."""

    def __init__(self, spec: Any, onward: Callable[..., Onward], log: float) -> None:
        self.spec, self.onward, self.log = spec, onward, log
        self.counts = np.zeros((spec.steps, spec.states, spec.actions, spec.states))

    def update(self, start: int, policy: Array, visited: Array) -> None:
        count_visits(self.counts, policy, visited)

    def plans(self, policy: Array, tie: float) -> Iterator[list[Step]]:
        """One for each way to break ties that changes OVI's lower values. The first follows `policy`."""
        zeros, self.tie = np.zeros(self.spec.states), tie
        return self._extend([], zeros, zeros, policy)

    def value(self, plan: list[Step], policy: Array) -> Array:
        """The policy's optimistic value from each first state. A tied action is as good as the best."""
        states, values = np.arange(self.spec.states), np.zeros(self.spec.states)
        for h, step in reversed(list(enumerate(plan))):
            onward = np.zeros_like(step.q)
            if step.data and step.bonus is None:
                onward = self.onward(step.data, values, values).upper
            elif step.data:
                onward = np.minimum(step.data.p @ values + step.bonus, values.max())
            q = self.q(h, onward, values.max())
            q += step.tied * (step.q.max(axis=1, keepdims=True) - step.q)
            values = q[states, policy[h]]
        return values

    def q(self, h: int, onward: Array, unseen: float) -> Array:
        """The reward plus the value that follows, which for an unseen pair is `unseen`."""
        return self.spec.rewards[h] + np.where(self.counts[h].any(axis=-1), onward, unseen)

    def _extend(self, later: list[Step], upper: Array, lower: Array, policy: Array) -> Iterator[list[Step]]:
        h = self.spec.steps - 1 - len(later)
        data, (high, floor, bonus, blur) = None, Onward(0.0, 0.0)
        if later:
            n = np.maximum(self.counts[h].sum(axis=-1), 1)
            data = Data(self.counts[h] / n[..., None], n, self.log, len(later), self.spec)
            high, floor, bonus, blur = self.onward(data, upper, lower)
        q = self.q(h, high, upper.max())
        best, informed = q.max(axis=1), bool((q - self.spec.rewards[h]).min() < upper.max() - 1e-9)
        slack = float(tolerance(best.max(), tie=self.tie)) + blur + (later[0].slack if later else 0.0)
        tied = q >= best[:, None] - slack
        steps = [Step(q, tied, slack, informed, data, bonus), *later]
        if h == 0:
            yield steps
            return
        choices = []
        rows = zip(policy[h].tolist(), tied.tolist(), self.q(h, floor, lower.min()).tolist(), strict=True)
        for own, greedy, lows in rows:
            choices.append(dict.fromkeys(round(lows[a], 9) for a in (own, *range(len(lows))) if greedy[a]))
        for choice in itertools.product(*choices):
            yield from self._extend(steps, best, np.array(choice), policy)
            if later and bonus is None:  # EVI has no use for lower values.
                return


def planner(onward: Callable[..., Onward], events: int, kind: type[Planner] = Planner) -> Maker:
    return lambda spec: kind(spec, onward, union_log(spec, events))


def _halved_and_forgetful(make: Maker, spec: Any) -> Forgetful:
    return Forgetful(retuned(make, c=lambda spec: spec.c / 2), spec)


CONTROL_WITH_C = "has half the bonus, and misses every second update", _halved_and_forgetful


def planning_stages(runs: int, rounds: int, /, **menus: tuple[Any, ...]) -> dict[str, Stage]:
    long = Stage("long runs too", runs, rounds, LONG_MENUS | menus)
    return {"decisions": Stage("short runs", 30, 15, MENUS), "long-runs": long}


def planning_algorithm(
    onward: Callable[..., Onward],
    events: int,
    others: dict[str, Any],
    runs: int,
    rounds: int,
    slow_start: int,
    formula: Formula,
) -> Algorithm:
    """`others` are wrong versions of `onward`."""
    parts = {"": planner(onward, events)}, _variants(onward, events, dict(others))
    return Algorithm(
        MdpGame,
        planning_stages(runs, rounds),
        *parts,
        rewards="unit",
        slow_start=slow_start,
        formulas=(formula,),
    )


def _variants(onward: Callable[..., Onward], events: int, onwards: dict[str, Any]) -> dict[str, list[Maker]]:
    logs: dict[str, Callable[[Any], float]] = {
        "L has no union bound: it is log(1 / delta)": lambda spec: -math.log(spec.delta),
        "L lacks the number of episodes": lambda spec: union_log(spec, events) - math.log(spec.rounds),
        "L lacks the number of steps": lambda spec: union_log(spec, events) - math.log(spec.steps),
        f"L {'lacks the' if events == 3 else 'has a'} factor 3": lambda spec: union_log(spec, 4 - events),
        **{name: partial(lambda b, spec: union_log(spec, events) / b, base) for name, base in LOGS.items()},
    }
    onwards["the backup keeps one successor, as with = for +="] = partial(_last_successor, onward)
    found: dict[str, list[Maker]] = {name: [planner(other, events)] for name, other in onwards.items()}
    for name, log in logs.items():
        found[name] = [partial(lambda log, spec: Planner(spec, onward, log(spec)), log)]
    found["the steps share their counts"] = [planner(onward, events, _Pooled)]
    found["every step's value starts at H"] = [planner(onward, events, _AtHorizon)]
    return found | forgetful(planner(onward, events))


def _last_successor(onward: Callable[..., Onward], data: Data, upper: Array, lower: Array) -> Onward:
    right = onward(data, upper, lower)
    if right.bonus is not None:
        return right._replace(upper=np.minimum(data.p[..., -1] * upper[-1] + right.bonus, upper.max()))
    last = np.arange(len(upper)) == len(upper) - 1
    # EVI's value is linear in U while the states keep their order, so a nudge shows the last one's mass.
    mass = (onward(data, upper + 1e-7 * last, lower).upper - right.upper) / 1e-7
    return right._replace(upper=mass * upper[-1])


class _Pooled(Planner):
    def update(self, start: int, policy: Array, visited: Array) -> None:
        for h in range(self.spec.steps):
            self.counts[:, visited[h], policy[h, visited[h]], visited[h + 1]] += 1


class _AtHorizon(Planner):
    def q(self, h: int, onward: Array, unseen: float) -> Array:
        return np.where(self.counts[h].any(axis=-1), self.spec.rewards[h] + onward, self.spec.steps)

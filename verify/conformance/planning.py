"""EVI and OVI as formulas, in plain NumPy. They share no code with hcb."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from verify.conformance.rulings import SINGLE, Array, tolerance


class Data(NamedTuple):
    """What is known of one step's state-action pairs."""

    p: Array  # (states, actions, states), empirical
    n: Array  # (states, actions), at least 1
    log: float  # L
    left: int  # H - h


class Onward(NamedTuple):
    """Bounds on the value that follows each pair."""

    upper: Array
    lower: Array
    bonus: Array = None  # OVI's phi.
    blur: float = 0.0  # What rounding in float32 may add to `upper`, beyond the usual.


def evi(data: Data, upper: Array, lower: Array, scale: float = 1.0) -> Onward:
    """Move eps / 2 of the mass to the best state, from the worst first."""
    eps, order = scale * np.sqrt(2 * len(upper) * data.log / data.n), upper.argsort()
    p = data.p[..., order]
    staying = np.minimum(p, np.maximum(p.cumsum(axis=-1) - eps[..., None] / 2, 0))
    return Onward(upper.max() - staying @ (upper.max() - upper[order]), np.zeros_like(eps))


def ovi(data: Data, upper: Array, lower: Array, weights: tuple[float, ...] = (1, 1, 1)) -> Onward:
    """phi = sqrt(2 L / N) (sd(U) + sqrt(E (U - D)^2)) + 3 (H - h) L / N, whose three terms have `weights`."""
    mean, root, top = data.p @ upper, np.sqrt(2 * data.log / data.n), upper.max()
    variance = (data.p * (upper - mean[..., None]) ** 2).sum(axis=-1)
    sd, gap = np.sqrt(variance), np.sqrt(data.p @ (upper - lower) ** 2)
    phi = root * (weights[0] * sd + weights[1] * gap) + weights[2] * 3 * data.left * data.log / data.n
    # A variance taken as E U^2 - (E U)^2 is off by a rounding of U^2, and near 0 its root magnifies that.
    blur = (root * (np.sqrt(variance + 8 * SINGLE * top**2) - sd) * (mean + phi < top)).max()
    return Onward(np.minimum(mean + phi, top), np.maximum(data.p @ lower - phi, lower.min()), phi, blur)


def union_log(spec: Any, events: int) -> float:
    """L = log(events SAHT / delta)."""
    return math.log(events * spec.states * spec.actions * spec.steps * spec.rounds) - math.log(spec.delta)


class Step(NamedTuple):
    q: Array  # (states, actions): upper Q
    tied: Array  # (states, actions): whether each action is greedy, to within a tie
    slack: float  # How far rounding and ties may have moved this step's values.
    informed: bool  # Whether the data hold any pair's value below the best that could follow.
    data: Data | None = None
    bonus: Array = None


class Planner:
    """Backward induction with `onward`, which is `evi` or `ovi`."""

    def __init__(self, spec: Any, onward: Callable[..., Onward], log: float) -> None:
        self.spec, self.onward, self.log = spec, onward, log
        self.counts = np.zeros((spec.steps, spec.states, spec.actions, spec.states))

    def update(self, start: int, policy: Array, visited: Array) -> None:
        for h in range(self.spec.steps):
            self.counts[h, visited[h], policy[h, visited[h]], visited[h + 1]] += 1

    def plans(self, policy: Array) -> Iterator[list[Step]]:
        """One for each way to break ties that changes OVI's lower values. The first follows `policy`."""
        zeros = np.zeros(self.spec.states)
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
            data = Data(self.counts[h] / n[..., None], n, self.log, len(later))
            high, floor, bonus, blur = self.onward(data, upper, lower)
        q = self.q(h, high, upper.max())
        best, informed = q.max(axis=1), bool((q - self.spec.rewards[h]).min() < upper.max() - 1e-9)
        slack = float(tolerance(best.max())) + blur + (later[0].slack if later else 0.0)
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
            if getattr(self.onward, "func", self.onward) is evi:  # It has no use for lower values.
                return

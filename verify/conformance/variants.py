"""Known departures from each algorithm. A failure is put down to those that explain the learner's runs."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from verify.conformance.planning import Data, Onward, Planner, evi, ovi, union_log
from verify.conformance.references import (
    HcUcb,
    Index,
    LinUcb,
    Regression,
    beta,
    gamma,
    linucb_score,
    paths_of,
    ucb1_index,
    ucb_index,
)
from verify.conformance.rulings import Array, tolerance

Maker = Callable[[Any], Any]  # From a spec to a reference.
_SCALES = {
    "the {} is lost": 0.0,
    "the {} is doubled": 2.0,
    "the {} is halved": 0.5,
    "the {} is sqrt(2) times too large": 2**0.5,
    "the {} is sqrt(2) times too small": 0.5**0.5,
}
_LOGS = {"log10 is used for the natural log": math.log(10), "log2 is used for the natural log": math.log(2)}


class Forgetful:
    """A reference that misses every second update. It is also every check's control."""

    def __init__(self, make: Maker, spec: Any, kept: int = 1, clocked: int = 0) -> None:
        """Calls are `kept` if odd (1) or if even (0). If `clocked`, a missed round still counts toward t."""
        self.reference, self.calls, self.kept, self.clocked = make(spec), 0, kept, clocked

    def update(self, *round: Any) -> None:
        self.calls += 1
        if self.calls % 2 == self.kept:
            self.reference.update(*round)
        elif self.clocked and isinstance(self.reference, Index | HcUcb):
            self.reference.t += 1

    def __getattr__(self, name: str) -> Any:
        return getattr(self.reference, name)


def forgetful(make: Maker) -> dict[str, list[Maker]]:
    ways = [partial(Forgetful, make, kept=kept, clocked=clocked) for kept in (1, 0) for clocked in (0, 1)]
    return {"every second update is dropped": list(ways)}


def index_variants(index: Callable[..., Array]) -> dict[str, list[Maker]]:
    def bonus(n: Array, t: int, spec: Any) -> Array:
        return index(0.0, n, t, spec)

    formulas: dict[str, Callable[..., Array]] = {
        "the index is clipped at 1": lambda m, *rest: np.minimum(index(m, *rest), 1),
        "the square root is dropped from the bonus": lambda m, *rest: m + bonus(*rest) ** 2,
        "the mean is divided by the count twice": lambda m, n, *rest: m / n + bonus(n, *rest),
        "the sum of rewards is used for their mean": lambda m, n, *rest: m * n + bonus(n, *rest),
        "the bonus divides by n + 1": lambda m, n, *rest: m + bonus(n + 1, *rest),
        "the count is outside the square root": lambda m, n, *rest: m + bonus(n * n, *rest),
        "the bonus is subtracted": lambda m, *rest: m - bonus(*rest),
        "the count and the round are swapped": lambda m, n, t, _: m + np.sqrt(2 * np.log(n) / max(t, 1)),
        "the horizon is used in the logarithm": lambda m, n, _, spec: (
            m + np.sqrt((2 if index is ucb1_index else 1) * math.log(spec.rounds) / n)
        ),
        "it is ucb1, with 2 log t in the bonus": ucb1_index,
        "it is ucb, with log(1 / delta) in the bonus": ucb_index,
    }
    scales = {name.format("bonus"): c for name, c in _SCALES.items()} | {k: c**-0.5 for k, c in _LOGS.items()}
    for name, scale in scales.items():
        formulas[name] = partial(lambda c, m, *rest: m + c * bonus(*rest), scale)
    found: dict[str, list[Maker]] = {
        name: [partial(Index, index=formula, ahead=ahead) for ahead in (0, 1)]
        for name, formula in formulas.items()
        if formula is not index
    }
    found["the bonus is lost"].append(partial(Index, index=lambda m, *_: 2 * m))
    found["an arm's first pull is not counted"] = [partial(_Uncounted, index=index)]
    cold = "an unpulled arm scores 0 (for a learner that needs a warm start, set warm_start=1)"
    for name, unseen in ((cold, 0), ("the index is clipped at 1", 1)):
        found.setdefault(name, []).extend(partial(_Cold, index=index, ahead=a, unseen=unseen) for a in (0, 1))
    return found | forgetful(partial(Index, index=index))


class _Uncounted(Index):
    """Every arm stays unseen, so the learner keeps to its first choice."""

    def upper_bounds(self, context: None) -> Array:
        return np.where((self.counts > 0) | (self.t == 0), np.inf, -np.inf)


class _Cold(Index):
    def __init__(self, spec: Any, index: Callable[..., Array], ahead: int, unseen: int) -> None:
        super().__init__(spec, index, ahead)
        self.unseen = unseen

    def upper_bounds(self, context: None) -> Array:
        scores = super().upper_bounds(context)
        return np.minimum(scores, 1) if self.unseen else np.where(self.counts > 0, scores, 0.0)


def linucb_variants() -> dict[str, list[Maker]]:
    scores: dict[str, Callable[[Array, Array, Any], Array]] = {
        "the square root is dropped from the width": lambda e, w, spec: e + spec.alpha * w**2,
        "alpha is inside the square root": lambda e, w, spec: e + math.sqrt(spec.alpha) * w,
        "alpha is ignored, and taken as 1": lambda e, w, spec: e + w,
        "the score is clipped at 1": lambda e, w, spec: np.minimum(e + spec.alpha * w, 1),
        "the score is clipped to [0, 1]": lambda e, w, spec: np.clip(e + spec.alpha * w, 0, 1),
        "the bonus is subtracted": lambda e, w, spec: e - spec.alpha * w,
        "only the first dim arms are scored": lambda e, w, spec: np.where(
            np.arange(len(e)) < spec.dim, linucb_score(e, w, spec), -np.inf
        ),
    }
    for name, scale in _SCALES.items():
        scores[name.format("bonus")] = partial(lambda c, e, w, spec: linucb_score(e, c * w, spec), scale)
    found: dict[str, list[Maker]] = {name: [partial(LinUcb, score=score)] for name, score in scores.items()}
    found["an unfitted arm's inverse starts at ridge I, not I / ridge"] = [_Unfitted]
    return found | _ridge_variants(LinUcb) | forgetful(LinUcb)


class _Unfitted(LinUcb):
    def upper_bounds(self, features: Array) -> Array:
        estimate, width = self.regression.predict(features)
        fitted = abs(features) @ (self.regression.gram.diagonal() > self.spec.ridge) > 0
        return linucb_score(estimate, np.where(fitted, width, self.spec.ridge * width), self.spec)


def _ridge_variants(make: Maker) -> dict[str, list[Maker]]:
    def starting_at(power: int, spec: Any) -> Any:
        reference = make(spec)
        for regression in getattr(reference, "regressions", None) or [reference.regression]:
            regression.gram = spec.ridge**power * np.eye(spec.dim)
            regression.inverse = np.linalg.inv(regression.gram)
        return reference

    return {
        "the inverse starts at ridge I, not I / ridge": [partial(starting_at, -1)],
        "ridge is ignored, and V starts at I": [partial(starting_at, 0)],
    }


def _radius(
    spec: Any, t: int, regression: Regression, prior: float = 0.5, events: int = 1, base: float = 1.0
) -> float:
    union = 2 * math.log((len(spec.thresholds) + events if events >= 0 else 1) / spec.delta)
    start = spec.ridge**prior * spec.norm_bound
    return float(start + spec.noise * math.sqrt((union + gamma(spec, t)) / base))


def _log_det(spec: Any, t: int, regression: Regression) -> float:
    volume = np.linalg.slogdet(regression.gram / spec.ridge)[1]
    union = 2 * math.log((len(spec.thresholds) + 1) / spec.delta)
    return float(math.sqrt(spec.ridge) * spec.norm_bound + spec.noise * math.sqrt(union + volume))


def hc_ucb_variants() -> dict[str, list[Maker]]:
    radii: dict[str, Callable[..., float]] = {
        "a log-det radius: log(det V / ridge^dim) in place of Gamma_t, which is valid and tighter": _log_det,
        "sqrt(ridge) norm_bound is dropped from the radius": lambda spec, *rest: (
            beta(spec, *rest) - math.sqrt(spec.ridge) * spec.norm_bound
        ),
        "the radius has ridge for sqrt(ridge)": partial(_radius, prior=1),
        "the radius has norm_bound without sqrt(ridge)": partial(_radius, prior=0),
        "there is no union bound over levels: log(1 / delta) in the radius": partial(_radius, events=-1),
        "the union bound is over H regressions, not H + 1": partial(_radius, events=0),
        "Gamma_t is taken at t + 1": lambda spec, t, regression: beta(spec, t + 1, regression),
        "Gamma_t is taken at the horizon": lambda spec, _, regression: beta(spec, spec.rounds, regression),
        "Gamma_t is dropped from the radius": lambda spec, _, regression: beta(spec, 0, regression),
        **{name: partial(_radius, base=base) for name, base in _LOGS.items()},
    }
    for name, scale in _SCALES.items():
        radii[name.format("radius")] = partial(lambda c, *rest: c * beta(*rest), scale)
    costs: dict[str, Callable[..., Array]] = {
        "the constraints are ignored": lambda low, **_: low - np.inf,
        "the last level is unchecked": lambda low, **_: np.c_[low[:, :-1], low[:, -1] - np.inf],
        "only the last level is checked": lambda low, **_: np.c_[low[:, :-1] - np.inf, low[:, -1]],
        "the thresholds are reversed": lambda low, limits, **_: low + limits - limits[::-1],
        "costs are judged by their upper bounds": lambda low, bonus, **_: low + 2 * bonus,
        "costs are judged by their estimates alone": lambda low, bonus, **_: low + bonus,
        "cost bounds are clipped at 0": lambda low, **_: np.maximum(low, 0),
        "the fallback is not the least worst excess": lambda low, limits, **_: (
            limits + np.where(low > limits + tolerance(limits), 1.0, low - limits)
        ),
    }
    found: dict[str, list[Maker]] = {name: [partial(HcUcb, radius=radius)] for name, radius in radii.items()}
    found |= {name: [partial(_OtherCosts, costs=change)] for name, change in costs.items()}
    found["the leaf's width is used for its ancestors' costs"] = [
        partial(_OtherCosts, costs=lambda low, bonus, leaf, **_: low + bonus - leaf[0][:, None]),
        partial(_OtherCosts, costs=lambda low, bonus, leaf, **_: low + bonus - leaf[-1][:, None]),
        partial(_OtherCosts, costs=lambda low, bonus, leaf, **_: low + bonus - leaf[1:].T),
    ]
    found["the reward's upper bound is clipped at 1"] = [_Clipped]
    return found | _ridge_variants(HcUcb) | forgetful(HcUcb)


class _Clipped(HcUcb):
    def upper_bounds(self, tree: Any) -> Array:
        return np.minimum(super().upper_bounds(tree), 1)


class _OtherCosts(HcUcb):
    def __init__(self, spec: Any, costs: Callable[..., Array]) -> None:
        super().__init__(spec)
        self.costs = costs

    def path_costs(self, tree: Any) -> Array:
        rows = tree.features[paths_of(tree)]
        bonus = np.array([self.interval(h + 1, rows[:, h])[1] for h in range(rows.shape[1])]).T
        leaf = np.array([self.interval(r, rows[:, -1])[1] for r in range(len(self.regressions))])
        return self.costs(low=super().path_costs(tree), bonus=bonus, leaf=leaf, limits=self.spec.thresholds)


def planner(onward: Callable[..., Onward], events: int, kind: type[Planner] = Planner) -> Maker:
    return lambda spec: kind(spec, onward, union_log(spec, events))


def mdp_variants(onward: Callable[..., Onward], events: int) -> dict[str, list[Maker]]:
    logs: dict[str, Callable[[Any], float]] = {
        "L has no union bound: it is log(1 / delta)": lambda spec: -math.log(spec.delta),
        "L lacks the number of episodes": lambda spec: union_log(spec, events) - math.log(spec.rounds),
        "L lacks the number of steps": lambda spec: union_log(spec, events) - math.log(spec.steps),
        f"L {'lacks the' if events == 3 else 'has a'} factor 3": lambda spec: union_log(spec, 4 - events),
        **{name: partial(lambda b, spec: union_log(spec, events) / b, base) for name, base in _LOGS.items()},
    }
    onwards: dict[str, Callable[..., Onward]] = {
        name.format("bonus"): partial(evi, scale=c) if onward is evi else partial(ovi, weights=(c, c, c))
        for name, c in _SCALES.items()
    }
    onwards["the backup keeps one successor, as with = for +="] = partial(_last_successor, onward)
    if onward is evi:
        onwards["the radius lacks its factor S"] = lambda d, u, low: evi(d, u, low, len(u) ** -0.5)
    else:
        onwards["phi lacks sd(U)"] = partial(ovi, weights=(0, 1, 1))
        onwards["phi lacks sqrt(E (U - D)^2)"] = partial(ovi, weights=(1, 0, 1))
        onwards["phi lacks 3 (H - h) L / N"] = partial(ovi, weights=(1, 1, 0))
        onwards["phi has H - h + 1 for H - h"] = lambda d, *rest: ovi(d._replace(left=d.left + 1), *rest)
    found: dict[str, list[Maker]] = {name: [planner(other, events)] for name, other in onwards.items()}
    for name, log in logs.items():
        found[name] = [partial(lambda log, spec: Planner(spec, onward, log(spec)), log)]
    found["it is ovi" if onward is evi else "it is evi"] = [
        planner(ovi if onward is evi else evi, 4 - events)
    ]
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

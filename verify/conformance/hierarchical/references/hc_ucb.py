"""HC-UCB: the most optimistic leaf, among the paths whose costs may be within every threshold."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from verify.conformance.algorithm import Algorithm, Maker, Stage, sample
from verify.conformance.decisions import Array, tolerance
from verify.conformance.formula import Formula
from verify.conformance.hierarchical.game import MENUS, TreeGame, paths_of
from verify.conformance.linear.ridge import GRAM, MOMENT, Regression, ridge_variants
from verify.conformance.matches import play, repeat
from verify.conformance.variants import LOGS, SCALES, forgetful

UNCONSTRAINED = "the constraints are ignored"
GAMMA = Formula("Gamma_t", "d * log(1 + t / (ridge * d))", others={"T": ""})
BETA = Formula(
    "the radius",
    "sqrt(ridge) * norm_bound + noise * sqrt(2 * log((levels + 1) / delta) + Gamma)",
    others={"d": "the dimension"},
)


def gamma(spec: Any, t: int) -> float:
    return float(GAMMA(spec, t=t))


def beta(spec: Any, t: int, regression: Regression) -> float:
    return float(BETA(spec, levels=len(spec.thresholds), Gamma=gamma(spec, t)))


class HcUcb:
    """Regression 0 is the reward's, on leaves. Regression h is the cost's at level h."""

    def __init__(self, spec: Any, radius: Callable[..., float] = beta) -> None:
        self.spec, self.radius, self.t = spec, radius, 0
        self.regressions = [Regression(spec) for _ in range(len(spec.thresholds) + 1)]

    def update(self, tree: Any, leaf: int, feedback: Array) -> None:
        self.t += 1
        self.regressions[0].add(tree.features[leaf], feedback[0])
        node = leaf
        for level in range(len(self.spec.thresholds), 0, -1):
            self.regressions[level].add(tree.features[node], feedback[level])
            node = tree.parents[node]

    def interval(self, regression: int, rows: Array) -> tuple[Array, Array]:
        """Each row's estimate, and beta times its width."""
        estimate, width = self.regressions[regression].predict(rows)
        return estimate, self.radius(self.spec, self.t, self.regressions[regression]) * width

    def upper_bounds(self, tree: Any) -> Array:
        return np.add(*self.interval(0, tree.features))

    def path_costs(self, tree: Any) -> Array:
        """(leaves, levels): the lower bound on the cost of each node on each path."""
        levels = enumerate(paths_of(tree).T, start=1)
        return np.array([np.subtract(*self.interval(h, tree.features[nodes])) for h, nodes in levels]).T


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


def _variants() -> dict[str, list[Maker]]:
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
        **{name: partial(_radius, base=base) for name, base in LOGS.items()},
    }
    for name, scale in SCALES.items():
        radii[name.format("radius")] = partial(lambda c, *rest: c * beta(*rest), scale)
    costs: dict[str, Callable[..., Array]] = {
        UNCONSTRAINED: lambda low, **_: low - np.inf,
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
    return found | ridge_variants(HcUcb) | forgetful(HcUcb)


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


def _ignores_thresholds(make: Callable[..., Any], algorithm: Algorithm) -> bool:
    """Whether it plays the same whether every path or none is within the thresholds."""
    for seed in range(8):
        case = sample(algorithm.protocol.menus, seed)
        levels = len(case["thresholds"])
        run = play(make, algorithm.setup(case), {"": HcUcb}, 30, judged=False)
        for far in 1e6, -1e6:
            moved = replace(run, game=algorithm.setup({**case, "thresholds": [far] * levels}))
            if run.broken or repeat(make, [moved]):
                return False
    return True


STAGES = {
    "decisions": Stage("short runs", 60, 40, MENUS),
    "long-runs": Stage("long runs too", 3, 600, MENUS | {"trees": ("close",)}),
}
ALGORITHM = Algorithm(
    TreeGame,
    STAGES,
    {"": HcUcb},
    _variants(),
    formulas=(BETA, GAMMA, GRAM, MOMENT),
    symptoms={UNCONSTRAINED: _ignores_thresholds},
)

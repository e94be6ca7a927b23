"""LinUCB: x . estimate + alpha sqrt(x' V^-1 x)."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from verify.conformance.algorithm import Algorithm, Fit, Maker, Stage
from verify.conformance.decisions import Array
from verify.conformance.formula import Formula
from verify.conformance.linear.game import MENUS, LinearGame
from verify.conformance.linear.ridge import GRAM, MOMENT, Regression, ridge_variants
from verify.conformance.variants import forgetful

SCORE = Formula(
    "the score",
    "estimate + alpha * sqrt(variance)",
    others={"variance": "x' V^-1 x", "t": "the rounds seen", "d": "the dimension", "ridge": ""},
)


class LinUcb:
    """`score` takes the place of SCORE."""

    def __init__(self, spec: Any, score: Callable[..., Array] | None = None) -> None:
        self.spec, self.score, self.regression, self.t = spec, score, Regression(spec), 0

    def update(self, features: Array, row: int, reward: float) -> None:
        self.regression.add(features[row], reward)
        self.t += 1

    def upper_bounds(self, features: Array) -> Array:
        estimate, width = self.regression.predict(features)
        if self.score:
            return self.score(estimate, width, self.spec)
        return SCORE(self.spec, estimate=estimate, variance=width**2, t=self.t) + 0 * estimate


def _variants() -> dict[str, list[Maker]]:
    scores: dict[str, Callable[[Array, Array, Any], Array]] = {
        "the square root is dropped from the width": lambda e, w, spec: e + spec.alpha * w**2,
        "alpha is inside the square root": lambda e, w, spec: e + math.sqrt(spec.alpha) * w,
        "alpha is ignored, and taken as 1": lambda e, w, spec: e + w,
        "the score is clipped at 1": lambda e, w, spec: np.minimum(e + spec.alpha * w, 1),
        "the score is clipped to [0, 1]": lambda e, w, spec: np.clip(e + spec.alpha * w, 0, 1),
        "the bonus is lost": lambda e, w, spec: e,
        "the bonus is subtracted": lambda e, w, spec: e - spec.alpha * w,
        "only the first dim arms are scored": lambda e, w, spec: np.where(
            np.arange(len(e)) < spec.dim, e + spec.alpha * w, -np.inf
        ),
    }
    found: dict[str, list[Maker]] = {name: [partial(LinUcb, score=score)] for name, score in scores.items()}
    found["an unfitted arm's inverse starts at ridge I, not I / ridge"] = [_Unfitted]
    return found | ridge_variants(LinUcb) | forgetful(LinUcb)


class _Unfitted(LinUcb):
    def upper_bounds(self, features: Array) -> Array:
        estimate, width = self.regression.predict(features)
        fitted = abs(features) @ (self.regression.gram.diagonal() > self.spec.ridge) > 0
        return estimate + self.spec.alpha * np.where(fitted, width, self.spec.ridge * width)


_CLOSE = MENUS | {"features": ("close",)}
STAGES = {
    "decisions": Stage("short runs", 80, 30, MENUS),
    "long-runs": Stage("long runs too", 3, 1100, _CLOSE),
    "many-arms": Stage(
        "runs with many arms", 3, 90, _CLOSE | {"arms": (70,), "dim": (3, 20), "blocks": (False,)}
    ),
    "correlated-features": Stage(
        "runs with correlated features", 10, 100, _CLOSE | {"dim": (2, 3, 6), "correlation": (0.9, 0.98, 1)}
    ),
    "longest-run": Stage("a still longer run", 1, 3000, MENUS | {"arms": (3,), "features": ("fresh",)}),
}
ALGORITHM = Algorithm(
    LinearGame,
    STAGES,
    {"": LinUcb},
    _variants(),
    passed=("alpha", "ridge"),
    fit=Fit("alpha"),
    formulas=(SCORE, GRAM, MOMENT),
)

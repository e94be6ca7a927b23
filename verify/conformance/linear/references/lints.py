"""Linear Thompson sampling: one draw a round from N(estimate, alpha^2 V^-1), shared by all rows."""

from functools import partial
from typing import Any

import numpy as np

from verify.conformance.algorithm import Algorithm, Fit, Maker, Stage
from verify.conformance.bandit.randomised import DRAWS, first_equal, tie_with_best
from verify.conformance.decisions import Array
from verify.conformance.formula import Formula
from verify.conformance.linear.game import MENUS, LinearGame
from verify.conformance.linear.ridge import GRAM, MOMENT, Regression, ridge_variants
from verify.conformance.variants import forgetful

SPREAD = Formula(
    "the scale of the draw's noise", "alpha", others={"t": "the rounds seen", "d": "the dimension"}
)


class LinTs:
    """A draw's scores are the estimates plus `loadings` times standard normals."""

    def __init__(self, spec: Any, loadings: Any = None) -> None:
        self.spec, self.loadings, self.regression, self.t = (
            spec,
            loadings or self._loadings,
            Regression(spec),
            0,
        )

    def _loadings(self, rows: Array, root: Array, spec: Any) -> Array:
        return SPREAD(spec, t=self.t) * rows @ root

    def update(self, features: Array, row: int, reward: float) -> None:
        self.regression.add(features[row], reward)
        self.t += 1

    def draw(self, features: Array, rng: np.random.Generator) -> Array:
        inverse = self.regression.inverse
        loadings = self.loadings(features, np.linalg.cholesky((inverse + inverse.T) / 2), self.spec)
        noise = rng.normal(size=(DRAWS, loadings.shape[1])) @ loadings.T
        return (features @ inverse @ self.regression.moment + noise).argmax(axis=1)

    def ties(self, features: Array, tie: float) -> Array:
        """Equal rows tie. If alpha is so small that it is greedy, so do rows with equal estimates."""
        if self.spec.alpha < tie:
            return tie_with_best(self.regression.predict(features)[0], tie)
        return first_equal(features)


def _widths(rows: Array, root: Array) -> Array:
    return np.linalg.norm(rows @ root, axis=1)


LOADINGS = {
    "each row has a draw of its own": lambda rows, root, spec: spec.alpha * np.diag(_widths(rows, root)),
    "the covariance is diagonal": lambda rows, root, spec: spec.alpha * rows * np.linalg.norm(root, axis=1),
    "the Cholesky factor is transposed": lambda rows, root, spec: spec.alpha * rows @ root.T,
    "the covariance is used for its square root": lambda rows, root, spec: spec.alpha * rows @ root @ root.T,
    "the covariance has alpha for alpha^2": lambda rows, root, spec: spec.alpha**0.5 * rows @ root,
    "alpha is ignored, and taken as 1": lambda rows, root, spec: rows @ root,
    "the sampler keeps its first covariance": lambda rows, root, spec: spec.alpha * rows / spec.ridge**0.5,
    "it plays the best estimate, and draws nothing": lambda rows, root, spec: 1e-9 * rows,
}
VARIANTS: dict[str, list[Maker]] = {name: [partial(LinTs, loadings=way)] for name, way in LOADINGS.items()}
_MENUS = MENUS | {
    "dim": (2, 3, 4, 6),
    "features": ("plain", "plain", "fixed"),
    "signal": ("none", "none", "some"),
}
_NOISE = _MENUS | {"features": ("plain",), "signal": ("none",)}
# A wrong power of alpha or ridge errs one way below 1 and the other way above, so each side has its stage.
STAGES = {
    "decisions": Stage("short runs", 50, 40, _MENUS | {"dim": MENUS["dim"]}),
    "long-runs": Stage("long runs", 2, 1200, _NOISE),
    "small-alpha": Stage("runs with a small alpha", 15, 80, _NOISE | {"alpha": (0.1, 0.3)}),
    "large-alpha": Stage("runs with a large alpha", 15, 80, _NOISE | {"alpha": (3.0, 2.0)}),
    "small-ridge": Stage("very short runs with a small ridge", 130, 8, _NOISE | {"ridge": (0.01, 0.1)}),
    "large-ridge": Stage("runs with a large ridge", 40, 30, _MENUS | {"ridge": (30.0, 5.0)}),
    "correlated-features": Stage(
        "runs with correlated features", 20, 150, _NOISE | {"correlation": (0.9, 0.98)}
    ),
    "many-arms": Stage("runs with many arms", 5, 150, _NOISE | {"arms": (40,), "blocks": (False,)}),
}
ALGORITHM = Algorithm(
    LinearGame,
    STAGES,
    {"": LinTs},
    VARIANTS | ridge_variants(LinTs) | forgetful(LinTs),
    passed=("alpha", "ridge"),
    fit=Fit("alpha", "its draws spread {factor:g} times as widely as the reference's"),
    formulas=(SPREAD, GRAM, MOMENT),
    randomised=True,
    has_chances=False,
)

"""The linear bandit."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.jit.simd import LANES, load, put, zeros
from hcb.maths.arrays import Floats, argmax
from hcb.maths.stream import Stream, fill_uniform, normal
from hcb.protocol.inputs import MAX_ENTRIES, integer, real, reals, require_size
from hcb.protocol.interface import Interface, Slot, shared
from hcb.protocol.problem import Family, Problem
from hcb.protocol.spec import MAX_DIM, Spec


class Rows(NamedTuple):
    """A round's arms, with room for a learner's bounds on them."""

    phis: Floats  # (dim, arms): the features transposed, so that neighbouring arms fill the lanes.
    table: Floats


def new_rows(features: Floats) -> Rows:
    return Rows(features.T.copy(), np.zeros((4, len(features))))


def read_features(given: Any, dim: int, *axes: int, key: str = "features") -> Floats:
    features = reals(key, given, *axes)
    require_size(f"each row of {key}", features.shape[-1], dim, "one per dimension")
    return features


def read_theta(given: Any) -> Floats:
    theta = reals("theta", given, 1)
    if len(theta) > MAX_DIM:
        raise InputError(f"theta has {len(theta):,} entries; the limit is {MAX_DIM:,}")
    return theta


def regression_fields(noise: float, *thetas: Floats) -> dict[str, Any]:
    """The spec's fields for a ridge learner. The norm is rounded up, so that it gives little away."""
    norm = max(math.hypot(*theta.tolist()) for theta in thetas)
    norm_bound = float(max(1, math.ceil(norm - 1e-12)))
    return {"dim": len(thetas[0]), "ridge": 1.0, "noise": noise, "norm_bound": norm_bound}


def linear_fields(dim: int, noise: float) -> dict[str, Any]:
    """The same, where there is no true theta."""
    return {"dim": dim, "ridge": 1.0, "noise": noise, "norm_bound": 1.0, "alpha": 1.0}


@shared
def linear_interface(dim: int) -> Interface:
    return Interface(
        "linear",
        Slot((), int, 0),
        Slot((), float),
        lambda rows, row: bool(row < rows.phis.shape[1]),
        "a row of the features",
        lambda context: new_rows(read_features(context, dim, 2)),
        lambda rows: rows.phis.T.copy(),
    )


@dataclass(frozen=True, eq=False)
class Linear(Problem):
    """An arm's reward is theta . phi plus Gaussian noise of standard deviation `noise`.

    `features` is (arms, dim), or (sets, arms, dim) for sets that are offered in turn. With `arms` in its
    place, they are drawn anew each round, each coordinate uniform within 1 / sqrt(dim) of 0.

    >>> Linear(theta=[1.0, 0.5], noise=0.1, features=[[1, 0], [0, 1]]).optimal_value
    1.0
    """

    kind: ClassVar[str] = "linear"
    theta: Any
    noise: float
    features: Any = None
    arms: int | None = None

    def __post_init__(self) -> None:
        theta = read_theta(self.theta)
        self._settle(theta=theta, noise=real("noise", self.noise, 0))
        if (self.features is None) == (self.arms is None):
            raise InputError("give exactly one of features and arms")
        if self.arms is None:
            self._settle(features=read_features(self.features, len(theta), 2, 3))
        else:
            self._settle(arms=integer("arms", self.arms, 1, MAX_ENTRIES // max(len(theta), 10)))

    @property
    def optimal_value(self) -> float | None:
        if self.features is None:
            return None
        best = (self.features @ self.theta).max(axis=-1)
        return float(best.max()) if np.ptp(best) == 0 else None

    def _known(self) -> dict[str, Any]:
        return regression_fields(self.noise, self.theta) | {"alpha": 1.0}

    def _interface(self, spec: Spec) -> Interface:
        return linear_interface(len(self.theta))

    def _scores(self) -> tuple[int, ...]:
        return (self.arms or self.features.shape[-2],)

    def _environment(self) -> "LinearEnvironment":
        (arms,), dim = self._scores(), len(self.theta)
        sets = np.zeros((1, dim, arms)) if self.arms else self.features.reshape(-1, arms, dim).mT.copy()
        theta, table = self.theta.copy(), np.zeros((4, arms))
        return LinearEnvironment(
            theta, self.noise, bool(self.arms), sets, sets.reshape(-1), np.zeros(arms), table
        )


@jit
def fill_products(theta: Floats, phis: Floats, first: int, out: Floats) -> None:
    """theta . phi for the columns of `phis` from the `first`."""
    for start in range(0, len(out), LANES):
        total = zeros()
        for i in range(len(theta)):
            total += theta[i] * load(phis[i], first + start)
        put(out, start, total)


@jit
class LinearEnvironment(NamedTuple):
    theta: Floats
    noise: float
    fresh: bool
    sets: Floats  # (sets, dim, arms)
    entries: Floats  # A flat view of `sets`.
    means: Floats  # Of this round's arms.
    table: Floats

    def context(self, t: int, stream: Stream) -> Rows:
        if self.fresh:
            fill_uniform(stream, self.entries, 1 / math.sqrt(len(self.theta)))
        phis = self.sets[t % len(self.sets) if len(self.sets) > 1 else 0]
        fill_products(self.theta, phis, 0, self.means)
        return Rows(phis, self.table)

    def allows(self, rows: Rows, row: int) -> bool:
        return 0 <= row < len(self.means)

    def feedback(self, rows: Rows, row: int, stream: Stream) -> float:
        return float(self.means[row] + self.noise * normal(stream))

    def regret(self, rows: Rows, row: int, violation: Floats) -> float:
        return float(self.means[argmax(self.means)] - self.means[row])


FAMILY = Family(Linear)

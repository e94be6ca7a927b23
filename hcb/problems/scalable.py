"""A one-level constrained linear bandit whose actions can be scaled down."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats
from hcb.maths.stream import Stream, normal
from hcb.problems.hierarchical import ROUNDING
from hcb.problems.linear import Rows, new_rows, read_features, read_theta, regression_fields
from hcb.protocol.inputs import positive, real
from hcb.protocol.interface import Interface, Slot, shared
from hcb.protocol.problem import Family, Problem
from hcb.protocol.spec import Spec


@jit
def is_scaled_row(rows: Rows, action: Floats) -> bool:
    return bool(0 <= action[0] < rows.phis.shape[1] and action[0] == int(action[0]) and 0 <= action[1] <= 1)


@shared
def scalable_interface(dim: int) -> Interface:
    return Interface(
        "scalable",
        Slot((2,), float),
        Slot((2,), float),
        is_scaled_row,
        "a row of the features and a scale in [0, 1]",
        lambda context: new_rows(read_features(context, dim, 2)),
        lambda rows: rows.phis.T.copy(),
    )


@dataclass(frozen=True, eq=False)
class Scalable(Problem):
    """An action [row, rho] has mean reward theta . rho phi and mean cost `cost_theta` . rho phi.

    Feedback is [reward, cost], each with Gaussian noise. Regret is against the best scaled action whose
    mean cost is within `threshold`.

    `features` is (rows, dim), with a phi in each row, and `noise` is the standard deviation.

    >>> Scalable(features=[[1.0]], theta=[1.0], cost_theta=[2.0], threshold=1.0, noise=0.1).optimal_value
    0.5
    """

    kind: ClassVar[str] = "scalable"
    features: Any
    theta: Any
    cost_theta: Any
    threshold: float
    noise: float

    def __post_init__(self) -> None:
        theta = read_theta(self.theta)
        self._settle(
            features=read_features(self.features, len(theta), 2),
            theta=theta,
            cost_theta=read_features(self.cost_theta, len(theta), 1, key="cost_theta"),
            threshold=positive("threshold", self.threshold),
            noise=real("noise", self.noise, 0),
        )

    @property
    def optimal_value(self) -> float:
        scales = self.threshold / np.maximum(self.threshold, self.features @ self.cost_theta)
        return max(0.0, float((scales * (self.features @ self.theta)).max()))

    def _known(self) -> dict[str, Any]:
        return regression_fields(self.noise, self.theta, self.cost_theta) | {"thresholds": [self.threshold]}

    def _interface(self, spec: Spec) -> Interface:
        return scalable_interface(len(self.theta))

    def _scores(self) -> tuple[int, ...]:
        return (len(self.features),)

    def _environment(self) -> "ScalableEnvironment":
        truth = (
            self.features @ self.theta,
            self.features @ self.cost_theta,
            self.threshold,
            self.optimal_value,
        )
        return ScalableEnvironment(new_rows(self.features), *truth, self.noise, np.zeros(2))


@jit
class ScalableEnvironment(NamedTuple):
    rows: Rows
    means: Floats
    costs: Floats
    threshold: float
    best: float
    noise: float
    outcome: Floats

    def context(self, t: int, stream: Stream) -> Rows:
        return self.rows

    def allows(self, rows: Rows, action: Floats) -> bool:
        return is_scaled_row(rows, action)

    def feedback(self, rows: Rows, action: Floats, stream: Stream) -> Floats:
        row, rho = int(action[0]), action[1]
        self.outcome[0] = rho * self.means[row] + self.noise * normal(stream)
        self.outcome[1] = rho * self.costs[row] + self.noise * normal(stream)
        return self.outcome

    def regret(self, rows: Rows, action: Floats, violation: Floats) -> float:
        row, rho = int(action[0]), action[1]
        overrun = rho * self.costs[row] - self.threshold
        violation[0] += overrun if overrun > ROUNDING * max(1.0, self.threshold) else 0.0
        return float(self.best - rho * self.means[row])


FAMILY = Family(Scalable)

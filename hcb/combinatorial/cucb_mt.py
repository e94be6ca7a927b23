"""CUCB-MT (slides: "Generalization of solver"): one learner for all multivariant, triggered bandits.

It keeps a count N and a mean vector per arm, and hands both to a joint oracle. All that is particular
to MDPs or to coverage is in the oracle.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np

from hcb.arrays import Floats
from hcb.compiler import compiled


@compiled
class Estimates(NamedTuple):
    """Each arm's count N, and the sum and mean of its outcome vectors."""

    counts: Floats  # (arms,)
    sums: Floats  # (arms, dim)
    means: Floats  # (arms, dim), zero while unseen

    def observe(self, arm: int, coordinate: int) -> None:
        """Add a one-hot outcome. A negative `coordinate` stands for the zero vector."""
        if coordinate >= 0:
            self.sums[arm, coordinate] += 1
        self.close(arm)

    def close(self, arm: int) -> None:
        """Count an outcome that has been added to `sums`."""
        self.counts[arm] += 1
        share = 1 / self.counts[arm]
        for i in range(self.sums.shape[1]):
            self.means[arm, i] = self.sums[arm, i] * share


def new_estimates(arms: int, dim: int) -> Estimates:
    return Estimates(np.zeros(arms), np.zeros((arms, dim)), np.zeros((arms, dim)))


class JointOracle(Protocol):
    def solve(self, estimates: Estimates, context: Any, /) -> tuple[Any, Floats]:
        """An action that is best under the best parameters in the confidence region, and its bounds."""

    def trigger(self, estimates: Estimates, action: Any, feedback: Any, /) -> None:
        """Hand `estimates` the outcome of each arm that the action triggered."""


@compiled
class CucbMt(NamedTuple):
    estimates: Estimates
    oracle: JointOracle

    def select(self, context: Any) -> Any:
        return self.oracle.solve(self.estimates, context)[0]

    def bounds(self, context: Any) -> Floats:
        return self.oracle.solve(self.estimates, context)[1]

    def update(self, context: Any, action: Any, feedback: Any) -> None:
        self.oracle.trigger(self.estimates, action, feedback)

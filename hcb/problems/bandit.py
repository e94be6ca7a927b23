"""The Bernoulli and Gaussian bandits, and their top-k semi-bandits."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints, distinct_below
from hcb.maths.stream import Stream, normal, uniform
from hcb.protocol.inputs import integer, real, reals
from hcb.protocol.interface import Interface, Rewards, Slot, rewards_of, shared
from hcb.protocol.problem import Family, Problem
from hcb.protocol.spec import Spec


@shared
def bandit_interface(arms: int, k: int | None) -> Interface:
    """Without `k`, an action is one arm and feedback is one reward."""
    shape = () if k is None else (integer("k", k, 1, arms),)
    return Interface(
        "bandit",
        Slot(shape, int, 0, arms - 1, boxed=k is None),
        Slot(shape, float, boxed=k is None),
        lambda context, action: k is None or distinct_below(action, arms),
        f"a set of {k or 1} distinct arms below {arms}",
    )


@dataclass(frozen=True, eq=False)
class Bandit(Problem):
    """Arm i pays 1 with probability `means[i]`, and otherwise 0.

    With `noise`, it pays `means[i]`, any real number, plus Gaussian noise of that standard deviation.
    With `k`, a round plays k distinct arms and sees the reward of each.

    >>> Bandit([-1.0, 2.0, 3.0], k=2, noise=0.5).optimal_value
    5.0
    """

    kind: ClassVar[str] = "bandit"
    means: Any
    k: int | None = None
    noise: float | None = None

    def __post_init__(self) -> None:
        if self.noise is None:
            means = reals("means", self.means, 1, low=0, high=1)
        else:
            means = reals("means", self.means, 1)
            self._settle(noise=real("noise", self.noise, 0))
        self._settle(means=means, k=None if self.k is None else integer("k", self.k, 1, len(means)))

    @property
    def optimal_value(self) -> float:
        return float(np.sort(self.means)[-(self.k or 1) :].sum())

    def _rewards(self) -> Rewards:
        return "binary" if self.noise is None else "real" if self.noise else rewards_of(self.means)

    def _known(self) -> dict[str, Any]:
        known: dict[str, Any] = {"arms": len(self.means)}
        if self.k is not None:
            known["k"] = self.k
        if self.noise is not None:
            known["noise"] = self.noise
        return known

    def _interface(self, spec: Spec) -> Interface:
        return bandit_interface(len(self.means), self.k)

    def _scores(self) -> tuple[int, ...]:
        return (len(self.means),)

    @cached_property
    def _gaps(self) -> tuple[Floats, float]:
        """Regret is a sum of gaps to the k-th best mean, so that a best set gives exactly 0 when k is 1."""
        best = np.sort(self.means)[: -(self.k or 1) - 1 : -1]
        return best[-1] - self.means, -float((best[-1] - best).sum()) if self.k else 0.0

    def _environment(self) -> Any:
        if self.noise is None:
            return BernoulliArms(self.means, *self._gaps, np.zeros(self.k or 1))
        return GaussianArms(self.means, *self._gaps, np.zeros(self.k or 1), self.noise)


@jit
class BernoulliArms(NamedTuple):
    means: Floats
    gaps: Floats
    offset: float
    rewards: Floats

    def context(self, t: int, stream: Stream) -> None:
        return None

    def allows(self, context: None, arms: Ints) -> bool:
        return distinct_below(arms, len(self.means))

    def feedback(self, context: None, arms: Ints, stream: Stream) -> Floats:
        for i in range(len(arms)):
            self.rewards[i] = uniform(stream) < self.means[arms[i]]
        return self.rewards

    def regret(self, context: None, arms: Ints, violation: Floats) -> float:
        total = self.offset
        for i in range(len(arms)):
            total += self.gaps[arms[i]]
        return total


@jit
class GaussianArms(NamedTuple):
    means: Floats
    gaps: Floats
    offset: float
    rewards: Floats
    noise: float

    def feedback(self, context: None, arms: Ints, stream: Stream) -> Floats:
        for i in range(len(arms)):
            self.rewards[i] = self.means[arms[i]] + self.noise * normal(stream)
        return self.rewards

    context, allows, regret = BernoulliArms.context, BernoulliArms.allows, BernoulliArms.regret  # type: ignore[misc]


FAMILY = Family(Bandit)

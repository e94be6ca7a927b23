"""The cascading click model (slide: "Specialties of MDP: Triggering")."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints, distinct_below
from hcb.maths.sets import UNSEEN, shortfall
from hcb.maths.stream import Stream, uniform
from hcb.protocol.inputs import integer, reals
from hcb.protocol.interface import Interface, Slot, shared
from hcb.protocol.problem import Family, Problem
from hcb.protocol.spec import Spec
from hcb.protocol.subsets import read_set, set_interface

MAX_ITEMS = 1_000_000
MAX_SHOWN = 1_000


@shared
def cascade_interface(arms: int, k: int) -> Interface:
    return set_interface("cascade", "items", arms, k, Slot((k,), int, UNSEEN, 1))


@dataclass(frozen=True, eq=False)
class Cascade(Problem):
    """A user reads a list of `k` items from the top, and stops at the first click. A click pays 1.

    Item i, once read, is clicked with probability `probabilities[i]`. The feedback has an entry per
    place in the list: 1 for the click, 0 for an item passed over, and -1 for one that was not read.

    >>> Cascade([0.5, 0.1, 0.5], k=2).optimal_value
    0.75
    """

    kind: ClassVar[str] = "cascade"
    probabilities: Any
    k: int

    def __post_init__(self) -> None:
        probabilities = reals("probabilities", self.probabilities, 1, low=0, high=1)
        if len(probabilities) > MAX_ITEMS:
            raise InputError(f"probabilities has {len(probabilities):,} entries; the limit is {MAX_ITEMS:,}")
        k = integer("k", self.k, 1, min(len(probabilities), MAX_SHOWN))
        self._settle(probabilities=probabilities, k=k)

    def mean_reward(self, action: Any) -> float:
        """The chance of a click on a list of distinct items, of any length."""
        return click_chance(self.probabilities.copy(), read_set(action, len(self.probabilities)))

    @property
    def optimal_value(self) -> float:
        return click_chance(self.probabilities.copy(), np.argsort(-self.probabilities)[: self.k])

    def _known(self) -> dict[str, Any]:
        return {"arms": len(self.probabilities), "k": self.k}

    def _interface(self, spec: Spec) -> Interface:
        return cascade_interface(len(self.probabilities), self.k)

    def _scores(self) -> tuple[int, ...]:
        return (len(self.probabilities),)

    def _environment(self) -> "CascadeEnvironment":
        return CascadeEnvironment(self.probabilities.copy(), self.optimal_value, np.zeros(self.k, np.int64))


@jit
def click_chance(probabilities: Floats, items: Ints) -> float:
    chance = 0.0
    for i in range(len(items)):
        chance += (1 - chance) * probabilities[items[i]]
    return chance


@jit
class CascadeEnvironment(NamedTuple):
    probabilities: Floats
    optimum: float
    clicks: Ints

    def context(self, t: int, stream: Stream) -> None:
        return None

    def allows(self, context: None, items: Ints) -> bool:
        return distinct_below(items, len(self.probabilities))

    def feedback(self, context: None, items: Ints, stream: Stream) -> Ints:
        reading = True
        for i in range(len(items)):
            self.clicks[i] = int(uniform(stream) < self.probabilities[items[i]]) if reading else UNSEEN
            reading = self.clicks[i] == 0
        return self.clicks

    def regret(self, context: None, items: Ints, violation: Floats) -> float:
        return shortfall(self.optimum, click_chance(self.probabilities, items))


FAMILY = Family(Cascade)

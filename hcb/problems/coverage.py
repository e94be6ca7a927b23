"""Probabilistic maximum coverage, PMC, and its goods-distribution form, PMC-GD (slide: "Application")."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths import sets
from hcb.maths.arrays import Floats, Ints, distinct_below
from hcb.maths.sets import set_value, shortfall
from hcb.maths.stream import Stream, uniform
from hcb.protocol.inputs import integer, reals, require
from hcb.protocol.interface import Interface, Slot, shared
from hcb.protocol.problem import Family, Problem
from hcb.protocol.spec import Spec
from hcb.protocol.subsets import read_set, set_interface

MAX_SOURCES, MAX_PAIRS = 10_000, 4_000_000


@shared
def coverage_interface(sources: int, targets: int, k: int) -> Interface:
    sources, targets = integer("sources", sources, 1, MAX_SOURCES), integer("targets", targets, 1, MAX_PAIRS)
    return set_interface("coverage", "sources", sources, k, Slot((k, targets), int, 0, 1))


@dataclass(frozen=True, eq=False)
class Coverage(Problem):
    """Choose `k` sources. The reward counts the targets that at least one of them reaches.

    Source u reaches target v with probability `probabilities[u][v]`: each target independently (PMC),
    or with `exclusive` one target at most (PMC-GD), so that a row sums to at most 1. The feedback has a
    row for each chosen source, with 1 at the targets that it reached.

    >>> Coverage([[0.5, 0.0], [0.5, 0.0], [0.0, 0.75]], k=2).optimal_value
    1.25
    """

    kind: ClassVar[str] = "coverage"
    probabilities: Any
    k: int
    exclusive: bool = False

    def __post_init__(self) -> None:
        chances = reals("probabilities", self.probabilities, 2, low=0, high=1)
        if len(chances) > MAX_SOURCES:
            raise InputError(f"probabilities has {len(chances):,} rows; the limit is {MAX_SOURCES:,}")
        if chances.size > MAX_PAIRS:
            raise InputError(f"probabilities has {chances.size:,} entries; the limit is {MAX_PAIRS:,}")
        if not isinstance(self.exclusive, bool | np.bool_):
            raise InputError(f"exclusive must be true or false, not {type(self.exclusive).__name__}")
        if self.exclusive:
            sums = chances.sum(axis=1)
            require("the sum of probabilities", sums, sums <= 1 + 1.0001e-6, "must be at most 1 if exclusive")
            over = sums[:, None] > 1 + 1e-12  # As for any distribution, rounding is normalised away.
            chances = reals("probabilities", chances / np.where(over, sums[:, None], 1), 2)
        k = integer("k", self.k, 1, len(chances))
        self._settle(probabilities=chances, k=k, exclusive=bool(self.exclusive))

    def mean_reward(self, action: Any) -> float:
        """The mean number of targets that any number of distinct sources reach."""
        return set_value(*self._objective, read_set(action, len(self.probabilities)))

    @cached_property
    def optimal_value(self) -> float:
        return sets.best_value(*self._objective, self.k)

    @property
    def estimated(self) -> bool:
        """Whether regret is approximate: there are too many sets to try, and `optimal_value` is greedy's."""
        return not sets.searchable(self.probabilities, self.k)

    @cached_property
    def _objective(self) -> tuple[Floats, Floats]:
        return self.probabilities.copy(), np.ones(self.probabilities.shape[1])

    def _known(self) -> dict[str, Any]:
        sources, targets = self.probabilities.shape
        return {"sources": sources, "targets": targets, "k": self.k, "exclusive": self.exclusive}

    def _interface(self, spec: Spec) -> Interface:
        return coverage_interface(spec.sources, spec.targets, self.k)

    def _scores(self) -> tuple[int, ...]:
        return (len(self.probabilities),)

    def _environment(self) -> "CoverageEnvironment":
        reached = np.zeros((self.k, self.probabilities.shape[1]), np.int64)
        return CoverageEnvironment(*self._objective, self.exclusive, self.optimal_value, reached)


@jit
def reach_any(chances: Floats, stream: Stream, reached: Ints) -> None:
    for v in range(len(chances)):
        reached[v] = uniform(stream) < chances[v]


@jit
def reach_one(chances: Floats, stream: Stream, reached: Ints) -> None:
    draw, before = uniform(stream), 0.0
    for v in range(len(chances)):
        after = before + chances[v]
        reached[v] = (before <= draw) & (draw < after)
        before = after


@jit
class CoverageEnvironment(NamedTuple):
    chances: Floats
    weights: Floats
    exclusive: bool
    optimum: float
    reached: Ints

    def context(self, t: int, stream: Stream) -> None:
        return None

    def allows(self, context: None, sources: Ints) -> bool:
        return distinct_below(sources, len(self.chances))

    def feedback(self, context: None, sources: Ints, stream: Stream) -> Ints:
        for i in range(len(sources)):
            if self.exclusive:
                reach_one(self.chances[sources[i]], stream, self.reached[i])
            else:
                reach_any(self.chances[sources[i]], stream, self.reached[i])
        return self.reached

    def regret(self, context: None, sources: Ints, violation: Floats) -> float:
        return shortfall(self.optimum, set_value(self.chances, self.weights, sources))


FAMILY = Family(Coverage)

"""CUCB-MT, the learner for all multivariant bandits with triggering, and its joint oracle for coverage."""

import math
from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.estimates import Vectors, new_vectors, observe_vectors
from hcb.algorithms.parts.multivariant import CucbMt
from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints, total
from hcb.maths.sets import Greedy, greedy, new_greedy
from hcb.problems.coverage import coverage_interface
from hcb.protocol.online import UPPER, Online
from hcb.protocol.spec import Spec


def cucb_mt(spec: Spec, rng: np.random.Generator) -> Online:
    """CUCB-MT, for coverage problems in which each of U sources reaches at most one of V targets (PMC-GD).

    It takes unseen sources first, and is then greedy on the empirical r(S) plus the sum over S of

        b_u = sqrt(2 (V + 1) L / N_u),    L = log(U T / delta)

    which bounds the L1 error of a source seen N_u times. Its upper bound for a source is that objective for
    the source alone. `delta` is a setting. With other oracles, the same learner is `evi` and `ovi`,
    and `hcb.cucb_mt_with` takes yours.
    Source: S. Li, "Combinatorial Multivariant Multi-Armed Bandits", slide "Application: Probabilistic
    Maximum Coverage".
    """
    interface = coverage_interface(spec.sources, spec.targets, spec.k)
    if not spec.exclusive:
        raise InputError("cucb-mt needs exclusive = true, one target per source: use per-edge-cucb")
    sources, targets = int(spec.sources), int(spec.targets)
    log = math.log(sources * spec.rounds) - math.log(spec.delta)
    search = new_greedy(sources, np.ones(targets), spec.k, bonus=math.inf)
    oracle = CoverageOracle(log, search, np.full((1, sources), math.inf))
    return Online(CucbMt(new_vectors(sources, targets), oracle), spec, interface, exposes=1)


@jit
class CoverageOracle(NamedTuple):
    log: float  # L
    search: Greedy  # Its bonuses are the radii b_u.
    table: Floats

    def solve(self, seen: Vectors, context: None) -> tuple[Ints, Floats]:
        greedy(self.search, seen.means)
        return self.search.chosen, self.table

    def trigger(self, seen: Vectors, sources: Ints, reached: Ints) -> None:
        observe_vectors(seen, sources, reached)
        for u in sources:
            radius = math.sqrt(2 * (reached.shape[1] + 1) * self.log / seen.counts[u])
            self.search.bonuses[u], self.table[UPPER, u] = radius, total(seen.means[u]) + radius

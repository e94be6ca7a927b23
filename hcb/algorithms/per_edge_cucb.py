"""The baseline for coverage: CUCB with each pair of source and target as an arm of its own."""

import math
from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.estimates import Vectors, new_vectors, observe_vectors
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints, total
from hcb.maths.sets import Greedy, greedy, new_greedy
from hcb.problems.coverage import coverage_interface
from hcb.protocol.online import UPPER, Online
from hcb.protocol.spec import Spec


def per_edge_cucb(spec: Spec, rng: np.random.Generator) -> Online:
    """Per-edge CUCB, for coverage problems. After t rounds, an edge with mean m and count n has

        index = min(1, m + sqrt(1.5 log t / n)), and 1 while n = 0

    It is greedy on r(S) under the indices. Its upper bound for a source is the sum of that source's indices.
    Source: the CUCB of Chen, Wang and Yuan, which stands for the work that S. Li's slides improve on.
    """
    interface = coverage_interface(spec.sources, spec.targets, spec.k)
    sources, targets = shape = int(spec.sources), int(spec.targets)
    search = new_greedy(sources, np.ones(targets), spec.k)
    kernel = PerEdge(new_vectors(*shape), np.zeros(1), search, np.zeros(shape), np.zeros((1, sources)))
    return Online(kernel, spec, interface, exposes=1)


@jit
def fill_edge_indices(seen: Vectors, t: float, out: Floats) -> None:
    level = 1.5 * math.log(max(t, 1.0))
    for u in range(len(out)):
        radius = math.sqrt(level / seen.counts[u]) if seen.counts[u] else 1.0
        for v in range(out.shape[1]):
            out[u, v] = min(1.0, seen.means[u, v] + radius)


@jit
class PerEdge(NamedTuple):
    seen: Vectors
    rounds: Floats
    search: Greedy
    indices: Floats
    table: Floats

    def select(self, context: None) -> Ints:
        fill_edge_indices(self.seen, self.rounds[0], self.indices)
        greedy(self.search, self.indices)
        return self.search.chosen

    def update(self, context: None, sources: Ints, reached: Ints) -> None:
        self.rounds[0] += 1
        observe_vectors(self.seen, sources, reached)

    def bounds(self, context: None) -> Floats:
        fill_edge_indices(self.seen, self.rounds[0], self.indices)
        for u in range(len(self.indices)):
            self.table[UPPER, u] = total(self.indices[u])
        return self.table

"""CUCB with probabilistically triggered arms: one learner, and an oracle for each family."""

import math
from typing import Any, NamedTuple

import numpy as np

from hcb.algorithms.cucb import fill_indices
from hcb.algorithms.parts.estimates import Tally, new_tally
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints, take_top
from hcb.maths.sets import UNSEEN, Greedy, greedy, new_greedy
from hcb.maths.spread import ReverseSets, new_reverse_sets, refresh
from hcb.maths.stream import new_stream
from hcb.problems.cascade import cascade_interface
from hcb.problems.influence import influence_interface, read_graph
from hcb.protocol.online import UPPER, Online
from hcb.protocol.spec import Spec

ORACLE_SAMPLES = 1_024


def triggered_cucb(spec: Spec, rng: np.random.Generator) -> Online:
    """Triggered CUCB, for cascade and influence problems. With m and n an item's or edge's mean and count,

        index = min(1, m + sqrt(log(1 / delta) / n)), and 1 while n = 0

    An oracle picks an action as if the indices were the truth, and every triggered arm is updated.
    `delta` is a setting.
    Source: S. Li, "Combinatorial Multivariant Multi-Armed Bandits", slide "Specialties of MDP: Triggering".
    """
    oracle: ListOracle | SeedOracle
    if hasattr(spec, "edges"):
        edges, nodes = read_graph(spec.edges, spec.nodes)
        arms, interface = len(edges), influence_interface(len(edges), nodes, spec.k)
        sets = new_reverse_sets(edges, nodes, ORACLE_SAMPLES, new_stream(rng))
        oracle = SeedOracle(sets, new_greedy(nodes, sets.weights, spec.k))
    else:
        arms, interface = spec.arms, cascade_interface(spec.arms, spec.k)
        oracle = ListOracle(np.arange(spec.k))
    kernel = TriggeredCucb(oracle, new_tally(arms, math.inf), -math.log(spec.delta), np.zeros((1, arms)))
    return Online(kernel, spec, interface, exposes=1)


@jit
class TriggeredCucb(NamedTuple):
    oracle: Any
    tally: Tally
    level: float  # log(1 / delta)
    table: Floats

    def bounds(self, context: None) -> Floats:
        fill_indices(self.tally, self.level, 1.0, self.table[UPPER])
        return self.table

    def select(self, context: None) -> Any:
        return self.oracle.best_action(self.bounds(context)[UPPER])

    def update(self, context: None, action: Ints, outcomes: Ints) -> None:
        for i in range(len(outcomes)):
            if outcomes[i] != UNSEEN:
                self.tally.observe(self.oracle.arm_at(action, i), float(outcomes[i]))


@jit
class ListOracle(NamedTuple):
    """For cascading clicks: the k likeliest items, likeliest first. It is exact."""

    chosen: Ints

    def best_action(self, means: Floats) -> Ints:
        take_top(means, self.chosen)
        return self.chosen

    def arm_at(self, items: Ints, place: int) -> Any:
        return items[place]


@jit
class SeedOracle(NamedTuple):
    """For influence: greedy on the spread, which large graphs sample anew each round."""

    sets: ReverseSets
    search: Greedy

    def best_action(self, means: Floats) -> Ints:
        refresh(self.sets, means)
        greedy(self.search, self.sets.members)
        return self.search.chosen

    def arm_at(self, seeds: Ints, edge: int) -> int:
        return edge

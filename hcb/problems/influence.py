"""Influence maximisation (slide: "Specialties of MDP: Triggering")."""

from dataclasses import dataclass
from functools import cached_property
from operator import length_hint
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths import sets
from hcb.maths.arrays import Floats, Ints, distinct_below
from hcb.maths.sets import UNSEEN, set_value, shortfall
from hcb.maths.spread import Digraph, is_small, new_digraph, new_reverse_sets, refresh, walk
from hcb.maths.stream import Stream
from hcb.protocol.inputs import integer, integers, reals, require, require_size
from hcb.protocol.interface import Interface, Slot, shared
from hcb.protocol.problem import Family, Problem
from hcb.protocol.spec import Spec
from hcb.protocol.subsets import first_repeat, read_set, set_interface

MAX_NODES, MAX_EDGES = 2_000, 100_000
SAMPLES = 2**16


def read_graph(given: Any, nodes: Any) -> tuple[Ints, int]:
    """The edges and the number of nodes, which by default is the least that the edges need."""
    if length_hint(given) > MAX_EDGES:
        raise InputError(f"edges has {length_hint(given):,} entries; the limit is {MAX_EDGES:,}")
    edges = integers("edges", given, 2)
    require_size("each row of edges", edges.shape[1], 2, "a tail and a head")
    require("edges", edges, edges < MAX_NODES, f"must be below {MAX_NODES:,}, the limit on nodes")
    nodes = int(edges.max()) + 1 if nodes is None else integer("nodes", nodes, 1, MAX_NODES)
    require("edges", edges, edges < nodes, f"must be below nodes = {nodes}")
    for loop in np.flatnonzero(edges[:, 0] == edges[:, 1]):
        raise InputError(f"edges[{loop}] = {edges[loop].tolist()} joins a node to itself")
    if (place := first_repeat(edges[:, 0] * nodes + edges[:, 1])) is not None:
        raise InputError(f"edges[{place}] = {edges[place].tolist()} repeats an earlier edge")
    return edges, nodes


@shared
def influence_interface(edges: int, nodes: int, k: int) -> Interface:
    return set_interface("influence", "nodes", nodes, k, Slot((edges,), int, UNSEEN, 1))


@dataclass(frozen=True, eq=False)
class Influence(Problem):
    """Seed `k` nodes of a directed graph. The reward counts the nodes reached, seeds included.

    A node that is reached tries each of its `edges` [tail, head] once, and succeeds with that edge's
    entry of `probabilities` (one number serves for all). The feedback has an entry per edge: 1 for a
    success, 0 for a failure, and -1 where the tail was not reached.

    `nodes` is their number, which is needed only if the last ones have no edge.

    >>> Influence([[0, 1], [1, 2]], probabilities=0.5, k=1).optimal_value
    1.75
    """

    kind: ClassVar[str] = "influence"
    edges: Any
    probabilities: Any
    k: int
    nodes: Any = None

    def __post_init__(self) -> None:
        edges, nodes = read_graph(self.edges, self.nodes)
        given = reals("probabilities", self.probabilities, 0, 1, low=0, high=1)
        if given.ndim:
            require_size("probabilities", len(given), len(edges), "one per edge")
        probabilities = reals("probabilities", np.full(len(edges), given), 1)
        self._settle(edges=edges, probabilities=probabilities, k=integer("k", self.k, 1, nodes), nodes=nodes)

    def mean_reward(self, action: Any) -> float:
        """The spread of any number of distinct seeds: exact up to 14 edges and 32 nodes, else estimated."""
        return set_value(*self._objective, read_set(action, self.nodes))

    @cached_property
    def optimal_value(self) -> float:
        return sets.best_value(*self._objective, self.k)

    @property
    def estimated(self) -> bool:
        """Whether regret is approximate: spreads are sampled, or `optimal_value` is greedy's."""
        return not (is_small(self.edges, self.nodes) and sets.searchable(self._objective[0], self.k))

    @cached_property
    def _objective(self) -> tuple[NDArray[np.uint8], Floats]:
        # The sample is part of the problem, so it is the same whatever the run's seed.
        reverse = new_reverse_sets(self.edges, self.nodes, SAMPLES, np.zeros(1, np.uint64))
        refresh(reverse, self.probabilities.copy())
        return reverse.members, reverse.weights

    def _known(self) -> dict[str, Any]:
        return {"nodes": self.nodes, "edges": self.edges, "k": self.k}

    def _interface(self, spec: Spec) -> Interface:
        return influence_interface(len(self.edges), self.nodes, self.k)

    def _scores(self) -> tuple[int, ...]:
        return (len(self.edges),)

    def _environment(self) -> "InfluenceEnvironment":
        graph = new_digraph(self.edges, self.nodes)
        return InfluenceEnvironment(graph, self.probabilities.copy(), *self._objective, self.optimal_value)


@jit
def influence(graph: Digraph, probabilities: Floats, seeds: Ints, stream: Stream) -> None:
    for edge in range(len(graph.outcomes)):
        graph.outcomes[edge] = UNSEEN
    for i in range(len(seeds)):
        graph.queue[i] = seeds[i]
    walk(graph, probabilities, len(seeds), stream)


@jit
class InfluenceEnvironment(NamedTuple):
    graph: Digraph
    probabilities: Floats
    members: NDArray[np.uint8]
    weights: Floats
    optimum: float

    def context(self, t: int, stream: Stream) -> None:
        return None

    def allows(self, context: None, seeds: Ints) -> bool:
        return distinct_below(seeds, len(self.members))

    def feedback(self, context: None, seeds: Ints, stream: Stream) -> Ints:
        influence(self.graph, self.probabilities, seeds, stream)
        return self.graph.outcomes

    def regret(self, context: None, seeds: Ints, violation: Floats) -> float:
        return shortfall(self.optimum, set_value(self.members, self.weights, seeds))


FAMILY = Family(Influence)

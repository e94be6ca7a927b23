"""The spread of influence under the independent cascade model, as a coverage objective.

Let each edge be live with its probability. A node is influenced when a seed is among the nodes that
reach it along live edges: its reverse-reachable set. So the spread of S is the total weight of the
sets that S hits. Small graphs list every such set with its exact weight; larger ones sample them.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints
from hcb.maths.stream import Stream, uniform

EXACT_EDGES, EXACT_NODES = 14, 32


class Digraph(NamedTuple):
    """Edges by their tails, and room for one walk."""

    order: Ints  # order[starts[u] : starts[u + 1]] are the edges that leave u.
    starts: Ints
    heads: Ints
    queue: Ints
    active: Ints
    outcomes: Ints


def new_digraph(edges: Ints, nodes: int) -> Digraph:
    order = np.argsort(edges[:, 0], kind="stable")
    starts = edges[order, 0].searchsorted(np.arange(nodes + 1))
    scratch = (np.zeros(size, np.int64) for size in (nodes + 1, nodes, len(edges)))
    return Digraph(order, starts, edges[:, 1].copy(), *scratch)


@jit
def walk(graph: Digraph, probabilities: Floats, count: int, stream: Stream) -> int:
    """One cascade from `queue[:count]`. It queues the nodes reached, and returns their number.

    Every edge that leaves one of them gets its outcome, 0 or 1.
    """
    for i in range(count):
        graph.active[graph.queue[i]] = 1
    done = 0
    while done < count:
        node, done = graph.queue[done], done + 1
        for place in range(graph.starts[node], graph.starts[node + 1]):
            edge = graph.order[place]
            head, live = graph.heads[edge], int(uniform(stream) < probabilities[edge])
            # Without a branch, which a random edge would defeat: the head stays queued only if it is new.
            graph.outcomes[edge], graph.queue[count] = live, head
            count += live > graph.active[head]
            graph.active[head] |= live
    for i in range(count):
        graph.active[graph.queue[i]] = 0
    return count


class ReverseSets(NamedTuple):
    """Reverse-reachable sets. A pattern says which edges are live: edge e is, if its bit e is set."""

    members: NDArray[np.uint8]  # (nodes, sets)
    weights: Floats
    labels: Ints  # (patterns, nodes): each node's set under each pattern. No rows when sets are sampled.
    odds: Floats  # Each pattern's probability.
    backwards: Digraph
    stream: Stream


def is_small(edges: Ints, nodes: int) -> bool:
    return len(edges) <= EXACT_EDGES and nodes <= EXACT_NODES


def new_reverse_sets(edges: Ints, nodes: int, samples: int, stream: Stream) -> ReverseSets:
    """Room for all sets of a small graph, or for at least `samples` sets: equally many for each node."""
    if is_small(edges, nodes):
        members, labels = _all_sets(tuple(map(tuple, edges.tolist())), nodes)
        weights = np.zeros(members.shape[1])
    else:
        each = -(-samples // nodes)
        members, weights = np.zeros((nodes, each * nodes), np.uint8), np.full(each * nodes, 1 / each)
        labels = np.zeros((0, nodes), np.int64)
    return ReverseSets(
        members, weights, labels, np.zeros(len(labels)), new_digraph(edges[:, ::-1], nodes), stream
    )


@jit
def refresh(sets: ReverseSets, probabilities: Floats) -> None:
    """Make the coverage value of `members` and `weights` the spread under these probabilities."""
    if len(sets.labels):
        _weigh(sets, probabilities)
    else:
        _sample(sets, probabilities)


@lru_cache(maxsize=4)  # A problem and its learners ask for the same graph, and none writes to the answer.
def _all_sets(edges: tuple[tuple[int, int], ...], nodes: int) -> tuple[NDArray[np.uint8], Ints]:
    patterns, bits = np.arange(2 ** len(edges)), 1 << np.arange(nodes)
    sources = np.tile(bits, (len(patterns), 1))  # Who reaches each node, as a bit mask.
    for _ in range(min(len(edges), nodes - 1)):  # The length of the longest path.
        for edge, (tail, head) in enumerate(edges):
            sources[:, head] |= sources[:, tail] * (patterns >> edge & 1)
    masks, labels = np.unique(sources, return_inverse=True)
    return ((masks & bits[:, None]) > 0).astype(np.uint8), labels.reshape(sources.shape)


@jit
def _weigh(sets: ReverseSets, probabilities: Floats) -> None:
    sets.odds[0] = 1.0
    for edge in range(len(probabilities)):
        for pattern in range(1 << edge):
            sets.odds[pattern + (1 << edge)] = sets.odds[pattern] * probabilities[edge]
            sets.odds[pattern] *= 1 - probabilities[edge]
    sets.weights.fill(0.0)
    for pattern in range(len(sets.odds)):
        for node in range(len(sets.members)):
            sets.weights[sets.labels[pattern, node]] += sets.odds[pattern]


@jit
def _sample(sets: ReverseSets, probabilities: Floats) -> None:
    nodes, queue = len(sets.members), sets.backwards.queue
    sets.members.fill(0)
    for j in range(len(sets.weights)):
        queue[0] = j % nodes
        for i in range(walk(sets.backwards, probabilities, 1, sets.stream)):
            sets.members[queue[i], j] = 1

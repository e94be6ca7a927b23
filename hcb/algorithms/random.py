"""Uniformly random play: the control that a regret bound must be able to reject."""

from typing import NamedTuple

import numpy as np

from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints
from hcb.maths.stream import Stream, below, fill_below, new_stream, uniform
from hcb.problems.bandit import bandit_interface
from hcb.problems.cascade import cascade_interface
from hcb.problems.coverage import coverage_interface
from hcb.problems.discounted_environment import discounted_interface
from hcb.problems.episodic_environment import episodic_interface
from hcb.problems.influence import influence_interface, read_graph
from hcb.problems.linear import Rows, linear_interface
from hcb.problems.scalable import scalable_interface
from hcb.problems.tree import Offer, tree_interface
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def random_bandit(spec: Spec, rng: np.random.Generator) -> Online:
    """Random play for bandits: a uniformly random arm, or set of k arms, in each round."""
    k = getattr(spec, "k", None)
    return Online(Subset(new_stream(rng), np.arange(spec.arms), k or 1), spec, bandit_interface(spec.arms, k))


def random_cascade(spec: Spec, rng: np.random.Generator) -> Online:
    """Random play for cascade problems: a uniformly random list of k items in each round."""
    interface = cascade_interface(spec.arms, spec.k)
    return Online(Subset(new_stream(rng), np.arange(spec.arms), spec.k), spec, interface)


def random_influence(spec: Spec, rng: np.random.Generator) -> Online:
    """Random play for influence problems: a uniformly random set of k seeds in each round."""
    edges, nodes = read_graph(spec.edges, spec.nodes)
    interface = influence_interface(len(edges), nodes, spec.k)
    return Online(Subset(new_stream(rng), np.arange(nodes), spec.k), spec, interface)


def random_coverage(spec: Spec, rng: np.random.Generator) -> Online:
    """Random play for coverage problems: a uniformly random set of k sources in each round."""
    interface = coverage_interface(spec.sources, spec.targets, spec.k)
    return Online(Subset(new_stream(rng), np.arange(int(spec.sources)), spec.k), spec, interface)


def random_linear(spec: Spec, rng: np.random.Generator) -> Online:
    """Random play for linear problems: a uniformly random row in each round."""
    return Online(Row(new_stream(rng)), spec, linear_interface(spec.dim))


def random_scalable(spec: Spec, rng: np.random.Generator) -> Online:
    """Random play for scalable problems: a uniformly random row, and scale in [0, 1], in each round."""
    return Online(ScaledRow(new_stream(rng), np.zeros(2)), spec, scalable_interface(spec.dim))


def random_hierarchical(spec: Spec, rng: np.random.Generator) -> Online:
    """Random play for hierarchical problems: a uniformly random leaf in each round, feasible or not."""
    depth = len(spec.thresholds)
    return Online(Leaf(new_stream(rng), depth), spec, tree_interface(spec.dim, depth))


def random_episodic(spec: Spec, rng: np.random.Generator) -> Online:
    """Random play for episodic MDPs: a uniformly random policy in each episode."""
    policy = np.zeros((spec.steps, spec.states), np.int64)
    return Online(Policy(new_stream(rng), spec.actions, policy), spec, episodic_interface(spec))


def random_discounted(spec: Spec, rng: np.random.Generator) -> Online:
    """Random play for discounted MDPs: a uniformly random action at each step."""
    return Online(Action(new_stream(rng), spec.actions), spec, discounted_interface(spec))


@jit
class Action(NamedTuple):
    stream: Stream
    actions: int

    def select(self, state: int) -> int:
        return below(self.stream, self.actions)


@jit
class Subset(NamedTuple):
    stream: Stream
    order: Ints
    k: int

    def select(self, context: None) -> Ints:
        for i in range(self.k):  # The first k steps of a Fisher-Yates shuffle.
            j = i + below(self.stream, len(self.order) - i)
            self.order[i], self.order[j] = self.order[j], self.order[i]
        return self.order[: self.k]


@jit
class Row(NamedTuple):
    stream: Stream

    def select(self, rows: Rows) -> int:
        return below(self.stream, rows.phis.shape[1])


@jit
class ScaledRow(NamedTuple):
    stream: Stream
    action: Floats

    def select(self, rows: Rows) -> Floats:
        self.action[0], self.action[1] = below(self.stream, rows.phis.shape[1]), uniform(self.stream)
        return self.action


@jit
class Leaf(NamedTuple):
    stream: Stream
    depth: int

    def select(self, tree: Offer) -> int:
        while True:
            node = below(self.stream, len(tree.levels))
            if tree.levels[node] == self.depth:
                return node


@jit
class Policy(NamedTuple):
    stream: Stream
    actions: int
    policy: Ints

    def select(self, start: int) -> Ints:
        fill_below(self.stream, self.policy, self.actions)
        return self.policy

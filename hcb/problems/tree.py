"""Action trees: their rules, and the walks that every hierarchical learner shares."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints
from hcb.problems.linear import read_features
from hcb.protocol.inputs import integers, require_size
from hcb.protocol.interface import Interface, Slot, shared

ROOT = -1
ANYWHERE = -2


class Tree(NamedTuple):
    """A hierarchical learner's context. `features` is (nodes, dim), and `parents` has each node's parent.

    A first-level node has parent -1, and parents come before their children.

    >>> tree = Tree(features=np.eye(3), parents=np.array([-1, 0, 0]))
    """

    features: Floats
    parents: Ints


class Offer(NamedTuple):
    """A round's tree in compiled form, with room for a learner's work. That may be longer than the tree."""

    phis: Floats  # (dim, nodes): the features of all the problem's trees, transposed.
    parents: Ints
    levels: Ints  # From 1.
    table: Floats  # The learner's bounds.
    excess: Floats
    first: int  # Where this tree starts in `phis`.


def show_tree(tree: Offer) -> Tree:
    return Tree(tree.phis.T[tree.first : tree.first + len(tree.parents)].copy(), tree.parents.copy())


@jit
def fill_levels(parents: Ints, starts: Ints, depth: int, levels: Ints, children: Ints) -> int:
    """Find the levels in trees laid end to end. Returns the first node that breaks a rule, or -1."""
    for tree in range(len(starts) - 1):
        first = starts[tree]
        for node in range(first, starts[tree + 1]):
            parent = first + parents[node]
            if parent >= node:
                return node
            levels[node] = 1
            if parents[node] != ROOT:
                levels[node] += levels[parent]
                children[parent] += 1
        for node in range(first, starts[tree + 1]):
            if children[node] == 0 and levels[node] != depth:
                return node
    return -1


def read_levels(parents: Ints, starts: Ints, depth: int) -> Ints:
    """Each node's level, for trees that keep the rules."""
    levels = np.zeros_like(parents)
    node = fill_levels(parents, starts, depth, levels, np.zeros_like(parents))
    if node < 0:
        return levels
    tree = int(starts.searchsorted(node, side="right")) - 1
    where = f"parents{f'[{tree}]' if len(starts) > 2 else ''}[{node - starts[tree]}]"
    if levels[node] == 0:
        raise InputError(f"{where} = {parents[node]} must be -1 or an earlier node")
    raise InputError(f"{where} makes a leaf at level {levels[node]}, but thresholds sets {depth} levels")


@shared
def tree_interface(dim: int, depth: int) -> Interface:
    @lru_cache(maxsize=1)  # The shape mostly stays from call to call.
    def levels_of(parents: bytes) -> Ints:
        shape = np.frombuffer(parents, np.int64).copy()
        return read_levels(shape, np.array([0, len(shape)]), depth)

    def read(context: Any) -> Offer:
        if not (hasattr(context, "features") and hasattr(context, "parents")):
            raise InputError("the context must have features and parents, as hcb.Tree does")
        features = read_features(context.features, dim, 2)
        parents, nodes = integers("parents", context.parents, 1, low=ROOT).copy(), len(features)
        require_size("parents", len(parents), nodes, "one per row of features")
        levels = levels_of(parents.tobytes())
        return Offer(features.T.copy(), parents, levels, np.zeros((4, nodes)), np.zeros(nodes), 0)

    return Interface(
        "hierarchical",
        Slot((), int, 0),
        Slot((depth + 1,), float),
        lambda tree, leaf: bool(leaf < len(tree.levels) and tree.levels[leaf] == depth),
        "a leaf's node index",
        read,
        show_tree,
    )


@jit
def fill_excess(tree: Offer, costs: Floats, thresholds: Floats, along_path: bool) -> None:
    """Each node's cost minus its threshold or, `along_path`, the worst such excess from the root to it."""
    for node in range(len(tree.parents)):
        tree.excess[node] = costs[node] - thresholds[tree.levels[node] - 1]
        if along_path and tree.parents[node] != ROOT:
            tree.excess[node] = max(tree.excess[node], tree.excess[tree.parents[node]])


@jit
def choose(tree: Offer, scores: Floats, level: int, parent: int) -> int:
    """Of the nodes at `level` under `parent`: the best with no excess or, with none, the least excess.

    It is -1 if an overflow has left no excess that is a number.
    """
    best, best_excess, best_score = -1, math.inf, -math.inf
    for node in range(len(tree.parents)):
        if tree.levels[node] == level and (parent == ANYWHERE or tree.parents[node] == parent):
            excess = max(tree.excess[node], 0.0)
            if excess < best_excess or (excess == best_excess and scores[node] > best_score):
                best, best_excess, best_score = node, excess, scores[node]
    return best

"""The hierarchical constrained bandit, in the reading that docs/algorithms.md gives."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hcb.errors import InputError
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, Ints
from hcb.maths.stream import Stream, normal
from hcb.problems.linear import read_features, read_theta, regression_fields
from hcb.problems.tree import ROOT, Offer, Tree, read_levels, show_tree, tree_interface
from hcb.protocol.inputs import integer, integers, real, reals, require_size
from hcb.protocol.interface import Interface
from hcb.protocol.problem import Family, Problem
from hcb.protocol.spec import Spec

MAX_LEVELS = 100
ROUNDING = 1e-12  # A cost this close above its threshold meets it: 0.1 * 3 is not above 0.3.


@jit
class HierarchicalEnvironment(NamedTuple):
    """All the problem's trees, laid end to end."""

    starts: Ints
    phis: Floats
    parents: Ints
    levels: Ints
    means: Floats
    costs: Floats
    overruns: Floats  # The positive part of each node's cost minus its threshold.
    gaps: Floats  # The mean of the tree's best feasible leaf, minus the node's.
    noise: float
    table: Floats
    excess: Floats
    outcome: Floats

    def context(self, t: int, stream: Stream) -> Offer:
        turn = t % (len(self.starts) - 1) if len(self.starts) > 2 else 0
        a, b = self.starts[turn], self.starts[turn + 1]
        return Offer(self.phis, self.parents[a:b], self.levels[a:b], self.table, self.excess, a)

    def allows(self, tree: Offer, leaf: int) -> bool:
        return 0 <= leaf < len(tree.levels) and tree.levels[leaf] == len(self.outcome) - 1

    def feedback(self, tree: Offer, node: int, stream: Stream) -> Floats:
        self.outcome[0] = self.means[tree.first + node] + self.noise * normal(stream)
        while node != ROOT:
            self.outcome[tree.levels[node]] = self.costs[tree.first + node] + self.noise * normal(stream)
            node = tree.parents[node]
        return self.outcome

    def regret(self, tree: Offer, leaf: int, violation: Floats) -> float:
        node = leaf
        while node != ROOT:
            violation[tree.levels[node] - 1] += self.overruns[tree.first + node]
            node = tree.parents[node]
        return self.gaps[tree.first + leaf]  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class Hierarchical(Problem):
    """A round plays a leaf, for a mean reward of `theta` . phi(leaf).

    `parents` gives each node's parent, or -1 at the first level, and `features` each node's phi.
    The mean cost at level h is `cost_thetas[h - 1]` . phi(the path's node at that level), and a path is
    feasible if each is within its entry of `thresholds`. Reward and costs get independent Gaussian `noise`.

    For trees that change by round, `features` is a list of (nodes, dim) arrays, offered in turn, and
    `parents` is one list for all or one for each. `safe` is a leaf that is known to be feasible in all.

    >>> Hierarchical([-1, -1], [[1.0], [0.5]], [1.0], [[1.0]], thresholds=[0.6], noise=0.1).optimal_value
    0.5
    """

    kind: ClassVar[str] = "hierarchical"
    parents: Any
    features: Any
    theta: Any
    cost_thetas: Any
    thresholds: Any
    noise: float
    safe: int | None = None
    _truth: HierarchicalEnvironment = field(init=False, repr=False)
    _best: Floats = field(init=False, repr=False)

    def __post_init__(self) -> None:
        theta, thresholds = read_theta(self.theta), reals("thresholds", self.thresholds, 1)
        if len(thresholds) > MAX_LEVELS:
            raise InputError(f"thresholds sets {len(thresholds):,} levels; the limit is {MAX_LEVELS}")
        cost_thetas = read_features(self.cost_thetas, len(theta), 2, key="cost_thetas")
        require_size("cost_thetas", len(cost_thetas), len(thresholds), "one row per threshold")
        self._settle(theta=theta, thresholds=thresholds, cost_thetas=cost_thetas)
        self._settle(noise=real("noise", self.noise, 0))
        self._solve(*self._read_trees())

    def tree(self, t: int) -> Tree:
        """The tree of round t, counted from 0."""
        return show_tree(self._truth.context(t, np.zeros(1, np.uint64)))

    @property
    def optimal_value(self) -> float | None:
        return float(self._best[0]) if np.ptp(self._best) == 0 else None

    def _read_trees(self) -> tuple[Ints, Floats, Ints]:
        dim = len(self.theta)
        if _differ_in_size(self.parents):
            parents = tuple(integers(f"parents[{i}]", p, 1, low=ROOT) for i, p in enumerate(self.parents))
            trees = len(self.features) if isinstance(self.features, list | tuple | np.ndarray) else 0
            require_size("features", trees, len(parents), "one tree per list of parents")
            features = tuple(
                read_features(f, dim, 2, key=f"features[{i}]") for i, f in enumerate(self.features)
            )
            for i, (rows, nodes) in enumerate(zip(features, parents, strict=True)):
                require_size(f"features[{i}]", len(rows), len(nodes), "one row per node")
            self._settle(parents=parents, features=features)
            return np.cumsum([0, *map(len, parents)]), np.concatenate(features), np.concatenate(parents)
        shape = integers("parents", self.parents, 1, 2, low=ROOT)
        self._settle(parents=shape, features=read_features(self.features, dim, *range(shape.ndim + 1, 4)))
        nodes_each = shape.shape[-1]
        require_size("features", self.features.shape[-2], nodes_each, "one row per node")
        stack = self.features.reshape(-1, nodes_each, dim)
        if shape.ndim == 2:
            require_size("features", len(stack), len(shape), "one tree per list of parents")
        all_parents = np.broadcast_to(shape, stack.shape[:2]).flatten()
        return np.arange(len(stack) + 1) * nodes_each, stack.reshape(-1, dim), all_parents

    def _solve(self, starts: Ints, features: Floats, parents: Ints) -> None:
        depth, sizes = len(self.thresholds), np.diff(starts)
        levels = read_levels(parents, starts, depth)
        means, costs = features @ self.theta, np.einsum("ij,ij->i", features, self.cost_thetas[levels - 1])
        overruns = costs - self.thresholds[levels - 1]
        overruns[overruns <= ROUNDING * np.maximum(1, abs(costs))] = 0
        feasible, above = overruns == 0, parents + np.repeat(starts[:-1], sizes)
        for level in range(2, depth + 1):
            feasible[levels == level] &= feasible[above[levels == level]]
        feasible &= levels == depth
        best = np.maximum.reduceat(np.where(feasible, means, -np.inf), starts[:-1])
        if best.min() == -np.inf:
            where = f" in tree {best.argmin()}" if len(best) > 1 else ""
            raise InputError(f"thresholds leave no feasible path{where}: every path has a cost above its own")
        if self.safe is not None:
            self._settle(safe=integer("safe", self.safe, 0, int(sizes.min()) - 1))
            if not feasible[starts[:-1] + self.safe].all():
                raise InputError(f"safe = {self.safe} must be the leaf of a feasible path in every tree")
        room = np.zeros((4, sizes.max())), np.zeros(sizes.max()), np.zeros(depth + 1)
        gaps = np.repeat(best, sizes) - means
        truth = HierarchicalEnvironment(
            starts, features.T.copy(), parents, levels, means, costs, overruns, gaps, self.noise, *room
        )
        self._settle(_truth=truth, _best=best)

    def _known(self) -> dict[str, Any]:
        fields = regression_fields(self.noise, self.theta, *self.cost_thetas)
        return fields | {"thresholds": self.thresholds} | ({} if self.safe is None else {"safe": self.safe})

    def _interface(self, spec: Spec) -> Interface:
        return tree_interface(len(self.theta), len(self.thresholds))

    def _scores(self) -> tuple[int, ...]:
        return self._truth.excess.shape

    def _environment(self) -> HierarchicalEnvironment:
        truth = self._truth
        return truth._replace(
            table=truth.table.copy(), excess=truth.excess.copy(), outcome=truth.outcome.copy()
        )


def _differ_in_size(parents: Any) -> bool:
    nested = isinstance(parents, list | tuple) and all(
        isinstance(p, list | tuple | np.ndarray) for p in parents
    )
    return nested and len({len(p) for p in parents}) > 1


FAMILY = Family(Hierarchical)

"""The game of hc-ucb. Its thresholds may be out of reach, which no `hcb.Hierarchical` problem allows."""

from functools import lru_cache
from typing import Any

import numpy as np

import hcb
from hcb.problems import hierarchical
from hcb.protocol.interface import Slot
from verify.conformance.decisions import (
    Array,
    Case,
    Decision,
    Game,
    Round,
    closeness,
    near_gap,
    one_of,
    score_columns,
    score_fault,
    tolerance,
)
from verify.conformance.linear.game import Conditioning, as_rewards, in_ball

MENUS = {
    "thresholds": (
        [0.3],
        [0.2, 0.5],
        [0.5, 0.1],
        [0.0, 0.3],
        [0.4, -0.1],
        [-3.0, -3.2],
        [2.0, 0.25],
        [0.1, 0.4, 0.25],
        [0.5, 0.15, 0.6],
        [0.3, 0.5, 0.4, 0.2],
    ),
    "dim": (2, 1, 3, 5),
    "ridge": (0.5, 2.0, 0.1, 1.0, 0.01, 5.0),
    "noise": (0.1, 0.02, 0.3, 0.05, 0.0, 1.5),
    "norm_bound": (0.5, 0.1, 0.2, 1.0, 2.0),
    "delta": (0.1, 0.5, 0.01, 0.9),
    "trees": ("close", "fresh", "close", "close", "fixed"),
}


class TreeGame(Game):
    family = hierarchical.FAMILY
    branches = (
        "ties",
        "near-ties",
        "clear choices",
        "binding thresholds",
        "costs near a threshold",
        "no admissible path",
        "ties in the fallback",
        "changing trees",
    )

    def __init__(self, case: Case, rng: np.random.Generator) -> None:
        self.case, self.rng, self.action = case, rng, Slot((), int, 0)
        fields = "rounds", "delta", "dim", "ridge", "noise", "norm_bound", "thresholds"
        self.spec = hcb.Spec(**{name: case[name] for name in fields})
        levels = len(self.spec.thresholds)
        self.thetas = in_ball(rng, levels + 1, case["dim"])
        # First features are positive, so costs mostly are.
        self.thetas[1:, 0] = rng.uniform(0.5, 1.5, levels)
        self.thetas /= case["feature_scale"]
        self.shapes = [self._shape(levels) for _ in range(5)]
        self.fixed, self.conditioning = self._draw(), Conditioning(self.spec, levels + 1)

    def pose(self, reference: Any) -> Round:
        tree = self.fixed if self.case["trees"] == "fixed" else self._draw()
        if self.case["trees"] == "close":
            self._balance(reference, tree)
        elif self.case["trees"] == "fresh" and self.rng.random() < 0.3:
            leaves = paths_of(tree)[:, -1]
            tree.features[self.rng.choice(leaves, 2)] = tree.features[leaves[0]]
        return Round(tree, blur=self.conditioning.blur)

    def answer(self, reference: Any, round: Round) -> Array:
        rows = round.context.features[[round.action, *self._path(round)]]
        self.conditioning.add(rows)
        values = (rows * self.thetas).sum(axis=1) + 0.1 * self.rng.normal(size=len(rows))
        return np.append(as_rewards(values[0], self.case, self.rng), np.round(values[1:], 2))

    def read(self, context: Any) -> tuple[tuple[int, ...], Any]:
        return (len(context.parents),), paths_of(context)[:, -1]

    def any_action(self, context: Any) -> Any:
        return paths_of(context)[0, -1]

    def objection(self, round: Round) -> str:
        leaves = paths_of(round.context)[:, -1].tolist()
        return "" if round.action in leaves else f"node {round.action} is not one of the leaves {leaves}"

    def judge(self, reference: Any, round: Round) -> Decision:
        """A node that ties with its threshold may count either way, so each path has a range of excess."""
        tree, paths = round.context, paths_of(round.context)
        leaves, costs, wanted = paths[:, -1], reference.path_costs(tree), reference.upper_bounds(tree)
        scores, slack = wanted[leaves], tolerance(wanted, round.blur, round.tie)
        excess = costs - self.spec.thresholds
        doubt = np.maximum(
            tolerance(costs, round.blur, round.tie), tolerance(self.spec.thresholds, 0, round.tie)
        )
        least, most = (excess - doubt).max(axis=1), (excess + doubt).max(axis=1)
        maybe, surely = least <= 0, most <= 0
        if surely.any():
            allowed = maybe & (scores >= (scores - slack[leaves])[surely].max())
        else:
            allowed = maybe | (least <= most.min())

        decision = Decision(self._branches(scores, excess.max(axis=1), maybe, allowed))
        if not allowed[at := leaves.searchsorted(round.action)]:
            if not surely.any():
                why = f"passes a threshold by {excess[at].max():.6g}. No path is admissible, and the least "
                why += f"excess is {excess.max(axis=1).min():.6g}"
            elif not maybe[at]:
                why = f"passes the threshold of level {excess[at].argmax() + 1} by {excess[at].max():.6g}"
            else:
                why = f"scores {scores[at]:.6g}, while an admissible one scores {scores[surely].max():.6g}"
            others = one_of("leaf", leaves[allowed].tolist())
            decision.fault = f"the learner played leaf {round.action}, whose path {why}. "
            decision.fault += f"The reference allows {others}"
        elif round.scores is not None:
            # Only leaves are read, and one that may not be played can be given minus infinity.
            read = leaves[surely | (round.scores[leaves] > -np.inf)]
            given = wanted.copy()
            given[read] = round.scores[read]
            decision.fault = score_fault(wanted, given, slack, "leaf")
        if decision.fault:
            given = None if round.scores is None else round.scores[leaves]
            decision.table = {"path": paths, **score_columns(scores, given), "cost lower bounds": costs}
            decision.table |= {"features": tree.features[paths]}
        return decision

    def row(self, round: Round) -> dict[str, Any]:
        features = round.context.features[self._path(round)]
        return {"action": round.action, "its path's features": features, "reward, costs": round.feedback}

    def _branches(self, scores: Array, excess: Array, maybe: Array, allowed: Array) -> list[str]:
        happened = {
            "binding thresholds": maybe.any() and not maybe[scores.argmax()],
            "costs near a threshold": abs(excess[scores.argmax()]) < 3e-3,
            "no admissible path": not maybe.any(),
            "ties in the fallback": not maybe.any() and allowed.sum() > 1,
            "changing trees": self.case["trees"] != "fixed",
        }
        top = np.sort(scores[maybe])[:-3:-1]
        return [name for name in happened if happened[name]] + ([closeness(*top)] if len(top) == 2 else [])

    def _path(self, round: Round) -> Array:
        paths = paths_of(round.context)
        return paths[paths[:, -1].searchsorted(round.action)]

    def _shape(self, levels: int) -> Array:
        """Nodes are numbered in any order that puts parents first: not by level, and not by depth."""
        parents: list[int] = []
        waiting = [(-1, 1)] * int(self.rng.integers(2, 5))
        while waiting:
            parent, level = waiting.pop(self.rng.integers(len(waiting)))
            if level < levels:
                waiting += [(len(parents), level + 1)] * int(
                    self.rng.integers(1, 4 if len(parents) < 8 else 2)
                )
            parents.append(parent)
        return np.array(parents)

    def _draw(self) -> hcb.Tree:
        parents = self.shapes[self.rng.integers(len(self.shapes))]
        features = np.trunc(100 * in_ball(self.rng, len(parents), self.spec.dim)) / 100
        features[:, 0] = abs(features[:, 0])
        return hcb.Tree(self.case["feature_scale"] * features, parents)

    def _balance(self, reference: Any, tree: hcb.Tree) -> None:
        """Rescale one node, and so its bounds, to put the decision on an edge."""
        paths, costs = paths_of(tree), reference.path_costs(tree)
        scores, thresholds = reference.upper_bounds(tree)[paths[:, -1]], self.spec.thresholds
        levels, excess = (costs - thresholds).argmax(axis=1), (costs - thresholds).max(axis=1)
        first, second = np.lexsort((-scores, np.maximum(excess, 0)))[:2]
        best = scores.argmax()
        edges = [(paths[best, levels[best]], costs[best, levels[best]], thresholds[levels[best]])]
        if excess[second] <= 0:
            edges.append((paths[first, -1], scores[first], scores[second]))
        elif excess[first] > 0:
            level = levels[second]
            edges.append((paths[second, level], costs[second, level], thresholds[level] + excess[first]))
        for node, value, edge in edges[:: 1 if self.rng.random() < 0.5 else -1]:
            if np.isfinite([value, edge]).all() and value:
                factor = (edge + near_gap(self.rng, edge, self.case["tolerance"])) / value
                if (
                    factor > 0.02
                    and factor * np.linalg.norm(tree.features[node]) < 0.999 * self.case["feature_scale"]
                ):
                    tree.features[node] = np.round(factor * tree.features[node], 6)
                    return


def paths_of(tree: Any) -> Array:
    """(leaves, levels): the nodes from the first level down to each leaf."""
    return _paths(tuple(tree.parents.tolist()))


@lru_cache(maxsize=64)
def _paths(parents: tuple[int, ...]) -> Array:
    paths: dict[int, list[int]] = {-1: []}
    for node, parent in enumerate(parents):
        paths[node] = [*paths[parent], node]
    return np.array([path for node, path in paths.items() if node not in parents])

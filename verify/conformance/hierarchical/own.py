"""A user's own reference for trees."""

from dataclasses import replace
from typing import Any

import numpy as np

from verify.conformance.decisions import Array, Game
from verify.conformance.guard import Fault
from verify.conformance.hierarchical.game import paths_of
from verify.conformance.hierarchical.references.hc_ucb import HcUcb
from verify.conformance.own.scores import Scored, blamed


class ScoredPaths(Scored):
    """Without `cost_bounds`, HC-UCB's apply, or none if its manner is not `constrained`."""

    manners = tuple(replace(manner, constrained=way) for way in (True, False) for manner in Scored.manners)

    def join(self, game: Game) -> None:
        super().join(game)
        with blamed():
            self.has_costs = self.guarded.has("cost_bounds")
        self.stock = HcUcb(self.spec) if self.manner.constrained and not self.has_costs else None

    def update(self, *round: Any) -> None:
        super().update(*round)
        if self.stock:
            self.stock.update(*round)

    def path_costs(self, tree: Any) -> Array:
        if not self.has_costs:
            return self.stock.path_costs(tree) if self.stock else np.full(paths_of(tree).shape, -np.inf)
        with blamed():
            costs = self.guarded.numbers("cost_bounds", [tree], (2, len(tree.parents)))[0][paths_of(tree)]
            if np.isnan(costs).any():
                raise Fault("the reference's cost_bounds returned NaN")
        return costs

"""The safe form of HC-UCB, for actions that can be scaled down."""

from typing import NamedTuple

import numpy as np

from hcb.algorithms.linucb import fill_intervals
from hcb.algorithms.parts.confidence import Confidence, new_confidence
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, argmax
from hcb.maths.ridge import observe
from hcb.problems.linear import Rows
from hcb.problems.scalable import scalable_interface
from hcb.protocol.online import COST_LOWER, COST_UPPER, LOWER, UPPER, Online
from hcb.protocol.spec import Spec


def hc_ucb_scalable(spec: Spec, rng: np.random.Generator) -> Online:
    """A safe HC-UCB whose regret is small too, for scalable problems: one cost, with a threshold tau > 0.

        rho   = tau / max(tau, cost estimate + beta w)
        score = rho (reward estimate + kappa beta w),    kappa = 1 + 2 / tau

    It plays the row with the largest score at its scale rho, and regresses on rho phi. If every score is
    negative, it plays scale 0. beta, w and the settings are those of `hc-ucb`.
    Source: our repair of Theorem 2 of A. Baheri, "Hierarchical Upper Confidence Bounds for Constrained
    Online Learning".
    """
    kernel = ScalableSafe(new_confidence(spec), np.zeros(2), np.zeros((spec.dim, 1)))
    return Online(kernel, spec, scalable_interface(spec.dim), exposes=1)


@jit
class ScalableSafe(NamedTuple):
    confidence: Confidence
    action: Floats
    scaled: Floats

    def scale(self, cost: float) -> float:
        tau: float = self.confidence.thresholds[0]
        return tau / max(tau, cost)

    def bounds(self, rows: Rows) -> Floats:
        ridges, beta, table = self.confidence.ridges, self.confidence.radius(), rows.table
        kappa = 1 + 2 / self.confidence.thresholds[0]
        fill_intervals(ridges, 0, kappa * beta, rows.phis, table[LOWER], table[UPPER])
        fill_intervals(ridges, 1, beta, rows.phis, table[COST_LOWER], table[COST_UPPER])
        for row in range(rows.phis.shape[1]):
            table[UPPER, row] *= self.scale(table[COST_UPPER, row])
        return table

    def select(self, rows: Rows) -> Floats:
        bounds = self.bounds(rows)
        row = argmax(bounds[UPPER])
        self.action[0] = row
        self.action[1] = self.scale(bounds[COST_UPPER, row]) if bounds[UPPER, row] >= 0 else 0.0
        return self.action

    def update(self, rows: Rows, action: Floats, feedback: Floats) -> None:
        self.confidence.seen[0] += 1
        for i in range(len(self.scaled)):
            self.scaled[i, 0] = action[1] * rows.phis[i, int(action[0])]
        for regression in range(2):
            observe(self.confidence.ridges, regression, self.scaled, 0, feedback[regression])

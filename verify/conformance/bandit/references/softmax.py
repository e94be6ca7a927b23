"""Softmax: probabilities in proportion to exp(m / temperature)."""

import math

import numpy as np

from verify.conformance.algorithm import Fit
from verify.conformance.bandit.index import MEAN
from verify.conformance.bandit.randomised import Tally, bandit_algorithm, wrong_means
from verify.conformance.decisions import SINGLE, Array
from verify.conformance.formula import Formula
from verify.conformance.variants import retuned

LOGIT = Formula("the exponent", "m / temperature", others={"n": "", "t": "the rounds seen", "K": ""})


class Softmax(Tally):
    def chances(self, context: None) -> Array:
        logits = LOGIT(self.spec, m=self.m, n=np.maximum(self.n, 1), t=max(self.t, 1))
        weights = np.exp(logits - logits.max())
        return weights / weights.sum()

    def doubt(self) -> float:
        """A mean in float32 gathers rounding with each reward, and a low temperature magnifies that."""
        error = SINGLE * (8 + self.n.max()) * (1 + abs(self.m).max())
        return math.expm1(min(2 * error / self.spec.temperature, 50))


ALGORITHM = bandit_algorithm(
    {"": Softmax},
    {
        "the means are multiplied by the temperature": [
            retuned(Softmax, temperature=lambda s: 1 / s.temperature)
        ],
        **wrong_means([Softmax]),
    },
    parameters={"temperature": 0.1},
    limits={"temperature": (1e-6, 1e6)},
    formulas=(LOGIT, MEAN),
    fit=Fit("temperature", "the temperature is {found:.3g}, not {wanted:.3g}"),
)

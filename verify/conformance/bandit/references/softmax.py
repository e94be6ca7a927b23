"""Softmax: probabilities in proportion to exp(m / temperature)."""

import numpy as np

from verify.conformance.algorithm import Fit
from verify.conformance.bandit.randomised import Tally, bandit_algorithm, wrong_means
from verify.conformance.decisions import Array
from verify.conformance.variants import retuned


class Softmax(Tally):
    def chances(self, context: None) -> Array:
        weights = np.exp((self.m - self.m.max()) / self.spec.temperature)
        return weights / weights.sum()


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
    fit=Fit("temperature", "the temperature is {found:.3g}, not {wanted:.3g}"),
)

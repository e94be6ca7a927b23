"""Thompson sampling: the largest of independent draws from Beta(1 + successes, 1 + failures)."""

from functools import partial
from typing import Any

import numpy as np

from verify.conformance.bandit.randomised import DRAWS, Tally, bandit_algorithm
from verify.conformance.decisions import Array
from verify.conformance.formula import Formula

A = Formula("the posterior's first parameter", "1 + successes", others={"failures": "", "n": "", "t": ""})
B = Formula("the posterior's second parameter", "1 + failures", others={"successes": "", "n": "", "t": ""})


class Thompson(Tally):
    def __init__(self, spec: Any, posterior: Any = None) -> None:
        super().__init__(spec)
        self.posterior = posterior or self._posterior

    def _posterior(self, wins: Array, losses: Array) -> tuple[Array, Array]:
        counts = {"successes": wins, "failures": losses, "n": self.n, "t": self.t}
        return A(self.spec, **counts), B(self.spec, **counts)

    def draw(self, context: None, rng: np.random.Generator) -> Array:
        a, b = self.posterior(self.sums, self.n - self.sums)
        return rng.beta(a, b, (DRAWS, self.spec.arms)).argmax(axis=1)


POSTERIORS = {
    "every pull is counted as a failure": lambda wins, losses: (1 + wins, 1 + wins + losses),
    "successes and failures are swapped": lambda wins, losses: (1 + losses, 1 + wins),
    "failures are not counted": lambda wins, losses: (1 + wins, 1 + 0 * losses),
    "every reward is counted twice": lambda wins, losses: (1 + 2 * wins, 1 + 2 * losses),
    "the prior is Beta(1/2, 1/2)": lambda wins, losses: (0.5 + wins, 0.5 + losses),
    "the prior is Beta(2, 2)": lambda wins, losses: (2 + wins, 2 + losses),
    "it plays the best posterior mean": lambda wins, losses: (1e6 * (1 + wins), 1e6 * (1 + losses)),
}
ALGORITHM = bandit_algorithm(
    {"": Thompson},
    {name: [partial(Thompson, posterior=posterior)] for name, posterior in POSTERIORS.items()},
    formulas=(A, B),
    has_chances=False,
    rewards="binary",
    settings={"rewards": "binary"},
)

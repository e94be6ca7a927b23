"""Audit theorems about an algorithm that is not built in: KL-UCB (Garivier and Cappe).

    hcb audit examples/kl_ucb.py

Three claims are true, and one tempting strengthening is false.
"""

import math

import numpy as np
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.special import rel_entr

import hcb
import verify


def kl(p, q):
    return rel_entr(p, q) + rel_entr(1 - p, 1 - q)


def index(mean, count, level):
    """The largest q with count * kl(mean, q) <= level."""
    top = 1 - 1e-12
    if mean >= top or count * kl(mean, top) <= level:
        return 1.0
    return brentq(lambda q: count * kl(mean, q) - level, mean, top)


class KlUcb:
    def __init__(self, spec, rng):
        self.level = math.log(1 / spec.delta)
        self.counts, self.sums, self.indices = [0] * spec.arms, [0.0] * spec.arms, [math.inf] * spec.arms

    def upper_bounds(self, context):
        return self.indices

    def select(self, context):
        return self.indices.index(max(self.indices))

    def update(self, context, arm, reward):
        self.counts[arm] += 1
        self.sums[arm] += reward
        self.indices[arm] = index(self.sums[arm] / self.counts[arm], self.counts[arm], self.level)


@verify.always(
    "kl-ucb.pinsker",
    given={"mean": st.floats(0, 1), "count": st.integers(1, 1000), "level": st.floats(0.01, 10)},
    control={"factor": 4},
    role="step",
)
def pinsker(mean, count, level, factor=2):
    """The KL index is never above Hoeffding's."""
    return verify.at_most(index(mean, count, level), mean + math.sqrt(level / (factor * count)))


@verify.with_probability(
    "kl-ucb.chernoff",
    given={"mu": st.floats(0.05, 0.95), "count": st.integers(1, 200), "delta": st.floats(0.05, 0.5)},
    failure=lambda delta: delta,
    control={"share": 0.1},
    budget=verify.Budget(samples=5000),
    role="step",
)
def chernoff(rng, mu, count, delta, share=1):
    """At a fixed count, the index is below the true mean with probability delta at most."""
    return verify.at_most(mu, index(rng.binomial(count, mu) / count, count, share * math.log(1 / delta)))


@verify.with_probability(
    "kl-ucb.optimism",
    given={
        "problem": verify.strategies.bandits(max_arms=3),
        "rounds": st.integers(5, 30),
        "delta": st.floats(0.05, 0.2),
    },
    failure=lambda delta: delta,
    control={"counts": 0.25},
    budget=verify.Budget(instances=30, samples=600),  # A Python learner is slow.
    rests_on=["kl-ucb.chernoff"],
)
def optimism(rng, problem, delta, rounds, counts=None):
    """With level log(T / delta), the best arm's index stays above its mean with probability 1 - delta."""
    settings = {"delta": delta / (counts or rounds)}
    run = hcb.simulate(KlUcb, problem, rounds, rng, settings=settings, record=True)
    return verify.at_most(problem.means.max(), run.upper_bounds[:, problem.means.argmax()])


@verify.with_probability(
    "kl-ucb.no-union",
    given={"mu": st.floats(0.05, 0.95), "delta": st.floats(0.05, 0.5), "plays": st.integers(1, 2000)},
    failure=lambda delta: delta,
    budget=verify.Budget(instances=50, samples=4000),
    rests_on=["kl-ucb.chernoff"],
)
def no_union(rng, mu, delta, plays):
    """Level log(1 / delta) keeps an arm's index above its mean at all counts, with no union bound."""
    counts = np.arange(1, plays + 1)
    means = np.cumsum(rng.random(plays) < mu) / counts
    return verify.at_most(counts * kl(np.minimum(means, mu), mu), math.log(1 / delta))

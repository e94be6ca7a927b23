"""Thompson sampling for Bernoulli arms."""

from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.estimates import Tally
from hcb.algorithms.parts.one_arm import randomised_policy
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, argmax
from hcb.maths.stream import Stream, beta
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def thompson(spec: Spec, rng: np.random.Generator) -> Online:
    """Thompson sampling, for bandits with rewards of 0 or 1. It plays the largest of independent draws from

        Beta(1 + successes, 1 + failures)

    which is each arm's posterior under a uniform prior. It has no parameters.
    Source: Agrawal and Goyal, "Analysis of Thompson Sampling for the Multi-armed Bandit Problem".
    """
    return randomised_policy(Thompson(np.zeros(spec.arms)), spec, rng, rewards="binary")


@jit
class Thompson(NamedTuple):
    draws: Floats

    def draw_arm(self, tally: Tally, stream: Stream) -> int:
        for arm, successes in enumerate(tally.sums):
            self.draws[arm] = beta(stream, 1 + successes, 1 + tally.counts[arm] - successes)
        return argmax(self.draws)

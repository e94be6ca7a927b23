"""Epsilon-greedy."""

from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.estimates import Tally
from hcb.algorithms.parts.one_arm import randomised_policy
from hcb.jit.compiler import jit
from hcb.maths.arrays import argmax
from hcb.maths.stream import Stream, below, uniform
from hcb.protocol.inputs import real
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def epsilon_greedy(spec: Spec, rng: np.random.Generator, *, epsilon: float = 0.1) -> Online:
    """Epsilon-greedy, for bandits with any real rewards.

    With probability `epsilon`, in [0, 1], it plays any of the K arms, each as likely. Otherwise it plays the
    first arm with the largest mean. An unseen arm has a mean of 0.
    Source: Sutton and Barto, "Reinforcement Learning: An Introduction", chapter 2.
    """
    return randomised_policy(EpsilonGreedy(real("epsilon", epsilon, 0, 1)), spec, rng)


@jit
class EpsilonGreedy(NamedTuple):
    epsilon: float

    def draw_arm(self, tally: Tally, stream: Stream) -> int:
        return below(stream, len(tally.means)) if uniform(stream) < self.epsilon else argmax(tally.means)

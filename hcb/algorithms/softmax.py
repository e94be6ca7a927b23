"""Softmax, or Boltzmann exploration."""

from typing import NamedTuple

import numpy as np

from hcb.algorithms.parts.estimates import Tally
from hcb.algorithms.parts.one_arm import randomised_policy
from hcb.jit.compiler import jit
from hcb.maths.arrays import Floats, fill_softmax
from hcb.maths.stream import Stream, categorical
from hcb.protocol.inputs import positive
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def softmax(spec: Spec, rng: np.random.Generator, *, temperature: float = 0.1) -> Online:
    """Softmax, for bandits with any real rewards. It plays an arm with probability in proportion to

        exp(m / temperature)

    where m is the arm's mean, and 0 while it is unseen. `temperature` is above 0.
    Source: Sutton and Barto, "Reinforcement Learning: An Introduction", first edition, chapter 2.
    """
    return randomised_policy(Softmax(positive("temperature", temperature), np.zeros(spec.arms)), spec, rng)


@jit
class Softmax(NamedTuple):
    temperature: float
    p: Floats

    def draw_arm(self, tally: Tally, stream: Stream) -> int:
        fill_softmax(tally.means, self.temperature, self.p)
        return categorical(stream, self.p)

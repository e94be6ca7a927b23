"""UCB with a fixed confidence level."""

import numpy as np

from hcb.algorithms.cucb import cucb
from hcb.algorithms.parts.one_arm import one_arm
from hcb.protocol.online import Online
from hcb.protocol.spec import Spec


def ucb(spec: Spec, rng: np.random.Generator) -> Online:
    """UCB, for bandits with any real rewards. It plays the arm with the largest

        index = m + sqrt(log(1 / delta) / n)

    where m and n are the arm's mean and count. The index is infinite while n = 0. `delta` is a setting.
    Source: S. Li, "Combinatorial Multivariant Multi-Armed Bandits", slide "Upper confidence bound".
    """
    return cucb(one_arm(spec), rng)

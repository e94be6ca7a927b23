"""Bernoulli bandits."""

import numpy as np
from hypothesis import strategies as st

import hcb
from verify.strategies.numbers import generators, grains, scales


@st.composite
def bandits(draw: st.DrawFn, *, max_arms: int = 8, top_k: bool = False) -> hcb.Bandit:
    """Generic means, or one gap between the best arms and the rest. With `top_k`, a semi-bandit."""
    arms = draw(st.integers(2, max_arms))
    k = draw(st.integers(1, arms - 1)) if top_k else None
    rng, grain = draw(generators()), draw(grains())
    if draw(st.booleans()):
        gap = draw(scales(0.001, 1))
        low = (1 - gap) * draw(st.sampled_from([0.5, 0, 1]))
        return hcb.Bandit(np.round(low + gap * (rng.permutation(arms) < (k or 1)), 6), k)
    return hcb.Bandit(rng.integers(0, grain + 1, arms) / grain, k)

"""Bernoulli bandits."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
from verify.strategies.domain import KnownDomain, counted, require_sizes
from verify.strategies.numbers import COINS, GENERATORS, GRAINS, integers, scales

_GAPS, _HEIGHTS = scales(0.001, 1), st.sampled_from([0.5, 0, 1])


def bandits(*, max_arms: int = 8, top_k: bool = False) -> st.SearchStrategy[hcb.Bandit]:
    """Bernoulli bandits with 2 to `max_arms` arms: generic means, or one gap below the best arms.

    With `top_k` they are semi-bandits, in which a round plays k arms and leaves at least one out.

    >>> import verify
    >>> given = {"problem": bandits(max_arms=4)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(problem):
    ...     return verify.at_most(problem.means.mean(), problem.optimal_value)
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    require_sizes(2, max_arms=max_arms)

    def contains(problem: Any) -> bool:
        if type(problem) is not hcb.Bandit or "noise" in problem.to_dict():
            return False
        arms = len(problem.means)
        return 2 <= arms <= max_arms and problem.k in (range(1, arms) if top_k else [None])

    return KnownDomain(
        f"Bernoulli bandits with {counted(2, max_arms, 'arm')}{', of which k are played' if top_k else ''}",
        lambda draw: hcb.Bandit(*draw_arms(draw, max_arms, top_k)),
        contains,
        lambda problem: [problem.means],
        lambda problem, means: hcb.Bandit(means, problem.k),
    )


def draw_arms(draw: st.DrawFn, max_arms: int, top_k: bool) -> tuple[Any, Any]:
    """The means, and k."""
    arms = draw(integers(2, max_arms))
    k = draw(integers(1, arms - 1)) if top_k else None
    rng, grain = draw(GENERATORS), draw(GRAINS)
    if draw(COINS):
        gap = draw(_GAPS)
        low = (1 - gap) * draw(_HEIGHTS)
        return np.round(low + gap * (rng.permutation(arms) < (k or 1)), 6), k
    return rng.integers(0, grain + 1, arms) / grain, k

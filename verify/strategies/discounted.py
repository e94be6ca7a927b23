"""Discounted MDPs."""

from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
from hcb.maths.arrays import Floats
from verify.errors import UsageError
from verify.strategies.domain import KnownDomain, counted, require_sizes
from verify.strategies.numbers import COINS, GENERATORS, GRAINS, integers, normalised

_EVENNESS = st.sampled_from([1, 0.3, 5])
_DISCOUNTS = st.sampled_from([0.5, 0.9, 0.0, 0.1, 0.8, 0.99, 1.0, 1.0])  # Each is cut to `max_discount`.
_LIMITS = st.sampled_from([None, None, 1, 2, 5, 20])


def discounted_mdps(
    *,
    max_states: int = 4,
    max_actions: int = 3,
    max_discount: float = 0.99,
    signed: bool = False,
    ending: bool = False,
) -> st.SearchStrategy[hcb.Discounted]:
    """MDPs with 2 to `max_states` states, 2 to `max_actions` actions, and a discount of 0 to `max_discount`.

    Rewards are (states, actions) and lie in [0, 1], or with `signed` in [-1, 1]. Transitions run from
    deterministic to dense. With `ending`, the last state may be terminal, and episodes may have a limit.

    >>> import verify
    >>> given = {"mdp": discounted_mdps(max_discount=0.9)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(mdp):
    ...     return verify.at_most(mdp.q_values(), 1 / (1 - mdp.discount))
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    require_sizes(2, max_states=max_states, max_actions=max_actions)
    if not (isinstance(max_discount, int | float) and 0 < max_discount < 1):
        raise UsageError(f"max_discount must lie between 0 and 1, not {max_discount!r}")
    least = -1 if signed else 0

    def sample(draw: st.DrawFn) -> hcb.Discounted:
        states, actions = draw(integers(2, max_states)), draw(integers(2, max_actions))
        discount, rng, grain = min(draw(_DISCOUNTS), max_discount), draw(GENERATORS), draw(GRAINS)
        rewards = rng.integers(least * grain, grain + 1, (states, actions)) / grain
        if draw(COINS):  # States of very different worth, so that it matters where an action leads.
            rewards[rng.permutation(states)[: states // 2]] = least
        rows = rng.dirichlet(np.full(states, draw(_EVENNESS)), (states, actions))
        mdp = hcb.Discounted(rewards, rng.multinomial(grain, rows) / grain, discount)
        return replace(mdp, terminal=[states - 1] * draw(COINS), limit=draw(_LIMITS)) if ending else mdp

    def contains(mdp: Any) -> bool:
        return (
            type(mdp) is hcb.Discounted
            and 2 <= mdp.states <= max_states
            and 2 <= mdp.actions <= max_actions
            and (mdp.rewards.ndim, np.ndim(mdp.discount)) == (2, 0)
            and mdp.discount <= max_discount
            and least <= mdp.rewards.min() <= mdp.rewards.max() <= 1
            and (ending or not (len(mdp.terminal) or mdp.limit))
        )

    def split(mdp: hcb.Discounted) -> list[Floats]:
        return [(mdp.rewards - least) / (1 - least), mdp.transitions, np.array(mdp.discount / max_discount)]

    def join(mdp: hcb.Discounted, heights: Floats, weights: Floats, share: Floats) -> hcb.Discounted:
        rewards, discount = least + (1 - least) * heights, float(share) * max_discount
        return replace(mdp, rewards=rewards, transitions=normalised(weights), discount=discount)

    text = (
        f"discounted MDPs with {counted(2, max_states, 'state')}, {counted(2, max_actions, 'action')}, "
        f"rewards from {least} to 1 and a discount from 0 to {max_discount:g}"
        f"{', whose episodes may end' if ending else ''}"
    )
    return KnownDomain(text, sample, contains, split, join)

"""Episodic MDPs."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
from hcb.maths.arrays import Floats
from verify.strategies.domain import KnownDomain, counted, require_sizes
from verify.strategies.numbers import COINS, GENERATORS, GRAINS, integers, normalised

_EVENNESS = st.sampled_from([1, 0.3, 5])


def episodic_mdps(
    *, max_states: int = 4, max_actions: int = 3, max_steps: int = 4
) -> st.SearchStrategy[hcb.Episodic]:
    """MDPs with 2 to `max_states` states, 2 to `max_actions` actions and 2 to `max_steps` steps.

    Tables run from deterministic to dense, with a RiverSwim now and then. Rewards and transitions may depend
    on the step, and the start may be a distribution.

    >>> import verify
    >>> given = {"mdp": episodic_mdps(max_states=3)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(mdp):
    ...     return verify.at_most(mdp.q_values(), mdp.steps)
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    require_sizes(2, max_states=max_states, max_actions=max_actions, max_steps=max_steps)
    limits = max_states, max_actions, max_steps

    def contains(mdp: Any) -> bool:
        return type(mdp) is hcb.Episodic and all(
            2 <= size <= most for size, most in zip((mdp.states, mdp.actions, mdp.steps), limits, strict=True)
        )

    return KnownDomain(
        f"episodic MDPs with {counted(2, max_states, 'state')}, {counted(2, max_actions, 'action')} and "
        f"{counted(2, max_steps, 'step')}",
        lambda draw: _sample(draw, *(draw(integers(2, most)) for most in limits)),
        contains,
        lambda mdp: [mdp.rewards, mdp.transitions, *[mdp.start] * np.ndim(mdp.start)],
        _join,
    )


def _sample(draw: st.DrawFn, states: int, actions: int, steps: int) -> hcb.Episodic:
    if draw(integers(0, 9)) == 7:
        return hcb.Episodic.river_swim(states, steps)
    rng, grain = draw(GENERATORS), draw(GRAINS)
    shapes = (states, actions), (steps, states, actions)
    rewards = rng.integers(0, grain + 1, shapes[draw(integers(0, 1))]) / grain
    if draw(COINS):  # States of very different worth, so that it matters where an action leads.
        rewards[..., rng.permutation(states)[: states // 2], :] = 0
    evenness = np.full(states, draw(_EVENNESS))
    transitions = rng.multinomial(grain, rng.dirichlet(evenness, shapes[draw(integers(0, 1))])) / grain
    spread = rng.multinomial(grain, np.full(states, 1 / states)) / grain
    start = spread if draw(COINS) else draw(integers(0, states - 1))
    return hcb.Episodic(steps, start, rewards, transitions)


def _join(mdp: hcb.Episodic, rewards: Floats, transitions: Floats, start: Any = None) -> hcb.Episodic:
    return hcb.Episodic(
        mdp.steps, mdp.start if start is None else normalised(start), rewards, normalised(transitions)
    )

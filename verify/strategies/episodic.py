"""Episodic MDPs."""

import numpy as np
from hypothesis import strategies as st

import hcb
from verify.strategies.numbers import generators, grains


@st.composite
def episodic_mdps(
    draw: st.DrawFn, *, max_states: int = 4, max_actions: int = 3, max_steps: int = 4
) -> hcb.Episodic:
    """Random tables, from deterministic to dense, and now and then a RiverSwim. Each size is at least 2.

    Rewards and transitions may depend on the step, and the start may be a distribution.
    """
    states, actions, steps = (draw(st.integers(2, most)) for most in (max_states, max_actions, max_steps))
    if draw(st.integers(0, 9)) == 7:
        return hcb.Episodic.river_swim(states, steps)
    rng, grain = draw(generators()), draw(grains())
    shapes = st.sampled_from([(states, actions), (steps, states, actions)])
    rewards = rng.integers(0, grain + 1, draw(shapes)) / grain
    if draw(st.booleans()):  # States of very different worth, so that it matters where an action leads.
        rewards[..., rng.permutation(states)[: states // 2], :] = 0
    evenness = np.full(states, draw(st.sampled_from([1, 0.3, 5])))
    transitions = rng.multinomial(grain, rng.dirichlet(evenness, draw(shapes))) / grain
    spread = rng.multinomial(grain, np.full(states, 1 / states)) / grain
    start = spread if draw(st.booleans()) else draw(st.integers(0, states - 1))
    return hcb.Episodic(steps, start, rewards, transitions)

import numpy as np
import pytest

import hcb


@pytest.fixture
def random_mdp():
    """A maker of small MDPs whose rewards and transitions depend on the step."""

    def make(seed, steps=3, states=3, actions=2, spread_start=False):
        rng = np.random.default_rng(seed)
        transitions = rng.dirichlet(np.full(states, 0.5), (steps, states, actions))
        transitions[:, 0, 0] = np.eye(states)[-1]  # Rows with one outcome take a path of their own.
        start = rng.dirichlet(np.ones(states)) if spread_start else int(rng.integers(states))
        return hcb.Episodic(steps, start, rng.random((steps, states, actions)), transitions)

    return make

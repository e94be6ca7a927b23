"""The strategy keeps to its sizes, and reaches each form of MDP that a fault could hide behind."""

from random import Random

import numpy as np

import verify
from verify.search.instances.drawing import draw


def test_episodic_mdps_cover_every_form_within_their_sizes():
    given = {"mdp": verify.strategies.episodic_mdps(max_states=3, max_actions=4, max_steps=5)}
    random = Random(0)
    mdps = [draw(given, random=random).values["mdp"] for _ in range(300)]
    assert {mdp.states for mdp in mdps} == {2, 3}
    assert {mdp.actions for mdp in mdps} == {2, 3, 4}
    assert {mdp.steps for mdp in mdps} == {2, 3, 4, 5}
    assert len({(mdp.rewards.ndim, mdp.transitions.ndim, np.ndim(mdp.start)) for mdp in mdps}) == 8
    assert any((mdp.transitions > 0).all() for mdp in mdps)
    assert any((mdp.transitions.max(axis=-1) == 1).all() for mdp in mdps)

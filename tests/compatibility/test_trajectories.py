"""A seed plays the same run in every release, so that stored runs compare with new ones."""

import json
from pathlib import Path

import pytest

from .trajectories import GAMES, trajectory

RELEASED = json.loads((Path(__file__).parents[1] / "fixtures/trajectories.json").read_text())


@pytest.mark.parametrize("game", GAMES)
def test_a_seed_plays_the_released_run(game):
    for seed, released in enumerate(RELEASED[game]):
        assert trajectory(game, seed) == released | {"regret": pytest.approx(released["regret"], rel=1e-9)}

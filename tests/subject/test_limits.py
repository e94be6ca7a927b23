"""Each documented limit on a problem's size admits that size, and refuses one more."""

import itertools

import numpy as np
import pytest

import hcb
from hcb.algorithms.parts.planning import known_rewards


def edges(count):
    return np.array(list(itertools.islice(itertools.permutations(range(400), 2), count)))


def chain(levels):
    zeros = np.zeros((levels, 1))
    return hcb.Hierarchical(range(-1, levels - 1), zeros, [0], zeros, np.ones(levels), 0)


def planner(steps):
    """Only the check of the size: the model itself would reserve 4.8 GB."""
    return known_rewards(hcb.Spec(steps=steps, states=2000, actions=1, rewards=np.zeros((steps, 2000, 1))))


LIMITS = {
    "items": (1_000_000, lambda n: hcb.Cascade(np.zeros(n), 1)),
    "shown": (1_000, lambda n: hcb.Cascade(np.zeros(2000), n)),
    "sources": (10_000, lambda n: hcb.Coverage(np.zeros((n, 1)), 1)),
    "pairs": (4_000_000, lambda n: hcb.Coverage(np.zeros((1, n)), 1)),
    "nodes": (2_000, lambda n: hcb.Influence([[0, n - 1]], 0.5, 1)),
    "edges": (100_000, lambda n: hcb.Influence(edges(n), 0.5, 1)),
    "dim": (2_000, lambda n: hcb.Linear(np.zeros(n), 0, arms=1)),
    "levels": (100, chain),
    "steps": (100_000, lambda n: hcb.Episodic(n, 0, [[0]], [[[1]]])),
    "triples": (100, lambda n: hcb.Episodic(100_000, 0, np.zeros((1, n)), np.ones((1, n, 1)))),
    "model": (100, planner),
}


@pytest.mark.parametrize(("limit", "build"), LIMITS.values(), ids=LIMITS)
def test_a_limit_is_exact(limit, build):
    build(limit)
    with pytest.raises(hcb.InputError, match=r"limit|at most"):
        build(limit + 1)


def test_the_limit_on_a_record_is_exact(monkeypatch):
    """A round of two arms records an action, a reward and four rows of bounds."""
    monkeypatch.setattr("hcb.simulation.MAX_RECORDED", 5 * (1 + 1 + 4 * 2))
    assert len(hcb.simulate("ucb", hcb.Bandit([0, 1]), 5, 0, record=True).actions) == 5
    with pytest.raises(hcb.InputError, match="limit"):
        hcb.simulate("ucb", hcb.Bandit([0, 1]), 6, 0, record=True)


@pytest.mark.parametrize("name", ["evi", "ovi", "ucbvi"])
def test_each_planner_keeps_to_the_limit_on_a_model(name):
    spec = hcb.Spec(rounds=1, delta=1, steps=101, states=2000, actions=1, rewards=np.zeros((101, 2000, 1)))
    with pytest.raises(hcb.InputError, match="limit"):
        hcb.algorithm(name)(spec, np.random.default_rng(0))

"""Discounted MDPs against sums along paths and a search over all policies."""

import itertools

import numpy as np
import pytest

import hcb


def random_mdp(seed, discount=0.8):
    rng = np.random.default_rng(seed)
    return hcb.Discounted(rng.random((4, 3)), rng.dirichlet(np.full(4, 0.3), (4, 3)), discount)


def rolled_out(mdp, policy):
    """The sum of discounted rewards, step by step. 0.8^200 is below rounding."""
    states, total, where = np.arange(len(policy)), 0, np.eye(len(policy))
    for step in range(200):
        total += mdp.discount**step * where @ mdp.rewards[states, policy]
        where = where @ mdp.transitions[states, policy]
    return total


def best_values(mdp, actions):
    return np.max([rolled_out(mdp, policy) for policy in itertools.product(actions, repeat=4)], axis=0)


@pytest.mark.parametrize(("seed", "discount"), [(0, 0.8), (1, 0.5), (2, 0)])
def test_values(seed, discount):
    mdp = random_mdp(seed, discount)
    assert mdp.evaluate([0, 2, 1, 0]) == pytest.approx(rolled_out(mdp, [0, 2, 1, 0]))
    assert mdp.q_values() == pytest.approx(
        mdp.rewards + discount * mdp.transitions @ best_values(mdp, range(3))
    )
    assert mdp.restrict([2, 0]).q_values().max(axis=1) == pytest.approx(best_values(mdp, [0, 2]))


def test_an_option_is_worth_its_steps_and_then_the_best_option():
    mdp, policies, lengths = random_mdp(3), [[0, 1, 2, 0], [2, 2, 1, 1]], [3, 2]
    values = np.zeros((2, 4))
    for _ in range(100):
        values[:] = values.max(axis=0)
        for value, policy, length in zip(values, policies, lengths, strict=True):
            for _ in range(length):
                value[:] = (mdp.rewards + 0.8 * mdp.transitions @ value)[range(4), policy]
    assert mdp.options(policies, lengths).q_values() == pytest.approx(values.T)


def test_an_option_so_long_that_its_discount_vanishes():
    mdp = random_mdp(4, 0.5)
    assert mdp.options([[1] * 4], [2000]).q_values()[:, 0] == pytest.approx(rolled_out(mdp, [1] * 4))


def test_aggregation_by_hand():
    cycle = hcb.Discounted([[1], [0], [4]], [[[0, 1, 0]], [[0, 0, 1]], [[1, 0, 0]]], 0.5)
    merged = cycle.aggregate([0, 0, 1], [3, 1, 5])
    assert merged.rewards == pytest.approx(np.array([[0.75], [4]]))
    assert merged.transitions[:, 0] == pytest.approx(np.array([[0.75, 0.25], [1, 0]]))
    assert merged.discount == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hcb.Discounted([[1]], [[[1]]], 1), "discount = 1 must be below 1"),
        (lambda: hcb.Discounted([[1]], [[[0.9]]], 0.5), "must be 1"),
        (lambda: hcb.Discounted([[1, 1]], [[[1]]], 0.5), "must fit rewards"),
        (lambda: random_mdp(0).evaluate([0, 1]), "one per state"),
        (lambda: random_mdp(0).evaluate([0, 1, 2, 3]), "must be at most 2"),
        (lambda: random_mdp(0).restrict([3]), "must be at most 2"),
        (lambda: random_mdp(0).options([[0] * 4], [0]), "must be at least 1"),
        (lambda: random_mdp(0).aggregate([0, 0, 2, 2], [1] * 4), r"block\[1\] = 0 must be above 0"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(hcb.InputError, match=message):
        call()

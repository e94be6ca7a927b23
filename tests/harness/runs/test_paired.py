import itertools

import numpy as np
import pytest
from scipy import stats

from verify.runs.paired import MAX_COUNTED, chance_of_rise, fewest_pairs


@pytest.mark.parametrize("seed", range(10))
def test_the_chance_is_that_found_by_trying_every_sign(seed):
    differences = np.random.default_rng(seed).normal(0.5, 1, 10)
    sums = np.array(list(itertools.product([-1, 1], repeat=10))) @ differences
    slack = 10 * abs(differences).sum() / 50_000  # Each size is rounded by half a unit, and counts twice.
    low, high = (np.mean(sums >= differences.sum() + shift) for shift in (slack, -slack))
    assert low <= chance_of_rise(differences) <= high


def test_the_test_keeps_every_level_exactly():
    sizes = np.array([1e-9, 0.1, 0.1, 0.2, 0.3, 3, 7.5, 40])
    chances = np.array([chance_of_rise(sizes * signs) for signs in itertools.product([-1, 1], repeat=8)])
    assert all(np.mean(chances <= level) <= level for level in chances)
    assert chances.min() == 2**-8


@pytest.mark.parametrize(("up", "down"), [(20, 0), (18, 2), (5, 5), (0, 3), (560, 440)])
def test_equal_sizes_give_the_sign_test(up, down):
    differences = np.repeat([2.5, -2.5, 0], [up, down, 4])
    assert chance_of_rise(differences) == pytest.approx(stats.binom.sf(up - 1, up + down, 0.5))


def test_very_many_pairs_get_an_upper_bound():
    up, down = MAX_COUNTED // 2 + 200, MAX_COUNTED // 2 - 199
    exact = stats.binom.sf(up - 1, up + down, 0.5)
    assert exact <= chance_of_rise(np.repeat([1.0, -1.0], [up, down])) <= 20 * exact
    assert chance_of_rise(np.repeat([1.0, -1.0], [down, up])) == 1


def test_the_fewest_pairs():
    assert [fewest_pairs(level) for level in (0.0005, 2**-10, 0.025)] == [11, 10, 6]

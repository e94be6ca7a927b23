"""The index learners against their formulas, recomputed from the history."""

import numpy as np
import pytest
from scipy import stats

import hcb

MEANS = [0.5, 0.1, 0.6, 0.6, 0.3]


@pytest.mark.parametrize(
    ("name", "k"), [("ucb", None), ("ucb1", None), ("cucb", 1), ("cucb", 3), ("cucb", 5)]
)
def test_every_round_plays_the_top_of_the_formula(name, k):
    run = hcb.simulate(name, hcb.Bandit(MEANS, k), 1000, 0, settings={"delta": 0.05}, record=True)
    counts, sums = np.zeros((2, len(MEANS)))
    for t, (action, reward) in enumerate(zip(run.actions, run.feedback, strict=True)):
        level, seen = 2 * np.log(max(t, 1)) if name == "ucb1" else np.log(20), np.maximum(counts, 1)
        radius = np.where(counts > 0, np.sqrt(level / seen), np.inf)
        np.testing.assert_allclose(run.upper_bounds[t], sums / seen + radius, atol=1e-12)
        np.testing.assert_allclose(run.lower_bounds[t], sums / seen - radius, atol=1e-12)
        assert np.ravel(action).tolist() == np.argsort(-run.upper_bounds[t], kind="stable")[: k or 1].tolist()
        counts[action] += 1
        sums[action] += reward


def test_random_play_is_uniform_and_independent_and_arms_pay_their_means():
    run = hcb.simulate("random", hcb.Bandit(MEANS, 2), 50_000, 0, record=True)
    sets = np.sort(run.actions) @ [5, 1]
    counts = np.unique(sets.reshape(-1, 2) @ [25, 1], return_counts=True)[1]  # Of two rounds in a row.
    assert len(counts) == 10 * 10
    assert stats.chisquare(counts).pvalue > 1e-6
    for arm, mean in enumerate(MEANS):
        rewards = run.feedback[run.actions == arm]
        assert stats.binomtest(int(rewards.sum()), len(rewards), mean).pvalue > 1e-6


def test_online_use_learns_from_arms_that_it_did_not_choose():
    learner = hcb.algorithm("ucb")(hcb.Spec(rounds=9, delta=np.exp(-1), arms=2), np.random.default_rng(0))
    assert learner.select(None) == 0
    for arm, reward in [(1, True), (np.int32(1), np.float32(0.5)), (1, 0), (1, 0.5), (0, 0.25)]:
        learner.update(None, arm, reward)
    assert learner.upper_bounds(None) == pytest.approx([0.25 + 1, 0.5 + 0.5])
    learner.update(None, 0, 0)
    assert learner.select(None) == 1


@pytest.mark.parametrize(
    ("arms", "rewards"), [([0, 0], [1, 1]), ([0, 3], [1, 1]), ([0, 1], [1]), ([0, 1], [1, np.nan])]
)
def test_a_refused_update_changes_nothing(arms, rewards):
    learner = hcb.algorithm("cucb")(hcb.Spec(rounds=9, delta=0.1, arms=3, k=2), np.random.default_rng(0))
    with pytest.raises(hcb.InputError):
        learner.update(None, arms, rewards)
    assert np.isinf(learner.upper_bounds(None)).all()

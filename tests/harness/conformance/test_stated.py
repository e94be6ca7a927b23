"""Learners that state their probabilities, and users' references that keep state."""

import math
import runpy
from pathlib import Path

import numpy as np
import pytest

import verify

pytestmark = pytest.mark.usefixtures("brief", "no_causes")
SLIPS = runpy.run_path(str(Path(__file__).with_name("slips.py")))
slipping = SLIPS["slipping"]


def stating(make, probabilities):
    def changed(spec, rng):
        made = make(spec, rng)
        made.probabilities = lambda context: probabilities(made)
        return made

    return changed


def test_a_shift_of_two_in_a_thousand_is_caught():
    def shifted(self):
        p = SLIPS["Exp3"].chances(self)
        return p + 0.002 * (1 * (np.arange(self.K) == 0) - (np.arange(self.K) == 1)) * (p.min() > 0.002)

    result = verify.check(slipping("exp3", {"chances": shifted}, states=True), "exp3")[-1]
    assert "In round 1, probabilities gave action" in result.reason
    verify.check(slipping("exp3", states=True), "exp3").require()


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("algorithm", "twist", "settings"),
    [("softmax", "float32", {"temperature": 0.001}), ("exp3", "float32", {"gamma": 0.5, "delay": 20})],
)
def test_float32_is_within_the_tolerance(policy, algorithm, twist, settings):
    def chances(made):
        if algorithm == "exp3":
            return made.chances()
        weights = np.exp((made.means - made.means.max()) / np.float32(made.spec.temperature))
        return weights / weights.sum()

    verify.check(stating(policy(algorithm, twist), chances), algorithm, settings=settings).require()


def test_any_tie_break_may_be_stated_but_must_be_played():
    def shared(self):
        best = self.m == self.m.max()
        return 0.9 * best / best.sum() + 0.1 / self.K

    verify.check(slipping("epsilon-greedy", {"chances": shared}, states=True), "epsilon-greedy").require()
    result = verify.check(stating(slipping("epsilon-greedy"), shared), "epsilon-greedy")[-1]
    assert "select does not draw from what probabilities gives" in result.reason


@pytest.mark.thorough
def test_thompson_sampling_may_state_an_estimate():
    def estimate(made):
        return (
            np.bincount(made.rng.beta(*made.posterior(), (300, made.K)).argmax(axis=1), minlength=made.K)
            / 300
        )

    few = {"arms": 3}
    verify.check(stating(slipping("thompson"), estimate), "thompson", settings=few).require()
    uniform = stating(slipping("thompson"), lambda made: np.full(3, 1 / 3))
    assert "stated policy" in verify.check(uniform, "thompson", settings=few)[-1].reason


@pytest.mark.parametrize("p", [[0.5, 0.4], [1.5, -0.5], [math.nan, 1], [1.0]])
def test_what_is_no_distribution_is_a_fault(p):
    result = verify.check(stating(slipping("softmax"), lambda made: p), "softmax", settings={"arms": 2})[-1]
    assert result.verdict == "refuted"
    assert "the learner's probabilities" in result.reason


def test_a_method_with_other_arguments_is_the_learners_own():
    def make(spec, rng):
        made = slipping("softmax")(spec, rng)
        made.probabilities = made.chances
        return made

    verify.check(make, "softmax", settings={"arms": 2}).require()


@pytest.mark.thorough
def test_an_own_reference_may_state_its_probabilities():
    def exp3(factor):
        gain = {"gain": lambda s, arm, reward: factor * 0.1 * reward / (s.p[arm] * s.K)}
        return changed(SLIPS["Exp3"], **gain, probabilities=lambda s, context: s.chances(), plays="exp3")

    verify.check(exp3(1), exp3(1)).require()
    assert "probabilities gave" in verify.check(exp3(1.03), exp3(1))[-1].reason


class Clocked:
    """UCB1, whose t counts the calls of `select`: before it reads its scores, or after."""

    early, weight, last = False, 2, False

    def __init__(self, spec, rng):
        self.t, self.n, self.sums, self.waiting = 0, *np.zeros((3, spec.arms))

    def upper_bounds(self, context):
        bonus = np.sqrt(self.weight * math.log(max(self.t, 1)) / np.maximum(self.n + self.waiting, 1))
        return np.where(self.n + self.waiting > 0, self.sums / np.maximum(self.n, 1) + bonus, np.inf)

    def select(self, context):
        self.t += self.early
        scores = self.upper_bounds(context)
        self.t += not self.early
        return np.flatnonzero(scores == scores.max())[-1 if self.last else 0]

    def update(self, context, arm, reward):
        self.n[arm] += 1
        self.sums[arm] += reward


class Pending(Clocked):
    """It counts the pulls that await feedback."""

    def select(self, context):
        arm = super().select(context)
        self.waiting[arm] += 1
        return arm

    def update(self, context, arm, reward):
        super().update(context, arm, reward)
        self.waiting[arm] -= 1


def changed(kind, **members):
    return type(kind.__name__, (kind,), members)


@pytest.mark.parametrize("early", [False, pytest.param(True, marks=pytest.mark.thorough)])
def test_a_reference_may_keep_a_clock_in_select(early):
    reference = changed(Clocked, early=early)
    verify.check(changed(reference, last=True), reference).require()
    assert verify.check(changed(reference, weight=2.2), reference)[-1].verdict == "refuted"


@pytest.mark.thorough
def test_a_reference_may_count_the_pulls_that_await_feedback():
    late = {"delay": 5}
    verify.check(changed(Pending), Pending, settings=late).require()
    assert verify.check(Clocked, Pending, settings=late)[-1].verdict == "refuted"
    otherwise = verify.check(changed(Pending, last=True), Pending, settings=late)[-1]
    assert otherwise.verdict == "inconclusive"
    assert "breaks a tie otherwise" in otherwise.reason


class Bootstrap:
    """Thompson sampling from an ensemble, each of whose members sees a reward with probability one half."""

    def __init__(self, spec, rng):
        self.rng, self.wins, self.counts = rng, np.ones((4, spec.arms)), np.full((4, spec.arms), 2.0)

    def select(self, context):
        member = self.rng.integers(4)
        return (self.wins[member] / self.counts[member]).argmax()

    def update(self, context, arm, reward):
        seen = self.rng.random(4) < 0.5
        self.wins[seen, arm] += reward
        self.counts[seen, arm] += 1


@pytest.mark.thorough
def test_a_reference_that_draws_in_update_cannot_be_followed():
    with pytest.raises(verify.UsageError, match="draws in update cannot be followed"):
        verify.check(Bootstrap, Bootstrap)

"""The test of randomised learners: that its bets are fair, what it says, and users' own references."""

import itertools
import math
import random
from types import SimpleNamespace

import numpy as np
import pytest

import hcb
import verify
from verify.conformance.algorithm import find, sample
from verify.conformance.bets import Wealth
from verify.conformance.decisions import Round, chances_of
from verify.conformance.distribution import BettingTest, ignores_rng
from verify.conformance.matches import play
from verify.conformance.settings import with_settings


def test_every_bet_has_mean_one_over_all_the_runs_of_a_right_learner():
    algorithm = with_settings(find("softmax"), {"arms": 3, "temperature": 0.5, "rewards": "binary"})
    case, mean = sample(algorithm.protocol.menus, 3), 0
    for actions in itertools.product(range(3), repeat=4):
        script = iter(actions)
        learner = SimpleNamespace(select=lambda _, script=script: next(script), update=lambda *_: None)
        run = play(lambda *_, learner=learner: learner, algorithm.setup(case), algorithm.conventions, 4)
        (wealth := Wealth(["here"])).add(run, run.chances[""], "here")
        mean += math.prod(found.p[found.action] for found in run.chances[""]) * np.exp(wealth.logs)
    assert mean == pytest.approx(np.ones_like(mean))


def test_given_the_pool_of_draws_a_right_action_has_the_pooled_chances():
    p, joint = [0.6, 0.3, 0.1], {}
    for action, *draws in itertools.product(range(3), repeat=4):
        reference = SimpleNamespace(ties=lambda *_: np.arange(3), draw=lambda *_, draws=draws: draws)
        pooled = tuple(chances_of(reference, Round(None, action), None).p)
        joint.setdefault(pooled, np.zeros(3))[action] += math.prod(p[a] for a in (action, *draws))
    for pooled, chances in joint.items():
        assert chances / chances.sum() == pytest.approx(pooled)


def test_a_wrong_rate_is_said_in_plain_words(policy):
    result = verify.check(
        policy("epsilon-greedy", "half the rate"), "epsilon-greedy", settings={"epsilon": 0.4}
    )[-1]
    assert "Likely cause: it explores in 10% of rounds, not 40%; try `--set epsilon=0.1`" in result.reason
    assert result.evidence["randomised"]["log_wealth"] >= math.log(1e8)


@pytest.mark.usefixtures("brief")
@pytest.mark.parametrize(
    ("algorithm", "twist", "cause"),
    [
        ("thompson", "every pull a failure", "every pull is counted as a failure"),
        pytest.param("exp3", "no K in the rate", "lacks its 1 / K", marks=pytest.mark.thorough),
        pytest.param("lints", "a draw per row", "each row has a draw of its own", marks=pytest.mark.thorough),
    ],
)
def test_a_fault_is_named_and_its_twin_passes(policy, algorithm, twist, cause):
    assert cause in verify.check(policy(algorithm, twist), algorithm)[-1].witness.details["likely cause"]
    audit = verify.check(policy(algorithm), algorithm)
    audit.require()
    assert "would be caught" in audit[-1].reason


@pytest.mark.usefixtures("brief", "no_causes")
def test_a_learner_with_a_seed_of_its_own_is_told_so_and_not_blamed(policy):
    def seeded(twist):
        return lambda spec, rng: policy("thompson", twist)(spec, np.random.default_rng(0))

    right, wrong = (
        verify.check(seeded(twist), "thompson")[-1] for twist in ("", "redraws only the played arm")
    )
    assert (right.verdict, wrong.verdict) == ("inconclusive", "refuted")
    assert "fixed seed of its own" in right.reason


@pytest.mark.usefixtures("brief")
@pytest.mark.parametrize("twist", ["unseen first, random ties", "global generator, float32"])
def test_the_conventions_of_epsilon_greedy_pass(policy, twist):
    verify.check(policy("epsilon-greedy", twist), "epsilon-greedy").require()


class NotesItsDraw:
    """EXP3 that draws with a generator of its own, and keeps only the chance of the arm that it drew."""

    def __init__(self, spec, rng, *, gamma=0.4):
        self.own, self.gamma, self.weights = random.Random(int(rng.integers(2**32))), gamma, [1.0] * spec.arms

    def select(self, context):
        total, arms = sum(self.weights), len(self.weights)
        p = [(1 - self.gamma) * weight / total + self.gamma / arms for weight in self.weights]
        (arm,) = self.own.choices(range(arms), p)
        self.p = p[arm]
        return arm

    def update(self, context, arm, reward):
        self.weights[arm] *= math.exp(self.gamma * reward / (self.p * len(self.weights)))


@pytest.mark.thorough
@pytest.mark.usefixtures("brief")
def test_an_own_reference_may_note_what_it_drew(policy):
    verify.check(policy("exp3"), NotesItsDraw, settings={"gamma": 0.5}).require()
    assert verify.check(policy("exp3", "no importance weight"), NotesItsDraw)[-1].verdict == "refuted"


@pytest.mark.thorough
@pytest.mark.usefixtures("brief")
@pytest.mark.parametrize(
    ("algorithm", "twist"), [("thompson", "mean of two draws"), ("lints", "stale factor")]
)
def test_a_built_in_serves_as_an_own_reference(policy, algorithm, twist):
    verify.check(policy(algorithm), hcb.algorithm(algorithm)).require()
    assert verify.check(policy(algorithm, twist), hcb.algorithm(algorithm))[-1].verdict == "refuted"


@pytest.mark.usefixtures("brief")
def test_an_own_reference_does_not_bind_a_greedy_tie(policy):
    def greedy(twist, epsilon):
        return lambda spec, rng: policy("epsilon-greedy", twist)(
            hcb.Spec(arms=spec.arms, epsilon=epsilon), rng
        )

    settings = {"rounds": 40, "arms": 3}
    verify.check(greedy("random ties", 0.2), greedy("", 0.2), settings=settings).require()
    assert verify.check(greedy("", 0.7), greedy("", 0.2), settings=settings)[-1].verdict == "refuted"


@pytest.mark.parametrize("fixed", [True, False])
def test_a_seed_of_its_own_is_noticed_though_rng_breaks_its_ties(fixed):
    def make(spec, rng):
        own, counts, sums = np.random.default_rng(42) if fixed else rng, *np.zeros((2, spec.arms))

        def select(context):
            means = sums / np.maximum(counts, 1)
            return (
                own.integers(spec.arms) if own.random() < 0.1 else rng.choice(*np.where(means == means.max()))
            )

        def update(context, arm, reward):
            counts[arm] += 1
            sums[arm] += reward

        return SimpleNamespace(select=select, update=update)

    assert ignores_rng(make, with_settings(find("epsilon-greedy"), {}), 0) == fixed


@pytest.mark.parametrize(("twist", "refuted"), [("float32", False), ("current p", True)])
def test_exp3_is_not_blamed_for_rounding_that_a_long_delay_magnifies(policy, twist, refuted):
    algorithm = with_settings(find("exp3"), {"delay": 200})
    bets = BettingTest(policy("exp3", twist), algorithm, 1e-8)
    assert any(bets.add(algorithm.stages["full-rewards"], seed) for seed in range(1, 4)) == refuted

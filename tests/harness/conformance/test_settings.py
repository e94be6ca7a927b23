"""Parameters, the life of a deployed learner, and settings that explain a failure."""

from functools import partial

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import rel_entr

import hcb
import verify
from verify.conformance.bandit.references.kl_ucb import largest
from verify.conformance.catalogue import NAMES

pytestmark = pytest.mark.usefixtures("brief")


@pytest.mark.parametrize("level", [1e-9, 1e-3, 0.1, 1, 10])
def test_the_kl_index_solves_its_equation(level):
    def excess(q, m):
        return rel_entr(m, q) + rel_entr(1 - m, 1 - q) - level

    means, top = np.array([0, 1e-3, 0.1, 0.5, 0.9, 0.999, 1]), 1 - 1e-15
    wanted = [1 if excess(top, m) < 0 else brentq(excess, m, top, (m,)) for m in means]
    assert largest(means, level / np.ones(7)) == pytest.approx(wanted, abs=1e-7)


@pytest.mark.thorough
@pytest.mark.parametrize("name", NAMES)
def test_each_built_in_survives_restores_and_late_feedback(name):
    settings = {"restore": 1} | {"sarsa": {}, "ucbvi": {"delay": 3, "c": 0.01}}.get(name, {"delay": 3})
    audit = verify.check(name, name, settings=settings)
    assert {result.verdict for result in audit} <= {"supported", "inconclusive"}  # Of so brief a control.


@pytest.mark.usefixtures("no_causes")
def test_a_parameter_is_passed_only_to_a_learner_that_declares_it(policy):
    def declares(spec, rng, *, zeta=5.0):
        return policy("ucb-v")(hcb.Spec(arms=spec.arms, zeta=zeta), rng)

    def own_c(spec, rng, *, c=2):
        return policy("ucb1")(hcb.Spec(arms=spec.arms, c=c**0.5), rng)

    few = {"arms": 2, "rounds": 30}
    verify.check(declares, "ucb-v", settings=few).require()
    verify.check(declares, "ucb-v", settings=few | {"zeta": 0.3}).require()
    verify.check(own_c, "ucb1", settings=few).require()
    assert verify.check(partial(declares, zeta=0.3), "ucb-v", settings=few)[-1].verdict == "refuted"


@pytest.mark.thorough
def test_the_fitted_parameter_comes_first_and_is_worth_trying(learner):
    cause = verify.check(learner("ucb1", "log10"), "ucb1")[-1].witness.details["likely cause"]
    assert cause == "the bonus is 0.66 times the reference's, as with log10; try `--set c=0.932`"
    verify.check(learner("ucb1", "log10"), "ucb1", settings={"c": 0.932}).require()


@pytest.mark.thorough
def test_any_factor_is_fitted(policy):
    def make(spec, rng):
        return policy("ucb1")(hcb.Spec(arms=spec.arms, c=0.83), rng)

    assert "0.59 times the reference's; try `--set c=0.83`" in verify.check(make, "ucb1")[-1].reason


def test_a_setting_that_the_learner_would_follow_is_not_suggested(policy):
    reason = verify.check(policy("ucb1", "log10"), "ucb1")[-1].reason
    assert "as with log10" in reason
    assert "--set" not in reason


@pytest.mark.parametrize(
    ("twist", "settings", "cause"),
    [
        ("clock lost", {"restore": 1}, "state is lost in a restore"),
        ("credits the last arm", {"delay": 3}, "late feedback is mishandled"),
        pytest.param(
            "clips rewards", {"rewards": "real"}, "`--set rewards=unit`", marks=pytest.mark.thorough
        ),
    ],
)
@pytest.mark.thorough
def test_a_setting_shows_a_fault_and_is_named(policy, twist, settings, cause):
    assert cause in verify.check(policy("ucb1", twist), "ucb1", settings=settings)[-1].reason
    verify.check(policy("ucb1"), "ucb1", settings=settings | {"arms": 3}).require()


@pytest.mark.thorough
def test_a_coarse_solver_needs_a_tolerance(policy):
    def make(spec, rng):
        made = policy("ucb1")(spec, rng)
        index = made.index
        made.index = lambda *given: np.round(index(*given), 2)
        return made

    assert "`--set tolerance=0.01`" in verify.check(make, "ucb1")[-1].reason
    verify.check(make, "ucb1", settings={"tolerance": 0.01}).require()


def test_a_learner_that_refuses_fractions_is_told_the_setting(policy):
    def make(spec, rng):
        made = policy("ucb1")(spec, rng)
        made.learn = lambda arm, reward: {0: "loss", 1: "win"}[reward]
        return made

    assert "`--set rewards=binary`" in verify.check(make, "ucb1")[-1].reason


def test_feedback_comes_in_order_and_no_later_than_the_delay(policy):
    lags = set()

    def make(spec, rng):
        made, waiting = policy("moss")(spec, rng), []
        select = made.select
        made.select = lambda context: waiting.append(select(context)) or waiting[-1]
        made.learn = lambda arm, reward: lags.add((waiting.pop(0) == arm, len(waiting)))
        return made

    verify.check(make, "moss", settings={"delay": 4, "arms": 3, "rounds": 40}).require()
    assert lags == {(True, lag) for lag in range(5)}


@pytest.mark.parametrize("algorithm", ["linucb", "hc-ucb"])
def test_features_reach_their_scale_and_rewards_keep_their_kind(learner, algorithm):
    norms, rewards = [], set()

    def make(spec, rng):
        made = learner(algorithm)(spec, rng)
        update = made.update

        def watch(context, action, feedback):
            norms.extend(np.linalg.norm(getattr(context, "features", context), axis=1))
            rewards.add(np.ravel(feedback)[0])
            update(context, action, feedback)

        made.update = watch
        return made

    verify.check(make, algorithm, settings={"feature_scale": 50, "rewards": "binary", "rounds": 12}).require()
    assert 40 < max(norms) <= 50
    assert rewards == {0, 1}


def test_a_method_named_target_is_the_learners_own(learner):
    class Targeted:
        def __new__(cls, spec, rng):
            return learner("ucb", scores=True)(spec, rng)

        def target(self): ...

    verify.check(Targeted, Targeted, settings={"arms": 3, "rounds": 20}).require()


@pytest.mark.thorough
@pytest.mark.usefixtures("judging_only", "no_causes")
@pytest.mark.parametrize("method", ["q_values", "upper_bounds", "values"])
def test_an_own_mdp_reference_allows_capped_ties(policy, method):
    def ucbvi(twist):
        return lambda spec, rng: policy("ucbvi", twist)(hcb.Spec(**vars(spec), c=0.02), rng)

    def reference(spec, rng):
        made = ucbvi("")(spec, rng)
        made.upper_bounds = lambda start: (made.select(start), made.q.max(axis=2))[1]
        setattr(made, method, lambda start: (made.select(start), made.q)[1])
        return made

    verify.check(ucbvi("random ties"), reference).require()
    assert verify.check(ucbvi("steps left for H"), reference)[-1].verdict == "refuted"

"""The oracles behind the MDP claims, and the guarantees on learners that keep or break them."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import minimize

import hcb
import verify
from verify.papers.li import evi_analysis, mdp_bounds, mdp_evi, mdp_instances, mdp_oracle, ovi_analysis
from verify.papers.li.mdp_analysis import _hardest
from verify.papers.li.mdp_evi import optimism
from verify.papers.li.mdp_ovi import sandwich

SPEC = hcb.Spec(states=2, actions=2, steps=2, rounds=100, delta=0.01)


def test_the_bounds_at_the_smallest_size_match_a_derivation_on_paper():
    log = math.log(8 * 100 / 0.01)
    assert mdp_evi.regret_bound(SPEC) == pytest.approx(4 + 2 * math.sqrt(16 * 100 * log) + 2)
    # Only the first step has F > 0, and there F^2 = L: so m (8 F_bar + 2 G_bar) = 8 x 16 L.
    by_the_theorem = mdp_bounds.evaluate(evi_analysis.by_the_theorem(), mdp_bounds.EVI_LOG, SPEC)
    assert by_the_theorem == pytest.approx(2 * math.sqrt(128 * log * 100) + 8 * 2 * 2 + 2)
    log = math.log(2 * 4 * 4 * 100 / 0.01)
    assert mdp_bounds.uniform(SPEC, 1, 50, 0.25) == pytest.approx(math.sqrt(log / 50) + 4 * log / 150)


def test_the_bounds_that_ovi_gets_from_the_theorem_match_a_derivation_on_paper():
    log, rounds_log, omitted = math.log(3 * 4 * 4 * 100 / 0.01), 1 + math.log(100), 8 * 2 * 2 + 2 * 2
    sharp, plain = (
        mdp_bounds.evaluate(bound, mdp_bounds.LARGER_LOG, SPEC)
        for bound in (ovi_analysis.by_the_theorem(), ovi_analysis.by_the_ranges())
    )
    # With one step left: F^2 = 2 L (1/2 + 1)^2, G^2 = 4 L, I = 3 L and J = 4 L / 3.
    assert plain == pytest.approx(
        2 * math.sqrt(8 * 44 * log * 100) + 8 * (6 + 4 / 3) * log * rounds_log + omitted
    )
    # F_bar = 16 L, and E = (8 + 2) sqrt(L) gamma. Each of 8 arms adds e^2 = 800 L / N, or 4 while unseen.
    z = 100 * log * 4 * 8 * (800 * log * rounds_log + 4)
    second = 8 * (4 * (6 * math.sqrt(2) + 3) + 8 / 3) * log * rounds_log + math.sqrt(z * 8 * rounds_log)
    assert sharp == pytest.approx(2 * math.sqrt(8 * 128 * log * 100) + second + omitted)


def test_the_gap_bound_counts_the_one_worse_action():
    log = math.log(8 * 100 / 0.01)
    assert mdp_evi.gap_bound(mdp_instances.gamble(0.5, 0), SPEC) == pytest.approx(4 * log / 0.45 + 0.45 + 2)


@pytest.mark.parametrize("seed", range(12))
def test_the_hardest_weights_match_a_numerical_optimiser(seed):
    rng = np.random.default_rng(seed)
    p = np.append(rng.dirichlet(np.ones(5)), 0)
    error = rng.multinomial(10, p) / 10 - p
    price = rng.uniform(0.5, 1) * math.sqrt((error[:-1] ** 2 / p[:-1]).sum())  # Above chi, x = 0 is best.
    solved = minimize(
        lambda x: price * math.sqrt(p @ x**2) - error @ x, np.sign(error), bounds=[(-1, 1)] * 6, tol=1e-13
    )
    errors, squares = _hardest(error[None], p[None], np.array([price]))
    assert (errors - price * np.sqrt(squares)).max() == pytest.approx(-solved.fun, abs=1e-6)


def test_counts_match_a_tally_kept_step_by_step():
    run = mdp_oracle.play("random", hcb.Episodic.river_swim(3, 4), 60, 0.1, 0)
    seen, tally, after = mdp_oracle.history(run), np.zeros((4, 3, 2, 3)), []
    for episode, (policy, visited) in enumerate(zip(run.actions, run.feedback, strict=True)):
        np.testing.assert_allclose(seen.p[episode] * seen.n[episode][..., None], tally)
        for h in range(4):
            arm = h, visited[h], policy[h, visited[h]]
            tally[arm][visited[h + 1]] += 1
            after += [[*arm, *tally[arm]]] if h < 3 else []
    arms, counts = mdp_oracle.visits(run)
    assert sorted(np.hstack([arms.T, counts]).tolist()) == sorted(after)


def test_the_mixture_attains_the_upper_values():
    mdp = hcb.Episodic.river_swim(3, 4)
    run = mdp_oracle.play("ovi", mdp, 2000, 0.1, 0)
    seen = mdp_oracle.history(run)
    tilde = mdp_oracle.mixture(seen.p, mdp_oracle.following(run.upper_bounds), mdp_oracle.bonuses(run, seen))
    np.testing.assert_allclose(tilde.sum(axis=-1), 1)
    np.testing.assert_allclose(mdp_oracle.evaluate(run.spec.rewards, tilde, run.actions), run.upper_bounds)


def test_the_range_of_regret_is_that_of_the_worst_policy():
    # The right action earns (1 + gap) / 2, and the wrong one, played at the second step, nothing.
    assert mdp_instances.regret_range(mdp_instances.fork(0.2, right=1), 10) == pytest.approx((0, 6))


class CertaintyEquivalent:
    """Plans in the empirical MDP, with no bonus."""

    def __init__(self, spec, rng):
        self.rewards, self.counts = spec.rewards, np.full((*spec.rewards.shape, spec.states), 1e-9)

    def q(self):
        q, p = self.rewards.copy(), self.counts / self.counts.sum(axis=-1, keepdims=True)
        for h in reversed(range(len(q) - 1)):
            q[h] += p[h] @ q[h + 1].max(axis=1)
        return q

    def select(self, start):
        return self.q().argmax(axis=2)

    def upper_bounds(self, start):
        return self.q().max(axis=2)

    lower_bounds = upper_bounds

    def update(self, start, policy, visited):
        for h, state in enumerate(visited[:-1]):
            self.counts[h, state, policy[h, state], visited[h + 1]] += 1


def exposing(name, *methods, dtype=float):
    def make(spec, rng):
        learner = hcb.algorithm(name)(spec, rng)
        bounds = {m: lambda start, m=m: getattr(learner, m)(start).astype(dtype) for m in methods}
        return SimpleNamespace(select=learner.select, update=learner.update, **bounds)

    return make


def result(claim, make):
    return verify.audit(claim, learners={claim.split(".")[1]: make}).results[0]


@pytest.mark.parametrize("claim", [optimism, sandwich], ids=lambda claim: claim.id)
def test_single_precision_keeps_the_bounds_and_a_lost_bonus_breaks_them(claim):
    rng, mdp = np.random.default_rng(0), hcb.Episodic.river_swim(2, 4)
    rounded = exposing("ovi", "upper_bounds", "lower_bounds", dtype=np.float32)
    assert not any(part.fails for part in np.ravel(claim(rng, mdp, 100, 0.05, make=rounded)))
    assert any(part.fails for part in np.ravel(claim(rng, mdp, 100, 0.05, make=CertaintyEquivalent)))


def test_the_budget_for_a_learner_is_enough_to_refute_a_lost_bonus():
    assert result("cmab.ovi.sandwich", CertaintyEquivalent).verdict == "refuted"


class Timid(CertaintyEquivalent):
    """Takes an unseen pair to lead to the first state, so it never finds out otherwise."""

    def __init__(self, spec, rng):
        super().__init__(spec, rng)
        self.counts[..., 1:] = 0


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("make", "verdict"),
    [(exposing("evi"), "supported"), (CertaintyEquivalent, "refuted"), (Timid, "refuted")],
)
def test_the_regret_bound_catches_a_learner_with_no_bonus(make, verdict):
    assert result("cmab.evi.regret", make).verdict == verdict


@pytest.mark.thorough
def test_random_play_breaks_the_regret_guarantees():
    assert result("cmab.evi.regret", hcb.algorithm("random", "episodic")).verdict == "refuted"
    assert "wrong side" in result("cmab.ovi.regret", hcb.algorithm("random", "episodic")).reason


@pytest.mark.parametrize(
    ("claim", "make", "missing"),
    [
        ("cmab.evi.optimism", exposing("evi"), "upper_bounds"),
        ("cmab.ovi.sandwich", exposing("ovi", "upper_bounds"), "lower_bounds"),
    ],
)
def test_a_missing_bound_is_named(claim, make, missing):
    found = result(claim, make)
    assert found.verdict == "inconclusive"
    assert missing in found.reason

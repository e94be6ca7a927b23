"""At the budget that it gives a user's plain learner, each textbook guarantee can both pass and fail."""

from types import SimpleNamespace

import numpy as np
import pytest

import hcb
import verify

GUARANTEES = {claim.id: claim.learner for claim in verify.find_claims("standard.*") if claim.learner}


def faithful(name):
    """The budget depends on the factory, so this runs compiled and yet is judged as a plain learner."""

    def make(spec, rng):
        return hcb.algorithm(name)(spec, rng)

    return make


def stubborn(spec, rng):
    """It is sure that the first arm is the best, and that no arm pays much."""
    first = [0] if hasattr(spec, "k") else 0
    bounds = [0.5] + [0] * (getattr(spec, "arms", 2) - 1)
    if hasattr(spec, "states"):
        first, bounds = np.zeros((spec.steps, spec.states), int), np.zeros((spec.steps, spec.states))
    return SimpleNamespace(select=lambda _: first, update=lambda *_: None, upper_bounds=lambda _: bounds)


@pytest.mark.thorough
@pytest.mark.parametrize(("name", "algorithm"), GUARANTEES.items())
def test_a_right_learner_passes_and_one_that_never_learns_fails(name, algorithm):
    (right,), (wrong,) = (
        verify.audit(name, learners={algorithm: m}) for m in (faithful(algorithm), stubborn)
    )
    assert (right.verdict, right.control, wrong.verdict) == ("supported", "refuted", "refuted")


def test_ucb_v_is_judged_at_the_zeta_of_its_bound():
    (claim,), seen = verify.find_claims("standard.ucb-v.regret"), []

    def make(spec, rng, *, zeta=1.0):
        seen.append(zeta)
        return hcb.algorithm("ucb-v")(spec, rng, zeta=zeta)

    claim(0, hcb.Bandit([0, 1]), 10, make)
    assert seen == [1.2]

"""The check's error rates, which docs/error-rates.md reports. Each case is a whole quick check."""

import runpy
from pathlib import Path

import pytest

import verify
from verify.conformance.catalogue import NAMES

pytestmark = pytest.mark.slow
CASES = runpy.run_path(str(Path(__file__).with_name("policies.py")))


@pytest.mark.usefixtures("no_causes")
def test_nine_faults_in_ten_are_caught(policy):
    missed = [
        (algorithm, twist)
        for algorithm, twist, settings in CASES["FAULTS"]
        if verify.check(policy(algorithm, twist), algorithm, settings=settings)[-1].verdict != "refuted"
    ]
    print(f"Missed: {missed}")
    assert len(missed) <= len(CASES["FAULTS"]) / 10, missed


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize(("algorithm", "twist", "settings"), CASES["RIGHT"], ids=str)
def test_a_right_learner_passes(policy, algorithm, twist, settings, seed):
    verify.check(policy(algorithm, twist), algorithm, settings=settings, seed=seed).require()


def test_exploration_that_slights_both_ends_is_named(policy):
    assert verify.check(policy("epsilon-greedy"), "epsilon-greedy")[-1].verdict == "supported"
    result = verify.check(policy("epsilon-greedy", "rounds its draw"), "epsilon-greedy")[-1]
    assert result.verdict == "refuted"
    assert "first and last arms half as often" in result.reason


@pytest.mark.parametrize("name", NAMES)
def test_each_built_in_passes_its_whole_check(name):
    verify.check(name, name).require()


@pytest.mark.usefixtures("no_causes")
def test_an_own_reference_allows_ties_that_change_its_values(learner):
    reference, settings = learner("ovi", scores=True), {"rounds": 400}
    assert verify.check(learner("ovi", "random ties"), reference, settings=settings)[-1].verdict != "refuted"
    assert verify.check(learner("ovi", "doubled"), reference, settings=settings)[-1].verdict == "refuted"

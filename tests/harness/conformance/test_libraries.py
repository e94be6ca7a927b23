"""Released libraries, through the adapters in examples/libraries. Only `pytest -m libraries` imports them."""

import runpy
from importlib.metadata import version
from pathlib import Path

import pytest

import hcb
import verify

pytestmark = pytest.mark.libraries
EXAMPLES = Path(__file__).parents[3] / "examples" / "libraries"
RIVER, MABWISER = EXAMPLES / "river_learners.py", EXAMPLES / "mabwiser_learners.py"


def test_the_versions_are_those_in_the_docs():
    assert (version("river"), version("mabwiser")) == ("0.27.0", "2.7.4")


def test_the_gating_example_passes():
    runpy.run_path(str(EXAMPLES / "test_gate.py"))["test_it_is_ucb1"]()


@pytest.mark.parametrize(
    ("make", "algorithm", "settings"),
    [
        (f"{RIVER}:ucb1", "ucb1", {}),
        (f"{MABWISER}:Ucb1", "ucb1", {"warm_start": True}),
        (f"{MABWISER}:LinUcb", "linucb", {"blocks": True, "ridge": 1}),
    ],
)
def test_what_conforms(make, algorithm, settings):
    verify.check(make, algorithm, settings=settings).require()


@pytest.mark.parametrize(
    ("make", "algorithm", "settings", "cause"),
    [
        (f"{RIVER}:ucb1_gaussian", "ucb1", {}, "the bonus is lost"),
        (f"{MABWISER}:Ucb1", "ucb1", {}, "an unpulled arm scores 0"),
        (f"{MABWISER}:LinUcb", "linucb", {"blocks": True}, "an unfitted arm's inverse starts at ridge I"),
    ],
)
def test_what_does_not(make, algorithm, settings, cause):
    with pytest.raises(AssertionError, match=f"Likely cause: {cause}"):
        verify.check(make, algorithm, settings=settings).require()


def test_without_its_bonus_river_locks_in():
    # The better arm pays 0 and the worse 1 at their first pulls with chance 0.4 * 0.5. Greedy play then never
    # returns, so 40 of 200 runs are expected from that alone, and fewer than 15 has a chance below 1e-6.
    make, problem = runpy.run_path(str(RIVER))["ucb1_gaussian"], hcb.Bandit([0.5, 0.6])
    runs = [hcb.simulate(make, problem, 200, seed, record=True) for seed in range(200)]
    assert sum((run.actions[100:] == 0).all() for run in runs) >= 15

"""CUCB-MT with a user's oracle, on a user's problem."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import hcb
import verify

EXAMPLE = Path(__file__).parents[3] / "examples/own_oracle.py"
FIRST = hcb.cucb_mt_with(lambda counts, means, spec: [0])


class Script(hcb.Multivariant):
    arms, dim, k = 3, 2, 1

    def __init__(self, *rounds):
        self.rounds = list(rounds)

    def outcomes(self, t, action, rng):
        return self.rounds[t]

    def regret(self, t, action):
        return action[0] / 2


def test_the_oracle_sees_the_counts_and_means_of_earlier_rounds_and_cannot_change_them():
    seen = []

    def oracle(counts, means, spec):
        seen.append((counts.tolist(), means.tolist()))
        counts[:], means[:] = 9, 9
        return [len(seen)]

    problem = Script({0: [1, 0], 2: [True, True]}, {}, {0: [0.5, 0.5]}, {})
    run = hcb.simulate(hcb.cucb_mt_with(oracle), problem, 4, 0, record=True)
    assert seen[0] == ([0, 0, 0], [[0, 0]] * 3)
    assert seen[1] == seen[2] == ([1, 0, 1], [[1, 0], [0, 0], [1, 1]])
    assert seen[3] == ([2, 0, 1], [[0.75, 0.25], [0, 0], [1, 1]])
    assert run.feedback[0].tolist() == [[1, 0], [-1, -1], [1, 1]]
    assert run.regret.tolist() == [0.5, 1.5, 3, 5]


@pytest.mark.parametrize(
    ("drawn", "message"),
    [
        ([1, 0], "must be a dict"),
        ({3: [1, 0]}, "an arm.* at most 2"),
        ({-1: [1, 0]}, "an arm.* at least 0"),
        ({0: [1]}, "dim = 2"),
        ({0: [1, 2]}, "at most 1"),
        ({0: [1, np.nan]}, "finite"),
    ],
)
def test_a_bad_outcome_is_named_with_its_round(drawn, message):
    with pytest.raises(hcb.InputError, match=f"outcomes in round 2: .*{message}"):
        hcb.simulate(FIRST, Script({}, drawn), 2, 0)


def test_a_bad_action_or_the_wrong_problem_is_named():
    with pytest.raises(hcb.LearnerError, match="invalid action in round 1"):
        hcb.simulate(hcb.cucb_mt_with(lambda *_: [0, 1]), Script({}), 1, 0)
    with pytest.raises(hcb.InputError, match=r"plays an hcb\.Multivariant"):
        hcb.simulate(FIRST, hcb.Bandit([0.5]), 1, 0)
    with pytest.raises(hcb.InputError, match="not multivariant"):
        hcb.simulate("ucb1", Script({}), 1, 0)


@pytest.mark.thorough
def test_the_problem_can_be_stored_and_run_by_name():
    assert hcb.make_problem(Script({0: [1, 0]}).to_dict()).rounds == [{0: [1, 0]}]
    runs = verify.run(f"{EXAMPLE}:make", f"{EXAMPLE}:problem", rounds=50, runs=2, jobs=1)
    # The second courier first, as it is never late, and then the third: 0.4 + 0.6 * 0.9.
    assert runs.optimal_value == pytest.approx(0.94)
    assert (runs.regret[:, -1] > 0).all()


@pytest.mark.thorough
def test_the_example_learns():
    (result,) = verify.audit(runpy.run_path(str(EXAMPLE))["sublinear"])
    assert (result.verdict, result.control) == ("supported", "refuted")

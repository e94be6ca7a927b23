"""Constructors name the key, the position and the rule that a value breaks."""

import re

import numpy as np
import pytest

import hcb
from hcb.protocol.inputs import distributions, integers, reals

GOOD = {
    "bandit": {"means": [0.1, 0.5]},
    "linear": {"theta": [1, 0], "noise": 0.1, "features": [[1, 0], [0, 1]]},
    "scalable": {"features": [[1]], "theta": [1], "cost_theta": [1], "threshold": 0.5, "noise": 0},
    "hierarchical": {
        "parents": [-1, 0, 0],
        "features": [[0.1], [0.2], [1]],
        "theta": [1],
        "cost_thetas": [[1], [1]],
        "thresholds": [0.5, 0.5],
        "noise": 0.1,
    },
}
BAD = [
    ("bandit", {"means": []}, "means is empty"),
    ("bandit", {"means": 0.5}, "means must be a list of numbers"),
    ("bandit", {"means": [0.5, 1.5]}, "means[1] = 1.5 must be at most 1"),
    ("bandit", {"means": [0.5, np.nan, 0.1]}, "means[1] = nan must be a finite number"),
    ("bandit", {"means": [0.5, "1"]}, "means[1] = '1' must be a number"),
    ("bandit", {"means": [0.5, True]}, "means[1] = True must be a number"),
    ("bandit", {"means": [0.5, 10**400]}, "means[1] must be within"),
    ("bandit", {"means": [[0.5]]}, "means[0] must be a number, not a list"),
    ("bandit", {"means": range(10**12)}, "the limit is"),
    ("bandit", {"k": 3}, "k = 3 must be at most 2"),
    ("bandit", {"k": 1.5}, "k = 1.5 must be a whole number"),
    ("linear", {"arms": 2}, "exactly one of features and arms"),
    ("linear", {"features": None}, "exactly one of features and arms"),
    ("linear", {"features": [[1, 0], [1]]}, "features[1] has 1 entries, but features[0] has 2"),
    ("linear", {"features": [[1, 0, 0]]}, "each row of features has 3 entries where 2"),
    ("linear", {"features": [[0.0] * 10**4] * 10**6}, "the limit is"),
    ("linear", {"noise": -1}, "noise = -1 must be at least 0"),
    ("linear", {"theta": np.ones(2001)}, "the limit is 2,000"),
    ("scalable", {"threshold": 0}, "threshold = 0 must be above 0"),
    ("hierarchical", {"parents": [-1, 2, 0]}, "parents[1] = 2 must be -1 or an earlier node"),
    ("hierarchical", {"parents": [-1, 1, 0]}, "parents[1] = 1 must be -1 or an earlier node"),
    ("hierarchical", {"parents": [-1, 0, -1]}, "parents[2] makes a leaf at level 1"),
    ("hierarchical", {"parents": [-1, 0, 1]}, "parents[2] makes a leaf at level 3"),
    ("hierarchical", {"parents": [-1, 0]}, "features has 3 entries where 2"),
    ("hierarchical", {"parents": [[-1, 0], [-1, 0, 0]], "features": 1}, "one tree per list of parents"),
    ("hierarchical", {"cost_thetas": [[1]]}, "one row per threshold"),
    ("hierarchical", {"thresholds": [0, 9]}, "no feasible path"),
    ("hierarchical", {"safe": 2}, "safe = 2 must be the leaf of a feasible path"),
    ("hierarchical", {"safe": 0}, "safe = 0 must be the leaf of a feasible path"),
]


@pytest.mark.parametrize(("kind", "change", "message"), BAD, ids=[case[2] for case in BAD])
def test_a_bad_key_is_named(kind, change, message):
    with pytest.raises(hcb.InputError, match=re.escape(message)):
        hcb.make_problem({"kind": kind} | GOOD[kind] | change)


@pytest.mark.parametrize("kind", GOOD)
def test_a_problem_gives_back_its_keys(kind):
    assert hcb.make_problem({"kind": kind} | GOOD[kind]).to_dict() == {"kind": kind} | GOOD[kind]


def test_a_problem_keeps_its_own_copy():
    means = np.array([0.1, 0.5])
    problem = hcb.Bandit(means)
    means[0] = 1
    assert problem.optimal_value == 0.5
    assert not problem.means.flags.writeable


def test_a_cost_that_meets_its_threshold_up_to_rounding_is_feasible():
    assert hcb.Hierarchical([-1], [[3]], [1], [[0.1]], [0.3], 0).optimal_value == 3


def test_numbers_of_any_type():
    assert reals("x", (1, np.float32(0.5), np.uint8(2)), 1).tolist() == [1, 0.5, 2]
    assert integers("x", [2.0, np.int32(3)], 1).tolist() == [2, 3]
    assert distributions("x", [0.333333] * 3, 1) == pytest.approx([1 / 3] * 3, rel=1e-12)


@pytest.mark.parametrize(
    "given", [[1, 2], [[1, 2], [3, 0]], 2, [], [-1, 2], [1, 4], [[[1]]], [1, 2**62]], ids=str
)
def test_an_array_of_integers_is_read_as_its_floats_are(given):
    def read(array):
        try:
            whole = integers("x", array, 0, 1, 2, high=3)
        except hcb.InputError as error:
            return str(error)
        assert not np.shares_memory(whole, array)
        return whole.tolist(), whole.dtype, whole.flags.writeable, whole.flags.c_contiguous

    array = np.array(given, np.int64).T
    assert read(array) == read(array.astype(float))

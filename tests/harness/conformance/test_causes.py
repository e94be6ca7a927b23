"""The likely cause: the changes that are tried on a formula, and what is said of slips."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import verify
from verify.conformance.algorithm import find
from verify.conformance.catalogue import NAMES
from verify.conformance.causes.edits import edits_of
from verify.conformance.causes.findings import MANY_FIT, NO_CAUSE

CASES = runpy.run_path(str(Path(__file__).with_name("slips.py")))
slipping, SLIPS = CASES["slipping"], CASES["SLIPS"]


def cause_of(name):
    algorithm, parts, states, _ = SLIPS[name]
    result = verify.check(slipping(algorithm, parts, states), algorithm)[-1]
    assert result.verdict == "refuted"
    return result.witness.details["likely cause"]


def test_each_kind_of_change_is_tried_once():
    texts = [edit.text for edit in edits_of(find("ucb"))]
    for index in [
        "m + sqrt(log(1 / delta) / (n + 1))",
        "m + sqrt(log(1 / delta))",
        "m + sqrt(log(1 / delta) / t)",
        "m + sqrt(log2(1 / delta) / n)",
        "m + sqrt(log(1 / delta)) / n",
        "m - sqrt(log(1 / delta) / n)",
        "m + (log(1 / delta) / n) ** _k",
    ]:
        assert texts.count(index) == 1
    assert "sqrt(log(1 / delta) / n) + m" not in texts  # It is the reference.


@pytest.mark.thorough
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
def test_every_formula_can_be_changed(name):
    assert {edit.formula for edit in edits_of(find(name))} == set(find(name).formulas) != set()


@pytest.mark.thorough
@pytest.mark.parametrize(
    "name", ["log of the ratio", "ucb-v has 7 / 3", "one bisection", "stated share", "K - 1 in the rate"]
)
def test_a_slip_is_named(name):
    assert re.search(SLIPS[name][-1], cause_of(name))


@pytest.mark.thorough
@pytest.mark.usefixtures("brief")
@pytest.mark.parametrize("algorithm", ["ucb1", "kl-ucb", "exp3", "lints"])
def test_the_twin_without_a_slip_passes(algorithm):
    verify.check(slipping(algorithm), algorithm, settings={"arms": 3}).require()


@pytest.mark.thorough
def test_where_none_fits_it_says_so_and_shows_a_history():
    wavy = {"index": lambda s: s.m + np.sqrt((2 + np.sin(s.n)) * np.log(s.t) / s.n)}
    details = verify.check(slipping("ucb1", wavy), "ucb1")[-1].witness.details
    assert details["likely cause"] == NO_CAUSE
    assert len(details["history"]["round"]) <= 5


@pytest.mark.thorough
@pytest.mark.usefixtures("judging_only")
def test_ignored_constraints_are_named_whatever_the_radius():
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples/log_det_radius.py"))
    assert "the constraints are ignored" in verify.check(example["Unconstrained"], "hc-ucb")[-1].reason
    assert "constraints" not in verify.check(example["LogDet"], "hc-ucb")[-1].reason


@pytest.mark.slow
def test_two_causes_in_three_are_right():
    causes = {name: cause_of(name) for name in SLIPS}
    right = [name for name, cause in causes.items() if SLIPS[name][-1] and re.search(SLIPS[name][-1], cause)]
    others = {
        name
        for name, cause in causes.items()
        if name not in right and not cause.startswith((NO_CAUSE, MANY_FIT))
    }
    print(f"{len(right)} of {len(SLIPS)} are right. Named otherwise: {others}")
    assert len(right) >= 2 / 3 * len(SLIPS)
    # Each of these ranks the arms just as the cause that is named does, so no action can tell the two apart.
    assert others <= {"root over the mean", "kl not divided"}

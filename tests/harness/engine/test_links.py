"""Chains, lists and strict comparisons, in the kinds of claim that sample."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import strategies as st

import verify
from verify import at_most, chain, greater_than, less_than

UNIT, SMALL = {"x": st.floats(0, 1)}, verify.Budget(instances=60, samples=2000)


def verdicts(result):
    return [link["verdict"] for link in result.evidence["links"]]


@pytest.mark.parametrize(("last", "ends"), [(2, "supported"), (0.9, "refuted")])
def test_each_link_has_its_verdict_and_the_ends_tell_a_slip(last, ends):
    claim = verify.always("a", UNIT, budget=SMALL)(
        lambda x: chain(x, "<=", 3 * x, "<=", 2.5 * x, "==", x / 0.4, "<=", last * x)
    )
    (result,) = verify.audit(claim)
    assert verdicts(result) == ["supported", "refuted", "supported", "refuted"]
    assert result.reason.startswith("Link 2 of 4 is the first that is false.")
    assert result.evidence["ends"]["verdict"] == ends
    assert verify.replay(result.witness, claim).witness == result.witness


def test_a_true_chain_is_supported_and_its_control_falls(judge):
    def claim(x, factor=1):
        return chain(x / 4, "<=", x / 2, "<=", factor * (x + 1e9 - 1e9) / 2)

    result = judge(verify.always, claim, UNIT, budget=SMALL, control={"factor": 0.9})
    assert (verdicts(result), result.control) == (["supported", "supported"], "refuted")


def test_a_link_that_tests_nothing_leaves_the_chain_open(judge):
    result = judge(verify.always, lambda x: chain(x, "<=", 1, "<=", math.inf), UNIT, budget=SMALL)
    assert (result.verdict, verdicts(result)) == ("inconclusive", ["supported", "inconclusive"])


def test_a_link_that_only_some_instances_have_is_judged(judge):
    def claim(n):
        sides = [1, 2, 3, 4, 0][:n]
        return chain(*[part for side in sides for part in ("<", side)][1:])

    result = judge(verify.always, claim, {"n": st.integers(2, 5)}, budget=SMALL)
    assert verdicts(result) == ["supported"] * 3 + ["refuted"]


def test_an_error_in_a_chain_names_its_instance(judge):
    result = judge(verify.always, lambda n: chain(0, "<=", 1, "<=", [1, 1][n]), {"n": st.integers(0, 2)})
    assert (result.verdict, "n = 2" in result.reason) == ("error", True)


def test_a_list_names_the_comparison_that_fails(judge):
    result = judge(
        verify.always, lambda x: [at_most(x, 1), at_most(x, 0.5), at_most(0, x)], UNIT, budget=SMALL
    )
    assert result.reason.startswith("Comparison 2 of 3 fails.")


@pytest.mark.parametrize(
    ("failure", "links", "verdict"),
    [
        (0.6, ["supported", "supported"], "supported"),
        (0.35, ["supported", "supported"], "refuted"),
        (0.2, ["supported", "refuted"], "refuted"),
    ],
)
def test_links_may_fail_too_often_alone_or_only_together(failure, links, verdict):
    """The first link fails with chance 0.17, the second with 0.33, and never both."""
    claim = verify.with_probability("a", failure=failure, budget=SMALL)(
        lambda rng: chain(0.17, "<=", rng.random(), "<=", 0.67)
    )
    (result,) = verify.audit(claim)
    assert (verdicts(result), result.verdict) == (links, verdict)
    if verdict == "refuted":
        assert verify.replay(result.witness, claim).witness == result.witness


def test_a_chain_of_means(judge):
    def claim(rng):
        u = rng.random()
        return chain(u * u, "<", u, "<=", 0.4)

    result = judge(verify.in_expectation, claim, within=(0, 1), budget=SMALL)
    assert (verdicts(result), result.evidence["ends"]["verdict"]) == (["supported", "refuted"], "supported")


@pytest.mark.parametrize(
    ("function", "verdict"),
    [
        (lambda n: less_than(n, n * n), "refuted"),
        (lambda n: less_than(n, n * n + 1), "supported"),
        (lambda n: greater_than(Fraction(1, 3), Fraction(n, 27)), "refuted"),
        (lambda n: less_than(np.array([0, n]), np.array([n, 10])), "refuted"),
        (lambda n: less_than(np.array([0, n]), np.array([n + 1, 10])), "supported"),
        (lambda n: less_than(10**20 + n, 10**20 + 9), "refuted"),
        (lambda n: less_than(n / 10, 0.9), "supported"),
        (lambda n: less_than(n / 10, 0.9, atol=0, rtol=0), "refuted"),
        (lambda n: less_than(n / 10, 0.8), "refuted"),
        (lambda n: less_than(math.ceil((n + 1) * 0.1 / 0.1), n + 2), "supported"),
    ],
)
def test_a_tie_fails_a_strict_comparison_only_if_it_is_exact(judge, function, verdict):
    assert judge(verify.always, function, {"n": st.integers(0, 9)}).verdict == verdict


@pytest.mark.parametrize("compare", [at_most, verify.equal])
def test_sides_that_are_both_zero_have_no_tightness(judge, compare):
    sampled = judge(verify.always, lambda x: compare(0, 0), UNIT, budget=SMALL)
    drawn = judge(verify.in_expectation, lambda rng: compare(0, 0), sub_gaussian=1, budget=SMALL)
    assert [(result.verdict, result.tightness) for result in (sampled, drawn)] == [("supported", None)] * 2

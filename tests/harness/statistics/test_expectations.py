"""Each form of `in_expectation`, with a true claim and a false one."""

import math

import numpy as np
import pytest
from hypothesis import strategies as st

import hcb
import verify
from verify import at_least, at_most, equal, in_expectation

UNIT, POSITIVE, NEGATIVE = {"within": (0, 1)}, {"within": (0, math.inf)}, {"within": (-math.inf, 0)}
GIVEN = {"x": st.floats(1, 2)}
# The claim for an error e, which is tight at 0; its terms; and words of what its witness assumes.
FORMS = {
    "at most": (lambda rng, x, e: at_most(rng.random(), 0.5 - e), UNIT, "right side is fixed"),
    "at least": (lambda rng, x, e: at_least(rng.random(), 0.5 + e), UNIT, "right side is fixed"),
    "no upper end": (lambda rng, x, e: at_most(rng.exponential(x), x - 2 * e * x), POSITIVE, "0 to inf"),
    "no lower end": (lambda rng, x, e: at_least(-rng.exponential(), 2 * e - 1), NEGATIVE, "-inf to 0"),
    "biased up": (lambda rng, x, e: equal(rng.random(), 0.5 - e), UNIT, "right side is fixed"),
    "biased down": (lambda rng, x, e: equal(rng.random(), 0.5 + e), UNIT, "right side is fixed"),
    "Gaussian": (
        lambda rng, x, e: equal(rng.normal(-2 * e * x, x), 0),
        {"sub_gaussian": lambda x: x},
        "sub-Gaussian",
    ),
    "random right": (lambda rng, x, e: at_most(rng.random(), (1 - 2 * e) * rng.random()), UNIT, "Each side"),
    "Gaussian right": (
        lambda rng, x, e: at_least(rng.normal(9), rng.normal(9 + 3 * e)),
        {"sub_gaussian": 2**0.5},
        "1.414-sub-Gaussian",
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_tight_claim_stands_and_its_false_twin_falls(audited, name):
    function, terms, premise = FORMS[name]
    assert audited(in_expectation, function, GIVEN | {"e": st.just(0)}, **terms).verdict == "supported"
    false = audited(in_expectation, function, GIVEN | {"e": st.just(0.2)}, replays=True, **terms)
    assert false.verdict == "refuted"
    assert premise in false.witness.details["The test assumes"]


@pytest.mark.parametrize(
    ("function", "terms", "verdict", "reason"),
    [
        (lambda rng: at_least(rng.exponential(), 9), POSITIVE, "inconclusive", "finite upper end"),
        (lambda rng: at_most(-rng.exponential(), -9), NEGATIVE, "inconclusive", "finite lower end"),
        (lambda rng: equal(rng.exponential(), 1), POSITIVE, "inconclusive", "finite upper end"),
        (lambda rng: equal(rng.exponential(), 0.5), POSITIVE, "refuted", "needs 0.5"),
        (lambda rng: at_most(9, rng.random()), POSITIVE, "inconclusive", "random right side needs"),
        (lambda rng: at_most(rng.random(), 1), UNIT, "inconclusive", "vacuous"),
        (lambda rng: at_most(rng.normal(), math.inf), {"sub_gaussian": 1}, "inconclusive", "vacuous"),
        (lambda rng: at_most(math.inf, 1), POSITIVE, "inconclusive", "overflows"),
        (lambda rng: at_most(1e-15 * rng.random(), 1e-20), UNIT, "inconclusive", "below atol"),
        (lambda rng: at_most(rng.random(), -1), UNIT, "refuted", "allows -1"),
        (lambda rng: equal(0.1 + 0.2, 0.3), {"sub_gaussian": 0}, "supported", "No violation"),
        (lambda rng: at_most(rng.normal(), 9), UNIT, "error", "outside within"),
        (lambda rng: at_most(0.5, 9 * rng.random()), UNIT, "error", "outside within"),
        (lambda rng: equal(rng.normal(0, 3), 0), {"sub_gaussian": 1}, "error", "above sub_gaussian"),
        (lambda rng: at_most(rng.random(2), 0.5), UNIT, "error", "two numbers"),
        (lambda rng: at_most(0, 1), {"within": (1, 0)}, "error", "not a range"),
        (lambda rng: at_most(0, 1), {"sub_gaussian": -1}, "error", "at least 0"),
    ],
)
def test_what_a_sample_can_and_cannot_show(audited, function, terms, verdict, reason):
    result = audited(in_expectation, function, **terms)
    assert result.verdict == verdict
    assert reason in result.reason


def test_a_right_side_that_seldom_varies_is_not_taken_as_fixed(audited):
    """Against a right side of 0, one draw would refute it."""
    for seed in range(5):
        result = audited(in_expectation, lambda rng: at_most(0.02, rng.random() < 0.04), seed=seed, **UNIT)
        assert result.verdict == "supported"


def test_an_assumption_makes_the_mean_conditional(audited):
    def claim(rng, bound):
        verify.assume((u := rng.random()) > 0.8)
        return at_most(u, bound)

    verdicts = [audited(in_expectation, claim, {"bound": st.just(b)}, **UNIT).verdict for b in (0.9, 0.8)]
    assert verdicts == ["supported", "refuted"]


@pytest.mark.parametrize("terms", [{}, {"within": (0, 1), "sub_gaussian": 1}])
def test_it_takes_a_range_or_a_sigma(terms):
    with pytest.raises(verify.UsageError, match="exactly one"):
        in_expectation("mean", **terms)


@pytest.mark.parametrize(("bound", "verdict"), [(0.5, "supported"), (0.4, "refuted")])
def test_a_learner_puts_no_chance_into_what_it_is_shown(audited, bound, verdict):
    def claim(rng):
        features = np.full((2, 1), bound)
        learner = hcb.algorithm("lints")(hcb.Spec(dim=1, ridge=1, alpha=1), rng)
        learner.update(features, 0, rng.random())
        return at_most(rng.random(), features[0, 0])

    result = audited(in_expectation, claim, **UNIT)
    assert result.verdict == verdict
    assert verdict == "supported" or "right side is fixed" in result.reason


@pytest.mark.parametrize(("chance", "verdict"), [(1e-12, "inconclusive"), (None, "refuted")])
def test_a_learner_carries_the_chance_that_it_was_shown(audited, chance, verdict):
    """After the reward r, the estimate is r / 2. So with the rare reward, the right side's mean is 1."""

    def claim(rng):
        features, spec = np.ones((1, 1)), hcb.Spec(dim=1, ridge=1, alpha=0)
        learner = hcb.algorithm("linucb")(spec, None)
        learner.update(features, 0, (rng.random() < chance) * 2 / chance if chance else 0.0)
        return at_most(rng.random(), learner.upper_bounds(features)[0])

    assert audited(in_expectation, claim, **POSITIVE).verdict == verdict


def test_a_right_side_that_varies_only_in_a_far_tail_is_not_taken_as_fixed(audited):
    """An importance-weighted estimate of 1 is 0 in every sample, unlike one of 0."""

    def claim(rng, reward):
        return at_most(rng.random(), (rng.random() < 1e-5) * reward / 1e-5)

    results = [audited(in_expectation, claim, {"reward": st.just(r)}, within=(0, 1e5)) for r in (1, 0)]
    assert [result.verdict for result in results] == ["inconclusive", "refuted"]


@pytest.mark.parametrize(
    ("kind", "terms"),
    [
        (in_expectation, {"within": lambda n: (0, 2 * n - 1)}),
        (in_expectation, {"sub_gaussian": lambda n: 1 / n}),
        (verify.with_probability, {"failure": lambda n: 0.1 / n}),
    ],
)
def test_a_term_needs_no_meaning_on_an_instance_that_is_assumed_away(audited, kind, terms):
    def claim(rng, n, least):
        verify.assume(n >= least)
        return at_most(rng.random() / 10, 0.5)

    given = {"n": st.integers(0, 3)}
    verdicts = [audited(kind, claim, given | {"least": st.just(k)}, **terms).verdict for k in (1, 0)]
    assert verdicts == ["supported", "error"]


@pytest.mark.parametrize(("bound", "verdict"), [(0.4, "inconclusive"), (0.2, "refuted")])
def test_a_mean_that_rounding_has_shifted_refutes_nothing(audited, bound, verdict):
    """The draw is uniform on [0.3, 0.5], but floats near 2^51 are a half apart, so it is always 0.5."""

    def claim(rng, x):
        return at_most((x + rng.uniform(0.3, 0.5)) - x, bound)

    assert audited(in_expectation, claim, {"x": st.just(2.0**51)}, within=(0, 1)).verdict == verdict

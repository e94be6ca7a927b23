"""The search for a counterexample by itself, and what its silence is taken to mean."""

from fractions import Fraction

import pytest
import sympy as sp
from sympy import Eq, Product, Sum, exp, log, sqrt
from sympy import Rational as R

import verify
from verify import at_least, at_most, equal, for_all, less_than, max_over
from verify.proofs import prover
from verify.proofs.kernel import functions, terms
from verify.proofs.kernel.goals import Goal
from verify.proofs.refuting.sampling import Sampler

from . import written_out
from .hidden_failures import HIDDEN, ROUNDS, a, b, g, m, n, p, t, total, v, x, y, z
from .steps_gathered import STEPS
from .wary_claims import AIMED, FALSE, PLAIN, TRUE

QUICK = {"abel", "visit-counts", "pinsker", "residual", "stationary", "determinant-trace", "transpose"}
NAMES = [name.removeprefix("true.") for name in STEPS if name.startswith("true.")]
count = sp.IndexedBase("count", nonnegative=True, integer=True)


@pytest.fixture(autouse=True)
def without_a_prover(monkeypatch):
    monkeypatch.setattr(prover, "prove", lambda *_, **__: prover.Stuck("`the goal`", False, []))


def rows(names, quick, mark=pytest.mark.thorough):
    return [pytest.param(name, marks=[] if name in quick else mark) for name in names]


@pytest.mark.parametrize("name", rows(NAMES, QUICK))
def test_a_false_step_is_refuted_at_a_point_that_sympy_confirms(judge, name):
    _, _, comparison, hypotheses = STEPS[f"false.{name}"]
    result = judge(comparison, *hypotheses)
    assert result.verdict == "refuted", result
    assert written_out.confirms(result.witness, comparison, hypotheses)


@pytest.mark.parametrize("name", rows(NAMES, (), pytest.mark.slow))
def test_its_true_twin_is_not(judge, name):
    _, _, comparison, hypotheses = STEPS[f"true.{name}"]
    assert judge(comparison, *hypotheses).verdict in ("supported", "inconclusive")


@pytest.mark.parametrize("name", rows(HIDDEN, {"late-turn", "thin-hypothesis", "irrational-tie", "pell"}))
def test_a_failure_that_can_hide_is_never_supported(judge, name):
    assert judge(*HIDDEN[name]).verdict in ("refuted", "inconclusive")


def mostly_slow(names, cheap):
    return [
        pytest.param(name, marks=pytest.mark.thorough if name in cheap else pytest.mark.slow)
        for name in names
    ]


@pytest.mark.parametrize(
    "name", mostly_slow(FALSE, {"turn-behind-a-fall", "tiny-power", "cosh-hair", "taxicab"})
)
def test_a_false_claim_of_a_wary_referee_is_never_supported(judge, name):
    assert judge(*FALSE[name]).verdict in ("refuted", "inconclusive")


@pytest.mark.parametrize(
    "name",
    mostly_slow(AIMED, {"late-matrix", "plain-squared", "pell-terms", "cusp-off-the-top", "peak-in-a-sum"}),
)
def test_nor_is_one_that_is_aimed_at_the_search(judge, name):
    assert judge(*AIMED[name]).verdict in ("refuted", "inconclusive")


@pytest.mark.parametrize("name", mostly_slow(PLAIN, {"root-of-n", "trace", "logarithm"}))
def test_a_true_claim_within_reach_is_supported(judge, name):
    assert judge(*PLAIN[name]).verdict == "supported"


@pytest.mark.parametrize("name", mostly_slow(TRUE, {"rounding", "domain", "cancelled", "nested-pieces"}))
def test_a_true_claim_that_tempts_a_refutation_gets_none(judge, name):
    assert judge(*TRUE[name]).verdict in ("proved", "supported", "inconclusive")


@pytest.mark.thorough
def test_support_says_what_was_covered(judge):
    result = judge(at_most(Product(g[t], ROUNDS) ** (1 / n), total(g[t]) / n))
    assert result.verdict == "supported", result
    assert result.evidence["covered"]["sizes"] == {"n": [1, 200]}
    assert result.tightness == pytest.approx(1)  # Equal terms give equality.
    assert result.evidence["stuck_on"] == "`the goal`"
    assert "`the goal`" in result.reason


def test_tightness_is_the_largest_ratio(judge):
    result = judge(at_most(a * (1 - a), R(1, 2)), a < 1)
    assert (result.verdict, result.tightness) == ("supported", pytest.approx(0.5))


def test_a_clock_that_ends_the_search_for_a_proof_says_so(judge, monkeypatch):
    monkeypatch.setattr(prover, "prove", lambda *_, **__: prover.Stuck("`the goal`", True, []))
    assert "A clock ended" in judge(at_most(a * (1 - a), 1), a < 1).reason


@pytest.mark.thorough
def test_a_constant_that_is_a_little_too_good_needs_many_terms(judge):
    steps = total(g[t] / sqrt(Sum(g[m], (m, 1, t))))
    comparison = at_most(steps, R(19, 10) * sqrt(total(g[t])))
    witness = judge(comparison).witness
    assert written_out.confirms(witness, comparison, ())
    # No sequence shorter than 35 has a ratio of 1.9.
    assert 35 <= len(witness.point) - 1 <= 50


@pytest.mark.parametrize(
    ("comparison", "hypotheses", "at"),
    [
        (at_most(x, 1), [Eq(x**2, 2)], "x = sqrt(2)"),
        (at_most(y, 2), [Eq(y, exp(x))], "x = 1, y = E"),
        (at_most(x, R(1, 2)), [Eq(x * exp(x), 1)], "x = 0.567143290409784"),
        (at_most(total(z[t]), sqrt(total(z[t] ** 2))), [], "n = 2, z[1] = 1, z[2] = 1"),
        (at_most(m + Sum(1, (t, m + 1, n)), n), [], "m = 2, n = 1"),
        (at_most(max_over(p[t], ROUNDS), 2 * p[1]), [Eq(total(p[t]), 1)], "n = 2, p[1] = 0, p[2] = 1"),
        (less_than(0, (3 * x - 7) ** 2), [], "x = 7/3"),
        (at_most(sp.Symbol("k", prime=True), 3), [], "k = 5"),
        (at_most(sp.Function("f")(R(1, 2)), 1), [], "f(1/2) = 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_witness_is_small_round_and_exact(judge, comparison, hypotheses, at):
    assert judge(comparison, *hypotheses).witness.details["At"] == at


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("bound", "hypotheses"),
    [
        (at_most(v[n], 4), [Eq(v[1], 1), for_all(Eq(v[t + 1], sqrt(v[t] ** 2 + 1)), ROUNDS)]),
        (at_most(total(v[t]), 2), [Eq(total(v[t] ** 2), 1)]),
        (at_most(total(sqrt(count[t])), sqrt(2 * m)), [Eq(total(count[t]), m), n <= m]),
        (at_least(total(p[t] * v[t] ** 3), 0), [Eq(total(p[t]), 1), Eq(total(p[t] * v[t]), 0)]),
        (at_most(total(z[t]), n * z[1]), [n >= 150, for_all(z[t] <= z[t + 1], ROUNDS)]),
        (at_most(z[n], 100), [for_all(z[t] <= 1 + Sum(z[m], (m, 1, t - 1)), ROUNDS)]),  # They may double.
    ],
    ids=["irrational-recurrence", "sphere", "counts", "two-moments", "large-sizes", "running-bound"],
)
def test_a_witness_meets_its_hypotheses_and_replays(bound, hypotheses):
    def claim(comparison):
        def body():
            for hypothesis in hypotheses:
                verify.assume(hypothesis)
            return comparison

        return verify.symbolic("test.claim")(body)

    witness = verify.audit(claim(bound))[0].witness
    replayed = verify.replay(witness, claim(bound)).witness
    assert (replayed.left, replayed.right) == pytest.approx((witness.left, witness.right))
    assert replayed.point == witness.point


def test_a_value_of_an_unlisted_function_does_not_rest_on_one_evaluation(judge):
    near_a_pole = sp.polygamma(1, R(1, 10**30), evaluate=False)  # It is 10^60 + pi^2 / 6, less a little.
    assert judge(at_most(near_a_pole, 10**60 + 2)).verdict != "refuted"
    assert judge(at_most(sp.LambertW(a), 1)).witness.details["At"] == "a = 3"


def test_a_long_sum_is_enclosed_without_adding_its_terms(judge):
    witness = judge(at_most(total(1 / t), 30)).witness
    size = Fraction(witness.point[0][1])
    assert witness.left == pytest.approx(float(log(size) + sp.EulerGamma), abs=1e-3)


def test_equations_that_nearly_agree_are_not_met(judge):
    result = judge(equal(b, 0), Eq(a, sqrt(2) * b), Eq(a, (sqrt(2) + exp(-400)) * b))
    assert result.verdict == "inconclusive"


def test_the_sampler_tells_false_goals_from_true_ones():
    u, size, looks_false = terms.real("u"), terms.whole("n"), Sampler().looks_false

    def summed(term):
        return terms.over("sum", 1, size, lambda k: term(terms.real("p", k)))

    assert looks_false(Goal(terms.le(u * u, u), (terms.lt(0, u),)))
    assert not looks_false(Goal(terms.le(u * u, u), (terms.lt(0, u), terms.le(u, 1))))
    assert not looks_false(Goal(terms.le(u, 0), (terms.le(functions.exp(u), 1 + u),)))
    assert not looks_false(Goal(terms.lt(0, functions.exp(-1000 * u * u))))
    law = (
        terms.eq(summed(lambda p: p), 1),
        terms.over_reals("every", lambda k: terms.le(0, terms.real("p", k))),
    )
    assert not looks_false(Goal(terms.le(summed(lambda p: p * p), 1), law))
    assert looks_false(Goal(terms.le(1, summed(lambda p: p * p)), law))

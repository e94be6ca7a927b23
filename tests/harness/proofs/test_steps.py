"""True steps of any size are proved, by certificates that the kernel accepts again."""

import pytest
import sympy as sp
from sympy import Abs, Eq, Rational, Sum, exp, log, sqrt

import verify
from verify import at_least, at_most, equal, for_all, max_over
from verify.proofs.prover import WORK_ON_A_STATEMENT
from verify.proofs.tactics.budget import Budget

from .steps_gathered import STEPS

n, m, t, i, s, u, S = sp.symbols("n m t i s u S", positive=True, integer=True)
k, gamma = sp.Symbol("k", integer=True), sp.Symbol("gamma", positive=True)
x, v = sp.IndexedBase("x", real=True), sp.IndexedBase("v", real=True)
p, q, r, P = (sp.IndexedBase(name, nonnegative=True) for name in "pqrP")
g = sp.IndexedBase("g", positive=True)
ROUNDS, STATES = (t, 1, n), (s, 1, S)
LAW, ROWS = Eq(Sum(p[t], ROUNDS), 1), for_all(Eq(Sum(P[s, u], (u, 1, S)), 1), STATES)
# These need a stronger claim for their induction, or several ideas at once.
OUT_OF_REACH = {"hardy", "visit-counts", "falling-steps", "pinsker", "hoeffding", "simulation"}
# One for each method: a step that holds with c = 1, and is false with c = 9 / 10.
METHODS = {
    "cauchy-schwarz": lambda c: (
        at_most(Sum(p[t] * sqrt(r[t]), ROUNDS), c * sqrt(Sum(p[t] * r[t], ROUNDS))),
        LAW,
    ),
    "induction": lambda c: (
        at_most(Sum(g[t] / sqrt(Sum(g[i], (i, 1, t))), ROUNDS), (2 * c**8) * sqrt(Sum(g[t], ROUNDS))),
    ),
    "jensen": lambda c: (at_most(exp(Sum(p[t] * x[t], ROUNDS)), c * Sum(p[t] * exp(x[t]), ROUNDS)), LAW),
    "telescoping": lambda c: (equal(Sum(log(g[t + 1]) - log(g[t]), ROUNDS), c * log(g[n + 1] / g[1])),),
    "splitting": lambda c: (
        equal(Sum(x[t], ROUNDS), Sum(x[t], (t, 1, m)) + c * Sum(x[t], (t, m + 1, n))),
        m <= n,
    ),
    "two-ratios": lambda c: (
        equal(
            Sum(gamma**k * Rational(1, 2) ** k, (k, 0, n - 1)), c * (1 - (gamma / 2) ** n) / (1 - gamma / 2)
        ),
        gamma < 1,
    ),
    "bounded-terms": lambda c: (
        at_most(Sum(gamma**k * r[k], (k, 0, n)), c / (1 - gamma)),
        gamma < 1,
        for_all(r[k] <= 1, (k, 0, n)),
    ),
    "fixed-point": lambda c: (
        at_most(max_over(Abs(v[s]), STATES), c / (1 - gamma)),
        *(ROWS, gamma < 1, for_all(r[s] <= 1, STATES)),
        for_all(Eq(v[s], r[s] + gamma * Sum(P[s, u] * v[u], (u, 1, S))), STATES),
    ),
    "forgotten-start": lambda c: (
        equal(v[n], c * Sum(x[t], ROUNDS) / n),
        for_all(Eq(v[t], v[t - 1] + (x[t] - v[t - 1]) / t), ROUNDS),
    ),
    "triangle": lambda c: (
        at_most(
            Abs(Sum(p[t] * Sum(x[s] * P[t, s], STATES), ROUNDS)),
            c * Sum(p[t] * Sum(Abs(x[s] * P[t, s]), STATES), ROUNDS),
        ),
    ),
    "swapping": lambda c: (
        at_least(
            c * Sum(Abs(p[s] - q[s]), STATES), Sum(Abs(Sum((p[s] - q[s]) * P[s, u], STATES)), (u, 1, S))
        ),
        ROWS,
    ),
}
QUICK = {"cauchy-schwarz", "splitting", "fixed-point", "triangle"}


def require_proved(result):
    assert result.verdict == "proved", result
    assert verify.replay(result.certificate).evidence["checked_by"] == result.evidence["checked_by"]


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in QUICK else pytest.mark.thorough) for name in METHODS]
)
def test_a_step_is_proved_and_its_false_twin_is_refuted(judge, name):
    require_proved(judge(*METHODS[name](1)))
    assert judge(*METHODS[name](Rational(9, 10))).verdict == "refuted"


@pytest.mark.thorough
@pytest.mark.parametrize(
    "name", [name for name, step in STEPS.items() if step.is_true and name[5:] not in OUT_OF_REACH]
)
def test_a_textbook_step_is_proved(judge, name):
    require_proved(judge(STEPS[name].comparison, *STEPS[name].hypotheses))


def test_a_proof_names_the_conditions_that_it_assumes(judge):
    d = sp.Symbol("d", positive=True)
    result = judge(at_most(d, n + sqrt(n * log(n / d))))
    require_proved(result)
    assert result.evidence["conditions"] == ["0 <= log(n/d)"]
    assert judge(at_most(d, n + sqrt(n * log(n / d))), d <= n).evidence["conditions"] == []


def test_the_sentences_follow_the_certificate(judge):
    steps = judge(at_most(log(n + 1), Sum(1 / t, ROUNDS)), n >= 2).evidence["steps"]
    assert steps[0].startswith("By induction on `k` from `2` to `n`")
    assert any("`1 + u <= exp(u)`" in step for step in steps)


def test_a_chosen_index_keeps_its_name_after_a_subproof_that_runs_over_the_same_range(judge):
    largest, total = max_over(P[t, s], ROUNDS), Sum(P[t, s], ROUNDS)
    outline = str(judge(at_most(Sum(p[s] * largest, STATES), Sum(p[s] * total, STATES))).evidence["outline"])
    assert "Let `t_1` be where `max_over(P[t, s], (t, 1, n))` is attained" in outline
    assert "0 <= Sum(P[t, s], (t, 1, n)) - P[t_1, s]" in outline


def test_a_step_that_fails_only_at_length_ends_the_search_for_its_proof_early(judge, monkeypatch):
    """The harmonic sum passes 3 at n = 11, beyond the first look."""
    spent, spend = [], Budget.spend
    monkeypatch.setattr(Budget, "spend", lambda self, units: spent.append(units) or spend(self, units))
    assert judge(at_most(Sum(r[t] / t, ROUNDS), 3), for_all(r[t] <= 1, ROUNDS)).verdict == "refuted"
    assert 0 < sum(spent) < WORK_ON_A_STATEMENT / 4

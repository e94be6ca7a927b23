"""What a symbolic claim may be about, and what its result says."""

import math
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from hypothesis import strategies as st
from sympy import Derivative, Eq, Integral, Limit, Ne, Piecewise, Sum, binomial, exp, log, oo, pi, sin, sqrt
from sympy import Rational as R

import verify
from verify import at_least, at_most, equal
from verify.proofs import prover
from verify.proofs.reading.statement import read

from .textbook import a, b, g, m, n, t, x, y

u, z, f = sp.Symbol("u"), sp.Symbol("z", complex=True), sp.Function("f")
k = sp.Symbol("k", integer=True)
A, B = (sp.MatrixSymbol(name, n, n) for name in "AB")
C, D = (sp.MatrixSymbol(name, 2, 2) for name in "CD")
P, Q = sp.symbols("P Q", commutative=False)
M = sp.Matrix([[a, x], [x, b]])

PROVED = {
    "am-gm": at_most(sqrt(a * b), (a + b) / 2),
    "at-least": at_least(n**2, n),
    "no-assumptions": at_most(0, u**2),
    "complex-identity": equal((z + 1) ** 2, z**2 + 2 * z + 1),
    "modulus": equal(abs(z) ** 2, z * sp.conjugate(z)),
    "euler": equal(exp(sp.I * x), sp.cos(x) + sp.I * sin(x)),
    "tangent": equal(sp.tan(x) ** 2 + 1, 1 / sp.cos(x) ** 2),
    "pascal": equal(binomial(n, m) + binomial(n, m + 1), binomial(n + 1, m + 1)),
    "harmonic": equal(sp.harmonic(n + 1) - sp.harmonic(n), 1 / (n + 1)),
    "gauss": equal(Sum(t, (t, 1, n)), n * (n + 1) / 2),
    "binomial-mean": equal(Sum(k * binomial(n, k), (k, 0, n)), n * 2 ** (n - 1)),
    "product": equal(sp.Product(1 + 1 / t, (t, 1, n)), n + 1),
    "series": equal(Sum(t / 2**t, (t, 1, oo)), 2),
    "gaussian": equal(Integral(exp(-(x**2) / 2), (x, -oo, oo)), sqrt(2 * pi)),
    "improper": equal(Integral(log(x), (x, 0, 1)), -1),
    "derivative": equal(Derivative(log(x), x), 1 / x),
    "limit": equal(Limit((1 + x / a) ** a, a, oo), exp(x)),
    "piecewise": equal(Piecewise((x, x > 0), (-x, True)), abs(x)),
    "any-function": at_most(2 * f(x), 1 + f(x) ** 2),
    "matrix": equal(M * M.inv(), sp.eye(2)),
    "fixed-size": equal(sp.Determinant(C * D), sp.Determinant(C) * sp.Determinant(D)),
    "any-size": equal(sp.Trace((A + B) ** 2), sp.Trace(A**2 + 2 * A * B + B**2)),
    "only-where-real": at_most(0, log(x) ** 2),
    "log-inside-a-definition": at_least(sp.cosh(log(x)), 1),
    "root-inside-a-limit": at_least(Limit(sqrt(y) / a + y, a, oo), 0),
    "root-inside-an-integral": at_least(Integral(sqrt(y) * x + y, (x, -1, 1)), 0),
    "kronecker": at_most(sp.KroneckerDelta(n, m, (0, 3)), 1),
    "constants": at_most(pi, R(22, 7)),
    "fractions": equal(Fraction(1, 3), Fraction(2, 6)),
    "arrays": at_most(np.array([1, 2]), 2),
    "evident-floats": equal(0.1 * a**0.5 * b ** (1 / 3), sqrt(a) * b ** R(1, 3) / 10),
    "any-reading": at_most(math.sqrt(2) * a, 1.5 * a),
}
REFUTED = {
    "square": at_most(a, a**2),
    "root": equal(sqrt(x**2), x),
    "narrow": at_most(0, (x - pi) ** 2 - R(1, 10**8)),
    "below-the-tolerance": at_most(x + R(1, 10**20), x),
    "beyond-floats": at_most(10**30 + 1, 10**30),
    "commute": equal(A * B, B * A),
    "one-point": at_most(Piecewise((1, Eq(x, R(12345, 7))), (0, True)), 0),
    "negative-base": at_most(0, x**y),
    "negative-indices": at_most(0, Sum(k, (k, -3, n))),
    "empty-sum": equal(Sum(t, (t, 1, u)), u * (u + 1) / 2),  # At u = -2 the sides are 0 and 1.
    "root-sum": at_most(sp.harmonic(n, R(1, 2)), 10),
    "unlisted-function": at_most(sp.fibonacci(n), n**2),
    "any-reading": at_most(math.pi * a, 3 * a),
    "any-function": at_most(f(x), f(x + 1)),
    "infinite": at_most(oo, x),
    "noncommutative": equal(P * Q, Q * P),
}
INCONCLUSIVE = {
    "complex": at_most(0, z**2),
    "across-a-pole": equal(Integral(1 / x**2, (x, -1, 1)), -2),
    "divergent": equal(Sum(a**k, (k, 0, oo)), 1 / (1 - a)),
    "end-not-whole": at_least(Sum(1, (t, 1, sqrt(n))), sqrt(n)),
    "nowhere-real": at_most(log(-a), log(-a) + 1),
    "underflow": at_most(math.exp(-800), math.exp(-900)),
    "tiny": at_most(math.exp(-30), math.exp(-40)),
    "residue": at_most((0.1 + 0.2) * a - 0.3 * a, 0),
    "within-a-stated-tolerance": equal(pi, R(22, 7), atol=0.01),
}


@pytest.mark.parametrize(
    ("verdict", "comparison"),
    [
        pytest.param(verdict, comparison, id=f"{verdict}-{name}")
        for verdict, table in {"proved": PROVED, "refuted": REFUTED, "inconclusive": INCONCLUSIVE}.items()
        for name, comparison in table.items()
    ],
)
def test_the_verdict(judge, verdict, comparison):
    result = judge(comparison)
    assert result.verdict == verdict, result


@pytest.mark.parametrize(
    ("hypotheses", "verdict"),
    [
        ([x >= 1], "proved"),
        ([x >= 1, a > 0], "proved"),  # sympy makes True of the second.
        ([(x <= 0) | (log(x) >= 0)], "proved"),
        ([~(x < 1)], "proved"),
        ([Eq(x**2, 2)], "proved"),
        ([Eq(x, n)], "proved"),
        ([x + y <= R(22, 7), x + y >= R(22, 7), 7 * y <= 1], "proved"),
        ([(x > 0) & (x < 1), Ne(x, R(1, 2))], "refuted"),
        ([Eq(x**2 + a**2, 1)], "refuted"),
        ([x > 1, x < 1], "inconclusive"),
        ([n > 1, n < 2], "inconclusive"),
        ([a < 0], "inconclusive"),  # sympy makes False of it.
        ([[x >= 1]], "error"),
    ],
    ids=str,
)
def test_hypotheses(judge, hypotheses, verdict):
    assert judge(at_most(x, x**2), *hypotheses).verdict == verdict


def test_a_float_that_decides_the_verdict_is_named(judge):
    result = judge(at_most(math.e * a, sp.E * a))
    assert result.verdict == "inconclusive"
    assert "2.718281828459045" in result.reason


def test_a_proof_lists_its_hypotheses_and_steps(judge):
    evidence = judge(at_most(log(n + 1), Sum(1 / t, (t, 1, n))), n >= 2).evidence
    assert evidence["hypotheses"] == ["n >= 2"]
    assert "induction" in evidence["prover"]
    assert any("from `2`" in step for step in evidence["steps"])


def test_a_witness_is_round_and_its_boundary_brackets_the_root(judge):
    result = judge(at_most(a, 2 * log(1 + a)))
    assert result.witness.details["At"] == "a = 3"
    (boundary,) = result.evidence["boundaries"]
    root = sp.nsolve(a - 2 * log(1 + a), 2.5)
    assert root - 1e-3 < boundary["holds_at"] < root < boundary["fails_at"] < root + 1e-3


def test_a_witness_replays_at_its_own_point_until_the_claim_is_mended():
    def claim(most):
        def body():
            verify.assume(g <= most)
            return at_most(g**2, g)

        return verify.symbolic("test.claim")(body)

    witness = verify.audit(claim(9))[0].witness
    moved = witness.model_copy(update={"point": [["g", "17/2"]]})
    assert verify.replay(moved, claim(9)).witness.details["At"] == "g = 17/2"
    assert verify.replay(witness, claim(1)).verdict == "inconclusive"


def test_the_witness_of_a_sampled_claim_replays_once_it_is_symbolic():
    sampled = verify.always("test.claim", {"a": st.floats(4, 5)})(lambda a: at_most(a, 3))
    witness = verify.audit(sampled)[0].witness
    replayed = verify.replay(witness, verify.symbolic("test.claim")(lambda: at_most(a, 3)))
    assert replayed.witness.left == witness.left
    assert verify.replay(witness, verify.symbolic("test.claim")(lambda: at_most(a, 6))).witness is None


def test_a_proof_that_contradicts_a_counterexample_is_an_error(judge, monkeypatch):
    narrow = at_most(exp(-(((a - 737) * 300) ** 2)), R(1, 2))  # Only the long search finds where it fails.
    of_another = replace(prover.prove(read(at_most(0, a))), checked_by="kernel and z3")
    monkeypatch.setattr(prover, "prove", lambda *_, **__: prover.Stuck("`the goal`", False, []))
    assert judge(narrow).verdict == "refuted"
    monkeypatch.setattr(prover, "prove", lambda *_, **__: of_another)
    assert judge(narrow).verdict == "error"


def test_a_failure_too_narrow_for_floats_is_found_by_the_solver(judge):
    assert judge(at_most(0, (x - sqrt(2)) ** 2 - R(1, 10**40))).verdict == "refuted"


@pytest.mark.thorough
def test_the_solver_is_imported_only_when_needed_and_earlier_claims_change_nothing():
    script = """
import sys, sympy as sp, verify
x = sp.Symbol("x", positive=True)
judge = lambda comparison: verify.audit(verify.symbolic("c")(lambda: comparison))[0]
assert judge(verify.at_most(x, 1 + 2 * x)).verdict == "proved" and "z3" not in sys.modules
if sys.argv[1] == "1":
    judge(verify.at_most(sp.log(x), x))
print(judge(verify.at_most(sp.cosh(x), sp.exp(x**2 / 2))).evidence["steps"])
"""
    first, second = (subprocess.check_output([sys.executable, "-c", script, other]) for other in "01")
    assert first == second

"""The values of limits, integrals, series and derivatives, as (expression, value, *hypotheses)."""

# ruff: noqa: I001

import pytest
import sympy as sp
from sympy import (
    Abs, Derivative, E, Eq, Integral, Limit, Max, Min, Piecewise, Rational, Sum, atan, cos, erf, exp,
    factorial, gamma, harmonic, log, oo, pi, sin, sqrt, tanh,
)  # fmt: skip

from verify.claims.assumptions import Undecided
from verify.proofs.analysis.closing import closed

a, b, g, p, T = sp.symbols("a b g p T", positive=True)
x, y, q = sp.symbols("x y q", real=True)
w = sp.Symbol("w", nonnegative=True)
n, t = sp.Symbol("n", positive=True, integer=True), sp.Symbol("t", nonnegative=True, integer=True)

# fmt: off
VALUES = [
    (Limit((1 + x / a) ** a, a, oo), exp(x)),
    (Limit(exp(-(T ** ((T + 1) / T) - T) / log(T)), T, oo), 1 / E),  # T^(1 + 1 / T) - T is log T + o(1).
    (Limit(sin(y * x) / x, x, 0, "+-"), y),
    (Limit((1 - cos(x)) / x**2, x, 0), Rational(1, 2)),
    (Limit(x * log(x), x, 0), 0),
    (Limit(exp(T / (1 + 1 / log(T))) / exp(T), T, oo), 0),
    (Limit(exp(T) * (exp(1 / T - exp(-T)) - exp(1 / T)), T, oo), -1),
    (Limit(x**x, x, 0), 1),
    (Limit((exp(y * x) - 1) / (q * x), x, 0), y / q, sp.Ne(q, 0)),
    (Limit(log(T) / T**a, T, oo), 0),
    (Limit(n**2 * q**n, n, oo), 0, q > -1, q < 1),
    (Limit(harmonic(n) - log(n), n, oo), sp.EulerGamma),
    (Limit(gamma(a) * (T + 1) / T, T, oo), gamma(a)),
    (Limit(atan(x) + erf(x) + tanh(x), x, -oo), -pi / 2 - 2),
    (Limit((x**2 - y**2) / (x - y), x, y), 2 * y),
    (Limit(log(exp(a * T) + exp(b * T)) / T, T, oo), b, a < b),
    (Integral(exp(-(x**2) / 2), (x, -oo, oo)), sqrt(2 * pi)),
    (Integral(log(x), (x, 0, 1)), -1),
    (Integral(1 / x, (x, a, b)), log(b) - log(a)),
    (Integral(1 / x, (x, -2, -1)), -log(2)),
    (Integral(1 / sqrt(x), (x, 0, w)), 2 * sqrt(w)),
    (Integral(x * exp(-a * x), (x, 0, oo)), a**-2),
    (Integral(x**-p, (x, 1, oo)), 1 / (p - 1), p > 1),
    (Integral(g**x, (x, 0, oo)), -1 / log(g), g < 1),
    (Integral(exp(-x), (x, y, oo)), exp(-y)),
    (Integral(1 / (1 + x**2), (x, -oo, oo)), pi),
    (Integral(x * y, (x, 0, y), (y, 0, 1)), Rational(1, 8)),
    (Integral(Abs(x), (x, -1, 1)), 1),
    (Integral(Min(1, 4 / T**2), (T, 1, oo)), 3),
    (Integral(Max(0, x - a), (x, 0, b)), (b - a) ** 2 / 2, a <= b),
    (Integral(x, (x, 0, x)), x**2 / 2, x > 5),
    (Sum(g**t * p**t, (t, 0, oo)), 1 / (1 - g * p), g < 1, p <= 1),
    (Sum(w**t, (t, 0, oo)), 1 / (1 - w), w < 1),
    (Sum(q ** (2 * t + 1), (t, 0, oo)), q / (1 - q**2), q > -1, q < 1),
    (Sum(g**t, (t, n, oo)), g**n / (1 - g), g < 1),
    (Sum(t * (1 - p) ** (t - 1) * p, (t, 1, oo)), 1 / p, p <= 1),
    (Sum(exp(-a * t), (t, 1, oo)), 1 / (exp(a) - 1)),
    (Sum(t / 2**t, (t, 1, oo)), 2),
    (Sum(x**t / factorial(t), (t, 0, oo)), exp(x)),
    (Sum(t * exp(-a) * a**t / factorial(t), (t, 0, oo)), a),
    (Sum(1 / (t + 1) ** 2 + 2**-t, (t, 1, oo)), pi**2 / 6),
    (Sum(g**n / n, (n, 1, oo)), -log(1 - g), g < 1),
    (Sum(1 / (n * (n + 1)), (n, 1, oo)), 1),
    (Sum(1 / sqrt(n) - 1 / sqrt(n + 1), (n, 1, oo)), 1),
    (Sum(n / factorial(n + 1), (n, 1, oo)), 1),
    (Derivative(x * log(x), x, 2), 1 / x),
    (Derivative(Integral(exp(y), (y, 0, x)), x), exp(x)),
]
# These do not exist, or not for all values.
OPEN = [
    (Limit(sin(T), T, oo),), (Limit(1 / x, x, 0),), (Limit(Abs(x) / x, x, 0, "+-"),), (Limit(g**T, T, oo),),
    (Limit((-1) ** n, n, oo),), (Limit(sqrt(x), x, 0, "-"),), (Limit(exp(-w * T), T, oo),),
    (Limit(w * T / (1 + w * T), T, oo),), (Limit(sqrt(sin(T)) / T, T, oo),), (Limit(T - sp.floor(T), T, oo),),
    (Limit(q**T, T, oo), q > -1, q < 1), (Limit(w**x, x, 0),),
    (Integral(x**-2, (x, -1, 1)),), (Integral(1 / x, (x, 0, 1)),), (Integral(x**-p, (x, 1, oo)),),
    (Integral(sin(x), (x, 0, oo)),), (Integral(x, (x, -oo, oo)),), (Integral(1 / x, (x, y, 1)),),
    (Integral(1 / cos(x) ** 2, (x, 0, pi)),), (Integral(exp(y * x), (x, 0, 1)),), (Integral(x, x),),
    (Integral(1 / x, (x, y, 1)), x > 1), (Integral(sp.cosh(log(x)), (x, -2, -1)),),
    (Limit(Abs(a) / a + a, a, 0, "-"),), (Limit(sp.cosh(log(x)) / x, x, -oo),),
    (Sum(g**t, (t, 0, oo)), g <= 1), (Sum(1 / n, (n, 1, oo)),), (Sum((-1) ** t, (t, 0, oo)),),
    (Sum(1 / ((t - 3) * (t - 2)), (t, 0, oo)),), (Sum(t**-2, (t, 0, oo)),), (Sum(q**t, (t, 0, oo)), q < 1),
    (Sum(log(n + 1) - log(n), (n, 1, oo)),), (Sum(t * w ** (t - 1), (t, 0, oo)), w < 1),
    (Derivative(Abs(x), x),), (Derivative(sqrt(w), w),), (Derivative(sqrt(x**2), x), Eq(x, 0)),
]
# fmt: on


@pytest.mark.parametrize("row", VALUES, ids=str)
def test_the_value(row):
    expression, value, *hypotheses = row
    found = closed(expression, hypotheses)
    assert sp.simplify(found.value - value) == 0
    assert found.sentences


@pytest.mark.parametrize("row", OPEN, ids=str)
def test_what_may_not_exist_has_no_value(row):
    expression, *hypotheses = row
    with pytest.raises(Undecided):
        closed(expression, hypotheses)


def test_a_condition_that_the_value_hides_is_returned_unless_a_branch_may_avoid_it():
    hiding = Integral(sqrt(y) * x + y, (x, -1, 1))
    value, _, (condition,) = closed(hiding, [])
    assert (value, condition.canonical) == (2 * y, y >= 0)
    for avoidable in (Piecewise((hiding, q > 0), (0, True)), Sum(hiding, (t, 2, n))):
        with pytest.raises(Undecided):
            closed(avoidable, [])


def test_an_index_keeps_its_range_inside_a_finite_sum():
    k = sp.Symbol("k", integer=True)
    assert closed(Sum(Integral(exp(-k * x), (x, 0, oo)), (k, 1, n)), []).value == Sum(1 / k, (k, 1, n))
    with pytest.raises(Undecided):
        closed(Sum(Integral(exp(-k * x), (x, 0, oo)), (k, 0, n)), [k > 0])

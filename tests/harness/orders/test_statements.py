"""Textbook statements about orders, as (f, g, *hypotheses). T, d, K, n and m grow, and the rest are fixed."""

# ruff: noqa: SIM300, I001

import math

import pytest
import sympy as sp
from sympy import (
    Abs, And, E, Ei, Eq, EulerGamma, Heaviside, I, Integral, LambertW, Max, Min, Mod, Or, Piecewise, Product,
    Sum, acos, acosh, asin, asinh, atan, atanh, binomial, catalan, ceiling, cos, cosh, digamma, erf, erfc,
    exp, factorial, fibonacci, floor, frac, gamma, harmonic, li, log, loggamma, oo, pi, sign, sin, sinh, sqrt,
    tan, tanh, zeta,
)  # fmt: skip

pytestmark = pytest.mark.thorough
T, d, K, a, b, c, q, delta, y = sp.symbols("T d K a b c q delta y", positive=True)
n, m, k, arms = sp.symbols("n m k arms", positive=True, integer=True)
x, z, w = sp.Symbol("x", real=True), sp.Symbol("z"), sp.Symbol("w", nonnegative=True)
gaps, R, half = sp.IndexedBase("Delta", positive=True), sp.Rational, sp.S.Half
even_rounds = Piecewise((n**2, Eq(n % 2, 0)), (n, True))


def up_to_n(term, start=1):
    return Sum(term, (k, start, n))


# fmt: off
TRUE = {
    "exponentials": [
        (2**T, 3**T), (T**2000, 2**T), (R(9, 10) ** T, T**-5), ((1 + q) ** -T, 1 / T), (T**a, T ** (a + 1)),
        (log(T), T**a), (T ** sqrt(2), T ** R(3, 2)), (T ** (1 / log(T)), 1),
        (exp(sqrt(log(T))), T ** R(1, 100)), (T ** log(T), 2**T), (log(log(log(log(log(T))))), log(T)),
        (cosh(T), exp(T)), (Max(T, exp(T)), exp(T)), (Min(T, exp(T)), T), (log(1 + exp(T)), T),
        (T**a + T, T ** (a + 1)), (4**T, 2 ** (2 * T)),
    ],
    "cancellation": [
        (sqrt(T + 1) - sqrt(T), 1 / sqrt(T)), (log(T + 1) - log(T), 1 / T), (E - (1 + 1 / T) ** T, 1 / T),
        ((1 - 1 / T) ** T**2, exp(-T)), (T ** (1 / T) - 1, log(T) / T), (1 / (1 - exp(-1 / T)), T),
        (1 - cos(1 / T), T**-2), (tan(1 / T), 1 / T), (pi / 2 - atan(T), 1 / T), (1 - tanh(T), exp(-T)),
        (log(cosh(1 / T)), T**-2), (atanh(1 / T), 1 / T), (asin(1 / T), 1 / T), (Max(0, 5 - T), 1 / T),
        ((T + d) ** 2 - T**2 - d**2, T * d), (d * (sqrt(T + 1) - sqrt(T)), d / sqrt(T)), (0, 0), (0, T),
        (log(1 + 1 / T) - 1 / T + T**-2 / 2 - T**-3 / 3, T**-4),
    ],
    "special functions": [
        (factorial(n), n**n), (2**n, factorial(n)), (n * log(n), log(factorial(n))), (binomial(n, 3), n**3),
        (log(factorial(n)) - n * log(n) + n, log(n)), (binomial(2 * n, n), 4**n / sqrt(n)),
        (catalan(n), 4**n), (gamma(T + half) / gamma(T), sqrt(T)), (loggamma(T), T * log(T)),
        (digamma(T), log(T)), (harmonic(n) - log(n) - EulerGamma, 1 / n), (harmonic(n, 2) - pi**2 / 6, 1 / n),
        (harmonic(T), log(T)), (harmonic(n, half), sqrt(n)), (asinh(T) + acosh(T), log(T)), (erf(T), 1),
        (1 - erf(T), exp(-(T**2)) / T), (LambertW(T), log(T)), (zeta(T), 1), (zeta(1 + 1 / T), T),
        (li(T), T / log(T)), (Ei(T), exp(T)), (fibonacci(n), 2**n), (m * harmonic(n), m * log(n)),
        (binomial(n, arms), n**arms), (gamma(1 / T), T), (m * log(factorial(n)), m * n * log(n)),
    ],
    "oscillation": [
        (T * sin(T), T), (T, T * (2 + sin(T))), (T, T + sqrt(T) * cos(T)), (T, floor(T)), (T - floor(T), 1),
        (2 ** ceiling(log(T, 2)), T), (floor(1 / T), T**-2), (frac(T), 1), (Mod(n, 3), 1), (Mod(n, m), m),
        ((-1) ** n * n, n), (R(-1, 2) ** n, 1), (even_rounds, n**2),
        (Piecewise((T**2, T < 10), (T, True)), T), (sign(T - 5), 1), (Heaviside(T - 5) * T, T),
        (T * sin(T * d), T), (T, T + T**2 * Abs(sin(T))), (exp(sin(T)), 1), (d * ceiling(T / d), T + d),
        (n, even_rounds),
    ],
    "sums": [
        (up_to_n(1 / sqrt(k)), sqrt(n)), (sqrt(n), up_to_n(1 / sqrt(k))),
        (up_to_n(1 / sqrt(k)) - 2 * sqrt(n), 1), (up_to_n(1 / k), log(n)), (up_to_n(k**-2), 1),
        (1, up_to_n(k**-2)), (Sum(k**-2, (k, n, oo)), 1 / n), (Sum(1 / k, (k, n, 2 * n)), 1),
        (up_to_n(k), n**2), (up_to_n(2**k), 2**n), (up_to_n(log(k)), n * log(n)),
        (up_to_n(sqrt(log(k) / k)), sqrt(n * log(n))), (Sum(sqrt(log(T) / k), (k, 1, T)), sqrt(T * log(T))),
        (Sum(sqrt(2**k), (k, 1, ceiling(log(T, 2)))), sqrt(T)), (up_to_n(1 / (n - k + 1)), log(n)),
        (up_to_n(Min(1, c / sqrt(k))), sqrt(n)), (up_to_n(sin(k) / k**2), 1), (up_to_n(exp(-c * k)), 1),
        (up_to_n(exp(-sqrt(k))), 1), (Product(1 + 1 / k, (k, 1, n)), n), (up_to_n(sqrt(m / k)), sqrt(m * n)),
        (up_to_n(1 / sqrt(k + m)), sqrt(n + m)), (up_to_n(Min(1, sqrt(m / k))), sqrt(m * n)),
        (up_to_n(sqrt(m * log(1 + k / m) / k)), sqrt(m * n * log(n))), (up_to_n(log(k * n) / k), log(n) ** 2),
        (up_to_n(sqrt(log(k / delta) / k)), sqrt(n * log(n)), delta < 1), (up_to_n(q**k), 1, q < 1),
        (up_to_n(k**-a), n ** (1 - a), a < 1), (up_to_n(1 / (k * log(k)), 2), log(log(n))),
        (up_to_n(harmonic(k)), n * log(n)), (Sum(1 / sqrt(z), (z, 1, n)), sqrt(n)),
        (up_to_n(1 / factorial(k)), 1), (Sum(1 / sqrt(k), (k, 1, n), (arms, 1, m)), m * sqrt(n)),
        (m * Sum(1 / sqrt(k), (k, 1, n / m)), sqrt(m * n), n >= m),
        (Integral(1 / sqrt(y), (y, 0, T)), sqrt(T)), (Integral(exp(-y), (y, T, oo)), 1 / T),
        (Integral(1 / y, (y, 1 / T, 1)), log(T)), (up_to_n(1 / sqrt(k), arms), sqrt(n)),
    ],
    "constants": [
        (T * Integral(exp(-y), (y, 0, oo)), T), (T * Integral(1 / sqrt(y), (y, 0, 1)), T), (T * x, T),
        (T * z, T), (T * Integral(exp(-(x**2)), (x, -oo, oo)), T), (T * Sum(k / 2**k, (k, 1, oo)), T),
        (T / (c - 1), T), (T * Sum((-1) ** k / k, (k, 1, oo)), T),
        (log(T) * Sum(1 / gaps[k], (k, 1, arms)), log(T)), (sqrt(T * log(1 / delta)), sqrt(T)),
        (sqrt(T * log(T / delta)), sqrt(T * log(T))), (T, w * T**2 + T), (T, T * gamma(c)), (T * zeta(3), T),
        (T * sp.Function("f")(c), T), (w * T, w * T**2), (T, T * Sum(k**-2, (k, 1, oo))),
        (T * binomial(arms, 2), T), (T, T * zeta(3)), (T, T * harmonic(arms)), (q**T, 1 / T, q < 1),
        (T, T * log(1 / delta), delta < 1), (T**a, T, a <= 1), (T**a, T / log(T), a < 1),
        (T**a, T**b, a <= b), (T**a * d**a, T * d, a <= 1), (T, T / (1 - q), q < 1),
    ],
    "floats": [
        (0.99**T * T**2, 1), (0.9999999999**T, 1 / T), (T**0.49, sqrt(T)), (math.sqrt(2) * T, T),
        (d * T ** math.log(2), d * T), (d ** (1 / 3) * T ** (2 / 3), d + T), (K, T, T >= 0.5 * K),
    ],
    "several variables": [
        (2**T * d, 2**T * d**2), (T**a * d, T**a * d**2), (T * exp(-T / d), d),
        (d * log(1 + T / d), sqrt(d * T)), (d * log(1 + T / d), d * log(T)),
        (log(1 + T / (c * d)), log(1 + T / d)), (log(T * d), log(T + d)), (Min(T, d), sqrt(T * d)),
        (Abs(T - d), T + d), (d * T, d**2 + T**2), (T**3 * d, d * exp(T)),
        (sqrt(d * T * log(1 + T / d)) + d, sqrt(d * T * log(2 + T / d)) + d), (T * d, 2**T + 2**d),
    ],
    "one-sided bounds": [
        (Max(0, T - d), T), (Max(1, log(T / d)), log(T)), (floor(T / d), T / d), (1 - exp(-T / d), T / d),
        (sqrt(T + d) - sqrt(T), sqrt(d)), (log(T + d) - log(T), d / T), (log(T) - log(d), log(T * d)),
        (sqrt(K * T * log(T / K)), T), (a**T, (a + 1) ** T), (acos(1 - 1 / T), 1 / sqrt(T)),
    ],
    "regimes": [
        (K * log(T), sqrt(K * T) * log(T), T >= K), (K + sqrt(K * T), sqrt(K * T), T >= K),
        (d**2 + sqrt(T), sqrt(T), T >= d**4), (d**2 * log(T), sqrt(T), T >= d**5),
        (log(K * T), log(T), T >= K), (K * log(T), T, T >= K * log(K)),
        (K * log(T), sqrt(K * T), T >= K * log(T) ** 2), (T, K**2, T <= K**2), (T, K, T >= 2 * K, T <= 3 * K),
        (log(T), d, T <= 2**d), (d, log(T), T >= 2**d), (d**5, T, T >= exp(d)), (d * sqrt(T), T, d <= log(T)),
        (T, T - K, T >= 2 * K), (1, log(T / K), T >= 2 * K),
        (sqrt(K * T * log(T / K)), sqrt(K * T * log(T)), T >= K), (log(T), log(T / K), T >= K**2),
        (T, K**2, Eq(T, K**2)), (K + d, T, T >= Max(K, d)), (T, K * d, T <= K + d),
        (K * d, T, T >= K**2, K >= d), (K, T, Or(T >= K, T >= K**2)), (K, T, And(T >= K, K >= 5)),
        (K**2, T, T / K >= K), (n, m, m - n >= 0), (K, T, T >= K / delta**2),
        (log(log(K)), log(log(T)), T**9 >= K), (K, T, T >= K * log(1 / delta), delta < 1),
        (K * log(K * T), sqrt(K * T * log(T)), T >= K * log(K)), (K**2, T, sqrt(T) >= K),
        (T**2, T**3, T >= 100),
    ],
}

FALSE = {
    "exponentials": [
        (3**T, 2**T), (2**T, T**9), (q**T, 1), (T**a, T), (T**a * log(T), T**a), (T**pi, T**3),
        (sinh(T), T**4), (exp(sqrt(log(T))), log(T) ** 9), (log(T) ** log(T), T**9), (exp(exp(T)), T**T),
        (log(T), log(log(T)) ** 5), (T**a, T**7),
    ],
    "cancellation": [
        (sqrt(T + 1) - sqrt(T), 1 / T), (T ** (1 / T) - 1, 1 / T), (sin(1 / T), T**-2), (1, 0), (T, -T),
    ],
    "special functions": [
        (factorial(n), 2**n), (4**n, binomial(2 * n, n)), (binomial(n, 3), n**2), (harmonic(n), 1),
        (harmonic(n, half), 1), (exp(-(T**2)), erfc(T)), (LambertW(T), 1), (fibonacci(n), n**2),
        (m * factorial(n), n**n),
    ],
    "oscillation": [
        (T**2 * (2 + sin(T)), T), (T * sin(T), 1), (1, sin(T) ** 2), (ceiling(1 / T), 1 / T),
        (n * Mod(n, 2), 1), ((-1) ** n * n**2, n), ((-2) ** n, n), (n, n * (1 + (-1) ** n)), (even_rounds, n),
        (n**2, even_rounds), (Piecewise((T, T < 10), (T**2, True)), T), (T * frac(T), 1),
    ],
    "sums": [
        (up_to_n(1 / sqrt(k)), log(n)), (up_to_n(1 / k), 1), (up_to_n(k**-2), 1 / n), (up_to_n(k), n),
        (up_to_n(1 / (k * log(k)), 2), 1), (up_to_n(sqrt(m / k)), sqrt(n)), (Integral(1 / y, (y, 1, T)), 1),
        (up_to_n(sqrt(log(k) / k)), sqrt(n)), (up_to_n(q**k), 1), (up_to_n(sqrt(log(n) / k)), sqrt(n)),
    ],
    "constants": [
        (T * Sum(k**-2, (k, 1, oo)), log(T)), (T**2 * x, T), (T**2 * zeta(3), T), (T**a, sqrt(T), a < 1),
        (T**a, T**7, a > 5, a < 8), (T * log(T) * log(1 / delta), T, delta < R(1, 1000)),
        (T * Sum(1 / gaps[k], (k, 1, arms)), log(T)),
    ],
    "floats": [
        (T ** (0.5 + 1e-10), sqrt(T)), (1.0000000001**T, T), (d * T, d**1.5 + T**1.5),
    ],
    "several variables": [
        (2**T * d**2, 2**T * d), (2**d, T), (T**d, T**5), (d * log(T), d * log(1 + T / d)), (1, (T - d) ** 2),
        (T * log(T), T * d), (sqrt(d * T) + d * log(T), sqrt(d * T)), (n * log(n), n * m),
    ],
    "regimes": [
        (K * log(T), sqrt(K * T), T >= K), (d**2 + sqrt(T), sqrt(T), T >= d**3),
        (d**2 * log(T), sqrt(T), T >= d**4), (K * log(K) ** 2, T, T >= K * log(K)),
        (K * log(T), sqrt(K * T), T >= K * log(T)), (T, K, T <= K**2), (T * log(T), K, T > 2 * K, T < 3 * K),
        (log(T), sqrt(d), T <= 2**d), (T, T - K, T >= K), (T, T - K, T > K), (1, log(T / K), T >= K),
        (T, K, Eq(T, K**2)), (K * d, T, T >= K, K >= d), (n * log(n), m, m >= n),
        (K, T, Or(T >= K, T <= sqrt(K))), (m, n, m <= n * log(n)), (d**2, log(T), T >= 2**d),
        (K * log(K), T, T >= 100 * K / delta**2, delta < 1), (d**7 * log(d), T, T >= d**7),
        (n**2, m, m > n * log(n)), (d * K * log(T), T, T >= d * K, d >= K**2),
    ],
}

# None of these may be proved. Some are false, and the others say nothing.
UNPROVABLE = [
    (Product(1 - c, (k, 1, n)), 1), (Product(x, (k, 1, n)), 1, x < 1), (1, sp.rf(x, n)),
    (sp.sinc(w * T), 1 / T), (sp.acot(w * T), 1 / T),
    (tan(T), 1), (T * Integral(1 / y, (y, 0, 1)), T), (T * Integral(x**-2, (x, -1, 1)), T), (T, x**2 * T),
    (T * Sum(1 / k, (k, 1, oo)), T), (T * Sum(q**k, (k, 1, oo)), T), (T, w * T), (T, T * log(1 / delta)),
    (1 / sin(T), 1), (1 / Mod(T, 1), 1), (T * Product(1 + 1 / k, (k, 1, oo)), T), (oo * T, T),
    (T, T * frac(T)), (T * sp.Limit(1 / y, y, 0), T), (up_to_n(Mod(k, 2)), 1), (1 / (T - d), 1),
    (log(Abs(sin(T))), 1), (sp.Function("f")(T), T), (Integral(1 / (y - 5) ** 2, (y, 1, T)), 1),
    (T ** sin(T), sqrt(T)),
]

# These say nothing, or what they say rests on how a float is read.
EMPTY = [
    (T**2, T, T <= 100), (T, T, T <= 100), (T, K, T >= K + 1, K >= T), (T, T, a < 1, a > 2),
    (T, T, delta <= 1 / T), (sqrt(1 - T), T), (log(-T), T), (I * T, T), (T * log(-c), T),
    (up_to_n(1 / (k - 3)), n), (sqrt(1 - T) * T, 1), (up_to_n(1 / log(k)), n), (math.e**T, exp(T)),
    (exp(T), math.e**T), (T ** (0.1 + 0.2), T**0.3), (T * exp(-((math.sqrt(6) * sqrt(log(T))) ** 2) / 6), 1),
    (n**2, m, n > m, n < m + 1), (T * asin(2), T),
]
# fmt: on


def table(rows, allowed):
    """Every eighth row runs by default."""
    return [
        pytest.param(row, allowed, id=str(row), marks=[pytest.mark.thorough] * bool(index % 8))
        for index, row in enumerate(rows)
    ]


@pytest.mark.parametrize(
    ("row", "allowed"),
    [
        *table([row for rows in TRUE.values() for row in rows], {"proved"}),
        *table([row for rows in FALSE.values() for row in rows], {"refuted"}),
        *table(UNPROVABLE, {"refuted", "inconclusive"}),
        *table(EMPTY, {"inconclusive"}),
    ],
)
def test_verdict(judged, row, allowed):
    assert judged(*row).verdict in allowed

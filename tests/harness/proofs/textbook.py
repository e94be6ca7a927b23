"""Lemmas from the literature on bandits, RL and concentration, and false statements close to them.

Each row is name: (left, right, *hypotheses), and says that left <= right. The labels are model-derived.
"""

import sympy as sp
from sympy import Abs, E, Eq, Max, Min, Ne, Or, Sum, ceiling, cosh, exp, floor, log, pi, sinh, sqrt, tanh
from sympy import Rational as R

x, y, z, w = sp.symbols("x y z w", real=True)
a, b, c, d, p, q, g, T = sp.symbols("a b c d p q g T", positive=True)
n, m, t = sp.symbols("n m t", positive=True, integer=True)
k = sp.Symbol("k", integer=True)


def kl(p, q):
    return p * log(p / q) + (1 - p) * log((1 - p) / (1 - q))


def entropy(p):
    return -p * log(p) - (1 - p) * log(1 - p)


def total(term):
    return Sum(term, (t, 1, n))


TRUE = {
    "log-lower": (x / (1 + x), log(1 + x), x > -1),
    "log-quadratic": (a - a**2 / 2, log(1 + a)),
    "log-cubic": (log(1 + x), x - x**2 / 2 + x**3 / 3, x > -1),
    "log-prod": (x - x**2, log(1 + x), x >= -R(1, 2)),
    "log-chord": (a * log(2), log(1 + a), a <= 1),
    "log-root": (log(1 + a), a / sqrt(1 + a)),
    "log-one-minus": (-log(1 - p), 2 * p, p <= R(3, 4)),
    "log-over-e": (log(a), a / E),
    "log-squared": (log(a) ** 2, 4 * a / E**2, a >= 1),
    "log-power": (log(a), (a**c - 1) / c),
    "log-tangent": (log(a), a / b + log(b) - 1),
    "log-sum": ((a + b) * log((a + b) / (c + d)), a * log(a / c) + b * log(b / d)),
    "log-subadditive": (log(1 + a + b), log(1 + a) + log(1 + b)),
    "log-mean": (sqrt(a * b), (a - b) / (log(a) - log(b)), a > b),
    "x-log-x": (-1 / E, a * log(a)),
    "potential-scaled": (a, c * log(1 + a) / log(1 + c), a <= c),
    "exp-quadratic": (exp(x), 1 + x + x**2, x <= R(179, 100)),
    "exp-chord": (exp(-a), 1 - a / 2, a <= R(159, 100)),
    "exp-pade": (exp(a), (2 + a) / (2 - a), a < 2),
    "exp-plus-square": (exp(x), x + exp(x**2)),
    "exp-convex": (exp(p * x), 1 + p * (exp(x) - 1), p <= 1),
    "exp-saturates": (a / (1 + a), 1 - exp(-a)),
    "exp-min": ((1 - 1 / E) * Min(1, a), 1 - exp(-a)),
    "exp-lipschitz": (Abs(exp(-a) - exp(-b)), Abs(a - b)),
    "exp-moment": (a**2 * exp(-c * a), 4 / (E * c) ** 2),
    "fenchel": (x * a, exp(x) + a * log(a) - a),
    "cosh": (cosh(x), exp(x**2 / 2)),
    "cosh-lower": (1 + x**2 / 2, cosh(x)),
    "sinh": (a, sinh(a)),
    "tanh": (tanh(a), Min(a, 1)),
    "tanh-lower": (a - a**3 / 3, tanh(a)),
    "soft-max": (log(exp(x) + exp(y)), Max(x, y) + log(2)),
    "sigmoid-slope": (exp(x) / (1 + exp(x)) ** 2, R(1, 4)),
    "hoeffding-lemma": (log(1 - p + p * exp(x)) - p * x, x**2 / 8, p < 1),
    "chernoff-upper": (a**2 / 3, (1 + a) * log(1 + a) - a, a <= 1),
    "chernoff-lower": (exp(-d) / (1 - d) ** (1 - d), exp(-(d**2) / 2), d < 1),
    "chi-square-mgf": (-a - log(1 - 2 * a) / 2, a**2 / (1 - 2 * a), a < R(1, 2)),
    "sub-gamma": (a**2 / (2 * (1 + a)), 1 + a - sqrt(1 + 2 * a)),
    "pinsker": (2 * (p - q) ** 2, kl(p, q), p < 1, q < 1),
    "pinsker-root": (Abs(p - q), sqrt(kl(p, q) / 2), p < 1, q < 1),
    "kl-positive": (0, kl(p, q), p < 1, q < 1),
    "kl-refined": ((p - q) ** 2 / (2 * Max(p, q)), kl(p, q), p < 1, q < 1),
    "kl-delta": (log(1 / (R(12, 5) * d)), kl(d, 1 - d), d < 1),
    "kl-monotone": (kl(p, q), kl(p, g), p <= q, q <= g, g < 1),
    "kl-hellinger": ((sqrt(p) - sqrt(q)) ** 2, kl(p, q), p < 1, q < 1),
    "kl-symmetric": (kl(R(1, 2) - a, R(1, 2) + a), 16 * a**2, a <= R(1, 4)),
    "bretagnolle-huber": (exp(-kl(p, q)) / 2, p + 1 - q, p < 1, q < 1),
    "entropy": (entropy(p), log(2), p < 1),
    "entropy-root": (entropy(p), 2 * sqrt(p * (1 - p)), p < 1),
    "cauchy-schwarz": (x * y + z * w, sqrt(x**2 + z**2) * sqrt(y**2 + w**2)),
    "three-squares": ((x + y + z) ** 2, 3 * (x**2 + y**2 + z**2)),
    "am-gm-three": ((a * b * c) ** R(1, 3), (a + b + c) / 3),
    "am-gm-weighted": (a**p * b ** (1 - p), p * a + (1 - p) * b, p < 1),
    "mediant": ((a + b) / (c + d), Max(a / c, b / d)),
    "root-difference": (Abs(sqrt(a) - sqrt(b)), sqrt(Abs(a - b))),
    "root-step": (a / sqrt(a + b), 2 * (sqrt(a + b) - sqrt(b))),
    "self-bounding": (c, 2 * b + a**2, c <= a * sqrt(c) + b),
    "explore-commit": (Min(T * d, c / d**2), c ** R(1, 3) * T ** R(2, 3)),
    "clip": (Abs(Min(1, Max(0, x)) - p), Abs(x - p), p <= 1),
    "simplex": (a * b, R(1, 4), Eq(a + b, 1)),
    "outside": (Abs(x), x**2, Or(x <= -1, x >= 1)),
    "distinct-integers": (1, (n - m) ** 2, Ne(n, m)),
    "ceiling": (ceiling(a), 2 * a, a >= R(1, 2)),
    "floor": (a / 2, floor(a), a >= 1),
    "phases": (2 ** ceiling(log(a) / log(2)), 2 * a, a >= 1),
    "invert-log": (c, 2 * a * log(a) + 2 * b, c <= a * log(c) + b),
    "effective-horizon": (g ** (log(1 / d) / (1 - g)), d, g < 1, d < 1),
    "miss-all": ((1 - p) ** n, exp(-n * p), p <= 1),
    "miss-all-rational": ((1 - p) ** n, 1 / (1 + n * p), p <= 1),
    "compound": ((1 + 1 / n) ** n, E),
    "compound-above": (E, (1 + 1 / n) ** (n + 1)),
    "quarter": (R(1, 4), (1 - 1 / n) ** n, n >= 2),
    "bernoulli-concave": ((1 + a) ** p, 1 + p * a, p <= 1),
    "power-subadditive": ((a + b) ** p, a**p + b**p, p <= 1),
    "square-vs-power": (n**2, 2**n, n >= 4),
    "stirling": ((n / E) ** n, sp.factorial(n)),
    "sum-root": (total(1 / sqrt(t)), 2 * sqrt(n) - 1),
    "sum-radii": (total(sqrt(log(n) / t)), 2 * sqrt(n * log(n))),
    "harmonic": (total(1 / t), 1 + log(n)),
    "sum-squares": (total(1 / t**2), 2),
    "basel": (total(1 / t**2), pi**2 / 6),
    "sum-three-halves": (total(t ** -R(3, 2)), 3),
    "sum-tail": (Sum(1 / t**2, (t, m + 1, n)), 1 / m, n > m),
    "sum-roots": (total(sqrt(t)), R(2, 3) * (n + 1) ** R(3, 2)),
    "sum-logs": (n * log(n) - n, total(log(t))),
    "sum-power": (total(t**-p), n ** (1 - p) / (1 - p), p < 1),
    "sum-exp": (total(exp(-a * t)), 1 / a),
    "sum-discounted": (total(t * g**t), g / (1 - g) ** 2, g < 1),
    "sum-ridge": (total(1 / (a + t)), log(1 + n / a)),
    "sum-doubling": (Sum(2**k, (k, 0, n)), 2 ** (n + 1)),
}
FALSE = {
    "log-prod": (x - x**2, log(1 + x), x >= -R(7, 10)),
    "log-quadratic": (x - x**2 / 2, log(1 + x), x > -1),
    "log-one-minus": (-log(1 - p), 2 * p, p <= R(4, 5)),
    "log-over-e": (log(a), a / R(2719, 1000)),
    "log-vs-small-power": (log(a), 30 * a ** R(1, 100)),
    "potential": (Min(1, a), R(144, 100) * log(1 + a)),
    "exp-e-minus-2": (exp(x), 1 + x + R(718, 1000) * x**2, x <= 1),
    "cosh": (cosh(x), exp(R(499, 1000) * x**2)),
    "tanh": (tanh(x), x),
    "hoeffding-lemma": (log(1 - p + p * exp(x)) - p * x, x**2 / R(801, 100), p < 1),
    "chernoff-upper": (a**2 / 3, (1 + a) * log(1 + a) - a, a <= 2),
    "pinsker": (R(2001, 1000) * (p - q) ** 2, kl(p, q), p < 1, q < 1),
    "kl-half": (kl(R(1, 2), R(1, 2) + a), 4 * a**2, a <= R(45, 100)),
    "kl-symmetric": (kl(p, q), kl(q, p), p < q, q < 1),
    "three-squares": ((x + y + z) ** 2, R(2999, 1000) * (x**2 + y**2 + z**2)),
    "self-bounding": (c, b + a**2, c <= a * sqrt(c) + b),
    "simplex": (a * b, R(2499, 10000), Eq(a + b, 1)),
    "ceiling": (ceiling(a), 2 * a, a >= R(49, 100)),
    "across-a-pole": (1 / (1 - x), 1 + 2 * Abs(x), x <= 2),
    "across-a-gap": (0, x + 1 / x - 2, Ne(x, 0)),
    "miss-all": ((1 - p) ** n, exp(-n * p)),
    "bernoulli": (1 + n * x, (1 + x) ** n, x >= -4),
    "compound": (R(367, 1000), (1 - 1 / n) ** n, n >= 100),
    "square-vs-power": (n**2, 2**n),
    "harmonic-at-one": (total(1 / t), 2 * log(n) + R(9, 10)),
    "harmonic-bounded": (total(1 / t), 30),
    "harmonic-lower": (log(n) + R(5773, 10000), total(1 / t)),
    "basel": (total(1 / t**2), R(16449, 10000)),
    "sum-with-n": (total(sqrt(n / t)), R(19, 10) * n),
    "geometric": (total(g**t), g / (1 - g), Ne(g, 1)),
}

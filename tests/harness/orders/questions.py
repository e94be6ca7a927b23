"""What theorists ask of a bound, after Lattimore and Szepesvari's Bandit Algorithms and papers in its style.

The answers are model-derived, by the usual calculations.
"""

# ruff: noqa: SIM300, E501

import sympy as sp
from sympy import Max, Min, Sum, ceiling, exp, log, oo, sqrt
from sympy import Rational as R

T, K, d, H, S, A, n = sp.symbols("T K d H S A n", positive=True, integer=True)
t, m = sp.symbols("t m", positive=True, integer=True)
eta, delta, gap, lam, a, b, c, x, y, D, G, v = sp.symbols(
    "eta delta Delta lambda a b c x y D G v", positive=True
)
u, s = sp.symbols("u s", real=True)
i = sp.Symbol("i", nonnegative=True, integer=True)
w = sp.Symbol("w", nonnegative=True)
r = sp.IndexedBase("r", positive=True)


def to_T(term, first=1):
    return Sum(term, (t, first, T))


# fmt: off
# f, its order, the symbols that grow, and hypotheses.
ORDERS = {
    "radii": (to_T(sqrt(log(T) / t)), sqrt(T * log(T)), [T], []),
    "anytime radii": (to_T(sqrt(2 * log(t) / t)), sqrt(T * log(T)), [T], []),
    "ucb": (8 * sqrt(T * K * log(T)) + 3 * K, sqrt(T * K * log(T)) + K, [T, K], []),
    "ucb, more rounds than arms": (8 * sqrt(T * K * log(T)) + 3 * K, sqrt(T * K * log(T)), [T, K], [T >= K]),
    "gaps": (16 * log(T) / gap + 3 * gap, log(T), [T], []),
    "explore then commit": (K * ceiling((T / K) ** R(2, 3)) + T * sqrt(log(T) / (T / K) ** R(2, 3)),
                            K ** R(1, 3) * T ** R(2, 3) * sqrt(log(T)), [T, K], [T >= K]),
    "epsilon-greedy": (to_T((K * log(t) / t) ** R(1, 3)), T ** R(2, 3) * (K * log(T)) ** R(1, 3), [T, K], []),
    "clipped radii": (to_T(Min(1, sqrt(K / t))), sqrt(K * T), [T, K], [T >= K]),
    "decaying exploration": (to_T(Min(1, K / t)), K * log(1 + T / K), [T, K], [T >= K]),
    "linucb": (sqrt(8 * d * T * log(1 + T / d)) * (1 + sqrt(d * log(1 + T / d) + 2 * log(1 / delta))),
               d * sqrt(T) * log(T), [T, d], [T >= d**2, delta < 1]),
    "ucbvi": (20 * H * sqrt(S * A * T) * log(5 * S * A * H * T / delta) + 250 * H**2 * S**2 * A * log(T) ** 2,
              H * sqrt(S * A * T) * log(T) + H**2 * S**2 * A * log(T) ** 2, [T, H, S, A], [T >= H * S * A]),
    "doubling": (Sum(sqrt(K * 2**i), (i, 0, ceiling(log(T, 2)))), sqrt(K * T), [T, K], []),
    "shifted harmonic": (to_T(1 / (t + K)), log(T), [T, K], [T >= K**2]),
    "step sizes": (to_T((H + 1) / (H + t)), H * log(1 + T / H), [T, H], []),
    "union bound": (to_T(K / t**2), K, [T, K], []),
    "tail": (Sum(t ** R(-3, 2), (t, T, oo)), 1 / sqrt(T), [T], []),
    "subsets": (log(sp.binomial(2 * n, n)), n, [n], []),
    "bernstein": (to_T(sqrt(d * log(T) / t) + d * log(T) / t), sqrt(d * T * log(T)) + d * log(T) ** 2, [T, d], []),
    "mixed term": (d**2 + d * sqrt(T) + T, d**2 + T, [T, d], []),
    "effective horizon": (Sum((1 - 1 / H) ** i, (i, 0, T)), H, [T, H], [T >= H]),
}

# f, its parameter, the best choice, the least value, and hypotheses.
MINIMA = {
    "exp3": (log(K) / eta + eta * T * K, eta, sqrt(log(K) / (T * K)), 2 * sqrt(T * K * log(K)), [K >= 2]),
    "hedge": (log(K) / eta + eta * T / 8, eta, sqrt(8 * log(K) / T), sqrt(T * log(K) / 2), [K >= 2]),
    "gradient descent": (D**2 / (2 * eta) + eta * G**2 * T / 2, eta, D / (G * sqrt(T)), D * G * sqrt(T), []),
    "chernoff": (lam**2 * v / 2 - lam * x, lam, x / v, -(x**2) / (2 * v), []),
    "chernoff's exponential": (exp(lam**2 * n / 8 - lam * x), lam, 4 * x / n, exp(-2 * x**2 / n), []),
    "poisson": (v * (exp(lam) - 1 - lam) - lam * x, lam, log(1 + x / v), x - (v + x) * log(1 + x / v), []),
    "explore then commit": (K * x + T / sqrt(x), x, (T / (2 * K)) ** R(2, 3), 3 * (K * T**2 / 4) ** R(1, 3), []),
    "lipschitz": (T * x + sqrt(T / x**d), x, (d / (2 * sqrt(T))) ** (2 / (d + 2)), None, []),
    "small gaps": (T * gap + 16 * K * log(T) / gap, gap, 4 * sqrt(K * log(T) / T), 8 * sqrt(K * T * log(T)), [T >= 2]),
    "capped rate": (a / eta + b * eta, eta, Min(1, sqrt(a / b)), None, [eta <= 1]),
    "commit time": (w * gap + T * gap * exp(-w * gap**2 / 4), w, Max(0, 4 * log(T * gap**2 / 4) / gap**2), None, []),
    "window": (x * D + T / sqrt(x), x, (T / (2 * D)) ** R(2, 3), 3 * (D * T**2 / 4) ** R(1, 3), []),
    "bias and variance": (x**4 + 1 / (n * x), x, (4 * n) ** R(-1, 5), 5 * (4 * n) ** R(-4, 5), []),
    "maximal inequality": ((log(n) + lam**2 * v / 2) / lam, lam, sqrt(2 * log(n) / v), sqrt(2 * v * log(n)), [n >= 2]),
    "sub-gamma": (lam * v / (2 * (1 - c * lam)) + x / lam, lam, 1 / (c + sqrt(v / (2 * x))), sqrt(2 * v * x) + c * x,
                  [c * lam < 1]),
    "young": (x**3 / 3 - x * y, x, sqrt(y), -2 * y ** R(3, 2) / 3, []),
    "entropy": (x * log(x) - x * u, x, exp(u - 1), -exp(u - 1), []),
    "balance": (Max(a / eta, b * eta), eta, sqrt(a / b), sqrt(a * b), []),
    "allocation": (a / x + b / (1 - x), x, sqrt(a) / (sqrt(a) + sqrt(b)), (sqrt(a) + sqrt(b)) ** 2, [x < 1]),
    "adaptive": (D / eta + eta * to_T(r[t] ** 2), eta, sqrt(D / to_T(r[t] ** 2)), 2 * sqrt(D * to_T(r[t] ** 2)), []),
}

# Left, right, the least constant, and hypotheses.
CONSTANTS = {
    "roots": (to_T(1 / sqrt(t)), sqrt(T), 2, []),
    "harmonic": (to_T(1 / t), 1 + log(T), 1, []),
    "harmonic, bare": (to_T(1 / t), log(T), 3 / (2 * log(2)), [T >= 2]),
    "squares": (to_T(1 / t**2), 1, sp.pi**2 / 6, []),
    "potential": (x, log(1 + x), 1 / log(2), [x <= 1]),
    "clipped potential": (Min(1, x), log(1 + x), 1 / log(2), []),
    "square of a sum": ((a + b) ** 2, a**2 + b**2, 2, []),
    "square of three": ((a + b + c) ** 2, a**2 + b**2 + c**2, 3, []),
    "sum of roots": (sqrt(a) + sqrt(b), sqrt(a + b), sqrt(2), []),
    "am-gm": (sqrt(a * b), a + b, R(1, 2), []),
    "logarithm": (log(x), sqrt(x), 2 / sp.E, []),
    "second order": (exp(u) - 1 - u, u**2, sp.E - 2, [u <= 1]),
    "peak": (x * exp(-(x**2)), 1, 1 / sqrt(2 * sp.E), []),
    "variance": (x * (1 - x), 1, R(1, 4), [x <= 1]),
    "hoeffding": (log(sp.cosh(u)), u**2, R(1, 2), []),
    "absorbed": (sqrt(K * T) + K, sqrt(K * T), 2, [T >= K]),
    "log of a double": (log(2 * T), log(T), 2, [T >= 2]),
    "adagrad": (to_T(r[t] / sqrt(Sum(r[m], (m, 1, t)))), sqrt(to_T(r[t])), 2, []),
    "cauchy-schwarz": (to_T(r[t]) ** 2, T * to_T(r[t] ** 2), 1, []),
    "log below a line": (-log(1 - x), x, 2 * log(2), [x <= R(1, 2)]),
}
# fmt: on

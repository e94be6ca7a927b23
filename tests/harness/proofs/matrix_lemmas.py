"""True steps about matrices, of the kinds that texts on bandits, RL and linear algebra use. Model-labelled.

Each row is a comparison and its hypotheses.
"""

import sympy as sp
from sympy import Eq, Q, Sum, det, log, sqrt, trace

from verify import at_least, at_most, equal, for_all, greater_than, less_than

d, n = sp.symbols("d n", positive=True, integer=True)
i, j, t = sp.symbols("i j t", nonnegative=True, integer=True)
lam, L, beta, gamma = sp.symbols("lambda L beta gamma", positive=True)
V, W, A, B, P = (sp.MatrixSymbol(name, d, d) for name in "VWABP")
x, y, theta, guess, r, v = (sp.MatrixSymbol(name, d, 1) for name in ("x", "y", "theta", "guess", "r", "v"))
X, noise = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("eta", n, 1)
eye = sp.Identity(d)
ridge, updated = lam * eye + X.T * X, V + x * x.T
definite, both_definite = [Q.positive_definite(V)], [Q.positive_definite(V), Q.positive_definite(W)]
short_rows = for_all((X * X.T)[t, t] <= L**2, (t, 0, n - 1))


def inner(a, b, m=eye):
    return trace(a.T * m * b)


def square(a, m=eye):
    return inner(a, a, m)


def norm(a, m=eye):
    return sqrt(square(a, m))


TRUE = {
    "sherman-morrison": (
        equal(updated.inv(), V.inv() - V.inv() * x * x.T * V.inv() / (1 + square(x, V.inv()))),
        definite,
    ),
    "width-after-an-update": (
        equal(square(x, updated.inv()), square(x, V.inv()) / (1 + square(x, V.inv()))),
        definite,
    ),
    "leverage": (less_than(square(x, updated.inv()), 1), definite),
    "widths-shrink": (at_most(norm(y, updated.inv()), norm(y, V.inv())), definite),
    "widths-shrink-by-a-batch": (at_most(square(y, (V + X.T * X).inv()), square(y, V.inv())), definite),
    "ridge-width": (at_most(square(x, ridge.inv()), square(x) / lam), []),
    "ridge-error": (
        equal(
            ridge.inv() * X.T * (X * theta + noise) - theta,
            ridge.inv() * X.T * noise - lam * ridge.inv() * theta,
        ),
        [],
    ),
    "ridge-bias": (at_most(lam * norm(theta, ridge.inv()), sqrt(lam) * norm(theta)), []),
    "push-through": (equal(ridge.inv() * X.T, X.T * (lam * sp.Identity(n) + X * X.T).inv()), []),
    "effective-dimension": (at_most(trace(X * ridge.inv() * X.T), d), []),
    "confidence-ellipsoid": (
        at_most(abs(inner(x, guess - theta)), beta * norm(x, V.inv())),
        [*definite, norm(guess - theta, V) <= beta],
    ),
    "triangle": (at_most(norm(x + y, V), norm(x, V) + norm(y, V)), definite),
    "young": (at_most(inner(x, y), square(x, V) / 2 + square(y, V.inv()) / 2), definite),
    "potential-step": (
        at_most(sp.Min(1, square(x, V.inv())), 2 * (log(det(updated)) - log(det(V)))),
        definite,
    ),
    "determinants-grow": (at_least(det(V + X.T * X), det(V)), definite),
    "ridge-determinant": (at_least(det(ridge), lam**d), []),
    "determinant-and-trace": (at_most(det(ridge), (lam + n * L**2 / d) ** d), [short_rows]),
    "rare-switching": (
        at_most(square(x, V + W), square(x, V) * det(V + W) / det(V)),
        both_definite,
    ),
    "sylvester": (equal(det(eye + X.T * X), det(sp.Identity(n) + X * X.T)), []),
    "trace-of-a-product": (at_most(trace(V * W), trace(V) * trace(W)), both_definite),
    "gaussian-divergence": (at_least(trace(W.inv() * V) - d + log(det(W) / det(V)), 0), both_definite),
    "resolvent": (equal(A.inv() - B.inv(), A.inv() * (B - A) * B.inv()), []),
    "policy-value": (equal(v, (eye - gamma * P).inv() * r), [Eq(v, r + gamma * P * v)]),
    "frobenius": (equal(trace(X.T * X), Sum(X[t, i] ** 2, (i, 0, d - 1), (t, 0, n - 1))), []),
    "one-norm": (at_most(Sum(abs(x[i, 0]), (i, 0, d - 1)), sqrt(d) * norm(x)), []),
}

Y, target = sp.MatrixSymbol("Y", n, d), sp.MatrixSymbol("z", n, 1)
estimate, hat = ridge.inv() * X.T * target, X * (X.T * X).inv() * X.T
MORE = {
    "ridge-is-optimal": (
        at_most(
            trace((X * estimate - target).T * (X * estimate - target)) + lam * square(estimate),
            trace((X * theta - target).T * (X * theta - target)) + lam * square(theta),
        ),
        [],
    ),
    "normal-equations": (equal(X.T * (target - hat * target), sp.ZeroMatrix(d, 1)), []),
    "projection": (equal(hat * hat, hat), []),
    "projection-shrinks": (at_most(trace(target.T * hat * target), trace(target.T * target)), []),
    "rank-of-a-projection": (equal(trace(hat), d), []),
    "completing-the-square": (
        equal(inner(x, y) - square(x, V) / 2, square(y, V.inv()) / 2 - square(x - V.inv() * y, V) / 2),
        definite,
    ),
    "optimistic-parameter": (equal(square(beta * V.inv() * x, V), beta**2 * square(x, V.inv())), definite),
    "instant-regret": (
        at_most(inner(x, guess - theta), 2 * beta * norm(x, V.inv())),
        [*definite, norm(guess - v, V) <= beta, norm(v - theta, V) <= beta],
    ),
    "ridge-deviation": (
        at_most(
            norm(ridge.inv() * (X.T * noise - lam * theta), ridge),
            norm(X.T * noise, ridge.inv()) + sqrt(lam) * norm(theta),
        ),
        [],
    ),
    "named-design": (at_most(square(x, V.inv()), L**2 / lam), [Eq(V, ridge), square(x) <= L**2]),
    "named-update": (equal(det(W) / det(V), 1 + square(x, V.inv())), [*definite, Eq(W, updated)]),
    "order-of-inverses": (
        at_most(square(x, W.inv()), square(x, V.inv())),
        [*definite, Q.positive_definite(W - V)],
    ),
    "least-eigenvalue": (at_least(square(x, V), lam * square(x)), [Q.positive_definite(V - lam * eye)]),
    "two-updates": (at_least(det(V + x * x.T + y * y.T), det(updated)), definite),
    "weighted-update": (equal(det(V + beta * x * x.T), det(V) * (1 + beta * square(x, V.inv()))), definite),
    "woodbury": (
        equal(
            (V + X.T * X).inv(),
            V.inv() - V.inv() * X.T * (sp.Identity(n) + X * V.inv() * X.T).inv() * X * V.inv(),
        ),
        definite,
    ),
    "information-gain": (at_most(log(det(eye + X.T * X / lam)), trace(X.T * X) / lam), []),
    "log-determinant": (at_most(log(det(V)), d * log(trace(V) / d)), definite),
    "harmonic-mean": (at_least(trace(V) * trace(V.inv()), d**2), definite),
    "frobenius-bounds-the-operator": (at_most(square(A * x), trace(A.T * A) * square(x)), []),
    "frobenius-cauchy-schwarz": (at_most(trace(X.T * Y) ** 2, trace(X.T * X) * trace(Y.T * Y)), []),
    "covariances": (at_most(V[i, j] ** 2, V[i, i] * V[j, j]), definite),
    "diagonal": (greater_than(V[0, 0], 0), definite),
    "hoelder": (
        at_most(inner(x, y), L * Sum(abs(x[i, 0]), (i, 0, d - 1))),
        [for_all(abs(y[i, 0]) <= L, (i, 0, d - 1))],
    ),
    "simulation-lemma": (
        equal(
            (eye - gamma * A).inv() * r - (eye - gamma * P).inv() * r,
            gamma * (eye - gamma * A).inv() * (A - P) * (eye - gamma * P).inv() * r,
        ),
        [],
    ),
}

k, growth = sp.Symbol("k", positive=True, integer=True), 1 + n * L**2 / (d * lam)
five, column = sp.MatrixSymbol("F", 5, 5), sp.MatrixSymbol("f", 5, 1)
FORMS = {
    "ratio-of-determinants": (at_most(log(det(ridge) / lam**d), d * log(growth)), [short_rows]),
    "two-norm": (at_most(norm(x), Sum(abs(x[k - 1, 0]), (k, 1, d))), []),
    "root": (equal(square(V ** sp.Rational(-1, 2) * x), square(x, V.inv())), definite),
    "fixed-size": (at_least(det(five + column * column.T), det(five)), [Q.positive_definite(five)]),
    "not-zero": (greater_than(square(x, V), 0), [*definite, sp.Ne(x, sp.ZeroMatrix(d, 1))]),
    "width": (at_least(square(x, V.inv()), square(x) / trace(V)), definite),
}

"""Steps of textbook proofs at any size, each with a false twin. The labels are model-derived.

They were written before the searches that they test. A comment gives a counterexample to each false one.
"""

from typing import NamedTuple

import sympy as sp
from sympy import Abs, Eq, Max, Min, Product, Sum, det, exp, log, sqrt, trace
from sympy import Rational as R

from verify import at_least, at_most, equal
from verify.claims.indexed import for_all, max_over

n, K, H, S, A, d = sp.symbols("n K H S A d", positive=True, integer=True)
t, i, j, s, u, a, h = sp.symbols("t i j s u a h", positive=True, integer=True)
gamma, eps, c, lam = sp.symbols("gamma epsilon c lambda", positive=True)
x, y, v, w, Q, Qhat, value = (
    sp.IndexedBase(name, real=True) for name in ("x", "y", "v", "w", "Q", "Qhat", "value")
)
z, p, q, r, P, Phat, mu = (
    sp.IndexedBase(name, nonnegative=True) for name in ("z", "p", "q", "r", "P", "Phat", "mu")
)
f, g, eta = (sp.IndexedBase(name, positive=True) for name in ("f", "g", "eta"))
arm, policy = (sp.IndexedBase(name, positive=True, integer=True) for name in ("arm", "policy"))
U, V, W = (sp.MatrixSymbol(name, d, d) for name in "UVW")
X, phi = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("phi", d, 1)
ROUNDS, OUTCOMES, STATES, ACTIONS = (t, 1, n), (i, 1, n), (s, 1, S), (a, 1, A)


class Step(NamedTuple):
    family: str
    is_true: bool
    comparison: object
    hypotheses: tuple


STEPS = {}


def twins(family, name, true, false, *shared, only_true=(), only_false=()):
    STEPS[f"true.{name}"] = Step(family, True, true, (*shared, *only_true))
    STEPS[f"false.{name}"] = Step(family, False, true if false is None else false, (*shared, *only_false))


def total(term):
    return Sum(term, ROUNDS)


def mean(term, chances=p):
    return Sum(chances[i] * term, OUTCOMES)


def chance(event):
    return mean(sp.Piecewise((1, event), (0, True)))


def norm(term):
    return max_over(Abs(term), STATES)


def after(values, kernel=P):
    return Sum(kernel[s, u] * values[u], (u, 1, S))


def backup(values):
    return max_over(r[s, a] + gamma * Sum(P[s, a, u] * values, (u, 1, S)), ACTIONS)


def stochastic(kernel):
    return for_all(Eq(Sum(kernel[s, u], (u, 1, S)), 1), STATES)


def width(matrix):
    return trace(phi.T * matrix.inv() * phi)


def sums():
    def pair(*parts, **more):
        twins("sums", *parts, **more)

    # x = y = (1).
    lengths = sqrt(total(x[t] ** 2)) + sqrt(total(y[t] ** 2))
    squares = total((x[t] + y[t]) ** 2)
    pair("minkowski", at_most(sqrt(squares), lengths), at_most(squares, total(x[t] ** 2) + total(y[t] ** 2)))

    # z = (1) gives 1 > log 2.
    potential, before = log(1 + total(z[t])), 1 + Sum(z[j], (j, 1, t - 1))
    now = total(z[t] / (1 + Sum(z[j], (j, 1, t))))
    pair("potential", at_most(now, potential), at_most(total(z[t] / before), potential))

    # z = (1) gives 1 > 1.44 log 2.
    clipped = total(Min(1, z[t] / before))
    pair("clipped-potential", at_most(clipped, 2 * potential), at_most(clipped, R(144, 100) * potential))

    # x = y = (0, 1) gives 0 and 1.
    parts, ends = total(x[t] * (y[t + 1] - y[t])), x[n + 1] * y[n + 1] - x[1] * y[1]
    by_parts = [equal(parts, ends - total(factor * (x[t + 1] - x[t]))) for factor in (y[t + 1], y[t])]
    pair("abel", *by_parts)

    # The squared norm of the matrix of running means passes 2.4 below n = 100.
    means = total((Sum(z[j], (j, 1, t)) / t) ** 2)
    pair("hardy", at_most(means, 4 * total(z[t] ** 2)), at_most(means, R(12, 5) * total(z[t] ** 2)))

    # z = (4, 4, 4) gives -11 > -27.
    survival = at_most(1 - total(z[t]), Product(1 - z[t], ROUNDS))
    pair("weierstrass", survival, None, only_true=[for_all(z[t] <= 1, ROUNDS)])

    # x = (0, 1) gives 1 and 1/2.
    updates = [for_all(Eq(y[t + 1], y[t] + (x[t + 1] - y[t]) / k), (t, 1, n - 1)) for k in (t + 1, t)]
    average = equal(y[n], total(x[t]) / n)
    pair("running-mean", average, None, Eq(y[1], x[1]), only_true=updates[:1], only_false=updates[1:])

    # With equality, (n + 1) z[n + 1] / c = 1 - (H(n + 1) - 1) / n, which passes 0.9 at n = 31.
    descent = for_all(z[t + 1] <= (1 - 2 / (t + 1)) * z[t] + c / (t + 1) ** 2, ROUNDS)
    pair("sgd-rate", at_most(z[n + 1], c / (n + 1)), at_most(z[n + 1], R(9, 10) * c / (n + 1)), descent)

    # Five different arms give 5 > 2 sqrt(5).
    radii = total(1 / sqrt(Sum(sp.KroneckerDelta(arm[j], arm[t]), (j, 1, t))))
    among = for_all(arm[t] <= K, ROUNDS)
    pair("visit-counts", at_most(radii, 2 * sqrt(K * n)), at_most(radii, 2 * sqrt(n)), among)

    # eta = (1, 1/2), c = 1 and z = (1, 1, 0) give 2 > 1.
    drift = total((z[t] - z[t + 1]) / eta[t])
    falling, bounded = for_all(eta[t + 1] <= eta[t], (t, 1, n - 1)), for_all(z[t] <= c, (t, 1, n + 1))
    pair("falling-steps", at_most(drift, c / eta[n]), at_most(drift, c / eta[1]), falling, bounded)


def expectations():
    def pair(*parts, **more):
        twins("expectations", *parts, **more)

    law, other_law, unit = Eq(mean(1), 1), Eq(mean(1, q), 1), for_all(z[i] <= 1, OUTCOMES)
    laws = Eq(mean(1, f), 1), Eq(mean(1, g), 1)
    divergence = mean(log(f[i] / g[i]), f)

    # x = (1/2) and epsilon = 1/2 give 1 > 1/2.
    tail, moment = chance(Abs(x[i]) >= eps), mean(x[i] ** 2)
    pair("chebyshev", at_most(tail, moment / eps**2), at_most(tail, moment / eps), law)

    # A fair coin has the variance 1/4.
    variance = mean(z[i] ** 2) - mean(z[i]) ** 2
    pair("popoviciu", at_most(variance, R(1, 4)), at_most(variance, R(249, 1000)), law, unit)

    # f = (1) and g = (2).
    pair("gibbs", at_least(divergence, 0), None, laws[0], only_true=laws[1:], only_false=[mean(1, g) >= 1])

    # Two coins that are nearly fair.
    distance = Sum(Abs(f[i] - g[i]), OUTCOMES) ** 2
    pair("pinsker", at_most(distance, 2 * divergence), at_most(distance, R(199, 100) * divergence), *laws)

    # The uniform law on 55 outcomes.
    entropy = -mean(log(f[i]), f)
    pair("entropy", at_most(entropy, log(n)), at_most(entropy, 4), laws[0])

    # p = (1, 0), q = (0, 1) and x = (1, -1) give 2 > 1.
    shift = at_most(mean(x[i]) - mean(x[i], q), Sum(Abs(p[i] - q[i]), OUTCOMES) / 2)
    signs = for_all(x[i] >= 0, OUTCOMES), for_all(x[i] >= -1, OUTCOMES)
    below_one = for_all(x[i] <= 1, OUTCOMES)
    pair("change-of-law", shift, None, law, other_law, below_one, only_true=signs[:1], only_false=signs[1:])

    # z = (1, 1) gives 2 > sqrt(2).
    estimates = Sum(f[j] * (z[j] * sp.KroneckerDelta(i, j) / f[j]) ** 2, (j, 1, n))
    second = mean(estimates, f)
    pair("importance-weights", at_most(second, n), at_most(second, sqrt(n)), laws[0], unit)

    # Equal terms give log n.
    excess = log(Sum(exp(x[i]), OUTCOMES)) - max_over(x[i], OUTCOMES)
    pair("log-sum-exp", at_most(excess, log(n)), at_most(excess, log(n) / 2 + 2))

    # Two events that exclude each other.
    union, first, second = chance((x[i] > 0) | (y[i] > 0)), chance(x[i] > 0), chance(y[i] > 0)
    pair("union", at_most(union, first + second), at_most(union, Max(first, second)), law)

    # A fair coin and a small lambda.
    cumulant = log(mean(exp(lam * z[i]))) - lam * mean(z[i])
    pair("hoeffding", at_most(cumulant, lam**2 / 8), at_most(cumulant, lam**2 / R(81, 10)), law, unit)


def operators():
    def pair(*parts, **more):
        twins("operators", *parts, **more)

    rows = for_all(Eq(Sum(P[s, a, u], (u, 1, S)), 1), STATES, ACTIONS)

    # x = (1, 0) and y = (1, 2) give 1 > 0.
    moved, difference = Abs(max_over(x[a], ACTIONS) - max_over(y[a], ACTIONS)), x[a] - y[a]
    bounds = max_over(Abs(difference), ACTIONS), Abs(max_over(difference, ACTIONS))
    pair("two-maxima", *(at_most(moved, bound) for bound in bounds))

    # P = ((1, 1), (0, 0)), v = (1, 1) and w = 0 give 2 > 1.
    expansion = at_most(norm(after(v) - after(w)), norm(v[s] - w[s]))
    columns = for_all(Eq(Sum(P[s, u], STATES), 1), (u, 1, S))
    pair("no-expansion", expansion, None, only_true=[stochastic(P)], only_false=[columns])

    # One state, one action, r = 0 and w = 1 give 1 > gamma.
    error, residual = norm(w[s] - v[s]), norm(w[s] - backup(w[u])) / (1 - gamma)
    optimal = for_all(Eq(v[s], backup(v[u])), STATES)
    pair("residual", at_most(error, residual), at_most(error, gamma * residual), rows, gamma < 1, optimal)

    # A state that pays 1 leaks e a step to one that pays 0: the loss is about e gamma / (1 - gamma)^2.
    model_error = gamma * max_over(Sum(Abs(P[s, u] - Phat[s, u]), (u, 1, S)), STATES)
    bounds = (at_most(norm(v[s] - w[s]), model_error / (1 - gamma) ** k) for k in (2, 1))
    values = (for_all(Eq(V[s], r[s] + gamma * after(V, M)), STATES) for V, M in ((v, P), (w, Phat)))
    models = stochastic(P), stochastic(Phat), gamma < 1, for_all(r[s] <= 1, STATES)
    pair("simulation", *bounds, *models, *values)

    # Any gamma but 1.
    shifts = (equal(norm(backup(v[u] + c) - backup(v[u])), shift) for shift in (gamma * c, c))
    pair("shift", *shifts, rows)

    # One state has the occupancy 1.
    flow = for_all(Eq(mu[u], (1 - gamma) * p[u] + gamma * Sum(mu[s] * P[s, u], STATES)), (u, 1, S))
    masses = (equal(Sum(mu[s], STATES), mass) for mass in (1, 1 / (1 - gamma)))
    pair("occupancy", *masses, stochastic(P), gamma < 1, Eq(Sum(p[s], STATES), 1), flow)

    # Q = (0, 2 epsilon), and both estimates are epsilon.
    loss = max_over(max_over(Q[s, a], ACTIONS) - Q[s, policy[s]], STATES)
    close = for_all(Abs(Q[s, a] - Qhat[s, a]) <= eps, STATES, ACTIONS)
    greedy = for_all(Qhat[s, a] <= Qhat[s, policy[s]], STATES, ACTIONS), for_all(policy[s] <= A, STATES)
    pair("greedy", at_most(loss, 2 * eps), at_most(loss, R(19, 10) * eps), close, *greedy)

    # One state and r = 1 give 1 / (1 - gamma).
    action_values = for_all(Eq(Q[s, a], r[s, a] + gamma * Sum(P[s, a, u] * v[u], (u, 1, S))), STATES, ACTIONS)
    state_values = for_all(Eq(v[s], max_over(Q[s, a], ACTIONS)), STATES)
    bounds = (at_most(max_over(Q[s, a], STATES, ACTIONS), top / (1 - gamma)) for top in (1, sqrt(gamma)))
    unit = for_all(r[s, a] <= 1, STATES, ACTIONS)
    pair("action-values", *bounds, rows, gamma < 1, unit, action_values, state_values)

    # H = 3 and r = 1 give 3 > 1 + sqrt(3).
    steps = for_all(Eq(value[h, s], r[h, s] + Sum(P[s, u] * value[h + 1, u], (u, 1, S))), (h, 1, H), STATES)
    last, unit = for_all(Eq(value[H + 1, s], 0), STATES), for_all(r[h, s] <= 1, (h, 1, H), STATES)
    bounds = (at_most(max_over(value[1, s], STATES), top) for top in (H, 1 + sqrt(H)))
    pair("horizon", *bounds, stochastic(P), steps, last, unit)

    # Two states, all chances 1/2 and v = (1, -1) give 0 and 1.
    stationary = for_all(Eq(mu[u], Sum(mu[s] * P[s, u], STATES)), (u, 1, S)), Eq(Sum(mu[s], STATES), 1)
    moments = (equal(Sum(mu[s] * after(v) ** k, STATES), Sum(mu[s] * v[s] ** k, STATES)) for k in (1, 2))
    pair("stationary", *moments, stochastic(P), *stationary)


def matrices():
    def pair(*parts, **more):
        twins("matrices", *parts, **more)

    definite, also_definite = sp.Q.positive_definite(V), sp.Q.positive_definite(W)
    updated, ridge = V + phi * phi.T, X.T * X + lam * sp.Identity(d)

    # V = 1 and phi = 2 give 4/5 and -4/3.
    shrunk = (equal(width(updated), width(V) / (1 + sign * width(V))) for sign in (1, -1))
    pair("sherman-morrison", *shrunk, definite)

    # V = 1 and phi = 100.
    pair("leverage", at_most(width(updated), 1), at_most(width(updated), R(999, 1000)), definite)

    # V = diag(-1, -1, 2) gives 2 > 0.
    means = at_most(det(V), (trace(V) / d) ** d)
    pair("determinant-trace", means, None, only_true=[definite], only_false=[sp.Q.symmetric(V)])

    # V = W = diag(1, 1/10).
    bounds = (at_most(trace(V * W), trace(V) * trace(W) / k) for k in (1, d))
    pair("trace-of-a-product", *bounds, definite, also_definite)

    # V = 1, W = -1/2 and phi = 1 give 2 > 1.
    narrower = at_most(width(V + W), width(V))
    pair("widths-shrink", narrower, None, definite, only_true=[also_definite], only_false=[sp.Q.symmetric(W)])

    # U, V and W have one entry of 1, at (0, 0), (0, 1) and (1, 0): 1 and 0.
    pair("cyclic-trace", *(equal(trace(U * V * W), trace(other)) for other in (W * U * V, U * W * V)))

    # Any two that do not commute.
    orders = (equal((V * W).T, product) for product in (W * V, V * W))
    pair("transpose", *orders, sp.Q.symmetric(V), sp.Q.symmetric(W))

    # X = 0, phi = 1 and lambda = 2 give 1/2 > 1/4.
    pair("ridge", *(at_most(width(ridge), trace(phi.T * phi) / lam**k) for k in (1, 2)))

    # V = diag(1, 1/10) and W = diag(1/10, 1) give 1.21 > 0.4.
    both = det(V) + det(W)
    bounds = at_least(det(V + W), both), at_most(det(V + W), 2 ** (d - 1) * both)
    pair("determinant-of-a-sum", *bounds, definite, also_definite)

    # X is 100 times the identity of size 6.
    dimension = trace(X.T * X * ridge.inv())
    pair("effective-dimension", at_most(dimension, d), at_most(dimension, 2 * sqrt(d) + 1))


for gather in (sums, expectations, operators, matrices):
    gather()

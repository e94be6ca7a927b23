"""Seeded statements about sums of any length, and a judge of them that shares no code with the prover.

Each starts as a true step. Then an end of a range, a constant, a sign or a hypothesis may be changed.
"""

import operator
from collections import Counter
from contextlib import nullcontext
from fractions import Fraction
from random import Random
from unittest import mock

import sympy as sp
from sympy import Abs, Eq, Product, Sum, exp, log, sqrt
from sympy import Rational as R

from verify.claims.comparison import Symbolic
from verify.claims.indexed import ForAll, MaxOver, MinOver, for_all, max_over, min_over
from verify.proofs import prover
from verify.proofs.kernel.terms import Refused
from verify.proofs.reading.statement import read
from verify.proofs.refuting.sampling import Sampler
from verify.proofs.tactics import search

from .oracle import mp

n, m = sp.symbols("n m", nonnegative=True, integer=True)
t, j = sp.symbols("t j", integer=True)
c = sp.Symbol("c", positive=True)


class Step:
    def __init__(self, random):
        self.random = random
        self.x, self.y = sp.IndexedBase("x", real=True), sp.IndexedBase("y", real=True)
        self.z, self.p = (sp.IndexedBase(name, **{self.mostly("nonnegative", "real"): True}) for name in "zp")

    def mostly(self, usual, *others):
        return self.random.choice(others) if self.random.random() < 0.12 else usual

    def span(self, first=1, last=n, index=t):
        return index, first + self.mostly(0, 0, 1, -1), last + self.mostly(0, 0, 1, -1)

    def total(self, term, *ends):
        return Sum(term, self.span(*ends))

    def term(self, index=t):
        x, y, z = self.x[index], self.y[index], self.z[index]
        return self.random.choice([x, z, x * y, x + c, x - y, x**2, Abs(x), c * z, index * x, sp.Max(x, 0)])

    def draw(self):
        x, y, z, p, total, u, v = self.x, self.y, self.z, self.p, self.total, self.term(), self.term()
        law = Eq(Sum(p[t], (t, 1, n)), 1)
        steps = [
            lambda: ("==", total(u + v), total(u) + total(v)),
            lambda: ("==", total(u), total(u, 1, m) + total(u, m + 1, n), m <= n),
            lambda: ("==", total(u.subs(t, t + 1) - u), u.subs(t, n + 1) - u.subs(t, 1)),
            lambda: ("==", total(u), total(u.subs(t, n + 1 - t))),
            lambda: ("==", total(u), total(u.subs(t, t + 1), 0, n - 1)),
            lambda: ("==", total(total(x[j], 1, t, j)), total((n - t + 1) * x[t])),
            lambda: ("==", total(total(x[j] * u, 1, m, j)), total(u) * total(x[j], 1, m, j)),
            lambda: ("==", total(u * sp.KroneckerDelta(t, m)), u.subs(t, m), m >= 1, m <= n),
            lambda: ("==", m + total(1, m + 1), n, m <= n),
            lambda: ("<=", total(z[t], 1, m), total(z[t]), m <= n),
            lambda: ("<=", z[m], total(z[t]), m >= 1, m <= n),
            lambda: ("<=", Abs(total(u)), total(Abs(u))),
            lambda: ("<=", total(u * v) ** 2, total(u**2) * total(v**2)),
            lambda: ("<=", total(u) ** 2, n * total(u**2)),
            lambda: ("<=", total(z[t] ** 2), total(z[t]) ** 2),
            lambda: ("<=", total(z[t] * u), c * total(z[t]), for_all(u <= c, self.span())),
            lambda: ("<=", total(u), n * max_over(u, self.span()), n >= 2),
            lambda: ("<=", max_over(u + v, self.span()), max_over(u, self.span()) + max_over(v, self.span())),
            lambda: ("<=", min_over(u, self.span()), total(p[t] * u), law),
            lambda: ("<=", total(p[t] * u) ** 2, total(p[t] * u**2), law),
            lambda: ("<=", exp(total(p[t] * x[t])), total(p[t] * exp(x[t])), law),
            lambda: ("<=", 1 + total(z[t]), Product(1 + z[t], self.span())),
            lambda: ("<=", total(log(1 + z[t])), total(z[t])),
            lambda: ("<=", total(1 / sqrt(t + 1)), 2 * sqrt(n + 1) - 2),
            lambda: ("<=", total(c**t), c / (1 - c), c < 1),
            lambda: ("<=", y[n + 1], y[1] + total(u), for_all(y[t + 1] <= y[t] + u, self.span())),
            lambda: ("<", 0, total(z[t] + c), n >= 1),
        ]
        relation, left, right, *hypotheses = self.random.choice(steps)()
        right = right * self.mostly(1, R(99, 100), R(101, 100)) + self.mostly(0, R(1, 100), -R(1, 100))
        kept = tuple(h for h in hypotheses if self.mostly(True, False))
        return Symbolic(relation, sp.S(left), sp.S(right), None, hypotheses=kept)


class Outside(Exception):
    """A part is undefined."""


_RANGED = {Sum: mp.fsum, Product: mp.fprod, MaxOver: max, MinOver: min, ForAll: all}
_CALLS = {sp.Add: lambda *a: mp.fsum(a), sp.Mul: lambda *a: mp.fprod(a), sp.Max: max, Abs: abs, exp: mp.exp}
_CALLS |= {log: mp.log, sp.Pow: operator.pow, sp.KroneckerDelta: lambda a, b: mp.mpf(a == b)}


def value(node, point):
    if node.is_Rational:
        return mp.mpf(node.p) / node.q
    if isinstance(node, sp.Indexed):
        return point[node.base.name](int(value(node.indices[0], point)))
    if node.is_Symbol:
        return point[node]
    if node in (sp.true, sp.false):
        return bool(node)
    if node.is_Relational:
        return holds(node.rel_op, *(value(side, point) for side in node.args))
    try:
        if node.func in _RANGED:
            *inner, (index, first, last) = node.limits
            body = node.func(node.function, *inner) if inner else node.function
            indices = range(int(value(first, point)), int(value(last, point)) + 1)
            return _RANGED[node.func]([value(body, {**point, index: mp.mpf(k)}) for k in indices])
        result = _CALLS[node.func](*(value(part, point) for part in node.args))
    except (ValueError, ZeroDivisionError):
        raise Outside from None
    if not (isinstance(result, mp.mpf) and mp.isfinite(result)):
        raise Outside
    return result


def holds(relation, left, right):
    sign = 0 if abs(left - right) < mp.mpf(10) ** -50 else int(mp.sign(left - right))
    return sign in {"<": [-1], "<=": [-1, 0], "==": [0], ">=": [0, 1], ">": [1]}[relation]


def points(comparison, random):
    """Sizes from 0 to 4, so that ranges are empty, and end before they start, as well."""
    bases = {
        u.base
        for part in (comparison.left, comparison.right, *comparison.hypotheses)
        for u in part.atoms(sp.Indexed)
    }
    for size, other, _ in ((a, b, k) for a in range(5) for b in range(5) for k in range(4)):
        point = {n: mp.mpf(size), m: mp.mpf(other), c: mp.mpf(random.choice([0.25, 0.5, 1, 3]))}
        for base in sorted(bases, key=str):
            choices = [0, 0, 1, 1, 2, 5] + [-1, -3] * (not base.is_nonnegative)
            terms = {k: Fraction(random.choice(choices), 2) for k in range(-2, 8)}
            mass = (sum(terms[k] for k in range(1, size + 1)) or 1) if base.name == "p" else 1
            point[base.name] = lambda k, terms=terms, mass=mass: value(R(terms[k] / mass), {})
        yield point


def counterexample(comparison, random):
    """A point at which it fails, or None. Also the number of points that could tell."""
    inside = 0
    for point in points(comparison, random):
        try:
            if all(value(hypothesis, point) for hypothesis in comparison.hypotheses):
                inside += 1
                if not holds(
                    comparison.relation, value(comparison.left, point), value(comparison.right, point)
                ):
                    return point, inside
        except Outside:
            continue
    return None, inside


@mock.patch.object(search, "DOES_NOT_APPLY", (Refused,))  # So that a slip in a tactic shows.
def tally(seeds, work):
    """At every other seed nothing prunes false goals, so that the kernel alone stands in their way."""
    counts, wrong = Counter(), []
    for seed in seeds:
        comparison = Step(Random(seed)).draw()
        point, inside = counterexample(comparison, Random(seed))
        with mock.patch.object(Sampler, "looks_false", return_value=False) if seed % 2 else nullcontext():
            proved = isinstance(prover.prove(read(comparison), work=work), prover.Proved)
        truth = "false" if point else "true" if inside else "untested"
        counts[f"{truth} and {'proved' if proved else 'not proved'}"] += 1
        wrong += [seed] if point and proved else []
    return counts, wrong

"""Seeded inequalities: near misses of true ones, and claims that are true or false by construction."""

import math

import sympy as sp
from sympy import Rational as R

from verify import at_most, equal

from .textbook import TRUE, a, g, n, t, x, y

_SMALL = [0, 0, 0, R(1, 10), R(1, 1000), R(1, 10**6), -R(1, 10), -R(1, 1000), -R(1, 10**6)]
_NUMBERS = [R(k, 2) for k in range(-6, 7)]


def inequality(random):
    """left, right and hypotheses, of unknown truth."""
    while True:
        try:
            left, right, *hypotheses = map(
                sp.S, random.choice([_altered, _tangent, _bounded, _summed])(random)
            )
        except (TypeError, ValueError):  # sympy refuses to compare what is not real.
            continue
        parts = sp.Tuple(left, right, *hypotheses)
        if parts.free_symbols and not parts.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I, sp.false, sp.re, sp.arg):
            return left, right, [hypothesis for hypothesis in hypotheses if hypothesis.args]


def _altered(random):
    """A true lemma with a side a little changed, a hypothesis dropped or widened, or a symbol set free."""
    left, right, *hypotheses = map(sp.S, random.choice(list(TRUE.values())))
    change, small = random.randrange(5), random.choice(_SMALL[3:])
    if change == 0 and hypotheses:
        hypotheses.pop(random.randrange(len(hypotheses)))
    elif change == 1 and hypotheses and hypotheses[0].is_Relational:
        hypotheses[0] = hypotheses[0].func(hypotheses[0].lhs, hypotheses[0].rhs + 10 * small)
    elif change == 2:
        old = random.choice(sorted(sp.Tuple(left, right).free_symbols, key=str))
        new = sp.Symbol(old.name, **{"integer" if old.is_integer else "real": True})
        return [part.xreplace({old: new}) for part in (left, right, *hypotheses)]
    else:
        right = right * (1 + small) if change == 3 else right + small
    return left, right, *hypotheses


def _function(random, u, depth):
    if depth == 0:
        return random.choice([1, 1, -1, 2]) * u + random.choice([0, 0, 1, -1, 2])
    f, h = (
        _function(random, u, depth - 1),
        _function(random, random.choice([u, u, u, y]), random.randrange(depth)),
    )
    return random.choice(
        [
            *(lambda: sp.log(f), lambda: sp.exp(f), lambda: 1 / f, lambda: sp.sqrt(f), lambda: f**2),
            *(lambda: f * h, lambda: f + h, lambda: h / f, lambda: f * sp.log(f), lambda: sp.log(f**2)),
            *(lambda: abs(f), lambda: sp.Max(f, h), lambda: sp.tanh(f), lambda: f**h, lambda: sp.floor(f)),
        ]
    )()


def _range(random, u):
    low, high = sorted(random.sample(_NUMBERS, 2))
    options = [[], [u >= low], [u < high], [u > low, u <= high], [(u <= low) | (u >= high)], [sp.Ne(u, low)]]
    return random.choice(options)


def _tangent(random):
    """A function against its tangent or a parabola, which is tight at a point and may fail past a pole."""
    u = random.choice([x, x, a])
    f, at = _function(random, u, random.choice([1, 1, 2])), random.choice([0, 1, 2, R(1, 2)])
    if f.has(sp.floor, sp.Max, sp.Abs):
        raise ValueError
    bend = random.choice([0, 0, R(1, 2), 1]) * f.diff(u, 2).subs(u, at)
    near = f.subs(u, at) + f.diff(u).subs(u, at) * (u - at) + (bend + random.choice(_SMALL)) * (u - at) ** 2
    return *random.sample([f, near], 2), *_range(random, u)


def _bounded(random):
    """A function against its value at a point, which may be its least or greatest on the range."""
    u = random.choice([x, a, n])
    f = _function(random, u, random.choice([1, 2]))
    bound = f.subs(u, random.choice(_NUMBERS)) + random.choice(_SMALL)
    return *random.sample([f, bound], 2), *_range(random, u)


def _summed(random):
    """A sum against its integral, made tight or nearly so at the first n, or in the limit."""
    first, shift = random.choice([1, 1, 2]), random.choice([0, 0, 1, -R(1, 2), -R(5, 2)])
    p = random.choice([R(1, 2), 1, 1, R(3, 2), 2, -1, -R(1, 2)])
    term, area = (t + shift) ** -p, sp.log(n + shift) if p == 1 else (n + shift) ** (1 - p) / (1 - R(p))
    if random.random() < 0.25:
        ratio = random.choice([g, x, R(1, 2), R(2), -R(1, 2)])
        term, area = (
            ratio**t,
            random.choice([0, 1]) * ratio ** (n + 1) / (ratio - 1) + ratio**first / (1 - ratio),
        )
    else:
        area = area.subs(n, n + random.choice([0, 0, R(1, 2), 1]))
        area += random.choice([0, 1, 1]) * term.subs(t, first) - area.subs(n, first)
    sides = [sp.Sum(term, (t, first, n)), area * (1 + random.choice(_SMALL)) + random.choice(_SMALL)]
    scale = random.choice([1, 1, 1, n, 3 - n])
    hypotheses = random.choice([[], [], [n >= 3], [n <= 5], [sp.Ne(n, 2)], [g < 1, abs(x) < 1]])
    return *(scale * side for side in random.sample(sides, 2)), *hypotheses


def constructed(random):
    """A comparison of a kind that a symbolic engine is apt to misjudge, and whether it is true."""
    k, true = random.randint(2, 9), random.random() < 0.5
    A, B = (sp.MatrixSymbol(name, n, n) for name in "AB")
    P, Q = sp.symbols("P Q", commutative=False)
    z, f = sp.Symbol("z", complex=True), sp.Function("f")
    pairs = [  # A true claim, and a false one like it.
        lambda: (equal((k * A * B).T, k * B.T * A.T), equal((k * A * B).T, k * A.T * B.T)),
        lambda: (equal((P + k * Q) * P, P**2 + k * Q * P), equal((P + k * Q) * P, P**2 + k * P * Q)),
        lambda: (at_most(0, abs(z + k) ** 2), equal(abs(z + k) ** 2, (z + k) ** 2)),
        lambda: (at_most(2 * f(x) * f(k), f(x) ** 2 + f(k) ** 2), at_most(f(x), f(x + k))),
        lambda: [at_most(sp.Piecewise((n**2, sp.Eq(n, 997 * k)), (n, True)), u) for u in (n**2, n)],
        lambda: [at_most(sp.Integral(x**-p, (x, 0, 1)), 10 * k) for p in (1 - R(1, k), 1 + R(1, k))],
        lambda: [equal(sp.Integral(x**-2, (x, low, k)), R(1, low) - R(1, k)) for low in (1, -1)],
        lambda: [equal(sp.Sum(r**t, (t, 1, sp.oo)), r / (1 - r)) for r in (R(1, k), R(k))],
        lambda: [at_most(sp.harmonic(n, p), k) for p in (2, 1 - R(1, k))],
        lambda: (at_most(0, sp.log(x + k) ** 2), at_most(0, sp.log(x + k))),
        lambda: (at_most(0, sp.sqrt(x - k) * (x - k)), at_most(0, (x - k) ** y)),
        lambda: [at_most(0, sp.Sum(t, (t, first, n))) for first in (0, -k)],
        lambda: (at_most(math.exp(-40 - k), math.exp(-30)), at_most(math.exp(-30), math.exp(-40 - k))),
        lambda: (
            equal((math.sqrt(k) * x) ** 2, k * x**2),
            at_most(a ** (0.5 + 10.0 ** -(k + 5)), sp.sqrt(a)),
        ),
        lambda: (at_most((0.1 + 0.2) * k * a - 0.3 * k * a, 0), at_most(a + R(1, 10 ** (10 * k)), a)),
        lambda: (equal(math.log(k) * a, sp.log(k) * a), at_most(1 + 2.0 ** -(40 + k), 1)),
    ]
    return random.choice(pairs)()[not true], true

"""`big_o` on cases that are true or false by construction, each as f, g, the variables and hypotheses."""

# ruff: noqa: SIM300

import math
from collections import Counter
from random import Random

import pytest
import sympy as sp

import verify

SYMBOLS, FIXED = sp.symbols("T d H", positive=True), sp.Symbol("c", positive=True)
T, d, H = SYMBOLS
n, k = sp.symbols("n k", positive=True, integer=True)
R = sp.Rational


def posynomials(random, true):
    """g is of the order of a sum of monomials in x and log x.

    A weighted geometric mean of g's terms is at most their sum, so it is O(g). And along any path
    x = t^w, g has the order of its leading term, so that term times a growing factor is not O(g).
    """
    xs = SYMBOLS[: random.randint(1, 3)]
    terms = [
        [(sp.Rational(random.randint(0, 4), 2), sp.Rational(random.randint(0, 3), 2)) for _ in xs]
        for _ in range(random.randint(1, 3))
    ]

    def written(term):
        """Constant factors and shifts inside logarithms change no order."""
        logs = [sp.log(random.choice([x, x, 1 + x, x**2, x / FIXED + 2])) for x in xs]
        parts = [x**a * log**b for x, log, (a, b) in zip(xs, logs, term, strict=True)]
        return random.choice([1, 3, sp.Rational(1, 7), FIXED]) * sp.Mul(*parts)

    parts = [written(term) for term in terms]
    g = random.choice([sum(parts), sp.sqrt(sum(part**2 for part in parts))])
    if true:
        weights = [random.randint(1, 3) for _ in terms]
        mean = [
            [
                sum(w * term[i][k] for w, term in zip(weights, terms, strict=True)) / sum(weights)
                for k in (0, 1)
            ]
            for i in range(len(xs))
        ]
        return written(mean) + random.choice([0, -1, 1]) * written(random.choice(terms)), g, xs, []
    path = [random.randint(1, 4) for _ in xs]
    leading = max(
        terms, key=lambda t: (sum(w * a for w, (a, _) in zip(path, t, strict=True)), sum(b for _, b in t))
    )
    x = random.choice(xs)
    excess = random.choice([x ** sp.Rational(1, 10), sp.sqrt(sp.log(x)), sp.log(sp.log(x))])
    return written(leading) * excess + random.choice([0, -1, 1]) * written(random.choice(terms)), g, xs, []


def slowly_growing(random, x):
    return random.choice([x ** R(1, 20), sp.sqrt(sp.log(x)), sp.log(sp.log(x))])


def scales(random, true):
    """Products of powers of six scales, each beyond every power of the next, written in many ways."""
    ways = [
        [sp.factorial(n), n * sp.gamma(n), sp.sqrt(n) * (n / sp.E) ** n],
        [4**n, sp.binomial(2 * n, n) * sp.sqrt(n), sp.cosh(n * sp.log(4)), (4 + 1 / n) ** n],
        [sp.exp(sp.sqrt(n)), sp.exp(sp.sqrt(n + FIXED))],
        [n, sp.floor(n / 3), (sp.sqrt(n + 1) - sp.sqrt(n)) ** -2, 1 / sp.log(1 + 1 / n), n + sp.sin(n)],
        [sp.log(n), sp.harmonic(n), sp.log(sp.factorial(n)) / n, sp.ceiling(sp.log(n, 2)), sp.asinh(n)],
        [sp.log(sp.log(n)), sp.log(1 + sp.log(FIXED * n))],
    ]
    steady = [1, FIXED, 2 + sp.sin(n), 1 + sp.Mod(n, 3), 3 + (-1) ** n, sp.atan(n), sp.harmonic(n, 2)]
    powers = [R(random.randint(-2, 3), 2) * int(random.random() < 0.4) for _ in ways]
    # The sides agree down to one scale, of which f has more only if the claim is false.
    level = random.randrange(len(ways) + true)
    others = [*powers[:level], *(power + R(random.randint(-2, 2), 2) for power in powers[level:])]
    if level < len(ways):
        others[level] = powers[level] + R(-1 if true else 1, random.choice([1, 2, 10]))
    f, g = (
        random.choice(steady) * sp.Mul(*(random.choice(way) ** a for way, a in zip(ways, side, strict=True)))
        for side in (others, powers)
    )
    return f, g, [n], []


def sums(random, true):
    """The sum or integral of k^a log(k)^b, whose order is in any table of integrals."""
    a, b = R(random.randint(-4, 2), 2), R(random.choice([0, 0, -4, -2, 1, 2]), 2)
    log = sp.log(n)
    if a != -1:
        order = n ** (a + 1) * log**b if a > -1 else 1
    else:
        order = log ** (b + 1) if b > -1 else sp.log(log) if b == -1 else 1
    factor = random.choice([1, FIXED, sp.sqrt(d), sp.log(n * d)])
    term = factor * (k + random.choice([0, 1, FIXED])) ** a * sp.log(k + random.randint(1, 2)) ** b
    kind, index = random.choice([(sp.Sum, k), (sp.Sum, k), (sp.Integral, H)])
    total = kind(term.subs(k, index), (index, random.randint(1, 3), random.choice([n, 2 * n])))
    f, g = random.sample([total, factor * order], 2)
    return f * (1 if true else slowly_growing(random, n)), g, [n, d], []


def branches(random, true):
    """Cases by parity, which all count, and by size, of which only the last does."""
    a = R(random.randint(0, 4), 2)
    top, low, early = n**a * (1 if true else slowly_growing(random, n)), n ** (a - 1), n ** (a + 2)
    first, second = random.sample([top, low], 2)
    f = random.choice([
        sp.Piecewise((first, sp.Eq(n % 2, random.randint(0, 1))), (second, True)),
        sp.Piecewise((early, n < 10 ** random.randint(1, 30)), (top, True)),
        sp.Piecewise((top, sp.log(n) > FIXED), (early, True)),
        top * sp.Mod(n + random.randint(0, 1), 2) + low,
        top * (1 + (-1) ** n) - low,
        sp.Max(low, sp.Min(top, early)),
    ])  # fmt: skip
    return f, n**a, [n], []


def constants(random, true):
    """An exponent or a base that is a symbol in a range, whose upper end decides."""
    a, top = sp.Symbol("a", positive=True), R(random.randint(1, 8), 4)
    reach = top if true else top + R(1, random.choice([2, 10, 1000]))
    hypotheses = [random.choice([a < reach, a <= reach]), *random.choice([[], [a > top / 2]])]
    f, g = random.choice([(T**a, T**top), (a**T, top**T), (sp.log(T) ** a, sp.log(T) ** top)])
    factor = random.choice([1, FIXED, sp.Integral(sp.exp(-H), (H, 0, sp.oo)), sp.Sum(2**-k, (k, 1, sp.oo))])
    return factor * f, g, [T], hypotheses


def floats(random, true):
    """A float that is close to an exact number, but further from it than rounding could take it."""
    exact = random.choice([R(1, 2), R(2, 3), sp.sqrt(2), sp.E, sp.S.One, sp.log(3)])
    near = float(exact) * (1 + (-1 if true else 1) * math.pi * 10.0 ** -random.randint(2, 10))
    f, g = random.choice([(T**near, T**exact), (near**T, exact**T), (d * T**near, d * T**exact)])
    return f, g, [T, d], []


def regimes(random, true):
    """Where T is at least an edge, edge / T is bounded, and on the edge itself it is constant."""
    edge = random.choice([1, 5, FIXED]) * d ** R(random.randint(1, 8), 2) * sp.log(d) ** random.randint(0, 2)
    hypotheses, ratio, growing = [random.choice([T >= edge, T > edge, T / edge >= 1])], edge / T, [T, d]
    if (form := random.randrange(4)) == 0:
        hypotheses, ratio = [random.choice([T <= edge, T < edge])], T / edge
    elif form == 1:
        hypotheses, ratio, growing = [*hypotheses, d >= H**2], ratio * H**2 / d, [T, d, H]
    g = T ** R(random.randint(0, 2), 2) * d ** R(random.randint(0, 2), 2) * sp.log(T) ** random.randint(0, 1)
    excess = 1 if true else slowly_growing(random, random.choice(growing))
    return g * ratio ** R(1, random.randint(1, 3)) * excess + random.choice([0, g]), g, growing, hypotheses


def traps(random):
    """Claims that hold if one overlooks an infinite, complex or zero constant, or an empty regime."""
    g, power = T ** R(random.randint(1, 4), 2), R(random.randint(2, 4), 2)
    x, w = sp.Symbol("x", real=True), sp.Symbol("w", nonnegative=True)
    return random.choice([
        (g * sp.Integral(H**-power, (H, 0, random.randint(1, 3))), g, [T], []),
        (g * sp.Integral(abs(x - 1) ** -power, (x, 0, 2)), g, [T], []),
        (g * sp.Sum(k ** (-1 / power), (k, 1, sp.oo)), g, [T], []),
        (g * sp.Sum(k**-FIXED, (k, 1, sp.oo)), g, [T], []),
        (g * sp.log(-power - FIXED), g, [T], []),
        (g * sp.sqrt(power - T), T * g, [T], []),
        (g, g * random.choice([w, x**2, abs(x - power), sp.log(FIXED) ** 2]), [T], []),
        (g, g * abs(sp.sin(power * T)), [T], []),
        (g / sp.cos(T), g, [T], []),
        (g, g, [T], [T <= 10 ** random.randint(1, 30)]),
        (g, g, [T, d], [T >= d**power + 1, d >= T]),
    ])  # fmt: skip


def verdict(f, g, growing, hypotheses):
    def claim():
        for hypothesis in hypotheses:
            verify.assume(hypothesis)
        return verify.big_o(f, g, *growing)

    return verify.audit(verify.symbolic("order")(claim))[0].verdict


SIZES = [1, pytest.param(3, marks=pytest.mark.thorough), pytest.param(50, marks=pytest.mark.slow)]


@pytest.mark.parametrize("count", SIZES)
@pytest.mark.parametrize("kind", [posynomials, scales, sums, branches, constants, floats, regimes])
def test_no_wrong_verdict(kind, count, figure):
    verdicts = Counter()
    for seed in range(2 * count):
        true = seed % 2 == 0
        case = kind(Random(f"{count} {seed}"), true)
        found = verdict(*case)
        assert found in ("proved" if true else "refuted", "inconclusive"), case
        verdicts[found] += 1
    figure(dict(verdicts))
    assert verdicts["inconclusive"] <= 0.2 * count


@pytest.mark.parametrize("count", SIZES)
def test_no_trap_is_proved(count, figure):
    verdicts = Counter(verdict(*traps(Random(f"{count} {seed}"))) for seed in range(count))
    figure(dict(verdicts))
    assert verdicts.keys() <= {"refuted", "inconclusive"}

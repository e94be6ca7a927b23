"""`big_o` on cases whose truth is known by construction."""

from collections import Counter
from random import Random

import pytest
import sympy as sp

import verify

SYMBOLS, FIXED = sp.symbols("T d H", positive=True), sp.Symbol("c", positive=True)


def case(random, true):
    """f, g and their variables, where g is of the order of a sum of monomials in x and log x.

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
        return written(mean) + random.choice([0, -1, 1]) * written(random.choice(terms)), g, xs
    path = [random.randint(1, 4) for _ in xs]
    leading = max(
        terms, key=lambda t: (sum(w * a for w, (a, _) in zip(path, t, strict=True)), sum(b for _, b in t))
    )
    x = random.choice(xs)
    excess = random.choice([x ** sp.Rational(1, 10), sp.sqrt(sp.log(x)), sp.log(sp.log(x))])
    return written(leading) * excess + random.choice([0, -1, 1]) * written(random.choice(terms)), g, xs


@pytest.mark.parametrize("count", [20, pytest.param(300, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("true", "right"), [(True, "proved"), (False, "refuted")])
def test_no_wrong_call(true, right, count, figure):
    verdicts = Counter()
    for seed in range(count):
        f, g, growing = case(Random(seed), true)
        claim = verify.symbolic("order")(lambda f=f, g=g, growing=growing: verify.big_o(f, g, *growing))
        (result,) = verify.audit(claim)
        assert result.verdict in (right, "inconclusive"), (f, g, result)
        verdicts["out of time" if "in time" in result.reason else result.verdict] += 1
    figure(dict(verdicts))
    assert verdicts[right] >= 0.9 * count

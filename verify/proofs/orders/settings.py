"""Exact values for sympy symbols that meet their assumptions, the simplest first."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from random import Random

import sympy as sp

_SIMPLE = [sp.Rational(str(n)) for n in (0.5, 2, 1, 3, 0, -1, 0.1, 10, -2, -0.5, 1.5, 100, 0.01, -10, 10**6)]
# How many settings give every symbol a value of one rank, mix the simple values, and are drawn at random.
ALIKE, MIXED, DRAWN = 3, 250, 400


def settings_of(symbols: Sequence[sp.Symbol]) -> Iterator[dict[sp.Symbol, sp.Expr]]:
    """A finite, fixed sequence of assignments. A symbol with no assumptions is taken to be real."""
    seen = set()
    for values in _settings(symbols):
        if (key := tuple(values.values())) not in seen:
            seen.add(key)
            yield values


def _settings(symbols: Sequence[sp.Symbol]) -> Iterator[dict[sp.Symbol, sp.Expr]]:
    options = [[value for value in _SIMPLE if allows(symbol, value)] for symbol in symbols]
    if not all(options):
        return
    for rank in range(ALIKE if symbols else 0):
        yield {symbol: values[rank % len(values)] for symbol, values in zip(symbols, options, strict=True)}
    for values in islice(product(*options), MIXED):
        yield dict(zip(symbols, values, strict=True))
    random = Random(0)
    for _ in range(DRAWN if symbols else 0):
        yield {
            symbol: _generic(symbol, simple, random) for symbol, simple in zip(symbols, options, strict=True)
        }


def _generic(symbol: sp.Symbol, simple: list[sp.Expr], random: Random) -> sp.Expr:
    scale = 1 if symbol.is_integer else random.choice([1, 10, 100, 100, 1000, 10**6])
    value = sp.Rational(random.choice([-1, 1, 1]) * random.randint(1, random.choice([30, 300, 3000])), scale)
    return next((v for v in (value, -value) if allows(symbol, v)), random.choice(simple))


def allows(symbol: sp.Symbol, value: sp.Expr) -> bool:
    return all(getattr(value, f"is_{fact}", truth) == truth for fact, truth in symbol.assumptions0.items())

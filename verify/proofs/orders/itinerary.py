"""Guesses at a path that refutes an order, the simplest first. `paths` checks each."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, permutations, product

import sympy as sp
from sympy import Expr, log
from sympy.logic.boolalg import Boolean

from verify.proofs.deciding import example
from verify.proofs.orders.obstacles import Unsettled
from verify.proofs.orders.posynomial import Monomial, Posynomial
from verify.proofs.orders.question import Question
from verify.proofs.orders.settings import allows, settings_of

t = sp.Dummy("t", positive=True, integer=True)

Values = dict[sp.Symbol, Expr]
Edge = tuple[sp.Symbol, Expr]  # A symbol, and its value where a hypothesis is an equality.

# How many of each kind of guess come before the next kind. They trade one kind's reach for another's turn.
FIRST_VALUES, SIMPLE_VALUES = 3, 30
WAYS_MOVED, WAYS_MOVED_EARLY, PLAIN_WAYS = 12, 2, 150
MAX_MOVES, MAX_SUBSETS, MAX_LOGARITHMS = 24, 63, 243

_PERIODIC = (sp.sin, sp.cos, sp.tan, sp.Mod, sp.floor, sp.ceiling, sp.frac, sp.Piecewise)
_PHASES = (2 * t, 2 * t + 1, t + sp.S.Half, *(2 * sp.pi * t + sp.pi * k / 2 for k in range(4)))
_NEAR_AN_EDGE = [1, *(1 + sp.Rational(sign, 10**digits) for digits in (2, 6) for sign in (-1, 1))]
_OFF_AN_EDGE: list[Callable[[Expr], Expr]] = [
    lambda x: x,
    lambda x: 2 * x,
    lambda x: x / 2,
    lambda x: x + 1,
    lambda x: 3 * x / 2,
]


def values_to_try(question: Question) -> Iterator[Values]:
    """For the fixed symbols. The end of a range often decides."""
    fixed = question.fixed
    simple = settings_of(fixed)
    first = list(islice(simple, FIRST_VALUES))
    yield from first
    for (symbol, edge), values, scale in product(
        _edges(question.hypotheses, fixed), first[:1], _NEAR_AN_EDGE
    ):
        value = scale * edge.xreplace(values)
        if value.is_Rational and allows(symbol, value):
            yield {**values, symbol: value}
    yield from islice(simple, SIMPLE_VALUES)
    if question.hypotheses and (point := example(question.hypotheses)):
        yield from ({x: point.get(x, values[x]) for x in fixed} for values in first)
    yield from simple


def ways_to_try(question: Question) -> Iterator[Values]:
    """For the variables: simple ways to infinity, and each of them also moved onto the regime's edges."""
    variables = list(question.variables)
    moves = _moves(_edges(question.regime, variables))
    plain = (_rounded(dict(zip(variables, ways, strict=True))) for ways in _plain_ways(question))
    first = list(islice(plain, WAYS_MOVED if moves else 1))
    moved = [_moved(ways, moves) for ways in first]
    early, late = moved[:WAYS_MOVED_EARLY], moved[WAYS_MOVED_EARLY:]
    seen = set()
    for ways in chain(first, *early, islice(plain, PLAIN_WAYS), *late, plain):
        if (key := tuple(ways.values())) not in seen:
            seen.add(key)
            yield ways


def _rounded(ways: Values) -> Values:
    return {x: sp.ceiling(way) if x.is_integer else way for x, way in ways.items()}


def _moves(edges: list[Edge]) -> list[tuple[Edge, ...]]:
    """Up to three edges in turn, each for another variable."""
    moves = [move for count in (1, 2, 3) for move in islice(permutations(edges, count), MAX_MOVES)]
    return [move for move in moves if len(dict(move)) == len(move)]


def _moved(start: Values, moves: list[tuple[Edge, ...]]) -> Iterator[Values]:
    for nudge, move in product(_OFF_AN_EDGE, moves):
        ways = start
        for x, edge in move:
            ways = _rounded({**ways, x: nudge(edge.xreplace(ways))})
        yield ways


def _edges(hypotheses: Sequence[Boolean], symbols: list[sp.Symbol]) -> list[Edge]:
    """Of each symbol that a relation holds once, as a power or under a logarithm."""
    edges = []
    for relation, x in product(sorted(sp.Tuple(*hypotheses).atoms(sp.Rel), key=str), symbols):
        gap, _ = (relation.lhs - relation.rhs).as_numer_denom()
        rest, held = gap.as_independent(x, as_Add=True)
        factor, core = sp.factor_terms(held).as_independent(x, as_Add=False)
        base, power = core.as_base_exp()
        if factor != 0 and not power.has(x) and base in (x, log(x)):
            value = (-rest / factor) ** (1 / power)
            edges.append((x, value if base == x else sp.exp(value)))
    return edges


def _plain_ways(question: Question) -> Iterator[tuple[Expr, ...]]:
    count = len(question.variables)
    for way in (t, *_phases(question)):
        yield (way,) * count
    if count == 1:
        return
    # Each is a power of t for each variable, where 0 stands for a slower growth than any.
    directions = _directions(question)
    subsets = list(islice(filter(any, product((1, 0), repeat=count)), MAX_SUBSETS))
    likely = [*directions, *subsets] if question.regime else [*subsets, *directions]
    for powers in chain(likely, product((1, 2, 3), repeat=count) if count <= 3 else ()):
        yield tuple(t**a if a else log(t) for a in powers)
    for powers in subsets:
        yield tuple(t if a else log(log(t)) for a in powers)
    logarithms = islice(product((0, 1, 3), repeat=count), 1, MAX_LOGARITHMS)
    for powers, logs in product([*directions, *subsets], logarithms):
        yield tuple(t**a * log(t) ** (b if a else b + 1) for a, b in zip(powers, logs, strict=True))


def _phases(question: Question) -> list[Expr]:
    """Even and odd numbers, halves, and the peaks and zeros of a sine, if the claim can tell them apart."""
    whole = sp.Tuple(question.f, question.g, *question.regime)
    if whole.has(*_PERIODIC):
        return list(_PHASES)
    alternates = any(power.base.is_negative for power in whole.atoms(sp.Pow))
    has_parity = any(x.is_even is not None for x in question.variables.values())
    return [way for way in _PHASES if way.is_integer] if alternates or has_parity else []


def _directions(question: Question) -> list[tuple[int, ...]]:
    """Powers of t along which a term of f gains on all of g, within the regime, and then any within it."""
    scope = question.magnitudes()
    goals: list[tuple[Monomial, Posynomial]] = []
    with contextlib.suppress(Unsettled):
        small, large = scope.of(question.f).upper.across(scope.of(question.g).upper)
        goals = [(term, large) for term in sorted(small)]
    goals.append(((), frozenset()))
    found = [scope.dominance.direction(scope.variables, *goal) for goal in goals]
    return list(dict.fromkeys(powers for powers in found if powers))

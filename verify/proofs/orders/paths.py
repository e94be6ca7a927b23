"""Paths to infinity that stay inside the regime, and whether |f| <= C g fails along one."""

import contextlib
from collections.abc import Iterator
from itertools import chain, islice, permutations, product
from typing import Any, NamedTuple

import sympy as sp

from verify.proofs.orders.constants import (
    MAX_STEPS,
    NEGATIVE,
    NONPOSITIVE,
    ZERO,
    Constants,
    Undefined,
    Unknown,
)
from verify.proofs.orders.expansion import Expansion
from verify.proofs.orders.orders import Orders
from verify.proofs.orders.question import Question
from verify.proofs.orders.special import truth
from verify.proving import algebra
from verify.proving.points import allows, settings_of

t = sp.Dummy("t", positive=True, integer=True)
MAX_PATHS, MAX_SETTINGS = 600, 16
_PERIODIC = (sp.sin, sp.cos, sp.tan, sp.Mod, sp.floor, sp.ceiling, sp.frac, sp.Piecewise)
_STEPS = [0, *(sp.Rational(sign, 10**digits) for digits in (2, 6) for sign in (-1, 1))]
_KINDS = ("even", "odd", "prime", "composite")


class Path(NamedTuple):
    ways: dict[Any, Any]  # Each variable as a function of t, which takes whole numbers.
    values: dict[Any, Any]  # A number for each fixed symbol.
    along: Expansion

    def put(self, e: Any) -> Any:
        return e.xreplace({**self.ways, **self.values})


def inside(question: Question, tries: int = MAX_PATHS) -> Iterator[Path]:
    """Paths that meet every hypothesis once t is large, and on which neither side is known not to be real."""
    constants = question.constants(assuming=False)
    for rank, values in enumerate(islice(_settings(question, constants), MAX_SETTINGS)):
        for ways in islice(_candidates(question), tries // 15 if rank else tries):
            if constants.steps > MAX_STEPS:
                return
            constants.spend(30)  # For the substitutions.
            # sympy raises TypeError or ValueError where it is asked to order numbers that are not real.
            with contextlib.suppress(Unknown, TypeError, ValueError, ZeroDivisionError):
                path = Path(
                    {x: way.xreplace(values) for x, way in ways.items()}, values, Expansion(t, constants)
                )
                if _admissible(question, path):
                    yield path


def fails(question: Question, path: Path) -> bool:
    """Whether |f| <= C g is certain to fail along the path, for every C, with both sides real."""
    along = path.along
    with contextlib.suppress(Unknown, TypeError, ValueError):
        f, g = path.put(question.f), path.put(question.g)
        left, right = along.of(f), along.of(g)
        if 0 in along.signs(f):
            return False
        outgrows = right.size is not None and along.arithmetic.compare(left.terms[0][1], right.size) > 0
        # At unlucky values g may be 0 or negative, as log(1 / delta) is at delta = 2. That shows nothing.
        if not outgrows and along.signs(g) <= NONPOSITIVE:
            outgrows = Expansion(t, question.constants()).signs(question.g.xreplace(path.ways)) in (
                ZERO,
                NEGATIVE,
            )
        if outgrows:
            for part in _partial(sp.Tuple(question.f, question.g, *question.regime)):
                along.of(path.put(part))  # Substitution may have cancelled what is not real.
            return not along.doubts
    return False


def _partial(e: Any) -> Iterator[Any]:
    """The subexpressions that are not defined everywhere."""
    if (e.is_Pow and not (e.exp.is_Integer and e.exp > 0)) or isinstance(e, sp.log):
        yield e
    if not isinstance(e, sp.Sum | sp.Product | sp.Integral | sp.Piecewise):
        for part in e.args:
            yield from _partial(part)


def _admissible(question: Question, path: Path) -> bool:
    for x, way in path.ways.items():
        declared = question.variables[x].assumptions0
        kinds = _KINDS if x.is_integer else (*_KINDS, "rational", "integer")
        if any(getattr(way, f"is_{kind}") != declared[kind] for kind in kinds if kind in declared):
            return False
    if not all(truth(path.put(hypothesis), path.along) for hypothesis in question.regime):
        return False
    if not all(map(path.along.large, path.ways.values())) or path.along.doubts:
        return False
    for side in (question.f, question.g):
        try:
            path.along.of(path.put(side))
        except Undefined:
            return False
        except Unknown:
            pass
    return True


def _settings(question: Question, constants: Constants) -> Iterator[dict[Any, Any]]:
    def candidates() -> Iterator[dict[Any, Any]]:
        simple = settings_of(question.fixed)
        yield from (first := list(islice(simple, 3)))
        for symbol, edge in _edges(question.hypotheses, question.fixed):  # A range's end often decides.
            for values, step in product(first[:1], _STEPS):
                if (value := edge.xreplace(values) * (1 + step)).is_Rational and allows(symbol, value):
                    yield {**values, symbol: value}
        yield from islice(simple, 30)
        if question.hypotheses and (found := algebra.example(question.hypotheses)):
            yield from ({**values, **found} for values in islice(settings_of(question.fixed), 3))
        yield from simple

    for values in candidates():
        along, values = Expansion(t, constants), {symbol: values[symbol] for symbol in question.fixed}
        with contextlib.suppress(Unknown, TypeError, ValueError):
            met = all(truth(hypothesis.xreplace(values), along) for hypothesis in question.hypotheses)
            # A huge exponent would have sympy write out a huge number.
            if (
                met
                and not along.doubts
                and (question.hypotheses or all(abs(v) <= 100 for v in values.values()))
            ):
                yield values


def _candidates(question: Question) -> Iterator[dict[Any, Any]]:
    """Simple paths first, and each of them also moved onto the edges of the regime."""
    variables, seen = list(question.variables), set()
    edges = list(_edges(question.regime, variables))
    moves = [move for count in (1, 2, 3) for move in islice(permutations(edges, count), 24)]
    moves = [move for move in moves if len({x for x, _ in move}) == len(move) <= len(variables)]
    nudges = (lambda x: x, lambda x: 2 * x, lambda x: x / 2, lambda x: x + 1, lambda x: 3 * x / 2)

    def finished(ways: dict[Any, Any]) -> dict[Any, Any]:
        return {x: sp.ceiling(way) if x.is_integer else way for x, way in ways.items()}

    def moved(ways: dict[Any, Any]) -> Iterator[dict[Any, Any]]:
        for nudge, move in product(nudges, moves):
            now = ways
            for x, edge in move:
                now = finished({**now, x: nudge(edge.xreplace(now))})
            yield now

    plain = (finished(dict(zip(variables, ways, strict=True))) for ways in _plain(question))
    first = list(islice(plain, 12 if moves else 1))
    for ways in chain(first, *map(moved, first[:2]), islice(plain, 150), *map(moved, first[2:]), plain):
        if (key := tuple(ways.values())) not in seen:
            seen.add(key)
            yield ways


def _edges(hypotheses: tuple[Any, ...], variables: list[Any]) -> Iterator[tuple[Any, Any]]:
    """For each variable that occurs once, as a power or under a logarithm, its value at equality."""
    relations = sorted(sp.Tuple(*hypotheses).atoms(sp.Rel), key=str)
    for relation, x in product(relations, variables):
        gap = (relation.lhs - relation.rhs).as_numer_denom()[0]
        rest, held = gap.as_independent(x, as_Add=True)
        factor, core = sp.factor_terms(held).as_independent(x, as_Add=False)
        base, power = core.as_base_exp()
        if factor != 0 and not power.has(x) and base in (x, sp.log(x)):
            value = (-rest / factor) ** (1 / power)
            yield x, value if base == x else sp.exp(value)


def _plain(question: Question) -> Iterator[tuple[Any, ...]]:
    count, log = len(question.variables), sp.log(t)
    yield (t,) * count
    whole = sp.Tuple(question.f, question.g, *question.regime)
    alternates = any(power.base.is_negative for power in whole.atoms(sp.Pow))
    if whole.has(*_PERIODIC) or alternates or any(x.is_even is not None for x in question.variables.values()):
        phases = (2 * t, 2 * t + 1, t + sp.S.Half, *(2 * sp.pi * t + sp.pi * k / 2 for k in range(4)))
        yield from ((way,) * count for way in phases if way.is_integer or whole.has(*_PERIODIC))
    if count == 1:
        return
    directions = list(_directions(question))
    simple = list(islice((powers for powers in product((1, 0), repeat=count) if any(powers)), 63))
    others = product((1, 2, 3), repeat=count) if count <= 3 else ()
    for powers in chain(*([directions, simple] if question.regime else [simple, directions]), others):
        yield tuple(t**a if a else log for a in powers)
    for powers in simple:
        yield tuple(t if a else sp.log(log) for a in powers)
    for powers, logs in product([*directions, *simple], islice(product((0, 1, 3), repeat=count), 1, 243)):
        yield tuple(t**a * log**b if a else log ** (b + 1) for a, b in zip(powers, logs, strict=True))


def _directions(question: Question) -> Iterator[tuple[int, ...]]:
    """Powers of t along which a term of f gains on all of g, within the regime, and then any within it."""
    names = [x.name for x in question.variables]
    orders = Orders(list(question.variables), question.constants(), question.regime)
    goals: list[Any] = [((), frozenset())]
    with contextlib.suppress(Unknown):
        small, large = orders.of(question.f).upper.across(orders.of(question.g).upper)
        goals[:0] = [(term, large) for term in sorted(small)]
    found = (orders.facts.direction(names, *goal) for goal in goals)
    yield from dict.fromkeys(powers for powers in found if powers)

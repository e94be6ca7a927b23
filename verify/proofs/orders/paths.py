"""Paths to infinity that stay inside the regime, and whether |f| <= C g fails along one."""

import contextlib
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from verify.proofs.orders.constants import MAX_STEPS, Constants
from verify.proofs.orders.expansion import Expansion
from verify.proofs.orders.itinerary import Values, t, values_to_try, ways_to_try
from verify.proofs.orders.obstacles import NotReal, Unsettled
from verify.proofs.orders.posynomial import ONE
from verify.proofs.orders.question import Question
from verify.proofs.orders.scope import truth
from verify.proofs.orders.signs import NEGATIVE, NONPOSITIVE, ZERO

# Ways to infinity are tried at the first values of the fixed symbols, and a share of them at later values.
MAX_WAYS, LATER_SHARE, MAX_VALUES = 600, 15, 16
STEPS_PER_PATH = 30  # For the substitutions.
MAX_FREE_VALUE = 100  # As an exponent, a larger one would have sympy write out a huge number.

_KINDS_OF_INTEGER = ("even", "odd", "prime", "composite")
# sympy raises TypeError or ValueError where it is asked to order numbers that are not real.
_NO_ANSWER = (Unsettled, TypeError, ValueError, ZeroDivisionError)


class Path(NamedTuple):
    ways: Values  # Each variable as a function of t, which takes whole numbers.
    values: Values  # A number for each fixed symbol.
    along: Expansion

    def put(self, e: sp.Basic) -> sp.Basic:
        return substituted(e, {**self.ways, **self.values})


def substituted(e: sp.Basic, values: Mapping[sp.Basic, Expr]) -> sp.Basic:
    """Like `xreplace`, but sympy neither decides a relation nor takes an empty sum for a negative one."""
    if e in values:
        return values[e]
    parts = tuple(substituted(part, values) for part in e.args)
    if parts == e.args:
        return e
    if e.is_Relational and not all(side.is_Rational for side in parts):
        return e.func(*parts, evaluate=False)
    if isinstance(e, sp.Sum | sp.Product) and any(_is_empty_range(*limits[1:]) for limits in parts[1:]):
        return sp.S.Zero if isinstance(e, sp.Sum) else sp.S.One
    return e.func(*parts)


def _is_empty_range(first: Expr, last: Expr) -> bool:
    length = last - first
    return bool(length.is_Rational and length < 0)


def is_empty(question: Question) -> bool:
    """Whether the regime's orders contradict each other: it would have 1 tend to 0."""
    return question.magnitudes().dominance.far_below(ONE, ONE)


def inside(question: Question, tries: int = MAX_WAYS) -> Iterator[Path]:
    """Paths that meet every hypothesis once t is large, and on which neither side is known not to be real."""
    constants = question.constants(assuming=False)
    allowed = (values for values in values_to_try(question) if _are_allowed(values, question, constants))
    for rank, values in enumerate(islice(allowed, MAX_VALUES)):
        for ways in islice(ways_to_try(question), tries // LATER_SHARE if rank else tries):
            if constants.steps > MAX_STEPS // 2:  # The last path has the other half.
                return
            constants.spend(STEPS_PER_PATH)
            with contextlib.suppress(*_NO_ANSWER):
                fixed_ways = {x: substituted(way, values) for x, way in ways.items()}
                path = Path(fixed_ways, values, Expansion(t, constants))
                if _is_inside(path, question):
                    yield path


def fails(question: Question, path: Path) -> bool:
    """Whether |f| <= C g is certain to fail along the path, for every C, with both sides real."""
    along = path.along
    with contextlib.suppress(*_NO_ANSWER):
        f, g = path.put(question.f), path.put(question.g)
        if 0 in along.signs(f):
            return False
        right = along.of(g).size
        outgrows = right is not None and along.arithmetic.compare(along.of(f).terms[0].growth, right) > 0
        if outgrows or _is_never_positive(question, path):
            for part in partial_parts(sp.Tuple(question.f, question.g, *question.regime)):
                along.of(path.put(part))  # Substitution may have cancelled what is not real.
            return not along.doubts
    return False


def _is_never_positive(question: Question, path: Path) -> bool:
    """Of g, at all values of the fixed symbols. That log(1 / delta) is negative at 2 shows nothing."""
    if not path.along.signs(path.put(question.g)) <= NONPOSITIVE:
        return False
    return Expansion(t, question.constants()).signs(substituted(question.g, path.ways)) in (ZERO, NEGATIVE)


def partial_parts(e: sp.Basic) -> Iterator[Expr]:
    """The subexpressions that are not defined everywhere."""
    if isinstance(e, sp.log) or (e.is_Pow and not (e.exp.is_Integer and e.exp > 0)):
        yield e
    if not isinstance(e, sp.Sum | sp.Product | sp.Integral | sp.Piecewise):
        for part in e.args:
            yield from partial_parts(part)


def _are_allowed(values: Values, question: Question, constants: Constants) -> bool:
    if not question.hypotheses:
        return all(abs(value) <= MAX_FREE_VALUE for value in values.values())
    along = Expansion(t, constants)
    with contextlib.suppress(*_NO_ANSWER):
        are_met = all(truth(substituted(hypothesis, values), along) for hypothesis in question.hypotheses)
        return are_met and not along.doubts
    return False


def _is_inside(path: Path, question: Question) -> bool:
    along = path.along
    if not all(_is_as_declared(way, question.variables[x]) for x, way in path.ways.items()):
        return False
    if not all(truth(path.put(hypothesis), along) for hypothesis in question.regime):
        return False
    if not all(map(along.tends_to_infinity, path.ways.values())) or along.doubts:
        return False
    return not any(_is_not_real(path.put(side), along) for side in (question.f, question.g))


def _is_as_declared(way: Expr, variable: sp.Symbol) -> bool:
    declared = variable.assumptions0
    kinds = _KINDS_OF_INTEGER if variable.is_integer else (*_KINDS_OF_INTEGER, "rational", "integer")
    return all(getattr(way, f"is_{kind}") == declared[kind] for kind in kinds if kind in declared)


def _is_not_real(e: Expr, along: Expansion) -> bool:
    try:
        along.of(e)
    except Unsettled as obstacle:
        return isinstance(obstacle, NotReal)
    return False

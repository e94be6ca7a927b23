"""The kernel's table of functions, read in sympy's expressions."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache

import sympy as sp
from sympy import Expr, Rel

from verify.proofs.kernel.functions import FUNCTIONS, Function, function
from verify.proofs.kernel.terms import Term, conjuncts, real, term
from verify.proofs.orders.side_conditions import le, lt, ne

_NAMES = {getattr(sp, name): name for name in FUNCTIONS if isinstance(getattr(sp, name, None), type)}
_HEADS: dict[str, Callable[..., sp.Basic]] = {name: kind for kind, name in _NAMES.items()}
_HEADS |= {"+": sp.Add, "*": sp.Mul, "^": sp.Pow, "<": lt, "<=": le, "!=": ne, "pi": lambda: sp.pi}
_HEADS["if"] = lambda condition, then, otherwise: sp.Piecewise((then, condition), (otherwise, True))


def definition(e: Expr) -> Expr | None:
    """`e` with its outermost function written through others, if the table defines that one so."""
    formula = _row(e).definition
    if formula is None:
        return None
    return _with_arguments(formula(*_variables(len(e.args))), e.args)


def domain(e: Expr) -> list[Rel]:
    """Relations that hold wherever a root, a quotient or a smooth function is defined and real."""
    if e.is_Pow and e.exp.is_Rational:
        return _relations(FUNCTIONS["^"].domain(*_variables(1), _number(e.exp)), e.args)
    if is_smooth(e):
        return _relations(_row(e).domain(*_variables(1)), e.args)
    return []


def is_smooth(e: Expr) -> bool:
    """Whether its outermost function is continuous on its domain, and differentiable in the `interior`."""
    return _row(e).derivative is not None


def interior(e: Expr) -> list[Rel]:
    return [*domain(e), *_relations(_row(e).interior(*_variables(1)), e.args)]


def _row(e: Expr) -> Function:
    if e.func not in _NAMES:
        return Function()
    return function(Term(_NAMES[e.func], _variables(len(e.args))))


@cache
def _variables(count: int) -> tuple[Term, ...]:
    return tuple(real(str(place)) for place in range(count))


def _number(value: sp.Rational) -> Term:
    return term(Fraction(value.p, value.q))


def _relations(formula: Term, arguments: tuple[Expr, ...]) -> list[Rel]:
    return [_with_arguments(part, arguments) for part in conjuncts(formula)]


def _with_arguments(formula: Term, arguments: tuple[Expr, ...]) -> sp.Basic:
    if formula.value is not None:
        return sp.Rational(formula.value)
    if formula.head == "real":
        return arguments[int(str(formula.label))]
    return _HEADS[formula.head](*(_with_arguments(part, arguments) for part in formula.parts))

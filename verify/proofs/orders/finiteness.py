"""Check that an expression which does not grow is a finite real number."""

import sympy as sp
from sympy import Expr
from sympy.core.function import AppliedUndef

from verify.claims.indexed import Extremum
from verify.proofs.orders.constants import declared_signs
from verify.proofs.orders.enclosure import is_finite_number
from verify.proofs.orders.obstacles import NotReal, Unsettled
from verify.proofs.orders.rewriting import rewritten
from verify.proofs.orders.scope import Scope
from verify.proofs.orders.signs import NEGATIVE, NONNEGATIVE, POSITIVE, ZERO, Signs

_DEFINED_EVERYWHERE = (
    *(sp.Add, sp.Mul, sp.exp, sp.Abs, sp.Max, sp.Min, sp.floor, sp.ceiling),
    *(sp.sin, sp.cos, sp.erf, sp.erfc, sp.atan),
)
_MAY_HIDE_AN_INFINITY = (sp.Integral, sp.Limit, sp.Derivative, sp.oo, -sp.oo, sp.zoo, sp.nan, sp.I)


def as_constant(e: Expr, scope: Scope) -> Expr:
    """The constant, written in functions whose signs the rules can tell.

    It raises NotReal if the constant is never real, and adds to the scope's doubts if it is not always.
    """
    if e.is_Atom or isinstance(e, AppliedUndef):
        return _atom(e, scope)
    if isinstance(e, (sp.Pow, sp.log, *_DEFINED_EVERYWHERE)):
        return _elementary(e, scope)
    if isinstance(e, sp.Function) and not e.free_symbols and not e.has(sp.Sum) and is_finite_number(e):
        return e
    try:
        return as_constant(rewritten(e, scope), scope)
    except Unsettled as obstacle:
        if isinstance(obstacle, NotReal) or not _is_finite_where_defined(e):
            raise
    scope.doubts.append(e)
    return scope.constants.unknown(e)


def _atom(e: sp.Basic, scope: Scope) -> Expr:
    if not isinstance(e, Expr) or e.is_real is False or e is sp.nan:
        raise NotReal(f"`{e}` is not a finite real number")
    if isinstance(e, sp.Indexed | AppliedUndef):
        return scope.constants.unknown(e, declared_signs(e))
    return e


def _elementary(e: Expr, scope: Scope) -> Expr:
    parts = [as_constant(part, scope) for part in e.args]
    if not isinstance(e, _DEFINED_EVERYWHERE):
        signs = scope.constants.signs(parts[0])
        allowed = _allowed_bases(parts[1], scope) if e.is_Pow else POSITIVE
        if not signs & allowed:
            raise NotReal(f"`{e}` is not a finite real number")
        if not signs <= allowed:
            scope.doubts.append(e)
    return e if parts == list(e.args) else e.func(*parts)


def _allowed_bases(exponent: Expr, scope: Scope) -> Signs:
    allowed = POSITIVE
    if scope.constants.signs(exponent) <= NONNEGATIVE:
        allowed |= ZERO
    if exponent.is_integer:
        allowed |= NEGATIVE
    return allowed


def _is_finite_where_defined(e: Expr) -> bool:
    """Only a limit can hide an infinity. A plain number has no other point at which to be defined."""
    is_finitely_made = isinstance(e, sp.Function | sp.Sum | sp.Product | Extremum)
    return is_finitely_made and not e.has(*_MAY_HIDE_AN_INFINITY) and bool(e.free_symbols)

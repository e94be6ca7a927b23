"""A limit, as the constant term of a series with a bound on its remainder."""

import sympy as sp
from sympy import Expr, oo

from verify.proofs.analysis.identities import can_expand, is_zero
from verify.proofs.analysis.smoothness import Hypotheses
from verify.proofs.orders.constants import Constants, symbol_with
from verify.proofs.orders.expansion import Expansion
from verify.proofs.orders.obstacles import Unsettled
from verify.proofs.orders.side_conditions import is_defined, le

LARGE = 10**6  # A function that is defined past it is defined in the end.
_EXPANDED = (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log, sp.Abs, sp.Max, sp.Min, sp.sin, sp.cos, sp.atan, sp.erf)


def limit(f: Expr, x: sp.Symbol, end: Expr, side: int, given: Hypotheses) -> Expr | None:
    """The finite limit of f as x nears the end, from above if side is 1. None if there may be none.

    An x that is declared an integer goes to infinity through the integers.
    """
    is_infinite = end in (oo, -oo)
    s = sp.Dummy("s", positive=True, integer=(is_infinite and x.is_integer) or None)
    f = f.xreplace({x: sp.sign(end) * s if is_infinite else end + side / s})
    value = _at_infinity(f, s, given)
    if value is None and can_expand(f) and is_defined(f, (*given, le(LARGE, s))):
        # A common factor may have an endless series, behind which the other terms hide.
        return _at_infinity(sp.factor_terms(sp.expand(f)), s, given)
    return value


def _at_infinity(f: Expr, s: sp.Symbol, given: Hypotheses) -> Expr | None:
    constants = Constants(given)
    try:
        names = _names_for_constants(f, s, constants, given)
        along = Expansion(s, constants)
        growing, value, _ = along.parts(f.xreplace(names))
    except Unsettled:
        return None
    meanings = {name: part for part, name in names.items()}
    value = value.xreplace(meanings)
    if not all(is_zero(coefficient.xreplace(meanings)) for coefficient, _ in growing):
        return None
    if not value.free_symbols <= f.free_symbols:  # It holds a quantity that is only bounded.
        return None
    doubts = (doubt.xreplace(meanings) for doubt in along.doubts)
    return (
        value if all(s not in doubt.free_symbols and is_defined(doubt, given) for doubt in doubts) else None
    )


def _names_for_constants(
    e: Expr, s: sp.Symbol, constants: Constants, given: Hypotheses
) -> dict[Expr, sp.Symbol]:
    """A symbol for each constant such as gamma(a) or r[1], of which a series would keep only an estimate."""
    if e.is_Number or e.is_NumberSymbol or e.is_Symbol:
        return {}
    if isinstance(e, Expr) and not isinstance(e, _EXPANDED) and s not in e.free_symbols:
        if not is_defined(e, given):
            raise Unsettled(f"`{e}` may be undefined")
        return {e: symbol_with(constants.signs(e), "c")}
    names: dict[Expr, sp.Symbol] = {}
    for part in () if isinstance(e, sp.Sum | sp.Product | sp.Integral | sp.Indexed) else e.args:
        names |= _names_for_constants(part, s, constants, given)
    return names

"""Check that an expression which does not grow is a finite real number."""

from typing import TYPE_CHECKING, Any

import sympy as sp
from sympy.core.function import AppliedUndef

from verify.proofs.orders import special
from verify.proofs.orders.constants import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    TABULATED,
    ZERO,
    Undefined,
    Unknown,
    enclosure,
)

if TYPE_CHECKING:
    from verify.proofs.orders.expansion import Expansion

_EVERYWHERE = (
    *(sp.Add, sp.Mul, sp.exp, sp.Abs, sp.Max, sp.Min, sp.floor, sp.ceiling),
    *(sp.sin, sp.cos, sp.erf, sp.erfc, sp.atan),
)


def checked(e: Any, scope: "Expansion") -> Any:
    """The constant, written in functions whose signs the rules can tell.

    It raises Undefined if the constant is never real, and adds to the scope's doubts if it is not always.
    """
    constants = scope.constants
    if e.is_Atom or isinstance(e, AppliedUndef):
        if not isinstance(e, sp.Expr) or e.is_real is False or e is sp.nan:
            raise Undefined(f"`{e}` is not a finite real number")
        signs = POSITIVE if e.is_positive else NONNEGATIVE if e.is_nonnegative else ANY
        return constants.unknown(e, signs) if isinstance(e, sp.Indexed | AppliedUndef) else e
    if e.is_Pow or isinstance(e, (sp.log, *_EVERYWHERE)):
        parts = [checked(part, scope) for part in e.args]
        if not isinstance(e, _EVERYWHERE):
            signs, allowed = constants.signs(parts[0]), _allowed(parts, scope)
            if not signs & allowed:
                raise Undefined(f"`{e}` is not a finite real number")
            if not signs <= allowed:
                scope.doubts.append(e)
        return e if parts == list(e.args) else e.func(*parts)
    if isinstance(e, TABULATED) and e.is_number:
        for part in e.args:
            checked(part, scope)
        if enclosure(e, {}).delta < float("inf"):
            return e
        raise Unknown(f"`{e}` may not be a finite real number")
    try:
        return checked(special.elementary(e, scope), scope)
    except Unknown as unknown:
        # Only a limit can hide an infinity: any other function of constants is finite where it is defined.
        if isinstance(unknown, Undefined) or not _finitely_made(e):
            raise
    scope.doubts.append(e)
    return constants.unknown(e)


def _allowed(parts: list[Any], scope: "Expansion") -> frozenset[int]:
    """The signs that the argument of a logarithm, or the base of a power, may have."""
    if len(parts) == 1:
        return POSITIVE
    zero = ZERO if scope.constants.signs(parts[1]) <= NONNEGATIVE else frozenset()
    return POSITIVE | zero | (NEGATIVE if parts[1].is_integer else frozenset())


def _finitely_made(e: Any) -> bool:
    infinite = e.has(sp.Integral, sp.Limit, sp.Derivative, sp.oo, -sp.oo, sp.zoo, sp.nan, sp.I)
    return isinstance(e, sp.Function | sp.Sum | sp.Product) and not infinite and not e.is_number

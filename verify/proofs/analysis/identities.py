"""Whether an expression is 0, by multiplying out."""

import math

import sympy as sp
from sympy import Expr

MAX_TERMS, MAX_POWER = 20_000, 200  # Past these, multiplying out would seem to hang.
MAX_SHIFT = 30  # Between the arguments of two gamma functions that are written through one.

_RECIPROCAL = sp.Function("reciprocal_gamma")  # 1 / gamma, which has no poles.


def is_zero(e: Expr) -> bool:
    """Whether it is 0 wherever it is defined, by the laws of fractions, powers, exp, sin, cos and gamma."""
    totals = sorted(e.atoms(sp.Sum, sp.Product, sp.Integral), key=sp.default_sort_key)
    e = e.xreplace({total: sp.Dummy() for total in totals})
    e = _with_one_gamma(e).rewrite([sp.sin, sp.cos], sp.exp)
    for _ in range(2):  # Multiplying out may bring new denominators to light, as in exp(-x).
        if not can_expand(e) or not can_expand(top := e.as_numer_denom()[0]):
            return False
        e = sp.expand(top)
    return bool(e == 0 or sp.powsimp(e, combine="exp") == 0)


def can_expand(e: Expr) -> bool:
    """Whether multiplying everything out gives few enough terms to work with."""
    return all(_count_of_terms(part) <= MAX_TERMS for part in sp.preorder_traversal(e))


def _count_of_terms(e: sp.Basic) -> int:
    if e.is_Add:
        return sum(map(_count_of_terms, e.args))
    if e.is_Mul:
        return math.prod(map(_count_of_terms, e.args))
    if not (e.is_Pow and e.exp.is_Rational and (count := _count_of_terms(e.base)) > 1):
        return 1
    power = int(abs(e.exp))
    return MAX_TERMS + 1 if power > MAX_POWER or count > MAX_TERMS else math.comb(count + power - 1, power)


def _with_one_gamma(e: Expr) -> Expr:
    """Gamma functions whose arguments differ by integers, written through the one of largest argument."""
    e = e.replace(sp.gamma, lambda u: 1 / _RECIPROCAL(u))
    arguments = {value: sp.expand(value.args[0]) for value in e.atoms(_RECIPROCAL)}
    shifted = {}
    for value, u in arguments.items():
        gaps = [other - u for other in arguments.values()]
        shift = max(gap for gap in gaps if gap.is_Integer and gap <= MAX_SHIFT)
        shifted[value] = sp.Mul(*(u + step for step in range(shift))) * _RECIPROCAL(u + shift)
    return e.xreplace(shifted)

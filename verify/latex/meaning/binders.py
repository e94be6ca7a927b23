"""Sums, products and "for all", built and searched with each index kept where it was written."""

from collections.abc import Iterator

import sympy as sp
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean

from verify.claims.indexed import OverRange, for_all
from verify.latex.meaning.context import Limit, Limits

_BINDERS = (sp.Sum, sp.Product, sp.Integral, OverRange)


def over(kind: type[sp.Expr], term: sp.Expr, limit: Limit) -> sp.Expr:
    """As it was written. sympy's own constructors would multiply indicators out, and merge sums."""
    total = sp.Expr.__new__(kind, term, sp.Tuple(*limit))
    if not isinstance(total, OverRange):
        total.is_commutative = True
    return total


def branch(condition: Boolean, then: sp.Expr, otherwise: sp.Expr) -> sp.Expr:
    if condition in (sp.true, sp.false):
        return then if condition else otherwise
    pairs = (sp.Basic.__new__(ExprCondPair, *pair) for pair in ((then, condition), (otherwise, sp.true)))
    return sp.Basic.__new__(sp.Piecewise, *pairs)


def parts_of(formula: sp.Basic, limits: Limits = ()) -> Iterator[tuple[sp.Basic, Limits]]:
    """Each part, with the ranges that it stands in."""
    yield formula, limits
    if not isinstance(formula, _BINDERS):
        for part in formula.args:
            yield from parts_of(part, limits)
        return
    for limit in reversed(formula.limits):
        for end in limit[1:]:
            yield from parts_of(end, limits)
        limits = (*limits, Limit(*limit))
    yield from parts_of(formula.function, limits)


def bearing_on(formula: sp.Basic, limits: Limits) -> Limits:
    """Those limits whose index is in the formula, or in the ends of another such."""
    needed, kept = set(formula.free_symbols), []
    for limit in reversed(limits):
        if limit.symbol in needed:
            needed = (needed - {limit.symbol}) | limit.first.free_symbols | limit.last.free_symbols
            kept.append(limit)
    return tuple(reversed(kept))


def everywhere(relation: Boolean, limits: Limits) -> Boolean:
    return for_all(relation, *reversed(limits)) if limits and relation is not sp.true else relation

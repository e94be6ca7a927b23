"""A sum, product, maximum or minimum over indices, and an integral."""

from collections.abc import Callable
from dataclasses import replace
from math import prod

import sympy as sp

from verify.claims.indexed import MaxOver, MinOver
from verify.latex.meaning import algebra
from verify.latex.meaning.binders import branch, over, parts_of
from verify.latex.meaning.context import Context, Limit
from verify.latex.meaning.matching import match
from verify.latex.meaning.names import name_of
from verify.latex.meaning.ranges import Clause, bind, clauses_in, require_integers
from verify.latex.meaning.relations import conjuncts
from verify.latex.notation.atoms import Atom, Atoms, spelled, split, within

MAX_TERMS = 10_000
_ENDLESS = 100  # What a series or an integral counts as, in terms.
Term = Callable[[Context], sp.Expr]
_KINDS = {r"\sum": sp.Sum, r"\prod": sp.Product, r"\max": MaxOver, r"\min": MinOver}
_NEUTRAL = {r"\sum": sp.S.Zero, r"\prod": sp.S.One}


def total(context: Context, sign: Atom, term: Term, atoms: Atoms) -> sp.Expr:
    """`atoms` are those of its term."""
    inner, letters = _under(context, sign, atoms)
    value, conditions = _number(term(inner), sign), inner.guards[len(context.guards) :]
    if sign.text == r"\prod" and _ends_in_another(value, inner.limits[-1]):
        raise sign.refusal("this product may end before the next one, or hold it: put each in brackets")
    if conditions:
        value = branch(sp.And(*conditions), value, _NEUTRAL[sign.text])
    for limit in reversed(inner.limits[len(context.limits) :]):
        value = _sum(value, limit) if sign.text == r"\sum" else over(_KINDS[sign.text], value, limit)
    for letter in letters:
        context.close(letter)
    return _affordable(value, sign)


def _ends_in_another(term: sp.Expr, limit: Limit) -> bool:
    return any(
        each.has(sp.Product) and limit.symbol not in each.free_symbols for each in sp.Mul.make_args(term)
    )


def _affordable(value: sp.Expr, sign: Atom) -> sp.Expr:
    """sympy works out a total that has no symbols whenever it wants its sign."""
    if not value.free_symbols and max(prod(map(_cost, limits)) for _, limits in parts_of(value)) > MAX_TERMS:
        raise sign.refusal(
            f"this has no symbols, and passes the limit of {MAX_TERMS:,} terms: end its range at a symbol"
        )
    return value


def _cost(limit: Limit) -> int:
    length = limit.last - limit.first + 1
    return max(int(length), 1) if limit.symbol.is_integer and length.is_Integer else _ENDLESS


def _sum(term: sp.Expr, limit: Limit) -> sp.Expr:
    r"""In `\sum_t a_t \sum_s b_s` the second sum is in the term of the first, but is meant as a factor."""
    sums = [factor for factor in sp.Mul.make_args(term) if factor.has(sp.Sum)]
    outside = [factor for factor in sums if limit.symbol not in factor.free_symbols]
    inside = [factor for factor in sp.Mul.make_args(term) if factor not in outside]
    return sp.Mul(*outside, over(sp.Sum, sp.Mul(*inside), limit))


def _under(context: Context, sign: Atom, term: Atoms) -> tuple[Context, list[Atom]]:
    """With the indices bound, and with any conditions after them as guards."""
    letters: list[Atom] = []
    clauses = clauses_in(sign.sub) if sign.sub and len(sign.sups) <= 1 else []
    for clause in clauses:
        top = sign.sups[0] if sign.sups and not letters else None
        if _brings_an_index(context, clause, letters) and (bound := bind(context, clause, top)):
            if letters or sign.text not in _NEUTRAL:
                require_integers(clause, bound[1], term)
            context, letters = bound[0], letters + bound[1]
        elif letters and clause.atoms and not clause.letters and sign.text in _NEUTRAL:
            context = replace(context, guards=(*context.guards, *conjuncts(context, clause.atoms, sign)))
        else:
            letters = []
            break
    if not letters:
        raise sign.refusal(
            rf"{spelled([sign])[:60]} needs a range of integers: write _{{t=1}}^n, _{{t \in [n]}} or "
            r"_{1 \le t \le n}"
        )
    if {name_of(atom) for sup in sign.sups for atom in within(sup)} & set(map(name_of, letters)):
        raise sign.refusal(f"{spelled([sign])[:60]} runs up to its own index: use another letter")
    return context, letters


def _brings_an_index(context: Context, clause: Clause, letters: list[Atom]) -> bool:
    r"""After the first range, `j \ge i` and `\Delta_k > 0` are conditions."""
    sides, signs = split(clause.atoms, ["=", r"\in", "<", r"\le"])
    subject = sides[len(signs) > 1][:1]
    known = match(context, subject[0]) if subject else None
    if known and known.indices:
        return False
    return not letters or bool(signs and not (known and known.name in context.bound))


def integral(context: Context, sign: Atom, variable: Atom, term: Term) -> sp.Expr:
    if sign.sub is None or len(sign.sups) != 1 or (variable.sups and spelled(variable.sups[0]) != "'"):
        raise sign.refusal(r"an integral needs both its ends and its variable: write \int_a^b f(x) \, dx")
    ends = [_number(context.end(end, sign), sign) for end in (sign.sub, sign.sups[0])]
    is_positive = all(end.is_extended_nonnegative for end in ends)  # An end itself adds nothing.
    symbol = context.fresh(variable, "positive" if is_positive else "real")
    limit = Limit(symbol, *ends)
    inner = replace(
        context, bound={**context.bound, name_of(variable): symbol}, limits=(*context.limits, limit)
    )
    integrand = _number(term(inner), sign)
    context.close(variable)
    return _affordable(over(sp.Integral, integrand, limit), sign)


def _number(value: sp.Expr, sign: Atom) -> sp.Expr:
    if value.is_Matrix:
        raise sign.refusal(
            rf"{sign.text} takes numbers, not {algebra.shape_of(value)}: write X^\top X, or entries"
        )
    return value

"""The value of a series that converges. Its index j counts from 0."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Expr
from sympy.concrete.gosper import gosper_term

from verify.proofs.analysis.identities import can_expand, is_zero
from verify.proofs.analysis.limits import limit
from verify.proofs.analysis.smoothness import Hypotheses, all_follow, by_definition
from verify.proofs.orders.side_conditions import follows, is_defined, le, lt

MAX_OPERATIONS = 40  # In a term. On a longer one Gosper's algorithm may seem to hang.
MAX_SKIPPED = 100  # Terms of a known series that are subtracted one by one.

j = sp.Dummy("j", integer=True, nonnegative=True)


class PowerSeries(NamedTuple):
    """The term factor * coefficient * ratio^j, where only the coefficient holds j."""

    factor: Expr
    coefficient: Expr
    ratio: Expr


def infinite_sum(term: Expr, t: sp.Symbol, first: Expr, given: Hypotheses) -> Expr | None:
    """From the integer `first` on. None if a term may be undefined, or if it may diverge."""
    term = term.xreplace({t: first + j})
    if not is_defined(term, given):
        return None
    term = by_definition(term)
    if (value := _whole(term, given)) is not None:
        return value
    for parts in dict.fromkeys(sp.Add.make_args(form) for form in (term, sp.expand_mul(term))):
        if len(parts) > 1 and all(is_defined(part, given) for part in parts):
            values = [_whole(part, given) for part in parts]
            if None not in values:
                return sp.Add(*values)
    return None


def _whole(term: Expr, given: Hypotheses) -> Expr | None:
    series = _as_power_series(term, given)
    for rule in _KNOWN:
        if (value := rule(series.coefficient, series.ratio, given)) is not None:
            return series.factor * value
    return _telescoped(term, given)


def _as_power_series(term: Expr, given: Hypotheses) -> PowerSeries:
    """b^(m + a j) is b^m (b^a)^j, so that g^j p^j is (g p)^j."""
    factor, rest = term.as_independent(j, as_Add=False)
    coefficient = ratio = sp.S.One
    for part in sp.Mul.make_args(rest):
        base, exponent = part.as_base_exp()
        start, step = exponent.xreplace({j: sp.S.Zero}), exponent.diff(j)
        is_geometric = not base.has(j) and exponent.is_polynomial(j) and not step.has(j)
        if is_geometric and _obeys_the_laws_of_powers(base, start, step, given):
            factor, ratio = factor * base**start, ratio * base**step
        else:
            coefficient *= part
    return PowerSeries(factor, coefficient, ratio)


def _obeys_the_laws_of_powers(base: Expr, start: Expr, step: Expr, given: Hypotheses) -> bool:
    """The term is defined at every j, so with a base of 0 neither exponent is negative."""
    return bool(start.is_integer and step.is_integer) or follows(le(0, base), given)


def _differences(polynomial: Expr) -> Iterator[tuple[int, Expr]]:
    """Each k and d, such that the polynomial is the sum of d binomial(j, k), by Newton's formula."""
    for k in range(sp.degree(polynomial, j) + 1):
        yield k, polynomial.xreplace({j: sp.S.Zero})
        polynomial = sp.expand(polynomial.xreplace({j: j + 1}) - polynomial)


def _geometric(coefficient: Expr, r: Expr, given: Hypotheses) -> Expr | None:
    """The sum of binomial(j, k) r^j is r^k / (1 - r)^(k + 1)."""
    if not (coefficient.is_polynomial(j) and all_follow([lt(-1, r), lt(r, 1)], given)):
        return None
    return sp.Add(*(d * r**k / (1 - r) ** (k + 1) for k, d in _differences(coefficient)))


def _exponential(coefficient: Expr, r: Expr, given: Hypotheses) -> Expr | None:
    """The sum of p(i) r^i / i! over i = j + m, from that of binomial(i, k) r^i / i!, exp(r) r^k / k!."""
    gammas = coefficient.atoms(sp.gamma)
    if len(gammas) != 1:
        return None
    (gamma,) = gammas
    m = gamma.args[0] - j - 1
    if not (m.is_Integer and 0 <= m <= MAX_SKIPPED and (coefficient * gamma).is_polynomial(j)):
        return None
    p = (coefficient * gamma).xreplace({j: j - m})
    whole = sp.exp(r) * sp.Add(*(d * r**k / sp.factorial(k) for k, d in _differences(p)))
    skipped = sp.Add(*(p.xreplace({j: sp.Integer(i)}) * r**i / sp.factorial(i) for i in range(m)))
    return _over_a_power(whole - skipped, r, m, given)


def _over_a_power(value: Expr, r: Expr, m: int, given: Hypotheses) -> Expr | None:
    return value / r**m if is_defined(r**-m, given) else None


def _reciprocal_powers(coefficient: Expr) -> tuple[sp.Integer, sp.Rational] | None:
    """m and p, if it is 1 / (j + m)^p for a small positive integer m."""
    base, exponent = coefficient.as_base_exp()
    m = base - j
    return (m, -exponent) if m.is_Integer and 1 <= m <= MAX_SKIPPED and exponent.is_Rational else None


def _zeta(coefficient: Expr, r: Expr, given: Hypotheses) -> Expr | None:
    m, p = _reciprocal_powers(coefficient) or (0, 0)
    if r != 1 or p <= 1:
        return None
    return sp.zeta(p) - sp.Add(*(sp.Integer(i) ** -p for i in range(1, m)))


def _logarithmic(coefficient: Expr, r: Expr, given: Hypotheses) -> Expr | None:
    """The sum of r^i / i from 1 on is -log(1 - r)."""
    m, p = _reciprocal_powers(coefficient) or (0, 0)
    if p != 1 or not all_follow([le(-1, r), lt(r, 1)], given):
        return None
    return _over_a_power(-sp.log(1 - r) - sp.Add(*(r**i / i for i in range(1, m))), r, m, given)


_KNOWN: list[Callable[[Expr, Expr, Hypotheses], Expr | None]] = [
    _geometric,
    _exponential,
    _zeta,
    _logarithmic,
]


def _telescoped(term: Expr, given: Hypotheses) -> Expr | None:
    primitive = _antidifference(term)
    if primitive is None or not is_defined(primitive, given):
        return None
    end = limit(primitive, j, sp.oo, -1, given)
    return None if end is None else end - primitive.xreplace({j: sp.S.Zero})


@lru_cache(maxsize=256)
def _antidifference(term: Expr) -> Expr | None:
    """G such that G(j + 1) - G(j) is the term."""
    if (
        term.has(sp.Sum, sp.Product, sp.Piecewise)
        or sp.count_ops(term) > MAX_OPERATIONS
        or not can_expand(term)
    ):
        return None
    return next((g for g in _proposals(term) if is_zero(g.xreplace({j: j + 1}) - g - term)), None)


def _proposals(term: Expr) -> Iterator[Expr]:
    parts = sp.Add.make_args(term)
    if len(parts) == 2:  # It may be written as a difference already.
        yield from (-part for part in parts)
    for pieces in dict.fromkeys([parts, (sp.together(term),)]):
        ratios = [gosper_term(piece, j) for piece in pieces]
        if None not in ratios:
            primitive = sp.Add(
                *(sp.factor(ratio) * piece for ratio, piece in zip(ratios, pieces, strict=True))
            )
            yield sp.factor(primitive) if primitive.is_rational_function(j) else primitive

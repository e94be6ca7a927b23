"""An antiderivative of a term, up to a remainder of known order.

If F(k) - F(k - 1) has the order of a term of one sign, then the sum up to n has the order of F(n), apart
from a constant (the Stolz-Cesaro theorem). For an integral, F' takes the place of the difference. F is
guessed from the term's leading growth, and the guess is checked by expanding it.
"""

from typing import NamedTuple, cast

import sympy as sp
from sympy import Expr, log

from verify.proofs.orders.obstacles import Unsettled
from verify.proofs.orders.scope import Scope, SeriesScope
from verify.proofs.orders.series import STEADY, Growth, growth_at
from verify.proofs.orders.signs import POSITIVE
from verify.proofs.orders.totals import INDEX

EXACT_TERMS = 2  # More would let more of a sum cancel against the rest of a claim.


class Antiderivative(NamedTuple):
    """exact + theta * remainder, for a bounded theta."""

    exact: Expr
    remainder: Expr
    theta_is_positive: bool
    converges: bool  # Whether it tends to 0.


def antiderivative(term: Expr, x: sp.Symbol, is_sum: bool, scope: Scope) -> Antiderivative:
    """For large x. The term holds no other variable."""
    key, memory = ("antiderivative", term, x, is_sum), scope.constants.memory
    if key not in memory:
        memory[key] = _term_by_term(term, scope.along(x), is_sum)
    return cast(Antiderivative, memory[key])


def require_convergence(term: Expr, x: sp.Symbol, is_sum: bool, scope: Scope) -> None:
    if x == INDEX and _passes_leibniz_test(term, scope.along(x)):
        return
    if not antiderivative(term, x, is_sum, scope).converges:
        raise Unsettled("a sum or an integral may diverge")


def _passes_leibniz_test(term: Expr, along: SeriesScope) -> bool:
    """Whether it alternates, and its size falls to 0."""
    k = along.variable
    sizes = (sp.powsimp(term / (-1) ** power) for power in (k, k + 1, k - 1))
    return any(
        _is_monotone_in_the_end(size, along) and along.tends_to_infinity(1 / abs(size)) for size in sizes
    )


def _is_monotone_in_the_end(e: Expr, along: SeriesScope) -> bool:
    """By Hardy's theorem, all that is made of exp, log and powers of positive bases is."""
    if not is_exp_log(e):
        return False
    return all(along.signs(power.base) == POSITIVE for power in e.atoms(sp.Pow))


def is_exp_log(e: Expr) -> bool:
    others = e.atoms(sp.Function, sp.Min, sp.Max, sp.Sum, sp.Product, sp.Integral)
    return all(isinstance(part, sp.exp | sp.log) for part in others)


def _term_by_term(term: Expr, along: SeriesScope, is_sum: bool) -> Antiderivative:
    exact, converges = sp.S.Zero, True
    for count in range(EXACT_TERMS + 1):
        left = along.of(term - _slope(exact, along.variable, is_sum))
        if along.doubts:
            raise Unsettled("a term of a sum or an integral may be undefined")
        if left.size is None:
            break
        guess, slope = _guess(left.size, along, is_sum)
        converges &= along.arithmetic.compare(along.of(guess).terms[0].growth, STEADY) < 0
        if not left.terms:
            return Antiderivative(exact, guess, False, converges)
        multiple = left.terms[0].coefficient / slope
        if count == EXACT_TERMS or multiple.free_symbols & along.constants.moving:
            sign, *others = along.constants.signs(multiple)
            return Antiderivative(exact, guess if others else sign * guess, not others, converges)
        exact += multiple * guess
    return Antiderivative(exact, sp.S.Zero, False, converges)


def _guess(growth: Growth, along: SeriesScope, is_sum: bool) -> tuple[Expr, Expr]:
    """F and a constant c other than 0, such that F's slope is c times the growth, to leading order."""
    x = along.variable
    m = growth_at(growth, x)
    if m.free_symbols & along.constants.moving:
        raise Unsettled("an exponent in a sum oscillates")
    if all(isinstance(scale, int) for scale, _ in growth):
        guesses = [m * x, m * x * log(x), m * x * log(x) * log(log(x))]
    else:
        rate = along.of(sp.expand_log(log(m), force=True).diff(x)).size
        guesses = [m / growth_at(rate or STEADY, x), m, m.xreplace({x: x + 1})]
    for guess in guesses:
        slope = along.of(_slope(guess, x, is_sum))
        if slope.terms and along.arithmetic.compare(slope.terms[0].growth, growth) == 0:
            along.arithmetic.sign(slope.terms[0].coefficient)  # It raises if that may be 0.
            return guess, slope.terms[0].coefficient
    raise Unsettled(f"no antiderivative of `{m}` is known")


def _slope(f: Expr, x: sp.Symbol, is_sum: bool) -> Expr:
    return f - f.xreplace({x: x - 1}) if is_sum else f.diff(x)

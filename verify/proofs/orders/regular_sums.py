"""The order of a sum of positive terms that change as powers do, uniformly in several variables.

A term f has the slopes (a, b) if, for j <= k in the range and each e > 0,

    (k / j)^(a - e) / C <= f(k) / f(j) <= C (k / j)^(b + e),

where C depends on no variable. If a > -1 the last half of the terms make the sum, and if b < -1 the first.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import sympy as sp
from sympy import Expr, oo

from verify.proofs.orders.obstacles import Unsettled
from verify.proofs.orders.scope import Scope, variables_in
from verify.proofs.orders.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from verify.proofs.orders.totals import Total

CLEAR_OF_ONE = sp.Rational(101, 100)  # A logarithm of this or more changes more slowly than any power.
LATE_START = 2  # At 0 a term does not change as a power does, and at 1 its logarithm is 0.


class Slopes(NamedTuple):
    least: Expr
    most: Expr


class Bend(NamedTuple):
    """A part of a term, which has the order of `before` up to k = tie, and of `after` from there."""

    part: Expr
    tie: Expr
    before: Expr
    after: Expr


FLAT = Slopes(sp.S.Zero, sp.S.Zero)


def estimate(total: Total, scope: Scope) -> Expr | None:
    """The sum, as its order times a factor that stays between two positive constants."""
    if not total.is_sum or total.low is -oo:
        return None
    theta = scope.constants.bounded(("regular", total.key), positive=True)
    with contextlib.suppress(Unsettled):
        return theta * _order(total, scope)
    with contextlib.suppress(Unsettled):
        if total.low in (0, 1) and (total.high is oo or scope.tends_to_infinity(total.high)):
            early = [total.at(sp.Integer(index)) for index in range(total.low, LATE_START)]
            return sp.Add(*early) + theta * _order(replace(total, low=sp.Integer(LATE_START)), scope)
    return None


def _order(total: Total, scope: Scope) -> Expr:
    count = _count(total, scope)
    if (geometric := _geometric(total, count, scope)) is not None:
        return geometric
    low, high = total.low, total.high
    if not scope.signs(low - 1) <= NONNEGATIVE:
        raise Unsettled("a sum may start before 1")
    if (discounted := _discounted(total, scope)) is not None:
        return discounted
    slopes = _slopes(total.term, total, scope)
    if high is not oo and scope.signs(slopes.least + 1) == POSITIVE:
        return count * total.at(high)
    if scope.signs(slopes.most + 1) == NEGATIVE:
        return _least(count, low) * total.at(low)
    if high is not oo and not (multiple := total.term * total.k).has(total.k):
        return multiple * sp.log(1 + count / low)
    return _across_a_bend(total, scope)


def _count(total: Total, scope: Scope) -> Expr:
    """The number of terms, up to a factor of 2."""
    if total.high is oo:
        return oo
    length = total.high - total.low
    if scope.signs(length) <= NONNEGATIVE:
        return length + 1
    if total.reaches_its_end and scope.signs(total.high) == POSITIVE:
        return sp.Max(0, length + 1)
    raise Unsettled("the limits of a sum may be out of order")


def _least(count: Expr, other: Expr) -> Expr:
    return other if count is oo else sp.Min(count, other)


def _ratio(e: Expr, k: sp.Symbol, scope: Scope) -> Expr | None:
    """r, if e is a positive multiple of r^k for a positive r."""
    base, exponent = e.as_base_exp()
    rate = exponent.diff(k)
    if base.has(k) or rate.has(k) or rate == 0 or scope.signs(base) != POSITIVE:
        return None
    return base**rate


def _geometric(total: Total, count: Expr, scope: Scope) -> Expr | None:
    """With a ratio r below 1, the sum has the order of its first term times min(count, 1 / (1 - r))."""
    if (ratio := _ratio(total.term, total.k, scope)) is None:
        return None
    if scope.signs(1 - ratio) == POSITIVE:
        return total.at(total.low) * _least(count, 1 / (1 - ratio))
    ends_well = count is not oo and (total.reaches_its_end or not variables_in(scope, ratio))
    if ends_well and scope.signs(1 - 1 / ratio) == POSITIVE:
        return total.at(total.high) * _least(count, 1 / (1 - 1 / ratio))
    return None


def _discounted(total: Total, scope: Scope) -> Expr | None:
    """From a fixed start, a factor r^k with r just below 1 ends the sum at about 1 / (1 - r)."""
    for factor in () if variables_in(scope, total.low) else sp.Mul.make_args(total.term):
        ratio = _ratio(factor, total.k, scope)
        if ratio is not None and scope.tends_to_infinity(horizon := 1 / (1 - ratio)):
            rest = total.of(total.term / factor)
            _slopes(rest.term, rest, scope)  # So the later terms add no more than a constant share.
            return total.of(factor).at(total.low) * _order(
                replace(rest, high=_least(total.high, horizon)), scope
            )
    return None


def _across_a_bend(total: Total, scope: Scope) -> Expr:
    """On each side of a bend the term has the order of a simpler one."""
    for bend in _bends(total):
        _, tie = bend.tie.as_independent(*scope.variables, as_Add=False)  # A constant changes no order.
        head, tail = (total.of(total.term.xreplace({bend.part: part})) for part in (bend.before, bend.after))
        if total.high is not oo and scope.signs(tie - total.high) <= NONNEGATIVE:
            return _order(head, scope)
        if scope.signs(total.low - tie) <= NONNEGATIVE:
            return _order(tail, scope)
        gaps = [tie - total.low] if total.high is oo else [tie - total.low, total.high - tie]
        if all(scope.signs(gap) <= NONNEGATIVE for gap in gaps):
            # From a fixed start, twice the range has the same order, and its tail is never short.
            stretch = 1 if variables_in(scope, total.low) else 2
            tail = replace(tail, low=tie, high=stretch * total.high)
            return _order(replace(head, high=tie), scope) + _order(tail, scope)
    raise Unsettled(f"no rule covers `{total.expression}`")


def _bends(total: Total) -> Iterator[Bend]:
    """Each sum, maximum or minimum of two powers of k, and each log(1 + u) for a power u."""
    k = total.k
    for part in sorted(total.term.atoms(sp.Add, sp.Max, sp.Min, sp.log), key=sp.default_sort_key):
        is_a_logarithm = isinstance(part, sp.log)
        powers = _powers_in(part.args[0] if is_a_logarithm else part, k)
        if len(powers) != 2 or _is_under_a_logarithm(part, total.term):
            continue
        (p, slow), (q, fast) = sorted(powers.items())
        sides = [slow * k**p, fast * k**q]  # The larger, before the tie and after it.
        if isinstance(part, sp.Min):
            sides.reverse()
        if is_a_logarithm:
            if not (part.args[0].is_Add and 1 in sides):
                continue
            u = part.args[0] - 1
            sides = [u if side == 1 else sp.log(2 + u) for side in sides]
        yield Bend(part, (slow / fast) ** (1 / (q - p)), *sides)


def _powers_in(bend: Expr, k: sp.Symbol) -> dict[sp.Rational, Expr]:
    """The coefficient of each power of k. It is empty if a part is no such power."""
    powers: dict[sp.Rational, Expr] = {}
    for part in bend.args if isinstance(bend, sp.Add | sp.Max | sp.Min) else ():
        coefficient, power = part.as_coeff_exponent(k)
        if coefficient.has(k) or not power.is_Rational:
            return {}
        powers[power] = bend.func(powers[power], coefficient) if power in powers else coefficient
    return powers


def _is_under_a_logarithm(part: Expr, term: Expr) -> bool:
    """There a change by a constant factor may change the order."""
    return any(logarithm.args[0].has(part) for logarithm in term.atoms(sp.log))


def _slopes(e: Expr, total: Total, scope: Scope) -> Slopes:
    """Raises Unsettled unless `e` is positive on the whole range."""
    if not e.has(total.k):
        if scope.signs(e) == POSITIVE:
            return FLAT
    elif e == total.k:
        return Slopes(sp.S.One, sp.S.One)
    elif e.is_Pow and not e.exp.has(total.k) and not variables_in(scope, e.exp):
        return _hull(
            scope, *(Slopes(e.exp * slope, e.exp * slope) for slope in _slopes(e.base, total, scope))
        )
    elif isinstance(e, sp.log):
        return _of_a_logarithm(e.args[0], total, scope)
    elif e.is_Mul:
        parts = [_slopes(part, total, scope) for part in e.args]
        return Slopes(sum(part.least for part in parts), sum(part.most for part in parts))
    elif isinstance(e, sp.Add | sp.Max | sp.Min):
        return _hull(scope, *(_slopes(part, total, scope) for part in e.args))
    elif isinstance(e, sp.ceiling):  # It has the order of 1 + its argument.
        return _hull(scope, FLAT, _slopes(e.args[0], total, scope))
    raise Unsettled(f"`{e}` may not be positive, or may not change as a power does")


def _hull(scope: Scope, *parts: Slopes) -> Slopes:
    least, most = parts[0]
    for part in parts[1:]:
        least = _in_order(least, part.least, scope)[0]
        most = _in_order(most, part.most, scope)[1]
    return Slopes(least, most)


def _in_order(a: Expr, b: Expr, scope: Scope) -> tuple[Expr, Expr]:
    for smaller, larger in ((a, b), (b, a)):
        if scope.signs(larger - smaller) <= NONNEGATIVE:
            return smaller, larger
    raise Unsettled(f"it is not known which of `{a}` and `{b}` is the larger")


def _of_a_logarithm(u: Expr, total: Total, scope: Scope) -> Slopes:
    constant, rest = u.as_coeff_Add()
    if constant == 1:  # log(1 + r v) / log(1 + v) lies between 1 and r.
        slopes = _slopes(rest, total, scope)
        return FLAT if _stays_clear_of_one(u, total, scope) else _hull(scope, FLAT, slopes)
    _slopes(u, total, scope)
    if constant >= CLEAR_OF_ONE or _stays_clear_of_one(u, total, scope):
        return FLAT
    raise Unsettled(f"`{sp.log(u)}` may come close to 0")


def _stays_clear_of_one(u: Expr, total: Total, scope: Scope) -> bool:
    """For an expression with positive parts. A monotone one is least at an end."""
    if _rises(u, total.k):
        least = total.of(u).at(total.low)
    elif _rises(1 / u, total.k) and total.high is not oo:
        least = total.of(u).at(total.high)
    else:
        return False
    if not variables_in(scope, least):
        return scope.signs(least - 1) == POSITIVE
    return scope.signs(least - CLEAR_OF_ONE) <= NONNEGATIVE


def _rises(e: Expr, k: sp.Symbol) -> bool:
    """For an expression with positive parts."""
    if e == k or not e.has(k):
        return True
    if e.is_Pow:
        return bool(e.exp.is_Rational and e.exp > 0) and _rises(e.base, k)
    return isinstance(e, sp.Add | sp.Mul | sp.Max | sp.Min | sp.log) and all(
        _rises(part, k) for part in e.args
    )

"""A sum or an integral, written without its outermost sign of summation."""

import contextlib
from dataclasses import replace

import sympy as sp
from sympy import Expr, oo

from verify.proofs.orders import regular_sums
from verify.proofs.orders.antiderivatives import (
    Antiderivative,
    antiderivative,
    is_exp_log,
    require_convergence,
)
from verify.proofs.orders.obstacles import Unsettled
from verify.proofs.orders.scope import Scope, variables_in
from verify.proofs.orders.series import STEADY, growth_at
from verify.proofs.orders.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, ZERO, Signs
from verify.proofs.orders.totals import INDEX, POINT, Total, certain_signs

# How many terms are written out: of a sum of fractions, which stays one number, and of any other.
MAX_FRACTIONS, MAX_TERMS = 2000, 100
PAST_THE_LOGARITHMS = 16  # From here on, log log log x is positive.


def estimate(e: sp.Sum | sp.Integral, scope: Scope) -> Expr:
    """It equals `e` for some values of the bounded quantities and constants that it brings in."""
    total = _outermost(e, scope)
    if total.is_sum and (written_out := _written_out(total, scope)) is not None:
        return written_out
    outside, term = sp.factor_terms(total.term).as_independent(total.k, as_Add=False)
    total = total.of(term)
    if variables_in(scope, term):
        return outside * _with_variables_in_the_term(total, scope)
    moving_ends = variables_in(scope, total.low, total.high)
    if not moving_ends:
        return outside * _between_fixed_ends(total, scope)
    if len(moving_ends) > 1 and (regular := regular_sums.estimate(total, scope)) is not None:
        return outside * regular
    return outside * _between_moving_ends(total, scope)


def has_positive_factors(e: sp.Product, scope: Scope) -> bool:
    """Whether they are all defined and positive, so that the product is the exponential of a sum."""
    factor = e.function
    for index, low, _ in e.limits:
        factor = factor.subs(index, low + sp.Dummy(nonnegative=True, integer=True))
    return certain_signs(factor, scope) == POSITIVE


def _outermost(e: sp.Sum | sp.Integral, scope: Scope) -> Total:
    """Its variable is declared to be what the range shows, and no more."""
    *inner, limits = e.limits
    if len(limits) != 3:
        raise Unsettled(f"`{e}` has no limits")
    bound, low, high = limits
    if low is oo or high is -oo:
        raise Unsettled("the limits of a sum or an integral are out of order")
    is_sum = isinstance(e, sp.Sum)
    low_signs = NEGATIVE if low is -oo else scope.signs(low)
    high_signs = POSITIVE if high is oo else scope.signs(high)
    positive = low_signs == POSITIVE if is_sum else low_signs <= NONNEGATIVE and high_signs == POSITIVE
    k = sp.Dummy("k", real=True, integer=(is_sum and low.is_integer) or None, positive=positive or None)
    term = e.func(e.function, *inner) if inner else e.function
    return Total(term.xreplace({bound: k}), k, low, high, is_sum)


def _written_out(total: Total, scope: Scope) -> Expr | None:
    low, high = total.low, total.high
    if low.is_Integer and high.is_Integer:
        is_a_fraction = total.term.free_symbols <= {total.k} and total.term.is_rational_function()
        if high - low < (MAX_FRACTIONS if is_a_fraction else MAX_TERMS):
            return sp.Add(*(total.at(sp.Integer(index)) for index in range(low, high + 1)))
    return sp.S.Zero if low is not -oo and high is not oo and scope.signs(high - low) == NEGATIVE else None


# The term holds no variable.


def _between_fixed_ends(total: Total, scope: Scope) -> Expr:
    """A symbol for the value, once it is shown to be finite."""
    term, k, low, high = total.term, total.k, total.low, total.high
    signs = _signs_on_the_range(total, scope)
    if high is oo:
        require_convergence(total.at(total.variable), total.variable, total.is_sum, scope)
        if total.is_sum and low == 1 and term.is_Pow and term.base == k and term.exp.is_Rational:
            return sp.zeta(-term.exp)
    elif low is not -oo:
        length = scope.signs(high - low)
        if total.is_sum and not length <= NONNEGATIVE:
            signs |= ZERO  # It may be empty.
        if not total.is_sum and length != POSITIVE:
            signs = ANY
    return scope.constants.unknown(total.key, signs)


def _signs_on_the_range(total: Total, scope: Scope) -> Signs:
    """The term must be defined there, and its total must converge everywhere but towards plus infinity."""
    low, high = total.low, total.high
    if not total.is_sum:
        _require_convergence_at_finite_ends(total, scope)
    if low is -oo:
        x = INDEX if total.is_sum else POINT
        require_convergence(total.at(-x), x, total.is_sum, scope)
        return certain_signs(total.term, scope)
    if total.is_sum:
        return certain_signs(total.at(low + sp.Dummy(nonnegative=True, integer=True)), scope)
    u = sp.Dummy(positive=True)
    return certain_signs(total.at(low + u if high is oo else (high + low * u) / (1 + u)), scope)


def _require_convergence_at_finite_ends(total: Total, scope: Scope) -> None:
    """Put k = end + way / x, so that x tends to infinity."""
    is_finite = total.low is not -oo and total.high is not oo
    length = total.high - total.low if is_finite else 1
    for end, way in ((total.low, length), (total.high, -length)):
        if end not in (oo, -oo):
            require_convergence(total.at(end + way / POINT) / POINT**2, POINT, False, scope)


def _between_moving_ends(total: Total, scope: Scope) -> Expr:
    k, low, high, x = total.k, total.low, total.high, total.variable
    if (
        not total.is_sum
        and k.is_positive
        and not variables_in(scope, high)
        and scope.tends_to_infinity(1 / low)
    ):
        return sp.Integral(total.at(1 / k) / k**2, (k, 1 / high, 1 / low))
    found = antiderivative(total.at(x), x, total.is_sum, scope)
    theta = scope.constants.bounded(("remainder", total.key), positive=found.theta_is_positive)
    primitive = found.exact + theta * found.remainder
    if high is not oo and not scope.tends_to_infinity(high):
        return _perhaps_short(total, found, primitive, scope)
    if high is oo and not found.converges:
        raise Unsettled(f"`{total.expression}` may diverge")

    shortfall = 0 if total.reaches_its_end else scope.constants.between(("end", low, high), 0, 1)
    upper = 0 if high is oo else primitive.xreplace({x: high - shortfall})
    if variables_in(scope, low):
        if not (scope.tends_to_infinity(low) and (high is oo or scope.signs(high - low) <= NONNEGATIVE)):
            raise Unsettled(f"the limits of `{total.expression}` may not be large and in order")
        return upper - primitive.xreplace({x: low - 1 if total.is_sum else low})
    endless = replace(total, high=oo)
    if found.converges:
        return _between_fixed_ends(endless, scope) + upper
    _signs_on_the_range(endless, scope)
    return scope.constants.unknown(("offset", endless.key)) + upper


def _perhaps_short(total: Total, found: Antiderivative, primitive: Expr, scope: Scope) -> Expr:
    """A sum whose upper end may not grow. A short one is bounded, and a long one has its usual order."""
    if not total.is_sum or variables_in(scope, total.low) or scope.signs(total.high) != POSITIVE:
        raise Unsettled(f"the upper limit of `{total.expression}` may not grow")
    _signs_on_the_range(replace(total, high=oo), scope)
    theta = scope.constants.bounded(("short", total.key))
    if found.converges:
        return theta
    size = scope.along(total.variable).of(primitive).size or STEADY
    return theta * (1 + growth_at(size, total.high + PAST_THE_LOGARITHMS))


# The term holds a variable.


def _with_variables_in_the_term(total: Total, scope: Scope) -> Expr:
    for rule in (_split, _shifted, _with_a_steady_factor, regular_sums.estimate, _with_a_bounded_factor):
        with contextlib.suppress(Unsettled):
            if (found := rule(total, scope)) is not None:
                return found
    raise Unsettled(f"no rule covers `{total.expression}`")


def _separates(term: Expr, k: sp.Symbol, scope: Scope) -> bool:
    """Whether all its variables can be taken out of the sum."""
    _, inside = sp.factor_terms(term).as_independent(k, as_Add=False)
    return not variables_in(scope, inside)


def _split(total: Total, scope: Scope) -> Expr | None:
    parts = total.term.args if total.term.is_Add else sp.Add.make_args(sp.expand(total.term))
    if total.term.is_Add or all(_separates(part, total.k, scope) for part in parts):
        return sp.Add(*(total.of(part).expression for part in parts))
    return None


def _shifted(total: Total, scope: Scope) -> Expr | None:
    """With offset + k or offset - k as the new index."""
    k, low, high = total.k, total.low, total.high
    j = sp.Dummy("k", real=True)
    for inner in sorted(total.term.atoms(sp.Add), key=sp.default_sort_key):
        offset, rest = inner.as_independent(k, as_Add=True)
        if rest == k:
            moved = Total(total.at(j - offset), j, offset + low, offset + high, total.is_sum)
        elif rest == -k and total.reaches_its_end:
            moved = Total(total.at(offset - j), j, offset - high, offset - low, total.is_sum)
        else:
            continue
        if _separates(moved.term, j, scope):
            return moved.expression
    return None


def _with_a_steady_factor(total: Total, scope: Scope) -> Expr | None:
    """If a monotone factor has one order at both ends, those values say more than its order does."""
    if len(scope.variables) > 1 or total.high is oo:
        return None
    _, mixed = total.term.as_independent(*scope.variables, as_Add=False)
    change = total.of(mixed).at(total.high) / total.of(mixed).at(total.low)
    if isinstance(mixed, sp.Min) or scope.tends_to_infinity(change) or scope.tends_to_infinity(1 / change):
        return None
    return _with_a_bounded_factor(total, scope)


def _with_a_bounded_factor(total: Total, scope: Scope) -> Expr | None:
    """The term is a weight that is not negative, times a minimum or a monotone factor with the variables."""
    k, low, high = total.k, total.low, total.high
    if not total.is_sum or high is oo or variables_in(scope, low) or not scope.tends_to_infinity(high):
        return None
    weight, mixed = total.term.as_independent(*scope.variables, as_Add=False)
    if not _signs_from_the_start(total.of(weight), scope) <= NONNEGATIVE:
        return None
    signs = _signs_from_the_start(total.of(mixed), scope)
    theta = scope.constants.between(("between", total.key), 0, 1)
    if isinstance(mixed, sp.Min) and signs <= NONNEGATIVE:
        varying = next(part for part in mixed.args if part.has(k))
        return theta * total.of(weight * varying).expression
    if not is_exp_log(mixed):
        return None
    slope = certain_signs(total.of(mixed.diff(k)).at(low + sp.Dummy(positive=True)), scope)
    if not (slope <= NONNEGATIVE or slope <= NONPOSITIVE):
        return None
    first, last = (total.of(mixed).at(end) for end in (low, high))
    return (theta * first + (1 - theta) * last) * total.of(weight).expression


def _signs_from_the_start(total: Total, scope: Scope) -> Signs:
    """Of the term, at every real number from the lower end on."""
    beyond = total.low + sp.Dummy(positive=True)
    return certain_signs(total.at(total.low), scope) | certain_signs(total.at(beyond), scope)

"""The order of a sum or an integral, from an antiderivative of its term.

If F(k) - F(k - 1) has the order of a term of one sign, then the sum up to n has the order of F(n), apart
from a constant (the Stolz-Cesaro theorem). For an integral, F' takes the place of the difference. F is
guessed from the term's leading monomial, and the guess is checked by expanding it.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import sympy as sp

from verify.proofs.orders.constants import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Signs, Unknown
from verify.proofs.orders.series import ONE, Monomial, written

if TYPE_CHECKING:
    from verify.proofs.orders.expansion import Expansion
    from verify.proofs.orders.special import Scope

_INDEX, _POINT = sp.Dummy("k", positive=True, integer=True), sp.Dummy("x", positive=True)
_EXACT_TERMS = 2


class _Antiderivative(NamedTuple):
    """exact + theta * remainder, for a bounded theta, which may be known to be positive."""

    exact: Any
    remainder: Any
    positive: bool
    converges: bool


def closed_form(e: Any, scope: "Scope") -> Any:
    """A Sum or an Integral without its outermost sign of summation."""
    *inner, limits = e.limits
    if len(limits) != 3:
        raise Unknown(f"`{e}` has no limits")
    bound, low, high = limits
    discrete, term = isinstance(e, sp.Sum), e.func(e.function, *inner) if inner else e.function
    few = 2000 if term.free_symbols <= {bound} and term.is_rational_function() else 100
    if discrete and low.is_Integer and high.is_Integer and 0 <= high - low < few:
        return sp.Add(*(term.subs(bound, value) for value in range(low, high + 1)))
    positive = low.is_positive if discrete else low.is_nonnegative and high.is_extended_positive
    k = sp.Dummy("k", real=True, integer=(discrete and low.is_integer) or None, positive=positive or None)
    outside, term = sp.factor_terms(term.xreplace({bound: k})).as_independent(k, as_Add=False)
    if term.free_symbols & set(scope.variables):
        return outside * _separated(e, term, k, low, high, scope)
    if not (low.free_symbols | high.free_symbols) & set(scope.variables):
        return outside * _constant(term, k, low, high, discrete, scope)
    if not discrete and positive and not high.free_symbols & set(scope.variables) and scope.large(1 / low):
        return outside * sp.Integral(term.xreplace({k: 1 / k}) / k**2, (k, 1 / high, 1 / low))

    x = _INDEX if discrete and low.is_integer else _POINT
    found = _antiderivative(term.xreplace({k: x}), x, discrete, scope)
    whole = found.exact + scope.constants.bounded(("remainder", e), positive=found.positive) * found.remainder
    if high is not sp.oo and not scope.large(high):
        if not discrete or low.free_symbols & set(scope.variables) or scope.signs(high) != POSITIVE:
            raise Unknown(f"the upper limit of `{e}` may not grow")
        _signs_over(term, k, low, sp.oo, discrete, scope)
        # A short sum is bounded. Past 16, each logarithm in the order of a long one is positive.
        order = 0 if found.converges else written(scope.along(x).of(whole).size or ONE, high + 16)
        return outside * scope.constants.bounded(("short", e)) * (1 + order)
    if high is sp.oo and not found.converges:
        raise Unknown(f"`{e}` may diverge")
    rounded = discrete and not (high - low).is_integer  # The last index may fall short of the limit.
    end = high - scope.constants.bounded(("end", low, high), 0, 1) if rounded else high
    upper = 0 if high is sp.oo else whole.xreplace({x: end})
    if low.free_symbols & set(scope.variables):
        if not scope.large(low) or (high is not sp.oo and not scope.signs(high - low) <= NONNEGATIVE):
            raise Unknown(f"the limits of `{e}` may not be large and in order")
        return outside * (upper - whole.xreplace({x: low - int(discrete)}))
    if found.converges:
        return outside * (_constant(term, k, low, sp.oo, discrete, scope) + upper)
    _signs_over(term, k, low, sp.oo, discrete, scope)
    return outside * (scope.constants.unknown((term.xreplace({k: x}), low, discrete)) + upper)


def has_positive_terms(e: Any, scope: "Scope") -> bool:
    """Whether a Product's factors are all defined and positive, so that it is the exponential of a Sum."""
    term = e.function
    for index, low, _ in e.limits:
        term = term.subs(index, low + sp.Dummy(nonnegative=True, integer=True))
    return _certain_signs(term, scope) == POSITIVE


def _constant(term: Any, k: Any, low: Any, high: Any, discrete: bool, scope: "Scope") -> Any:
    """A symbol for the value between fixed limits, once it is shown to be finite."""
    x = _INDEX if discrete and low.is_integer else _POINT
    signs = _signs_over(term, k, low, high, discrete, scope)
    if high is sp.oo:
        _require_convergence(term.xreplace({k: x}), x, discrete, scope)
        if discrete and low == 1 and term.is_Pow and term.base == k and term.exp.is_Rational:
            return sp.zeta(-term.exp)
    elif low is not -sp.oo:
        length = scope.signs(high - low + int(discrete and bool((high - low).is_integer)))
        if (
            discrete and length != POSITIVE
        ):  # sympy reads a sum whose limits are out of order as a difference.
            raise Unknown("the limits of a sum may be out of order")
        signs = signs if length == POSITIVE else ANY
    return scope.constants.unknown((term.xreplace({k: x}), low, high, discrete), signs)


def _signs_over(term: Any, k: Any, low: Any, high: Any, discrete: bool, scope: "Scope") -> Signs:
    """The term's signs on the range, where it must be defined. An integral must converge at a finite end."""
    for end in (low, high):
        if end.is_finite is not False:
            scope.signs(end)  # This checks that it is real.
    if low is sp.oo or high is -sp.oo:
        raise Unknown("the limits of a sum or an integral are out of order")
    if low is -sp.oo:
        x = _INDEX if discrete else _POINT
        _require_convergence(term.xreplace({k: -x}), x, discrete, scope)
        inside = k
    elif discrete:
        inside = low + sp.Dummy(nonnegative=True, integer=True)
    else:
        u = sp.Dummy(positive=True)
        inside = low + u if high is sp.oo else (high + low * u) / (1 + u)
    if not discrete:
        ways = [1] if high is sp.oo else [-1] if low is -sp.oo else [high - low, low - high]
        for end, way in zip([end for end in (low, high) if end.is_finite is not False], ways, strict=False):
            _require_convergence(term.xreplace({k: end + way / _POINT}) / _POINT**2, _POINT, False, scope)
    return _certain_signs(term.xreplace({k: inside}), scope)


def _certain_signs(e: Any, scope: "Scope") -> Signs:
    """With every symbol held fixed, and those that grow at 3 or more."""
    fixed = scope.along(sp.Dummy())
    signs = fixed.signs(e.xreplace({x: 3 + sp.Dummy(positive=True) for x in scope.variables}))
    if fixed.doubts:
        raise Unknown("a term of a sum or an integral may be undefined")
    return signs


def _require_convergence(term: Any, x: Any, discrete: bool, scope: "Scope") -> None:
    for parity in ((-1) ** x, (-1) ** (x + 1), (-1) ** (x - 1)) if x == _INDEX else ():
        size = sp.powsimp(term / parity)
        # Leibniz's test. What is made of exp, log and positive powers is monotone in the end.
        plain = all(isinstance(f, sp.log | sp.exp) for f in size.atoms(sp.Function)) and not size.has(sp.Sum)
        if (
            plain
            and all(p.base.is_positive for p in size.atoms(sp.Pow))
            and scope.along(x).large(1 / abs(size))
        ):
            return
    if not _antiderivative(term, x, discrete, scope).converges:
        raise Unknown("a sum or an integral may diverge")


def _antiderivative(term: Any, x: Any, discrete: bool, scope: "Scope") -> _Antiderivative:
    known = scope.constants.antiderivatives
    if (term, x, discrete) not in known:
        known[term, x, discrete] = _integrate(term, scope.along(x), discrete)
    return known[term, x, discrete]  # type: ignore[no-any-return]


def _integrate(term: Any, along: "Expansion", discrete: bool) -> _Antiderivative:
    x, moving, exact, converges = along.variable, along.constants.moving, sp.S.Zero, True
    for count in range(_EXACT_TERMS + 1):
        left = along.of(term - _slope(exact, x, discrete))
        if along.doubts:
            raise Unknown("a term of a sum or an integral may be undefined")
        if left.size is None:
            break
        guess, slope = _guess(left.size, along, discrete)
        converges = converges and along.arithmetic.compare(along.of(guess).terms[0][1], ONE) < 0
        if not left.terms:
            return _Antiderivative(exact, guess, False, converges)
        coefficient = left.terms[0][0]
        if count == _EXACT_TERMS or coefficient.free_symbols & moving:
            signs = along.constants.signs(coefficient / slope)
            return _Antiderivative(
                exact, guess * min(signs) if len(signs) == 1 else guess, len(signs) == 1, converges
            )
        exact += coefficient / slope * guess
    return _Antiderivative(exact, 0, False, converges)


def _guess(monomial: Monomial, along: "Expansion", discrete: bool) -> tuple[Any, Any]:
    """F and a constant c other than 0, such that F's slope is c times the monomial, to leading order."""
    x, m = along.variable, written(monomial, along.variable)
    if m.free_symbols & along.constants.moving:
        raise Unknown("an exponent in a sum oscillates")
    if all(isinstance(factor, int) for factor, _ in monomial):
        guesses = [m * x, m * x * sp.log(x), m * x * sp.log(x) * sp.log(sp.log(x))]
    else:
        rate = along.of(sp.expand_log(sp.log(m), force=True).diff(x)).size
        guesses = [m / written(rate or ONE, x), m, m.xreplace({x: x + 1})]
    for guess in guesses:
        slope = along.of(_slope(guess, x, discrete))
        if slope.terms and along.arithmetic.compare(slope.terms[0][1], monomial) == 0:
            along.arithmetic.sign(slope.terms[0][0])
            return guess, slope.terms[0][0]
    raise Unknown(f"no antiderivative of `{m}` is known")


def _slope(f: Any, x: Any, discrete: bool) -> Any:
    return f - f.xreplace({x: x - 1}) if discrete else f.diff(x)


def _separated(e: Any, term: Any, k: Any, low: Any, high: Any, scope: "Scope") -> Any:
    """The same in sums whose terms do not hold the variables: by splitting, shifting or bounding the term."""
    variables, discrete = set(scope.variables), isinstance(e, sp.Sum)

    def separable(part: Any, index: Any) -> bool:
        return not sp.factor_terms(part).as_independent(index, as_Add=False)[1].free_symbols & variables

    parts = sp.Add.make_args(sp.expand(term))
    if all(separable(part, k) for part in parts) or term.is_Add:
        return sp.Add(*(e.func(part, (k, low, high)) for part in (term.args if term.is_Add else parts)))
    for inner in sorted(term.atoms(sp.Add), key=sp.default_sort_key):
        offset, moved = inner.as_independent(k, as_Add=True)
        j = sp.Dummy("k", real=True)
        if moved == k and separable(shifted := term.xreplace({k: j - offset}), j):
            return e.func(shifted, (j, low + offset, high + offset))
        whole = not discrete or (high - low).is_integer
        if moved == -k and whole and separable(shifted := term.xreplace({k: offset - j}), j):
            return e.func(shifted, (j, offset - high, offset - low))

    if not discrete or high is sp.oo or not scope.large(high) or low.free_symbols & variables:
        raise Unknown(f"no rule covers `{e}`")
    theta, inside = scope.constants.bounded(("between", e), 0, 1), {k: low + sp.Dummy(positive=True)}
    pure, mixed = term.as_independent(*variables, as_Add=False)
    if _certain_signs(pure.xreplace({k: low + sp.Dummy(nonnegative=True)}), scope) <= NONNEGATIVE:
        first = _certain_signs(mixed.xreplace({k: low}), scope)
        everywhere = first | _certain_signs(mixed.xreplace(inside), scope)
        if isinstance(mixed, sp.Min) and everywhere <= NONNEGATIVE:
            return theta * e.func(pure * next(part for part in mixed.args if part.has(k)), (k, low, high))
        smooth = all(isinstance(f, sp.log | sp.exp) for f in mixed.atoms(sp.Function, sp.Min, sp.Max, sp.Sum))
        slope = _certain_signs(mixed.diff(k).xreplace(inside), scope) if smooth else POSITIVE | NEGATIVE
        if (
            slope <= NONNEGATIVE or slope <= NONPOSITIVE
        ):  # A monotone factor lies between its values at the ends.
            between = theta * mixed.xreplace({k: low}) + (1 - theta) * mixed.xreplace({k: high})
            return between * e.func(pure, (k, low, high))
    raise Unknown(f"no rule covers `{e}`")

"""Where a formula is defined. sympy turns x / x into 1, so a condition that it loses becomes a hypothesis."""

from collections.abc import Callable, Iterator, Sequence

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.latex.meaning.binders import bearing_on, everywhere, parts_of
from verify.latex.meaning.context import Context
from verify.latex.notation.atoms import Atom, spelled


def is_whole(number: sp.Expr) -> bool:
    """sympy doubts a floor of what may be undefined, and a sum of integers."""
    if number.is_integer or isinstance(number, sp.floor | sp.ceiling):
        return True
    if isinstance(number, sp.Piecewise):
        return all(is_whole(value) for value, _ in number.args)
    if hasattr(number, "limits") and not isinstance(number, sp.Integral):
        return is_whole(number.function)
    if isinstance(number, sp.Pow):
        return is_whole(number.base) and is_whole(number.exp) and bool(number.exp.is_nonnegative)
    return isinstance(number, sp.Add | sp.Mul | sp.Max | sp.Min) and all(map(is_whole, number.args))


def is_plainly_nonnegative(number: sp.Expr) -> bool:
    """Where it is defined."""
    if isinstance(number, sp.log):
        return bool((number.args[0] - 1).is_nonnegative)
    if isinstance(number, sp.Pow) and (number.exp.is_integer is False or is_plainly_nonnegative(number.base)):
        return True
    if isinstance(number, sp.Add | sp.Mul) and all(map(is_plainly_nonnegative, number.args)):
        return True
    return bool(number.is_nonnegative)


def for_power(base: sp.Expr, exponent: sp.Expr) -> Iterator[Boolean]:
    if base.is_Matrix:
        if not exponent.is_nonnegative:
            yield sp.Or(exponent >= 0, sp.Ne(sp.Determinant(base), 0, evaluate=False))
        return
    if not (is_whole(exponent) or is_plainly_nonnegative(base)):
        yield _signed_part(base) >= 0
    if not exponent.is_nonnegative:
        yield from (sp.Or(exponent >= 0, sp.Ne(factor, 0)) for factor in _zeros(base))


def for_logarithm(argument: sp.Expr) -> Iterator[Boolean]:
    yield _signed_part(argument) > 0


def for_factorial(count: sp.Expr) -> Iterator[Boolean]:
    yield count >= 0


def _signed_part(number: sp.Expr) -> sp.Expr:
    return sp.Mul(*(factor for factor in sp.Mul.make_args(number) if not factor.is_positive))


def _zeros(number: sp.Expr) -> Iterator[sp.Expr]:
    """It is 0 only where one of these is."""
    for factor in sp.Mul.make_args(number):
        if isinstance(factor, sp.Pow) and factor.exp.is_positive:
            yield from _zeros(factor.base)
        elif not (isinstance(factor, sp.Pow) and factor.exp.is_negative):
            yield factor


_CONDITIONS: dict[type, Callable[..., Iterator[Boolean]]] = {
    sp.Pow: for_power,
    sp.MatPow: for_power,
    sp.Inverse: for_power,
    sp.log: for_logarithm,
    sp.factorial: for_factorial,
}


def require(context: Context, conditions: Iterator[Boolean], at: Atom) -> None:
    for condition in conditions:
        if condition is sp.false:
            raise at.refusal(f"{spelled([at])[:60]} is never defined: check for a zero or a sign")
        if condition is not sp.true:
            context.notes.needs.append((sp.Or(*map(sp.Not, context.guards), condition), context.limits))


def lost(context: Context, formula: sp.Basic, at: Atom) -> list[Boolean]:
    """What has been needed since the last call, and no longer shows in the formula that came of it."""
    shown = {
        (condition, bearing_on(condition, limits))
        for part, limits in parts_of(formula, context.limits)
        if type(part) in _CONDITIONS
        for condition in _CONDITIONS[type(part)](*part.args)
    }
    found = []
    for need, limits in dict.fromkeys(context.notes.needs):
        ways = (need, *(need.args if isinstance(need, sp.Or) else ()))
        if any((way, bearing_on(way, limits)) in shown for way in ways):
            continue
        ranges = bearing_on(need, limits[len(context.limits) :])
        if all(limit.symbol.is_integer for limit in ranges):
            found.append(everywhere(need, ranges))
        elif not isinstance(need, sp.Ne):  # A single point is nothing to an integral.
            raise at.refusal(f"the integral is defined only where {need}: simplify what is under it")
    context.notes.needs.clear()
    return found


def without_implied(hypotheses: Sequence[Boolean]) -> list[Boolean]:
    """A premise that is given need not be said again, nor that a positive definite matrix has an inverse."""
    hypotheses = [each.args[1] if _has_premise_in(each, hypotheses) else each for each in hypotheses]
    predicates = [each for each in hypotheses if isinstance(each, sp.AppliedPredicate)]
    definite = {each.arguments[0] for each in predicates if each.function == sp.Q.positive_definite}
    definite |= {matrix.inv() for matrix in definite}
    return [each for each in dict.fromkeys(hypotheses) if _matrix_behind(each) not in definite]


def _has_premise_in(hypothesis: Boolean, given: Sequence[Boolean]) -> bool:
    return isinstance(hypothesis, sp.Implies) and set(sp.And.make_args(hypothesis.args[0])) <= set(given)


def _matrix_behind(relation: Boolean) -> sp.Expr | None:
    """V, if the relation is det V != 0 or x^T V x >= 0."""
    if not (isinstance(relation, sp.Ne | sp.Ge) and relation.rhs == 0):
        return None
    if isinstance(relation.lhs, sp.Determinant):
        return relation.lhs.arg
    is_form = isinstance(relation, sp.Ge) and isinstance(relation.lhs, sp.Trace)
    factors = list(relation.lhs.arg.args) if is_form and isinstance(relation.lhs.arg, sp.MatMul) else []
    return factors[1] if len(factors) == 3 and factors[0] == factors[2].T else None

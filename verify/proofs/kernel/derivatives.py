"""The derivative of a term in a real variable, and the conditions under which it has one."""

from verify.proofs.kernel.functions import function, log, unfolded
from verify.proofs.kernel.terms import (
    ONE,
    TRUE,
    ZERO,
    Refused,
    Term,
    add,
    at,
    both,
    either,
    integers,
    le,
    lt,
    occurs,
    over,
    times,
)


def derivative(u: Term, x: Term) -> Term:
    """It is right wherever `smooth` holds."""
    if u is x or not occurs(x, u):
        return ONE if u is x else ZERO
    if u.head == "+":
        return add(*(derivative(part, x) for part in u.parts))
    if u.head == "*":
        factors = u.parts
        return add(*(times(*factors[:k], derivative(f, x), *factors[k + 1 :]) for k, f in enumerate(factors)))
    if u.head == "^":
        base, exponent = u.parts
        if occurs(x, exponent):
            return u * derivative(exponent * log(base), x)
        return exponent * base ** (exponent - 1) * derivative(base, x)
    if _is_sum_of_fixed_length(u, x):
        return over("sum", u.parts[0], u.parts[1], lambda index: derivative(at(u, index), x))
    if definition := unfolded(u):
        return derivative(definition, x)
    if slope := function(u).derivative:
        return slope(u.parts[0]) * derivative(u.parts[0], x)
    raise Refused(f"{u.head} has no derivative")


def smooth(u: Term, x: Term) -> Term:
    """Where this formula holds, u has derivatives of every order in x."""
    return _regular(u, x, inside=True)


def continuous(u: Term, x: Term) -> Term:
    """If this formula holds on all of an interval, u is continuous in x on it."""
    return _regular(u, x, inside=False)


def _regular(u: Term, x: Term, inside: bool) -> Term:
    if u is x or not occurs(x, u):
        return TRUE
    if _is_sum_of_fixed_length(u, x):
        return over("all", u.parts[0], u.parts[1], lambda index: _regular(at(u, index), x, inside))
    if definition := unfolded(u):
        return _regular(definition, x, inside)
    row = function(u)
    if u.head in ("+", "*"):
        own = TRUE
    elif u.head == "^":
        own = _regular_power(u, x, inside)
    elif row.derivative:
        own = both(row.domain(*u.parts), row.interior(*u.parts) if inside else TRUE)
    else:
        raise Refused(f"{u.head} has no derivative")
    return both(*(_regular(part, x, inside) for part in u.parts), own)


def _regular_power(u: Term, x: Term, inside: bool) -> Term:
    base, exponent = u.parts
    if occurs(x, exponent):
        return lt(0, base)
    if exponent.value is not None:
        is_whole_power = exponent.value.denominator == 1
        return function(u).domain(base, exponent) if is_whole_power or not inside else lt(0, base)
    polynomial = both(integers(exponent), le(0, exponent))
    at_the_edge = [] if inside else [both(le(0, base), lt(0, exponent))]
    return either(lt(0, base), polynomial, *at_the_edge)


def _is_sum_of_fixed_length(u: Term, x: Term) -> bool:
    return u.head == "sum" and not occurs(x, *u.parts[:2])

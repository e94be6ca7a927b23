"""The one table of functions: where each is defined, and its definition or its values and derivative."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from verify.proofs.kernel.intervals import Intervals, Value
from verify.proofs.kernel.matrices import det
from verify.proofs.kernel.terms import (
    FALSE,
    ONE,
    TOTALS,
    TRUE,
    ZERO,
    Operand,
    Term,
    at,
    both,
    call,
    either,
    implies,
    integers,
    le,
    lt,
    ne,
    negation,
    over,
    within,
)

exp, log, sin, cos, gamma, floor = (partial(call, f) for f in ("exp", "log", "sin", "cos", "gamma", "floor"))
PI = call("pi")


def sqrt(u: Term) -> Term:
    return u ** Fraction(1, 2)


def branch(condition: Term, then: Operand, otherwise: Operand) -> Term:
    return call("if", condition, then, otherwise)


@dataclass(frozen=True)
class Function:
    """One that has a derivative is continuous on its domain, and smooth where `interior` holds too."""

    arity: int | None = 1  # None for any number of arguments.
    domain: Callable[..., Term] = lambda *_: TRUE
    definition: Callable[..., Term] | None = None  # Through other functions. It stands for the three below.
    enclosure: Callable[..., Value] | None = None  # It takes an Intervals, and then the arguments.
    derivative: Callable[[Term], Term] | None = None
    interior: Callable[[Term], Term] = lambda u: TRUE


def _monotone(name: str) -> Callable[[Intervals, Value], Value]:
    return lambda arithmetic, u: arithmetic.monotone(name, u)


def _domain_of_a_power(base: Term, exponent: Term) -> Term:
    if exponent.value is None:
        zero = both(le(0, base), le(0, exponent))
        return either(lt(0, base), zero, both(lt(base, 0), integers(exponent)))
    if exponent.value.denominator == 1:
        return TRUE if exponent.value >= 0 else ne(base, 0)
    return le(0, base) if exponent.value > 0 else lt(0, base)


def _is_no_pole_of_gamma(u: Term) -> Term:
    return either(lt(0, u), negation(integers(u)))


def _is_place(index: Term, size: Term) -> Term:
    return TRUE if index is ZERO else within(index, ZERO, size - 1)


def _are_sizes(*sizes: Term) -> Term:
    return both(*(both(le(1, size), integers(size)) for size in sizes if size is not ONE))


_DOMAINS_OF_MATRICES: dict[str, Callable[..., Term]] = {
    **dict.fromkeys(("matrix", "zeros", "identity", "ones"), _are_sizes),
    "unit": lambda size, index: both(_are_sizes(size), _is_place(index, size)),
    "entry": lambda m, *place: both(*map(_is_place, place, m.shape)),
    "inverse": lambda m: ne(det(m), 0),
    "matrix_power": lambda m, exponent: both(integers(exponent), either(le(0, exponent), ne(det(m), 0))),
}

FUNCTIONS = {
    "+": Function(None, enclosure=Intervals.add),
    "*": Function(None, enclosure=Intervals.times),
    "^": Function(2, _domain_of_a_power, enclosure=Intervals.power),
    "max": Function(None, enclosure=lambda arithmetic, *values: arithmetic.extreme(max, *values)),
    "min": Function(None, enclosure=lambda arithmetic, *values: arithmetic.extreme(min, *values)),
    "abs": Function(enclosure=lambda _, u: abs(u)),
    "floor": Function(enclosure=Intervals.floor),
    "pi": Function(0, enclosure=lambda arithmetic: arithmetic.constant("pi")),
    "EulerGamma": Function(0, enclosure=lambda arithmetic: arithmetic.constant("euler")),
    "Catalan": Function(0, enclosure=lambda arithmetic: arithmetic.constant("catalan")),
    "undefined": Function(0, lambda: FALSE),  # The value of a Piecewise where it has no branch.
    "exp": Function(enclosure=_monotone("exp"), derivative=exp),
    "log": Function(domain=lambda u: lt(0, u), enclosure=_monotone("log"), derivative=lambda u: 1 / u),
    "sin": Function(enclosure=lambda arithmetic, u: arithmetic.waving("sin", u), derivative=cos),
    "cos": Function(
        enclosure=lambda arithmetic, u: arithmetic.waving("cos", u), derivative=lambda u: -sin(u)
    ),
    "atan": Function(enclosure=_monotone("atan"), derivative=lambda u: 1 / (1 + u**2)),
    "asin": Function(
        domain=lambda u: both(le(-1, u), le(u, 1)),
        enclosure=_monotone("asin"),
        derivative=lambda u: 1 / sqrt(1 - u**2),
        interior=lambda u: both(lt(-1, u), lt(u, 1)),
    ),
    "erf": Function(enclosure=_monotone("erf"), derivative=lambda u: 2 * exp(-(u**2)) / sqrt(PI)),
    "gamma": Function(domain=_is_no_pole_of_gamma, enclosure=Intervals.gamma),
    "zeta": Function(domain=lambda s: ne(s, 1), enclosure=Intervals.zeta),
    "binomial": Function(
        2, lambda n, k: either(integers(k), _is_no_pole_of_gamma(n + 1)), enclosure=Intervals.binomial
    ),
    "cosh": Function(definition=lambda u: (exp(u) + exp(-u)) / 2),
    "sinh": Function(definition=lambda u: (exp(u) - exp(-u)) / 2),
    "tanh": Function(definition=lambda u: 1 - 2 / (exp(2 * u) + 1)),
    "coth": Function(definition=lambda u: 1 + 2 / (exp(2 * u) - 1)),
    "sech": Function(definition=lambda u: 2 / (exp(u) + exp(-u))),
    "asinh": Function(definition=lambda u: log(u + sqrt(u**2 + 1))),
    "acosh": Function(definition=lambda u: log(u + sqrt(u**2 - 1))),
    "atanh": Function(definition=lambda u: log((1 + u) / (1 - u)) / 2),
    "tan": Function(definition=lambda u: sin(u) / cos(u)),
    "cot": Function(definition=lambda u: cos(u) / sin(u)),
    "sec": Function(definition=lambda u: 1 / cos(u)),
    "csc": Function(definition=lambda u: 1 / sin(u)),
    "acos": Function(definition=lambda u: PI / 2 - call("asin", u)),
    "erfc": Function(definition=lambda u: 1 - call("erf", u)),
    "factorial": Function(definition=lambda u: gamma(u + 1)),
    "beta": Function(2, definition=lambda u, v: gamma(u) * gamma(v) / gamma(u + v)),
    "ceiling": Function(definition=lambda u: -floor(-u)),
    "frac": Function(definition=lambda u: u - floor(u)),
    "mod": Function(2, definition=lambda u, v: u - v * floor(u / v)),
    "sign": Function(definition=lambda u: branch(lt(0, u), 1, branch(lt(u, 0), -1, 0))),
}
_UNKNOWN = Function(None)


def function(u: Term) -> Function:
    """The table's row for its head. Of a function that has none, nothing is known."""
    row = FUNCTIONS.get(u.head, _UNKNOWN)
    return row if row.arity in (None, len(u.parts)) else _UNKNOWN


def unfolded(u: Term) -> Term | None:
    definition = function(u).definition
    return definition(*u.parts) if definition else None


def defined(u: Term) -> Term:
    """The formula that says that every part of a number or a relation is defined and real."""
    if u.head == "if":
        condition, then, otherwise = u.parts
        reached = implies(condition, defined(then)), implies(negation(condition), defined(otherwise))
        return both(defined(condition), *reached)
    if u.head in (*TOTALS, "all", "some"):
        first, last, _ = u.parts
        terms = over("all", first, last, lambda index: defined(at(u, index)))
        has_terms = le(first, last) if u.head in ("max_over", "min_over") else TRUE
        return both(defined(first), defined(last), has_terms, TRUE if terms.parts[-1] is TRUE else terms)
    if u.head in _DOMAINS_OF_MATRICES:
        return both(*map(defined, u.parts), _DOMAINS_OF_MATRICES[u.head](*u.parts))
    definition = unfolded(u)
    return both(*map(defined, u.parts), defined(definition) if definition else function(u).domain(*u.parts))

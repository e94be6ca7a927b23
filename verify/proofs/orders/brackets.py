"""Two-sided estimates of special functions, each an identity for some theta in [0, 1].

Those for digamma and erfc are asymptotic series whose remainder lies between 0 and the first omitted term.
That for log gamma lies between the first two convergents of Stieltjes's continued fraction.
"""

from collections.abc import Callable
from typing import NamedTuple

import sympy as sp
from sympy import Expr, exp, log, pi, sqrt

from verify.proofs.orders.constants import Rewriting
from verify.proofs.orders.scope import Scope
from verify.proofs.orders.signs import NEGATIVE, NONNEGATIVE, POSITIVE

STIRLING, INTEGRAL, PARTS = "Stirling's formula", "comparison with an integral", "integration by parts"
DEFINITION, RANGE = "definition", "its range"

Condition = Callable[[Expr, Scope], bool]  # On the function's argument.


class Bracket(NamedTuple):
    rule: str
    applies: Condition
    formula: Callable[[Expr, Expr], Expr]  # Of the argument and theta.


def _above(least: int) -> Condition:
    return lambda x, scope: scope.signs(x - least) == POSITIVE


def _above_and_not_growing(least: int) -> Condition:
    return lambda x, scope: _above(least)(x, scope) and not scope.tends_to_infinity(x)


def _negative(x: Expr, scope: Scope) -> bool:
    return scope.signs(x) == NEGATIVE


def _vanishing(x: Expr, scope: Scope) -> bool:
    return scope.signs(x) == POSITIVE and scope.tends_to_infinity(1 / x)


def _log_gamma(x: Expr, theta: Expr) -> Expr:
    return (x - sp.S.Half) * log(x) - x + log(2 * pi) / 2 + (1 - theta / (1 + 30 * x**2)) / (12 * x)


def _digamma(x: Expr, theta: Expr) -> Expr:
    return log(x) - 1 / (2 * x) - 1 / (12 * x**2) + theta / (120 * x**4)


def _erf(x: Expr, theta: Expr) -> Expr:
    return 1 - exp(-(x**2)) / (x * sqrt(pi)) * (1 - theta / (2 * x**2))


def _lambert(x: Expr, theta: Expr) -> Expr:
    return log(x) - log(log(x)) * (1 - 2 * theta / log(x))


def _double_factorial(n: Expr, theta: Expr) -> Expr:
    """The last factor is 1 for even n, and sqrt(2 / pi) for odd."""
    return 2 ** (n / 2) * sp.gamma(n / 2 + 1) * (1 - theta / 4)


def _odd(tail: Callable[[Expr, Expr], Expr]) -> list[Bracket]:
    """For an odd function that stays between -2 and 2, and has this form for positive arguments."""
    return [
        Bracket("its tail", lambda x, scope: scope.tends_to_infinity(x), tail),
        Bracket("its tail", lambda x, scope: scope.tends_to_infinity(-x), lambda x, theta: -tail(-x, theta)),
        Bracket(RANGE, lambda x, scope: True, lambda x, theta: 4 * theta - 2),
    ]


# The first that applies is used.
_BRACKETS: dict[type, list[Bracket]] = {
    sp.loggamma: [Bracket(STIRLING, _above(0), _log_gamma)],
    sp.gamma: [
        Bracket("its recurrence", _vanishing, lambda x, theta: (1 - theta / 8) / x),  # Over 7/8 on [1, 2].
        Bracket(STIRLING, _above(0), lambda x, theta: exp(_log_gamma(x, theta))),
    ],
    sp.factorial2: [Bracket(DEFINITION, _above(0), _double_factorial)],
    sp.harmonic: [
        Bracket("Euler's formula", _above(0), lambda n, theta: sp.EulerGamma + 1 / n + _digamma(n, theta))
    ],
    sp.zeta: [
        Bracket(INTEGRAL, _above_and_not_growing(1), lambda s, theta: 1 / (s - 1) + (1 + theta) / 2),
        Bracket(INTEGRAL, _above(1), lambda s, theta: 1 + 2**-s * (1 + 2 * theta / (s - 1))),
    ],
    sp.LambertW: [
        Bracket(DEFINITION, _above_and_not_growing(0), lambda x, theta: x / (1 + theta * x)),
        Bracket(DEFINITION, _above(3), _lambert),
    ],
    sp.Ei: [
        Bracket(PARTS, _negative, lambda x, theta: exp(x) / (x - theta)),
        Bracket(PARTS, _above(10), lambda x, theta: exp(x) / x * (1 + (1 + theta) / x)),
        # What is left of its power series lies between x and exp(x) - 1.
        Bracket(
            DEFINITION, _above(0), lambda x, theta: sp.EulerGamma + log(x) + x + theta * (exp(x) - 1 - x)
        ),
    ],
    sp.erfi: [Bracket(PARTS, _above(2), lambda x, theta: exp(x**2) / (x * sqrt(pi)) * (1 + theta / x**2))],
    sp.Si: [Bracket(PARTS, _above(0), lambda x, theta: pi / 2 + (4 * theta - 2) / x)],
    sp.Ci: [Bracket(PARTS, _above(0), lambda x, theta: (4 * theta - 2) / x)],
    sp.fibonacci: [
        Bracket("Binet's formula", _above(0), lambda n, theta: (sp.GoldenRatio**n + 2 * theta - 1) / sqrt(5))
    ],
    sp.erf: _odd(_erf),
    sp.atan: _odd(lambda x, theta: pi / 2 - sp.atan(1 / x)),
}


def bracketed(e: Expr, scope: Scope) -> Rewriting | None:
    """A formula for `e`, if there is one whose side condition holds."""
    for rule, applies, formula in _brackets_of(e, scope):
        if applies(e.args[-1], scope):
            return Rewriting(rule, formula(e.args[-1], scope.constants.between(e, 0, 1)))
    return None


def _brackets_of(e: Expr, scope: Scope) -> list[Bracket]:
    if len(e.args) == 1:
        return _BRACKETS.get(e.func, [])
    if isinstance(e, sp.polygamma) and e.args[0].is_Integer and e.args[0] >= 0:
        return [_polygamma(e.args[0])]
    if isinstance(e, sp.besselj) and scope.signs(e.args[0]) <= NONNEGATIVE:
        return [Bracket(RANGE, lambda x, _: scope.signs(x) <= NONNEGATIVE, lambda x, theta: 2 * theta - 1)]
    return []


def _polygamma(m: sp.Integer) -> Bracket:
    if m == 0:
        return Bracket(STIRLING, _above(0), _digamma)
    return Bracket(
        INTEGRAL, _above(0), lambda x, theta: -((-1 / x) ** m) * sp.factorial(m) * (1 / m + theta / x)
    )

"""Two-sided estimates of special functions, each an identity for some theta in [0, 1].

Those for digamma and erfc are asymptotic series whose remainder lies between 0 and the first omitted term.
That for log gamma lies between the first two convergents of Stieltjes's continued fraction.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import sympy as sp

from verify.proofs.orders.constants import NEGATIVE, NONNEGATIVE, POSITIVE

if TYPE_CHECKING:
    from verify.proofs.orders.special import Scope

_STIRLING, _INTEGRAL, _PARTS = "Stirling's formula", "comparison with an integral", "integration by parts"


def _log_gamma(x: Any, theta: Any) -> Any:
    return (x - sp.S.Half) * sp.log(x) - x + sp.log(2 * sp.pi) / 2 + (1 - theta / (1 + 30 * x**2)) / (12 * x)


def _digamma(x: Any, theta: Any) -> Any:
    return sp.log(x) - 1 / (2 * x) - 1 / (12 * x**2) + theta / (120 * x**4)


def _tail(x: Any, theta: Any) -> Any:
    return sp.exp(-(x**2)) / (x * sp.sqrt(sp.pi)) * (1 - theta / (2 * x**2))


def _lambert(x: Any, theta: Any) -> Any:
    return sp.log(x) - sp.log(sp.log(x)) * (1 - 2 * theta / sp.log(x))


def _double_factorial(n: Any, theta: Any) -> Any:
    """The last factor is 1 for even n, and sqrt(2 / pi) for odd."""
    return 2 ** (n / 2) * sp.gamma(n / 2 + 1) * (1 - theta / 4)


# The rule's name, the number that the argument must exceed, and the formula.
_ABOVE: dict[Any, tuple[str, int, Callable[[Any, Any], Any]]] = {
    sp.loggamma: (_STIRLING, 0, _log_gamma),
    sp.gamma: (_STIRLING, 0, lambda x, theta: sp.exp(_log_gamma(x, theta))),
    sp.factorial2: ("definition", 0, _double_factorial),
    sp.harmonic: ("Euler's formula", 0, lambda n, theta: sp.EulerGamma + 1 / n + _digamma(n, theta)),
    sp.zeta: (_INTEGRAL, 1, lambda s, theta: 1 + 2**-s * (1 + 2 * theta / (s - 1))),
    sp.LambertW: ("definition", 3, _lambert),
    sp.Ei: (_PARTS, 10, lambda x, theta: sp.exp(x) / x * (1 + (1 + theta) / x)),
    sp.erfi: (_PARTS, 2, lambda x, theta: sp.exp(x**2) / (x * sp.sqrt(sp.pi)) * (1 + theta / x**2)),
    sp.Si: (_PARTS, 0, lambda x, theta: sp.pi / 2 + (4 * theta - 2) / x),
    sp.Ci: (_PARTS, 0, lambda x, theta: (4 * theta - 2) / x),
    sp.fibonacci: ("Binet's formula", 0, lambda n, theta: (sp.GoldenRatio**n + 2 * theta - 1) / sp.sqrt(5)),
}


def of(e: Any, scope: "Scope") -> tuple[str, Any] | None:
    """The rule's name and its formula for `e`, if there is one whose side condition holds."""
    if e.func not in (*_ABOVE, sp.polygamma, sp.besselj, sp.erf, sp.erfc, sp.atan):
        return None
    *orders, x = e.args
    theta, signs = scope.constants.bounded(e, 0, 1), scope.signs(x)
    if orders:
        order, *_ = orders
        if isinstance(e, sp.besselj) and order.is_nonnegative and signs <= NONNEGATIVE:
            return "its range", 2 * theta - 1
        if not (isinstance(e, sp.polygamma) and order.is_Integer and order >= 0 and signs == POSITIVE):
            return None
        if order == 0:
            return _STIRLING, _digamma(x, theta)
        return _INTEGRAL, -((-1 / x) ** order) * sp.factorial(order) * (1 / order + theta / x)
    if isinstance(e, sp.erf | sp.erfc | sp.atan):
        for sign in (1, -1):
            if scope.large(y := sign * x):
                value = sign * (sp.pi / 2 - sp.atan(1 / y) if isinstance(e, sp.atan) else 1 - _tail(y, theta))
                return "its tail", 1 - value if isinstance(e, sp.erfc) else value
        return "its range", 4 * theta - 2
    if isinstance(e, sp.Ei) and signs == NEGATIVE:
        return _PARTS, sp.exp(x) / (x - theta)
    if isinstance(e, sp.gamma | sp.LambertW | sp.zeta) and signs == POSITIVE:
        if isinstance(e, sp.zeta) and scope.signs(x - 1) == POSITIVE and not scope.large(x):
            return _INTEGRAL, 1 / (x - 1) + (1 + theta) / 2
        if isinstance(e, sp.gamma) and scope.large(1 / x):  # gamma is over 7/8 on [1, 2].
            return "its recurrence", (1 - theta / 8) / x
        if isinstance(e, sp.LambertW) and not scope.large(x):
            return "definition", x / (1 + theta * x)
    rule, least, formula = _ABOVE[e.func]
    return (rule, formula(x, theta)) if scope.signs(x - least) == POSITIVE else None

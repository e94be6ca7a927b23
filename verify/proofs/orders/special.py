"""Write other functions through exp, log and powers, with a bounded quantity theta for what oscillates."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

import sympy as sp

from verify.proofs.orders import estimates, sums
from verify.proofs.orders.constants import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    ZERO,
    Constants,
    Signs,
    Undefined,
    Unknown,
)

if TYPE_CHECKING:
    from verify.proofs.orders.expansion import Expansion


class Scope(Protocol):
    """What is known once the variables are large. Each method raises Unknown at what no rule covers."""

    variables: list[Any]
    constants: Constants
    doubts: list[Any]

    def signs(self, e: Any) -> Signs: ...
    def large(self, e: Any) -> bool: ...
    def along(self, variable: Any) -> "Expansion": ...


_MEETS = {
    ">": POSITIVE,
    ">=": NONNEGATIVE,
    "<": NEGATIVE,
    "<=": NONPOSITIVE,
    "==": ZERO,
    "!=": POSITIVE | NEGATIVE,
}
_DEFINITIONS: dict[Any, Callable[..., Any]] = {
    sp.sinh: lambda x: (sp.exp(x) - sp.exp(-x)) / 2,
    sp.cosh: lambda x: (sp.exp(x) + sp.exp(-x)) / 2,
    sp.tanh: lambda x: (1 - sp.exp(-2 * x)) / (1 + sp.exp(-2 * x)),
    sp.coth: lambda x: 1 / sp.tanh(x),
    sp.sech: lambda x: 1 / sp.cosh(x),
    sp.csch: lambda x: 1 / sp.sinh(x),
    sp.asinh: lambda x: sp.log(x + sp.sqrt(x**2 + 1)),
    sp.acosh: lambda x: sp.log(x + sp.sqrt(x**2 - 1)),
    sp.atanh: lambda x: sp.log((1 + x) / (1 - x)) / 2,
    sp.acoth: lambda x: sp.atanh(1 / x),
    sp.sec: lambda x: 1 / sp.cos(x),
    sp.csc: lambda x: 1 / sp.sin(x),
    sp.asin: lambda x: 2 * sp.atan(x / (1 + sp.sqrt(1 - x**2))),
    sp.acos: lambda x: sp.pi / 2 - sp.asin(x),
    sp.tan: lambda x: sp.sin(x) / sp.cos(x),
    sp.cot: lambda x: sp.cos(x) / sp.sin(x),
    sp.acot: lambda x: sp.atan(1 / x),
    sp.sinc: lambda x: sp.sin(x) / x,
    sp.frac: lambda x: x - sp.floor(x),
    sp.sign: lambda x: sp.Piecewise((1, x > 0), (-1, x < 0), (0, True)),
    sp.Heaviside: lambda x, middle=sp.S.Half: sp.Piecewise((1, x > 0), (0, x < 0), (middle, True)),
    sp.KroneckerDelta: lambda i, j: sp.Piecewise((1, sp.Eq(i, j)), (0, True)),
    sp.lucas: lambda n: sp.fibonacci(n - 1) + sp.fibonacci(n + 1),
    sp.factorial: lambda n: sp.gamma(n + 1),
    sp.binomial: lambda n, k: sp.gamma(n + 1) / (sp.gamma(k + 1) * sp.gamma(n - k + 1)),
    sp.catalan: lambda n: sp.binomial(2 * n, n) / (n + 1),
    sp.RisingFactorial: lambda x, k: sp.gamma(x + k) / sp.gamma(x),
    sp.FallingFactorial: lambda x, k: sp.gamma(x + 1) / sp.gamma(x - k + 1),
    sp.beta: lambda x, y: sp.gamma(x) * sp.gamma(y) / sp.gamma(x + y),
    sp.li: lambda x: sp.Ei(sp.log(x)),
}


def elementary(e: Any, scope: Scope) -> Any:
    """An expression that equals `e` once the variables are large, without its outermost function."""
    rule, found = _rewritten(e, scope)
    scope.constants.rewritten.setdefault(e, (rule, found))
    return found


def truth(condition: Any, scope: Scope) -> bool | None:
    """Whether the condition holds at every large point, or fails at every one. None if neither is known."""
    if condition in (sp.true, sp.false):
        return bool(condition)
    if isinstance(condition, sp.And | sp.Or):
        parts, decisive = [truth(part, scope) for part in condition.args], isinstance(condition, sp.Or)
        return decisive if decisive in parts else None if None in parts else not decisive
    if not condition.is_Relational:
        return None
    signs, meets = scope.signs(condition.lhs - condition.rhs), _MEETS[condition.rel_op]
    return True if signs <= meets else None if signs & meets else False


def _rewritten(e: Any, scope: Scope) -> tuple[str, Any]:
    def theta(low: int = 0, high: int = 1) -> Any:
        return scope.constants.bounded(e, low, high)

    if isinstance(e, sp.Sum | sp.Integral):
        return "comparison with an integral", sums.closed_form(e, scope)
    if isinstance(e, sp.Product) and sums.has_positive_terms(e, scope):
        return "definition", sp.exp(sp.Sum(sp.log(e.function), *e.limits))
    if isinstance(e, sp.harmonic) and len(e.args) == 2:
        k = sp.Dummy("k", positive=True, integer=True)
        return "definition", sp.Sum(k ** -e.args[1], (k, 1, e.args[0]))
    if isinstance(e, sp.binomial) and e.args[1].is_Integer and 0 <= e.args[1] <= 8:
        return "definition", sp.Mul(*((e.args[0] - j) / (j + 1) for j in range(e.args[1])))
    if isinstance(e, sp.Piecewise):
        return "cases", _cases(e, scope)
    if e.func in _DEFINITIONS and _covers(e, scope):
        return "definition", _DEFINITIONS[e.func](*e.args)
    if (estimate := estimates.of(e, scope)) is not None:
        return estimate
    if e.is_Pow and e.exp.is_integer and scope.signs(e.base) == NEGATIVE:
        scope.signs(e.exp)
        return "its range", (-e.base) ** e.exp * scope.constants.bounded(("parity", e.exp), -1, 1)
    if isinstance(e, sp.sin | sp.cos | sp.floor | sp.ceiling | sp.Mod):
        signs = [scope.signs(part) for part in e.args]  # This also checks that the arguments are real.
        if isinstance(e, sp.sin | sp.cos):
            return "its range", theta(-1, 1)
        if not isinstance(e, sp.Mod):
            return "its range", e.args[0] + (theta() if isinstance(e, sp.ceiling) else -theta())
        if 0 not in signs[1]:
            return "its range", e.args[1] * theta()
    raise Unknown(f"no rule covers `{e}`")


def _covers(e: Any, scope: Scope) -> bool:
    """Whether the definition is real wherever `e` is. A proof would pass over the points where it is not."""
    if isinstance(e, sp.sinc | sp.acot | sp.li):
        return 0 not in scope.signs(e.args[0])
    if isinstance(e, sp.binomial | sp.RisingFactorial | sp.FallingFactorial | sp.beta):
        names = [sp.Dummy() for _ in e.args]
        values = dict(zip(names, e.args, strict=True))
        gammas = sorted(_DEFINITIONS[e.func](*names).atoms(sp.gamma), key=sp.default_sort_key)
        return all(scope.signs(gamma.args[0].xreplace(values)) == POSITIVE for gamma in gammas)
    return True


def _cases(e: Any, scope: Scope) -> Any:
    """Where it is not known which branch applies, the value lies between the least and the greatest."""
    values = []
    for value, condition in e.args:
        applies = truth(condition, scope)
        values += [value] * (applies is not False)
        if applies:
            least, most = sp.Min(*values, evaluate=False), sp.Max(*values, evaluate=False)
            return least + scope.constants.bounded(e, 0, 1) * (most - least)
    raise (Unknown if values else Undefined)(f"`{e}` has no branch for some large values")

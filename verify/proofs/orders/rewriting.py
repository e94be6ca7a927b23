"""Write other functions through exp, log and powers, with a bounded quantity theta for what oscillates."""

from collections.abc import Callable

import sympy as sp
from sympy import Expr, exp, gamma, sqrt

from verify.proofs.orders import sums, table
from verify.proofs.orders.brackets import DEFINITION, INTEGRAL, RANGE, bracketed
from verify.proofs.orders.constants import Rewriting
from verify.proofs.orders.obstacles import NotReal, Unsettled
from verify.proofs.orders.scope import Scope, truth, variables_in
from verify.proofs.orders.signs import NEGATIVE, NONNEGATIVE, POSITIVE

MAX_FACTORS = 8  # Of a binomial coefficient that is written as a polynomial.

# Beside those of the kernel's table. Each is real wherever its function is, if `_covers` says so.
_DEFINITIONS: dict[tuple[type, int], Callable[..., Expr]] = {
    (sp.tanh, 1): lambda x: (1 - exp(-2 * x)) / (1 + exp(-2 * x)),  # This form shows its order near 0.
    (sp.csch, 1): lambda x: 1 / sp.sinh(x),
    (sp.acoth, 1): lambda x: sp.atanh(1 / x),
    (sp.asin, 1): lambda x: 2 * sp.atan(x / (1 + sqrt(1 - x**2))),
    (sp.acot, 1): lambda x: sp.atan(1 / x),
    (sp.sinc, 1): lambda x: sp.sin(x) / x,
    (sp.li, 1): lambda x: sp.Ei(sp.log(x)),
    (sp.Heaviside, 2): lambda x, middle: sp.Piecewise((1, x > 0), (0, x < 0), (middle, True)),
    (sp.KroneckerDelta, 2): lambda i, j: sp.Piecewise((1, sp.Eq(i, j)), (0, True)),
    (sp.lucas, 1): lambda n: sp.fibonacci(n - 1) + sp.fibonacci(n + 1),
    (sp.catalan, 1): lambda n: sp.binomial(2 * n, n) / (n + 1),
    (sp.binomial, 2): lambda n, k: gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)),
    (sp.RisingFactorial, 2): lambda x, k: gamma(x + k) / gamma(x),
    (sp.FallingFactorial, 2): lambda x, k: gamma(x + 1) / gamma(x - k + 1),
}
# The arguments of the gamma functions in a definition, which has a gap at each of their poles.
_GAMMAS: dict[type, Callable[[Expr, Expr], list[Expr]]] = {
    sp.binomial: lambda n, k: [n + 1, k + 1, n - k + 1],
    sp.RisingFactorial: lambda x, k: [x + k, x],
    sp.FallingFactorial: lambda x, k: [x + 1, x - k + 1],
    sp.beta: lambda x, y: [x, y],
}


def rewritten(e: Expr, scope: Scope) -> Expr:
    """An expression that equals `e` once the variables are large, without its outermost function."""
    for rule in (*_RULES.get(e.func, ()), _by_definition, bracketed):
        if (found := rule(e, scope)) is not None:
            scope.constants.rewritten.setdefault(e, found)
            return found.value
    raise Unsettled(f"no rule covers `{e}`")


def _by_definition(e: Expr, scope: Scope) -> Rewriting | None:
    own = _DEFINITIONS.get((e.func, len(e.args)))
    value = own(*e.args) if own else table.definition(e)
    if value is None or not _covers(e, scope):
        return None
    _require_real(scope, *e.args)  # The value may not show them, as with cosh(log x).
    return Rewriting(DEFINITION, value)


def _covers(e: Expr, scope: Scope) -> bool:
    """Whether the definition is real wherever `e` is. A proof would pass over the points where it is not."""
    if isinstance(e, sp.sinc | sp.acot | sp.li):
        return 0 not in scope.signs(e.args[0])
    if e.func in _GAMMAS:
        return all(scope.signs(argument) == POSITIVE for argument in _GAMMAS[e.func](*e.args))
    return True


def _total(e: Expr, scope: Scope) -> Rewriting:
    return Rewriting(INTEGRAL, sums.estimate(e, scope))


def _product(e: sp.Product, scope: Scope) -> Rewriting | None:
    if not sums.has_positive_factors(e, scope):
        return None
    return Rewriting(DEFINITION, exp(sp.Sum(sp.log(e.function), *e.limits)))


def _harmonic(e: sp.harmonic, scope: Scope) -> Rewriting | None:
    """Between two integers, a harmonic number of a positive order lies between its values at them."""
    if len(e.args) != 2 or not scope.signs(e.args[0]) <= NONNEGATIVE:
        return None
    n, order = e.args
    k = sp.Dummy("k", positive=True, integer=True)
    total = sp.Sum(k**-order, (k, 1, n))
    if n.is_integer:
        return Rewriting(DEFINITION, total)
    if scope.signs(order) != POSITIVE:
        return None
    return Rewriting(DEFINITION, total + scope.constants.between(e, 0, 1) * (sp.floor(n) + 1) ** -order)


def _short_binomial(e: sp.binomial, scope: Scope) -> Rewriting | None:
    n, k = e.args
    if not (k.is_Integer and 0 <= k <= MAX_FACTORS):
        return None
    return Rewriting(DEFINITION, sp.Mul(*((n - j) / (j + 1) for j in range(k))))


def _complement(e: sp.erfc, scope: Scope) -> Rewriting | None:
    """In one step, so that the 1 in the tail of erf cancels."""
    found = bracketed(sp.erf(*e.args, evaluate=False), scope)
    return found and found._replace(value=1 - found.value)


def _cases(e: sp.Piecewise, scope: Scope) -> Rewriting:
    """Where it is not known which branch applies, the value lies between the least and the greatest."""
    values = []
    for value, condition in e.args:
        applies = truth(condition, scope)
        if applies is not False:
            values.append(value)
        if applies:
            least, most = sp.Min(*values, evaluate=False), sp.Max(*values, evaluate=False)
            return Rewriting("cases", least + scope.constants.between(e, 0, 1) * (most - least))
    raise (Unsettled if values else NotReal)(f"`{e}` has no branch for some large values")


def _alternating(e: sp.Pow, scope: Scope) -> Rewriting | None:
    if not (e.exp.is_integer and scope.signs(e.base) == NEGATIVE):
        return None
    _require_real(scope, e.exp)
    parity = scope.constants.between(("parity", e.exp), -1, 1)
    return Rewriting(RANGE, parity * (-e.base) ** e.exp)


def _dying_out(e: sp.Pow, scope: Scope) -> Rewriting | None:
    """A fixed base b between -1 and 1 may have any sign, and |b| is at most (1 + b^2) / 2."""
    base, exponent = e.args
    if variables_in(scope, base) or scope.signs(exponent) != POSITIVE:
        return None
    if not (exponent.is_integer or scope.signs(base) <= NONNEGATIVE) or scope.signs(1 - base**2) != POSITIVE:
        return None
    return Rewriting(RANGE, scope.constants.between(e, -1, 1) * ((1 + base**2) / 2) ** exponent)


def _wave(e: Expr, scope: Scope) -> Rewriting:
    _require_real(scope, *e.args)
    return Rewriting(RANGE, scope.constants.between(e, -1, 1))


def _rounding(e: Expr, scope: Scope) -> Rewriting:
    way = 1 if isinstance(e, sp.ceiling) else -1
    return Rewriting(RANGE, e.args[0] + way * scope.constants.between(e, 0, 1))


def _remainder(e: sp.Mod, scope: Scope) -> Rewriting | None:
    dividend, divisor = e.args
    _require_real(scope, dividend)
    if 0 in scope.signs(divisor):
        return None
    return Rewriting(RANGE, divisor * scope.constants.between(e, 0, 1))


def _require_real(scope: Scope, *expressions: Expr) -> None:
    for e in expressions:
        scope.signs(e)  # On its way, this raises NotReal or notes a doubt.


_RULES: dict[type, list[Callable[[Expr, Scope], Rewriting | None]]] = {
    sp.Sum: [_total],
    sp.Integral: [_total],
    sp.Product: [_product],
    sp.harmonic: [_harmonic],
    sp.binomial: [_short_binomial],
    sp.erfc: [_complement],
    sp.Piecewise: [_cases],
    sp.Pow: [_alternating, _dying_out],
    sp.sin: [_wave],
    sp.cos: [_wave],
    sp.floor: [_rounding],
    sp.ceiling: [_rounding],
    sp.Mod: [_remainder],
}

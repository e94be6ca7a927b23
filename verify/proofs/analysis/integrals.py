"""A definite integral, from an antiderivative that is smooth on the whole range."""

from functools import lru_cache

import sympy as sp
from sympy import Expr, oo

from verify.proofs.analysis.identities import is_zero
from verify.proofs.analysis.limits import limit
from verify.proofs.analysis.smoothness import (
    Hypotheses,
    between,
    by_definition,
    differentiability,
    is_continuous,
    is_smooth,
)
from verify.proofs.orders.side_conditions import follows, le, lt

MAX_OPERATIONS = 40  # In an integrand. On a longer one sympy's search may seem to hang.


def integral(f: Expr, x: sp.Symbol, low: Expr, high: Expr, given: Hypotheses) -> Expr | None:
    """x is a real symbol that nothing else holds. None if the integral may not exist."""
    if low is oo or high is -oo:
        return None
    is_finite = low is not -oo and high is not oo
    if is_finite and f.is_polynomial(x):
        return _increase(sp.Poly(f, x).integrate().as_expr(), x, low, high)
    if not is_finite or follows(le(low, high), given):
        return _upwards(f, x, low, high, given)
    # Its ends may be in either order.
    for primitive in _antiderivatives(f, x):
        if _serves_up_to_the_ends(primitive, f, x, sp.Min(low, high), sp.Max(low, high), given):
            return _increase(primitive, x, low, high)
    return None


def _upwards(f: Expr, x: sp.Symbol, low: Expr, high: Expr, given: Hypotheses) -> Expr | None:
    if differentiability(f, x) is None:
        return _piece_by_piece(f, x, low, high, given)
    inside = (*given, *between(low, x, high, strictly=True))
    is_finite = low is not -oo and high is not oo
    for primitive in _antiderivatives(f, x):
        if is_finite and _serves_up_to_the_ends(primitive, f, x, low, high, given):
            return _increase(primitive, x, low, high)
        has_an_inside = not is_finite or follows(lt(low, high), given)
        if has_an_inside and is_smooth(f, x, inside) and is_smooth(primitive, x, inside):
            upper = _value_at_an_end(primitive, x, high, -1, given, inside)
            lower = _value_at_an_end(primitive, x, low, 1, given, inside)
            return None if upper is None or lower is None else upper - lower
    return None


def _serves_up_to_the_ends(
    primitive: Expr, f: Expr, x: sp.Symbol, low: Expr, high: Expr, given: Hypotheses
) -> bool:
    inside = (*given, *between(low, x, high, strictly=True))
    if not (is_smooth(f, x, inside) and is_smooth(primitive, x, inside)):
        return False
    return is_continuous(primitive, x, (*given, *between(low, x, high, strictly=False)))


def _value_at_an_end(
    primitive: Expr, x: sp.Symbol, end: Expr, side: int, given: Hypotheses, inside: Hypotheses
) -> Expr | None:
    """The range lies on this side of it."""
    if end not in (oo, -oo):
        strict, weak = (lt(end, x), le(end, x)) if side == 1 else (lt(x, end), le(x, end))
        if is_continuous(primitive, x, [weak if relation == strict else relation for relation in inside]):
            return primitive.xreplace({x: end})
    return limit(primitive, x, end, side, given)


def _increase(primitive: Expr, x: sp.Symbol, low: Expr, high: Expr) -> Expr:
    return primitive.xreplace({x: high}) - primitive.xreplace({x: low})


def _piece_by_piece(f: Expr, x: sp.Symbol, low: Expr, high: Expr, given: Hypotheses) -> Expr | None:
    """An absolute value, a maximum or a minimum takes one branch on the range, or on each side of a cut."""
    kinks = [part for part in sp.postorder_traversal(f) if isinstance(part, sp.Abs | sp.Max | sp.Min)]
    kink = next((part for part in kinks if part.has(x)), None)
    if kink is None or len(kink.args) > 2:
        return None
    a, b = (kink.args[0], -kink.args[0]) if isinstance(kink, sp.Abs) else kink.args

    def on(start: Expr, stop: Expr) -> Expr | None:
        inside = (*given, *between(start, x, stop, strictly=True))
        for smaller, larger in ((a, b), (b, a)):
            if follows(le(smaller, larger), inside):
                branch = smaller if isinstance(kink, sp.Min) else larger
                return integral(f.xreplace({kink: branch}), x, start, stop, given)
        return None

    if (whole := on(low, high)) is not None:
        return whole
    for cut in sp.solve(a - b, x, check=False, simplify=False):
        if all(follows(relation, given) for relation in between(low, cut, high, strictly=False)):
            first, second = on(low, cut), on(cut, high)
            return None if first is None or second is None else first + second
    return None


@lru_cache(maxsize=256)
def _antiderivatives(f: Expr, x: sp.Symbol) -> list[Expr]:
    """sympy proposes them, and each is differentiated to check it."""
    if sp.count_ops(f) > MAX_OPERATIONS:
        return []
    found = sp.integrate(f, x, meijerg=False, heurisch=False, conds="none")
    found = by_definition(found.replace(sp.Piecewise, lambda *pieces: pieces[0][0]))
    forms = dict.fromkeys((found, found.replace(sp.log, lambda u: sp.log(-u if u.has(x) else u))))
    return [form for form in forms if differentiability(form, x) is not None and is_zero(form.diff(x) - f)]

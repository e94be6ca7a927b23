"""Replace derivatives, integrals, limits and infinite sums by their values, where a rule gives one."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import sympy as sp
from sympy import Expr, oo
from sympy.logic.boolalg import Boolean
from sympy.polys.polyerrors import BasePolynomialError

from verify.claims.assumptions import Undecided
from verify.claims.indexed import OverRange
from verify.proofs.analysis.identities import is_zero
from verify.proofs.analysis.infinite_sums import infinite_sum
from verify.proofs.analysis.integrals import integral
from verify.proofs.analysis.limits import limit
from verify.proofs.analysis.smoothness import Hypotheses, between, by_definition, is_smooth
from verify.proofs.orders import table
from verify.proofs.orders.side_conditions import follows, is_defined, le, lt

# What sympy raises when a substitution makes nonsense, such as the larger of 1 and 1 / 0.
NONSENSE = (TypeError, ValueError, ArithmeticError, NotImplementedError, BasePolynomialError)
_RANGED = (sp.Sum, sp.Product, sp.Integral, OverRange)


class Closed(NamedTuple):
    value: Expr  # It equals the expression wherever the hypotheses and the conditions hold.
    sentences: tuple[str, ...]  # One for each replacement.
    conditions: tuple[Boolean, ...]  # Outside them the expression is undefined, which the value may not show.


def closed(expression: sp.Basic, hypotheses: Hypotheses) -> Closed:
    """Raises Undecided at a derivative, integral, limit or infinite sum that no rule covers."""
    if not _has_an_open_part(expression):
        return Closed(expression, (), ())
    conditions = tuple(dict.fromkeys(_conditions(expression)))
    plain = [part for whole in hypotheses for part in sp.And.make_args(whole) if not _has_an_open_part(part)]
    sentences: list[str] = []
    value = _close(expression, (*plain, *conditions), sentences)
    return Closed(value, tuple(sentences), conditions)


def _is_open(e: sp.Basic) -> bool:
    if isinstance(e, sp.Sum):
        return any(end in (oo, -oo) for _, *ends in e.limits for end in ends)
    return isinstance(e, sp.Derivative | sp.Integral | sp.Limit)


def _has_an_open_part(e: sp.Basic) -> bool:
    return any(map(_is_open, sp.preorder_traversal(e)))


def _conditions(e: sp.Basic, bound: frozenset[sp.Basic] | None = None) -> Iterator[Boolean]:
    """The domains of the parts of open expressions that hold no `bound` variable. It is None outside those.

    A branch may not be reached and a finite range may be empty, so a part of those need not be defined.
    """
    if isinstance(e, sp.Piecewise) or (isinstance(e, _RANGED) and not _has_only_open_ranges(e)):
        return
    if _is_open(e):
        bound = frozenset({*(bound or ()), *_bound_in(e)})
    for part in e.args:
        yield from _conditions(part, bound)
    if bound is not None and e.free_symbols and not e.free_symbols & bound and not _has_an_open_part(e):
        yield from table.domain(e)


def _has_only_open_ranges(e: Expr) -> bool:
    return isinstance(e, sp.Integral) or all(oo in limits[1:] for limits in e.limits)


def _bound_in(e: Expr) -> list[sp.Symbol]:
    if isinstance(e, sp.Derivative):
        return []
    return [e.args[1]] if isinstance(e, sp.Limit) else [limits[0] for limits in e.limits]


def _close(e: sp.Basic, given: Hypotheses, sentences: list[str]) -> sp.Basic:
    """From the inside out. Each body is closed under what its range says of its variable."""
    if not _has_an_open_part(e):
        return e
    if isinstance(e, _RANGED):
        return _close_range(e, given, sentences)
    inner = _without(e.args[1], given) if isinstance(e, sp.Limit) else given
    first, *others = e.args
    e = e.func(_close(first, inner, sentences), *(_close(part, given, sentences) for part in others))
    return _value(e, given, sentences) if _is_open(e) else e


def _close_range(e: Expr, given: Hypotheses, sentences: list[str]) -> Expr:
    *inner, (x, *ends) = e.limits
    if len(ends) != 2:
        raise Undecided(f"`{e}` has no limits, so it is not one number.")
    low, high = (_close(end, given, sentences) for end in ends)
    inside = list(_without(x, given))
    if not sp.Tuple(low, high).has(x) and (not isinstance(e, sp.Integral) or _runs_upwards(low, high, given)):
        inside += between(low, x, high, strictly=False)
    body = _close(e.func(e.function, *inner) if inner else e.function, inside, sentences)
    if not _is_open(outer := e.func(sp.Dummy(), sp.Tuple(x, low, high))):
        return e.func(body, *outer.limits)
    return _value(e.func(body, *outer.limits), given, sentences)


def _without(x: sp.Symbol, given: Hypotheses) -> Hypotheses:
    """A hypothesis is about the free symbol of that name."""
    return [hypothesis for hypothesis in given if x not in hypothesis.free_symbols]


def _value(e: Expr, given: Hypotheses, sentences: list[str]) -> Expr:
    rule, name = _RULES[e.func]
    try:
        value = rule(e, given)
    except NONSENSE:
        value = None
    if value is None or value.has(sp.nan, sp.zoo, oo, -oo) or not is_defined(value, given):
        raise Undecided(f"No rule shows that `{e}` exists and is finite, and gives its value.")
    sentences.append(f"By {name}, `{e}` is `{value}`.")
    return value


def _opened(e: Expr, given: Hypotheses, **assumptions: bool) -> tuple[Expr, sp.Symbol] | None:
    """The body, with a new symbol for its variable. None if a part without that symbol may be undefined."""
    if isinstance(e, sp.Limit):
        body, old = e.args[:2]
    else:
        *inner, (old, _, _) = e.limits
        body = e.func(e.function, *inner) if inner else e.function
    x = sp.Dummy(old.name, **assumptions)
    if not all(is_defined(part, given) for part in _parts_without(old, body)):
        return None
    return body.subs(old, x), x


def _parts_without(x: sp.Symbol, e: sp.Basic) -> Iterator[Expr]:
    """The largest, but for those that only the rules for the whole can judge."""
    if x not in e.free_symbols:
        yield e
    elif not isinstance(e, (*_RANGED, sp.Piecewise, sp.Indexed)):
        for part in e.args:
            yield from _parts_without(x, part)


def _derivative(e: sp.Derivative, given: Hypotheses) -> Expr | None:
    f = by_definition(e.expr)
    if is_defined(e.expr, given) and all(x.is_Symbol and is_smooth(f, x, given) for x in e.variables):
        return f.diff(*e.variables)
    return None


def _integral(e: sp.Integral, given: Hypotheses) -> Expr | None:
    _, low, high = e.limits[-1]
    opened = _opened(e, given, real=True)
    if opened is None or not all(end in (oo, -oo) or is_defined(end, given) for end in (low, high)):
        return None
    f, x = opened
    if (unfolded := by_definition(f)) != f:  # That may hide a condition, as with cosh(log x).
        ends = (low, high) if _runs_upwards(low, high, given) else (sp.Min(low, high), sp.Max(low, high))
        if not is_defined(f, (*given, *between(ends[0], x, ends[1], strictly=True))):
            return None
    return integral(unfolded, x, low, high, given)


def _runs_upwards(low: Expr, high: Expr, given: Hypotheses) -> bool:
    return low is -oo or high is oo or follows(le(low, high), given)


def _series(e: sp.Sum, given: Hypotheses) -> Expr | None:
    _, first, last = e.limits[-1]
    opened = _opened(e, given, integer=True)
    if opened is None or last is not oo or not first.is_integer or not is_defined(first, given):
        return None
    return infinite_sum(*opened, first, given)


def _limit(e: sp.Limit, given: Hypotheses) -> Expr | None:
    _, old, end, sides = e.args
    opened = _opened(e, given, **{"integer" if old.is_integer else "real": True})
    if opened is None or not (end in (oo, -oo) or is_defined(end, given)):
        return None
    ways = [1 if side == "+" else -1 for side in str(sides)]
    if not all(_can_approach(old, end, way, given) for way in ways):
        raise Undecided(f"`{e}` leaves the assumptions of `{old}`, by which sympy may have simplified it.")
    values = [limit(*opened, end, way, given) for way in ways]
    first, last = values[0], values[-1]
    return None if first is None or last is None or not is_zero(first - last) else first


def _can_approach(x: sp.Symbol, end: Expr, side: int, given: Hypotheses) -> bool:
    """Whether the symbol's assumptions allow values close to the end, on that side."""
    sign = 1 if x.is_nonnegative else -1 if x.is_nonpositive else 0
    if end in (oo, -oo):
        return sign * end is not -oo
    if x.is_integer:
        return False
    return sign == 0 or follows((le if side == sign else lt)(0, sign * end), given)


_RULES: dict[type, tuple[Callable[[Expr, Hypotheses], Expr | None], str]] = {
    sp.Derivative: (_derivative, "the rules of differentiation"),
    sp.Integral: (_integral, "an antiderivative that is continuous on the whole range"),
    sp.Sum: (_series, "the limit of its partial sums"),
    sp.Limit: (_limit, "a series with a bound on its remainder"),
}

"""An independent check of a witness: sympy's own arithmetic, on ranges that are written out term by term."""

import sympy as sp
from sympy.assumptions import AppliedPredicate

from verify.claims.indexed import ForAll, MaxOver, MinOver

_FOLDS = {sp.Sum: sp.Add, sp.Product: sp.Mul, MaxOver: sp.Max, MinOver: sp.Min, ForAll: sp.And}
_PROPERTIES = {
    sp.Q.symmetric: lambda m: m == m.T,
    sp.Q.positive_definite: lambda m: m == m.T and m.is_positive_definite,
}


def confirms(witness, comparison, hypotheses):
    point = {(name, *map(sp.Rational, rest[:-1])): sp.Rational(rest[-1]) for name, *rest in witness.point}
    left, right = (_value(side, point) for side in (comparison.left, comparison.right))
    holds = left == right if left.is_Matrix else sp.Rel(left, right, comparison.relation)
    return all(bool(_value(hypothesis, point)) for hypothesis in hypotheses) and not holds


def _value(e, point):
    if e.is_Symbol and not e.is_Indexed and not e.is_Matrix:
        return _allowed(e, point[(e.name,)])
    if isinstance(e, sp.Indexed):
        return _allowed(e, point[e.base.name, *(_value(index, point) for index in e.indices)])
    if isinstance(e, sp.MatrixSymbol):
        shape = (_value(sp.S(size), point) for size in e.shape)
        return sp.ImmutableMatrix(*shape, lambda i, j: point[e.name, i, j])
    if type(e) in _FOLDS:
        return _fold(_FOLDS[type(e)], e.function, e.limits, point)
    if isinstance(e, AppliedPredicate):
        return _PROPERTIES[e.function](_value(e.arguments[0], point))
    if not e.args:
        return e
    value = e.func(*(_value(part, point) for part in e.args))
    value = value.doit() if e.has(sp.MatrixExpr) else value
    return value.as_explicit() if isinstance(value, sp.MatrixExpr) else value


def _fold(fold, term, limits, point):
    if not limits:
        return _value(term, point)
    *inner, (index, first, last) = limits
    indices = range(_value(first, point), _value(last, point) + 1)
    return fold(*(_fold(fold, term, inner, {**point, (index.name,): sp.Integer(k)}) for k in indices))


def _allowed(symbol, value):
    for fact in ("positive", "nonnegative", "integer"):
        assert not getattr(symbol, f"is_{fact}") or getattr(value, f"is_{fact}"), (symbol, value)
    return value

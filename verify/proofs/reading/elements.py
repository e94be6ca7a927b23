"""Comparisons of arrays and of matrices of fixed size, as one comparison of numbers for each element."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import sympy as sp
from sympy.assumptions import AppliedPredicate
from sympy.matrices.expressions.matexpr import MatrixElement

from verify.claims.assumptions import Undecided
from verify.claims.comparison import Numeric, Symbolic
from verify.proofs.reading import floats
from verify.proofs.reading.expressions import shape_of

MAX_ELEMENTS = 2_500
MAX_INVERTED = 4  # The size of a matrix whose determinant is written out. It has that many factorial terms.


def has_elements(comparison: Symbolic) -> bool:
    """Whether it has matrices of fixed sizes, which are better written out than kept whole."""
    parts = sp.Tuple(comparison.left, comparison.right, *comparison.hypotheses)
    matrices = parts.atoms(sp.MatrixExpr)
    if not matrices or not all(sp.S(size).is_Integer for matrix in matrices for size in matrix.shape):
        return False
    is_costly = any(
        u.args[0].rows > MAX_INVERTED for u in parts.atoms(sp.Determinant, sp.MatPow) if _inverts(u)
    )
    is_explicit = any(isinstance(matrix, sp.MatrixBase) for matrix in matrices)
    return is_explicit or not (is_costly or parts.has(AppliedPredicate))


def _inverts(u: sp.Basic) -> bool:
    return isinstance(u, sp.Determinant) or bool(u.exp.is_negative)


def elements(comparison: Symbolic) -> list[Symbolic]:
    """A MatrixSymbol becomes a matrix of real symbols. A comparison with no such elements stays whole."""
    if not has_elements(comparison):
        return [comparison]
    hypotheses = tuple(_explicit(hypothesis) for hypothesis in comparison.hypotheses)
    pairs = _pairs(_explicit(comparison.left), _explicit(comparison.right))
    return [replace(comparison, left=a, right=b, hypotheses=hypotheses) for a, b in pairs]


def numbers_in(comparison: Numeric) -> list[Symbolic]:
    """Plain numbers and arrays as sympy's, so that a float is read as it is anywhere else."""
    if comparison.size > MAX_ELEMENTS:
        raise Undecided(f"A symbolic claim may compare {MAX_ELEMENTS:,} numbers at most.")
    sides = comparison.sides or (comparison.left, comparison.right)
    arrays = [np.asarray(side, None if hasattr(side, "dtype") else object) for side in sides]
    terms = comparison.details, comparison.atol, comparison.rtol
    parts = []
    for pair in np.broadcast(*arrays):
        a, b = (sp.sympify(int(x) if isinstance(x, bool | np.bool_) else x) for x in pair)
        # Two different numbers may round to one float, or both underflow to 0.
        if a.is_Float and a == b and not floats.evident(a):
            raise Undecided(floats.advice({a: floats.Inexact(a, a, a)}))
        parts.append(Symbolic(comparison.relation, a, b, *terms))
    return parts


def _pairs(left: sp.Basic, right: sp.Basic) -> list[tuple[sp.Expr, sp.Expr]]:
    """A number stands for every element of the other side."""
    shape = shape_of(left, right)
    left, right = (side if side.is_Matrix else side * sp.ones(*shape) for side in (left, right))
    return list(zip(left, right, strict=True))


def _explicit(node: sp.Basic) -> sp.Basic:
    if isinstance(node, sp.MatrixSymbol):
        if node.rows * node.cols > MAX_ELEMENTS:
            raise Undecided(f"A matrix of symbols has more than {MAX_ELEMENTS:,} elements.")
        return sp.ImmutableMatrix(*node.shape, lambda i, j: sp.Symbol(f"{node.name}_{i}_{j}", real=True))
    if not node.has(sp.MatrixExpr):
        return node
    if isinstance(node, sp.MatrixBase):
        return node.applyfunc(_explicit)
    parts = [_explicit(part) for part in node.args]
    if isinstance(node, AppliedPredicate) and node.function in _PROPERTIES:
        return _PROPERTIES[node.function](parts[1])
    if node.is_Relational:
        join = sp.Or if isinstance(node, sp.Ne) else sp.And
        return join(*(node.func(a, b) for a, b in _pairs(*parts)))
    if isinstance(node, sp.MatrixExpr):
        return node.func(*parts).doit(deep=False).as_explicit()
    if isinstance(node, MatrixElement | sp.Trace | sp.Determinant):
        return node.func(*parts).doit(deep=False)
    return node.func(*(part[0, 0] if getattr(part, "shape", None) == (1, 1) else part for part in parts))


def _same(a: sp.Matrix, b: sp.Matrix) -> sp.Basic:
    return sp.And(*(sp.Eq(x, y) for x, y in _pairs(a, b)))


def _definite(m: sp.Matrix) -> sp.Basic:
    """By Sylvester's criterion."""
    return sp.And(_same(m, m.T), *(m[:size, :size].det() > 0 for size in range(1, m.rows + 1)))


_PROPERTIES: dict[sp.Predicate, Callable[[sp.Matrix], sp.Basic]] = {
    sp.Q.positive_definite: _definite,
    sp.Q.symmetric: lambda m: _same(m, m.T),
    sp.Q.invertible: lambda m: sp.Ne(m.det(), 0),
    sp.Q.singular: lambda m: sp.Eq(m.det(), 0),
    sp.Q.orthogonal: lambda m: _same(m.T * m, sp.eye(m.rows)),
}

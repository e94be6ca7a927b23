"""Identities that the kernel has no terms for, with complex numbers or symbols that do not commute.

They are proved by multiplying out, which trusts sympy.
"""

import contextlib
from dataclasses import replace
from itertools import islice

import sympy as sp

from verify.claims.assumptions import Undecided
from verify.claims.comparison import Symbolic
from verify.claims.indexed import OverRange
from verify.proofs.analysis.closing import NONSENSE
from verify.proofs.analysis.identities import is_zero
from verify.proofs.analysis.smoothness import by_definition
from verify.proofs.deciding import Proof
from verify.proofs.orders.settings import settings_of

_ANALYTIC = (sp.Float, sp.Sum, sp.Product, OverRange, sp.Integral, sp.Limit, sp.Derivative, sp.oo, -sp.oo)
_HIGHEST_POWER = 8  # Of a sum of matrices, that is multiplied out.


def by_rearranging(comparison: Symbolic) -> Proof | None:
    sides = sp.Tuple(comparison.left, comparison.right)
    if comparison.hypotheses or sides.has(*_ANALYTIC):
        return None
    with contextlib.suppress(*NONSENSE, Undecided):
        if not (sides.has(sp.MatrixExpr) or any(not x.is_commutative for x in sides.free_symbols)):
            return _of_numbers(comparison)
        if comparison.relation not in ("<", ">") and _holds_in_every_ring(*sides):
            return Proof("algebra", ("The sides are equal once multiplied out, with all factors in order.",))
    return None


def _of_numbers(comparison: Symbolic) -> Proof | None:
    """An inequality needs real sides, and a difference that is plainly not negative."""
    if comparison.relation in (">=", ">"):
        turned = comparison.relation.replace(">", "<")
        return _of_numbers(replace(comparison, relation=turned, left=comparison.right, right=comparison.left))
    sides, is_equation = sp.Tuple(comparison.left, comparison.right), comparison.relation == "=="
    symbols, gap = sorted(sides.free_symbols, key=str), by_definition(comparison.right - comparison.left)
    values = ([side.xreplace(point).evalf() for side in sides] for point in islice(settings_of(symbols), 10))
    if not any(
        all(v.is_number and (v.is_finite if is_equation else v.is_real) for v in pair) for pair in values
    ):
        return None
    if not is_equation and gap.is_Rational and gap > 0:
        return Proof("algebra", (f"The difference of the sides is `{gap}`.",))
    if comparison.relation == "<=" and gap.func is sp.Abs:
        return Proof("algebra", (f"The difference of the sides is `{gap}`.",))
    parts = {
        z: sp.Dummy(real=True) + sp.I * sp.Dummy(real=True) for z in symbols if z.is_complex and not z.is_real
    }
    if comparison.relation != "<" and is_zero(gap.xreplace(parts)):
        return Proof("algebra", ("The difference of the sides is `0`.",))
    return None


def _holds_in_every_ring(left: sp.Basic, right: sp.Basic) -> bool:
    if getattr(left, "shape", None) != getattr(right, "shape", None):
        return False
    letters: dict[object, sp.Dummy] = {}

    def letter(key: object, commutes: bool) -> sp.Dummy:
        return letters.setdefault(key, sp.Dummy(commutative=commutes))

    def polynomial(e: sp.Basic) -> sp.Expr:
        if isinstance(e, sp.Identity | sp.ZeroMatrix):
            return sp.Integer(isinstance(e, sp.Identity))
        if isinstance(e, sp.Add | sp.Mul):
            return (sp.Add if isinstance(e, sp.Add) else sp.Mul)(*map(polynomial, e.args))
        is_whole_power = isinstance(e, sp.Pow | sp.MatPow) and e.exp.is_Integer
        if is_whole_power and (0 < e.exp <= _HIGHEST_POWER or e.base.is_symbol):
            return polynomial(e.base) ** e.exp
        if isinstance(e, sp.Trace):
            return sp.Add(*map(trace, sp.Add.make_args(sp.expand(polynomial(e.arg)))))
        return e if e.is_Rational else letter(e, not e.is_Matrix and bool(e.is_commutative))

    def trace(product: sp.Expr) -> sp.Expr:
        """It is linear, and the same for each rotation of a product. That of an identity is its size."""
        scalars, word = product.args_cnc()
        rotations = frozenset(tuple(word[i:] + word[:i]) for i in range(len(word)))
        return sp.Mul(*scalars) * letter(rotations, True) if word else sp.Dummy()

    return bool(sp.expand(polynomial(left.doit()) - polynomial(right.doit())) == 0)

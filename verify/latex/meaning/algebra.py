"""Arithmetic on numbers and matrices, with shapes checked and with no number too large to compute."""

from collections.abc import Sequence
from itertools import islice

import sympy as sp

from verify.claims.places import Malformed
from verify.latex.meaning.context import Context
from verify.latex.meaning.definedness import for_power, is_whole, require
from verify.latex.notation.atoms import Atom, spelled

MAX_BITS = 10_000  # Of an exact number, which is 3,000 digits.
MAX_PARTS = 5_000  # Of a formula with its definitions written out.


def total(terms: Sequence[sp.Expr], at: Atom) -> sp.Expr:
    if len(terms) == 1:
        return terms[0]
    if not any(term.is_Matrix for term in terms):
        return checked(sp.Add(*terms), at)
    if len(shapes := {shape_of(term) for term in terms}) > 1:
        raise at.refusal(f"{' and '.join(sorted(shapes))} cannot be added: check for a transpose or an I")
    return sum(terms[1:], terms[0])


def product(factors: Sequence[sp.Expr], at: Atom) -> sp.Expr:
    """A row times a column is a number."""
    numbers: list[sp.Expr] = []
    matrices: list[sp.Expr] = []
    for factor in factors:
        (matrices if factor.is_Matrix else numbers).append(factor)
        if len(matrices) > 1 and matrices[-2].cols == matrices[-1].rows:
            matrices[-2:] = [matrices[-2] * matrices[-1]]
            if matrices[-1].shape == (1, 1):
                numbers.append(sp.Trace(matrices.pop()))
    if len(matrices) > 1:
        left, right = map(shape_of, matrices[:2])
        raise at.refusal(rf"{left} cannot multiply {right}: add ^\top, or write \langle x, y \rangle")
    if sum(map(_bits, numbers)) > 2 * MAX_BITS:
        raise _too_large(at)
    number = checked(sp.Mul(*numbers), at) if len(numbers) > 1 else sp.Mul(*numbers)
    return number * matrices[0] if matrices else number


def quotient(context: Context, above: sp.Expr, below: sp.Expr, at: Atom) -> sp.Expr:
    if below.is_Matrix:
        raise at.refusal("a vector or a matrix cannot divide: multiply by an inverse, ^{-1}, on one side")
    return product([above, power(context, below, sp.S.NegativeOne, at)], at)


def power(context: Context, base: sp.Expr, exponent: sp.Expr, at: Atom) -> sp.Expr:
    if base.is_Matrix and not (base.is_square and is_whole(exponent)):
        raise at.refusal(
            rf"{spelled([at])[:60]}: only a square matrix has powers, and only whole ones. Use a norm"
        )
    sizes = [abs(number) for number in exponent.atoms(sp.Rational)]
    if exponent.is_number and (rough := exponent.evalf(3)).is_Float:
        sizes.append(abs(rough))
    if max(sizes, default=1) * max(_bits(base), 1) > MAX_BITS:
        raise _too_large(at)
    require(context, for_power(base, exponent), at)
    if base.has(sp.Piecewise) and (base**exponent).has(sp.zoo):
        raise at.refusal("this divides by an indicator: state its condition by `% hcb assume`")
    return checked(base**exponent, at)


def checked(formula: sp.Expr, at: Atom) -> sp.Expr:
    parts = list(islice(sp.preorder_traversal(formula), MAX_PARTS + 1))
    if len(parts) > MAX_PARTS:
        raise at.refusal(
            f"with its definitions, the formula passes the limit of {MAX_PARTS:,} parts: split it"
        )
    if any(isinstance(part, sp.Rational) and _length(part) > MAX_BITS for part in parts):
        raise _too_large(at)
    if any(part is sp.nan or part is sp.zoo or part is sp.I for part in parts):
        raise at.refusal(f"{spelled([at])[:60]} is never defined and real: check for a zero or a sign")
    return formula


def shape_of(value: sp.Expr) -> str:
    return f"a {value.rows} by {value.cols} matrix" if value.is_Matrix else "a number"


def _bits(formula: sp.Expr) -> int:
    """The size of the constant factor that a power or a product would work out."""
    constants = [factor for factor in sp.Mul.make_args(formula) if factor.is_number]
    rough = sp.Mul(*constants).evalf(3) if any(not c.is_Rational for c in constants) else sp.S.One
    size = int(abs(sp.log(abs(rough), 2).evalf(3))) if rough.is_Float and rough else 0
    return max([size, *(_length(number) for c in constants for number in c.atoms(sp.Rational))])


def _length(number: sp.Rational) -> int:
    return int(max(abs(number.p), number.q).bit_length()) - 1


def _too_large(at: Atom) -> Malformed:
    return at.refusal(f"a number here passes the limit of {MAX_BITS:,} bits: put a symbol in its place")

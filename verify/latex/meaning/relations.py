"""The relations of a hypothesis, or of a condition inside a formula."""

from collections.abc import Callable
from itertools import pairwise

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.latex.meaning.algebra import shape_of, total
from verify.latex.meaning.context import Context
from verify.latex.meaning.sets import domain_of
from verify.latex.notation.atoms import Atom, Atoms, has_sign, listed, spelled, split
from verify.latex.notation.remarks import phrase
from verify.latex.vocabulary import COMPARING, LATTICE

_BETWEEN_NUMBERS: dict[str, Callable[[sp.Expr, sp.Expr], Boolean]] = {
    "<": sp.Lt,
    r"\le": sp.Le,
    "=": sp.Eq,
    r"\ge": sp.Ge,
    ">": sp.Gt,
    r"\ne": sp.Ne,
}


def conjuncts(context: Context, atoms: Atoms, at: Atom) -> list[Boolean]:
    r"""Of relations with commas or "and" between them. `x, y \ge 1` says it of each."""
    items = listed(with_commas(atoms))
    found: list[Boolean] = []
    waiting: list[Atoms] = []
    for item in items:
        if has_sign(item, COMPARING):
            found += _chain(context, item, waiting)
            waiting = []
        else:
            waiting.append(item)
    if waiting:
        raise at.refusal(
            rf"{spelled(waiting[0])[:60] or 'nothing'} is not a relation: write one such as x \le 1"
        )
    return found


def with_commas(atoms: Atoms) -> list[Atom]:
    """In the place of each "and"."""
    return [Atom(",", atom.at) if phrase(atom) == "and" else atom for atom in atoms]


def require_plain_commas(atoms: Atoms) -> None:
    r"""`0 \le a, b \le 1` may bound both letters on both sides."""
    items = listed(atoms)
    for before, after in pairwise(items):
        sides, signs = split(before, COMPARING)
        is_bare = len(signs) == 1 and len(sides[1]) == 1 and sides[1][0].kind == "letter"
        if is_bare and has_sign(after, COMPARING - {"=", r"\in"}) and signs[0].text not in ("=", r"\in"):
            raise signs[0].refusal(f"{spelled(atoms)[:60]} has two readings: put ; between two hypotheses")


def _chain(context: Context, atoms: Atoms, others: list[Atoms]) -> list[Boolean]:
    sides, signs = split(atoms, COMPARING)
    if any(has_sign(side, LATTICE) for side in sides[1:-1]):
        raise signs[0].refusal(r'here \wedge and \vee may mean "and" and "or": write a comma, \min or \max')
    lefts = [context.end(side, signs[0]) for side in (*others, sides[0])]
    found: list[Boolean] = []
    for sign, side in zip(signs, sides[1:], strict=True):
        if sign.text == r"\in" and sign is signs[-1]:
            domain = domain_of(context, sign, side)
            return found + [relation for left in lefts for relation in domain.holding(left, sign)]
        right = context.end(side, sign)
        found += [_related(left, sign, right) for left in lefts]
        lefts = [right]
    return found


def _related(left: sp.Expr, sign: Atom, right: sp.Expr) -> Boolean:
    if not (left.is_Matrix or right.is_Matrix) and sign.text in _BETWEEN_NUMBERS and not sign.has_scripts:
        return _BETWEEN_NUMBERS[sign.text](left, right)
    left, right = alike(left, right, sign)
    if left.is_Matrix and sign.text == "=":
        return sp.Q.symmetric(left) if right == left.T else sp.Eq(left, right, evaluate=False)
    if left.is_Matrix and sign.text == r"\ne":
        difference = total([left, -right], sign)
        return sp.Gt(sp.Trace(difference.T * difference), 0)
    if left.is_Matrix and left.is_square and sign.text in (r"\succ", r"\prec"):
        return sp.Q.positive_definite(
            total([left, -right] if sign.text == r"\succ" else [right, -left], sign)
        )
    raise sign.refusal(
        rf"{spelled([sign])} is not read here: numbers take <, \le, =, \ne, \ge and >, and matrices "
        r"take = and \succ"
    )


def alike(left: sp.Expr, right: sp.Expr, sign: Atom) -> tuple[sp.Expr, sp.Expr]:
    """Two sides of one shape. Beside a matrix, 0 is the zero matrix."""
    if left.is_Matrix and right == 0:
        right = sp.ZeroMatrix(*left.shape)
    if right.is_Matrix and left == 0:
        left = sp.ZeroMatrix(*right.shape)
    if shape_of(left) != shape_of(right):
        raise sign.refusal(
            f"{shape_of(left)} is compared with {shape_of(right)}: check for a transpose or a norm"
        )
    return left, right

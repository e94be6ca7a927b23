"""A comparison of two numbers and its hypotheses, as the goal that the kernel is asked about."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.claims.assumptions import Undecided
from verify.claims.comparison import Symbolic
from verify.claims.indexed import OverRange
from verify.proofs.kernel.functions import defined
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.terms import (
    PROPERTIES,
    RELATIONS,
    TRUE,
    ZERO,
    Refused,
    Term,
    at,
    both,
    conjuncts,
    either,
    le,
    negation,
    over,
    over_reals,
)
from verify.proofs.reading import floats
from verify.proofs.reading.algebras import with_matrices_for_letters, without_roots
from verify.proofs.reading.expressions import Reader, Symbol, assumed, shape_of
from verify.proofs.reading.watching import indices_kept_bound


@dataclass(frozen=True)
class Statement:
    comparison: Symbolic  # As the claim gave it.
    left: Term  # A number. Of a matrix it is the entry at the variables `row` and `column`.
    right: Term
    ranges: tuple[Term, ...]  # What the symbols' assumptions say. Of a sequence, that is an "every".
    hypotheses: tuple[Term, ...]  # The user's. Each relation in them holds only where it is defined.
    conditions: tuple[Term, ...]  # Those under which both sides are defined and real.
    symbols: Mapping[Symbol, tuple[Term, sp.Basic]]  # One use of each, as a term and as written.
    inexact: Mapping[Term, floats.Inexact]  # Variables for the floats that have no evident reading.
    indices: Mapping[Term, str]  # What the author calls an index, by the end of its range.

    @property
    def claim(self) -> Term:
        relation = self.comparison.relation
        if relation in (">=", ">"):
            return Term(relation.replace(">", "<"), (self.right, self.left))
        return Term(relation, (self.left, self.right))

    @property
    def goal(self) -> Goal:
        return Goal(self.claim).assuming(*self.ranges, *self.hypotheses, *self.conditions)

    def written(self, use: Term) -> sp.Basic:
        """The sympy symbol of a variable, or one term of a sequence. It has the assumptions."""
        return self.symbols[str(use.label), len(use.parts)][1]


def read(comparison: Symbolic) -> Statement:
    """Raises Undecided if the kernel has no term for a part of it."""
    with indices_kept_bound():
        parts, inexact = floats.read(comparison.left, comparison.right, *comparison.hypotheses)
        parts = without_roots(with_matrices_for_letters(parts) if comparison.relation == "==" else parts)
    reader = Reader(counts_in(parts))
    try:
        row, column = _place(parts, reader)
        left, right = (reader.element(side, row, column) for side in parts[:2])
        conditions = both(defined(left), defined(right))
        given = both(*(_where_defined(reader(hypothesis)) for hypothesis in parts[2:]))
    except Refused as refusal:
        raise Undecided(f"The prover cannot take it: {refusal}.") from None
    variables = {reader(symbol): number for symbol, number in inexact.items()}
    ranges = _ranges(reader)
    for index, size in zip((row, column), shape_of(*parts[:2]), strict=True):
        ranges += [] if index is ZERO else [le(index, reader(size) - 1)]
    for x, (_, low, high) in variables.items():
        ranges += [le(Fraction(low.p, low.q), x), le(x, Fraction(high.p, high.q))]
    conditions = both(*(condition for condition in conjuncts(conditions) if condition not in ranges))
    formulas = conjuncts(both(*ranges)), conjuncts(given), conjuncts(conditions)
    return Statement(comparison, left, right, *formulas, reader.symbols, variables, reader.indices)


def implication(hypotheses: Sequence[Boolean], sides: Sequence[sp.Basic], claim: Boolean) -> Goal:
    """That the claim holds where the hypotheses do and the sides are defined, as far as those are read."""
    with indices_kept_bound():
        (claim, *given), _ = floats.read(claim, *hypotheses, *sides)
    reader = Reader(counts_in([claim, *given]))
    goal = Goal(reader(claim))
    for part in (part for whole in given for part in (whole.args if isinstance(whole, sp.And) else [whole])):
        with contextlib.suppress(Undecided, Refused):
            known = reader.matrix(part) if part.is_Matrix else reader(part)
            goal = goal.assuming(_where_defined(known) if known.sort == "f" else defined(known))
    return goal.assuming(*_ranges(reader))


def _ranges(reader: Reader) -> list[Term]:
    return [_for_every_index(use, written, ()) for use, written in reader.symbols.values() if use.sort == "n"]


def _place(parts: list[sp.Basic], reader: Reader) -> list[Term]:
    """Matrices are compared at any one row and column. Each is a variable, unless it can only be 0."""
    taken = {str(x) for part in parts for x in part.free_symbols}
    place = []
    for name, size in zip(("row", "column"), shape_of(*parts[:2]), strict=True):
        while name in taken:
            name += "_"
        place.append(ZERO if size == 1 else reader(sp.Symbol(name, integer=True, nonnegative=True)))
    return place


def counts_in(parts: list[sp.Basic]) -> set[sp.Symbol]:
    """The symbols n for which a range or a size ends at n, or at n plus an integer. They may be integers."""
    ranged = [node for part in parts for node in part.atoms(sp.Sum, sp.Product, OverRange)]
    ends = [end.as_coeff_Add() for node in ranged for _, *limits in node.limits for end in limits]
    ends += [size.as_coeff_Add() for part in parts for m in part.atoms(sp.MatrixExpr) for size in m.shape]
    return {x for shift, x in ends if shift.is_Integer and x.is_Symbol and x.is_integer is None}


def _where_defined(formula: Term) -> Term:
    if formula.head in RELATIONS or formula.head.removeprefix("not_") in PROPERTIES:
        return both(defined(formula), formula)
    if formula.head == "implies":
        return _where_defined(either(negation(formula.parts[0]), formula.parts[1]))
    if formula.head in ("and", "or"):
        return (both if formula.head == "and" else either)(*map(_where_defined, formula.parts))
    if formula.head in ("all", "some"):
        first, last, _ = formula.parts
        inside = over(formula.head, first, last, lambda index: _where_defined(at(formula, index)))
        return both(defined(first), defined(last), inside)
    return formula


def _for_every_index(use: Term, written: sp.Basic, indices: tuple[Term, ...]) -> Term:
    if len(indices) == len(use.parts) or assumed(use, written) is TRUE:
        return assumed(use.with_parts(*indices), written)
    return over_reals("every", lambda index: _for_every_index(use, written, (*indices, index)))

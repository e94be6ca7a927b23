"""A chain that is built step by step, so that its last side is the bound and nobody types that in."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import sympy as sp
from sympy.logic.boolalg import Boolean

import verify

Limit = tuple[sp.Symbol, sp.Expr | int, sp.Expr | int]  # An index, with its first and last value.
order_of = cache(verify.order_of)  # A claim and its control ask for the same one.


@dataclass(frozen=True)
class Derivation:
    """Building one only substitutes. The claim that returns its `chain()` has each link judged."""

    start: sp.Expr
    steps: tuple[tuple[str, sp.Expr], ...] = ()  # Each is a relation and the next side.
    hypotheses: tuple[Boolean, ...] = ()

    @property
    def bound(self) -> sp.Expr:
        return self.steps[-1][1] if self.steps else self.start

    @property
    def conclusion(self) -> sp.Rel:
        """How its two ends compare, for another derivation to cite."""
        is_identity = all(relation == "==" for relation, _ in self.steps)
        return (sp.Eq if is_identity else sp.Le)(self.start, self.bound, evaluate=False)

    def given(self, *hypotheses: Boolean, over: tuple[Limit, ...] = ()) -> Self:
        """Assume each, at every index in the ranges `over`."""
        stated = (verify.for_all(hypothesis, *over) if over else hypothesis for hypothesis in hypotheses)
        return replace(self, hypotheses=(*self.hypotheses, *stated))

    def at_most(self, side: sp.Expr) -> Self:
        return replace(self, steps=(*self.steps, ("<=", side)))

    def equals(self, side: sp.Expr) -> Self:
        return replace(self, steps=(*self.steps, ("==", side)))

    def since(self, *relations: sp.Rel) -> Self:
        """Replace a part by an equal or a larger one, for each relation. The link itself must show it."""
        side = self.bound
        for relation in relations:
            old, new = relation.args if isinstance(relation, sp.Eq) else (relation.lts, relation.gts)
            if (changed := _replaced(side, old, new)) is side:
                raise ValueError(f"{old} does not occur in {side}")
            side = changed
        is_identity = all(isinstance(relation, sp.Eq) for relation in relations)
        return self.equals(side) if is_identity else self.at_most(side)

    def by(self, *lemmas: sp.Rel, over: tuple[Limit, ...] = ()) -> Self:
        """The same for relations that are assumed. The claim names their sources in `rests_on`."""
        return self.given(*lemmas, over=over).since(*lemmas)

    def chain(self) -> verify.Comparison:
        for hypothesis in self.hypotheses:
            verify.assume(hypothesis)
        return verify.chain(self.start, *(part for step in self.steps for part in step))


def _replaced(side: sp.Expr, old: sp.Expr, new: sp.Expr) -> sp.Expr:
    """As `xreplace`, but it also finds an inner sum that sympy has merged into the sum around it."""
    side = side.xreplace({old: new})
    if not isinstance(old, sp.Sum):
        return side
    depth = len(old.limits)
    merged = (total for total in side.atoms(sp.Sum) if total.args[: depth + 1] in {old.args})
    return side.xreplace({total: sp.Sum(new, *total.limits[depth:]) for total in merged})


def typeset(bound: sp.Expr) -> str:
    """Its LaTeX, with the roots that sympy takes apart put together again."""

    def under_one_root(product: sp.Expr) -> sp.Expr:
        roots, others = sp.sift(product.args, lambda u: u.is_Pow and u.exp is sp.S.Half, binary=True)
        inside = sp.latex(sp.Mul(*(root.base for root in roots)))
        return sp.Mul(*others, sp.Symbol(rf"\sqrt{{{inside}}}")) if len(roots) > 1 else product

    return str(sp.latex(bound.replace(lambda part: part.is_Mul, under_one_root)))


def within_rate(bound: sp.Expr, stated: sp.Expr, *growing: sp.Symbol) -> list[verify.Comparison]:
    """That a bound has the order which `verify.order_of` finds, and that order is within the stated one."""
    order = order_of(bound, *growing)
    return [verify.big_o(bound, order, *growing), verify.big_o(order, stated, *growing)]


def sequences(names: str, **assumptions: bool) -> list[sp.IndexedBase]:
    """Real sequences or arrays, whose every term meets the assumptions."""
    return [sp.IndexedBase(name, real=True, **assumptions) for name in names.split()]


def counts(names: str) -> list[sp.Symbol]:
    """Sizes and indices, which count from 1."""
    return [sp.Symbol(name, positive=True, integer=True) for name in names.split()]

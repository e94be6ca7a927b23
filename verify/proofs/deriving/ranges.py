"""The values that a parameter may take: an interval, and any further relations that it must meet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from verify.proofs.analysis.smoothness import Hypotheses
from verify.proofs.deriving.turning import Algebra, rises
from verify.proofs.orders.side_conditions import follows, le, lt
from verify.proofs.orders.signs import NEGATIVE, POSITIVE


class End(NamedTuple):
    """side * x >= side * place, and > if it is open."""

    place: Expr
    side: int  # 1 for a lower end, and -1 for an upper one.
    is_open: bool

    def admits(self, x: Expr) -> Boolean:
        relation = lt if self.is_open else le
        return relation(self.place, x) if self.side == 1 else relation(x, self.place)

    def opened(self) -> "End":
        return self._replace(is_open=True)

    def in_integers(self) -> "End":
        """The closed end that admits the same integers."""
        signed = self.side * self.place
        return End(
            self.side * (sp.floor(signed) + 1 if self.is_open else sp.ceiling(signed)), self.side, False
        )


@dataclass
class Range:
    x: sp.Symbol  # It is real, with no other assumption.
    is_integer: bool
    ends: list[End]
    others: list[Boolean] = field(default_factory=list)  # Relations on x that give no end.
    given: list[Boolean] = field(default_factory=list)  # The hypotheses without x.

    @staticmethod
    def of(x: sp.Symbol, declared: sp.Symbol, hypotheses: Hypotheses) -> "Range":
        """Its other symbols are taken to be such that it is not empty."""
        found = Range(x, bool(declared.is_integer), _declared_ends(declared))
        found.given = [relation for relation in hypotheses if not relation.has(x)]
        for relation in hypotheses:
            if relation.has(x):
                ends = found._ends_from(relation)
                found.ends += ends
                found.others += [] if ends else [relation]
        if declared.is_nonzero and not found.ends:
            found.others.append(sp.Ne(x, 0))
        if found.is_integer:
            found.ends += [end.in_integers() for end in found.ends]
        for low in found.on(1):
            found.given += [
                (lt if low.is_open or high.is_open else le)(low.place, high.place) for high in found.on(-1)
            ]
        return found

    def on(self, side: int) -> list[End]:
        return [end for end in dict.fromkeys(self.ends) if end.side == side]

    def tightest(self, side: int) -> list[End]:
        """The ends on that side, without those that another is known to imply."""
        kept = self.on(side)
        for end in sorted(kept, key=lambda end: not end.is_open):
            if any(follows(end.admits(self.x), self.within([other])) for other in kept if other != end):
                kept.remove(end)
        return kept

    def within(self, ends: Sequence[End]) -> tuple[Boolean, ...]:
        return (*self.given, *(end.admits(self.x) for end in ends))

    def admits(self, value: Expr) -> bool:
        relations = [end.admits(value) for end in self.ends]
        relations += [relation.xreplace({self.x: value}) for relation in self.others]
        return all(relation is sp.true or follows(relation, self.given) for relation in relations)

    def _ends_from(self, relation: Boolean) -> list[End]:
        """Ends that admit just the x that the relation does, among those that the earlier ends admit."""
        if not relation.is_Relational or relation.rel_op in ("==", "!="):
            return []
        margin, is_open = relation.gts - relation.lts, relation.rel_op in ("<", ">")
        outer = Algebra(self.x, self.given)
        inner = Algebra(self.x, self.within([end.opened() for end in self.ends]))
        for side, strictly in ((1, POSITIVE), (-1, NEGATIVE)):
            slope = margin.diff(self.x)
            if not slope.has(self.x) and margin.is_polynomial(self.x) and outer.signs(slope) == strictly:
                return [End(-margin.xreplace({self.x: sp.S.Zero}) / slope, side, is_open)]
            is_monotone = all(end.is_open for end in self.ends) and inner.signs(slope) == strictly
            if is_monotone and rises(side * margin, inner):
                for root in map(outer.meant, outer.roots(outer.named(margin))):
                    if all(follows(end.admits(root), self.given) for end in self.ends):
                        return [End(root, side, is_open)]
        return []


def _declared_ends(symbol: sp.Symbol) -> list[End]:
    if symbol.is_nonnegative:
        return [End(sp.S.Zero, 1, bool(symbol.is_positive))]
    if symbol.is_nonpositive:
        return [End(sp.S.Zero, -1, bool(symbol.is_negative))]
    return []

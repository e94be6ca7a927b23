"""What the meaning of a formula depends on, and what is noted as it is read."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.latex.meaning.names import Name, label_of, name_of
from verify.latex.meaning.scope import Declaration, Scope
from verify.latex.notation.atoms import MAX_DEPTH, PRIME, Atom, Atoms, spelled, too_deep

MAX_STEPS = 10_000  # Symbols read for one claim, with its definitions written out and its hypotheses.


class Limit(NamedTuple):
    symbol: sp.Symbol
    first: sp.Expr
    last: sp.Expr


Limits = tuple[Limit, ...]  # The outermost first.


@dataclass
class Symbols:
    """Those of one claim. No two share a label, since the prover knows a symbol by its label alone."""

    declared: dict[Declaration, sp.Basic] = field(default_factory=dict)
    vectors: dict[tuple[Declaration, tuple[sp.Expr, ...]], sp.MatrixSymbol] = field(default_factory=dict)
    owners: dict[str, Hashable] = field(default_factory=dict)
    steps: int = 0

    def label(self, wanted: str, owner: Hashable) -> str:
        while self.owners.setdefault(wanted, owner) != owner:
            wanted += PRIME
        return wanted


@dataclass
class Notes:
    """Those on one display, or on one hypothesis."""

    free: dict[Name, sp.Symbol] = field(default_factory=dict)  # Indices that nothing binds.
    ended: set[Name] = field(default_factory=set)  # Indices whose sum has ended, in this chain.
    ended_in_side: set[Name] = field(default_factory=set)
    ranges: dict[Name, set[Limits]] = field(default_factory=dict)  # What each bound index has run over.
    sides: list[sp.Expr] = field(default_factory=list)
    needs: list[tuple[Boolean, Limits]] = field(default_factory=list)  # For each step to be defined.


@dataclass(frozen=True)
class Context:
    evaluate: Callable[["Context", Atoms, Atom], sp.Expr]  # Passed in, since every construct recurs to it.
    scope: Scope
    symbols: Symbols
    notes: Notes = field(default_factory=Notes)
    bound: Mapping[Name, sp.Expr] = field(default_factory=dict)  # Indices, and a definition's arguments.
    limits: Limits = ()
    guards: tuple[Boolean, ...] = ()  # The conditions under the sums that this is in.
    depth: int = 0
    is_index: bool = False  # Whether an undeclared letter is a free index here.
    is_in_declaration: bool = False

    def value(self, atoms: Atoms, at: Atom) -> sp.Expr:
        """A number or a matrix. `at` is blamed if there are no atoms."""
        return self.evaluate(self, atoms, at)

    def number(self, atoms: Atoms, at: Atom) -> sp.Expr:
        if (value := self.value(atoms, at)).is_Matrix:
            raise at.refusal(
                f"{spelled(atoms)} is a vector or a matrix, where a number is needed: take its norm"
            )
        return value

    def end(self, atoms: Atoms, at: Atom) -> sp.Expr:
        """A number or an infinity."""
        infinities = {r"\infty": sp.oo, r"+\infty": sp.oo, r"-\infty": -sp.oo}
        infinity = infinities.get(spelled(atoms[:3]))
        return self.value(atoms, at) if infinity is None else infinity

    def deeper(self, at: Atom) -> "Context":
        self.symbols.steps += 1
        if self.symbols.steps > MAX_STEPS:
            raise at.refusal(
                f"with its definitions, the claim passes the limit of {MAX_STEPS:,} symbols: split it"
            )
        if self.depth >= MAX_DEPTH:
            raise too_deep(at.at)
        return replace(self, depth=self.depth + 1)

    def binding(self, letter: Atom, first: sp.Expr, last: sp.Expr) -> "Context":
        """With one more index. It has only the assumptions that its range meets."""
        sign = "positive" if first.is_positive else "nonnegative" if first.is_nonnegative else "real"
        name, limit = name_of(letter), Limit(self.fresh(letter, "integer", sign), first, last)
        limits = (*self.limits, limit)
        if not self.is_in_declaration:
            self.notes.ranges.setdefault(name, set()).add(limits)
        return replace(self, bound={**self.bound, name: limit.symbol}, limits=limits)

    def fresh(self, letter: Atom, *assumptions: str) -> sp.Symbol:
        """A symbol to bind, which captures no other."""
        name = name_of(letter)
        taken = {limit.symbol.name for limit in self.limits}
        label = label_of(letter, name) + PRIME * (name in self.scope.names)
        while (label := self.symbols.label(label, assumptions)) in taken:
            label += PRIME
        return sp.Symbol(label, **dict.fromkeys(assumptions, True))

    def close(self, letter: Atom) -> None:
        """Note that this index's sum has ended."""
        if not self.is_in_declaration:
            self.notes.ended.add(name_of(letter))
            self.notes.ended_in_side.add(name_of(letter))

    def knows(self, name: Name) -> bool:
        return name in self.bound or name in self.scope.names

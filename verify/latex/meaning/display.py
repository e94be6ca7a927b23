"""A marked display, as the hypotheses and comparisons of a symbolic claim."""

from dataclasses import dataclass
from typing import cast

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.claims.chains import Chain, chain
from verify.claims.comparison import Comparison, Symbolic
from verify.claims.places import Malformed
from verify.latex.meaning.conditions import condition
from verify.latex.meaning.context import Context, Symbols
from verify.latex.meaning.definedness import lost, without_implied
from verify.latex.meaning.functions import ORDERS, standard_name
from verify.latex.meaning.hypotheses import hypotheses_for
from verify.latex.meaning.matching import match
from verify.latex.meaning.orders import order
from verify.latex.meaning.relations import alike
from verify.latex.meaning.scope import scope_after
from verify.latex.meaning.sides import evaluate
from verify.latex.notation.atoms import Atom, Atoms, spelled, split, written
from verify.latex.notation.layout import layout_of
from verify.latex.notation.setting import atoms_of
from verify.latex.tex.document import Display
from verify.latex.vocabulary import COMPARING, RELATIONS
from verify.proofs.reading.watching import indices_kept_bound

_MENDS = {
    ":=": "state a definition by `% hcb let NAME := FORMULA`",
    r"\lesssim": "write = O(...), after `% hcb grow T`",
}


@dataclass(frozen=True)
class Reading:
    hypotheses: list[Boolean]
    comparisons: list[Comparison]


@dataclass(frozen=True)
class _Link:
    left: sp.Expr
    sign: Atom
    right: sp.Expr
    written: str

    @property
    def has_order(self) -> bool:
        return bool(sp.Tuple(self.left, self.right).has(*ORDERS))

    @property
    def symbols(self) -> set[sp.Basic]:
        return set(sp.Tuple(self.left, self.right).free_symbols)

    def placed(self, comparison: Comparison) -> Comparison:
        link = cast(Symbolic, comparison)
        link.place, link.written = self.sign.at.place, self.written
        return link


@dataclass(frozen=True)
class _Row:
    links: list[_Link]
    needs: list[Boolean]  # The conditions of definedness that sympy has lost.


def read(display: Display) -> Reading:
    """Raises Malformed, with the line and the mend."""
    try:
        with indices_kept_bound():
            return _read(display)
    except Malformed:
        raise
    except (ArithmeticError, RecursionError, TypeError, ValueError) as error:
        raise display.at.refusal(f"sympy cannot take this formula ({error}): simplify it") from None


def _read(display: Display) -> Reading:
    atoms, scope = atoms_of(display.tokens, display.at), scope_after(display.comments)
    if scope.fault:
        raise scope.fault.with_traceback(None)
    context = Context(evaluate, scope, Symbols())
    layout = layout_of(atoms, display.environment, lambda atom: _is_name(context, atom))
    if not layout.chains:
        raise display.at.refusal("this display has no formula: mark one that compares two sides")
    given = [relation for each in layout.conditions for relation in condition(context, each)]
    rows = [_row(context, each) for each in layout.chains]
    comparisons = [comparison for row in rows for comparison in _comparisons(context, row.links)]
    given += [need for row in rows for need in row.needs]
    stated = hypotheses_for(context, [*context.notes.sides, *given])
    hypotheses = without_implied([*stated, *given])
    _require_rows_apart(rows, set(hypotheses) - set(stated))
    return Reading(hypotheses, comparisons)


def _require_rows_apart(rows: list[_Row], added: set[Boolean]) -> None:
    """Hypotheses hold for a whole claim, so where one formula is defined must not narrow another."""
    for row in rows:
        for need in added.intersection(row.needs):
            others = (link for other in rows if need not in other.needs for link in other.links)
            if not need.has(sp.Ne) and any(need.free_symbols & link.symbols for link in others):
                raise row.links[0].sign.refusal(
                    f"this formula is defined only where {need}: give it a display of its own"
                )


def _is_name(context: Context, atom: Atom) -> bool:
    return bool(match(context, atom) or standard_name(context, atom))


def _row(context: Context, atoms: Atoms) -> _Row:
    sides, signs = split(atoms, COMPARING)
    _require_checkable(signs)
    context.notes.ended.clear()
    values, needs = [], []
    for side, at in zip(sides, [(signs or atoms)[0], *signs], strict=True):
        context.notes.ended_in_side.clear()
        values.append(context.end(side, at))
        needs += lost(context, values[-1], at)
    if not signs:
        raise atoms[0].refusal(rf"{spelled(atoms)[:60]} compares nothing: mark a display with a relation")
    context.notes.sides += values
    texts = [written([*sides[i], sign, *sides[i + 1]]) for i, sign in enumerate(signs)]
    return _Row(list(map(_Link, values, signs, values[1:], texts)), needs)


def _require_checkable(signs: list[Atom]) -> None:
    for sign in signs:
        if sign.text not in (*RELATIONS, r"\in") or sign.has_scripts:
            mend = _MENDS.get(sign.text, r"write <, \le, =, \ge or >")
            raise sign.refusal(f"{spelled([sign])} cannot be checked: {mend}")


def _comparisons(context: Context, links: list[_Link]) -> list[Comparison]:
    """A chain, and then any links that end in an order."""
    count = next((position for position, link in enumerate(links) if link.has_order), len(links))
    orders = [link.placed(order(context, link.left, link.sign, link.right)) for link in links[count:]]
    return [_chain(links[:count]), *orders] if count else orders


def _chain(links: list[_Link]) -> Comparison:
    parts: list[sp.Expr | str] = []
    ways = set()
    for link in links:
        left, right = alike(link.left, link.right, link.sign)
        relation = RELATIONS.get(link.sign.text)
        if relation is None or (left.is_Matrix and relation != "=="):
            raise link.sign.refusal(f"{link.sign.text} cannot be checked here: compare two numbers, or use =")
        ways |= {relation[0]} - {"="}
        if len(ways) > 1:
            raise link.sign.refusal(r"the chain points both ways: write two formulas, with \quad between")
        parts += [relation, right] if parts else [left, relation, right]
    whole = cast(Chain, chain(*parts))
    for link, comparison in zip(links, whole.links, strict=True):
        link.placed(comparison)
    cast(Symbolic, whole.ends).place = links[0].sign.at.place
    return whole

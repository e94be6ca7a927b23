r"""The integers that an index runs over: `t = 1, \dots, n`, `k \in [K]` or `1 \le i < j \le n`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import sympy as sp

from verify.latex.meaning.context import Context
from verify.latex.meaning.definedness import is_whole
from verify.latex.meaning.names import name_of, variable_in
from verify.latex.notation.atoms import Atom, Atoms, has_sign, is_sign, listed, only, spelled, split, within
from verify.latex.vocabulary import COMPARING

Ends = tuple[sp.Expr, sp.Expr]
_DOTS = r"\dots"


@dataclass(frozen=True)
class Clause:
    """One range or condition, with any letters that stand before it, as in `i, j \\in [n]`."""

    letters: list[Atom]
    atoms: list[Atom]


def clauses_in(atoms: Atoms) -> list[Clause]:
    """A comma parts two clauses, unless it is in a list of letters or of values."""
    clauses: list[Clause] = []
    letters: list[Atom] = []
    items, commas = split(atoms, [",", ";", ":", r"\mid"])
    for item, comma in zip(items, [None, *commas], strict=True):
        latest = clauses[-1].atoms if clauses and not letters else []
        is_listing = has_sign(latest, ["="]) and (
            is_sign(latest[-1], [_DOTS]) or not has_sign(latest, [_DOTS])
        )
        letter = variable_in(item)
        if has_sign(item, COMPARING):
            clauses.append(Clause(letters, item))
            letters = []
        elif comma and is_listing:
            latest += [comma, *item]
        elif letter:
            letters.append(letter)
        else:
            raise (item or atoms)[0].refusal(rf"{spelled(atoms)[:60]} is not a range: write t = 1, \dots, n")
    return [*clauses, Clause(letters, [])] if letters else clauses


def bind(context: Context, clause: Clause, top: Atoms | None = None) -> tuple[Context, list[Atom]] | None:
    """With the clause's indices bound, if it is a range. `top` is what stands above a sum."""
    sides, signs = split(clause.atoms, COMPARING)
    form = [sign.text for sign in signs]
    if len(form) >= 2 and set(form) <= {"<", r"\le"} and not clause.letters and top is None:
        return _between(context, sides, signs)
    letter = variable_in(sides[0])
    if letter is None or len(form) != 1 or (ends := _ends(context, signs[0], sides[1], top)) is None:
        return None
    letters = [*clause.letters, letter]
    for each in letters:
        context = _bound(context, each, ends)
    return context, letters


def require_integers(clause: Clause, letters: list[Atom], formula: Atoms) -> None:
    r"""`0 \le x \le 1` may as well be an interval, unless its letter is an index by use or by custom."""
    if has_sign(clause.atoms, ["=", r"\in"]):
        return
    subscripts = {name_of(each, 0).letter for atom in within(formula) for each in within(atom.sub or ())}
    customary = "hijklmn" + "st" * (spelled(clause.atoms[:2]) == r"1\le")
    for letter in letters:
        if letter.nucleus not in subscripts and letter.nucleus not in set(customary):
            raise letter.refusal(
                rf"{name_of(letter)} may be real, and only integers are run over: write it = 1, \dots, n, "
                "or declare it and state the claim for each value"
            )


def _ends(context: Context, sign: Atom, right: Atoms, top: Atoms | None) -> Ends | None:
    if top is not None:
        return (context.end(right, sign), context.end(top, sign)) if sign.text == "=" else None
    if sign.text in (r"\ge", ">"):
        return context.number(right, sign) + (sign.text == ">"), sp.oo
    if sign.text == "=":
        return counted(context, right) if has_sign(right, [_DOTS]) else None
    return ends_of_set(context, right) if sign.text == r"\in" else None


def _between(
    context: Context, sides: list[list[Atom]], signs: list[Atom]
) -> tuple[Context, list[Atom]] | None:
    groups = [[variable_in(item) for item in listed(side)] for side in sides[1:-1]]
    if not all(letter for group in groups for letter in group):
        return None
    gaps = [int(sign.text == "<") for sign in signs]
    first, last = context.number(sides[0], signs[0]), context.end(sides[-1], signs[-1])
    letters = [letter for group in groups for letter in group if letter]
    for position, letter in enumerate(letters):
        context = _bound(context, letter, (first + gaps[position], last - sum(gaps[position + 1 :])))
        first = context.limits[-1].symbol
    return context, letters


def _bound(context: Context, letter: Atom, ends: Ends) -> Context:
    for end in ends:
        if end.is_Matrix or not (end.is_infinite or is_whole(end)):
            raise letter.refusal(
                rf"a range ends at {end}, which may not be whole: declare it \in \mathbb{{N}}, or take "
                r"its floor"
            )
    return context.binding(letter, *ends)


def ends_of_set(context: Context, atoms: Atoms) -> Ends | None:
    r"""Of `[n]`, `\{1, \dots, n\}`, `\{0, 1\}`, `\mathbb{N}`, or a name that is defined as one of them."""
    if (atom := only(atoms)) is None:
        return None
    named = {r"\mathbb{N}": 1, r"\mathbb{N}_0": 0, r"\mathbb{N}_+": 1, r"\mathbb{N}^+": 1}
    if spelled(atoms) in named:
        return sp.Integer(named[spelled(atoms)]), sp.oo
    declaration = context.scope.names.get(name_of(atom))
    if declaration and declaration.is_definition and not declaration.parameters:
        return ends_of_set(replace(context.deeper(atom), scope=declaration.scope, bound={}), declaration.body)
    if atom.kind != "bracket" or atom.has_scripts:
        return None
    held = atom.parts[0]
    if (atom.text, atom.closer) == ("[", "]") and not has_sign(held, [","]):
        return sp.S.One, context.number(held, atom)
    if atom.text != r"\{" or has_sign(held, COMPARING):
        return None
    if has_sign(held, [_DOTS]):
        return counted(context, held)
    values = list(_values(context, held, atom))
    return (values[0], values[-1]) if values and values[0].is_Integer and _count_up(values) else None


def counted(context: Context, atoms: Atoms) -> Ends:
    r"""Of `1, 2, \dots, n`, which must go up in steps of 1."""
    stretches, dots = split(atoms, [_DOTS])
    before, after = (list(_values(context, stretch, dots[0])) for stretch in stretches[:2])
    last = after[-1] if after else sp.oo
    if len(dots) > 1 or not before or not (_count_up(before) and _count_up(after)) or _falls(before[0], last):
        raise dots[0].refusal(rf"{spelled(atoms)[:60]} does not go up in steps of 1: write it as 1, \dots, n")
    return before[0], last


def _count_up(values: list[sp.Expr]) -> bool:
    return all(b - a == 1 for a, b in pairwise(values))


def _falls(first: sp.Expr, last: sp.Expr) -> bool:
    r"""`h = H, \dots, 1` is not meant as an empty range."""
    return bool(last.is_Number and last.is_finite and (first <= last) is not sp.true)


def _values(context: Context, atoms: Atoms, at: Atom) -> Iterator[sp.Expr]:
    return (context.end(item, at) for item in listed(atoms) if item)

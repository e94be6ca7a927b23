"""The grammar of one side of a relation. What brackets and scripts hold is parsed in its turn."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal

import lark
from lark.lexer import Lexer

from verify.latex import vocabulary as words
from verify.latex.notation.atoms import Atom, Atoms, is_sign, spelled
from verify.latex.notation.brackets import with_bars_paired
from verify.latex.tex.tokens import Token

# Where a rule could end or go on, it goes on. So the term of a TOTAL runs to the next SIGN.
_GRAMMAR = """
sum: SIGN? term (SIGN term)*
term: product (LATTICE product)*
product: factor ((TIMES | SLASH)? factor)*
?factor: operand | application | total | integral
operand: OPERAND BANG?
application: FUNCTION factor
total: TOTAL term
integral: INTEGRAL sum? DIFFERENTIAL

%declare SIGN LATTICE TIMES SLASH BANG OPERAND FUNCTION TOTAL INTEGRAL DIFFERENTIAL
"""
Part = Literal["OPERAND", "FUNCTION"]
Tree = lark.Tree[lark.Token]
DIFFERENTIAL = r"\differential"  # The atom that `dx` becomes. No paper can type it with its part.

_SIGNS = {
    **dict.fromkeys(words.SIGNS, "SIGN"),
    **dict.fromkeys(words.LATTICE, "LATTICE"),
    **dict.fromkeys(words.TIMES, "TIMES"),
    "/": "SLASH",
    "!": "BANG",
}
_MENDS = {
    r"\dots": r"dots are not read: write a \sum, a \prod or a \max over an index",
    ",": r"a comma is not read here: part two formulas by \quad, or declare the function before it",
    ":=": "a definition cannot be checked: state it by `% hcb let NAME := FORMULA`",
    r"\pm": r"\pm stands for two formulas: write each of them",
    r"\infty": r"\infty is read only as the end of a range, or as a whole side",
    **dict.fromkeys(
        [
            r"\implies",
            r"\Rightarrow",
            r"\Longrightarrow",
            r"\iff",
            r"\Leftrightarrow",
            r"\Longleftrightarrow",
        ],
        "an implication is not read: state its premise by `% hcb assume`, and display its conclusion",
    ),
}


def parse(atoms: Atoms, at: Token, part_of: Callable[[Atom], Part]) -> Tree:
    """Each leaf's `value` is its atom. `part_of` says whether a letter names a function."""
    if not atoms:
        raise at.refusal(f"a formula is missing at {at.text or 'this point'}: add it")
    leaves = []
    for atom in _with_differentials(with_bars_paired(atoms)):
        leaves.append(lark.Token(_terminal(atom, part_of), atom.text))
        leaves[-1].value = atom
    try:
        return _parser().parse(leaves)
    except lark.UnexpectedToken as error:
        if error.token.type != "$END":
            atom = error.token.value
            raise atom.refusal(
                f"{spelled([atom])} cannot stand here: add brackets, or a missing term"
            ) from None
        missing = "its dx" if "INTEGRAL" in (leaf.type for leaf in leaves) else "a term"
        raise atoms[-1].refusal(
            f"the formula ends at {spelled(atoms[-1:])} without {missing}: add it"
        ) from None


def _terminal(atom: Atom, part_of: Callable[[Atom], Part]) -> str:
    if atom.kind == "letter":
        return part_of(atom)
    if atom.kind in ("number", "bracket") or is_sign(atom, [r"\frac", r"\binom", r"\sqrt"]):
        return "OPERAND"
    if is_sign(atom, _SIGNS) and not atom.has_scripts:
        return _SIGNS[atom.text]
    if is_sign(atom, words.TOTALS) and (atom.sub is not None or atom.text not in words.FUNCTIONS):
        return "TOTAL"
    if is_sign(atom, words.FUNCTIONS):
        return "FUNCTION"
    if is_sign(atom, [r"\int"]):
        return "INTEGRAL"
    if is_sign(atom, [DIFFERENTIAL]) and atom.parts:
        return "DIFFERENTIAL"
    raise atom.refusal(_objection(atom))


def _objection(atom: Atom) -> str:
    text = atom.text
    if atom.kind == "words":
        return f'the text "{text.strip()}" is not read inside a formula: put a remark after &&'
    if text in _MENDS:
        return _MENDS[text]
    if text in words.BRACKETS or text in words.BRACKETS.values() or text == "}":
        return f"the bracket {text} has no partner: add it"
    if text in words.ACCENTS:
        return f"{text} is read only on one letter: give {spelled([atom])} a name"
    if text.startswith((r"\begin{", r"\end{")):
        return f"{text} is not read: give each case a display of its own, or name the matrix"
    if text in words.KNOWN or not text.startswith("\\"):
        return f"{spelled([atom])} is not read at this place in a formula: write it another way"
    return (
        rf"the command {text} is unknown: define it by \newcommand or \DeclareMathOperator, or write it out"
    )


def _with_differentials(atoms: Atoms) -> list[Atom]:
    r"""After an `\int`, `dx` is one atom, and `\frac{dx}{x}` is `\frac{1}{x} dx`."""
    found: list[Atom] = []
    integrals = [atom for atom in atoms if is_sign(atom, [r"\int"])]
    is_inside = False
    for atom in atoms:
        is_inside |= is_sign(atom, [r"\int"])
        if is_inside and _is_differential([*found[-1:], atom]):
            found[-1] = Atom(DIFFERENTIAL, atom.at, parts=([atom],))
        elif is_inside and is_sign(atom, [r"\frac"]) and _is_differential(atom.parts[0][-2:]):
            *above, _, variable = atom.parts[0]
            one = Atom("1", atom.at, "number")
            found.append(Atom(atom.text, atom.at, parts=(above or [one], atom.parts[1]), sups=atom.sups))
            found.append(Atom(DIFFERENTIAL, atom.at, parts=([variable],)))
        else:
            found.append(atom)
    if sum(atom.text == DIFFERENTIAL for atom in found) > len(integrals) > 0:
        raise integrals[0].refusal("more than one d could end this integral: put the other in brackets")
    return found


def _is_differential(pair: Atoms) -> bool:
    are_letters = len(pair) == 2 and all(atom.kind == "letter" and atom.sub is None for atom in pair)
    return are_letters and pair[0].nucleus in ("d", r"\mathrm{d}") and not pair[0].sups


class _Leaves(Lexer):
    """The atoms have been told apart already."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, leaves: list[lark.Token]) -> Iterator[lark.Token]:  # type: ignore[override]
        return iter(leaves)


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, start="sum", parser="lalr", lexer=_Leaves, maybe_placeholders=False)

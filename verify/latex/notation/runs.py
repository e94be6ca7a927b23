"""Runs of atoms that print as one thing: a number, a word, or what a brace stands under."""

import re
from dataclasses import replace

from verify.latex.notation.atoms import Atom, Atoms, Space, has_sign, is_sign, spelled
from verify.latex.notation.brackets import nested
from verify.latex.vocabulary import ACCENTS, BRACKETS, COMPARING, LATTICE, PUNCTUATION, SIGNS

_BOLD = (r"\mathbf", r"\bm")
_BREAKS = {"&", "\\\\", r"\quad", *COMPARING, *PUNCTUATION}


def marked(atoms: Atoms, mark: str) -> list[Atom]:
    r"""Under a font or an accent. `\mathrm{Reg}` is one name, and `\mathbf{Ax}` is two."""
    found: list[Atom] = []
    for atom in atoms:
        is_special_digit = atom.kind == "number" and atom.text == "1" and mark in (*_BOLD, r"\mathbb")
        if atom.kind != "letter" and not (is_special_digit and len(atoms) == 1):
            found.append(atom)
            continue
        marks = sorted((*atom.marks, mark), key=lambda each: each in ACCENTS)
        atom = replace(atom, kind="letter", marks=tuple(marks))
        if found and mark not in _BOLD and _continues_word(found[-1], atom):
            atom = _joined(found.pop(), atom)
        found.append(atom)
    return found


def _continues_word(word: Atom, atom: Atom) -> bool:
    are_latin = word.text.isalpha() and atom.text.isalpha()
    return are_latin and word.marks == atom.marks and not (word.has_scripts or atom.space)


def _joined(first: Atom, second: Atom) -> Atom:
    at = first.at._replace(end=max(first.at.end, second.at.end))
    return replace(second, text=first.text + second.text, at=at, space=first.space)


def joined_numbers(atoms: Atoms) -> list[Atom]:
    r"""Digits and a decimal point make one number, and so does `10\,000`."""
    found: list[Atom] = []
    for position, atom in enumerate(atoms):
        digits = _digits_at(atoms, position + 1)
        if is_sign(atom, ["."]) and digits and not atoms[position + 1].space:
            atom = replace(atom, kind="number")
        is_open = bool(found) and found[-1].kind == "number" and not found[-1].has_scripts
        is_thousands = atom.space is Space.THIN and digits == 2
        if is_open and atom.kind == "number" and (not atom.space or is_thousands):
            atom = _joined(found.pop(), atom)
        elif is_open and re.match(r"\de[-+]?\d", atom.at.source.text[atom.at.start - 1 : atom.at.start + 3]):
            raise atom.refusal(r"1e-3 has two readings: write 10^{-3}, or put a space before the constant e")
        found.append(atom)
    return found


def _digits_at(atoms: Atoms, position: int) -> int:
    """How many digits stand together from here, up to 4."""
    ahead = atoms[position : position + 4]
    return next(
        (count for count, atom in enumerate(ahead) if atom.kind != "number" or atom.space), len(ahead)
    )


def spliced(atoms: Atoms) -> list[Atom]:
    r"""`\underbrace{a + b}` is `a + b`, where it makes no odds whether the brace also groups."""
    found: list[Atom] = []
    for position, atom in enumerate(atoms):
        if not is_sign(atom, [r"\underbrace"]):
            found.append(atom)
            continue
        content = spliced(joined_numbers(atom.parts[0]))
        before, after = atoms[max(position - 1, 0) : position], atoms[position + 1 : position + 2]
        stands_apart = all(is_sign(each, {*_BREAKS, "+", *BRACKETS}) for each in before) and all(
            is_sign(each, {*_BREAKS, *SIGNS, *BRACKETS.values()}) for each in after
        )
        is_sum = has_sign(nested(content), SIGNS | LATTICE)
        is_divisor = has_sign(before, ["/"]) and len(nested(content)) > 1
        if (is_sum and not stands_apart) or is_divisor or atom.has_scripts:
            raise atom.refusal(f"the brace or box at {spelled(content)} may or may not group: add brackets")
        found += [
            replace(each, at=each.at._replace(start=atom.at.start, end=atom.at.end)) for each in content
        ]
    return found

"""A formula as a row of atoms, each a symbol or a construct with its scripts, as TeX sets it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby
from typing import Literal

from verify.claims.places import Malformed
from verify.latex.tex.tokens import Token, as_written

MAX_DEPTH = 40  # Of braces, brackets, functions and definitions, one inside another.
PRIME, STAR = "'", "*"


class Space(IntEnum):
    NONE = 0
    THIN = 1
    WIDE = 2


@dataclass(frozen=True, eq=False)
class Atom:
    text: str  # Its character or command, in the usual spelling. For a bracket, the one that opens it.
    at: Token  # This spans all of it.
    kind: Literal["letter", "number", "words", "bracket", "other"] = "other"
    parts: tuple["Atoms", ...] = ()  # Its arguments, or what a bracket holds.
    sub: "Atoms | None" = None
    sups: tuple["Atoms", ...] = ()  # Each star and prime is one, and `{x^a}^b` has two.
    marks: tuple[str, ...] = ()  # A letter's fonts, and then its accents.
    closer: str = ""
    space: Space = Space.NONE  # What was put before it by a command.

    @property
    def has_scripts(self) -> bool:
        return self.sub is not None or bool(self.sups)

    @property
    def nucleus(self) -> str:
        """It alone, in LaTeX that is the same for all that print alike."""
        text = self.text
        for mark in self.marks:
            text = f"{mark}{{{text}}}"
        return text

    def refusal(self, message: str) -> Malformed:
        return self.at.refusal(message)


Atoms = Sequence[Atom]


def spelled(atoms: Atoms) -> str:
    """LaTeX for a message."""
    texts = [_spelled(atom) for atom in atoms]
    return "".join(text + " " * (text[:1] == "\\" and text[-1].isalpha()) for text in texts).strip()


def _spelled(atom: Atom) -> str:
    if atom.kind == "bracket":
        body = f"{atom.text}{' ' * atom.text[-1].isalpha()}{spelled(atom.parts[0])}{atom.closer}"
    else:
        body = atom.nucleus + "".join(f"{{{spelled(part)}}}" for part in atom.parts)
    scripts = [("_", atom.sub)] * (atom.sub is not None) + [("^", sup) for sup in atom.sups]
    return body + "".join(script(sign, spelled(content or ())) for sign, content in scripts)


def script(sign: str, text: str) -> str:
    if text == PRIME:
        return text
    return f"{sign}{text}" if len(text) == 1 else f"{sign}{{{text}}}"


def written(atoms: Atoms) -> str:
    """These atoms as their file has them. Whatever parts their rows is left out."""
    stretches = []
    for source, own in groupby((atom.at for atom in atoms), lambda at: at.source):
        spans = sorted((at.start, at.end) for at in own)
        text, reached = "", spans[0][0]
        for start, end in spans:
            between = source.text[reached:start]
            is_layout = any(sign in between for sign in ("&", "\\\\", "quad"))
            text += (" " if is_layout else between) + source.text[max(start, reached) : end]
            reached = max(reached, end)
        stretches.append(as_written(text))
    return " ".join(stretches)


def split(atoms: Atoms, signs: Collection[str]) -> tuple[list[list[Atom]], list[Atom]]:
    """The stretches between these signs, and the signs."""
    stretches: list[list[Atom]] = [[]]
    found = []
    for atom in atoms:
        if is_sign(atom, signs):
            found.append(atom)
            stretches.append([])
        else:
            stretches[-1].append(atom)
    return stretches, found


def is_sign(atom: Atom, signs: Collection[str]) -> bool:
    return atom.kind == "other" and atom.text in signs


def has_sign(atoms: Atoms, signs: Collection[str]) -> bool:
    return any(is_sign(atom, signs) for atom in atoms)


def listed(atoms: Atoms) -> list[list[Atom]]:
    return split(atoms, [","])[0]


def only(atoms: Atoms | None) -> Atom | None:
    return atoms[0] if atoms and len(atoms) == 1 else None


def within(atoms: Atoms) -> Iterator[Atom]:
    """Each atom, at any depth."""
    for atom in atoms:
        yield atom
        for inner in (*atom.parts, atom.sub or (), *atom.sups):
            yield from within(inner)


def too_deep(at: Token) -> Malformed:
    return at.refusal(f"the nesting passes the limit of {MAX_DEPTH} levels: split the formula")

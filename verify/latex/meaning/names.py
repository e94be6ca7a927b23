"""What tells one symbol from another."""

import re
from dataclasses import dataclass, replace

from verify.latex.notation.atoms import PRIME, STAR, Atom, Atoms, only, script, spelled
from verify.latex.vocabulary import ACCENTS, FONTS, FUNCTIONS


@dataclass(frozen=True)
class Name:
    letter: str  # With its font and accents.
    sub: str = ""
    sups: tuple[str, ...] = ()
    indices: int = 0  # How many of its subscripts are indices. Then `sub` is empty.

    def __str__(self) -> str:
        sub = script("_", self.sub) if self.sub else ""
        return self.letter + sub + "".join(script("^", sup) for sup in self.sups)

    def with_indices(self, count: int) -> "Name":
        return replace(self, sub="", indices=count)


def name_of(atom: Atom, sups: int | None = None) -> Name:
    """With its subscript, and with this many of its superscripts or all of them."""
    return Name(atom.nucleus, _script(atom.sub or ()), tuple(map(_script, atom.sups[:sups])))


def _script(atoms: Atoms) -> str:
    r"""`_{\min}`, `_{min}` and `_{\text{min}}` are one name."""
    bare = [
        replace(atom, text=atom.text[1:] if atom.text in FUNCTIONS else atom.text, marks=())
        if atom.text in FUNCTIONS or atom.marks == (r"\mathrm",)
        else atom
        for atom in atoms
    ]
    return spelled(bare)


def lone_letter(atoms: Atoms | None) -> Atom | None:
    """What may be an index: one Latin or Greek letter, with any primes."""
    atom = only(atoms)
    if atom is None or atom.kind != "letter" or atom.sub is not None or r"\mathrm" in atom.marks:
        return None
    is_one = len(atom.text) == 1 or atom.text.startswith("\\")
    return atom if is_one and all(spelled(sup) == PRIME for sup in atom.sups) else None


def variable_in(atoms: Atoms) -> Atom | None:
    """What may be bound by a sum or be a function's argument, such as `t`, `s'`, `t_1` or `\\hat p`."""
    atom = only(atoms)
    is_plain = atom and atom.kind == "letter" and all(spelled(sup) in (PRIME, STAR) for sup in atom.sups)
    return atom if is_plain else None


def label_of(atom: Atom, name: Name) -> str:
    """A name for the sympy symbol, which sympy typesets much as it was written."""
    suffixes = {**FONTS, **ACCENTS}
    label = atom.text.lstrip("\\") + "".join(suffixes[mark] for mark in atom.marks)
    primes = PRIME * name.sups.count(PRIME)
    scripts = [("_", name.sub), *(("^", sup) for sup in name.sups if sup != PRIME)]
    return label + "".join(sign + re.sub(r"[\\{}\s,_^]", "", text) for sign, text in scripts if text) + primes

"""The longest known name that a letter and its scripts begin with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verify.claims.places import Malformed
from verify.latex.meaning.context import Context
from verify.latex.meaning.names import Name, lone_letter, name_of
from verify.latex.meaning.scope import Declaration
from verify.latex.notation.atoms import Atom, Atoms, listed, spelled, within


@dataclass(frozen=True)
class Match:
    """A known name, and what is left of the letter's scripts."""

    name: Name
    declaration: Declaration | None  # None if it is bound.
    indices: Sequence[Atoms]  # Of a sequence, or of an entry of a vector or a matrix.
    sups: Sequence[Atoms]


def match(context: Context, atom: Atom) -> Match | None:
    for count in range(len(atom.sups), -1, -1):
        for name, indices in _readings(name_of(atom, count), atom.sub):
            if context.knows(name):
                declaration = None if name in context.bound else context.scope.names[name]
                return Match(name, declaration, indices, atom.sups[count:])
    return None


def _readings(name: Name, subscript: Atoms | None) -> Iterator[tuple[Name, Sequence[Atoms]]]:
    """The subscript may be part of the name, the indices of a sequence, or the place of an entry."""
    yield name, ()
    if subscript:
        indices, letters = listed(subscript), [[atom] for atom in subscript]
        yield name.with_indices(len(indices)), indices
        if all(map(lone_letter, letters)):  # As in P_{su}.
            yield name.with_indices(len(letters)), letters
        yield name.with_indices(0), indices


def require_one_reading(context: Context, atom: Atom, found: Match) -> None:
    name = found.name
    if found.declaration is None:
        return
    if name in context.notes.ended_in_side and not context.is_in_declaration:
        raise after_its_sum(atom)
    if running := _index_in_name(context, atom, name):
        raise atom.refusal(
            f"{name} is declared as one name, so it does not vary with {spelled([running])}: "
            "declare it with subscripts that are undeclared letters, with commas between them"
        )
    if name.sups and name.sups[-1].isdigit() and replace(name, sups=name.sups[:-1]) in context.scope.names:
        raise atom.refusal(f"{name} is both a declared name and a power: bound the power by `% hcb assume`")


def _index_in_name(context: Context, atom: Atom, name: Name) -> Atom | None:
    r"""In `\sum_t x_t`, nobody means one number that is called x_t. But `R_{max}` has no index a."""
    scripts = [*([atom.sub] if atom.sub and name.sub else []), *atom.sups[: len(name.sups)]]
    for item in (item for script in scripts for item in listed(script)):
        letters = [each for each in within(item) if each.kind == "letter" and not each.marks]
        if len(letters) <= 2 and (bound := [each for each in letters if name_of(each) in context.bound]):
            return bound[0]
    return None


def after_its_sum(atom: Atom) -> Malformed:
    return atom.refusal(
        f"the index {name_of(atom, 0)} is used after its sum ends, which is at the next +, - or relation: "
        "put the term in brackets, or use another letter"
    )

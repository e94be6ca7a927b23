"""Pair brackets, so that each pair and what it holds is one atom."""

from collections.abc import Iterator
from dataclasses import replace

from verify.latex.notation.atoms import MAX_DEPTH, Atom, Atoms, is_sign, too_deep
from verify.latex.vocabulary import BARS, BRACKETS, FUNCTIONS, OPERATORS, TOTALS

_LAYOUT = ("&", "\\\\", r"\quad")
_MAX_WAYS = 200  # Of pairing the bars so far. A real formula keeps a handful open.
_Pairing = tuple[tuple[str, ...], bool]  # The bars that are open, and whether a term has just ended.


def nested(atoms: Atoms) -> list[Atom]:
    """`(a, b]` is a pair too. A bracket with no partner is left as it is, for whatever reads it to refuse."""
    found: list[Atom] = []
    opened: list[int] = []
    for atom in atoms:
        if is_sign(atom, BRACKETS) and not atom.has_scripts:
            opened.append(len(found))
            if len(opened) > MAX_DEPTH:
                raise too_deep(atom.at)
        elif opened and is_sign(atom, BRACKETS.values()):
            opener, *inside = found[opened[-1] :]
            del found[opened.pop() :]
            held = [each for each in inside if not is_sign(each, _LAYOUT)]
            at = opener.at._replace(end=atom.at.end) if opener.at.source is atom.at.source else opener.at
            atom = Atom(opener.text, at, "bracket", (held,), atom.sub, atom.sups, (), atom.text, opener.space)
        found.append(atom)
    return found


def with_bars_paired(atoms: Atoms) -> Atoms:
    """A bar may open or close. All ways are followed, and a formula that allows two is refused."""
    first = next((atom for atom in atoms if is_sign(atom, BARS)), None)
    if first is None:
        return atoms
    # For each state, up to two ways to reach it, each as a string of ( and ) for the bars so far.
    ways: dict[_Pairing, list[str]] = {((), False): [""]}
    for position, atom in enumerate(atoms):
        following = atoms[position + 1] if position + 1 < len(atoms) else None
        reached: dict[_Pairing, list[str]] = {}
        for state, paths in ways.items():
            for move, after in _moves(state, atom, following):
                reached[after] = sorted([*reached.get(after, []), *(path + move for path in paths)])[-2:]
        ways = reached
        if len(ways) > _MAX_WAYS:
            break
    else:
        readings = ways.get(((), True), []) + ways.get(((), False), [])
        if not readings:
            raise first.refusal(r"these bars do not pair up: write each pair as \lvert and \rvert")
        # A norm holds no number alone, so of two readings the one that closes sooner is the only one.
        if len(readings) == 1 or not any(is_sign(atom, ["|"]) for atom in atoms):
            return _paired(atoms, max(readings))
    raise first.refusal(r"these bars can be paired in two ways: write each pair as \lvert and \rvert")


def _moves(state: _Pairing, atom: Atom, following: Atom | None) -> Iterator[tuple[str, _Pairing]]:
    bars, term_has_ended = state
    if not is_sign(atom, BARS):
        yield "", (bars, not is_sign(atom, OPERATORS | FUNCTIONS | TOTALS))
        return
    can_close = term_has_ended and bars[-1:] == (atom.text,)
    if can_close:
        yield ")", (bars[:-1], True)
    only_closes = following is None or is_sign(following, OPERATORS | {atom.text})
    if not atom.has_scripts and not (can_close and only_closes) and len(bars) < MAX_DEPTH:
        yield "(", ((*bars, atom.text), False)


def _paired(atoms: Atoms, reading: str) -> list[Atom]:
    moves, sided = iter(reading), []
    for atom in atoms:
        if is_sign(atom, BARS):
            opener = BARS[atom.text]
            atom = replace(atom, text=opener if next(moves) == "(" else BRACKETS[opener])
        sided.append(atom)
    return nested(sided)

"""A display's rows and columns, sorted into its chains and its conditions."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from verify.latex.notation import remarks
from verify.latex.notation.atoms import Atom, Atoms, Space, has_sign, is_sign, spelled, split
from verify.latex.notation.brackets import nested
from verify.latex.vocabulary import COMPARING, FUNCTIONS, INFIXES, PUNCTUATION, TOTALS

_ROW, _COLUMN, _GAP = "\\\\", "&", r"\quad"


@dataclass(frozen=True)
class Layout:
    chains: list[list[Atom]]
    conditions: list[list[Atom]]  # Such as `x \le 1`, from "for x <= 1".


@dataclass
class _Piece:
    """What stands between two gaps or ends of rows."""

    atoms: list[Atom] = field(default_factory=list)
    starts_row: bool = False
    is_left: bool = False  # It begins before its row's first `&`.
    is_indented: bool = False
    is_closed: bool = False  # Punctuation or a conjunction follows it.

    @property
    def compares(self) -> bool:
        return has_sign(self.atoms, COMPARING)


def layout_of(atoms: Atoms, environment: str, is_name: Callable[[Atom], bool]) -> Layout:
    cells = nested(list(_without_remark_columns(atoms, environment.endswith("eqnarray"))))
    pieces, conditions = _without_words(deque(_pieces(cells)), is_name)
    chains = _chains(_without_punctuation(pieces), is_one_formula=environment == "multline")
    if conditions and len(chains) > 1:
        raise conditions[0][0].refusal(
            "this condition may be meant for one formula or for all: give each formula a display of its own"
        )
    return Layout(chains, conditions)


def _without_remark_columns(atoms: Atoms, has_three_columns: bool) -> Iterator[Atom]:
    """Each row keeps its first `&`. One that begins a further pair of columns becomes a gap."""
    rows, ends = split(atoms, [_ROW])
    for row, end in zip(rows, [*ends, None], strict=True):
        cells, signs = split(row, [_COLUMN])
        latest = cells[0][-1:]
        yield from cells[0]
        for number, (sign, cell) in enumerate(zip(signs, cells[1:], strict=True), 1):
            is_doubled = number > 1 and not cells[number - 1] and not has_three_columns
            if is_doubled and _is_remark_column(latest, cell):
                break
            if number == 1:
                yield sign
            elif number % 2 == 0 and not has_three_columns:
                yield Atom(_GAP, sign.at)
            yield from cell
            latest = cell[-1:] or latest
        yield from [end] if end else []


def _is_remark_column(latest: Atoms, cell: Atoms) -> bool:
    """What follows `&&` is one, unless the formula has not begun or plainly goes on there."""
    content = [atom for atom in cell if atom.text != _GAP]
    return bool(latest) and not has_sign(latest, COMPARING) and not has_sign(content[:1], INFIXES)


def _pieces(atoms: Atoms) -> Iterator[_Piece]:
    for row in split(atoms, [_ROW])[0]:
        piece = _Piece(starts_row=True)
        for atom in row:
            follows_comma = atom.space is Space.WIDE and has_sign(piece.atoms[-1:], [",", ";"])
            if piece.atoms and (follows_comma or is_sign(atom, [_GAP])):
                yield piece
                piece = _Piece()
            if is_sign(atom, [_COLUMN]):
                piece.is_left = bool(piece.atoms)
            elif is_sign(atom, [_GAP]):
                piece.is_indented = True
            else:
                piece.atoms.append(atom)
        yield piece


def _without_words(
    waiting: deque[_Piece], is_name: Callable[[Atom], bool]
) -> tuple[list[_Piece], list[list[Atom]]]:
    """The pieces of formulas, and the conditions that end the display."""
    pieces = []
    while waiting:
        pieces.append(piece := waiting.popleft())
        if (start := _start_of_text(piece, is_name)) is None:
            continue
        piece.atoms, text = piece.atoms[:start], remarks.opened(piece.atoms[start:])
        if remarks.is_condition(text[0]):
            return pieces, _conditions(text, waiting)
        is_punctuation = not text[0].text.strip(" ,.;")
        if is_punctuation or remarks.is_conjunction(text[0]):
            piece.is_closed = True
            waiting.appendleft(_Piece(text[1:]))
            continue
        is_apart = not piece.atoms or has_sign(piece.atoms[-1:], PUNCTUATION)
        rest = remarks.after_remark(text, is_apart, is_left=piece.is_left and not piece.atoms)
        waiting.appendleft(_Piece(rest))
    return pieces, []


def _start_of_text(piece: _Piece, is_name: Callable[[Atom], bool]) -> int | None:
    words = [atom for atom in piece.atoms if not is_sign(atom, PUNCTUATION)]
    is_alone = len(words) == 1 and not piece.starts_row
    for position, atom in enumerate(piece.atoms):
        if remarks.begins_text(atom, position == 0 and not piece.is_left, is_alone, is_name):
            return position
    return None


def _conditions(text: list[Atom], later: Iterable[_Piece]) -> list[list[Atom]]:
    """All that follows a word such as "for"."""
    word = remarks.phrase(text[0])
    conditions: list[list[Atom]] = [[]]
    for piece in [_Piece(text[1:]), *later]:
        if piece.starts_row and piece.atoms:
            raise text[0].refusal(f'"{word}" may be meant for one row or for all: use `% hcb assume`')
        for atom in piece.atoms:
            if remarks.is_condition(atom) or remarks.phrase(atom) == "and":
                conditions.append([])
            elif atom.kind != "words" or remarks.phrase(atom):
                conditions[-1].append(atom)
    if not (stated := _without_punctuation(map(_Piece, conditions))):
        raise text[0].refusal(f'no condition follows "{word}": add it, or remove the word')
    return [piece.atoms for piece in stated]


def _without_punctuation(pieces: Iterable[_Piece]) -> list[_Piece]:
    kept: list[_Piece] = []
    for piece in pieces:
        while has_sign(piece.atoms[-1:], PUNCTUATION):
            piece.atoms.pop()
            piece.is_closed = True
        if piece.atoms:
            kept.append(piece)
        elif kept:
            kept[-1].is_closed |= piece.is_closed
    return kept


def _chains(pieces: list[_Piece], is_one_formula: bool) -> list[list[Atom]]:
    chains: list[list[Atom]] = []
    for position, piece in enumerate(pieces):
        leads_on = any(has_sign(after.atoms[:1], COMPARING) for after in pieces[position + 1 : position + 2])
        if chains and _continues(chains[-1], pieces[position - 1], piece, leads_on, is_one_formula):
            chains[-1] += piece.atoms[_repeats_sign(chains[-1][-1], piece.atoms[0]) :]
        else:
            chains.append(list(piece.atoms))
    return chains


def _repeats_sign(last: Atom, first: Atom) -> bool:
    """Some print the sign at a break on both rows."""
    if last.text == first.text == "-":
        raise first.refusal(
            "a minus ends one row and begins the next, which may be one sign or two: keep one"
        )
    return is_sign(first, INFIXES) and first.text == last.text


def _continues(chain: Atoms, before: _Piece, piece: _Piece, leads_on: bool, is_one_formula: bool) -> bool:
    """Whether the piece goes on with the chain, or begins another. `leads_on`: a relation comes next."""
    first, is_begun = piece.atoms[0], has_sign(chain, COMPARING)
    is_minus = is_sign(first, ["-"])
    if (is_sign(first, INFIXES) and not is_minus) or is_sign(chain[-1], INFIXES | FUNCTIONS | TOTALS):
        return True
    if before.is_closed or (is_begun and piece.is_left and piece.compares):
        return False
    if not is_begun and (piece.starts_row or is_minus):
        return True
    hangs = piece.starts_row and (piece.is_indented or is_one_formula)
    if is_minus and (hangs or not piece.compares or (piece.starts_row and before.is_left)):
        return True
    if not piece.compares and (hangs or (piece.starts_row and not leads_on)):
        return True
    if not is_minus and not hangs and (piece.compares or (leads_on and not piece.starts_row)):
        return False
    raise first.refusal(
        f"{spelled(piece.atoms)[:60]} may continue the formula before it, or not: join them by a sign "
        r"such as \cdot, part them by a comma, or put a remark after &&"
    )

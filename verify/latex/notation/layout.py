"""A display's rows and columns, sorted into chains, conditions and remarks.

What is dropped as a remark is never checked, so text that might be part of the claim is refused.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from verify.latex.notation.atoms import Atom, Atoms, Space, has_sign, is_sign, only, spelled, split
from verify.latex.notation.brackets import nested
from verify.latex.vocabulary import COMPARING, FUNCTIONS, OPERATORS, PUNCTUATION, TOTALS

_ROW, _COLUMN, _GAP = "\\\\", "&", r"\quad"
_CONDITION = re.compile(r"for( (all|any|each|every))?|if|when(ever)?|where|provided( that)?|as long as|with")
_CONJUNCTION = re.compile(r"(and )?(and|so|so that|hence|thus|therefore|whence|while|whereas|that is|i\.e)")
_REASON = re.compile(r"(by|since|because|as|using|from|due|according|see|cf|recall|note|(where )?we)\b")
_QUALIFIER = re.compile(
    r"\b(for|if|iff|when|whenever|where|unless|otherwise|else|or|provided|assuming|given|under|with|w\.\w|a\.s|"
    r"almost|on|such|s\.t|subject|long|soon|once|only|except|up to|eventually|times|plus|minus|terms?|"
    r"const(ant)?)\b"
)
_LIMITS = (r"\to", r"\rightarrow", r"\downarrow", r"\uparrow")
_INFIXES = COMPARING | OPERATORS


@dataclass
class Layout:
    chains: list[list[Atom]] = field(default_factory=list)
    conditions: list[list[Atom]] = field(default_factory=list)  # Such as `x \le 1`, from "for x <= 1".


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
    atoms = atoms[1:] if environment == "alignat" else atoms  # Its number of columns.
    cells = nested(list(_without_remark_columns(atoms, environment == "eqnarray")))
    layout, pieces = Layout(), []
    waiting = list(_pieces(cells))
    while waiting:
        piece = waiting.pop(0)
        start = next((i for i in range(len(piece.atoms)) if _is_text(piece, i, is_name)), None)
        if start is not None:
            piece, text = replace(piece, atoms=piece.atoms[:start]), _opened(piece.atoms[start:])
            if _CONDITION.fullmatch(phrase(text[0])):
                layout.conditions = _conditions(text, waiting)
                waiting = []
            elif _CONJUNCTION.fullmatch(phrase(text[0])):
                piece.is_closed = True
                waiting.insert(0, _Piece(text[1:]))
            else:
                waiting[:0] = _after_remark(
                    text, is_apart=not piece.atoms or piece.atoms[-1].text in PUNCTUATION
                )
        while piece.atoms and is_sign(piece.atoms[-1], PUNCTUATION):
            piece.is_closed = bool(piece.atoms.pop())
        if piece.atoms:
            pieces.append(piece)
        elif pieces:
            pieces[-1].is_closed |= piece.is_closed
    layout.chains = _chains(pieces, is_one_formula=environment == "multline")
    if layout.conditions and len(layout.chains) > 1:
        raise layout.conditions[0][0].refusal(
            "this condition may be meant for one formula or for all: give each formula a display of its own"
        )
    return layout


def phrase(atom: Atom) -> str:
    r"""The words that it is, in lower case and without punctuation at their ends. `\forall` is "for all"."""
    if is_sign(atom, [r"\forall", r"\because"]):
        return "for all" if atom.text == r"\forall" else "because"
    is_word = atom.kind == "letter" and len(atom.text) > 1 and atom.text.isalpha() and not atom.has_scripts
    return " ".join(atom.text.lower().split()).strip(" ,.;:()[]") if is_word or atom.kind == "words" else ""


def is_condition_word(atom: Atom) -> bool:
    return bool(_CONDITION.fullmatch(phrase(atom)))


def _without_remark_columns(atoms: Atoms, has_three_columns: bool) -> Iterator[Atom]:
    """Each row keeps its first `&`. One that begins a further pair of columns becomes a gap."""
    rows, ends = split(atoms, [_ROW])
    for row, end in zip(rows, [*ends, None], strict=True):
        cells, signs = split(row, [_COLUMN])
        yield from cells[0]
        for number, (sign, cell) in enumerate(zip(signs, cells[1:], strict=True), 1):
            if not has_three_columns and number > 1 and _is_remark_column(cells[:number], cell):
                break
            if number == 1 or (number % 2 == 0 and not has_three_columns):
                yield sign if number == 1 else replace(sign, text=_GAP)
            yield from cell
        yield from [end] if end else []


def _is_remark_column(earlier: list[list[Atom]], cell: list[Atom]) -> bool:
    before = [atom for each in earlier for atom in each]
    content = [atom for atom in cell if atom.text != _GAP]
    if earlier[-1] or not before or is_sign(before[-1], COMPARING):
        return False
    return not (content and is_sign(content[0], _INFIXES))


def _pieces(atoms: Atoms) -> Iterator[_Piece]:
    for row in split(atoms, [_ROW])[0]:
        piece, has_column = _Piece(starts_row=True), has_sign(row, [_COLUMN])
        for atom in row:
            follows_comma = atom.space is Space.WIDE and has_sign(piece.atoms[-1:], [",", ";"])
            if piece.atoms and (follows_comma or is_sign(atom, [_GAP])):
                yield piece
                piece = _Piece()
            if is_sign(atom, [_COLUMN]):
                piece.is_left, has_column = has_column and bool(piece.atoms), False
            elif is_sign(atom, [_GAP]):
                piece.is_indented = True
            else:
                piece.atoms.append(atom)
        yield piece


def _is_text(piece: _Piece, position: int, is_name: Callable[[Atom], bool]) -> bool:
    atom = piece.atoms[position]
    if atom.kind == "bracket" and atom.text in ("(", "["):
        opening = next(iter(atom.parts[0]), atom)
        is_apart = atom.space is Space.WIDE or (position == 0 and not piece.is_left)
        is_prose = opening.kind != "letter" or (bool(only(atom.parts[0])) and not is_name(opening))
        return bool(_REASON.match(phrase(opening)) or (phrase(opening) and is_apart and is_prose))
    if atom.kind != "letter":
        return atom.kind == "words" or bool(phrase(atom))
    if is_name(atom) or not (word := phrase(atom)):
        return False
    is_alone = bool(only(piece.atoms)) and not piece.starts_row
    return is_alone or any(kind.fullmatch(word) for kind in (_CONDITION, _CONJUNCTION, _REASON))


def _opened(text: list[Atom]) -> list[Atom]:
    """With a bracket around the text made part of its words."""
    first = text[0]
    if first.kind != "bracket":
        return text
    opening, *inside = first.parts[0]
    closing = replace(first, text=")", kind="words", parts=())
    return [replace(opening, text=f"({phrase(opening)}", kind="words"), *inside, closing, *text[1:]]


def _conditions(text: list[Atom], later: list[_Piece]) -> list[list[Atom]]:
    """All that follows a word such as "for"."""
    conditions: list[list[Atom]] = [[]]
    for piece in [_Piece(text[1:]), *later]:
        if piece.starts_row and piece.atoms:
            raise text[0].refusal(
                f'"{phrase(text[0])}" may be meant for one row or for all: use `% hcb assume`'
            )
        for atom in piece.atoms:
            if is_condition_word(atom) or phrase(atom) == "and":
                conditions.append([])
            elif atom.kind != "words" or phrase(atom):
                conditions[-1].append(atom)
    for condition in conditions:
        while condition and is_sign(condition[-1], PUNCTUATION):
            condition.pop()
    if not any(conditions):
        raise text[0].refusal(f'no condition follows "{phrase(text[0])}": add it, or remove the word')
    return [condition for condition in conditions if condition]


def _after_remark(text: list[Atom], is_apart: bool) -> list[_Piece]:
    """Drop a remark. The formula goes on after it only if a bracket shows where it ends."""
    first, words = text[0], phrase(text[0])
    is_reason = bool(_REASON.match(words)) and not words.startswith(("as long", "as soon"))
    is_bracketed = first.text.lstrip()[:1] in ("(", "[")
    if not words and not is_bracketed:  # Punctuation, set as text.
        return [_Piece(is_closed=True), _Piece(text[1:])]
    is_qualifier = _QUALIFIER.match(words) if is_bracketed else _QUALIFIER.search(words)
    if (is_qualifier and not is_reason) or has_sign(text, _LIMITS):
        raise first.refusal(f'"{words}" may change the claim: state it by `% hcb assume`, or move it out')
    if is_bracketed:
        closings = (
            i for i, atom in enumerate(text) if atom.kind == "words" and re.search(r"[)\]]\W*$", atom.text)
        )
        rest = text[next(closings, len(text)) + 1 :]
        return [_Piece(rest)] if rest and is_sign(rest[0], _INFIXES) else []
    goes_on = text[1:] and is_sign(text[1], _INFIXES - {"-"} if is_reason else _INFIXES)
    is_unclear = has_sign(text, COMPARING) or not (is_apart or first.text.startswith(" "))
    if goes_on or (is_unclear and not is_reason):
        raise first.refusal(f'"{words}" may be a remark or part of the formula: put a remark after &&')
    return []


def _chains(pieces: list[_Piece], is_one_formula: bool) -> list[list[Atom]]:
    chains: list[list[Atom]] = []
    for position, piece in enumerate(pieces):
        before, after = pieces[position - 1], pieces[position + 1 : position + 2]
        if chains and _continues(chains[-1], before, piece, after, is_one_formula):
            is_sign_repeated = (
                is_sign(piece.atoms[0], _INFIXES - {"-"}) and piece.atoms[0].text == chains[-1][-1].text
            )
            chains[-1] += piece.atoms[is_sign_repeated:]
        else:
            chains.append(list(piece.atoms))
    return chains


def _continues(
    chain: Atoms, before: _Piece, piece: _Piece, after: list[_Piece], is_one_formula: bool
) -> bool:
    first = piece.atoms[0]
    is_waiting = is_sign(chain[-1], _INFIXES | FUNCTIONS | TOTALS)
    if is_sign(first, ["-"]) and is_sign(chain[-1], ["-"]):
        raise first.refusal(
            "a minus ends one row and begins the next, which may be one sign or two: keep one"
        )
    if is_sign(first, _INFIXES - {"-"}) or is_waiting:
        return True
    if before.is_closed or (piece.is_left and has_sign(chain, COMPARING) and piece.compares):
        return False
    if not has_sign(chain, COMPARING) and (piece.starts_row or is_sign(first, ["-"])):
        return True
    leads_on = bool(after) and is_sign(after[0].atoms[0], COMPARING)
    if is_sign(first, ["-"]):
        is_set_as_continuing = piece.starts_row and (piece.is_indented or is_one_formula or before.is_left)
        if not piece.compares or is_set_as_continuing:
            return True
    elif (piece.compares and not is_one_formula and not (piece.starts_row and piece.is_indented)) or (
        not piece.compares and leads_on and not piece.starts_row
    ):
        return False
    elif not piece.compares and piece.starts_row and (piece.is_indented or is_one_formula or not leads_on):
        return True
    raise first.refusal(
        f"{spelled(piece.atoms)[:60]} may continue the formula before it, or not: join them by a sign "
        r"such as \cdot, part them by a comma, or put a remark after &&"
    )

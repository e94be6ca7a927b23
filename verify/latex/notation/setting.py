"""From tokens to atoms, by TeX's rules: braces print nothing, and an argument is one token or a group."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace

from verify.latex import vocabulary as words
from verify.latex.notation.atoms import MAX_DEPTH, PRIME, STAR, Atom, Atoms, Space, only, spelled, too_deep
from verify.latex.notation.brackets import nested
from verify.latex.notation.runs import joined_numbers, marked, spliced
from verify.latex.tex.stream import Stream
from verify.latex.tex.tokens import Token, text_of

MAX_TOKENS = 10_000  # Of one formula, with its macros expanded. A display that fills a page has some 3,000.
_LENGTH = re.compile(r"\s*-?[\d.]*\s*(pt|ex|em|mm|cm|in|mu|\\[a-z]+)\s*")
_INFIXES = {r"\over": r"\frac", r"\choose": r"\binom"}


def atoms_of(tokens: Sequence[Token], at: Token) -> list[Atom]:
    """Its brackets are not yet paired at the top level, where remarks may stand between them."""
    if fault := next((token for token in tokens if token.kind == "fault"), None):
        raise fault.refusal(fault.text)
    if len(tokens) > MAX_TOKENS:
        raise at.refusal(f"the formula's size passes the limit of {MAX_TOKENS:,} tokens: split it")
    return spliced(joined_numbers(_Setter(tokens, at, 0).row()))


class _Setter:
    def __init__(self, tokens: Sequence[Token], at: Token, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise too_deep(at)
        self._stream, self._depth = Stream(tokens, at), depth

    def row(self) -> list[Atom]:
        atoms: list[Atom] = []
        space, fonts = Space.NONE, []
        while not self._stream.has_ended:
            token = self._stream.pop()
            if token.text in words.THIN_SPACES | words.WIDE_SPACES:
                space = Space.THIN if token.text in words.THIN_SPACES and not space else Space.WIDE
            elif token.text in words.SWITCHES:
                fonts.append((words.SWITCHES[token.text], len(atoms)))
            elif token.text in ("^", "_", PRIME):
                if not atoms or space is Space.WIDE:
                    raise token.refusal(f"{token.text} has nothing to stand on: put it just after its symbol")
                atoms[-1] = self._scripted(atoms[-1], token)
            elif new := self._atoms(token):
                atoms += [replace(new[0], space=max(space, new[0].space)), *new[1:]]
                space = Space.NONE
        for font, start in reversed(fonts):
            atoms[start:] = marked(atoms[start:], font)
        return self._with_infix(atoms)

    def _with_infix(self, atoms: list[Atom]) -> list[Atom]:
        for position, atom in enumerate(atoms):
            if atom.text in _INFIXES:
                at = atom.at._replace(start=atoms[0].at.start, end=atoms[-1].at.end)
                parts = _closed(atoms[:position]), _closed(atoms[position + 1 :])
                return [Atom(_INFIXES[atom.text], at, parts=parts)]
        return atoms

    def _scripted(self, atom: Atom, sign: Token) -> Atom:
        content = [Atom(PRIME, sign)] if sign.text == PRIME else _closed(self._field())
        atom = replace(atom, at=self._spanning(atom.at))
        if not content:
            return atom
        if sign.text == "_":
            if atom.sub is not None:
                raise sign.refusal(
                    f"{spelled([atom])} has a second subscript: put both in one pair of braces"
                )
            return replace(atom, sub=content)
        sups: list[Atoms] = []
        while content and content[0].text in (PRIME, STAR) and not content[0].has_scripts:
            sups.append([content.pop(0)])
        return replace(atom, sups=(*atom.sups, *sups, *([content] if content else [])))

    def _field(self) -> list[Atom]:
        r"""What a script or a root takes: a group, or one token with any arguments, as in `x^\frac12`."""
        self._stream.skip_spaces()
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise too_deep(self._stream.last)
        atoms = self._atoms(self._stream.pop())
        self._depth -= 1
        return atoms

    def _argument(self) -> list[Atom]:
        return self._inner(self._stream.argument())

    def _inner(self, tokens: Sequence[Token]) -> list[Atom]:
        return _Setter(tokens, self._stream.last, self._depth + 1).row()

    def _spanning(self, first: Token) -> Token:
        last = self._stream.last
        return first._replace(end=max(first.end, last.end)) if last.source is first.source else first

    def _atoms(self, token: Token) -> list[Atom]:
        """What begins with this token. Its first and last atoms are stretched to span all that was typed."""
        text = words.SYNONYMS.get(token.text, token.text)
        atoms = _CONSTRUCTS.get(text, _Setter._symbol)(self, token._replace(text=text))
        if atoms and atoms[0].at.source is token.source and token.start < atoms[0].at.start:
            atoms[0] = replace(atoms[0], at=atoms[0].at._replace(start=token.start))
        if atoms:
            atoms[-1] = replace(atoms[-1], at=self._spanning(atoms[-1].at))
        return atoms

    def _symbol(self, token: Token) -> list[Atom]:
        text = _greek(token.text)
        if text in words.LETTERS or re.fullmatch("[a-zA-Z]", text):
            return [Atom(text, token, "letter")]
        if re.fullmatch("[0-9]", text):
            return [Atom(text, token, "number")]
        if text == ":" and self._stream.takes("="):
            return [Atom(":=", token)]
        return [Atom(PRIME if text == r"\prime" else text, token)]

    def _group(self, _: Token) -> list[Atom]:
        return self._inner(self._stream.until(["}"]))

    def _two_parts(self, token: Token) -> list[Atom]:
        return [Atom(token.text, token, parts=(_closed(self._argument()), _closed(self._argument())))]

    def _root(self, token: Token) -> list[Atom]:
        degree = self._stream.optional()
        if degree is None:
            return [Atom(token.text, token, parts=(_closed(self._field()),))]
        return [Atom(token.text, token, parts=(_closed(self._argument()), _closed(self._inner(degree))))]

    def _marked(self, token: Token) -> list[Atom]:
        atoms = self._argument()
        if token.text in words.ACCENTS and not (len(atoms) == 1 and atoms[0].kind == "letter"):
            return [Atom(token.text, token, parts=(atoms,))]
        return marked(atoms, token.text)

    def _sized(self, token: Token) -> list[Atom]:
        self._stream.skip_spaces()
        fence = self._stream.pop()
        text = words.SYNONYMS.get(fence.text, fence.text)
        if token.text in words.OPENING_SIZES:
            text = {**words.BARS, "<": r"\langle"}.get(text, text)
        elif token.text in words.CLOSING_SIZES:
            text = {"|": r"\rvert", r"\|": r"\rVert", ">": r"\rangle"}.get(text, text)
        return [] if text == "." else [Atom(text, fence)]

    def _text(self, token: Token) -> list[Atom]:
        """One word alone may be a name. Formulas inside the text are set as such."""
        atoms: list[Atom] = []
        stream = Stream(self._stream.argument(), token)
        while not stream.has_ended:
            if stream.next.text in ("$", r"\("):
                closing = "$" if stream.pop().text == "$" else r"\)"
                atoms += self._inner(stream.until([closing]))
                continue
            run = []
            while not stream.has_ended and stream.next.text not in ("$", r"\("):
                run.append(stream.pop())
            atoms.append(Atom(_prose(run), run[0]._replace(end=run[-1].end), "words"))
        if (alone := only(atoms)) and alone.kind == "words" and re.fullmatch(r"[a-zA-Z][\w-]*", alone.text):
            return [replace(alone, kind="letter", marks=(r"\mathrm",))]
        return [atom for atom in atoms if atom.text.strip()]

    def _reference(self, token: Token) -> list[Atom]:
        self._stream.optional()
        return [Atom(f" by {text_of(self._stream.argument())}", token, "words")]

    def _overset(self, token: Token) -> list[Atom]:
        label, under = text_of(self._stream.argument()), self._argument()
        if not ((sign := only(under)) and sign.text in words.COMPARING):
            raise token.refusal(r"\overset, \underset and \stackrel are read only on a relation")
        is_definition = sign.text == "=" and re.search(r"\bdef\b|triangle|Delta", label)
        return [replace(sign, text=":=") if is_definition else sign]

    def _brace(self, token: Token) -> list[Atom]:
        atom = Atom(token.text, token, parts=(self._argument(),))
        while self._stream.takes("_") or self._stream.takes("^"):
            self._field()
        return [atom]

    def _substack(self, _: Token) -> list[Atom]:
        return [replace(atom, text=",") if atom.text == "\\\\" else atom for atom in self._argument()]

    def _row_end(self, token: Token) -> list[Atom]:
        if self._stream.next.text == "*":
            self._stream.pop()
        if self._stream.next.text == "[":
            ahead = text_of(self._stream.waiting[:-20:-1]).partition("]")[0]
            if _LENGTH.fullmatch(ahead[1:]):
                self._stream.optional()
        return [Atom(token.text, token)]

    def _skipped(self, token: Token) -> list[Atom]:
        self._stream.takes("*")
        self._stream.optional()
        self._stream.argument()
        return [Atom(r"\quad", token)] if token.text == r"\hspace" else []

    def _with_option(self, token: Token) -> list[Atom]:
        self._stream.optional()
        return self._field() if token.text in words.WRAPPERS else []

    def _equation_number(self, _: Token) -> list[Atom]:
        while not self._stream.has_ended:
            self._stream.pop()
        return []

    def _inner_display(self, token: Token) -> list[Atom]:
        if re.match(r"\[[tbc]\]", text_of(self._stream.waiting[:-4:-1])):
            self._stream.optional()
        if "alignedat" in token.text:
            self._stream.argument()
        return []


def _closed(atoms: list[Atom]) -> list[Atom]:
    return nested([atom for atom in spliced(joined_numbers(atoms)) if atom.text != r"\quad"])


def _prose(tokens: Sequence[Token]) -> str:
    spaces = words.THIN_SPACES | words.WIDE_SPACES | {r"\quad", r"\qquad"}
    silent = {"{", "}", *words.SWITCHES, *words.INVISIBLE} - {" "}
    return "".join(
        " " if token.text in spaces else token.text for token in tokens if token.text not in silent
    )


def _greek(text: str) -> str:
    """The command for a Greek letter that was typed as itself."""
    name = unicodedata.name(text, "") if len(text) == 1 else ""
    if not (found := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name)):
        return text
    letter = {"LAMDA": "lambda", "EPSILON": "varepsilon", "PHI": "varphi"}.get(found[2], found[2].lower())
    return "\\" + (letter if found[1] == "SMALL" else letter.removeprefix("var").capitalize())


_CONSTRUCTS: dict[str, Callable[[_Setter, Token], list[Atom]]] = {
    "{": _Setter._group,
    r"\frac": _Setter._two_parts,
    r"\binom": _Setter._two_parts,
    r"\sqrt": _Setter._root,
    r"\text": _Setter._text,
    r"\overset": _Setter._overset,
    r"\underbrace": _Setter._brace,
    r"\substack": _Setter._substack,
    "\\\\": _Setter._row_end,
    **dict.fromkeys([*words.FONTS, *words.ACCENTS], _Setter._marked),
    **dict.fromkeys(words.SIZES, _Setter._sized),
    **dict.fromkeys(words.REFERENCES, _Setter._reference),
    **dict.fromkeys([*words.INVISIBLE_WITH_ARGUMENT, r"\hspace"], _Setter._skipped),
    **dict.fromkeys(words.INVISIBLE, lambda *_: []),
    **dict.fromkeys(words.WRAPPERS, lambda setter, _: setter._field()),
    **dict.fromkeys([r"\displaybreak", r"\MoveEqLeft", r"\smash"], _Setter._with_option),
    **dict.fromkeys([r"\eqno", r"\leqno"], _Setter._equation_number),
    **{rf"\begin{{{name}}}": _Setter._inner_display for name in words.INNER_DISPLAYS},
    **{rf"\end{{{name}}}": lambda *_: [] for name in words.INNER_DISPLAYS},
}

r"""`\iffalse` and its kin. Both branches are read of one that only TeX could decide."""

from collections.abc import Mapping

from verify.latex.tex.macros import Macro
from verify.latex.tex.stream import Stream
from verify.latex.tex.tokens import Token
from verify.latex.vocabulary import KNOWN

_PRIMITIVES = frozenset(
    f"\\if{test}" for test in ("true", "false", "x", "mmode", "defined", "num", "dim", "")
)


class Conditionals:
    def __init__(self, stream: Stream, macros: Mapping[str, Macro]) -> None:
        self._stream, self._macros = stream, macros
        self._open: list[bool] = []  # Whether each was decided.
        self.undecided = 0

    def opens(self, token: Token) -> bool:
        r"""A package's `\ifthenelse{...}` takes arguments, and has no `\fi`."""
        if token.kind == "plain" and token.text in self._macros:
            return self._macros[token.text].alias in _PRIMITIVES
        looks_so = token.text.startswith(r"\if") and token.text != r"\iff"
        return token.text in _PRIMITIVES or (looks_so and self._stream.next.text != "{")

    def enter(self, token: Token, in_formula: bool) -> None:
        truth = self._truth(token, in_formula)
        if truth is False and self._skip_branch() == r"\fi":
            return
        self._open.append(truth is not None)
        if truth is None:
            self.undecided += 1
            raise token.refusal(f"only TeX can decide {token.text}: write out the branch that is printed")

    def otherwise(self) -> None:
        if self._open and self._open[-1]:
            self._skip_branch()
            self.leave()

    def leave(self) -> None:
        if self._open and not self._open.pop():
            self.undecided -= 1

    def leave_to(self, depth: int) -> None:
        while self.depth > depth:
            self.leave()

    @property
    def depth(self) -> int:
        return len(self._open)

    def _truth(self, token: Token, in_formula: bool) -> bool | None:
        if token.text == r"\ifx":
            return self._meaning(self._stream.pop()) == self._meaning(self._stream.pop())
        if token.text == r"\ifdefined":
            return self._meaning(self._stream.pop()) is not None
        return {r"\iftrue": True, r"\iffalse": False, r"\ifmmode": in_formula}.get(token.text)

    def _meaning(self, token: Token) -> object:
        if macro := self._macros.get(token.text):
            self._stream.scanned += len(macro.body)
            return macro.alias or (len(macro.parameters), [part.text for part in macro.body])
        return None if token.is_command and token.text not in KNOWN else token.text

    def _skip_branch(self) -> str:
        r"""Pass over all up to this conditional's `\else` or `\fi`, and say which it was."""
        depth, opening = 0, self._stream.last
        while not self._stream.has_ended:
            before, token = self._stream.last, self._stream.pop()
            if depth == 0 and token.text in (r"\else", r"\fi"):
                return token.text
            depth += (self.opens(token) and before.text != r"\newif") - (token.text == r"\fi")
        raise Unfinished(rf"{opening.place}: the conditional here is never closed: add \fi")


class Unfinished(Exception):
    """The rest of a file has been swallowed."""

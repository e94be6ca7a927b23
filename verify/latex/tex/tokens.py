"""TeX's tokens, each with the place where it was typed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from lark import Lark

from verify.claims.places import Malformed

_TERMINALS = r"""
start: (VERBATIM | COMMAND | MARK | COMMENT | PARAGRAPH | SPACE | CHARACTER)*

VERBATIM.3: /\\begin\s*\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|filecontents\*?)\}/ \
            /[\s\S]*?(\\end\{(?P=name)\}|\Z)/
          | /\\(verb\*?|lstinline)(?P<fence>[^a-zA-Z\s*{\[])[^\n]*?((?P=fence)|\n|\Z)/
          | /\\(url|href)\{[^{}\n]*\}/
COMMAND.2: /\\([a-zA-Z@]+[ \t]*(\n(?![ \t]*\n)[ \t]*)?|[\s\S])/
MARK.2: /%++[ \t]*+(?i:hcb)[ \t:][^\n]*/
COMMENT.1: /%[^\n]*(\n(?![ \t]*\n)[ \t]*)?/
PARAGRAPH.1: /[ \t]*+\n[ \t]*+\n\s*+/
SPACE.1: /[^\S\n]++\n?[^\S\n]*+|\n[^\S\n]*+/
CHARACTER: /\S/

%ignore VERBATIM
%ignore COMMENT
"""


@dataclass(frozen=True, eq=False)
class Source:
    name: str  # The file's path, as an editor needs it.
    text: str = field(repr=False)

    @property
    def is_package(self) -> bool:
        return self.name.endswith(".sty")


class Token(NamedTuple):
    """A character or a command. One from a macro's body has the place of the macro's use."""

    text: str
    source: Source
    line: int
    start: int
    end: int
    # A `mark` is an hcb comment. A `primitive` is no macro, whatever its name has since come to mean.
    # A `fault` stands for what could not be expanded, and its text says why. `end` closes each file.
    kind: Literal["plain", "mark", "primitive", "fault", "end"] = "plain"

    @property
    def place(self) -> str:
        return f"{self.source.name}:{self.line}"

    @property
    def is_command(self) -> bool:
        return self.text.startswith("\\")

    def saying(self, text: str) -> "Token":
        return Token(text, self.source, self.line, self.start, self.end)

    def refusal(self, message: str) -> Malformed:
        return Malformed(message, self.place)


def tokens_of(source: Source) -> list[Token]:
    tokens = []
    for found in _lexer().lex(source.text):
        text, start = _usual(found.type, found.value), found.start_pos or 0
        token = Token(text, source, found.line or 1, start, start + len(text))
        tokens.append(token._replace(kind="mark") if found.type == "MARK" else token)
    end = len(source.text)
    return [*tokens, Token("", source, source.text.count("\n") + 1, end, end, "end")]


def tokens_in(text: str, at: Token) -> list[Token]:
    """The tokens of a scrap of text, all with one place."""
    return [at.saying(token.text) for token in tokens_of(Source("", text)) if token.kind == "plain"]


def text_of(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens)


def as_written(text: str) -> str:
    """A stretch of a file on one line, without its comments."""
    bare = re.sub(r"(\\.)|%.*", lambda found: found[1] or "", text)
    return " ".join(bare.split())


def _usual(terminal: str, text: str) -> str:
    if terminal == "COMMAND":
        return "\\ " if text[1].isspace() else text.rstrip()
    if terminal in ("SPACE", "PARAGRAPH"):
        return r"\par" if text.count("\n") > 1 else " "
    return text


@cache
def _lexer() -> Lark:
    return Lark(_TERMINALS, parser="lalr", lexer="basic")

r"""Macros: what `\newcommand` and its kin define, and what a use of one becomes."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from verify.latex.tex.stream import Stream
from verify.latex.tex.tokens import Token, text_of, tokens_in

_DIGITS = frozenset("123456789")


@dataclass(frozen=True)
class Parameter:
    form: Literal["plain", "optional", "delimited"] = "plain"
    tokens: tuple[Token, ...] = ()  # The default of an optional one, or what ends a delimited one.

    def read(self, stream: Stream) -> Sequence[Token]:
        if self.form == "delimited":
            return stream.until([token.text for token in self.tokens])
        given = stream.optional() if self.form == "optional" else stream.argument()
        return _moved(self.tokens, stream.last) if given is None else given


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[Token, ...] = ()  # What must follow its name.
    is_sized: bool = False  # Whether a star or a size may come first, as for a paired delimiter.
    doubt: str = ""  # Why this may not be what it prints.

    @property
    def alias(self) -> str:
        r"""The command that `\let` made it a copy of, if it is one."""
        return self.body[0].text if len(self.body) == 1 and self.body[0].kind == "primitive" else ""

    def expand(self, use: Token, stream: Stream) -> Iterator[Sequence[Token]]:
        """Take its arguments at once. Its text comes in stretches, so that the caller can stop a flood."""
        if self.is_sized and not stream.takes("*"):
            stream.optional()
        if not all(stream.takes(token.text) for token in self.prefix if token.text != " "):
            raise use.refusal(f"{use.text} must be followed by {text_of(self.prefix)}")
        arguments = [parameter.read(stream) for parameter in self.parameters]
        if stream.last.source is use.source:
            use = use._replace(end=max(use.end, stream.last.end))
        return self._filled(arguments, use)

    def _filled(self, arguments: Sequence[Sequence[Token]], use: Token) -> Iterator[Sequence[Token]]:
        body = iter(self.body)
        for token in body:
            number = next(body, token).text if token.text == "#" else ""
            if number in _DIGITS and int(number) <= len(arguments):
                yield arguments[int(number) - 1]
            else:
                yield _moved([token], use)


def _moved(tokens: Sequence[Token], use: Token) -> list[Token]:
    """An hcb comment keeps its own line."""
    return [
        token
        if token.kind == "mark"
        else Token(token.text, use.source, use.line, use.start, use.end, token.kind)
        for token in tokens
    ]


Definitions = dict[str, Macro]


def _name(stream: Stream) -> str:
    stream.takes("*")
    return text_of(stream.argument()).strip()


def _counted_parameters(stream: Stream) -> tuple[Parameter, ...]:
    count = text_of(stream.optional() or []).strip()
    if count not in _DIGITS:
        return ()
    default = stream.optional()
    first = Parameter() if default is None else Parameter("optional", tuple(default))
    return (first, *[Parameter()] * (int(count) - 1))


def _command(stream: Stream) -> Definitions:
    name, parameters = _name(stream), _counted_parameters(stream)
    return {name: Macro(tuple(stream.argument()), parameters)}


def _environment(stream: Stream) -> Definitions:
    name, parameters = _name(stream), _counted_parameters(stream)
    opening, closing = Macro(tuple(stream.argument()), parameters), Macro(tuple(stream.argument()))
    return {f"begin {name}": opening, f"end {name}": closing}


def _def(stream: Stream) -> Definitions:
    stream.skip_spaces()
    name, pattern = stream.pop().text, iter(stream.until(["{"]))
    stretches: list[list[Token]] = [[]]
    for token in pattern:
        if token.text == "#":
            next(pattern, None)
            stretches.append([])
        else:
            stretches[-1].append(token)
    prefix, *endings = map(tuple, stretches)
    parameters = tuple(Parameter("delimited", ending) if ending else Parameter() for ending in endings)
    return {name: Macro(tuple(stream.until(["}"])), parameters, prefix)}


def _operator(stream: Stream) -> Definitions:
    name, at = _name(stream), stream.last
    return {name: Macro((*tokens_in(r"{\operatorname{", at), *stream.argument(), *tokens_in("}}", at)))}


def _delimiter(stream: Stream, has_body: bool = False) -> Definitions:
    name, at = _name(stream), stream.last
    parameters = _counted_parameters(stream) if has_body else (Parameter(),)
    left, right = stream.argument(), stream.argument()
    inside = stream.argument() if has_body else tokens_in("#1", at)
    body = (at.saying(r"\left"), *left, *inside, at.saying(r"\right"), *right)
    return {name: Macro(body, parameters, is_sized=True)}


def _document_command(stream: Stream) -> Definitions:
    name, letters = _name(stream), Stream(stream.argument(), stream.last)
    body, parameters = tuple(stream.argument()), []
    while not letters.has_ended:
        letter = letters.pop().text
        if letter == "m":
            parameters.append(Parameter())
        elif letter == "O":
            parameters.append(Parameter("optional", tuple(letters.argument())))
        elif letter not in " +":
            return {name: Macro((), doubt=f"has an argument of the type {letter}")}
    return {name: Macro(body, tuple(parameters))}


def _switch(stream: Stream) -> Definitions:
    name, at = _name(stream), stream.last
    stem = re.sub(r"^\\if", "", name)
    setters = {
        f"\\{stem}{truth}": Macro((at.saying(r"\let"), at.saying(name), at.saying(f"\\if{truth}")))
        for truth in ("true", "false")
    }
    return {name: Macro((at._replace(text=r"\iffalse", kind="primitive"),)), **setters}


DEFINERS: dict[str, Callable[[Stream], Definitions]] = {
    **dict.fromkeys(
        [r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"], _command
    ),
    **dict.fromkeys([r"\newenvironment", r"\renewenvironment"], _environment),
    **dict.fromkeys([r"\def", r"\gdef", r"\edef", r"\xdef"], _def),
    **{f"\\{verb}DocumentCommand": _document_command for verb in ("New", "Renew", "Provide", "Declare")},
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _delimiter,
    r"\DeclarePairedDelimiterX": lambda stream: _delimiter(stream, has_body=True),
    r"\newif": _switch,
}

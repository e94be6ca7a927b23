"""The tokens of a paper as TeX would meet them, with files pasted in and macros expanded. No code is run."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from verify.claims.places import Malformed
from verify.errors import UsageError
from verify.latex.tex.conditionals import Conditionals, Unfinished
from verify.latex.tex.files import Files
from verify.latex.tex.macros import DEFINERS, Macro
from verify.latex.tex.stream import Stream
from verify.latex.tex.tokens import Source, Token, text_of, tokens_of
from verify.latex.vocabulary import ARGUMENT_COUNTS, DISPLAYS, KNOWN, SYNONYMS

MAX_EXPANSION = 100_000  # Tokens from one use of a macro. It may wrap some 20 pages.
MAX_WORK = 2_000_000  # Tokens made or searched in the whole paper, which takes a few seconds.
_STEP = 5  # What one expansion costs besides its tokens, so that an empty loop ends as soon as any.


class Expander:
    def __init__(self, files: Files) -> None:
        tokens = tokens_of(files.first())
        self.stream = Stream(tokens, tokens[-1])
        self.in_formula = False
        self._files = files
        self._macros: dict[str, Macro] = {}
        self._conditionals = Conditionals(self.stream, self._macros)
        self._groups: list[dict[str, Macro | None]] = []  # What each name meant before each open group.
        self._file_depths = [(0, 0)]  # The groups and conditionals that were open as each file began.
        self._in_preamble = self._is_global = False
        self._typed = len(self.stream.waiting)  # The waiting tokens that no macro made.
        self._made = self._work = 0
        self._is_in_scrap = False  # Whether `expanded` is at work.
        self._primitives: dict[str, Callable[[Token], object]] = {
            **dict.fromkeys(DEFINERS, self._definition),
            **dict.fromkeys([r"\input", r"\include", r"\subfile", r"\import"], self._input),
            **dict.fromkeys([r"\usepackage", r"\RequirePackage"], self._packages),
            r"\endinput": self._end_input,
            r"\let": self._let,
            r"\global": lambda _: setattr(self, "_is_global", True),
            r"\documentclass": lambda _: setattr(self, "_in_preamble", True),
            r"\begin": self._begin,
            r"\end": self._end,
            r"\begingroup": lambda _: self._groups.append({}),
            r"\endgroup": lambda _: self._close_group(),
            r"\else": lambda _: self._conditionals.otherwise(),
            r"\fi": lambda _: self._conditionals.leave(),
            r"\csname": self._csname,
            r"\expandafter": self._expand_after,
            r"\AtBeginDocument": lambda use: self._insert([self.stream.argument()], use),
        }

    def __iter__(self) -> Iterator[Token]:
        while self._file_depths:
            if self.stream.has_ended:
                self._leave_file()
            elif token := self._step():
                yield token

    def expanded(self, tokens: Sequence[Token], at: Token) -> list[Token]:
        """These tokens alone, as part of a formula at this point of the paper."""
        floor, was = len(self.stream.waiting), self.in_formula
        self.stream.push([*tokens, at._replace(text="", kind="end")])
        self.in_formula = self._is_in_scrap = True
        self._typed, found = len(self.stream.waiting), []
        while not self.stream.has_ended:
            if token := self._step():
                found.append(token)
        del self.stream.waiting[floor:]
        self.in_formula, self._is_in_scrap = was, False
        return found

    def _step(self) -> Token | None:
        """Take a token, and give it back unless it is replaced or obeyed."""
        if len(self.stream.waiting) <= self._typed:
            self._typed, self._made = len(self.stream.waiting) - 1, 0
        token = self.stream.pop()
        if token.text == "{":
            self._groups.append({})
        elif token.text == "}":
            self._close_group()
        if not token.is_command or token.kind == "fault":
            return token
        try:
            self._charge(0, token)
            return None if self._obeys(token) else self._with_braced_arguments(token)
        except Malformed as error:
            return token._replace(text=str(error).removeprefix(f"{error.place}: "), kind="fault")
        except Unfinished as error:
            if token.source.is_package:
                return None
            raise UsageError(str(error)) from None

    def _obeys(self, token: Token) -> bool:
        if token.kind == "plain" and token.text in self._macros:
            return self._use(self._macros[token.text], token)
        if token.text in self._primitives:
            self._primitives[token.text](token)
        elif self._conditionals.opens(token):
            self._conditionals.enter(token, self.in_formula)
        else:
            return False
        return True

    def _use(self, macro: Macro, use: Token) -> bool:
        if macro.doubt:
            raise use.refusal(rf"{use.text} {macro.doubt}: define it by a plain \newcommand")
        self._charge(len(macro.body), use)
        # Outside a formula, what reaches into LaTeX's internals is layout, and could only mislead.
        if not self.in_formula and any("@" in token.text[1:] for token in macro.body):
            return False
        self._insert(macro.expand(use, self.stream), use)
        return True

    def _with_braced_arguments(self, token: Token) -> Token:
        r"""In `\frac\a b`, all that `\a` becomes is the numerator."""
        count = ARGUMENT_COUNTS.get(SYNONYMS.get(token.text, token.text), 0)
        if self.in_formula and count:
            if token.text == r"\operatorname":
                self.stream.takes("*")
            braced = []
            for _ in range(count):
                argument, last = self.stream.argument(), self.stream.last
                braced.append([last.saying("{"), *argument, last.saying("}")])
            self._insert(braced, token)
        return token

    def _insert(self, stretches: Iterable[Sequence[Token]], use: Token) -> None:
        self._typed = min(self._typed, len(self.stream.waiting))
        tokens: list[Token] = []
        for stretch in stretches:
            tokens += stretch
            if len(tokens) > MAX_EXPANSION:
                break
        self.stream.push(tokens)
        self._made += len(tokens) + _STEP
        self._charge(len(tokens) + _STEP, use)
        if self._made > MAX_EXPANSION:
            self._abandon(use)

    def _abandon(self, use: Token) -> None:
        error = use.refusal(
            f"the macros here expand past the limit of {MAX_EXPANSION:,} tokens. Is {use.text} "
            "defined by itself?"
        )
        if any(token.kind == "mark" for token in self.stream.waiting[self._typed :]):
            raise UsageError(str(error))
        del self.stream.waiting[self._typed :]
        raise error

    def _charge(self, tokens: int, use: Token) -> None:
        self._work += tokens
        if self._work + self.stream.scanned > MAX_WORK:
            raise UsageError(f"{use.place}: the paper's macros expand past the limit of {MAX_WORK:,} tokens")

    def _definition(self, definer: Token) -> None:
        self._is_global |= definer.text in (r"\gdef", r"\xdef")
        for name, macro in DEFINERS[definer.text](self.stream).items():
            if definer.text in (r"\edef", r"\xdef") and any(part.text in self._macros for part in macro.body):
                macro = replace(macro, doubt=f"is made from other macros by {definer.text}")
            is_provided = definer.text.lower().startswith(r"\provide")
            if not (is_provided and (name in self._macros or name in KNOWN)):
                self._define(name, macro)
        self._is_global = False

    def _let(self, _: Token) -> None:
        name = self.stream.pop().text
        self.stream.takes("=")
        self.stream.skip_spaces()
        model = self.stream.pop()
        self._define(name, self._macros.get(model.text) or Macro((model._replace(kind="primitive"),)))
        self._is_global = False

    def _define(self, name: str, macro: Macro) -> None:
        # Braces in a preamble are the arguments of something like \ifthenelse.
        if self._conditionals.undecided or (self._in_preamble and self._groups):
            macro = replace(macro, doubt="is defined under a condition that only TeX can decide")
        elif self._groups and not self._is_global:
            self._groups[-1].setdefault(name, self._macros.get(name))
        is_restyled = name in (r"\[", r"\]") and self.stream.last.source.is_package
        if not (is_restyled or name == r"\par" or name in self._primitives):
            self._macros[name] = macro

    def _close_group(self) -> None:
        for name, earlier in (self._groups.pop() if self._groups else {}).items():
            if earlier:
                self._macros[name] = earlier
            else:
                self._macros.pop(name, None)

    def _begin(self, use: Token) -> None:
        r"""It becomes the one token `\begin{name}`, followed by the environment's own opening."""
        name = text_of(self.stream.argument()).strip()
        self._in_preamble &= name != "document"
        self._environment_code("begin", name, use)
        self._insert([[use.saying(r"\begingroup"), use.saying(rf"\begin{{{name}}}")]], use)

    def _end(self, use: Token) -> None:
        name = text_of(self.stream.argument()).strip()
        if self.stream.last.source is use.source:
            use = use._replace(end=max(use.end, self.stream.last.end))  # A quotation includes the name.
        self._insert([[use.saying(rf"\end{{{name}}}"), use.saying(r"\endgroup")]], use)
        self._environment_code("end", name, use)

    def _environment_code(self, side: str, name: str, use: Token) -> None:
        if (macro := self._macros.get(f"{side} {name}")) and name not in DISPLAYS and name != "document":
            with contextlib.suppress(Malformed):  # The environment still opens and closes.
                self._use(macro, use)

    def _csname(self, use: Token) -> None:
        letters = self.stream.until([r"\endcsname"])
        if any(token.is_command for token in letters):
            raise use.refusal(r"a command inside \csname is not read: write the name out")
        self._insert([[use.saying("\\" + text_of(letters))]], use)

    def _expand_after(self, use: Token) -> None:
        held = [self.stream.pop()]
        while self.stream.next.text == r"\expandafter":
            self.stream.pop()
            held.append(self.stream.pop())
        following = self.stream.next.text
        try:
            if following in self._macros or following in (r"\csname", r"\else", r"\fi"):
                self._obeys(self.stream.pop())
        finally:
            self._insert([held], use)

    def _input(self, use: Token) -> None:
        if self.stream.takes("{"):
            parts = self.stream.until(["}"])
        else:
            ahead = takewhile(lambda token: len(token.text) == 1, reversed(self.stream.waiting))
            parts = [self.stream.pop() for _ in list(takewhile(lambda token: token.text != " ", ahead))]
        if use.text == r"\import":
            parts += [use.saying("/"), *self.stream.argument()]
        if self._is_in_scrap:
            raise use.refusal(f"{use.text} cannot stand here: give it a line of its own")
        name = text_of(self.expanded(parts, use)).strip().strip('"')
        if not use.source.is_package:  # What a style file inputs is part of TeX's own installation.
            self._enter_file(self._files.input(name, use))

    def _packages(self, _: Token) -> None:
        if self._is_in_scrap:
            return
        self.stream.optional()
        names = [name.strip() for name in text_of(self.stream.argument()).split(",")]
        for source in filter(None, map(self._files.package, reversed(names))):
            self._enter_file(source)

    def _enter_file(self, source: Source) -> None:
        self.stream.push(tokens_of(source))
        self._typed = len(self.stream.waiting)
        self._file_depths.append((len(self._groups), self._conditionals.depth))

    def _end_input(self, _: Token) -> None:
        while not (self.stream.has_ended or self._conditionals.undecided):
            self.stream.pop()

    def _leave_file(self) -> None:
        """What a style file seems to leave open is TeX that was beyond this reader."""
        groups, conditionals = self._file_depths.pop()
        if self.stream.waiting.pop().source.is_package:
            del self._groups[groups:]
            self._conditionals.leave_to(conditionals)

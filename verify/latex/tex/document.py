"""Walk through a paper, to find each marked display and the comments that hold there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import islice

from verify.errors import UsageError
from verify.latex.tex.expansion import Expander
from verify.latex.tex.files import Files
from verify.latex.tex.tokens import Token, as_written, text_of, tokens_in
from verify.latex.vocabulary import DISPLAYS, REFERENCES

MAX_COMMENTS = 1000  # In force at one place.
MAX_HELD = 100_000  # In the whole paper, with those that each proof inherits.
_KEYWORDS = ("let", "assume", "grow", "check")
_HEADINGS = (r"\chapter", r"\section", r"\subsection", r"\subsubsection", r"\appendix")
_INEQUALITIES = (r"\le", r"\leq", r"\ge", r"\geq")
# These may stand between a statement and its proof.
_ASIDES = re.compile(
    r"(remark|rem|rmk|note|.*figure|table|tabular|algorithm.*|tikzpicture|minipage|center|quote|itemize|"
    r"enumerate|description|subequations|small)\*?"
)
_PROOFS = re.compile(r".*proof.*|pf\*?", re.IGNORECASE)
_LOOKAHEAD = 200  # Tokens, enough for a label or for the title of a proof.


@dataclass(frozen=True, eq=False)
class Comment:
    """A `let`, `assume` or `grow`, at the head of the list of those in force."""

    keyword: str
    tokens: list[Token]
    at: Token
    run: tuple[int, int]  # Comments with the same run are in one environment, with no claim between them.
    earlier: "Comment | None" = None
    count: int = 0


@dataclass(frozen=True)
class Display:
    id: str
    mark: Token  # Its `check` comment.
    at: Token
    environment: str = ""
    tokens: list[Token] = field(default_factory=list)
    written: str = ""
    comments: Comment | None = None


@dataclass
class _Environment:
    name: str
    number: int
    comments: Comment | None
    own: list[Comment] = field(default_factory=list)
    statement: list[Comment] = field(default_factory=list)  # Those of the statement that last ended in it.

    @property
    def is_statement(self) -> bool:
        is_other = self.name in ("", "document") or _ASIDES.fullmatch(self.name)
        return not (is_other or _PROOFS.fullmatch(self.name))


class Document:
    def __init__(self, files: Files) -> None:
        self.displays: list[Display] = []
        self.unmarked = 0
        self._expander = Expander(files)
        self._tokens: Iterator[Token] = iter(self._expander)
        self._open = [_Environment("", 0, None)]
        self._opened = self._held = 0
        self._labelled: dict[str, list[Comment]] = {}
        self._check: tuple[Display, _Environment] | None = None  # It waits for its display.
        self._is_inline = False
        for token in self._tokens:
            if token.kind == "mark":
                self._comment(token)
            elif token.kind != "fault" and not token.source.is_package:
                self._prose(token)
            if not self._open:
                break
        self._give_up_check()

    def _prose(self, token: Token) -> None:
        if token.text == "$":
            self._dollar(token)
        elif token.text == r"\[":
            self._display(token, "displaymath", r"\]")
        elif token.text == r"\par":
            self._is_inline = False
        elif token.text.startswith(r"\begin{"):
            self._begin(token, token.text[len(r"\begin{") : -1])
        elif token.text.startswith(r"\end{"):
            self._end(token.text[len(r"\end{") : -1])
        elif token.text == r"\label" and self._open[-1].is_statement:
            self._labelled[self._ahead().partition("}")[0].lstrip("{")] = self._open[-1].own
        elif token.text in _HEADINGS:
            self._open[-1].statement = []
        elif token.text in (r"\(", r"\)"):
            self._is_inline = token.text == r"\("
        elif token.text in _INEQUALITIES and not self._is_inline:
            self._give_up_check(rf"the formula at {token.place} is in no display that is read, so use \[ \]")

    def _ahead(self) -> str:
        return text_of(islice(reversed(self._expander.stream.waiting), _LOOKAHEAD)).lstrip()

    def _dollar(self, token: Token) -> None:
        if not self._is_inline and self._expander.stream.next.text == "$":
            self._expander.stream.pop()
            self._display(token, "displaymath", "$$")
        else:
            self._is_inline = not self._is_inline

    def _begin(self, token: Token, name: str) -> None:
        if name in DISPLAYS:
            for _ in range(DISPLAYS[name]):
                self._expander.stream.optional()
                self._expander.stream.argument()
            self._display(token, name.rstrip("*"), rf"\end{{{name}}}")
            return
        outer = self._open[-1]
        inherited = self._statement_proved(outer) if _PROOFS.fullmatch(name) else []
        self._enter(name)
        for comment in list(inherited):
            self._hold(comment)

    def _statement_proved(self, outer: _Environment) -> list[Comment]:
        """The comments of the statement that the proof's title refers to, or else of the one before it."""
        title = re.match(r"\[[^\]]*?(\\[a-zA-Z]+)\{([^}]*)\}", self._ahead())
        if title and title[1] in REFERENCES and title[2] in self._labelled:
            return self._labelled[title[2]]
        return outer.statement

    def _enter(self, name: str) -> None:
        self._opened += 1
        self._open.append(_Environment(name, self._opened, self._open[-1].comments))

    def _end(self, name: str) -> None:
        if name != self._open[-1].name or not name:
            return
        ended = self._open.pop()
        if self._check and self._check[1] is ended:
            self._give_up_check()
        if name == "document" and len(self._open) == 1:
            self._open.clear()
        elif _PROOFS.fullmatch(name):
            self._open[-1].statement = []
        elif ended.is_statement:
            self._open[-1].statement = ended.own or ended.statement  # It may only wrap the statement.

    def _comment(self, mark: Token) -> None:
        keyword, rest = re.findall(r"(?i:hcb)[\s:]*([a-zA-Z]*)(.*)", mark.text)[0]
        if keyword == "check":
            self._give_up_check()
            self._check = Display(as_written(rest), mark, mark), self._open[-1]
        elif keyword in _KEYWORDS:
            tokens = self._expander.expanded(tokens_in(rest, mark), mark)
            self._hold(Comment(keyword, tokens, mark, (self._open[-1].number, len(self.displays))))
        elif keyword not in ("audit", "list", "replay"):  # A note on how to run it.
            near = get_close_matches(keyword.lower(), _KEYWORDS, n=1)
            mend = f"did you mean {near[0]}?" if near else "write let, assume, grow or check"
            raise UsageError(f"{mark.place}: there is no comment `% hcb {keyword[:40]}`: {mend}")

    def _hold(self, comment: Comment) -> None:
        here = self._open[-1]
        count = 1 + (here.comments.count if here.comments else 0)
        self._held += 1
        if count > MAX_COMMENTS or self._held > MAX_HELD:
            raise UsageError(
                f"{comment.at.place}: the comments pass the limit of {MAX_COMMENTS:,} in force, "
                f"or {MAX_HELD:,} in all"
            )
        here.comments = replace(comment, earlier=here.comments, count=count)
        here.own.append(here.comments)

    def _display(self, opening: Token, environment: str, closing: str) -> None:
        check, self._check, self._is_inline = self._check, None, False
        self._expander.in_formula = True
        body, last = self._body(opening, closing)
        self._expander.in_formula = False
        self._enter(environment)
        tokens: list[Token] = []
        for token in body:
            if token.kind == "mark":
                self._comment(token)
                self._give_up_check("move this comment above the display that it stands in")
            else:
                tokens.append(token)
        comments = self._open.pop().comments
        if check is None:
            self.unmarked += 1
            return
        written = as_written(
            opening.source.text[opening.start : last.end] if last.source is opening.source else ""
        )
        self.displays.append(
            Display(check[0].id, check[0].mark, opening, environment, tokens, written, comments)
        )

    def _body(self, opening: Token, closing: str) -> tuple[list[Token], Token]:
        """The tokens of a display, and the one that closes it."""
        body: list[Token] = []
        depth = 0
        for token in self._tokens:
            depth += (token.text == "{") - (token.text == "}")
            if closing == "$$" and token.text == self._expander.stream.next.text == "$" and depth <= 0:
                return body, self._expander.stream.pop()
            if token.text == closing:
                return body, token._replace(end=max(token.end, self._expander.stream.last.end))
            if token.text in (r"\[", opening.text) and token.text != "$":
                break
            body.append(token)
        raise UsageError(f"{opening.place}: this display is never closed: add {closing}")

    def _give_up_check(self, mend: str = "put this comment above a display, in the same environment") -> None:
        if self._check:
            display, self._check = self._check[0], None
            fault = display.at._replace(text=f"no display is marked: {mend}", kind="fault")
            self.displays.append(replace(display, tokens=[fault]))

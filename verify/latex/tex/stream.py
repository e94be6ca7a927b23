"""The tokens that are still to be read, and TeX's ways of taking an argument from them."""

from collections.abc import Sequence

from verify.latex.tex.tokens import Token


class Stream:
    def __init__(self, tokens: Sequence[Token], at: Token) -> None:
        self.waiting = [at._replace(text="", kind="end"), *reversed(tokens)]  # The next token is the last.
        self.last = at
        self.scanned = 0  # Tokens looked at in search of the end of an argument.

    @property
    def next(self) -> Token:
        return self.waiting[-1]

    @property
    def has_ended(self) -> bool:
        return self.next.kind == "end"

    def push(self, tokens: Sequence[Token]) -> None:
        self.waiting.extend(reversed(tokens))

    def pop(self) -> Token:
        if self.has_ended:
            raise self.last.refusal(f"something is missing after {self.last.text}: complete the formula")
        self.last = self.waiting.pop()
        return self.last

    def skip_spaces(self) -> None:
        while self.next.text == " ":
            self.waiting.pop()

    def takes(self, text: str) -> bool:
        """Whether this comes next, but for spaces. If so, it is passed over."""
        self.skip_spaces()
        return self.next.text == text and bool(self.pop())

    def argument(self) -> list[Token]:
        """What is in the next braces, or else one token."""
        if self.takes("{"):
            return self.until(["}"])
        if self.next.text == "}":
            raise self.last.refusal(f"an argument is missing after {self.last.text}: give it in braces")
        return [self.pop()]

    def optional(self) -> list[Token] | None:
        return self.until(["]"]) if self.takes("[") else None

    def until(self, ending: Sequence[str]) -> list[Token]:
        """All before `ending`, outside braces. If that never comes, nothing is taken."""
        depth, wanted = 0, list(reversed(ending))
        for position in range(len(self.waiting), 0, -1):
            token = self.waiting[position - 1]
            self.scanned += 1
            if depth == 0 and token.text == ending[0] and self._texts(position, len(ending)) == wanted:
                taken, self.last = self.waiting[position:], self.waiting[position - len(ending)]
                del self.waiting[position - len(ending) :]
                return taken[::-1]
            depth += (token.text == "{") - (token.text == "}")
            if depth < 0 or token.kind == "end":
                break
        raise self.last.refusal(f"{self.last.text} is never closed: add {''.join(ending)}")

    def _texts(self, position: int, count: int) -> list[str]:
        self.scanned += count
        return [token.text for token in self.waiting[max(position - count, 0) : position]]

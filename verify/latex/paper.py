"""A .tex file as claims."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from verify.claims.assumptions import assume
from verify.claims.claim import Claim
from verify.claims.comparison import Comparison
from verify.claims.places import Malformed
from verify.errors import UsageError
from verify.kinds.symbolic import symbolic
from verify.latex.meaning.display import read
from verify.latex.tex.document import Display, Document
from verify.latex.tex.files import Files

MAX_STATEMENT = 2000  # Characters of a display that its claim quotes.
_claims: dict[str, list[Claim]] = {}  # By digest, so that a worker reads a paper once.


@dataclass(frozen=True)
class Paper:
    """The text of all its files, which is what a worker is sent."""

    path: str
    files: tuple[tuple[str, str], ...]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.path, self.files)).encode()).hexdigest()[:32]

    def working_folder(self) -> Path:
        return Path()

    def claims(self) -> list[Claim]:
        if self.digest not in _claims:
            _claims[self.digest] = _claims_in(Document(Files(self.path, dict(self.files))), self.path)
        return _claims[self.digest]


def load_paper(path: str) -> Paper:
    files = Files(path)
    try:
        document = Document(files)
    except Malformed as error:
        raise UsageError(str(error)) from None
    paper = Paper(path, tuple(files.texts.items()))
    _claims[paper.digest] = _claims_in(document, path)
    return paper


def _claims_in(document: Document, path: str) -> list[Claim]:
    claims: dict[str, Claim] = {}
    for display in document.displays:
        place = display.mark.place
        if display.id in claims:
            raise UsageError(
                f"{place}: the id {display.id} is taken, by {claims[display.id].source}: choose another"
            )
        try:
            claim = symbolic(display.id, paper=path, source=display.at.place)(_function(display))
        except UsageError as error:
            raise UsageError(f"{place}: {error}") from None
        claims[display.id] = replace(claim, facts={"unmarked_displays": document.unmarked})
    return list(claims.values())


def _function(display: Display) -> Callable[[], list[Comparison]]:
    def function() -> list[Comparison]:
        reading = read(display)
        for hypothesis in reading.hypotheses:
            assume(hypothesis)
        return reading.comparisons

    function.__doc__ = display.written[:MAX_STATEMENT]
    return function

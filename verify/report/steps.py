"""A proof as nested steps, one list for each link, within the room that a page can give it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from verify.claims.results import Result
from verify.report import statements
from verify.report.prose import Prose

DEEPEST = 20  # Levels of nesting.
_NEXT_LINK = re.compile(r"Take comparison \d+ of \d+\.")  # It parts the links in evidence["steps"].


@dataclass(frozen=True)
class Step:
    text: Prose
    is_folded: bool = False
    steps: list["Step"] = field(default_factory=list)

    @property
    def letters(self) -> int:
        return len(self.text) + sum(step.letters for step in self.steps)


@dataclass(frozen=True)
class Part:
    """The proof of one link. A claim's only link needs no title."""

    title: list[str]
    steps: list[Step]


@dataclass(frozen=True)
class Argument:
    parts: list[Part]
    abridged: bool


def of(result: Result, letters: int) -> Argument:
    """Routine steps give way first, and then the deepest, until the sentences have at most these letters."""
    whole = _parts(result)
    for depth, with_routine in (DEEPEST, True), *((depth, False) for depth in range(DEEPEST, 0, -1)):
        parts = [replace(part, steps=_pruned(part.steps, depth, with_routine)) for part in whole]
        if sum(step.letters for part in parts for step in part.steps) <= letters:
            return Argument(parts, parts != whole)
    return Argument([], True)


def runs(steps: Sequence[Step]) -> Iterator[tuple[bool, list[Step]]]:
    """Neighbouring steps, and whether they are folded."""
    for is_folded, run in groupby(steps, lambda step: step.is_folded):
        yield is_folded, list(run)


def _parts(result: Result) -> list[Part]:
    """A proof without a certificate has no outline, but only sentences."""
    outlines = [
        _steps(lines, may_fold=not all(line["routine"] for line in lines))
        for lines in result.evidence.get("outline") or []
    ]
    sentences = _sentences_by_link(result.evidence.get("steps") or [])
    statement, total = statements.of(result), max(len(outlines), len(sentences))
    links = statement.links if statement else []
    parts = []
    for place in range(total):
        steps = next(
            (source[place] for source in (outlines, sentences) if any(source[place : place + 1])), []
        )
        title = [f"Comparison {place + 1} of {total}"]
        if place < len(links):
            title = [f"{links[place].name}:", links[place].formula]
        if steps:
            parts.append(Part(title if total > 1 else [], steps))
    return parts


def _steps(lines: Sequence[Mapping[str, Any]], may_fold: bool) -> list[Step]:
    """Routine steps are folded, but never twice over, and not if they are the whole proof."""
    steps = []
    for line in lines:
        is_folded = may_fold and line["routine"]
        steps.append(Step(Prose(line["text"]), is_folded, _steps(line["steps"], may_fold and not is_folded)))
    return steps


def _sentences_by_link(sentences: Sequence[str]) -> list[list[Step]]:
    links: list[list[Step]] = []
    for sentence in sentences:
        opens_a_link = _NEXT_LINK.fullmatch(sentence)
        if opens_a_link or not links:
            links.append([])
        if not opens_a_link:
            links[-1].append(Step(Prose(sentence)))
    return links


def _pruned(steps: Sequence[Step], depth: int, with_routine: bool) -> list[Step]:
    if depth == 0:
        return []
    kept = [step for step in steps if with_routine or not step.is_folded]
    return [replace(step, steps=_pruned(step.steps, depth - 1, with_routine)) for step in kept]

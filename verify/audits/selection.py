"""Find claims: the built-in ones by id or glob, and a user's in a file."""

import fnmatch
import importlib
import os
import pkgutil
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from graphlib import CycleError, TopologicalSorter
from types import ModuleType
from typing import Any

from verify.claims.claim import Claim
from verify.claims.results import Origin
from verify.errors import UsageError
from verify.execution.loading import Code, load_code
from verify.latex.paper import Paper, load_paper

Selector = Claim | str | os.PathLike[str]
_PAPERS = "verify.papers"


@dataclass(frozen=True)
class Entry:
    """A claim, and where it came from. Pickled, it names a loaded claim instead of copying it."""

    claim: Claim
    origin: Origin
    code: Code | Paper | None = None

    @property
    def can_be_found(self) -> bool:
        return bool(self.code) or self.origin.code.startswith(_PAPERS)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.can_be_found:
            return _find, (self.claim.id, self.origin, self.code)
        return Entry, (self.claim, self.origin)


def find_claims(claims: Selector | Iterable[Selector] | None = None) -> list[Claim]:
    """The claims that `hcb list` shows, without testing them.

    claims: The ids or globs of built-in claims, or .py or .tex files. By default, all the built-in claims.

    >>> import verify
    >>> [claim.id for claim in verify.find_claims("hcb.thm2.s?ep")]
    ['hcb.thm2.step']
    """
    selectors = as_list(claims)
    return [entry.claim for entry in (built_in() if selectors is None else select(selectors))]


def as_list(claims: Selector | Iterable[Selector] | None) -> list[Selector] | None:
    if claims is None:
        return None
    return list(claims) if isinstance(claims, Iterable) and not isinstance(claims, str) else [claims]


def select(selectors: Iterable["Selector | Entry"]) -> list[Entry]:
    """The claims that the selectors name, each once. Ids and globs name built-in claims."""
    chosen: dict[int, Entry] = {}
    files: set[str] = set()
    for selector in selectors:
        if isinstance(selector, Entry | Claim):
            found = [selector if isinstance(selector, Entry) else Entry(selector, _origin_of(selector))]
        elif not isinstance(selector, str | os.PathLike):
            raise UsageError(f"{selector!r} is not a claim, an id, a glob, or a .py or .tex file")
        elif (text := os.fspath(selector)).lower().endswith((".py", ".tex")):
            found = [] if os.path.realpath(text) in files else _from_file(text)
            files.add(os.path.realpath(text))
        else:
            found = _matching(text)
        chosen |= {id(entry.claim): entry for entry in found if id(entry.claim) not in chosen}
    for name, count in Counter(entry.claim.id for entry in chosen.values()).items():
        if count > 1:
            raise UsageError(f"the id {name} is used by {count} claims")
    require_no_circle(entry.claim for entry in chosen.values())
    return list(chosen.values())


@cache
def built_in() -> tuple[Entry, ...]:
    """Every claim under verify/papers, by folder, file and line."""
    package = importlib.import_module(_PAPERS)
    names = [found.name for found in pkgutil.walk_packages(package.__path__, f"{_PAPERS}.")]
    own = ((name, vars(importlib.import_module(name)).get("__claims__", ())) for name in names)
    return tuple(Entry(claim, Origin(code=name)) for name, claims in own for claim in claims)


def locate(claim_id: str, origin: Origin) -> Claim | None:
    """The claim that a witness names, or None if it has gone. This runs the origin's code."""
    if _is_paper(origin.code):
        claims = load_paper(origin.code).claims()
    elif origin.code.startswith(_PAPERS):  # By id alone: a built-in claim may move between files.
        claims = [entry.claim for entry in built_in()]
    elif origin.builder:
        claims = getattr(load_code(origin.code).module(), origin.builder)(**origin.arguments)
    elif _is_running(origin.code):  # To run the script again would repeat its audit, and this replay.
        claims = claims_in(sys.modules["__main__"])
    else:
        claims = claims_in(load_code(origin.code).module())
    return next((claim for claim in claims if claim.id == claim_id), None)


def claims_in(module: ModuleType) -> list[Claim]:
    """Those that the module made, and those that it imported or holds in a list."""
    values = [vars(module).get("__claims__", []), *vars(module).values()]
    return list(dict.fromkeys(claim for value in values for claim in held_by(value)))


def held_by(value: Any) -> list[Claim]:
    """The claim that `value` is, or those that it lists."""
    items = value if type(value) in (list, tuple) else [value]
    return [item for item in items if isinstance(item, Claim)]


def require_no_circle(claims: Iterable[Claim]) -> None:
    try:
        TopologicalSorter({claim.id: claim.rests_on for claim in claims}).prepare()
    except CycleError as error:
        first, *others = reversed(error.args[1])
        circle = f"{first} rests on {', which rests on '.join(others)}"
        raise UsageError(f"a proof cannot go in a circle, but {circle}: mend one rests_on") from None


def _is_running(code: str) -> bool:
    script = getattr(sys.modules["__main__"], "__file__", None)
    return code == "__main__" or (script is not None and os.path.realpath(script) == os.path.realpath(code))


def _from_file(path: str) -> list[Entry]:
    code = load_paper(path) if _is_paper(path) else load_code(path)
    if not (claims := _claims_of(code)):
        mend = ": put `% hcb check ID` above each display to check" if _is_paper(path) else ""
        raise UsageError(f"{path} holds no claims{mend}")
    return [Entry(claim, Origin(code=path), code) for claim in claims]


def _is_paper(path: str) -> bool:
    return path.lower().endswith(".tex")


def _claims_of(code: Code | Paper) -> list[Claim]:
    return code.claims() if isinstance(code, Paper) else claims_in(code.module())


def _matching(pattern: str) -> list[Entry]:
    if found := [entry for entry in built_in() if fnmatch.fnmatchcase(entry.claim.id, pattern)]:
        return found
    near = get_close_matches(pattern, [entry.claim.id for entry in built_in()], n=1)
    raise UsageError(
        f"no claim matches {pattern!r}; " + (f"did you mean {near[0]}?" if near else "see hcb list")
    )


def _origin_of(claim: Claim) -> Origin:
    name = claim.module
    file = getattr(sys.modules.get(name), "__file__", None)
    return Origin(code=name if name.startswith("verify.") or file is None else file)


def _find(claim_id: str, origin: Origin, code: Code | Paper | None) -> Entry:
    claims = _claims_of(code) if code else claims_in(importlib.import_module(origin.code))
    return Entry(next(claim for claim in claims if claim.id == claim_id), origin, code)

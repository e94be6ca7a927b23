"""What goes where: an audit's claims by paper and theorem, with steps, repairs and variants apart."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePath

from verify.claims.results import Result, Results
from verify.report import graph, wording
from verify.report.wording import ROLES

GRAPH_ROWS = 40  # In one graph. They shrink, to 4 at the least, to keep all graphs near PAGE_ROWS.
PAGE_ROWS = 3000
NAMED_BREAKS = 8
NAMED_PREMISES = 20
SHORT = 8  # Claims in a report that needs no folding.
WITNESS_BYTES = 1_000_000  # What the witnesses share of the page.


@dataclass(frozen=True)
class Theorem:
    """The results that share a `source`. Only they decide its standing."""

    name: str
    results: list[Result]
    proof: graph.Graph

    @property
    def standing(self) -> str:
        verdicts = {result.verdict for result in self.results}
        holds = verdicts & {"proved", "supported"}
        if "refuted" in verdicts:
            return "refuted" if verdicts == {"refuted"} else "partly refuted"
        if "error" in verdicts:
            return "error"
        if "inconclusive" in verdicts:
            return "partly supported" if holds else "inconclusive"
        return "supported" if "supported" in holds else "proved"


@dataclass(frozen=True)
class Chapter:
    """The claims about one paper."""

    title: str
    preface: list[str]
    theorems: list[Theorem]
    others: dict[str, list[Result]]  # By role.
    notation: list[tuple[str, str]]  # What any of its claims defines, once each.

    @property
    def standings(self) -> dict[str, list[Theorem]]:
        order = (
            "refuted",
            "partly refuted",
            "error",
            "inconclusive",
            "partly supported",
            "supported",
            "proved",
        )
        groups = {name: [t for t in self.theorems if t.standing == name] for name in order}
        return {name: theorems for name, theorems in groups.items() if theorems}


class Contents:
    def __init__(self, audit: Results) -> None:
        self.claims = {result.id: result for result in audit}
        self.links = {result.id: list(dict.fromkeys(result.rests_on)) for result in audit}
        self.repairs = _grouped(audit, lambda result: result.repairs or "")
        self.is_check = bool(self.claims) and all(map(wording.is_check, audit))
        self.built_in = any(map(wording.is_built_in, audit))
        # A variant is not the source's, so its refutation breaks no proof.
        refuted = [result.id for result in audit if result.verdict == "refuted" and result.role != "variant"]
        self.breaks = graph.nearest(refuted, self.links, NAMED_BREAKS)
        self.broken = {*refuted, *(name for name, steps in self.breaks.items() if steps)}
        unproved = [result.id for result in audit if result.verdict not in ("proved", "refuted")]
        unproved += [name for names in self.links.values() for name in names if name not in self.claims]
        reached = graph.nearest(dict.fromkeys(unproved), self.links, NAMED_PREMISES + 1)
        self._premises = {result.id: reached[result.id] for result in audit if result.verdict == "proved"}
        self.premises = {name for names in self._premises.values() for name in names}
        proofs = len({(r.paper, r.source or r.id) for r in audit if r.role == "result" and r.rests_on})
        self._rows = max(4, min(GRAPH_ROWS, PAGE_ROWS // max(proofs, 1)))
        self.papers = [self._paper(title, results) for title, results in _grouped(audit, _title).items()]
        self.witness_bytes = WITNESS_BYTES // max(1, sum(result.witness is not None for result in audit))
        self.verdicts = Counter[str](result.verdict for result in audit)
        self.is_short = len(self.claims) <= SHORT
        self.slugs = self._slugs()
        self.needs_overview = not self.is_check and sum(len(paper.theorems) for paper in self.papers) > 10

    @property
    def question(self) -> str:
        results = list(self.claims.values())
        if self.is_check and (origin := results[0].origin):
            return f"Does {origin.arguments['learner']} conform to {origin.arguments['reference']}?"
        if all(result.learner for result in results):
            return "Which guarantees hold?"
        return "Which theorems hold?" if any(result.paper for result in results) else "Which claims hold?"

    @property
    def terms(self) -> dict[str, str]:
        """The words besides the verdicts that this report must explain."""
        if self.is_check:
            return {"control": wording.TERMS["control"]}
        has_proofs = any("links" in r.evidence or r.verdict == "proved" for r in self.claims.values())
        standings = wording.STANDINGS if self.needs_overview else {}
        return standings | wording.TERMS | (wording.PROOF_TERMS if has_proofs else {})

    def premises_of(self, result: Result) -> tuple[list[str], bool]:
        """What a proved claim rests on that is neither proved nor refuted, and whether there is more."""
        names = self._premises.get(result.id, [])
        return names[:NAMED_PREMISES], len(names) > NAMED_PREMISES

    def qualified(self, paper: Chapter) -> dict[str, list[Theorem]]:
        """The theorems whose standing does not say all: they have a repair, a repaired step, or premises."""
        holds = {"proved", "supported"}
        mended = {name for name, repairs in self.repairs.items() if holds & {r.verdict for r in repairs}}
        groups: dict[str, list[Theorem]] = {wording.REPAIRED: [], wording.STEP_REPAIRED: []}
        proved = paper.standings.get("proved", [])
        groups[wording.FROM_PREMISES] = [t for t in proved if any(self._premises[r.id] for r in t.results)]
        for theorem in paper.theorems:
            fallen = [result.id for result in theorem.results if result.verdict not in holds]
            if mended.intersection(fallen):
                groups[wording.REPAIRED].append(theorem)
            elif mended.intersection(step for name in fallen for step in self.breaks[name]):
                groups[wording.STEP_REPAIRED].append(theorem)
        return {words: theorems for words, theorems in groups.items() if theorems}

    def _paper(self, title: str, results: list[Result]) -> Chapter:
        roles = _grouped(results, lambda result: result.role if result.role in ROLES else "result")
        sources = _grouped(roles.get("result", []), lambda result: result.source or result.id)
        names = list(sources)
        if all(re.match(r"Theorem \d", name) for name in names):
            names.sort(key=lambda name: [int(n) for n in re.findall(r"\d{1,9}", name)])
        theorems = [self._theorem(name, sources[name]) for name in names]
        others = {role: roles[role] for role in ROLES if role in roles}
        return Chapter(title, wording.preface(results), theorems, others, wording.notation(results))

    def _theorem(self, name: str, results: list[Result]) -> Theorem:
        # A part with no steps of its own is drawn too, or the graph could hide that it is refuted.
        roots = [result.id for result in results] if any(result.rests_on for result in results) else []
        return Theorem(name, results, graph.lay_out(roots, self.links, self._rows))

    def _slugs(self) -> dict[str, str]:
        """The anchors that repository viewers give audit.md's headings: no dots, and a count if taken."""
        slugs, taken = {}, Counter[str]()
        for paper in self.papers:
            for results in [*(theorem.results for theorem in paper.theorems), *paper.others.values()]:
                for result in results:
                    slug = re.sub(r"[^\w-]", "", f"{result.id}-{result.verdict}")
                    slugs[result.id] = f"{slug}-{taken[slug]}" if taken[slug] else slug
                    taken[slug] += 1
        return slugs


def _title(result: Result) -> str:
    if wording.is_check(result):
        return "Checks"
    if result.learner:  # What a user's learner breaks says nothing about the paper.
        return f"Guarantees of {result.guarantee_of or 'an algorithm'}, tested on {result.learner}"
    return result.paper or (f"Claims in {PurePath(result.origin.code).name}" if result.origin else "Claims")


def _grouped(results: Iterable[Result], key: Callable[[Result], str]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return groups

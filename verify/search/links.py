"""Judge a chain by a search of its own for each link, in any kind of claim that samples."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeVar

from verify.claims import chains
from verify.claims.assumptions import Discard, Undecided
from verify.claims.comparison import Comparison, Numeric
from verify.claims.links import Link, about_ends, naming, weakest
from verify.claims.results import Outcome, Witness
from verify.search.trial import Chained, Trial

T = TypeVar("T")
Searching = Callable[[Trial, Witness | None], Outcome]
Replaying = Callable[[Trial, Witness], Witness | str]
_LINK = "Link"  # The key of a witness's details that says which link it refutes, counting from 1.


def with_links(search: Searching, replay: Replaying, jointly: bool = False) -> tuple[Searching, Replaying]:
    """A kind's search and replay, for chains too. With `jointly`, links are also tried all together."""
    return partial(_search, search, jointly), partial(_replay, replay, jointly)


def naming_part(found: Numeric) -> str:
    """The sentence that opens the reason, if what failed is one of a plain list."""
    return f"Comparison {found.failing[0] + 1} of {found.parts} fails. " if found.failing else ""


class _Links:
    """The links that a claim has shown so far. A chain may be longer on one instance than on another."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self.relations: list[str] = []
        self.implied: dict[int, str] = {}  # For each link of a chain, the relation between that chain's ends.

    def __iter__(self) -> Iterator[int]:
        place = 0
        while place < max(1, len(self.relations)):
            yield place
            place += 1

    def alone(self, place: int) -> Trial:
        """The shares of alpha add up to a half, however many links there are."""
        return self._trial.focused(partial(self._link, place), 1 / ((place + 2) * (place + 3)))

    def together(self) -> Trial:
        return self._trial.focused(chains.links_in, 1 / 2)

    def ends(self, place: int) -> Trial:
        def focus(comparisons: list[Comparison]) -> list[Comparison]:
            (link,) = self._link(place, comparisons)
            chain = chains.chain_of(place, comparisons)
            return [link if chain is None else chain.ends]

        return self._trial.focused(focus)

    def ask(self, trial: Trial, work: Callable[[Trial], T]) -> T:
        try:
            return work(trial)
        finally:
            self._trial.current = trial.current

    def _link(self, place: int, comparisons: list[Comparison]) -> list[Comparison]:
        links = chains.links_in(comparisons)
        for new in range(len(self.relations), len(links)):
            self.relations.append(getattr(links[new], "relation", "O"))
            if (chain := chains.chain_of(new, comparisons)) is not None:
                self.implied[new] = getattr(chain.ends, "relation", "O")
        if place >= len(links):
            raise Discard
        return [links[place]]


def _search(search: Searching, jointly: bool, trial: Trial, stored: Witness | None) -> Outcome:
    try:
        return search(trial, stored)
    except Chained:
        links = _Links(trial)

    def judged(focused: Trial) -> Outcome:
        try:
            return links.ask(focused, lambda own: search(own, stored))
        except Undecided as undecided:
            return Outcome("inconclusive", str(undecided))

    outcomes: list[Outcome] = []
    for place in links:
        outcomes.append(_numbered(judged(links.alone(place)), place))
        if trial.is_control and outcomes[-1].verdict == "refuted":
            return outcomes[-1]
    verdicts = [_as_link(*pair) for pair in zip(outcomes, links.relations, strict=False)]
    if not verdicts:
        return outcomes[0]
    place = weakest(verdicts)
    outcome = outcomes[place]
    evidence = outcome.evidence | {"links": verdicts}

    if outcome.verdict == "refuted":
        reason = f"{naming(place, verdicts, place in links.implied)} {outcome.reason}"
        if place in links.implied:
            evidence["ends"] = ends = _as_link(judged(links.ends(place)), links.implied[place])
            reason += f" {about_ends(ends)}"
        return replace(outcome, reason=reason, evidence=evidence)
    if jointly and (joint := judged(links.together())).verdict == "refuted":
        reason = f"No link was shown to fail too often by itself, but together they do. {joint.reason}"
        return replace(joint, reason=reason, evidence=joint.evidence | {"links": verdicts})
    if outcome.verdict == "inconclusive":
        reason = f"Link {place + 1} of {len(verdicts)} is the first that is undecided. {outcome.reason}"
        return replace(outcome, reason=reason, evidence=evidence)
    tightest = max(range(len(outcomes)), key=lambda place: outcomes[place].tightness or 0)
    outcome = outcomes[tightest]
    reason = f"All {len(verdicts)} links are supported. The tightest is link {tightest + 1}. {outcome.reason}"
    return replace(outcome, reason=reason, evidence=outcome.evidence | {"links": verdicts})


def _replay(replay: Replaying, jointly: bool, trial: Trial, witness: Witness) -> Witness | str:
    try:
        return replay(trial, witness)
    except Chained:
        links = _Links(trial)

    def replayed(place: int) -> Witness | str:
        try:
            found = links.ask(links.alone(place), lambda own: replay(own, witness))
        except Discard:
            return "its instance does not meet the claim's assumptions"
        return found if isinstance(found, str) else _with_number(found, place)

    number = witness.details.get(_LINK)
    if jointly and number is None:
        return links.ask(links.together(), lambda own: replay(own, witness))
    first = number - 1 if type(number) is int and number > 0 else 0
    found = replayed(first)
    if isinstance(found, str):  # A link may have been put in before it, or taken out.
        others = (replayed(place) for place in links if place != first)
        return next((other for other in others if not isinstance(other, str)), found)
    return found


def _as_link(outcome: Outcome, relation: str) -> Link:
    verdict = "inconclusive" if outcome.verdict == "error" else outcome.verdict
    return Link(verdict=verdict, relation=relation, reason=outcome.reason)


def _numbered(outcome: Outcome, place: int) -> Outcome:
    return replace(outcome, witness=_with_number(outcome.witness, place)) if outcome.witness else outcome


def _with_number(witness: Witness, place: int) -> Witness:
    return witness.model_copy(update={"details": {_LINK: place + 1} | witness.details})

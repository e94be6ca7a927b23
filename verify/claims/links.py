"""What a result says of each link of a chain."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

LinkVerdict = Literal["proved", "supported", "refuted", "inconclusive"]
_WEAKEST_FIRST: tuple[LinkVerdict, ...] = ("refuted", "inconclusive", "supported", "proved")


class Link(TypedDict):
    """The verdict on one comparison of a claim, as `evidence["links"]` and `evidence["ends"]` hold it."""

    verdict: LinkVerdict
    relation: str
    reason: NotRequired[str]
    left: NotRequired[str]  # The sides as plain text, and then the whole link as it was decided, in LaTeX.
    right: NotRequired[str]
    latex: NotRequired[str]
    place: NotRequired[str]  # As file:line.
    written: NotRequired[str]  # Its LaTeX as a paper has it.
    checked_by: NotRequired[str]
    stuck_on: NotRequired[str]


def weakest(links: Sequence[Link]) -> int:
    """The place of the first link that has the weakest verdict."""
    ranks = [_WEAKEST_FIRST.index(link["verdict"]) for link in links]
    return ranks.index(min(ranks))


def naming(place: int, links: Sequence[Link], in_chain: bool) -> str:
    """The sentence that opens the reason: which link is the first to be false, or to be left open."""
    link = links[place]
    where = f", at {link['place']}," if "place" in link else ""
    state = "false" if link["verdict"] == "refuted" else "not proved"
    noun = "Link" if in_chain else "Comparison"
    return f"{noun} {place + 1} of {len(links)}{where} is the first that is {state}."


def about_ends(ends: Link) -> str:
    """What tells a slip from a false theorem."""
    return {
        "proved": "The two ends still compare, which is proved, so it is a slip.",
        "supported": "The two ends still compare as far as the search went, so it may be only a slip.",
        "refuted": "The two ends do not compare either, so the conclusion is false too.",
        "inconclusive": "Whether the two ends still compare is undecided.",
    }[ends["verdict"]]

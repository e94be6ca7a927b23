"""What a claim's code states, and the verdict on each of its links."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from verify.claims.results import Result
from verify.report.prose import Formula, Monospace, Prose

_SIGNS = {"<=": "≤", ">=": "≥", "==": "="}


@dataclass(frozen=True)
class Link:
    name: str  # Empty if the claim has no other.
    verdict: str
    formula: str
    place: str
    written: str  # As its paper has it. That may use the paper's macros, so it is never typeset.
    remark: str
    is_first_false: bool


@dataclass(frozen=True)
class Statement:
    is_decided: bool  # A claim that samples numbers has links, but no formulas.
    scope: dict[str, list[Formula]]  # The ranges, hypotheses and conditions, by the words that lead to them.
    links: list[Link]
    ends: Link | None


def of(result: Result) -> Statement | None:
    evidence = result.evidence
    decided, records = evidence.get("decided") or {}, evidence.get("links") or []
    if not records:
        return None
    scope = {
        "For all": [_formula(shown) for shown in decided.get("ranges", [])],
        "Given": [_formula(shown) for shown in decided.get("hypotheses", [])],
        "Assumed, so that each side is defined": [Formula(text) for text in evidence.get("conditions") or []],
    }
    comparisons = decided.get("comparisons") or [{}] * len(records)
    first_false = next((record for record in records if record["verdict"] == "refuted"), None)
    links = [
        _link(result, f"Link {number}" * (len(records) > 1), shown | record, record is first_false)
        for number, (shown, record) in enumerate(zip(comparisons, records, strict=False), 1)
    ]
    ends = _link(result, "The two ends", evidence["ends"], False) if evidence.get("ends") else None
    return Statement(bool(decided), {words: parts for words, parts in scope.items() if parts}, links, ends)


def _formula(shown: Mapping[str, str]) -> Formula:
    return Formula(shown["text"], shown["latex"])


def _link(result: Result, name: str, record: Mapping[str, Any], is_first_false: bool) -> Link:
    relation, reason = record["relation"], record.get("reason", "")
    formula = f"left {_SIGNS.get(relation, relation)} right"
    if "latex" in record:
        right = f"= O({record['right']})" if relation == "O" else f"{relation} {record['right']}"
        formula = Formula(record.get("text") or f"{record['left']} {right}", record["latex"])
    is_told_elsewhere = record["verdict"] == "proved" or reason in result.reason
    return Link(
        name=name,
        verdict=record["verdict"],
        formula=formula,
        place=record.get("place", ""),
        written=Monospace(record.get("written", "")),
        remark="" if is_told_elsewhere else Prose(reason),
        is_first_false=is_first_false and bool(name),
    )


def derived_bound(result: Result) -> Prose | None:
    """The first false link, with the constant that mends it."""
    constant, records = result.evidence.get("serving_constant"), result.evidence.get("links") or []
    link = next((record for record in records if record["verdict"] == "refuted"), None)
    if not (constant and link):
        return None
    factor = constant if constant.replace(".", "").isdigit() else f"({constant})"
    return Prose(
        f"With a constant, it is proved: `{link['left']} {link['relation']} {factor}*({link['right']})`."
    )

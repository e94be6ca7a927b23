"""What a claim's entry says under each of its labels, in the HTML and the Markdown alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from verify.claims.results import Result, Results
from verify.report import kinds, statements, steps, witness, wording
from verify.report.prose import Monospace, Prose
from verify.report.tables import BRIEF, Section, Table, section
from verify.report.wording import count, number, own

_COUNTS = {
    "instances": ("instance", "searched"),
    "samples": ("draw", "made"),
    "steered": ("draw", "steered toward failure"),
}
_LEFT_OUT = {
    "discarded": ("instance", "outside the assumptions"),
    "discarded_draws": ("draw", "outside the assumptions"),
    "vacuous": ("instance", "with a vacuous bound"),
    "beyond_budget": ("instance", "beyond the budget"),
    "rounding": ("instance", "where the sides differed only by rounding"),
}


@dataclass(frozen=True)
class Fact:
    label: str
    sentences: list[str]  # Apart, since only some of them are Prose.
    argument: steps.Argument | None = None
    numbers: Section | None = None


def before_witness(result: Result) -> list[Fact]:
    hypotheses = [] if "decided" in result.evidence else result.evidence.get("hypotheses") or []
    return _filled(
        Fact("Finding", [wording.finding(result)]),
        Fact("Note", [own(result, result.note)]),
        Fact("Reading", [own(result, result.reading)]),
        Fact("Hypotheses", [_formulas(hypotheses)]),
    )


def after_witness(result: Result, audit: Results, proof_letters: int) -> list[Fact]:
    evidence = result.evidence
    regime, goal = _unless_said(result, "regime"), _unless_said(result, "stuck_on")
    return _filled(
        _strongest(result),
        Fact("Starts to fail", [Prose(edge.get("text", "")) for edge in evidence.get("boundaries") or []]),
        Fact("Would hold", [Prose(f"The stated order holds where `{regime}`.")] if regime else []),
        Fact("Derived bound", [statements.derived_bound(result) or ""]),
        Fact("Stuck on", [Prose(f"The prover could not show {goal.removesuffix('.')}.")] if goal else []),
        _proof(result, proof_letters),
        _worst_case(result),
        Fact("Evidence", list(_branches(result) if wording.is_check(result) else _effort(result, audit))),
        Fact("Randomised", list(_randomised(result))),
        _ranges(result),
        _covered(result),
        Fact("Left out", [_left_out(result)]),
        Fact("Control", control(result)),
    )


def control(result: Result) -> list[str]:
    """Empty where the verdict calls for no control."""
    if result.control is None:
        lacks = "No control: nothing shows that this search would catch a false claim."
        return [lacks] * wording.lacks_control(result)
    twin = own(result, result.control_statement) or _changes(result)
    if result.control != "refuted":
        return [twin, "This false twin survived the same search."]
    if exponent := result.evidence.get("control_exponent"):
        return [
            twin,
            f"This false twin is on the other side of the limit, with exponent {_interval(exponent)}.",
        ]
    refuted, found = "This false twin was refuted by the same search", result.control_witness
    if found and kinds.of(result).is_symbolic and (point := found.details.get("At")):
        return [twin, Prose(f"{refuted}, at `{str(point).strip('`')}`.")]
    values = witness.in_a_line(found) if found else ""
    return [twin, f"{refuted}, at {values}." if values else f"{refuted}."]


def _changes(result: Result) -> str:
    """Some stored audits hold the text of a control's changes, and not the changes themselves."""
    phrases = [_change(name, value) for name, value in result.control_overrides.items()]
    changes = " and ".join(phrases) or result.control_change
    return f"The same claim with {changes}." if changes else ""


def _change(name: str, value: str | None) -> str:
    if value is None:
        return f"{name} drawn from other values"
    return f"{value} as the learner" if name == "make" else f"{name} set to {value}"


def _filled(*facts: Fact) -> list[Fact]:
    return [fact for fact in facts if any(fact.sentences) or fact.argument or fact.numbers]


def _formulas(texts: list[str]) -> Prose:
    return Prose(", ".join(f"`{text}`" for text in texts))


def _interval(exponent: list[Any]) -> str:
    low, middle, high = (number(value, ".2f") for value in exponent)
    return f"{middle} ({low} to {high})"


def _strongest(result: Result) -> Fact:
    if not (found := result.evidence.get("strongest")):
        return Fact("Strongest", [])
    sides = f"left = {number(found.get('left'))} and right = {number(found.get('right'))}"
    numbers = section(found.get("instance") or {}, BRIEF)
    return Fact("Strongest", [f"The strongest counterexample found has {sides}."], numbers=numbers)


def _proof(result: Result, letters: int) -> Fact:
    sentences: list[str] = []
    if prover := _unless_said(result, "prover"):
        sentences.append(Prose(f"By {prover}."))
    if (names := result.evidence.get("constant_depends_on")) is not None and "constant" not in result.reason:
        sentences.append(Prose(f"The constant may depend on {_formulas(names) or 'no symbol'}."))
    sentences.append(wording.CHECKERS.get(result.evidence.get("checked_by", ""), ""))
    argument = steps.of(result, letters)
    label = (
        "Proof"
        if result.verdict == "proved"
        else "Proved links"
        if "outline" in result.evidence
        else "Argument"
    )
    return Fact(label, sentences, argument if argument.parts or argument.abridged else None)


def _unless_said(result: Result, key: str) -> str:
    """A text of the evidence, unless the reason has given it already."""
    text = str(result.evidence.get(key) or "")
    return "" if text in result.reason else text


def _worst_case(result: Result) -> Fact:
    """A witness has these means among its details."""
    worst = {} if result.witness else result.evidence.get("worst_case") or {}
    rows = [
        list(map(number, row)) for row in zip(worst.get("sizes", []), worst.get("means", []), strict=False)
    ]
    table = Table("", ["size", "mean on the worst instance"], rows)
    return Fact("Worst case", [], numbers=Section(tables=[table]) if rows else None)


def _effort(result: Result, audit: Results) -> Iterator[str]:
    """The kind of test, what it spent, and how sharp it was."""
    kind = kinds.of(result)
    yield kind.claimed
    yield _counted(result, _COUNTS)
    if kind.is_statistical:
        yield f"Alpha {audit.alpha:g}."
    if result.tightness is not None:
        yield f"Tightness {result.tightness:.3g}."


def _branches(result: Result) -> Iterator[str]:
    branches = result.evidence.get("branches", {})
    if met := [f"{name} ({n:,})" for name, n in branches.items() if n]:
        yield f"Branches exercised: {', '.join(met)}."
    if missed := [name for name, n in branches.items() if not n]:
        yield f"Never exercised: {', '.join(missed)}."


def _randomised(result: Result) -> Iterator[str]:
    test = result.evidence.get("randomised") or {}
    if test.get("test"):
        yield Prose(f"The test: {test['test'].removesuffix('.')}.")
    if isinstance(rounds := test.get("rounds"), int):
        yield f"It judged {count(rounds, 'round')}."
    if (alpha := test.get("alpha")) and test.get("log_wealth") is not None:
        yield Prose(
            f"The logarithm of its wealth reached {number(test['log_wealth'], '.3g')}. It refutes at "
            f"`log(1/alpha)`, which a right learner reaches with probability `alpha = {alpha:.3g}` at most."
        )
    if (found := test.get("departure") or test.get("detectable") or "") not in result.reason:
        yield Prose(found)


def _ranges(result: Result) -> Fact:
    """A check counts its runs and branches instead."""
    ranges = {} if wording.is_check(result) else result.evidence.get("ranges") or {}
    # A search stops at its first counterexample, so what it had met by then says little.
    columns = ["declared"] if result.verdict == "refuted" else ["declared", "searched"]
    rows = [[name, *(_range(str(known.get(key, ""))) for key in columns)] for name, known in ranges.items()]
    table = Table("", ["argument", *columns], rows, is_words=True)
    return Fact("Ranges", [], numbers=Section(tables=[table]) if rows else None)


def _covered(result: Result) -> Fact:
    """Where a symbolic claim that is only supported was evaluated."""
    if not (covered := result.evidence.get("covered")):
        return Fact("Searched", [])
    spans = covered["sizes"] | covered["ranges"]
    rows = [[Prose(f"`{name}`"), number(low), number(high)] for name, (low, high) in spans.items()]
    table = Table("", ["symbol", "least", "greatest"], rows, is_words=True)
    sentences = [f"{count(covered['points'], 'point')} met the hypotheses.", Prose(covered["control"])]
    return Fact("Searched", sentences, numbers=Section(tables=[table]) if rows else None)


def _range(text: str) -> str:
    """A strategy that the search has no words for is given as its code."""
    return Monospace(text) if re.search(r"\w\(", text) else text


def _left_out(result: Result) -> str:
    is_whole = result.evidence.get("discarded") == 0 and not result.witness and not wording.is_check(result)
    return _counted(result, _LEFT_OUT) or "No instance was discarded." * is_whole


def _counted(result: Result, words: dict[str, tuple[str, str]]) -> str:
    counts = [(result.evidence.get(key), *phrase) for key, phrase in words.items()]
    phrases = [f"{count(n, noun)} {what}" for n, noun, what in counts if n and isinstance(n, int)]
    return f"{', '.join(phrases)}." if phrases else ""

"""The sentences that the HTML and the Markdown share."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from verify.claims.encoding import untag
from verify.claims.results import Result, Results
from verify.report.prose import Monospace, Prose

VERDICTS = {
    "proved": "A proof covers all values that meet the hypotheses.",
    "supported": "A search that could have found a counterexample found none. Supported is not proved.",
    "refuted": "A saved counterexample, the witness, meets the assumptions as they were read.",
    "inconclusive": "The test could not decide, for the reason given. This is no evidence against the claim.",
    "error": "The claim's own code failed. This is no evidence about the claim.",
}
TERMS = {
    "control": "A false twin of the claim, as with half the radius. The same search should refute it.",
    "tightness": "How close the left side came to the right, from 0 to 1.",
    "alpha": "The most that the chance of wrongly refuting a true statistical claim can be.",
}
STANDINGS = {  # Of a theorem whose parts have different verdicts.
    "partly refuted": "The theorem has several parts. Some are refuted, and some are not.",
    "partly supported": "The theorem has several parts. Some hold, and the others are inconclusive.",
}
PROOF_TERMS = {
    "link": "One comparison of a claim that makes several, such as one line of a displayed proof.",
    "premise": "A claim that a proof uses but that is not itself proved here. The proof is as sure as it is.",
}
CHECKERS = {
    "kernel": "Checked by the kernel, a small program that repeats every step in exact arithmetic.",
    "kernel and z3": "Checked by the kernel, a small program that repeats every step in exact arithmetic, "
    "except for some polynomial inequalities, on which it trusts the solver z3.",
    "rules": "Derived by rules that trust sympy's algebra. There is no certificate for the kernel to check.",
}
ROLES = {
    "step": {
        "noun": "proof step",
        "one": "A step of a proof. The result that rests on it has a verdict of its own.",
        "meaning": "A refuted step leaves a gap in a proof. The result that rests on it may still be true.",
    },
    "repair": {
        "noun": "repair",
        "one": "An amended statement, which is not the source's.",
        "meaning": "Amended statements, put forward here. They are not the source's.",
    },
    "variant": {
        "noun": "variant",
        "one": "A variant that the source does not claim. Its verdict does not count against the source.",
        "meaning": "Statements that the source does not make. No verdict here counts against it.",
    },
}
REPAIRED = "A repaired statement is supported for"
FROM_PREMISES = "Premises that are not proved are used in the proof of"
STEP_REPAIRED = "A broken step is repaired in"
CONFORMANCE = (
    "A check follows the learner's own history with the reference algorithm, and judges every decision. "
    "A learner can differ from its reference and still keep that algorithm's guarantees."
)
FAIRNESS = (
    "The readings, constants and repairs of the built-in claims are ours and model-derived. They are not "
    "peer reviewed, and a verdict is about a statement as we read it."
)


def is_built_in(result: Result) -> bool:
    return result.origin is not None and result.origin.code.startswith("verify.papers.")


def is_check(result: Result) -> bool:
    return result.origin is not None and {"learner", "reference"} <= result.origin.arguments.keys()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def number(encoded: Any, digits: str = ",.6g") -> str:
    value = untag(encoded)
    if isinstance(value, float):
        return format(value, digits)
    return f"{value:,}" if isinstance(value, int) else str(value)


def tally(results: Iterable[Result]) -> str:
    counts = Counter[str](result.verdict for result in results)
    return ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in VERDICTS if counts[verdict])


def conditions(audit: Results) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in audit.versions.items())
    return (
        f"{count(len(audit), 'claim')}: {tally(audit)}. Seed {audit.seed}, {audit.profile} profile, "
        f"alpha {audit.alpha:g}. Versions: {versions}."
    )


def check_answer(audit: Results) -> tuple[str, str]:
    """A check's overall verdict, and that verdict in a sentence."""
    verdicts = [result.verdict for result in audit]
    for verdict, answer, what in (
        ("refuted", "It does not:", "found a fault"),
        ("error", "There is no answer:", "could not run"),
        ("inconclusive", "No fault was found, but", "could not decide"),
    ):
        if verdict in verdicts:
            return verdict, f"{answer} {verdicts.count(verdict)} of {count(len(audit), 'check')} {what}."
    return "supported", f"No fault was found in {count(len(audit), 'check')}. That is evidence, not proof."


def own(result: Result, text: str) -> str:
    """A claim's own words. Only those of a built-in claim have formulas: a user's stay as they were typed."""
    return Prose(text) if is_built_in(result) else text


def statement(result: Result) -> str:
    """That of a claim in a .tex file is its display's source."""
    is_latex = result.origin is not None and result.origin.code.lower().endswith(".tex")
    return Monospace(result.statement) if is_latex and result.statement else own(result, result.statement)


def brief(result: Result, text: str, limit: int) -> str:
    """As `own`, but a user's words are cut at the limit."""
    return own(result, text) if is_built_in(result) or len(text) <= limit else f"{text[:limit]}…"


def notation(results: Iterable[Result]) -> list[tuple[str, str]]:
    """What any of the claims defines, once each."""
    entries = ((symbol, own(r, meaning)) for r in results for symbol, meaning in r.notation.items())
    return list(dict.fromkeys(entries))


def preface(results: Sequence[Result]) -> list[str]:
    """What must be said of a paper before any verdict on it."""
    readings = [own(r, r.paper_reading) for r in results if r.paper_reading and not r.learner]
    unmarked = max(result.evidence.get("unmarked_displays") or 0 for result in results)
    state = "is not marked, and was" if unmarked == 1 else "are not marked, and were"
    return [
        *dict.fromkeys(readings),
        *[f"{count(unmarked, 'display')} {state} not checked."] * bool(unmarked),
    ]


def formula_caption(result: Result) -> str:
    """A claim's `formula` is free LaTeX, which must not pass for what was proved."""
    return "The formula that came with the claim, which was not itself checked" * (result.kind == "symbolic")


def reason(result: Result) -> str:
    """That of an error may quote what the user's code said, so it is left as it is."""
    if result.verdict == "error":
        return result.reason
    return of_a_check(result.reason) if is_check(result) else Prose(result.reason)


def of_a_check(text: str) -> str:
    """A check's words have formulas, unless they quote what the learner raised."""
    return text if " raised " in text else Prose(text)


def finding(result: Result) -> str:
    """The reason for the verdict, unless it is one sentence, which the witness's statistics repeat."""
    is_repeated = result.witness and result.witness.statistics and ". " not in result.reason
    return "" if is_repeated and result.verdict == "refuted" else reason(result)


def lacks_control(result: Result) -> bool:
    has_its_own = is_check(result) or "covered" in result.evidence
    return result.control is None and result.verdict == "supported" and not has_its_own


def remarks(result: Result) -> list[str]:
    """What the summary adds to a statement: why it does not hold, or how much that matters."""
    if result.verdict in ("proved", "supported"):
        return ["No control."] * lacks_control(result)
    if result.verdict != "refuted":
        return [reason(result)]
    note = own(result, result.note)
    return [note] if is_built_in(result) and note and not result.learner else [reason(result), note]


def command(result: Result, audit: Results) -> str:
    """What repeats the result, from the folder in which the audit ran."""
    origin, common = result.origin, ["--seed", str(audit.seed), "--profile", audit.profile]
    if origin and is_check(result):
        given = origin.arguments
        settings = [word for k, v in (given.get("settings") or {}).items() for word in ("--set", f"{k}={v}")]
        words = ["check", _operand(given["learner"]), "--as", _operand(given["reference"]), *settings]
        alpha = ["--alpha", repr(audit.alpha)] if "randomised" in result.evidence else []
        return shlex.join(["hcb", *words, *common, *alpha])
    selector = origin.code if origin and not is_built_in(result) else result.id
    learner = ["--learner", f"{result.guarantee_of}={result.learner}"] if result.learner else []
    return shlex.join(["hcb", "audit", _operand(selector), *common, "--alpha", repr(audit.alpha), *learner])


def replay(file: str) -> str:
    return shlex.join(["hcb", "replay", _operand(file)])


def _operand(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path

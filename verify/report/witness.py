"""A witness as sentences and tables."""

import json
from collections.abc import Callable
from typing import Any

from verify.claims.encoding import untag
from verify.claims.results import Result, Witness
from verify.report import kinds, wording
from verify.report.prose import Prose
from verify.report.tables import BRIEF, FULL, LEAST, Section, section
from verify.report.wording import count

IN_A_LINE = 8, 100  # The most arguments, and the most letters for each.
_SIGNS = {"<=": ("≤", ">"), ">=": ("≥", "<"), "==": ("=", "≠")}  # What a claim needs, and its opposite.
_BARE_FORMULAS = ("f", "g", "Path", "At", "It would hold where")  # Details that have no backticks.
_PREMISE = "The author's premise"
_ON_TRUST = (
    "Each of these comparisons is proved. Whoever wrote this claim's code holds that together they make `f` "
    "a lower bound on the measured quantity. That one step, the author's premise, is not checked."
)


def title(result: Result) -> str:
    """A growth rate is never refuted, but may come with the instance that speaks most against it."""
    return "Witness" if result.verdict == "refuted" else "Worst instance"


def failure(result: Result) -> list[str]:
    """How the witness breaks the claim. A check's two sides only count faults, so its reason says it."""
    if result.witness is None or wording.is_check(result):
        return []
    if result.verdict != "refuted":
        return [
            "This instance speaks most against the claim, but does not refute it.",
            inequality(result.witness),
        ]
    return [_statistics(result, result.witness), inequality(result.witness)]


def inequality(witness: Witness) -> str:
    left, right = float(untag(witness.left)), float(untag(witness.right))
    digits = next((n for n in range(6, 18) if f"{left:.{n}g}" != f"{right:.{n}g}"), 6)
    a, b = f"{left:.{digits}g}", f"{right:.{digits}g}"
    if witness.relation == "O":
        # Without a table of values, the sides hold only their orders.
        values = f" Far along the path, `|f| = {a}` and `g = {b}`." * ("As t grows" in witness.details)
        return Prose(f"The claim needs `|f| <= C g` for one constant `C`, but no constant serves.{values}")
    where = f" at index {witness.index} (counting from 0)" if witness.index else ""
    if witness.statistics:
        return f"One of those draws has left = {a} and right = {b}{where}."
    if witness.relation not in _SIGNS or a == b:  # An exact witness may be closer than floats can show.
        return f"The left side is {a} and the right {b}{where}."
    needs, has = _SIGNS[witness.relation]
    return f"The claim needs left {needs} right, but {a} {has} {b}{where}."


def _statistics(result: Result, witness: Witness) -> str:
    """Why chance does not explain a statistical witness. Empty for any other."""
    if (test := witness.statistics) is None:
        return ""
    draws = count(test.samples, "fresh draw")
    if test.test.startswith("multilevel splitting"):  # Its draws fail far more often than fresh ones would.
        steered = count(test.samples, "steered draw")
        found, needs = f"From {steered}, its failure rate is estimated at {test.mean:.2g}", "allows"
    elif kinds.of(result).counts_failures:
        found, needs = f"It failed in {test.failures:,} of {draws}, a rate of {test.mean:.6g}", "allows"
    else:
        found = f"Over {draws}, the left side has a mean of {test.mean:.6g}"
        needs = {">=": "needs at least", "==": "needs"}.get(witness.relation, "allows")
    return (
        f"{found}, where the claim {needs} {test.bound:.6g}. If the claim were true, this test ({test.test}, "
        f"seed {test.seed}) would refute it with probability {test.alpha:.3g} at most."
    )


def numbers(result: Result, size: int | None = None) -> tuple[Section, Section]:
    """The instance and the details, as fully as fits in `size` bytes.

    The instance has every digit, since the failure may depend on the last.
    """
    assert result.witness is not None
    witness, is_symbolic = result.witness, kinds.of(result).is_symbolic
    mark: Callable[[str], str] = Prose if is_symbolic or wording.is_built_in(result) else str
    if wording.is_check(result):
        mark = wording.of_a_check
    details = {
        name: _marked(name, value) if is_symbolic else value for name, value in witness.details.items()
    }
    if is_symbolic and details.pop(_PREMISE, None):
        details["Taken on trust"] = _ON_TRUST
    failing = witness.index[0] if witness.index else None
    for first, second in (FULL, FULL), (FULL, BRIEF), (BRIEF, BRIEF), (LEAST, LEAST):
        both = section(witness.instance, first), section(details, second, ".6g", failing, mark)
        if size is None or sum(map(len, both)) <= size:
            break
    return both


def in_a_line(witness: Witness) -> str:
    """The instance, or as many of its arguments as fit."""
    values = [f"{name} = {json.dumps(value)}" for name, value in untag(witness.instance).items()]
    most, letters = IN_A_LINE
    shown = [value for value in values if len(value) <= letters and "{" not in value][:most]
    return ", ".join(shown) + " among other arguments" * (0 < len(shown) < len(values))


def _marked(name: str, value: Any) -> Any:
    return f"`{value}`" if name in _BARE_FORMULAS and isinstance(value, str) and "`" not in value else value

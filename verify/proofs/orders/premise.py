"""What lets f stand for a measured quantity: runs that reach it, and a proof that it is a lower bound."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import sympy as sp

from verify.claims.assumptions import Undecided
from verify.claims.comparison import Comparison, Numeric, Symbolic
from verify.proofs.orders.statement import BigO
from verify.proving import algebra
from verify.proving.points import allows
from verify.proving.proof import Proof

RUNS, BECAUSE = "Runs that confirm f", "Why f is a lower bound at every size"
_PREMISE = (
    "The engine has proved each of these comparisons. That they make f a lower bound on the measured "
    "quantity is the author's premise, which the engine does not check."
)


def own_hypotheses(claim: BigO) -> tuple[Any, ...]:
    """A symbol that only `because` holds, such as a round t >= T / 2, may have to grow with the others.

    It is put at its lower limit, so that a path which meets the result leaves it a value.
    """
    hypotheses = [part for whole in claim.hypotheses for part in sp.And.make_args(whole)]
    held = {
        symbol
        for reason in claim.because or ()
        if isinstance(reason, Symbolic)
        for symbol in _symbols(reason)
    }
    for helper in sorted(held - _symbols(claim) - set(claim.growing), key=str):
        for limit in hypotheses:
            if (
                getattr(limit, "gts", None) == helper
                and limit.lts.has(*claim.growing)
                and not limit.lts.has(helper)
            ):
                least = limit.lts + int(limit.rel_op in ("<", ">"))
                if allows(helper, value := sp.ceiling(least) if helper.is_integer else least):
                    hypotheses = [hypothesis.xreplace({helper: value}) for hypothesis in hypotheses]
                    break
    return tuple(hypotheses)


def confirmed_runs(claim: BigO) -> dict[str, Any]:
    """A table for the witness. Raises Undecided unless every run reaches f."""
    if claim.runs is None:
        return {}
    places = [", ".join(f"{x} = {float(value):g}" for x, value in values.items()) for values, _ in claim.runs]
    forms = [claim.left.subs(values) for values, _ in claim.runs]
    if missing := {str(symbol) for form in forms for symbol in form.free_symbols}:
        raise ValueError(f"each of the runs needs a value for {', '.join(sorted(missing))}")
    forms, measured = [float(form) for form in forms], [float(value) for _, value in claim.runs]
    if not measured or not all(m >= form - 1e-9 * abs(form) for m, form in zip(measured, forms, strict=True)):
        raise Undecided("The runs do not reach the closed form that should bound them from below.")
    return {RUNS: {"at": places, "f": forms, "measured": measured}}


def proved_reasons(claim: BigO, decide_order: Callable[[BigO], Proof | Numeric]) -> dict[str, Any]:
    """What the witness shows of `because`. Raises Undecided unless each comparison in it is proved."""
    if not any(isinstance(reason, Symbolic) and _symbols(reason) for reason in claim.because or ()):
        raise Undecided(
            "Runs cannot refute an order: a regret may follow a faster rate for as long as anyone simulates. "
            "Add because=[...], the symbolic comparisons that make f a lower bound at every size."
        )
    texts = []
    for number, reason in enumerate(claim.because or (), 1):
        texts.append(text := _written(reason))
        try:
            if isinstance(reason, BigO):
                found = decide_order(replace(reason, hypotheses=claim.hypotheses))
            elif isinstance(reason, Symbolic):
                found = _decided(reason.relation, reason.left, reason.right, claim.hypotheses)
            else:
                found = algebra.decide(reason)
        except Undecided as undecided:
            raise Undecided(f"Comparison {number} of because=, {text}, is not proved. {undecided}") from None
        if not isinstance(found, Proof):
            raise Undecided(f"Comparison {number} of because=, {text}, is false.")
    table: dict[str, list[str]] = {"Proved": texts}
    if any(notes := [" ".join(map(str, _details(reason).values())) for reason in claim.because or ()]):
        table["What it shows"] = notes
    assumed = {"Assumed in them": ", ".join(f"`{h}`" for h in claim.hypotheses)} if claim.hypotheses else {}
    return {BECAUSE: table, **assumed, "The author's premise": _PREMISE}


@lru_cache(maxsize=256)
def _decided(relation: str, left: Any, right: Any, hypotheses: tuple[Any, ...]) -> Proof | Numeric:
    """One family of instances often serves several claims."""
    return algebra.decide(Symbolic(relation, left, right, None, hypotheses=hypotheses))


def _symbols(comparison: Symbolic) -> set[Any]:
    return {*comparison.left.free_symbols, *comparison.right.free_symbols}


def _written(reason: Any) -> str:
    if reason.relation == "O":
        return f"`{reason.left} = O({reason.right})`"
    return f"`{reason.left} {reason.relation.replace('==', '=')} {reason.right}`"


def _details(reason: Comparison) -> Any:
    details = getattr(reason, "details", None)
    return (details() if callable(details) else details) or {}

"""What lets f stand for a measured quantity: runs that reach it, and a proof that it is a lower bound."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from verify.claims.assumptions import Undecided
from verify.claims.comparison import Comparison, Numeric, Symbolic
from verify.proofs.deciding import Proof
from verify.proofs.orders.settings import allows
from verify.proofs.orders.statement import BigO, Measurement

RUNS, BECAUSE = "Runs that confirm f", "Why f is a lower bound at every size"
ROUNDING = 1e-9  # The share of f by which a run may fall short of it.
_PREMISE = (
    "The engine has proved each of these comparisons. That they make f a lower bound on the measured "
    "quantity is the author's premise, which the engine does not check."
)

Decider = Callable[[Comparison], Proof | Numeric]  # It raises Undecided where it has neither.


def own_hypotheses(claim: BigO) -> tuple[Boolean, ...]:
    """A symbol that only `because` holds, such as a round t >= T / 2, may have to grow with the others.

    It is put at its lower limit, so that a path which meets the result leaves it a value.
    """
    hypotheses = [part for whole in claim.hypotheses for part in sp.And.make_args(whole)]
    helpers = _symbols(*claim.because or ()) - _symbols(claim) - set(claim.growing)
    for helper in sorted(helpers, key=str):
        limits = (_growing_lower_limit(helper, hypothesis, claim.growing) for hypothesis in hypotheses)
        least = next((limit for limit in limits if limit is not None), None)
        if least is not None:
            hypotheses = [hypothesis.xreplace({helper: least}) for hypothesis in hypotheses]
    return tuple(hypotheses)


def _growing_lower_limit(symbol: sp.Symbol, hypothesis: Boolean, growing: Sequence[sp.Symbol]) -> Expr | None:
    if getattr(hypothesis, "gts", None) != symbol:
        return None
    limit = hypothesis.lts
    if not limit.has(*growing) or limit.has(symbol):
        return None
    least = limit + 1 if hypothesis.rel_op in ("<", ">") else limit
    least = sp.ceiling(least) if symbol.is_integer else least
    return least if allows(symbol, least) else None


def confirmed(claim: BigO, decide: Decider) -> dict[str, object]:
    """What the witness shows of the premise. Raises Undecided unless the runs and the proofs bear it out."""
    runs = {} if claim.runs is None else {RUNS: _table_of_runs(claim.left, claim.runs)}
    reasons = claim.because or ()
    if not _symbols(*reasons):
        raise Undecided(
            "Runs cannot refute an order: a regret may follow a faster rate for as long as anyone simulates. "
            "Add because=[...], the symbolic comparisons that make f a lower bound at every size."
        )
    for number, reason in enumerate(reasons, 1):
        name = f"Comparison {number} of because=, {_written(reason)},"
        try:
            found = _decide(reason, claim.hypotheses, decide)
        except Undecided as undecided:
            raise Undecided(f"{name} is not proved. {undecided}") from None
        if not isinstance(found, Proof):
            raise Undecided(f"{name} is false.")
    assumed = ", ".join(f"`{hypothesis}`" for hypothesis in claim.hypotheses)
    return {
        **runs,
        BECAUSE: _table_of_reasons(reasons),
        **({"Assumed in them": assumed} if assumed else {}),
        "The author's premise": _PREMISE,
    }


def details_of(comparison: Comparison) -> Mapping[str, object]:
    details = getattr(comparison, "details", None)
    return (details() if callable(details) else details) or {}


def _table_of_runs(f: Expr, runs: Sequence[Measurement]) -> dict[str, object]:
    forms = [f.subs(values) for values, _ in runs]
    if missing := {str(symbol) for symbol in sp.Tuple(*forms).free_symbols}:
        raise ValueError(f"each of the runs needs a value for {', '.join(sorted(missing))}")
    bounds = [float(form) for form in forms]
    measured = [float(value) for _, value in runs]
    reached = [value >= bound - ROUNDING * abs(bound) for value, bound in zip(measured, bounds, strict=True)]
    if not reached or not all(reached):
        raise Undecided("The runs do not reach the closed form that should bound them from below.")
    places = [", ".join(f"{x} = {float(value):g}" for x, value in values.items()) for values, _ in runs]
    return {"at": places, "f": bounds, "measured": measured}


def _table_of_reasons(reasons: Sequence[Comparison]) -> dict[str, list[str]]:
    table = {"Proved": [_written(reason) for reason in reasons]}
    notes = [" ".join(map(str, details_of(reason).values())) for reason in reasons]
    if any(notes):
        table["What it shows"] = notes
    return table


def _decide(reason: Comparison, hypotheses: tuple[Boolean, ...], decide: Decider) -> Proof | Numeric:
    if isinstance(reason, BigO):
        return decide(replace(reason, hypotheses=hypotheses))
    if isinstance(reason, Symbolic):
        return _decide_once(reason.relation, reason.left, reason.right, hypotheses, decide)
    return decide(reason)


@lru_cache(maxsize=256)
def _decide_once(
    relation: str, left: Expr, right: Expr, hypotheses: tuple[Boolean, ...], decide: Decider
) -> Proof | Numeric:
    """One family of instances often serves several claims."""
    return decide(Symbolic(relation, left, right, None, hypotheses=hypotheses))


def _symbols(*comparisons: Comparison) -> set[sp.Symbol]:
    sides = [side for part in comparisons if isinstance(part, Symbolic) for side in (part.left, part.right)]
    return set(sp.Tuple(*sides).free_symbols)


def _written(reason: Comparison) -> str:
    if isinstance(reason, BigO):
        return f"`{reason.left} = O({reason.right})`{', up to logarithms' if reason.hides_logs else ''}"
    assert isinstance(reason, Symbolic | Numeric)
    return f"`{reason.left} {reason.relation.replace('==', '=')} {reason.right}`"

"""The verdict on a `symbolic` claim."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeVar, Unpack

import sympy as sp

from verify.claims import encoding
from verify.claims.assumptions import Discard, Undecided, collecting_hypotheses
from verify.claims.chains import links_in
from verify.claims.claim import Decorator, Kind, Options, declare, takes_options
from verify.claims.comparison import Comparison, Numeric, Symbolic
from verify.claims.results import Outcome, Witness
from verify.execution.watchdog import within
from verify.proofs.orders import big_o
from verify.proofs.orders.statement import BigO
from verify.proving import algebra
from verify.proving.proof import Proof, joined, remark
from verify.search.instances.drawing import Instance
from verify.search.trial import PATIENCE, Trial, comparisons_in

T = TypeVar("T")


@takes_options
def symbolic(id: str, **options: Unpack[Options]) -> Decorator:
    """Declare that a comparison of sympy expressions holds for all values of their symbols.

    The function takes no arguments, and returns `at_most`, `at_least`, `equal` or `big_o`, or a list of
    them. The claim covers the points that meet the symbols' assumptions and each `verify.assume`, and at
    which both sides are defined and real. It ends as proved, refuted or inconclusive. `id` names the claim.

    >>> import sympy as sp, verify
    >>> @verify.symbolic("mine.square")
    ... def square():
    ...     x = sp.Symbol("x", real=True)
    ...     verify.assume(x >= 1)
    ...     return verify.at_most(x, x**2)
    >>> verify.audit(square)[0].verdict
    'proved'
    """
    return declare(id, Kind("symbolic", search, replay), None, {}, options)


def search(trial: Trial, stored: Witness | None) -> Outcome:
    return _patiently(trial, lambda: _judge(trial))


def replay(trial: Trial, witness: Witness) -> Witness | str:
    return _patiently(trial, lambda: _replay(trial, witness))


def _patiently(trial: Trial, work: Callable[[], T]) -> T:
    try:
        return within(PATIENCE[trial.conditions.profile], work)
    except TimeoutError:
        raise Undecided("The claim could not be decided in time.") from None
    except Discard:
        raise Undecided(
            "One of the claim's hypotheses is always false. For an equation write sp.Eq(a, b), since a == b "
            "only asks whether two expressions look the same."
        ) from None


def _judge(trial: Trial) -> Outcome:
    comparisons, hypotheses = _comparisons(trial)
    evidence: dict[str, Any] = {"hypotheses": list(map(str, hypotheses))} if hypotheses else {}
    found = _decide(comparisons)
    if isinstance(found, list):
        return _proved(found, evidence)
    comparison, failure = found
    witness = trial.witness(Instance({}, {}), failure)
    if failure.relation == "O":
        if regime := witness.details.get(big_o.REGIME):
            evidence["regime"] = regime
        return Outcome("refuted", _outgrows(witness.details, evidence), evidence=evidence, witness=witness)
    if (points := algebra.search_in(comparison)) and (point := _point(witness, points.statement.symbols)):
        evidence["boundaries"] = list(points.boundaries(point))
    return Outcome("refuted", _differs(failure, witness.details), evidence=evidence, witness=witness)


def _replay(trial: Trial, witness: Witness) -> Witness | str:
    comparisons, _ = _comparisons(trial)
    examined = 0
    for points in filter(None, map(algebra.search_in, comparisons)):
        if point := _point(witness, points.statement.symbols):
            examined += 1
            if points.fails(point):
                return trial.witness(Instance({}, {}), points.describe(point))
    if witness.instance and examined == len(comparisons) > 0:
        return "the claim does not fail on its instance"
    found = _decide(comparisons)
    return "the claim is now proved" if isinstance(found, list) else trial.witness(Instance({}, {}), found[1])


def _comparisons(trial: Trial) -> tuple[list[Comparison], list[Any]]:
    with collecting_hypotheses() as hypotheses:
        returned = links_in(comparisons_in(trial.call(Instance({}, {}))))
    given = tuple(hypotheses)
    if given and not any(isinstance(c, Symbolic) for c in returned) and algebra.example(given) is None:
        raise Undecided("No point was found that meets the hypotheses.")
    return [replace(c, hypotheses=given) if isinstance(c, Symbolic) else c for c in returned], hypotheses


def _decide(comparisons: Sequence[Comparison]) -> list[Proof] | tuple[Comparison, Numeric]:
    """A proof of each, or the first failure. Raises Undecided if one is open and none is refuted."""
    doubt = None if comparisons else Undecided("The claim compares nothing.")
    proofs = []
    for comparison in comparisons:
        try:
            found = big_o.decide(comparison) if isinstance(comparison, BigO) else algebra.decide(comparison)
            if not isinstance(found, Proof):
                return comparison, found
            proofs.append(found)
        except Undecided as undecided:
            doubt = undecided
    if doubt:
        raise doubt
    return proofs


def _point(witness: Witness, symbols: Sequence[Any]) -> dict[Any, Any] | None:
    """The witness's values of the symbols. One from an `always` claim holds them by argument name."""
    pairs = [part.partition(" = ") for part in str(witness.details.get("At", "")).split(", ")]
    stored = {name: value for name, _, value in pairs} | witness.instance
    point = {}
    for symbol in symbols:
        if symbol.name not in stored:
            return None
        try:
            point[symbol] = sp.Rational(Fraction(str(encoding.untag(stored[symbol.name]))))
        except (ValueError, ZeroDivisionError):
            if witness.instance:
                return None
            # It is irrational, so an equation among the hypotheses gives it.
    return point


def _proved(proofs: Sequence[Proof], evidence: dict[str, Any]) -> Outcome:
    headings = (remark(f"Take comparison {i + 1} of {len(proofs)}.") for i in range(len(proofs)))
    whole = joined([part for pair in zip(headings, proofs, strict=True) for part in pair][len(proofs) == 1 :])
    evidence |= {"prover": whole.prover, "steps": list(whole.steps)}
    reason = f"It holds for all values{' that meet the hypotheses' if 'hypotheses' in evidence else ''}."
    if orders := [proof.constant_depends_on for proof in proofs if proof.constant_depends_on is not None]:
        names = evidence["constant_depends_on"] = sorted({name for order in orders for name in order})
        reason = f"It holds for all large values{' in the regime' if 'hypotheses' in evidence else ''}. "
        listed = ", ".join(f"`{name}`" for name in names)
        reason += f"Its constant may depend on {listed}." if names else "Its constant is absolute."
    return Outcome("proved", f"{reason} The proof rests on {whole.prover}.", evidence=evidence)


def _outgrows(details: dict[str, Any], evidence: dict[str, Any]) -> str:
    path = details["Path"].replace("`", "")
    symbol, _, way = path.partition(" = ")
    growth = f"`{symbol}` grows" if way == "t" else f"`t` grows, with `{path}`"
    family = "On a family of instances that runs confirm, the" if big_o.RUNS in details else "The"
    regime = f" It would hold where `{evidence['regime']}`." if "regime" in evidence else ""
    return f"{family} left side outgrows the right, as {growth}.{regime}"


def _differs(failure: Numeric, details: dict[str, Any]) -> str:
    where = f" at `{details['At']}`" if "At" in details else ""
    scale = details.get("Both sides are shown divided by")
    left, right = (
        f"{side:.10g}{f' times `{scale}`' if scale else ''}" for side in (failure.left, failure.right)
    )
    if left == right and failure.difference:
        way = "above" if failure.difference > 0 else "below"
        return f"The left side is {abs(failure.difference):.3g} {way} the right, which is {right}{where}."
    return f"The left side is {left} and the right {right}{where}."

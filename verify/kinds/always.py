"""Search for an instance on which an `always` claim fails."""

import contextlib
import math
from functools import partial
from typing import Any, Unpack

import numpy as np

from verify.claims import encoding
from verify.claims.assumptions import Discard, Undecided
from verify.claims.claim import Decorator, Given, Kind, Options, declare, takes_options
from verify.claims.comparison import Numeric
from verify.claims.results import Outcome, Witness
from verify.search.hunt import WAYS, Counterexample, Hunt, strongest
from verify.search.instances.drawing import Instance
from verify.search.links import naming_part, with_links
from verify.search.rounding.recheck import agree
from verify.search.shrinking import shrink
from verify.search.sweep import boundaries
from verify.search.trial import Trial, too_few

SHRINK_ATTEMPTS = 400


@takes_options
def always(id: str, given: Given | None = None, **options: Unpack[Options]) -> Decorator:
    """Claim that the comparison which the decorated function returns holds on every instance.

    id: The claim's name, in lower-case letters, digits, dots and hyphens.
    given: A Hypothesis strategy for each of the function's arguments. Together they are the claim's domain.

    The search samples the domain, and then optimises the margin from the instances that came closest. A
    failure that is only rounding refutes nothing. The default budget is 2,000 instances, and up to 10,000
    further calls by the optimiser. A budget of 1,000 instances or fewer includes the optimiser's.

    >>> import verify
    >>> from hypothesis import strategies as st
    >>> @verify.always("demo.square", {"n": st.integers(0, 20)})
    ... def square(n):
    ...     return verify.at_most(n**2, 2**n)
    >>> verify.audit(square)[0].witness.instance
    {'n': 3}
    """
    return declare(id, ALWAYS, given, {}, options)


@np.errstate(all="ignore")  # The search goes where floats overflow, and tells that from a failure itself.
def search(trial: Trial, stored: Witness | None) -> Outcome:
    hunt = Hunt(trial)
    instance = trial.recall(stored) if stored else None
    if instance is not None and (found := _failure(hunt, instance)) is not None:
        hunt.met = 1
        return _refuted(hunt, [(instance, found)])
    try:
        for way in WAYS:
            way(hunt)
    except Counterexample as counterexample:
        first: Any = counterexample.args
    else:
        return _unrefuted(hunt)
    return _refuted(hunt, [first], simplify=True)


def replay(trial: Trial, witness: Witness) -> Witness | str:
    instance = trial.restore(witness)
    found = confirm(trial, instance)
    return "the claim holds on its instance" if found is None else trial.witness(instance, found)


def confirm(trial: Trial, instance: Instance) -> Numeric | None:
    """The comparison, if it fails by more than rounding."""
    return _confirmed(Hunt(trial), instance)


def _confirmed(hunt: Hunt, instance: Instance) -> Numeric | None:
    found = hunt.compare(instance)
    return found if found is None or found.fails else hunt.hidden_failure(instance, found)


def _failure(hunt: Hunt, instance: Instance, careful: bool = True) -> Numeric | None:
    """An instance on which the claim raises is just no witness."""
    with contextlib.suppress(Exception, Discard, Undecided):
        found = _confirmed(hunt, instance) if careful else hunt.trial.compare(instance)
        return found if found is not None and found.fails else None
    return None


def _simplest(hunt: Hunt, instance: Instance, found: Numeric) -> tuple[Instance, Numeric]:
    """Rechecks are slow. So shrink on floats, and again with care only if that ended in a rounding error."""
    attempts = min(SHRINK_ATTEMPTS, max(40, hunt.trial.instances))
    simplify = partial(shrink, instance, found, partial(_redrawn, hunt.trial), attempts=attempts)
    simpler, _ = simplify(partial(_failure, hunt, careful=False))
    if simpler is instance and _failure(hunt, instance, careful=False) is not None:
        return instance, found
    confirmed = None if simpler is instance else _failure(hunt, simpler)
    return simplify(partial(_failure, hunt)) if confirmed is None else (simpler, confirmed)


def _redrawn(trial: Trial, script: Any) -> Instance | None:
    with contextlib.suppress(Exception):
        return trial.redraw(script)
    return None


def _fails(hunt: Hunt, careful: bool, instance: Instance) -> bool | None:
    with contextlib.suppress(Exception, Discard, Undecided):
        found = hunt.trial.compare(instance)
        if found.fails and (careful or instance.is_far or math.isinf(found.excess)):
            return None if (settled := hunt.recheck.settle(instance, found)) is None else settled.fails
        return (
            found.fails
            if found.size and (found.telling or found.left != found.right or not found.left)
            else None
        )
    return None


def _refuted(hunt: Hunt, failures: list[tuple[Instance, Numeric]], simplify: bool = False) -> Outcome:
    trial, evidence = hunt.trial, _evidence(hunt)
    instance, found = _simplest(hunt, *failures[0]) if simplify else failures[0]
    witness = trial.witness(instance, found)
    if not trial.is_control:
        worst, sides = strongest(hunt, [*failures, (instance, found)])
        evidence["strongest"] = {
            "instance": encoding.encode(worst.values),
            "left": sides.left,
            "right": sides.right,
        }
        fails = partial(_fails, hunt, hunt.rounding > 0)
        evidence["boundaries"] = boundaries(trial, instance, fails, min(trial.instances, 600))
    where = f" at index {list(found.index)}" if found.index else ""
    digits = next((n for n in range(4, 17) if f"{found.left:.{n}g}" != f"{found.right:.{n}g}"), 17)
    reason = f"The left side is {found.left:.{digits}g} and the right {found.right:.{digits}g}{where}."
    return Outcome(
        "refuted", naming_part(found) + reason, None, evidence, [(found.left, found.right)], witness
    )


def _unrefuted(hunt: Hunt) -> Outcome:
    evidence = _evidence(hunt)
    if hunt.error and not hunt.met:  # It was not the far instances that were at fault.
        hunt.trial.current = hunt.error[1].values
        raise hunt.error[0]
    if too_few(*hunt.sampled, hunt.trial.instances):
        reason = f"Only {hunt.sampled[0]} of {sum(hunt.sampled):,} instances met the claim's assumptions."
        return Outcome("inconclusive", reason, evidence=evidence)
    if hunt.recheck.unsettled:
        reason = (
            "It fails in floats on instances that are too large to run with more digits, and rounding or "
            "overflow could not be ruled out there. Take logarithms, or give atol the size of your error."
        )
        return Outcome("inconclusive", reason, evidence=evidence)
    if not hunt.telling and (untested := _why_untested(hunt)):
        return Outcome("inconclusive", untested, evidence=evidence)
    reason = f"No counterexample in {hunt.met:,} instances."
    if hunt.rounding:
        reason += f" Rounding alone made {hunt.rounding:,} of them fail in floats."
    return Outcome("supported", reason, hunt.tightness, evidence, hunt.points)


def _evidence(hunt: Hunt) -> dict[str, Any]:
    counts = {
        "instances": hunt.met,
        "discarded": hunt.discarded + hunt.trial.rejected,
        "rounding": hunt.rounding,
    }
    return counts | {"ranges": hunt.trial.ranges()}


def _why_untested(hunt: Hunt) -> str | None:
    """No instance had finite sides above the tolerance. That still tests a residual against 0."""
    small, infinite = hunt.blind[False], hunt.blind[True]
    if small and all(_has_a_zero_side(hunt, *pair) for pair in small):
        return None
    if small:
        return "Both sides are below atol throughout, so nothing was tested. Pass atol=0, or take logarithms."
    if not infinite:
        return "Rounding errors swamp the comparison on every instance, so nothing was tested."
    runs = hunt.recheck.both_ways(infinite[0][0])
    if runs is not None and runs.up.telling:
        return "A side overflows on every instance, so nothing was tested. Compare logarithms."
    if runs is not None and runs.up.relation == "==" and not runs.leaked:
        return None
    return "The bound is infinite, so vacuous, on every instance."


def _has_a_zero_side(hunt: Hunt, instance: Instance, found: Numeric) -> bool:
    """Whether a side is truly 0, and not merely small or underflowed."""
    floats = zip((found.left, found.right), found.sides or (0, 0), strict=True)
    zeros = [side for value, side in floats if value == 0]
    if any(not isinstance(side, float | np.ndarray | np.floating) for side in zeros):
        return True
    runs = hunt.recheck.both_ways(instance)
    if runs is None or runs.leaked:  # A library's result may have underflowed.
        return any(not isinstance(side, np.floating) for side in zeros)
    return any(
        not (up and agree(up, down))
        for up, down in ((runs.up.left, runs.down.left), (runs.up.right, runs.down.right))
    )


ALWAYS = Kind("always", *with_links(search, replay), instances=2_000)

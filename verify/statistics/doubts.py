"""What else, beside chance, could make a true claim look false, or an untested one look true."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np

from verify.claims.assumptions import Discard, Undecided
from verify.claims.comparison import Numeric
from verify.search.instances.drawing import Instance
from verify.search.rounding.recheck import Recheck, is_rounding
from verify.search.trial import Trial
from verify.statistics.dependence import depends_on_chance
from verify.statistics.repeats import ADVICE, Habits, habits, reseeded
from verify.statistics.sampling import Sampler

Failure = tuple[Numeric, Callable[[], np.random.Generator]]  # A failing draw, and what draws it again.
RECHECKS = 5  # Draws that are computed again.
MOST_WORK = 300_000  # Operations with more digits, to see whether rounding shifts a mean.


def share_of_rounding(trial: Trial, instance: Instance, failures: Iterable[Failure]) -> float:
    """Of the first few `failures`, the share that rounding explains."""
    checked = [
        is_rounding(trial, instance, found, leading=lambda again=again: (again(),))  # type: ignore[misc]
        for found, again in islice(failures, _rechecks(trial))
    ]
    return sum(checked) / max(len(checked), 1)


def _rechecks(trial: Trial) -> int:
    """A control's failure is no finding, so one will do."""
    return 1 if trial.is_control else RECHECKS


def failures(sampler: Sampler) -> Iterator[Failure]:
    """Fresh failing draws on the sampler's instance, from twice as many draws as it has made at most."""
    rng = np.random.default_rng(sampler.trial.seed("failures"))
    for _ in range(2 * (sampler.count + sampler.dropped) if sampler.failures else 0):
        before = copy.deepcopy(rng)
        with suppress(Discard):
            if (found := sampler.trial.compare(sampler.instance, rng)).fails:
                yield found, partial(copy.deepcopy, before)


def shifts_the_mean(sampler: Sampler) -> bool:
    """Whether rounding moves the draws, on average, by half of the violation that the sampler found."""
    trial, violation = sampler.trial, sampler.mean - sampler.measure.allowed
    rng, shifts, work = np.random.default_rng(trial.seed("shifts")), list[float](), 0
    for _ in range(max(sampler.count, RECHECKS)):
        recheck = Recheck(trial, partial(copy.deepcopy, (copy.deepcopy(rng),)))
        with suppress(Discard):
            found = trial.compare(sampler.instance, rng)
            if (other := recheck.otherwise(sampler.instance)) is None:
                break
            shifts.append((found.left - found.right - other.left + other.right) / violation)
        work += recheck.work
        if work > MOST_WORK or (len(shifts) == _rechecks(trial) and max(map(abs, shifts)) < 0.01):
            break
    # A tie that falls the other way changes a whole run, but in no one direction.
    return len(shifts) > 1 and bool(np.mean(shifts) > max(0.5, 3 * np.std(shifts) / math.sqrt(len(shifts))))


def check_own_seeds(trial: Trial, instance: Instance, varied: bool, fails: Callable[[Trial], bool]) -> str:
    """A remark for a refutation, or Undecided if it rests on the claim's own seeds. Empty if it has none.

    `fails` confirms the violation again, for a twin of the claim.
    """
    found = habits(trial, instance, varied)
    if not found.seeds_itself:
        _require_fresh_noise(trial, instance, found)
        return ""
    with suppress(Discard):
        if fails(reseeded(trial, varied)):
            return " It seeds a generator itself, but it fails with fresh seeds too."
    raise Undecided(
        "The claim seeds a generator itself, so its draws repeat and are not independent. It fails with its "
        f"own seed, but was not shown to with fresh ones. {ADVICE}"
    )


def remark_on_seeds(samplers: list[Sampler]) -> str:
    """A remark for an unrefuted claim, or Undecided if each instance had one draw, repeated."""
    first, varied = samplers[0], any(sampler.varied for sampler in samplers)
    found = habits(first.trial, first.instance, varied)
    uses_rng, seeds_itself = found.uses_rng, found.seeds_itself
    is_count = first.closest is not None and first.closest.left.is_integer()  # It may repeat by chance.
    if seeds_itself and not varied and not (uses_rng and is_count):
        raise Undecided(
            f"The claim ignores rng and seeds a generator itself, so each instance has one draw. {ADVICE}"
        )
    if seeds_itself:
        return " It also seeds a generator itself, so those numbers count as part of the instance."
    _require_fresh_noise(first.trial, first.instance, found)
    return (
        f" Its draws do not come from rng, so they may not repeat. {ADVICE}"
        if first.varied > uses_rng
        else ""
    )


def _require_fresh_noise(trial: Trial, instance: Instance, found: Habits) -> None:
    if not found.reads_stored_numbers:
        return
    if not found.uses_rng or depends_on_chance(trial, instance, ["left", "right"]) is False:
        raise Undecided(
            "The claim ignores rng and reads stored numbers, which may be one draw that it repeats. "
            f"{ADVICE} If nothing in it is random, state it with always."
        )


def why_blind(draws: list[Numeric | None]) -> str:
    """Why none of these draws could have failed."""
    sides = [side for found in draws if found is not None for side in (found.left, found.right)]
    if not sides:
        return "The claim compares nothing."
    if any(map(math.isinf, sides)):
        return "A side is infinite, or overflows, in every draw, so no draw could have failed."
    return (
        "Both sides are below atol in every draw, so no draw could have failed. Rescale them, or lower atol."
    )

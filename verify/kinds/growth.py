"""Estimate the exponent at which a typical regret grows, with a distribution-free interval for its median."""

import math
from dataclasses import replace
from typing import Unpack

import numpy as np

from verify.claims.assumptions import Discard
from verify.claims.claim import Decorator, Given, Kind, Options, declare, takes_options
from verify.claims.results import Outcome, Witness
from verify.search.trial import Trial
from verify.statistics.exponents import CONFIDENCE, ClaimedExponent, check_sizes, median_interval
from verify.statistics.repeats import ADVICE, habits
from verify.statistics.sampling import position

# The default budget stops at ENOUGH draws if they all lie on one side of the limit. The intervals at the
# two sizes hold the median together with probability CONFIDENCE.
DRAWS, ENOUGH = 16, 12


@takes_options
def growth(
    id: str,
    given: Given | None = None,
    *,
    horizons: tuple[int, int],
    below: float | None = None,
    above: float | None = None,
    **options: Unpack[Options],
) -> Decorator:
    """Between two horizons, a typical instance's regret grows with an exponent past a limit.

    id: The claim's name, in lower-case letters, digits, dots and hyphens.
    given: A Hypothesis strategy for each argument but `rng` and `horizons`.
    horizons: T1 and T2, the smaller first.
    below, above: The limit, and the side of it that is claimed. Give one of them.

    `function(rng, horizons, ...)` returns one draw of the regret at each. The exponent is the median of
    log(R2 / R1) / log(T2 / T1) over draws, each on a fresh instance. So it passes over a few bad instances:
    for a claim about all of them, use `worst_case_growth`. It never refutes.

    >>> import verify
    >>> @verify.growth("mine.walk", horizons=(100, 10_000), below=0.75)
    ... def walk(rng, horizons):
    ...     "A random walk strays about sqrt(T)."
    ...     distance = abs(rng.normal(size=horizons[1]).cumsum())
    ...     return [distance[:T].max() for T in horizons]
    >>> verify.audit(walk)[0].verdict
    'supported'
    """
    terms = {
        "limit": ClaimedExponent.of(id, below, above),
        "horizons": check_sizes(f"claim {id}: horizons", horizons),
    }
    return declare(id, GROWTH, given, terms, options)


def replay(trial: Trial, witness: Witness) -> str:
    return "the claim is now of another kind"


def search(trial: Trial, stored: Witness | None) -> Outcome:
    first, last = trial.fixed["horizons"]
    limit: ClaimedExponent = trial.claim.terms["limit"]
    exponents: list[float] = []
    rng = np.random.default_rng(trial.seed("draws"))
    start, discarded = position(rng), 0
    for instance in trial.independent_draws(10 * trial.samples):
        try:
            exponents.append(_exponent(trial.call(instance, rng), last / first))
        except Discard:
            discarded += 1
        is_clear = len(exponents) == ENOUGH and not min(exponents) <= limit.value <= max(exponents)
        if len(exponents) == trial.samples or (is_clear and trial.samples == DRAWS):
            break
    evidence = {"samples": len(exponents), "discarded": discarded + trial.rejected, "horizons": [first, last]}
    if (interval := median_interval(exponents)) is None:
        reason = f"{len(exponents)} draws are too few for a {CONFIDENCE:.1%} interval."
        return Outcome("inconclusive", reason, evidence=evidence)
    repeats = 2 * len(set(exponents)) <= len(exponents)
    if repeats and position(rng) == start and habits(trial, instance, varied=True).seeds_itself:
        reason = f"The claim ignores rng and seeds a generator itself, so its draws repeat. {ADVICE}"
        return Outcome("inconclusive", reason, evidence=evidence)

    middle = sorted(exponents)[len(exponents) // 2]
    subject = f"From {first:,} to {last:,} the typical exponent"
    outcome = limit.judge(trial, subject, (interval[0], middle, interval[1]), evidence)
    return replace(outcome, points=[(exponent, limit.value) for exponent in exponents])


def _exponent(regrets: object, stretch: float) -> float:
    pair = np.asarray(regrets, dtype=float)
    if pair.shape != (2,) or not (np.isfinite(pair) & (pair >= 0)).all():
        raise ValueError(f"a growth claim returns a finite regret of at least 0 at each horizon, not {pair}")
    if pair[0] == pair[1]:
        return 0.0
    with np.errstate(divide="ignore"):
        return float(np.diff(np.log(pair))[0]) / math.log(stretch)


GROWTH = Kind("growth", search, replay, DRAWS, DRAWS, deepening=2, leading=("rng",), supplied=("horizons",))

"""An event is rare."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import SupportsFloat, Unpack

from verify.claims.claim import Decorator, Given, Kind, Options, declare, takes_options
from verify.claims.comparison import Numeric
from verify.claims.results import Outcome, Statistics, Witness
from verify.errors import UsageError
from verify.search.instances.drawing import Instance
from verify.search.links import naming_part, with_links
from verify.search.trial import Trial
from verify.statistics import doubts, rare
from verify.statistics.confirming import SHARES, Confirmer, alpha_for
from verify.statistics.halving import Halving, searched
from verify.statistics.means import Bet, Bounded
from verify.statistics.sampling import SUSPICIOUS, Sampler, measure_of
from verify.statistics.splitting import Unsteerable


@takes_options
def with_probability(
    id: str, given: Given | None = None, *, failure: Callable[..., float] | float, **options: Unpack[Options]
) -> Decorator:
    """On every instance, one draw `function(rng, ...)` fails with probability `failure` at most.

    id: The claim's name, in lower-case letters, digits, dots and hyphens.
    given: A Hypothesis strategy for each argument but `rng`.
    failure: A probability, or a function of any of the claim's arguments that returns one.

    Take all randomness from `rng`. `verify.assume` discards one draw, which makes the claim conditional.
    Where `failure` is too small for sampling, such as 1e-8, the search steers `rng` toward a failure. For
    that, compare the two quantities themselves, rather than a truth value with 0.

    >>> import verify
    >>> @verify.with_probability("mine.tail", failure=0.05)
    ... def tail(rng):
    ...     "A standard normal is at most 1, 19 times in 20."
    ...     return verify.at_most(rng.normal(), 1)
    >>> verify.audit(tail)[0].verdict
    'refuted'
    """
    if not (callable(failure) or isinstance(failure, SupportsFloat)):
        raise UsageError(f"claim {id}: failure must be a number, or a function that returns one")
    return declare(id, WITH_PROBABILITY, given, {"failure": failure}, options)


class Rate:
    """A draw counts 1 if it fails."""

    noun, offset = "failure rate", 0.0

    def __init__(self, trial: Trial, instance: Instance) -> None:
        self.allowed = float(trial.term("failure", instance.values))
        if not self.allowed >= 0:
            raise ValueError(f"failure is {self.allowed}, which is not a probability")
        self.bets: list[Bet] = [Bounded(self.allowed, 0.0, 1.0)] if self.allowed < 1 else []

    def value(self, found: Numeric, fails: bool) -> float:
        return float(fails)

    def refutation(self, sampler: Sampler) -> str:
        return (
            f"It failed in {sampler.failures:,} of {sampler.count:,} fresh draws, where the claim allows a "
            f"rate of {self.allowed:.4g}."
        )

    def tightness(self, sampler: Sampler) -> float:
        return sampler.mean / self.allowed if self.allowed else 0.0


def search(trial: Trial, stored: Witness | None) -> Outcome:
    if stored and stored.statistics and stored.statistics.test == rare.NAME:
        if (instance := trial.recall(stored)) and (outcome := _try_stored(trial, instance)):
            return outcome
        stored = None
    plain = Halving(trial, Rate)
    outcome = plain.run(stored)
    if outcome.verdict == "refuted" or plain.worst is None:
        return outcome
    nearest = max(0.0, *(sampler.nearest for sampler in (plain.worst, *plain.entered)))
    if outcome.verdict == "supported" and not plain.worst.failures and nearest <= 2:
        reason = f"{outcome.reason} The nearest draw reached {nearest:.0%} of its bound."
        outcome = replace(outcome, reason=reason, tightness=min(nearest, 1.0))
    small = [s for s in plain.entered if s.tested and rare.is_rare(trial, s.measure.allowed)]
    # Those that came nearest in plain draws, and then others in the order that they were drawn.
    entrants = dict.fromkeys([*sorted(small, key=Sampler.promise, reverse=True)[:3], *small])
    instances = [sampler.instance for sampler in entrants][: trial.samples // 600]
    return _steer(trial, instances, outcome) if instances else outcome


def replay(trial: Trial, witness: Witness) -> Witness | str:
    if (old := witness.statistics) is None or old.test != rare.NAME:
        return Confirmer(trial, Rate).replay(witness)
    event = _event(trial, trial.restore(witness))
    with suppress(Unsteerable):
        statistics = rare.confirm(event, old.seed, old.alpha, 3 * min(old.samples, 100 * trial.samples))
        if statistics and (outcome := _refuted(event, statistics, {})) and outcome.witness:
            return outcome.witness
    return f"{event.calls:,} steered draws confirm no violation"


def _steer(trial: Trial, instances: list[Instance], plain: Outcome) -> Outcome:
    """What steering adds to the `plain` outcome, on instances whose bound is too small for sampling."""
    finalists, calls = rare.finalists(trial, instances, lambda instance: _event(trial, instance).bound)
    alpha, allowance = alpha_for(trial, "rare"), rare.EFFORT * trial.samples
    measured: list[rare.Event] = []
    evidence = dict(plain.evidence)
    for rank, finalist in enumerate(finalists[: SHARES["rare"][1]]):
        if measured and finalist.promise() < 0:
            break
        event, statistics = _event(trial, finalist.instance), None
        with suppress(Unsteerable):
            statistics = rare.confirm(event, trial.seed("rare", rank), alpha, allowance // (1 + rank))
            measured.append(event)
        evidence["steered"] = calls = calls + event.calls
        if statistics:
            counts = {key: n for key, n in evidence.items() if key not in ("observed", "bound", "detectable")}
            reason = "Steered draws fail too often, but rounding explains failures that were computed again."
            return _refuted(event, statistics, counts) or Outcome("inconclusive", reason, evidence=counts)
    if not measured:
        reason = (
            f"{plain.reason} Its draws could not be steered to a failure, so a rate below "
            f"{evidence['detectable']:.3g} may go unseen."
        )
        return replace(plain, reason=reason, evidence=evidence)

    worst = max(measured, key=lambda event: event.rate / max(event.bound, rare.RAREST))
    found = (
        f"{'below' if worst.is_ceiling else 'about'} {worst.rate:.2g} against a bound of {worst.bound:.3g}"
    )
    reason = f"Where the bound is small, {calls:,} steered draws put the worst failure rate at {found}"
    if any(event.log_wealth >= SUSPICIOUS for event in measured):
        reason += ": likely a violation, but the budget could not confirm it at this alpha."
        return Outcome("inconclusive", reason, None, evidence, plain.points)
    reach, ratio = worst.detectable(alpha), min(worst.rate / worst.bound, 1.0) if worst.bound else 0.0
    reason += f". A rate of about {reach:.2g} there would be confirmed 9 times in 10."
    if plain.verdict != "supported" or not rare.is_rare(trial, evidence["bound"]):
        tightness = None if plain.tightness is None else max(plain.tightness, ratio)
        return replace(plain, reason=f"{plain.reason} {reason}", tightness=tightness, evidence=evidence)
    evidence |= {"observed": worst.rate, "bound": worst.bound, "detectable": reach}
    reason = f"{searched(evidence)} {reason}"
    return Outcome("supported", reason, ratio, evidence, [(event.rate, event.bound) for event in measured])


def _try_stored(trial: Trial, instance: Instance) -> Outcome | None:
    event = _event(trial, instance)
    with suppress(Unsteerable):
        limit = 2 * rare.EFFORT * trial.samples
        if statistics := rare.confirm(event, trial.seed("stored"), alpha_for(trial, "stored"), limit):
            return _refuted(event, statistics, {"instances": 1, "steered": event.calls})
    return None


def _event(trial: Trial, instance: Instance) -> rare.Event:
    return rare.Event(trial, instance, measure_of(trial, instance, Rate).allowed)


def _refuted(event: rare.Event, statistics: Statistics, evidence: dict[str, object]) -> Outcome | None:
    """None if rounding explains the failures."""
    trial, instance = event.trial, event.instance
    if doubts.share_of_rounding(trial, instance, event.failing):
        return None

    def fails(twin: Trial) -> bool:
        with suppress(Unsteerable):
            return bool(
                rare.confirm(_event(twin, instance), statistics.seed, statistics.alpha, 3 * event.calls)
            )
        return False

    remark = doubts.check_own_seeds(trial, instance, True, fails)
    reason = (
        f"It fails at a rate of about {statistics.mean:.2g}, where the claim allows {event.bound:.4g}. That "
        f"is the mean of {len(event.estimates):,} unbiased estimates, from {event.calls:,} steered draws."
    )
    witness = trial.witness(instance, event.draw, statistics)
    reason = naming_part(event.draw) + reason + remark
    return Outcome("refuted", reason, None, evidence, [(statistics.mean, event.bound)], witness)


WITH_PROBABILITY = Kind(
    "with_probability",
    *with_links(search, replay, jointly=True),
    instances=200,
    samples=20_000,
    leading=("rng",),
)

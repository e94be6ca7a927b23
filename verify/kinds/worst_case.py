"""Estimate the exponent at which the worst instance's mean regret grows."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from numbers import Real
from statistics import fmean
from typing import NamedTuple, Unpack

import numpy as np
from scipy.special import stdtrit

from hcb.maths.arrays import Floats
from verify.claims.assumptions import Discard, Undecided
from verify.claims.claim import Decorator, Given, Kind, Options, declare, takes_options
from verify.claims.comparison import Numeric
from verify.claims.results import Outcome, Witness
from verify.errors import UsageError
from verify.optimising.racing import Race
from verify.search.instances.drawing import Instance
from verify.search.optimiser import maximise
from verify.search.trial import Trial, too_few
from verify.statistics.exponents import CONFIDENCE, ClaimedExponent, check_sizes
from verify.statistics.repeats import ADVICE, habits
from verify.statistics.sampling import position

LEADERS = 8  # The instances that are drawn from afresh, since the search's best is partly lucky.
REPEATS = 4  # Draws behind each of the search's means, from the same random numbers on every instance.


@takes_options
def worst_case_growth(
    id: str,
    given: Given | None = None,
    *,
    grows: Mapping[str, tuple[float, float]],
    below: float | None = None,
    above: float | None = None,
    **options: Unpack[Options],
) -> Decorator:
    """Between two sizes, the largest mean regret of any instance grows with an exponent past a limit.

    id: The claim's name, in lower-case letters, digits, dots and hyphens.
    given: A Hypothesis strategy for each argument but `rng` and the one that grows.
    grows: The argument that grows, and its two sizes: `{"T": (1_000, 1_000_000)}`.
    below, above: The limit, and the side of it that is claimed. Give one of them.

    `function(rng, ...)` returns one draw of the regret. At each size, the search finds the instance with the
    largest mean, and measures it afresh. No experiment refutes a rate, so unless the exponent's interval
    lies on the claimed side, the verdict is inconclusive, with the worst instance as its witness.

    >>> import verify
    >>> from hypothesis import strategies as st
    >>> @verify.worst_case_growth("mine.rate", {"gap": st.floats(0.01, 1)}, grows={"T": (4, 400)}, below=0.6)
    ... def rate(rng, T, gap):
    ...     "A regret of min(gap T, 1 / gap) is sqrt(T) at worst."
    ...     return min(gap * T, 1 / gap)
    >>> round(verify.audit(rate)[0].evidence["exponent"][1], 2)
    0.5
    """
    limit = ClaimedExponent.of(id, below, above)
    if not isinstance(grows, Mapping) or len(grows) != 1:
        raise UsageError(f'claim {id}: grows must name one argument and its sizes, as {{"T": (100, 10_000)}}')
    ((name, sizes),) = grows.items()
    if isinstance(given, Mapping) and name in given:
        raise UsageError(f"claim {id}: {name} is in both given and grows")
    run, again = partial(search, name, limit), partial(replay, name, limit)
    kind = Kind("worst_case_growth", run, again, 60, 800, 3, ("rng",), (name,), refutes=False)
    return declare(id, kind, given, {name: check_sizes(f"claim {id}: grows[{name!r}]", sizes)}, options)


class Measured(NamedTuple):
    instance: Instance
    mean: float
    low: float
    high: float


class AtSize:
    """The claim's function at one size."""

    def __init__(self, trial: Trial, name: str, size: float) -> None:
        self.trial, self.name, self.size = trial, name, size
        self.leaders: list[tuple[float, Instance]] = []  # The largest mean first.
        self.instances = self.samples = self.discarded = 0

    def search(self, starts: Sequence[Instance]) -> None:
        trial, met = self.trial, list[Instance]()
        for instance in starts:
            self.score(instance)
        for instance in trial.distinct_draws(met, trial.instances):
            met += [instance] * (self.score(instance) > -math.inf)
        if too_few(len(met), discarded := self.discarded + trial.rejected, trial.instances):
            raise Undecided(
                f"Only {len(met)} of {len(met) + discarded:,} instances met the claim's assumptions."
            )
        scores, leaders = zip(*self.leaders, strict=True)
        evaluations = trial.samples * self.instances // (2 * self.samples)
        maximise(trial, self.score, leaders, evaluations if trial.given else 0, self.size, scores)

    def score(self, instance: Instance) -> float:
        try:
            repeats = min(REPEATS, 1 + self.trial.samples // 3 // self.trial.instances)
            mean = float(self.draws(instance, "search", repeats).mean())
        except Discard:
            self.discarded += 1
            return -math.inf
        self.instances += 1
        if all(instance.key != leader.key for _, leader in self.leaders):
            self.leaders = sorted([*self.leaders, (mean, instance)], key=lambda pair: -pair[0])[:LEADERS]
        return mean

    def worst(self) -> Instance:
        """Of the leaders, by successive halving."""
        regrets: dict[int, list[float]] = {instance.key: [] for _, instance in self.leaders}

        def mean(instance: Instance) -> float:
            return fmean(regrets[instance.key] or [-math.inf])

        race = Race((instance for _, instance in self.leaders), mean)
        for field in race:
            count = max(2, self.trial.samples // 12 // len(field))
            for instance in field:
                with suppress(Discard):
                    regrets[instance.key].extend(self.draws(instance, len(field), count))
        return race.field[0]

    def measure(self, instance: Instance) -> Measured:
        """With Student's interval, at half of the error that the exponent's is allowed."""
        values = self.draws(instance, "measure", max(8, self.trial.samples // 4), least=8)
        mean, varied = float(values.mean()), bool(np.ptp(values))
        if not varied and (found := habits(self.trial, instance, varied)).seeds_itself and not found.uses_rng:
            raise Undecided(
                f"The claim ignores rng and seeds a generator itself, so one draw repeats. {ADVICE}"
            )
        width = stdtrit(len(values) - 1, 1 - (1 - CONFIDENCE) / 4) / math.sqrt(len(values)) if varied else 0.0
        margin = float(width * values.std(ddof=1))
        return Measured(instance, mean, mean - margin, mean + margin)

    def draws(self, instance: Instance, purpose: object, count: int, least: int = 1) -> Floats:
        """Up to `count` regrets. The `least` will do if they are all alike, and drew nothing from `rng`."""
        self.trial.fixed[self.name] = self.size
        rng = np.random.default_rng(self.trial.seed(self.size, purpose))
        start, values = position(rng), list[float]()
        for attempt in range(1, 20 * count):
            with suppress(Discard):
                values.append(_regret(self.trial.call(instance, rng)))
            if len(values) == count or (
                attempt == least and len(set(values)) <= 1 and position(rng) == start
            ):
                break
        if len(values) < least:
            raise Discard
        self.samples += len(values)
        return np.array(values)


def search(name: str, limit: ClaimedExponent, trial: Trial, stored: Witness | None) -> Outcome:
    small, large = _sizes(trial, name)
    recalled = trial.recall(stored) if stored else None
    small.search([recalled] if recalled else [])
    large.search([*filter(None, [recalled]), *(instance for _, instance in small.leaders[:3])])
    for _, instance in large.leaders[:3]:
        small.score(instance)
    try:
        return _judge(limit, small, large, large.worst())
    except Discard:
        return Outcome("inconclusive", "The claim's assumptions discarded the worst instance's fresh draws.")


def replay(name: str, limit: ClaimedExponent, trial: Trial, witness: Witness) -> Witness | str:
    """The witness is the worst instance at the larger size. That at the smaller is sought again."""
    instance, (small, large) = trial.restore(witness), _sizes(trial, name)
    small.search([instance])
    outcome = _judge(limit, small, large, instance)
    stands = outcome.witness and (outcome.verdict == "refuted" or not trial.is_control)
    return outcome.witness if outcome.witness and stands else outcome.reason[0].lower() + outcome.reason[1:-1]


def _sizes(trial: Trial, name: str) -> tuple[AtSize, AtSize]:
    first, last = check_sizes(name, trial.fixed.get(name))  # A budget or a control may have changed them.
    return AtSize(trial, name, first), AtSize(trial, name, last)


def _judge(limit: ClaimedExponent, small: AtSize, large: AtSize, worst: Instance) -> Outcome:
    trial, sizes = large.trial, [small.size, large.size]
    first, last = small.measure(small.worst()), large.measure(worst)
    evidence = {
        **{key: getattr(small, key) + getattr(large, key) for key in ("instances", "samples", "discarded")},
        "worst_case": {"sizes": sizes, "means": [first.mean, last.mean]},
    }
    if max(first.high, last.high) <= 0:
        return Outcome(
            "inconclusive", "No instance has a mean regret above 0 at either size.", None, evidence
        )

    if first.high <= 0 and not limit.is_upper:  # Any regret at all would then seem to grow without limit.
        return Outcome(
            "inconclusive", "No instance has a mean regret above 0 at the smaller size.", None, evidence
        )

    def exponent(start: float, end: float) -> float:
        if min(start, end) <= 0:
            return math.inf if end > 0 else -math.inf
        return (math.log(end) - math.log(start)) / math.log(large.size / small.size)

    interval = exponent(first.high, last.low), exponent(first.mean, last.mean), exponent(first.low, last.high)
    subject = (
        f"From {large.name} = {small.size:,} to {large.size:,} the worst mean goes from {first.mean:.4g} to "
        f"{last.mean:.4g}, so its exponent"
    )
    outcome = limit.judge(trial, subject, interval, evidence)
    if outcome.verdict == "supported":
        return outcome
    details = {
        "The sides": "The far end of the exponent's interval, and its limit.",
        "Worst mean at each size": {large.name: sizes, "mean": [first.mean, last.mean]},
        "Worst instance at the smaller size": first.instance.values,
    }
    relation, end = ("<=", interval[2]) if limit.is_upper else (">=", interval[0])
    witness = trial.witness(worst, Numeric(relation, end, limit.value, details=details))
    return Outcome(outcome.verdict, outcome.reason, None, outcome.evidence, witness=witness)


def _regret(returned: object) -> float:
    value = returned[()] if isinstance(returned, np.ndarray) else returned
    if not isinstance(value, Real | np.bool_) or not math.isfinite(value):
        raise ValueError(f"a worst_case_growth claim returns one finite number, not {returned!r:.80}")
    return float(value)

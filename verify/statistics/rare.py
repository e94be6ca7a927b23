"""Search for a failure that is too rare to meet by sampling, and confirm it by betting on unbiased estimates.

Pilots of growing size race the instances. A confirmation has a pilot of its own, whose draws are not reused.
Its estimates are then independent and non-negative, with the failure rate as their mean.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from hcb.maths.arrays import Floats
from verify.claims.assumptions import Discard, Undecided
from verify.claims.comparison import Numeric
from verify.claims.results import Statistics
from verify.optimising.racing import Race
from verify.search.instances.drawing import Instance
from verify.search.trial import Trial
from verify.search.vector import Coordinates
from verify.statistics import betting, doubts
from verify.statistics.means import detectable_factor
from verify.statistics.splitting import FAILURE, Splitter, Unsteerable, chance
from verify.statistics.steering import Steered

NAME = "multilevel splitting, and a mixture betting test on its estimates"
LEAST_SAMPLES = 5_000  # A smaller budget could confirm nothing this way, so it is not made to try.
EFFORT = 20  # A confirmation may make this many calls for each sample of the budget.
CHAINS = 16  # In one estimate. Many small estimates win the bet sooner than a few good ones.
RAREST = 1e-14  # Floats blur probabilities below this.
_FIRST_CHAINS, _MOST_CHAINS = 5, 30  # Of a pilot in the race. They double with each heat.
_LOOSE = 300  # A pilot stops once the chance is this many times below the bound.
_NEAR = 1.5  # A confirmation gives up once the rate is evidently below this many times the bound.
_USUAL_SPREAD = np.array([0.05, 0.15, 0.25, 0.4, 0.55, 0.8, 1.6, 4.2])  # Of estimates, over their mean.


def is_rare(trial: Trial, bound: float) -> bool:
    """Whether plain sampling could miss a rate of a few times `bound`, and the budget allows for more."""
    return trial.samples >= LEAST_SAMPLES and bound * trial.samples < 5


@dataclass
class Event:
    """The failure of a claim on one instance."""

    trial: Trial
    instance: Instance
    bound: float
    calls: int = 0
    failures: int = 0
    failing: list[doubts.Failure] = field(default_factory=list)  # The first few.
    estimates: list[float] = field(default_factory=list)  # A confirmation's.
    is_ceiling: bool = False  # Whether they are of a wider event, since failure lay further still.
    log_wealth: float = 0.0
    _log_ratios: list[tuple[float, int]] = field(default_factory=list)  # Each pilot's, with its size.

    def score(self, rng: np.random.Generator) -> float:
        """The excess. Where the sides share a sign it is relative, to weigh an array's elements alike."""
        self.calls += 1
        try:
            found = self.trial.compare(self.instance, rng)
        except TimeoutError:
            raise Unsteerable from None
        except (Exception, Undecided):  # Code that breaks in a far tail says nothing against the claim.
            return -math.inf
        if found.fails:
            self.failures += 1
            if len(self.failing) < doubts.RECHECKS and isinstance(rng, Steered):
                self.failing.append((found, partial(_following, rng.followed)))
            return FAILURE
        left, right = found.left, found.right
        if not found.size or math.isinf(left) or math.isinf(right):
            return -math.inf
        alike = found.relation != "==" and (left > 0 < right or left < 0 > right)
        return found.excess / max(abs(left), abs(right)) if alike else found.excess - (found.relation != "==")

    def pilot(self, chains: int, seed: int) -> None:
        with suppress(Unsteerable):
            levels = Splitter(self.score, seed).pilot(chains, max(self.bound / _LOOSE, RAREST))
            self._log_ratios.append((math.log(chance(levels) / max(self.bound, RAREST)), chains))

    def promise(self) -> float:
        """The log of its rate over its bound, as the pilots have it."""
        weight = sum(chains for _, chains in self._log_ratios)
        return sum(ratio * chains for ratio, chains in self._log_ratios) / weight if weight else -math.inf

    @property
    def rate(self) -> float:
        return float(np.mean(self.estimates))

    @property
    def draw(self) -> Numeric:
        return self.failing[0][0]

    def detectable(self, alpha: float) -> float:
        """The rate that a confirmation would catch about 9 times in 10."""
        count = len(self.estimates) * EFFORT * self.trial.samples // self.calls
        spread = np.concatenate(
            [self.estimates, self.rate * _USUAL_SPREAD]
        )  # A few estimates look too alike.
        return max(self.bound, RAREST) * max(2.0, detectable_factor(spread, max(count, 1), alpha))


def finalists(
    trial: Trial, instances: list[Instance], bound: Callable[[Instance], float]
) -> tuple[list[Event], int]:
    """The instances whose rates seem highest against their bounds, best first, and the calls that it took."""
    events = [Event(trial, instance, bound(instance)) for instance in instances]
    if len(events) == 1:
        return events, 0

    def run(field: list[Event], chains: int) -> None:
        for number, event in enumerate(field):
            event.pilot(chains, trial.seed("pilot", number, chains))
            event.failing.clear()  # Their details may be large.

    race = Race(events, Event.promise, finalists=2, cut=4)
    run(race.field, _FIRST_CHAINS)
    race.narrow()
    ends = []  # Bounds tend to fail worst at the ends of their ranges.
    for instance in _ends(trial, race.field[0].instance):
        with suppress(Discard):
            ends.append(Event(trial, instance, bound(instance)))
    ends = [end for end in ends if is_rare(trial, end.bound)][: len(events) // 4]
    race.field += ends
    for heat, entrants in enumerate(race, 1):
        run(entrants, min(_FIRST_CHAINS * 2**heat, _MOST_CHAINS))
    return race.field, sum(event.calls for event in events + ends)


def confirm(event: Event, seed: int, alpha: float, limit: int) -> Statistics | None:
    """Bet on a new event's estimates, for about `limit` calls. Raises Unsteerable."""
    splitter, totals = Splitter(event.score, seed), np.zeros(1)
    levels = splitter.pilot(40, max(event.bound / _LOOSE, RAREST))
    event.is_ceiling = levels[-1].height < FAILURE
    while event.calls < limit or not event.estimates:
        event.estimates.append(splitter.estimate(levels, CHAINS))
        seen = len(event.estimates)
        if not event.is_ceiling:
            totals = totals + betting.log_gains(np.array(event.estimates[-1:]), event.bound)[0]
            event.log_wealth = float(betting.log_wealth(totals))
        if event.log_wealth >= -math.log(alpha):
            return Statistics(
                test=NAME,
                alpha=alpha,
                seed=seed,
                samples=event.calls,
                failures=event.failures,
                mean=min(event.rate, 1.0),
                bound=event.bound,
            )
        # Most estimates fall below their mean, so the first few get the benefit of much doubt.
        if seen >= 4 and (event.is_ceiling or event.rate * (1 + 20 / seen) < _NEAR * event.bound):
            break
    if not event.rate or (event.is_ceiling and event.rate > max(event.bound, 10 * RAREST)):
        raise Unsteerable
    return None


def _ends(trial: Trial, instance: Instance) -> Iterator[Instance]:
    """The instance with each of its first few numbers at the least and the most that it may be."""
    vector = Coordinates(trial, instance)
    for i in range(min(len(vector.start), 8)):
        for end in (vector.low[i], vector.high[i]):
            z = vector.start.copy()
            z[i] = end
            if (moved := vector.instance(z)) and moved.key != instance.key:
                yield moved


def _following(normals: Floats) -> np.random.Generator:
    rng = Steered(np.random.default_rng(0))
    rng.follow(normals)
    return rng

"""One instance of a statistical claim: draw from it, and confirm a violation on fresh random numbers."""

import copy
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from verify.claims.assumptions import Discard
from verify.claims.comparison import Numeric
from verify.claims.results import Statistics
from verify.search.instances.drawing import Instance
from verify.search.rounding.recheck import is_rounding
from verify.search.trial import Trial
from verify.statistics import betting
from verify.statistics.means import Bet

SUSPICIOUS = math.log(1e4)  # A true claim reaches this wealth once in 10,000 confirmations at most.
ASSURED = math.log(100)  # Evidence that nothing would be found, at which a confirmation gives up.
_REPLACED = 10  # This many discarded draws cost one sample of the budget.
_REMEMBERED = 2_000  # Values that are kept to show their shape.


class Measure(Protocol):
    """How a kind of claim reads the draws of one instance. The first draw may settle its fields."""

    noun: str  # What the claim bounds, such as "mean".
    allowed: float  # The bound, in the claim's units.
    offset: float  # What takes a mean of values to those units.
    bets: list[Bet]  # One for each direction in which the claim could fail, if any.

    def value(self, found: Numeric, fails: bool) -> float: ...

    def refutation(self, sampler: "Sampler") -> str: ...

    def tightness(self, sampler: "Sampler") -> float | None: ...


Measuring = Callable[[Trial, Instance], Measure]


def measure_of(trial: Trial, instance: Instance, measuring: Measuring) -> Measure:
    """Raises Discard if a term such as `failure` has no value on an instance that is assumed away."""
    try:
        return measuring(trial, instance)
    except (ArithmeticError, ValueError, TypeError):
        with suppress(Exception):
            trial.call(instance, np.random.default_rng(trial.seed("terms")))
        raise


class Sampler:
    def __init__(
        self,
        trial: Trial,
        instance: Instance,
        measuring: Measuring,
        *,
        in_full: bool,
        rechecks: int | None = None,
    ) -> None:
        """Only a confirmation is kept `in_full`, since a draw's details may hold a whole run.

        With `rechecks`, only so many failures can count, and each only if rounding does not explain it.
        """
        self._rechecks = rechecks
        self.trial, self.instance, self.in_full = trial, instance, in_full
        self.measure = measure_of(trial, instance, measuring)
        self.count = self.failures = self.dropped = 0
        self.closest: Numeric | None = None  # The first draw that failed, or else the one that came nearest.
        self.nearest = -math.inf
        self.varied = False  # Whether any two draws differed.
        self.values: list[float] = []
        self._first: tuple[float, float] | None = None
        self._telling = self._zero = self._faint = False
        self._total = self._squares = 0.0
        self._log_gains = np.zeros(1)  # Of each stake of each bet.

    def draw(self, rng: np.random.Generator, count: float) -> None:
        """Spend `count` samples. Raises Discard if the claim's assumptions let no draw through."""
        values, goal, stalled, state = [], self.spent + count, 0, None
        while self.count + self.dropped / _REPLACED < goal or not self.count:
            before = None if self._rechecks is None else copy.deepcopy(rng)
            try:
                found = self.trial.compare(self.instance, rng)
            except Discard:
                self.dropped += 1
                if not self.count:  # An assumption that needs no random number is about the instance.
                    stalled, state = stalled + (state == position(rng)), position(rng)
                    if stalled == 3 or self.dropped >= min(max(self.trial.samples // 10, 30), 200):
                        raise
                continue
            if (fails := found.fails) and before is not None:
                fails = self._is_real(found, before)
            values.append(self.measure.value(found, fails))
            self._note(found, fails)
        if values and self.measure.bets:
            batch = np.array(values)
            gains = np.concatenate([bet.log_gains(batch).sum(axis=0) for bet in self.measure.bets])
            self._log_gains = self._log_gains + gains
        self._total += sum(values)
        self._squares += sum(value * value for value in values)
        if self.in_full and len(self.values) < _REMEMBERED:
            self.values += values

    @property
    def spent(self) -> float:
        return self.count + self.dropped / _REPLACED

    @property
    def mean(self) -> float:
        """In the claim's own units."""
        return self._total / self.count + self.measure.offset

    @property
    def log_wealth(self) -> float:
        """Of a gambler who splits one unit evenly over the stakes."""
        return float(np.logaddexp.reduce(self._log_gains)) - math.log(len(self._log_gains))

    @property
    def tested(self) -> bool:
        """Whether a draw could have failed. A residual against an exact 0 could; two tiny sides could not."""
        return self._telling or (self._zero and not self._faint)

    def promise(self) -> tuple[bool, float, float, float]:
        """Ranks instances: the rate at which evidence grows, then how near the mean and a draw came."""
        return self.tested, max(float(self._log_gains.max()) / self.count, 0.0), self._level(0), self.nearest

    def looks_false(self) -> bool:
        """An equality's mean is always on one side or the other, so it must be there by a margin."""
        return self._level(0 if len(self.measure.bets) == 1 else -2) > 1

    def assurance(self, horizon: int) -> float:
        """The evidence, in nats, that `horizon` draws would bring no violation to notice."""
        if self._level(3) >= 1:
            return 0.0
        return min(bet.assurance(self._total / self.count, self.count, horizon) for bet in self.measure.bets)

    def detectable(self, samples: int, alpha: float) -> float:
        bet = max(self.measure.bets, key=lambda bet: bet.level(self._total / self.count))
        kept = max(1, int(samples * self.count / self.spent))
        return bet.detectable(np.array(self.values), kept, alpha) + self.measure.offset

    def _level(self, errors: float) -> float:
        """Of the mean, moved so many standard errors toward failure."""
        mean = self._total / self.count
        margin = errors and errors * math.sqrt(
            max(0.0, self._squares / self.count - mean * mean) / self.count
        )
        return max(bet.level(mean + bet.sign * margin) for bet in self.measure.bets)

    def _is_real(self, found: Numeric, before: np.random.Generator) -> bool:
        if not self._rechecks:
            return False
        self._rechecks -= 1
        return not is_rounding(self.trial, self.instance, found, lambda: (copy.deepcopy(before),))

    def _note(self, found: Numeric, fails: bool) -> None:
        self.count += 1
        self.failures += fails
        if not self.varied:
            self._first = self._first or (found.left, found.right)
            self.varied = self._first != (found.left, found.right)
        if not found.size:
            return
        if not self._telling:
            self._telling = fails or found.telling
            if math.isfinite(found.left - found.right):
                self._zero |= not (found.left and found.right)
                self._faint |= bool(found.left and found.right)
        if self.nearest < 3 and (rank := 3.0 if fails else found.closeness) > self.nearest:
            self.closest = found if self.in_full else replace(found, details=None)
            self.nearest = rank


@dataclass(frozen=True)
class Confirmation:
    sampler: Sampler
    statistics: Statistics | None  # None unless the violation is confirmed.


def confirm(
    sampler: Sampler, seed: int, alpha: float, limit: int, overtime: int = 0, assured: float = ASSURED
) -> Confirmation:
    """Bet against the claim for `limit` draws of a new sampler, and `overtime` more while it looks false.

    A true claim loses with probability alpha at most, whenever the betting stops.
    """
    rng, horizon = np.random.default_rng(seed), limit + overtime
    while (spent := sampler.spent) < horizon and (spent < limit or sampler.looks_false()):
        sampler.draw(rng, min(horizon - spent, 1 + spent // 16))
        if not sampler.measure.bets:
            break
        if sampler.log_wealth >= -math.log(alpha):
            statistics = Statistics(
                test=betting.NAME,
                alpha=alpha,
                seed=seed,
                samples=sampler.count,
                failures=sampler.failures,
                mean=sampler.mean,
                bound=sampler.measure.allowed,
            )
            return Confirmation(sampler, statistics)
        if sampler.count >= min(limit / 8, 100) and sampler.assurance(horizon) >= assured:
            break
    return Confirmation(sampler, None)


def position(rng: np.random.Generator) -> object:
    """It changes when anything is drawn or spawned."""
    return rng.bit_generator.state, getattr(rng.bit_generator.seed_seq, "n_children_spawned", 0)

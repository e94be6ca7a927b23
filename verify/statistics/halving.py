"""Search a statistical claim by successive halving, and put the most promising instances to the test."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from verify.claims.assumptions import Discard
from verify.claims.results import Outcome, Witness
from verify.optimising.racing import Race
from verify.search.trial import Trial, too_few
from verify.statistics import doubts
from verify.statistics.confirming import OVERTIME, SHARES, Confirmer, alpha_for
from verify.statistics.sampling import SUSPICIOUS, Confirmation, Measuring, Sampler

FINALISTS = SHARES["finalist"][1]
FLAGRANT = math.log(1e3)  # Wealth in the search at which an instance is put to the test at once.


class Halving:
    """One search of one claim. A kind may go on from its `entered` instances."""

    def __init__(self, trial: Trial, measuring: Measuring) -> None:
        self.trial, self.measuring, self.confirmer = trial, measuring, Confirmer(trial, measuring)
        self.entered: list[Sampler] = []  # The instances that could show a violation.
        self.worst: Sampler | None = None  # Of an unrefuted claim's finalists.
        self._tally = dict.fromkeys(("discarded", "vacuous", "beyond_budget"), 0)
        self._finalists: list[Sampler] = []

    def run(self, stored: Witness | None) -> Outcome:
        if test := self.confirmer.stored(stored):
            return self.confirmer.refuted(test, {"instances": 1})
        if test := next(filter(None, self._violations()), None):
            return self.confirmer.refuted(test, self._counts([test.sampler]), not self.trial.is_control)
        return self._unrefuted()

    def _violations(self) -> Iterator[Confirmation | None]:
        """The search proper. It goes on only while the caller asks for more."""
        trial = self.trial
        stages = max(1, math.ceil(math.log2(trial.instances / FINALISTS)))
        yield from self._enter(max(1, trial.samples // stages // trial.instances))
        if self._is_empty():
            return
        race = Race(self.entered, Sampler.promise, FINALISTS)
        race.narrow()
        for stage, field in enumerate(race, 1):
            yield self._if_flagrant(field[0])
            rng = np.random.default_rng(trial.seed(stage))
            for sampler in field:
                sampler.draw(rng, max(1, trial.samples // stages // len(field)))
        for rank, sampler in enumerate(race.field):
            limits = (trial.samples, OVERTIME * trial.samples) if rank == 0 else (trial.samples // 3 or 1, 0)
            test = self.confirmer.attempt(sampler.instance, "finalist", *limits)
            if test and not test.statistics:
                self._finalists.append(test.sampler)
            yield self.confirmer.standing(test)

    def _enter(self, samples: int) -> Iterator[Confirmation | None]:
        """Make each instance's first draws, and count those that could show no violation."""
        trial, tally, alpha = self.trial, self._tally, alpha_for(self.trial, "finalist")
        rng, dropped = np.random.default_rng(trial.seed(0)), 0
        leaders: list[Sampler] = []
        idle: list[Sampler] = []
        for instance in trial.candidates(self.entered, lambda: [leader.instance for leader in leaders]):
            sampler = None
            try:
                sampler = Sampler(trial, instance, self.measuring, in_full=False)
                sampler.draw(rng, 1)
            except Discard:
                tally["discarded"] += 1
                if (dropped := dropped + (sampler.dropped if sampler else 0)) > 20 * trial.samples + 2_000:
                    break
                continue
            if not any(bet.confirmable(trial.samples, alpha) for bet in sampler.measure.bets):
                tally["beyond_budget" if sampler.measure.bets else "vacuous"] += 1
                idle.append(sampler)
            else:
                sampler.draw(rng, samples - 1)
                while sampler.failures == sampler.count and sampler.spent < 24 and sampler.looks_false():
                    if sampler.log_wealth >= FLAGRANT:
                        break
                    sampler.draw(rng, 1)
                if sampler.log_wealth < FLAGRANT or not self.confirmer.excuses(sampler):
                    self.entered.append(sampler)
                    leaders[:] = sorted([*leaders, sampler], key=Sampler.promise)[-FINALISTS:]
                    yield self._if_flagrant(sampler)
            if len(idle) + 3 * self.confirmer.rounding >= 3 * trial.instances:
                break
        for sampler in () if self.entered else idle:  # One draw cannot show that a measure has read it right.
            sampler.draw(rng, max(1, trial.samples // 10 // len(idle)))
        tally["discarded"] += trial.rejected

    def _if_flagrant(self, sampler: Sampler) -> Confirmation | None:
        if sampler.log_wealth < FLAGRANT:
            return None
        limit = min(self.trial.samples, 50 + 8 * sampler.count)
        return self.confirmer.standing(self.confirmer.attempt(sampler.instance, "flagrant", limit))

    def _unrefuted(self) -> Outcome:
        evidence = self._counts(self._finalists)
        tests = [test for test in self._finalists if test.tested and test.measure.bets]
        if not tests or self.confirmer.doubtful:
            return Outcome("inconclusive", self._why_untested(), evidence=evidence)
        # The figures come from fresh draws: the search's own are biased toward its luckiest instances.
        self.worst = worst = max(tests, key=lambda test: test.promise()[2:])
        remark, measure = doubts.remark_on_seeds([worst, *tests]), worst.measure
        reach = worst.detectable(self.trial.samples, alpha_for(self.trial, "finalist"))
        evidence |= {"observed": worst.mean, "bound": measure.allowed, "detectable": reach}
        longest = sorted(self.entered, key=lambda sampler: sampler.count, reverse=True)[:25]
        outcome = Outcome("supported", "", None, evidence, [(s.mean, s.measure.allowed) for s in longest])
        found = f"The worst {measure.noun} was {worst.mean:.3g} against a bound of {measure.allowed:.3g}"
        if any(test.log_wealth >= SUSPICIOUS for test in tests):
            reason = f"{found}: likely a violation, but the budget could not confirm it at this alpha."
            return replace(outcome, verdict="inconclusive", reason=reason)
        reason = (
            f"{searched(evidence)} {found}. A {measure.noun} of {reach:.3g} there would be confirmed 9 times "
            f"in 10.{remark}"
        )
        tightness = measure.tightness(worst)
        return replace(outcome, reason=reason, tightness=tightness and min(tightness, 1.0))

    def _counts(self, tests: list[Sampler]) -> dict[str, Any]:
        untested = sum(not sampler.tested for sampler in self.entered)
        return {
            "instances": max(len(self.entered) - untested, sum(test.tested for test in tests)),
            **self._tally,
            "vacuous": self._tally["vacuous"] + untested,
            "rounding": self.confirmer.rounding,
            "samples": sum(sampler.count for sampler in (*self.entered, *tests)),
            "discarded_draws": sum(sampler.dropped for sampler in (*self.entered, *tests)),
        }

    def _is_empty(self) -> bool:
        return too_few(len(self.entered), self._tally["discarded"], self.trial.instances)

    def _why_untested(self) -> str:
        entered, tally = len(self.entered), self._tally
        if self.confirmer.rounding:
            return "It fails often, but rounding explains the failures that were computed again."
        if not entered and tally["beyond_budget"]:
            return "No violation could have been confirmed with so few samples at this alpha."
        if not entered and tally["vacuous"]:
            return "The bound is vacuous at this size: it holds for any outcome on every instance drawn."
        if self._is_empty():
            drawn = entered + tally["discarded"]
            return f"Only {entered} of {drawn:,} instances met the claim's assumptions."
        if not self._finalists:
            return "The claim's assumptions discarded every finalist."
        return doubts.why_blind([sampler.closest for sampler in self._finalists])


def searched(evidence: dict[str, Any]) -> str:
    instances = evidence["instances"]
    return f"No violation in {instances:,} instance{'s' * (instances > 1)} and {evidence['samples']:,} draws."

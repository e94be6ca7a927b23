"""Confirm, simplify and replay a violation.

Only a confirmation can refute, and each has a fixed share of alpha, so all of them together are wrong
with probability alpha at most.
"""

from contextlib import suppress
from typing import Any

from verify.claims.assumptions import Discard, Undecided
from verify.claims.results import Outcome, Witness
from verify.search.instances.drawing import Instance
from verify.search.links import naming_part
from verify.search.shrinking import shrink
from verify.search.sweep import boundaries
from verify.search.trial import Trial
from verify.statistics import doubts
from verify.statistics.sampling import ASSURED, Confirmation, Measuring, Sampler, confirm

OVERTIME = 4  # Further budgets for an instance that still looks false.
SWEPT = 5_000  # The least budget of samples that pays for finding a witness's boundaries.
# Each purpose's share of alpha, and the most confirmations that it may make. The shares add up to 1.
SHARES = {
    "stored": (1 / 8, 1),
    "finalist": (3 / 8, 3),
    "flagrant": (1 / 8, 8),
    "rare": (1 / 8, 2),
    "simpler": (1 / 4, 100),
}


def alpha_for(trial: Trial, purpose: str) -> float:
    share, most = SHARES[purpose]
    return trial.conditions.alpha * share / most


class Confirmer:
    """It keeps the account of alpha for one search."""

    def __init__(self, trial: Trial, measuring: Measuring) -> None:
        self.trial, self.measuring = trial, measuring
        self.witnessed: Sampler | None = None  # The draws behind the witness.
        self.doubtful = False  # Whether rounding explained only some of an instance's failures.
        self.rounding = 0  # Instances with failures that rounding explained.
        self._shares: dict[int, float] = {}  # For each instance that was checked, how many it explained.
        self._made = dict.fromkeys(SHARES, 0)

    def attempt(
        self, instance: Instance, purpose: str, limit: int, overtime: int = 0, assured: float = ASSURED
    ) -> Confirmation | None:
        """None if the purpose has no alpha left, or the claim's assumptions discard the instance."""
        if self._made[purpose] == SHARES[purpose][1]:
            return None
        self._made[purpose] += 1
        seed, alpha = self.trial.seed("confirm", purpose, self._made[purpose]), alpha_for(self.trial, purpose)
        with suppress(Discard):
            return confirm(self._sampler(instance), seed, alpha, limit, overtime, assured)
        return None

    def excuses(self, sampler: Sampler) -> bool:
        """Whether rounding explains every failure on its instance that is computed again."""
        if (key := sampler.instance.key) not in self._shares:
            self._shares[key] = doubts.share_of_rounding(
                self.trial, sampler.instance, doubts.failures(sampler)
            )
            self.rounding += self._shares[key] > 0
        return self._shares[key] == 1

    def standing(self, test: Confirmation | None) -> Confirmation | None:
        """The test, if it confirmed a violation that rounding does not explain."""
        if test is None or test.statistics is None:
            return None
        if self.excuses(test.sampler):
            return None
        if test.sampler.measure.noun == "mean" and doubts.shifts_the_mean(test.sampler):
            self.rounding, self.doubtful = self.rounding + 1, True
            return None
        if not self._shares[test.sampler.instance.key]:
            return test
        careful = self._sampler(test.sampler.instance, rechecks=300)
        test = confirm(careful, test.statistics.seed, test.statistics.alpha, 4 * int(test.sampler.spent))
        self.doubtful |= test.statistics is None
        return test if test.statistics else None

    def stored(self, witness: Witness | None) -> Confirmation | None:
        """Fresh numbers keep the test valid. The long leash keeps a gate from flaking on them."""
        if not (witness and witness.statistics and (instance := self.trial.recall(witness))):
            return None
        samples = self.trial.samples
        limit = max(samples, 10 * min(witness.statistics.samples, (1 + OVERTIME) * samples))
        return self.standing(self.attempt(instance, "stored", limit, assured=3 * ASSURED))

    def replay(self, witness: Witness) -> Witness | str:
        instance, old = self.trial.restore(witness), witness.statistics
        if old is None:
            return "the claim is now of another kind"
        # Room beyond the stored count, for a claim whose draws have changed, but not its truth.
        limit = 10 * min(old.samples, 10 * self.trial.samples) + 100
        test = confirm(self._sampler(instance), old.seed, old.alpha, limit, OVERTIME * limit, 3 * ASSURED)
        if test.statistics is None:
            return f"{test.sampler.count:,} draws confirm no violation"
        standing = self.standing(test)
        return (standing and self.refuted(standing, {}).witness) or "its failures are rounding errors"

    def refuted(self, test: Confirmation, evidence: dict[str, Any], refine: bool = False) -> Outcome:
        """To `refine` is to simplify the witness, and find where the claim starts to fail."""
        trial, first, statistics = self.trial, test.sampler, test.statistics
        assert statistics is not None

        def fails(twin: Trial) -> bool:
            fresh = Sampler(twin, first.instance, self.measuring, in_full=False)
            again = confirm(fresh, statistics.seed, statistics.alpha, twin.samples, OVERTIME * twin.samples)
            return bool(again.statistics) and (fresh.varied or first.varied)

        remark = doubts.check_own_seeds(trial, first.instance, first.varied, fails)
        if refine and not remark:
            test = self._simplify(test)
            if trial.samples >= SWEPT:
                evidence = evidence | {
                    "boundaries": boundaries(trial, test.sampler.instance, self._fails, 40)
                }
        self.witnessed = sampler = test.sampler
        assert sampler.closest is not None
        witness = trial.witness(sampler.instance, sampler.closest, test.statistics)
        reason, points = sampler.measure.refutation(sampler), [(sampler.mean, sampler.measure.allowed)]
        return Outcome(
            "refuted", naming_part(sampler.closest) + reason + remark, None, evidence, points, witness
        )

    def _sampler(self, instance: Instance, rechecks: int | None = None) -> Sampler:
        return Sampler(self.trial, instance, self.measuring, in_full=True, rechecks=rechecks)

    def _simplify(self, first: Confirmation) -> Confirmation:
        """Keep a simpler instance only if it confirms too, and about as fast. The edge of failure won't."""
        limit, spent = min(self.trial.samples, 100 + 3 * int(first.sampler.spent)), 0.0

        def confirms(instance: Instance) -> Confirmation | None:
            nonlocal spent
            with suppress(Exception, Undecided):  # The claim is refuted already. This is just no witness.
                if spent <= self.trial.samples and (test := self.attempt(instance, "simpler", limit)):
                    spent += test.sampler.spent
                    return test if test.statistics else None
            return None

        test = shrink(first.sampler.instance, first, self.trial.redraw, confirms, SHARES["simpler"][1])[1]
        return first if test is first else self.standing(test) or first

    def _fails(self, instance: Instance) -> bool | None:
        """For a boundary, which refutes nothing. The claim holds only where the draws show that too."""
        with suppress(Exception, Discard, Undecided):
            sampler, limit = self._sampler(instance), self.trial.samples // 20
            if confirm(sampler, self.trial.seed("boundaries"), 0.01, limit).statistics:
                return True
            return False if not sampler.measure.bets or sampler.assurance(limit) >= ASSURED else None
        return None

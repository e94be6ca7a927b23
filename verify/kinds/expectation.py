"""A mean is bounded, or is a given value."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import SupportsFloat, Unpack

import numpy as np

from verify.claims.assumptions import Undecided
from verify.claims.claim import Decorator, Given, Kind, Options, declare, takes_options
from verify.claims.comparison import Numeric
from verify.claims.results import Outcome, Witness
from verify.errors import UsageError
from verify.search.instances.drawing import Instance
from verify.search.links import with_links
from verify.search.trial import Trial
from verify.statistics.confirming import Confirmer
from verify.statistics.dependence import depends_on_chance
from verify.statistics.halving import Halving
from verify.statistics.means import Bet, Bounded, SubGaussian
from verify.statistics.sampling import Sampler

_UNDRAWN = 5  # An event that n draws did not meet has a chance below this over n, 99 times in 100.
_UNSEEN = (
    "The right side may depend on chance, but never varied in the draws, so its mean is unknown. If it is "
    "fixed, compute it from the claim's arguments alone."
)
_WEAK = {"<": "<=", ">": ">="}  # No sample shows that two means tie.
_SIGNS = {"<=": (1,), ">=": (-1,), "==": (1, -1)}  # The directions in which the left side could be wrong.
_ALLOWS = {"<=": "allows", ">=": "needs at least", "==": "needs"}
_NEEDS_END = {
    1: "Without a finite lower end in within, or sub_gaussian, no sample shows that a mean is too high.",
    -1: "Without a finite upper end in within, or sub_gaussian, no sample shows that a mean is too low.",
}


@takes_options
def in_expectation(
    id: str,
    given: Given | None = None,
    *,
    within: Callable[..., tuple[float, float]] | tuple[float, float] | None = None,
    sub_gaussian: Callable[..., float] | float | None = None,
    **options: Unpack[Options],
) -> Decorator:
    """On every instance, the comparison that one draw `function(rng, ...)` returns holds of its sides' means.

    id: The claim's name, in lower-case letters, digits, dots and hyphens.
    given: A Hypothesis strategy for each argument but `rng`.
    within: The range (low, high) of the left side, and of the right side if that is random. `at_most`
        needs a finite low end, and `at_least` a finite high end. `equal`, or a random right side, needs both.
    sub_gaussian: In place of `within`, a sigma such that left - right is sigma-sub-Gaussian about its mean.

    Either may be a function of any of the claim's arguments. The function compares two numbers, and takes
    all randomness from `rng`. `verify.assume` discards one draw, which makes the claim conditional.

    >>> import math, verify
    >>> @verify.in_expectation("mine.wait", within=(1, math.inf))
    ... def wait(rng):
    ...     "The first six comes within 4 throws, on average."
    ...     return verify.at_most(rng.geometric(1 / 6), 4)
    >>> verify.audit(wait)[0].verdict
    'refuted'
    """
    if (within is None) == (sub_gaussian is None):
        raise UsageError(f"claim {id}: give exactly one of within and sub_gaussian")
    if not (within is None or callable(within) or _is_pair(within)):
        raise UsageError(f"claim {id}: within must be two numbers, or a function that returns them")
    if not (sub_gaussian is None or callable(sub_gaussian) or isinstance(sub_gaussian, SupportsFloat)):
        raise UsageError(f"claim {id}: sub_gaussian must be a number, or a function that returns one")
    return declare(id, IN_EXPECTATION, given, {"within": within, "sub_gaussian": sub_gaussian}, options)


def _is_pair(ends: object) -> bool:
    if not isinstance(ends, tuple | list | np.ndarray):
        return False
    return len(ends) == 2 and all(isinstance(end, SupportsFloat) for end in ends)


class RightVaries(BaseException):
    """The right side was taken as fixed, and is not. So nothing found so far counts."""

    def __init__(self, unseen: bool = False) -> None:
        self.unseen = unseen  # Whether only its code shows that, and no draw.


class Mean:
    """A draw counts its left side or, if the right may be random, the difference."""

    noun = "mean"

    def __init__(self, trial: Trial, instance: Instance, *, random_right: bool, gaps: list[str]) -> None:
        """A direction that cannot be tested adds its reason to `gaps`."""
        self.bets: list[Bet] = []
        self.allowed, self.offset, self.relation = math.nan, 0.0, ""  # The first draw tells.
        self.sigma, self.low, self.high = None, -math.inf, math.inf
        self._gaps, self._count, self._mean, self._spread = gaps, 0, 0.0, 0.0
        if trial.claim.terms["within"] is None:
            self.sigma = float(trial.term("sub_gaussian", instance.values))
            if not self.sigma >= 0:
                raise ValueError(f"sub_gaussian is {self.sigma}, but must be at least 0")
        else:
            self.low, self.high = map(float, trial.term("within", instance.values))
            if not (self.low <= self.high and self.low < math.inf and self.high > -math.inf):
                raise ValueError(f"within is ({self.low}, {self.high}), which is not a range")
        self.subtracts = random_right or self.sigma is not None
        rounding = 1e-12 + 1e-9 * max((abs(x) for x in (self.low, self.high) if math.isfinite(x)), default=0)
        self._least, self._most = self.low - rounding, self.high + rounding

    def value(self, found: Numeric, fails: bool) -> float:
        if found.relation in _WEAK:
            found = replace(found, relation=_WEAK[found.relation], fails_at_tie=False)
        left, right = found.left, found.right
        if found.size > 1 or found.relation not in _SIGNS or self.relation not in ("", found.relation):
            raise TypeError("an in_expectation claim must return one comparison of two numbers, of one kind")
        if not found.size:
            raise Undecided("The claim compares nothing.")
        if not self._least <= left <= self._most:
            raise ValueError(f"the left side is {left}, outside within = ({self.low}, {self.high})")
        if not self.relation:
            self._settle(found)
        if not self.subtracts and not math.isclose(right, self.allowed, rel_tol=1e-12):
            raise RightVaries
        if right == self.allowed and math.isinf(right):
            return 0.0
        if not math.isfinite(left - right):
            raise Undecided("A side is infinite, or overflows, in some draws, so it has no mean to test.")
        return self._difference(left, right) if self.subtracts else left

    def refutation(self, sampler: Sampler) -> str:
        return (
            f"The mean of {sampler.count:,} fresh draws is {sampler.mean:.4g}, where the claim "
            f"{_ALLOWS[self.relation]} {self.allowed:.4g}."
        )

    def tightness(self, sampler: Sampler) -> float | None:
        closeness = Numeric(self.relation, sampler.mean, self.allowed).closeness
        return closeness if closeness >= 0 else None

    @property
    def premise(self) -> str:
        """What a refutation takes on trust, or from the draws."""
        if self.sigma is not None:
            return f"The left side minus the right is {self.sigma:.4g}-sub-Gaussian about its mean."
        if self.subtracts:
            return f"Each side lies from {self.low:.4g} to {self.high:.4g}."
        return (
            f"The left side lies from {self.low:.4g} to {self.high:.4g}. The right side is fixed, since no "
            "random number goes into it."
        )

    def _settle(self, found: Numeric) -> None:
        self.relation, self.allowed, right = found.relation, found.right, found.right
        if math.isinf(right):
            if found.fails:
                raise ValueError(f"the right side is {right}")
            return
        slack, width = found.atol + found.rtol * abs(right), self.high - self.low
        for sign in _SIGNS[self.relation]:
            if self.sigma is not None:
                if self.sigma < math.inf:
                    self.bets.append(SubGaussian(slack, max(self.sigma, slack, 1e-300), sign))
            elif self.subtracts and width == math.inf:
                self._gaps.append("A random right side needs sub_gaussian, or two finite ends in within.")
            elif self.subtracts:
                self.bets += [Bounded(slack, -width, width, sign)] if slack < width else []
            else:
                low, high = sorted((sign * self.low, sign * self.high))
                if low == -math.inf and sign * right + slack < high:
                    self._gaps.append(_NEEDS_END[sign])
                elif sign * right + slack < high:
                    self.bets.append(Bounded(sign * right + slack, low, high, sign))

    def _difference(self, left: float, right: float) -> float:
        if self.bets and not self._least <= right <= self._most and right != self.allowed:
            raise ValueError(
                f"the right side varies, and is {right}, outside within = ({self.low}, {self.high})"
            )
        self._count += 1
        self.offset = self.allowed = self.allowed + (right - self.allowed) / self._count
        change = left - right - self._mean
        self._mean += change / self._count
        self._spread += change * (left - right - self._mean)
        if self._count % 8 == 0 and self.bets and isinstance(bet := self.bets[0], SubGaussian):
            # The chi-square's Chernoff bound holds of sub-Gaussian draws too, so this errs once in e^40.
            ratio = self._spread / (self._count - 1) / bet.sigma / bet.sigma
            if ratio > 1 and (self._count - 1) * (ratio - 1 - math.log(min(ratio, 1e300))) > 80:
                deviation = bet.sigma * math.sqrt(ratio)
                raise ValueError(
                    f"the draws have a deviation of {deviation:.3g}, above sub_gaussian = {self.sigma}"
                )
        return left - right


def search(trial: Trial, stored: Witness | None) -> Outcome:
    try:
        return _search(trial, stored, random_right=False)
    except RightVaries as varies:
        outcome = _search(trial, stored, random_right=True)
        if varies.unseen and outcome.verdict != "refuted":
            return Outcome("inconclusive", _UNSEEN, evidence=outcome.evidence)
        return outcome


def replay(trial: Trial, witness: Witness) -> Witness | str:
    def again(random_right: bool) -> Witness | str:
        confirmer = Confirmer(trial, partial(Mean, random_right=random_right, gaps=[]))
        found = confirmer.replay(witness)
        return found if isinstance(found, str) else _with_premise(confirmer, found)[0]

    try:
        return again(False)
    except RightVaries:
        return again(True)


def _search(trial: Trial, stored: Witness | None, random_right: bool) -> Outcome:
    gaps: list[str] = []
    halving = Halving(trial, partial(Mean, random_right=random_right, gaps=gaps))
    outcome = halving.run(stored)
    if outcome.witness:
        witness, premise = _with_premise(halving.confirmer, outcome.witness)
        return replace(outcome, reason=f"{outcome.reason} {premise}", witness=witness)
    if gaps:
        return Outcome("inconclusive", gaps[0], evidence=outcome.evidence)
    if (
        (worst := halving.worst)
        and _could_hide_a_failure(worst)
        and depends_on_chance(trial, worst.instance, ["right"])
    ):
        return Outcome("inconclusive", _UNSEEN, evidence=outcome.evidence)
    return outcome


def _with_premise(confirmer: Confirmer, witness: Witness) -> tuple[Witness, str]:
    """A few draws may confirm a violation, but it takes many to show that its premise is false."""
    sampler, trial = confirmer.witnessed, confirmer.trial
    assert sampler is not None
    assert isinstance(sampler.measure, Mean)
    if not trial.is_control or sampler.measure.subtracts:  # The claim's own draws have borne out `within`.
        sampler.draw(
            np.random.default_rng(trial.seed("premise")), max(20, trial.samples // 4) - sampler.spent
        )
    if not sampler.measure.subtracts and depends_on_chance(trial, sampler.instance, ["right"]) is not False:
        raise RightVaries(unseen=True)
    premise = sampler.measure.premise
    return witness.model_copy(update={"details": witness.details | {"The test assumes": premise}}), premise


def _could_hide_a_failure(sampler: Sampler) -> bool:
    """Whether values of the right side, too rare to be drawn, could carry its mean past the left's."""
    mean = sampler.measure
    assert isinstance(mean, Mean)
    room = {"<=": mean.allowed - mean.low, ">=": mean.high - mean.allowed, "==": mean.high - mean.low}
    return not mean.subtracts and room[mean.relation] * _UNDRAWN / sampler.count > abs(
        mean.allowed - sampler.mean
    )


IN_EXPECTATION = Kind(
    "in_expectation", *with_links(search, replay), instances=200, samples=20_000, leading=("rng",)
)

"""The parameter and the variants under which a randomised learner's runs are likely."""

import math
from functools import cache, partial

from scipy.optimize import minimize_scalar

from verify.conformance.algorithm import Maker, sample
from verify.conformance.bets import Wealth
from verify.conformance.causes.findings import fixed_value, roundings, scaled
from verify.conformance.distribution import BettingTest, chances_under, surprise_of
from verify.conformance.matches import Match, play

REJECTED = 5  # The log wealth at which a candidate no longer explains the runs.
BEHIND = 15  # The log likelihood by which one may trail the best.
AHEAD = 3  # And by which it must lead the reference.


def explain(test: BettingTest) -> tuple[float | None, list[str]]:
    """The factor by which the parameter is off, if that explains the runs, and the variants that do."""
    algorithm, right = test.algorithm, test.algorithm.conventions[test.convention]
    if not (algorithm.variants or algorithm.fit):
        return None, []
    runs = _telling(test) + _further(test, right)

    @cache
    def surprise(maker: Maker, tested: bool = True) -> float:
        """Infinite, if it is `tested` and the bets against it win."""
        wealth, total = Wealth(stage.about for stage in algorithm.stages.values()), 0.0
        for place, run in runs:
            total += surprise_of(chances := chances_under(maker, run))
            if tested:
                wealth.add(run, chances, place)
                if wealth.log() > REJECTED:
                    return math.inf
        return total

    found: dict[str | float, float] = {
        name: min(map(surprise, makers)) for name, makers in algorithm.variants.items()
    }
    if algorithm.fit and fixed_value(algorithm) != 0:
        at = cache(partial(scaled, algorithm, right))
        best = minimize_scalar(
            lambda x: surprise(at(math.exp(x)), False), bounds=(-4, 4), options={"xatol": 0.03}
        )
        near = (
            f for f in roundings(algorithm, math.exp(best.x)) if surprise(at(f), False) <= best.fun + AHEAD
        )
        if abs(best.x) < 3.5:
            factor = next(near, math.exp(best.x))
            found[factor] = surprise(at(factor))
    enough = min(surprise(right, False) - AHEAD, min(found.values(), default=0) + BEHIND)
    kept = sorted((key for key in found if found[key] < enough), key=found.__getitem__)
    return next((key for key in kept if not isinstance(key, str)), None), [
        k for k in kept if isinstance(k, str)
    ]


def _telling(test: BettingTest) -> list[tuple[str, Match]]:
    """Some of the test's own runs, from the stages where the bets won most."""
    chosen, room = [], test.algorithm.rounds / 10
    for place, run in sorted(test.runs, key=lambda pair: -test.wealth.log(pair[0])):
        if room > 0:
            chosen.append((place, run))
            room -= len(run.history)
    return chosen


def _further(test: BettingTest, right: Maker) -> list[tuple[str, Match]]:
    """A refutation may take only a few runs, which many candidates would fit."""
    share = 6 if test.rounds < test.algorithm.rounds / 10 else 16
    stages = [stage for stage in test.algorithm.stages.values() for _ in range(math.ceil(stage.runs / share))]
    runs = [
        play(
            test.make,
            test.algorithm.setup(sample(stage.menus, 10**6 - i)),
            {"": right},
            min(stage.rounds, 400),
        )
        for i, stage in enumerate(stages, start=1)
    ]
    return [(stage.about, run) for stage, run in zip(stages, runs, strict=True) if not run.broken]

"""Judge a randomised learner: choose the runs, and bet on them against each convention."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from verify.conformance.algorithm import Algorithm, Maker, Stage, sample
from verify.conformance.bets import ALL, NAME, Wealth
from verify.conformance.decisions import Chances, chances_of
from verify.conformance.matches import Match, drawing, follow, play, plays_alike
from verify.conformance.reports import Report, bare, total

SUSPECT = 0.5  # The log wealth, of all bets or one stage's, above which the test goes on past its budget.
SURPRISE = 20  # Two right learners play alike, where -log of that play's chance is this, once in 5e8.
LONE_RUNS = 3


@dataclass
class BettingTest:
    """It refutes once the bets against every convention have reached 1 / alpha."""

    make: Callable[..., Any]
    algorithm: Algorithm
    alpha: float
    runs: list[tuple[str, Match]] = field(default_factory=list)  # Each with its stage's `about`.
    rounds: int = 0
    refuted: bool = False
    broken: Match | None = None

    def __post_init__(self) -> None:
        places = [stage.about for stage in self.algorithm.stages.values()]
        self.standing = {name: Wealth(places) for name in self.algorithm.conventions}

    @property
    def convention(self) -> str:
        """The one that fits best."""
        return min(self.standing, key=lambda name: self.standing[name].log())

    @property
    def wealth(self) -> Wealth:
        return self.standing[self.convention]

    def add(self, stage: Stage, seed: int) -> bool:
        """Play one more run, whose seed no other has. Returns whether the test is over."""
        makers = {name: self.algorithm.conventions[name] for name in self.standing}
        run = play(self.make, self.algorithm.setup(sample(stage.menus, seed)), makers, stage.rounds)
        self.runs.append((stage.about, run))
        self.rounds += len(run.decided)
        if run.broken:
            self.broken = run
            return True
        for name, wealth in self.standing.items():
            wealth.add(run, run.chances.get(name, []), stage.about)
        left = {
            name: wealth for name, wealth in self.standing.items() if wealth.log() < -math.log(self.alpha)
        }
        self.standing, self.refuted = left or self.standing, not left
        return self.refuted

    def report(self) -> Report:
        report, log = total([run for _, run in self.runs]), self.wealth.log()
        report.branches.update(about for about, run in self.runs for _ in run.decided)
        if self.refuted:
            report.fault, report.final = self._departure(), True
            report.details = bare({"fault": report.fault, "departures": self.wealth.departures()})
        elif self.rounds:
            report.note = self.wealth.detectable(self.alpha)
            report.conventions = list(self.standing) * (len(self.algorithm.conventions) > 1)
        report.randomised = {
            "test": NAME,
            "alpha": self.alpha,
            "rounds": self.rounds,
            "log_wealth": round(log, 3),
        }
        report.randomised |= {"detectable": report.note or None, "departure": report.fault or None}
        return report

    def _departure(self) -> str:
        (what, where, rounds, share, expected), *_ = zip(*self.wealth.departures().values(), strict=True)
        digits = next((n for n in range(3) if abs(share - expected) > 4 * 10.0 ** (-2 - n)), 3)
        start = "The" if where == ALL else f"In {where}, the"
        return (
            f"{start} learner plays {what} in {share:.{digits}%} of {rounds:,} rounds, where the reference "
            f"does so in {expected:.{digits}%}."
        )


def run_test(
    make: Callable[..., Any], algorithm: Algorithm, seed: int, alpha: float, depth: float = 1
) -> BettingTest:
    """`depth` times every stage's runs, mixed evenly. Then as many again where the learner looks worst."""
    test, seeds = BettingTest(make, algorithm, alpha), _seeds(seed)
    counts = [(stage, math.ceil(depth * stage.runs)) for stage in algorithm.stages.values()]
    turns = [((i + 0.5) / count, stage) for stage, count in counts for i in range(count)]
    for _, stage in sorted(turns, key=lambda turn: (turn[0], turn[1].rounds)):
        if test.add(stage, next(seeds)):
            return test
    budget = 2 * test.rounds
    for _ in range(10 * len(turns)):
        stage = max(algorithm.stages.values(), key=lambda stage: test.wealth.log(stage.about))
        suspect = max(test.wealth.log(), test.wealth.log(stage.about)) > SUSPECT
        if not suspect or test.rounds >= budget or test.add(stage, next(seeds)):
            break
    return test


def ignores_rng(make: Callable[..., Any], algorithm: Algorithm, seed: int) -> bool:
    """Whether it plays alike from different generators, for longer than chance explains."""
    stage, surprise = algorithm.stages["long-runs"], dict.fromkeys(algorithm.conventions, 0.0)
    for case in (sample(stage.menus, seed) for seed in itertools.islice(_seeds(seed), 40)):
        one = play(make, algorithm.setup(case), algorithm.conventions, 150, stream=5)
        # Tied actions count as one, since some break their ties with rng and draw all else from a fixed seed.
        if one.broken or not plays_alike(make, one, stream=6):
            return False
        for name, chances in one.chances.items():
            surprise[name] += surprise_of(chances)
        if min(surprise.values()) > SURPRISE:
            return True
    return False


def run_lone_tests(make: Callable[..., Any], algorithm: Algorithm, seed: int, alpha: float) -> BettingTest:
    """For a learner that ignores rng. Its runs repeat one stream of numbers, so each is a test of its own."""
    stage = algorithm.stages["long-runs"]
    stage = replace(stage, rounds=2 * stage.rounds, menus={**stage.menus, "restore": (False,)})
    if len(stage.menus["rounds"]) > 1:
        stage = replace(stage, menus={**stage.menus, "rounds": (stage.rounds,)})
    runs: list[tuple[str, Match]] = []
    for own in itertools.islice(_seeds(seed), LONE_RUNS):
        if (test := BettingTest(make, algorithm, alpha / LONE_RUNS)).add(stage, own):
            return test
        runs += test.runs
    test.runs, test.rounds = runs, sum(len(run.decided) for _, run in runs)
    return test


def chances_under(maker: Maker, run: Match) -> list[Chances]:
    rng = drawing(run.game)
    return [chances_of(reference, round, rng) for reference, round in follow(maker, run)]


def surprise_of(chances: list[Chances]) -> float:
    """-log of the chance of the learner's actions. One that is impossible counts as merely very rare."""
    return -float(np.log([found.p[found.action] + 1e-6 for found in chances]).sum())


def _seeds(seed: int) -> Iterator[int]:
    return itertools.count(seed * 10**6)

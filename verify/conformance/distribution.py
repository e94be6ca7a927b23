"""Judge a randomised learner: choose the runs, and bet on them against each convention."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from verify.conformance.algorithm import Algorithm, Maker, Stage, sample
from verify.conformance.bets import ALL, NAME, Wealth
from verify.conformance.decisions import Chances, Round
from verify.conformance.formula import BREAKDOWNS
from verify.conformance.matches import Match, play, plays_alike
from verify.conformance.reports import Report, bare, total

SUSPECT = 0.5  # The log wealth, of all bets or one stage's, above which the test goes on past its budget.
SURPRISE = 20  # Two right learners play alike, where -log of that play's chance is this, once in 5e8.
LONE_RUNS = 3
ESTIMATED = 0.05  # Where the reference only draws, a stated chance may be an estimate this far off.


@dataclass
class BettingTest:
    """It refutes once the bets against every convention have reached 1 / alpha.

    If the learner states its probabilities, bets against those may refute it too. The two then share alpha.
    """

    make: Callable[..., Any]
    algorithm: Algorithm
    alpha: float
    runs: list[tuple[str, Match]] = field(default_factory=list)  # Each with its stage's `about`.
    rounds: int = 0
    refuted: bool = False
    failed: Match | None = None  # A run that broke the protocol, or showed numbers that are wrong.
    misstated: bool = False

    def __post_init__(self) -> None:
        places = [stage.about for stage in self.algorithm.stages.values()]
        self.standing = {name: Wealth(places) for name in self.algorithm.conventions}
        self.own, self.states = Wealth(places), False  # The bets against its own probabilities.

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
        if run.failure:
            self.failed = run
            return True
        self.standing = {name: self.standing[name] for name in run.conventions}
        for name, wealth in self.standing.items():
            wealth.add(run, run.chances.get(name, []), stage.about)
        if any(round.stated is not None for round in run.history):
            slack = run.game.case["tolerance"] if self.algorithm.has_chances else ESTIMATED
            self.own.add(run, [_as_stated(round, run) for round in run.decided], stage.about, slack)
            self.states = True
        enough = -math.log(self.alpha / (1 + self.states))
        left = {name: wealth for name, wealth in self.standing.items() if wealth.log() < enough}
        self.misstated = self.states and self.own.log() >= enough
        self.standing, self.refuted = left or self.standing, not left or self.misstated
        return self.refuted

    def report(self) -> Report:
        report, winner = total([run for _, run in self.runs]), self.own if self.misstated else self.wealth
        report.branches.update(about for about, run in self.runs for _ in run.decided)
        if self.refuted:
            report.fault, report.final = _departure(winner), True
            departures = winner.departures()
            if self.misstated:
                report.fault = _of_its_own(report.fault)
                departures = {_of_its_own(name): column for name, column in departures.items()}
                departures["it plays"] = list(map(_of_its_own, departures["it plays"]))
            report.details = bare({"fault": report.fault, "departures": departures})
        elif self.rounds:
            report.note = self.wealth.detectable(self.alpha)
            report.conventions = list(self.standing) * (len(self.algorithm.conventions) > 1)
        report.randomised = {
            "test": NAME,
            "alpha": self.alpha,
            "rounds": self.rounds,
            "log_wealth": round(winner.log(), 3),
        }
        report.randomised |= {"detectable": report.note or None, "departure": report.fault or None}
        return report


def _departure(wealth: Wealth) -> str:
    (what, where, rounds, share, expected), *_ = zip(*wealth.departures().values(), strict=True)
    digits = next((n for n in range(3) if abs(share - expected) > 4 * 10.0 ** (-2 - n)), 3)
    start = "The" if where == ALL else f"In {where}, the"
    return (
        f"{start} learner plays {what} in {share:.{digits}%} of {rounds:,} rounds, where the reference "
        f"does so in {expected:.{digits}%}."
    )


def _of_its_own(text: str) -> str:
    """Words about the reference's chances, for those that the learner stated."""
    return text.replace("reference", "stated policy")


def _as_stated(round: Round, run: Match) -> Chances:
    """A round with no statement counts as certain of its action, so no bet wins there."""
    actions = np.arange(run.game.read(round.context)[0][0])
    p = 1.0 * (actions == round.action) if round.stated is None else round.stated / round.stated.sum()
    return Chances(p, round.action, actions)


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


def passes_as(make: Callable[..., Any], algorithm: Algorithm, maker: Maker, depth: float) -> bool:
    """Whether the learner passes a fresh test against this other reference, which steers it."""
    try:
        test = run_test(make, replace(algorithm, conventions={"": maker}), 10**6 + 1, 0.01, depth)
    except BREAKDOWNS:
        return False
    return not (test.refuted or test.failed)


def ignores_rng(make: Callable[..., Any], algorithm: Algorithm, seed: int) -> bool:
    """Whether it plays alike from different generators, for longer than chance explains."""
    stage, surprise = algorithm.stages["long-runs"], dict.fromkeys(algorithm.conventions, 0.0)
    for case in (sample(stage.menus, seed) for seed in itertools.islice(_seeds(seed), 40)):
        one = play(make, algorithm.setup(case), algorithm.conventions, 150, judged=False, stream=5)
        # Tied actions count as one, since some break their ties with rng and draw all else from a fixed seed.
        if one.broken or not plays_alike(make, one, stream=6):
            return False
        for name, chances in one.chances.items():
            surprise[name] += _surprise(chances)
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


def _surprise(chances: list[Chances]) -> float:
    """-log of the chance of the learner's actions. One that is impossible counts as merely very rare."""
    return -float(np.log([found.p[found.action] + 1e-6 for found in chances]).sum())


def _seeds(seed: int) -> Iterator[int]:
    return itertools.count(seed * 10**6)

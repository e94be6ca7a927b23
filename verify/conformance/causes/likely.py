"""The causes under which a randomised learner's actions are likely. A loss is -log of an action's chance."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from scipy.optimize import minimize_scalar

from verify.conformance.algorithm import Maker, sample
from verify.conformance.bets import Wealth
from verify.conformance.causes.edits import Edit, edits_of
from verify.conformance.causes.findings import MANY_FIT, MOST_NAMED, fixed_value, roundings, scaled
from verify.conformance.decisions import Chances, Round, chances_of
from verify.conformance.distribution import BettingTest, passes_as
from verify.conformance.formula import BREAKDOWNS
from verify.conformance.matches import Match, drawing, follow, play

REJECTED = 5  # The log wealth at which a candidate no longer explains the runs.
AHEAD = 3  # The loss by which it must lead the reference, and by which it may trail the best.
ROUNDER = 5  # The loss that a rounder constant is worth.
DECISIVE = 100  # A known variant that leads by this, and stands, saves the search for an edit.
HANDICAP = 7  # What an edit adds to its loss: one of a thousand is more easily lucky than a known variant.
BEHIND = 15  # The loss by which an edit may trail the best so far, and stay in the race.
LAP = 25  # Rounds between cuts of the race.
FIELD = 10_000  # Entrants x rounds so far. More would keep slow starters longer, and take longer.
FINALISTS = 6
OPENING = 80  # Rounds.
FEW_ACTIONS = 13  # With more, the draws of a reference say little of its chances.
EXACT_TIE = 1e-12  # A wider one would hide which action a candidate prefers.
UNDRAWN = 0.3  # What an action counts for, beside its draws, where a reference can only draw.
TRIAL_FACTORS = 0.1, 0.3, 0.5, 0.8, 0.95, 1.05, 1.25, 2, 3, 10  # For a free constant, before it is fitted.
FITTED_ON = 1500  # Rounds.


@dataclass(frozen=True)
class Candidate:
    cause: str | float  # Its name, or the factor by which the parameter is off.
    maker: Maker
    loss: float


@np.errstate(all="ignore")
def explain(test: BettingTest) -> tuple[float | None, list[str]]:
    """The factor by which the parameter is off, if that explains the runs, and the other causes that do.

    A cause must be among the likeliest, and must stand up to bets on runs that it steers itself.
    """
    algorithm, right = test.algorithm, test.algorithm.conventions[test.convention]
    if not (algorithm.variants or algorithm.fit or algorithm.formulas):
        return None, []
    evidence = Evidence(test, right)
    right = min(algorithm.conventions.values(), key=evidence.opening_loss)
    found = [
        Candidate(name, maker, evidence.tested_loss(maker))
        for name, makers in algorithm.variants.items()
        for maker in makers
    ]
    if algorithm.fit and fixed_value(algorithm) != 0:
        family = partial(scaled, algorithm, right)
        if factor := _fit(family, fixed_value(algorithm) or 1, evidence.loss, -4, 4):
            found.append(Candidate(factor, family(factor), evidence.tested_loss(family(factor))))
    plain, depth = evidence.loss(right), min(max(3 * test.rounds / algorithm.rounds, 0.2), 1)

    @cache
    def stands(maker: Maker) -> bool:
        """In a fresh test, a few times as long as the one that refuted the reference."""
        return passes_as(test.make, algorithm, maker, depth)

    precise = [candidate for candidate in found if candidate.cause not in algorithm.vague]
    if not any(candidate.loss < plain - DECISIVE and stands(candidate.maker) for candidate in precise):
        for edit in _likeliest_edits(edits_of(algorithm), right, evidence):
            maker = edit.applied_to(right)
            loss = evidence.tested_loss(maker) + HANDICAP
            if not any(math.isclose(loss, other.loss) for other in found):  # That is the same in other words.
                found.append(Candidate(str(edit), maker, loss))

    found.sort(key=lambda candidate: candidate.loss)
    close = [one for one in found if one.loss < min(plain - AHEAD, found[0].loss + AHEAD)]
    if len({candidate.cause for candidate in close}) > MOST_NAMED:
        return None, [MANY_FIT]
    causes: list[str | float] = []
    for candidate in close:
        causes += [candidate.cause] * (candidate.cause not in causes and stands(candidate.maker))
    factor = next((cause for cause in causes if not isinstance(cause, str)), None)
    return factor, [cause for cause in causes if isinstance(cause, str)]


class Evidence:
    """The runs on which candidates are weighed."""

    def __init__(self, test: BettingTest, right: Maker) -> None:
        self.places = [stage.about for stage in test.algorithm.stages.values()]
        runs = _telling(test) + _further(test, right)
        few = [pair for pair in runs if len(pair[1].chances[pair[1].conventions[0]][0].p) <= FEW_ACTIONS]
        self.runs = runs if test.algorithm.has_chances else few or runs
        # Many candidates play alike in any one run, so the openings of many runs part them sooner.
        self.openings = [replace(run, history=run.history[:OPENING]) for _, run in self.runs]
        self.openings.sort(key=lambda run: (len(run.history) < LAP, run.game.case["seed"] % 7))

    def losses(self, maker: Maker, runs: list[Match]) -> Iterator[float]:
        """Round by round. If the reference breaks down, the last is infinite."""
        try:
            loss = _Loss()
            for run in runs:
                yield from map(loss, _chances(maker, run), run.decided)
        except BREAKDOWNS:
            yield math.inf

    def loss(self, maker: Maker) -> float:
        return sum(self.losses(maker, [run for _, run in self.runs]))

    def opening_loss(self, maker: Maker) -> float:
        return sum(itertools.islice(self.losses(maker, self.openings), FITTED_ON))

    def tested_loss(self, maker: Maker) -> float:
        """Infinite, if the bets against it win."""
        wealth, loss, total = Wealth(self.places), _Loss(), 0.0
        for place, run in self.runs:
            try:
                chances = list(_chances(maker, run))
                total += sum(map(loss, chances, run.decided))
            except BREAKDOWNS:
                return math.inf
            wealth.add(run, chances, place)
            if wealth.log() > REJECTED:
                return math.inf
        return total


@dataclass
class Entrant:
    edit: Edit
    factor: float | None  # Of its free constant.
    losses: Iterator[float]
    total: float = 0.0


def _likeliest_edits(edits: list[Edit], right: Maker, evidence: Evidence) -> list[Edit]:
    entrants = [
        Entrant(
            edit,
            factor,
            evidence.losses((edit.at(factor) if factor else edit).applied_to(right), evidence.openings),
        )
        for edit in edits
        for factor in (TRIAL_FACTORS if edit.unit else [None])
    ]
    ranking = _race(entrants, sum(len(run.decided) for run in evidence.openings))
    fixed = [one.edit.at(one.factor) if one.factor else one.edit for one in ranking[:FINALISTS]]
    starts: dict[Edit, float] = {}
    for entrant in ranking:
        if entrant.factor and len(starts) < 2:
            starts.setdefault(entrant.edit, math.log(entrant.factor))
    for edit, start in starts.items():
        family = partial(_with_constant, edit, right)
        if factor := _fit(family, edit.unit or 1, evidence.opening_loss, start - 1, start + 1):
            fixed.append(edit.at(factor))
    return fixed


def _with_constant(edit: Edit, right: Maker, factor: float) -> Maker:
    return edit.at(factor).applied_to(right)


def _race(entrants: list[Entrant], rounds: int) -> list[Entrant]:
    """All of them, the best first. Those that fall behind are not followed further."""
    out: list[Entrant] = []
    for played in range(LAP, rounds + LAP, LAP):
        if len(entrants) <= 1:
            break
        for entrant in entrants:
            entrant.total += sum(itertools.islice(entrant.losses, LAP))
        entrants.sort(key=lambda entrant: entrant.total)
        near = sum(entrant.total <= entrants[0].total + BEHIND for entrant in entrants)
        room = max(FINALISTS, FIELD // played)
        # Those that have so far played alike take one place between them, up to a point.
        totals = sorted({entrant.total for entrant in entrants[: 3 * room]})[:room]
        kept = min(near, 3 * room, sum(entrant.total <= totals[-1] for entrant in entrants))
        entrants, out = entrants[:kept], entrants[kept:] + out
        if room == FINALISTS:
            break
    return entrants + out


def _fit(
    family: Callable[[float], Maker], unit: float, loss: Callable[[Maker], float], low: float, high: float
) -> float | None:
    """The roundest multiple of `unit` that is about as likely as the best, whose log lies in this range."""
    at = cache(lambda factor: min(loss(family(factor)), 1e12))
    best = minimize_scalar(lambda x: at(math.exp(x)), bounds=(low, high), options={"xatol": 0.01})
    if abs(best.x) > 3.5:
        return None
    return next((f for f in roundings(unit, math.exp(best.x)) if at(f) <= best.fun + ROUNDER), None)


def _chances(maker: Maker, run: Match) -> Iterator[Chances]:
    rng = drawing(run.game)
    return (chances_of(reference, round, rng, EXACT_TIE) for reference, round in follow(maker, run))


class _Loss:
    """Tied actions share their chance, or the vaguest candidate would win.

    It learns how often a tie goes to its first action, or a learner's way with ties would count against the
    right candidate. An impossible action counts as merely very rare.
    """

    def __init__(self) -> None:
        self.firsts, self.ties = 0.5, 1.0

    def __call__(self, chances: Chances, round: Round) -> float:
        if not chances.p.min() >= 0:
            raise FloatingPointError("a chance is negative or undefined")
        chance, rivals = chances.p[chances.action], (chances.ties == chances.action).sum() - 1
        if chances.draws:  # Counting the action itself as a draw would favour candidates that are too sure.
            chance = (chance * chances.draws - 1 + UNDRAWN) / (chances.draws - 1 + UNDRAWN * len(chances.p))
        if rivals:
            is_first, usual = round.action == chances.action, self.firsts / self.ties
            chance *= usual if is_first else (1 - usual) / rivals
            self.firsts, self.ties = self.firsts + is_first, self.ties + 1
        return -math.log(chance + 1e-6)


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
    runs = []
    for i, stage in enumerate(stages, start=1):
        game = test.algorithm.setup(sample(stage.menus, 10**6 - i))
        runs.append((stage.about, play(test.make, game, {"": right}, min(stage.rounds, 400), judged=False)))
    return [(place, run) for place, run in runs if not run.broken]

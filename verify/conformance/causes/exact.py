"""The causes under which a learner's runs have no fault, in its actions or in the numbers that it shows."""

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from verify.conformance.algorithm import Algorithm, Maker, sample
from verify.conformance.causes.edits import Edit, edits_of
from verify.conformance.causes.findings import (
    KNOWN_FACTORS,
    MANY_FIT,
    MOST_NAMED,
    fixed_value,
    roundings,
    scaled,
)
from verify.conformance.decisions import TIE, Array, Decision, Round, decide
from verify.conformance.distribution import passes_as
from verify.conformance.formula import BREAKDOWNS
from verify.conformance.matches import Match, drawing, follow, play

STUCK = "it always plays the first option, as argmax does when every score is NaN"
MANY_TIES = 100  # Rounds. With fewer, the share of them that a learner settles rightly says little.
MORE_TIES = (
    0.2  # A changed formula that ties in this much more of the rounds permits too much to explain any.
)
SCREEN = 60  # The rounds on which changed formulas are first tried. More make it slower, and no more exact.
EFFORT = 8  # The rounds that all edits may follow, as a multiple of a check's. Less would miss late faults.

Sample = list[tuple[Match, set[int]]]  # Some rounds of some runs.


@np.errstate(all="ignore")
def explain(make: Callable[..., Any], algorithm: Algorithm, failed: Match) -> tuple[float | None, list[str]]:
    """The factor by which the parameter is off, if that explains all runs, and the other causes that do.

    A short history fits many candidates. So each must also explain whole further runs, and then more whose
    near-ties are the candidate's own.
    """
    right, further = algorithm.conventions[failed.conventions[0]], partial(_further, make, algorithm)
    runs = [failed, *further(right, 0)]

    def fits(maker: Maker) -> bool:
        ties: list[bool] = []
        with suppress(*BREAKDOWNS):
            if not all(_explains(maker, run, ties) for run in runs) or _only_permits(ties, right, runs):
                return False
            steered = algorithm.slow_start or all(_explains(maker, run, []) for run in further(maker, 1))
            return bool(steered) and _draws_as(make, algorithm, maker)
        return False

    left = [(name, maker) for name, makers in algorithm.variants.items() for maker in makers if fits(maker)]
    names = [name for name, _ in left]
    if not algorithm.randomised and all(_is_first(round.action) for run in runs for round in run.decided):
        # Many faults give that play, and the learner's scores may tell them apart.
        return None, [name for name, maker in left if _gives_the_scores(maker, runs)] or [*names, STUCK]
    if algorithm.fit and fixed_value(algorithm) != 0 and _misfit(right, _whole(runs[1:]), 0):
        for maker in algorithm.conventions.values():
            factor = _fit(
                partial(scaled, algorithm, maker), fixed_value(algorithm) or 1, _whole(runs), further
            )
            if (
                factor
                and abs(factor - 1) > 1e-3
                and _draws_as(make, algorithm, scaled(algorithm, maker, factor))
            ):
                return factor, names
    precise = [name for name in names if name not in algorithm.vague]
    precise = precise or [name for name, shows in algorithm.symptoms.items() if shows(make, algorithm)]
    return None, precise or _changed_formulas(make, algorithm, runs) or names


def _draws_as(make: Callable[..., Any], algorithm: Algorithm, maker: Maker) -> bool:
    """A cause that explains the numbers that a randomised learner shows must explain its actions too."""
    return not algorithm.randomised or passes_as(make, algorithm, maker, 0.1)


def _changed_formulas(make: Callable[..., Any], algorithm: Algorithm, runs: list[Match]) -> list[str]:
    """The edits that explain every round. A constant is fitted only if none does without."""
    edits, meter = edits_of(algorithm), _Meter(EFFORT * algorithm.rounds)
    for free, (position, convention) in itertools.product((False, True), enumerate(algorithm.conventions)):
        found: list[Edit] = []
        with suppress(_Spent):
            trial = _EditTrial(make, algorithm, partial(meter.start, algorithm.conventions[convention]), runs)
            for edit in edits:
                if free == (edit.unit is not None) and (fitted := trial.passed(edit)):
                    found.append(fitted)
                    if free or len(found) > MOST_NAMED:
                        break
        if len(found) > MOST_NAMED:
            return [MANY_FIT]
        if found:
            return [f"{edit}" + f", if the convention is {convention}" * bool(position) for edit in found]
    return []


class _Spent(Exception):
    """The search for an edit has had its rounds."""


class _Meter:
    """Counts the rounds that references follow."""

    def __init__(self, rounds: int) -> None:
        self.left = rounds

    def start(self, maker: Maker, spec: Any) -> Any:
        reference = maker(spec)
        reference.update = partial(self._update, reference.update)
        return reference

    def _update(self, update: Callable[..., None], *round: Any) -> None:
        self.left -= 1
        if self.left < 0:
            raise _Spent
        update(*round)


class _EditTrial:
    """An edit is tried on a few telling rounds, then on all the runs, and last on runs that it steers."""

    def __init__(
        self, make: Callable[..., Any], algorithm: Algorithm, right: Maker, runs: list[Match]
    ) -> None:
        self.make, self.algorithm, self.right, self.runs = make, algorithm, right, runs
        decisions = [list(_decisions(right, run)) for run in runs]
        self.screen = _telling(runs, decisions)
        flat = [decision for run in decisions for decision in run]
        self.most_ties = sum(map(_is_open, flat)) + MORE_TIES * len(flat)

    def passed(self, edit: Edit) -> Edit | None:
        with suppress(*BREAKDOWNS):
            fitted = edit if edit.unit is None else self._fitted(edit, edit.unit)
            if fitted and self._explains(fitted.applied_to(self.right)):
                return fitted
        return None

    def _fitted(self, edit: Edit, unit: float) -> Edit | None:
        def family(factor: float) -> Maker:
            return edit.at(factor).applied_to(self.right)

        screened = partial(_misfit_at, family, self.screen)
        # A factor that compounds from round to round, as in forgetting, shows only on a fine grid.
        spans = (_narrow(screened, -width, width, SCREEN, exact=True) for width in (3.5, 0.3))
        if not (span := next(filter(None, spans), None)):
            return None
        further = partial(_further, self.make, self.algorithm)
        factor = _fit(family, unit, _whole(self.runs), further, (span[0] - 0.2, span[1] + 0.2))
        return edit.at(factor) if factor else None

    def _explains(self, maker: Maker) -> bool:
        if _misfit(maker, self.screen, 0) or _misfit(maker, _whole(self.runs), 0):
            return False
        if sum(_is_open(found) for run in self.runs for found in _decisions(maker, run)) > self.most_ties:
            return False
        # A fault that shows late must be met again, in a run as long.
        failed = self.runs[0]
        again = play(self.make, self.algorithm.setup(failed.game.case), {"": maker}, 2 * len(failed.history))
        if again.failure or _misfit(maker, _whole(_further(self.make, self.algorithm, maker, 1)), 0):
            return False
        return _draws_as(self.make, self.algorithm, maker)


def _telling(runs: list[Match], decisions: list[list[Decision]]) -> Sample:
    """The first rounds in which the reference is wrong, and as many in which it is narrowly right."""
    chosen, room = [], SCREEN
    for run, judged in zip(runs, decisions, strict=True):
        wrong = [t for t, decision in enumerate(judged) if decision.fault][: SCREEN // 6]
        if wrong and room > 0:
            close = [t for t, decision in enumerate(judged[: wrong[-1]]) if "near-ties" in decision.branches]
            chosen.append((run, {*wrong, *close[-len(wrong) :]}))
            room -= len(chosen[-1][1])
    return sorted(chosen, key=lambda pair: max(pair[1]))


def _whole(runs: list[Match]) -> Sample:
    return [(run, set(range(len(run.decided)))) for run in runs if run.decided]


def _is_open(decision: Decision) -> bool:
    if decision.chances:
        return bool((decision.chances.ties == decision.chances.action).sum() > 1)
    return bool({"ties", "first pulls"} & {*decision.branches}) or not decision.judged


def _further(make: Callable[..., Any], algorithm: Algorithm, steering: Maker, batch: int) -> list[Match]:
    plan = [(algorithm.protocol.menus, algorithm.protocol.rounds)] * 12
    if algorithm.slow_start:  # Two long runs would leave a wrong power of a size looking like a constant.
        long, short = algorithm.stages["long-runs"], algorithm.stages["decisions"]
        plan = [(short.menus, 60)] * 8 + [(long.menus, min(long.rounds, 1000))] * 2
    runs = []
    for seed, (menus, rounds) in enumerate(plan, start=batch * len(plan)):
        case = sample(menus, seed)
        runs.append(play(make, algorithm.setup(case), {"": steering}, rounds, judged=False))
    return [run for run in runs if not run.broken]


def _fit(
    family: Callable[[float], Maker],
    unit: float,
    rounds: Sample,
    further: Callable[..., list[Match]],
    span: tuple[float, float] | None = (-3.5, 3.5),
) -> float | None:
    """Runs that one fit steers narrow the next, until a round multiple of `unit` explains fresh ones."""
    misfit = partial(_misfit_at, family, rounds)
    for batch in range(2, 7):
        factor = next((known for known in KNOWN_FACTORS if not misfit(known)), None)
        if not factor and span and (span := _narrow(misfit, *span, sum(len(some) for _, some in rounds))):
            factor = next((f for f in roundings(unit, math.exp(sum(span) / 2)) if not misfit(f)), None)
        if factor is None or abs(math.log(factor)) > 3:
            return None
        rounds[:0] = _whole(further(family(factor), batch))
        if not misfit(factor):
            return float(factor)
    return None


def _narrow(
    misfit: Callable[..., float], low: float, high: float, rounds: int, exact: bool = False
) -> tuple[float, float] | None:
    """An interval of log factors around those with the least misfit, by ever finer grids.

    If `exact`, it stops at the first factor that fits, and gives up where the misfit stays high.
    """
    for refinement in range(9):
        # A factor that is nearly right errs in a share of rounds that falls with its distance.
        grid, least, best = np.linspace(low, high, 9), 1 + rounds * (high - low) / 3, list[int]()
        for i in (4, 3, 5, 2, 6, 1, 7):
            if (found := misfit(math.exp(grid[i]), least)) <= least:
                least, best = found, [*best, i] if found == least else [i]
        if not best or (exact and refinement >= 2 and least > rounds / 10):
            return None
        low, high = grid[min(best) - 1], grid[max(best) + 1]
        if len(best) > 2 or (exact and not least):
            break
    return None if exact and least else (low, high)


def _misfit_at(family: Callable[[float], Maker], rounds: Sample, factor: float, limit: float = 0) -> float:
    try:
        return _misfit(family(factor), rounds, limit)
    except BREAKDOWNS:
        return math.inf


def _misfit(maker: Maker, rounds: Sample, limit: float) -> float:
    """The wrong decisions, and how far any numbers shown are off. It stops counting once past the `limit`."""
    total = 0.0
    for run, chosen in rounds:
        rng = drawing(run.game)
        for t, (reference, round) in zip(range(max(chosen) + 1), follow(maker, run), strict=False):
            if t in chosen:
                total += _error(run, reference, round, rng)
                if total > limit:
                    return total
    return total


def _error(run: Match, reference: Any, round: Round, rng: np.random.Generator) -> float:
    decision = decide(run.game, reference, round, rng)
    if not decision.fault or round.scores is None:
        return decision.error if decision.fault else 0.0
    action = decide(run.game, reference, replace(round, scores=None), rng)
    return bool(action.fault) + (_score_error(run, reference, round) or 1.0 * (not action.fault))


def _score_error(run: Match, reference: Any, round: Round) -> float:
    if not hasattr(reference, "upper_bounds"):
        return 0.0
    meant = run.game.read(round.context)[1]
    wanted = reference.upper_bounds(round.context)[meant]
    errors = abs(round.scores[meant] - wanted) / (1 + abs(wanted))
    return float(min(errors[np.isfinite(wanted)].max(initial=0), 1))


def _is_first(action: Array) -> bool:
    """Option 0, the first k arms, or the policy of action 0 everywhere."""
    return bool(np.max(action) < (len(action) if np.ndim(action) == 1 else 1))


def _explains(variant: Maker, run: Match, ties: list[bool]) -> bool:
    """It also notes, in `ties`, the rounds in which the variant left the learner a choice."""
    for decision in _decisions(variant, run):
        if decision.fault:
            return False
        ties.append("ties" in decision.branches)
    return True


def _gives_the_scores(variant: Maker, runs: list[Match]) -> bool:
    """Whether the learner showed scores, and they are this variant's."""
    matches = []
    for run in runs:
        for reference, round in follow(variant, run):
            if round.scores is not None and hasattr(reference, "upper_bounds"):
                meant = run.game.read(round.context)[1]
                wanted = reference.upper_bounds(round.context)[meant]
                matches.append(np.allclose(round.scores[meant], wanted, rtol=TIE, atol=TIE))
    return bool(matches) and all(matches)


def _decisions(maker: Maker, run: Match) -> Iterator[Decision]:
    rng = drawing(run.game)
    return (decide(run.game, reference, round, rng) for reference, round in follow(maker, run))


def _only_permits(ties: list[bool], right: Maker, runs: list[Match]) -> bool:
    """A variant with many ties, such as clipping, allows nearly any play. It is no explanation of a learner
    that mostly settles those ties just as the true scores would.
    """
    if sum(ties) < MANY_TIES:
        return False
    pairs = zip(ties, (decision for run in runs for decision in _decisions(right, run)), strict=True)
    departs = [bool(true.fault) for tied, true in pairs if tied and "ties" not in true.branches]
    return len(departs) >= MANY_TIES and sum(departs) < len(departs) / 3

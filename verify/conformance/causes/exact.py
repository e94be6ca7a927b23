"""The parameter and the variants under which a deterministic learner's runs have no fault."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from verify.conformance.algorithm import Algorithm, Maker, sample
from verify.conformance.causes.findings import KNOWN_FACTORS, fixed_value, roundings, scaled
from verify.conformance.decisions import TIE, Array, Decision
from verify.conformance.matches import Match, follow, play

STUCK = "it always plays the first option, as argmax does when every score is NaN"
MANY_TIES = 100  # Rounds. With fewer, the share of them that a learner settles rightly says little.


def explain(make: Callable[..., Any], algorithm: Algorithm, failed: Match) -> tuple[float | None, list[str]]:
    """The factor by which the parameter is off, if that explains all runs, and the variants that do.

    A short history fits many candidates. So each must also explain whole further runs, and then more whose
    near-ties are the candidate's own.
    """
    right, further = algorithm.conventions[failed.conventions[0]], partial(_further, make, algorithm)
    runs, left = [failed, *further(right, 0)], []
    for name, makers in algorithm.variants.items():
        for maker in makers:
            ties: list[bool] = []
            if not all(_explains(maker, run, ties) for run in runs) or _only_permits(ties, right, runs):
                continue
            if algorithm.slow_start or all(_explains(maker, run, []) for run in further(maker, 1)):
                left.append((name, maker))
    names = [name for name, _ in left]
    if all(_is_first(round.action) for run in runs for round in run.decided):
        # Many faults give that play, and the learner's scores may tell them apart.
        return None, [name for name, maker in left if _gives_the_scores(maker, runs)] or [*names, STUCK]
    if algorithm.fit and fixed_value(algorithm) != 0 and _misfit(right, runs[1:], 0):
        for maker in algorithm.conventions.values():
            if factor := _fit(algorithm, maker, runs[:], further):
                return factor, names
    return None, names


def _further(make: Callable[..., Any], algorithm: Algorithm, steering: Maker, batch: int) -> list[Match]:
    stage, count = (algorithm.stages["long-runs"], 2) if algorithm.slow_start else (algorithm.protocol, 12)
    games = (algorithm.setup(sample(stage.menus, batch * count + seed)) for seed in range(count))
    runs = (play(make, game, {"": steering}, min(stage.rounds, 1000), judged=False) for game in games)
    return [run for run in runs if not run.broken]


def _fit(
    algorithm: Algorithm, right: Maker, runs: list[Match], further: Callable[..., list[Match]]
) -> float | None:
    """Runs that are steered by one fit narrow the next, until a round number explains fresh ones."""

    def misfit(factor: float, limit: float = 0) -> float:
        return _misfit(scaled(algorithm, right, factor), runs, limit)

    span: tuple[float, float] | None = -3.5, 3.5
    for batch in range(2, 7):
        factor = next((known for known in KNOWN_FACTORS if not misfit(known)), None)
        if not factor and span and (span := _narrow(misfit, *span, sum(len(run.history) for run in runs))):
            factor = next((f for f in roundings(algorithm, math.exp(sum(span) / 2)) if not misfit(f)), None)
        if factor is None or abs(factor - 1) < 1e-3 or abs(math.log(factor)) > 3:
            return None
        runs[:0] = further(scaled(algorithm, right, factor), batch)
        if not misfit(factor):
            return float(factor)
    return None


def _narrow(misfit: Callable[..., float], low: float, high: float, rounds: int) -> tuple[float, float] | None:
    """An interval of log factors around those with the least misfit, by ever finer grids."""
    for _ in range(9):
        # A factor that is nearly right errs in a share of rounds that falls with its distance.
        grid, least, best = np.linspace(low, high, 9), 1 + rounds * (high - low) / 3, list[int]()
        for i in (4, 3, 5, 2, 6, 1, 7):
            if (found := misfit(math.exp(grid[i]), least)) <= least:
                least, best = found, [*best, i] if found == least else [i]
        if not best:
            return None
        low, high = grid[min(best) - 1], grid[max(best) + 1]
        if len(best) > 2:
            break
    return low, high


def _misfit(maker: Maker, runs: list[Match], limit: float) -> float:
    """The wrong decisions, and how far any scores are off. It stops counting once past the `limit`."""
    total = 0.0
    for run in runs:
        for reference, round in follow(maker, run):
            total += bool(run.game.judge(reference, replace(round, scores=None)).fault)
            if (
                round.scores is not None
                and np.isfinite(wanted := reference.upper_bounds(round.context)).all()
            ):
                total += min(
                    max((abs(round.scores - wanted) / (1 + abs(wanted))).max() - round.tie / 4, 0), 1
                )
            if total > limit:
                return total
    return total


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
    return (run.game.judge(reference, round) for reference, round in follow(maker, run))


def _only_permits(ties: list[bool], right: Maker, runs: list[Match]) -> bool:
    """A variant with many ties, such as clipping, allows nearly any play. It is no explanation of a learner
    that mostly settles those ties just as the true scores would.
    """
    if sum(ties) < MANY_TIES:
        return False
    pairs = zip(ties, (decision for run in runs for decision in _decisions(right, run)), strict=True)
    departs = [bool(true.fault) for tied, true in pairs if tied and "ties" not in true.branches]
    return len(departs) >= MANY_TIES and sum(departs) < len(departs) / 3

"""Climb toward a failure of a claim, within one region."""

import contextlib
from typing import NamedTuple

import numpy as np

from hcb.maths.arrays import Floats
from verify.optimising.climbing import Bounds, Spent, quasi_newton
from verify.proofs.kernel.terms import Term
from verify.proofs.refuting.estimates import Rows
from verify.proofs.refuting.regions import Region

CLEAR = 1e-3  # A failure by this share of the sides needs no more climbing.
_REACH = 40.0  # How far one ascent may move a logarithm.


class Tried(NamedTuple):
    """Points that are repaired, with their scores."""

    region: Region
    points: Floats
    relative: Floats
    absolute: Floats

    def joined(self, other: "Tried") -> "Tried":
        return Tried(self.region, *(np.hstack(pair) for pair in zip(self[1:], other[1:], strict=True)))

    def picked(self, places: Rows | list[int]) -> "Tried":
        return Tried(self.region, *(part[..., places] for part in self[1:]))

    def inside(self) -> "Tried":
        """Those that meet the hypotheses."""
        return self.picked(np.flatnonzero(self.relative >= -1))

    def best(self, count: int = 1) -> "Tried":
        """By the ratio of the sides and, where that is the same, by their difference."""
        return self.picked(np.lexsort((-self.absolute, -self.relative))[:count])

    @property
    def height(self) -> float:
        return float(self.relative.max())


def tried(region: Region, claim: Term, points: Floats) -> Tried:
    points = region.repaired(points)
    return Tried(region, points, *region.scores(claim, points))


def swarm(start: Tried, claim: Term, chains: int, rounds: int, until: int, enough: float = CLEAR) -> Tried:
    """The ends of many random climbs at once. They stop when the region has done the work `until`.

    Half of them follow the ratio, which keeps away from 0 <= 0, and half the difference.
    """
    region, rng, moves = start.region, start.region.drawer.rng, max(4, chains // 2)
    best = [
        np.argsort(-score, kind="stable")[: chains // 6 or 1] for score in (start.relative, start.absolute)
    ]
    inside = np.argsort(-np.minimum(start.relative, -1), kind="stable")
    others = rng.choice(inside[: max(chains, (start.relative >= -1).sum())], chains)
    now = start.picked(np.concatenate([np.ravel(best, "F"), others])[:chains])
    previous, by_ratio = now.points, np.arange(chains) % 2 == 0
    for _ in range(rounds if region.dimension else 0):
        if now.height > enough or region.layout.work > until:
            break
        near = tried(region, claim, region.near(np.tile(now.points, moves), np.tile(previous, moves)))
        both = now.joined(near)
        heights = np.where(np.tile(by_ratio, moves + 1), both.relative, both.absolute).reshape(-1, chains)
        move = heights.argmax(axis=0)
        previous = np.where(move > 0, now.points, previous)
        now = both.picked(move * chains + np.arange(chains))
    return now


def ascend(start: Tried, claim: Term, until: int, enough: float = CLEAR) -> Tried:
    """From its best point along gradients, which is what a hundred coordinates need. Integers stay."""
    region, best = start.region, start.best()
    point, by_ratio = best.points[:, 0], best.height > -1
    low, high, is_free, scale = (np.empty(region.dimension) for _ in range(4))
    for unknown, block in region.slots:
        low[block.span], high[block.span], is_free[block.span] = (
            unknown.low,
            unknown.high,
            not unknown.is_whole,
        )
        scale[block.span] = abs(point[block.span]).max() or 1
    rows = np.flatnonzero(is_free)
    # Coordinates are logarithms of values that are large against this unit, and pass through 0 smoothly.
    unit = np.where(low < 0, scale, np.maximum(abs(point), scale * 1e-3 * (point <= 0)) / 10)[rows] + 1e-300
    origin, lowest, highest = (np.arcsinh(values[rows] / unit) for values in (point, low, high))

    def heights(coordinates: Floats) -> Floats:
        nonlocal best
        if region.layout.work > until or best.height > enough:
            raise Spent
        points = np.repeat(point[:, None], len(coordinates), axis=1)
        points[rows] = (unit * np.sinh(coordinates)).T
        found = tried(region, claim, region.drawer.clipped(points))
        best = best.joined(found.best()).best()
        return np.where(found.relative < -1, -np.inf, found.relative if by_ratio else found.absolute)

    with contextlib.suppress(Spent):
        box = Bounds(np.maximum(lowest, origin - _REACH), np.minimum(highest, origin + _REACH))
        quasi_newton(heights, box, box.clip(origin))
    return best

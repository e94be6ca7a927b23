"""The points that meet some hypotheses at fixed sizes, and how near each is to breaking a claim."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from hcb.maths.arrays import Floats
from verify.proofs.kernel.terms import Term, both, subterms
from verify.proofs.refuting.draws import Drawer, Slot
from verify.proofs.refuting.estimates import ROUNDING, Block, Estimate, Layout, Mask, Name, Rows, name_of
from verify.proofs.refuting.plans import plan
from verify.proofs.refuting.repairs import Repair, repair_for
from verify.proofs.refuting.unknowns import Unknown, names_in, unknowns_of

Sizes = tuple[int, ...]
UNDEFINED = -4  # The score where the hypotheses hold, but floats give a side no value.
_CELLS, _TABLE_OF_A_FUNCTION = 4, 41  # It is constant on quarters, and repeats after a prime number of them.
_SETTING_UP = 300_000  # The work of making a region.
_GRID = 50_000  # The most combinations of sizes that are tested against the hypotheses.
_NEAR = 13  # So many sizes are tried from the least one on, and then these.
_LENGTHS = (16, 20, 25, 36, 50, 64, 100, 144, 200, 400, 1000, 10_000)


class Scores(NamedTuple):
    """left - right beyond rounding. It is positive only where the claim fails, and below -1 only outside."""

    relative: Floats  # As a share of the size of the sides.
    absolute: Floats  # Squashed.


class Space:
    """The hypotheses of a goal, at all sizes."""

    def __init__(self, claim: Term, given: Sequence[Term], fixed: Mapping[Term, float]) -> None:
        self.claim, self.fixed = claim, fixed
        self.unknowns, self.given = unknowns_of(claim, given)
        self.sizes = [unknown for unknown in self.unknowns.values() if unknown.is_size]
        self.settled = {name_of(x) for x in (*fixed, *(size.use for size in self.sizes))}
        self.stages = plan(self.given, self.unknowns, self.settled)
        self.solved = {name for stage in self.stages if stage.equations for name in stage.names}
        self.shapes = {u.shape for u in subterms(claim, *given) if u.shape}  # Of its matrices.
        self.has_sequences = any(indices for _, indices in self.unknowns)

    @cached_property
    def small_sizes(self) -> list[Sizes]:
        """Those that the hypotheses allow, the smallest first."""
        ladders = [_lengths(size) for size in self.sizes]
        if math.prod(map(len, ladders)) <= _GRID:
            grid = np.array(list(product(*ladders))).reshape(-1 if ladders else 1, len(ladders)).T
        else:
            ranks = np.random.default_rng(0).geometric(0.4, (len(ladders), _GRID // 10)) - 1
            grid = np.unique(
                [ladder[row % len(ladder)] for ladder, row in zip(ladders, ranks, strict=True)], axis=1
            )
        order = np.argsort(
            np.log(abs(grid) + 2).sum(axis=0) + abs(grid).max(axis=0, initial=0), kind="stable"
        )
        return self._allowed(grid[:, order])

    def ladders(self, lengths: Sequence[int]) -> list[list[Sizes]]:
        """For each way to grow, the allowed sizes that are nearest to these lengths."""
        logarithms = np.log1p(np.abs(self.small_sizes))
        ladders = []
        for grows, others in self.ways():
            wanted = (np.where(grows, length, others(length)) for length in lengths)
            distances = (abs(logarithms - np.log1p(sizes)) @ (1 + grows) for sizes in wanted)
            ladders.append([self.small_sizes[int(distance.argmin())] for distance in distances])
        return [list(ladder) for ladder in dict.fromkeys(tuple(dict.fromkeys(each)) for each in ladders)]

    def ways(self) -> Iterator[tuple[Mask, Callable[[int], float]]]:
        """Which sizes grow, and what the others are meanwhile."""
        count = len(self.sizes) if self.small_sizes else 0
        if count:
            yield np.ones(count, bool), float
        meanwhile: list[Callable[[int], float]] = [lambda _: 2, lambda _: 1, math.sqrt]
        for others in meanwhile[: {1: 0, 2: 3}.get(count, 1)]:
            yield from ((grows, others) for grows in np.eye(count, dtype=bool))

    def allows(self, sizes: Sequence[int]) -> bool:
        column = np.array(
            [size.clipped(np.array([float(n)])) for size, n in zip(self.sizes, sizes, strict=True)]
        )
        return self._allowed(column) == [tuple(sizes)]

    def _allowed(self, grid: Floats) -> list[Sizes]:
        """The columns that meet the hypotheses that are about sizes alone."""
        blocks = {name_of(size.use): Block(row) for row, size in enumerate(self.sizes)}
        own = [hypothesis for hypothesis in self.given if names_in(hypothesis) <= blocks.keys()]
        with np.errstate(all="ignore"):
            estimate = Estimate(grid, Layout(blocks, {}))
            is_fine = estimate.violation(both(*own), lenient=True) + np.zeros(grid.shape[1]) == 0
            for size in chain(*self.shapes):
                is_fixed = names_in(size) <= blocks.keys() and not size.loose  # No table has a moving shape.
                is_fine = is_fine & (is_fixed and estimate(size) >= 1)
        return [tuple(map(int, column)) for column in grid.T[is_fine[0]].tolist()]


class Region:
    """The hypotheses at one choice of the sizes. Use it with NumPy's warnings turned off."""

    def __init__(self, space: Space, sizes: Sizes, seed: int = 0, is_wild: bool = True) -> None:
        self.space, self.sizes = space, sizes
        fixed = {**space.fixed, **{size.use: value for size, value in zip(space.sizes, sizes, strict=True)}}
        reach = max((2, *sizes))
        blocks, self.wraps = _tables(space, fixed, reach)
        self.layout = Layout(blocks, fixed, space.solved, work=_SETTING_UP)
        self.slots = [Slot(space.unknowns[name], block) for name, block in blocks.items()]
        self.drawer = Drawer(self.slots, reach, np.random.default_rng(seed), is_wild)
        self.dimension = self.drawer.dimension
        estimate = Estimate(np.zeros((0, 1)), Layout({}, fixed))
        areas = [math.prod(int(estimate(size).flat[0]) for size in shape) for shape in space.shapes]
        self.terms = max([0, *areas, *(block.size for block in blocks.values())])  # Of its largest table.

    def sample(self, count: int) -> Floats:
        """Round points, and then draws of all kinds."""
        self.layout.work += 30 * count * self.dimension + 100_000 * len(self.slots)
        return np.hstack([self.drawer.round_points(max(4, count // 8)), self.drawer.fresh(count)])

    def near(self, points: Floats, previous: Floats) -> Floats:
        self.layout.work += 30 * points.size + 100_000
        return self.drawer.near(points, previous)

    def repaired(self, points: Floats) -> Floats:
        points = points.copy()
        for repair in self._repairs:
            repair(points)
        return points

    def outside(self, estimate: Estimate) -> Floats:
        """For each point, 0 if it meets the hypotheses, and otherwise how far it is from that."""
        points, moved = estimate.points, {name for stage in self.space.stages for name in stage.names}
        distance = np.zeros((1, points.shape[1]))
        for hypothesis in self.space.given:
            distance = distance + estimate.violation(hypothesis, lenient=hypothesis in self._lenient)
        for unknown, block in self.slots:
            if name_of(unknown.use) in moved:
                values = points[block.span]
                off = abs(values - unknown.clipped(values))
                distance = distance + np.where(off == 0, 0, np.fmin(1e-9 + off / (1 + off), 1)).max(axis=0)
        return np.asarray(distance[0])

    def scores(self, claim: Term, points: Floats, caution: int = 1) -> Scores:
        """Of points that are repaired. With a caution of -1, rounding counts against the claim."""
        estimate = Estimate(points, self.layout, ROUNDING)
        excess, noise, size = (part[0] for part in estimate.gap(claim))
        outside = self.outside(estimate) + 2 * ~np.isfinite(excess - noise + size)
        beyond = excess - caution * (noise + ROUNDING * size) - 1e-300
        relative, absolute = np.clip(beyond / (size + 1e-300), -1, 1), np.arcsinh(beyond) / 1000
        self.layout.work += 30_000
        return Scores(*(np.where(outside > 0, -2 - outside, score) for score in (relative, absolute)))

    def carried(self, other: "Region", point: Floats) -> Floats:
        """A point of another size, made to fit: stretched, cut or padded at its end, and repeated."""
        columns = np.empty((self.dimension, 3))
        for name, block in self.layout.blocks.items():
            source = other.layout.blocks[name]
            table = point[source.span].reshape(source.shape)
            for column, fit in enumerate(_FITS):
                places = (
                    fit(np.arange(new), old) for new, old in zip(block.shape, source.shape, strict=True)
                )
                columns[block.span, column] = table[np.ix_(*places)].ravel()
        return columns

    @cached_property
    def _repairs(self) -> list[Repair]:
        if not self.space.stages:
            return []
        trial = np.empty((self.dimension, 6))
        for unknown, block in self.slots:
            values = np.random.default_rng(block.start).random((block.size, 6)) * 2
            if block.size > 1:  # Steep ones tell a method that is right from one that is lucky.
                values[:, :2] = np.geomspace([1e-3, 1e3], [1e3, 1e-3], block.size)
            trial[block.span] = unknown.folded(values)
        return [repair_for(stage, self.layout, trial) for stage in self.space.stages]

    @cached_property
    def _lenient(self) -> set[Term]:
        """The hypotheses that a repair meets at their very edge."""
        edges = {frozenset(c.relation.parts) for stage in self.space.stages for c in stage.constraints}
        return {h for h in self.space.given if any(frozenset(u.parts) in edges for u in subterms(h))}


def _lengths(size: Unknown) -> Floats:
    least = max(size.low, 0)
    lengths = [*(least + np.arange(_NEAR)), *(np.array(_LENGTHS) + least * (least > _NEAR))]
    return np.unique(size.clipped(np.array(lengths)))


_FITS: tuple[Callable[[Rows, int], Rows], ...] = (
    lambda places, old: places * old // len(places),
    lambda places, old: np.minimum(places, old - 1),
    lambda places, old: places % old,
)


class _Survey(Estimate):
    """An estimate that notes the least and the largest value of each index of each sequence."""

    seen: dict[Name, list[list[float]]]

    def rows(self, entry: Term) -> Rows:
        for values, index in zip(self.seen[name_of(entry)], entry.parts, strict=True):
            values += [np.fmin.reduce(self(index), axis=None), np.fmax.reduce(self(index), axis=None)]
        return super().rows(entry)


def _tables(space: Space, fixed: Mapping[Term, float], reach: int) -> tuple[dict[Name, Block], bool]:
    """A block for each symbol that is not fixed, and whether one is too short for its indices."""
    free = {name: unknown for name, unknown in space.unknowns.items() if name not in space.settled}
    single = {name: Block(row, (0,) * name[1], (1,) * name[1]) for row, name in enumerate(free)}
    extremes = np.array([unknown.clipped(np.array([1.0, reach])) for unknown in free.values()]).reshape(-1, 2)
    survey = _Survey(extremes, Layout(single, fixed))
    survey.seen = {name: [[] for _ in range(name[1])] for name in free}
    if space.has_sequences:
        for formula in (space.claim, *space.given):
            survey.violation(formula)
        for m in (u for u in subterms(space.claim, *space.given) if u.head == "matrix"):
            for values, size in zip(survey.seen[name_of(m)], m.shape, strict=True):
                values += [0, survey(size).flat[0] - 1]
    blocks, start, wraps = {}, 0, False
    for name, unknown in free.items():
        blocks[name], is_short = _block(unknown, start, survey.seen[name], reach)
        start, wraps = start + blocks[name].size, wraps or is_short
    return blocks, wraps


def _block(unknown: Unknown, start: int, seen: list[list[float]], reach: int) -> tuple[Block, bool]:
    if unknown.has_real_indices:
        length = _TABLE_OF_A_FUNCTION if len(seen) == 1 else 11 if len(seen) == 2 else 5
        return Block(start, (-_CELLS,) * len(seen), (length,) * len(seen), _CELLS), True
    finite = [[value for value in values if abs(value) < 1e15] or [0] for values in seen]
    lengths = [int(max(values) - min(values)) + 1 for values in finite]
    longest = max(4 * reach + 1, int(200 ** (1 / max(1, len(seen)))) | 1)
    block = Block(
        start, tuple(int(min(values)) for values in finite), tuple(min(n, longest) for n in lengths)
    )
    return block, any(length > longest for length in lengths)

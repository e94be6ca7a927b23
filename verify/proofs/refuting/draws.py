"""Values for the symbols: fresh ones of many kinds, and neighbours of given ones."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from hcb.maths.arrays import Floats
from verify.proofs.refuting.estimates import Block, Rows
from verify.proofs.refuting.unknowns import LARGEST, Unknown

SIMPLE = (1, 2, 0.5, 0, -1, 3, 10, 0.1, -2, -0.5, 4, 5, 100, 0.01, -10, 1000, 10**6)  # The roundest first.
_SHARE_ALIKE = 0.3  # Of the symbols of a point, that are drawn in the point's own style.
_POWERS = (0, -0.5, 1, -1, 3, 0.5, -2)  # Of the index, in the sequences whose trend is followed far out.

Shape = tuple[int, ...]
Kind = Callable[[], ArrayLike]  # One way to draw the values of a symbol, at all the points.


class Slot(NamedTuple):
    unknown: Unknown
    block: Block


class Drawer:
    def __init__(self, slots: Sequence[Slot], reach: int, rng: Generator, is_wild: bool) -> None:
        """`reach` is the largest index of interest. Wild draws go from 1e-300 to 1e300."""
        self.slots, self.reach, self.rng, self.is_wild = slots, reach, rng, is_wild
        self.dimension = sum(block.size for _, block in slots)

    def round_points(self, count: int) -> Floats:
        """The roundest first: all symbols alike, and then the combinations of round values."""
        points = np.empty((self.dimension, count))
        ranks, alike = np.arange(count), min(4, count)
        for unknown, block in reversed(self.slots):
            values = self._round_values(unknown)
            base = max(2, min(len(values), round(count ** (1 / self.dimension))))
            for row in range(block.start, block.start + block.size):
                points[row] = values[
                    np.concatenate([range(alike), ranks[: count - alike] % base]) % len(values)
                ]
                ranks = ranks // base
        return points

    def trends(self) -> Floats:
        """Sequences that are powers of the index. Each column means the same at every size."""
        rng, count = np.random.default_rng(0), 3 * len(_POWERS)
        points = np.empty((self.dimension, count))
        for unknown, block in self.slots:
            powers = np.concatenate([_POWERS, rng.choice(_POWERS, count - len(_POWERS))])
            scales = np.where(np.arange(count) < len(_POWERS), 1, rng.choice([0.1, 0.5, 1, 2], count))
            values = scales * _positions(block, 0) ** powers
            if unknown.use.head == "matrix" and block.shape[0] == block.shape[1]:
                values = values * _diagonal(block)
            points[block.span] = unknown.folded(values)
        return points

    def fresh(self, count: int) -> Floats:
        points = np.empty((self.dimension, count))
        style = self.rng.integers(1000, size=count)
        for place, (unknown, block) in enumerate(self.slots):
            peers = [points[other.span] for _, other in self.slots[:place] if other.shape == block.shape]
            peer = peers[self.rng.integers(len(peers))] if peers else np.ones((block.size, count))
            if unknown.is_index:
                kinds = self._indices(block, count)
            elif block.shape:
                kinds = self._sequences(unknown, block, peer)
            else:
                kinds = self._numbers(unknown, peer)
            own = self.rng.integers(1000, size=count)
            own = np.where(self.rng.random(count) < _SHARE_ALIKE, style, own) % len(kinds)
            points[block.span] = unknown.folded(_mixed(kinds, own, block.size))
        return points

    def near(self, points: Floats, previous: Floats) -> Floats:
        """One step from each point. `previous` is where each came from."""
        rng, (dimension, count) = self.rng, points.shape
        step = 10 ** rng.uniform(-4 if dimension < 8 else -2, 0.7, count) * self._directions(count)
        landmarks = np.concatenate(
            [np.tile(rng.choice(x.landmarks, count), (block.size, 1)) for x, block in self.slots]
        )
        one = np.arange(dimension)[:, None] == rng.integers(dimension, size=count)
        moves: list[Callable[[Floats, Floats, Rows], Floats]] = [
            *[lambda x, step, _: x * np.exp(step)] * 2,
            lambda x, step, _: x + step,
            lambda x, step, _: np.where(abs(1 - x) < 0.5, 1 - (1 - x) * np.exp(step), x * np.exp(step)),
            lambda x, step, _: np.sign(x) * abs(x) ** np.exp(step / 2),
            lambda x, _, at: x + (x - previous[:, at]) * rng.exponential(2, len(at)),
            lambda x, step, at: np.where(one[:, at], x * -np.exp(step), x),
            lambda x, _, at: np.where(one[:, at], landmarks[:, at], x),
            lambda x, _, at: np.where(one[:, at], x + rng.choice([-1, 1], len(at)), x),
            lambda x, _, at: np.where(one[:, at], x[rng.integers(dimension)], x),
        ]
        moved, kinds = np.empty_like(points), rng.integers(len(moves), size=count)
        for kind, move in enumerate(moves):
            at = np.flatnonzero(kinds == kind)
            moved[:, at] = move(points[:, at], step[:, at], at)
        return self.clipped(np.where(abs(moved) < LARGEST, moved, points))

    def clipped(self, points: Floats) -> Floats:
        for unknown, block in self.slots:
            points[block.span] = unknown.clipped(points[block.span])
        return points

    def _round_values(self, unknown: Unknown) -> Floats:
        simple = np.array([value for value in SIMPLE if self.is_wild or abs(value) <= 10], float)
        values = [*simple[unknown.clipped(simple) == simple], *unknown.folded(simple)]
        return np.array(list(dict.fromkeys(values))[: len(simple)])

    def _directions(self, count: int) -> Floats:
        """Valleys run along diagonals, as where p / q is constant. A sequence may also move as one."""
        rng = self.rng
        directions = rng.standard_normal((self.dimension, count))
        directions = np.where(rng.random(count) < 0.4, np.sign(directions), directions)
        for _, block in self.slots:
            if block.size > 1:
                position = _positions(block, 0)
                tilt = np.log(position / rng.uniform(1, position.max(), count))
                single = np.arange(block.size)[:, None] == rng.integers(block.size, size=count)
                shapes: list[ArrayLike] = [1, tilt, np.sign(tilt), single, directions[block.span]]
                kinds = rng.integers(len(shapes), size=count)
                directions[block.span] = directions[block.start] * np.choose(
                    kinds, np.broadcast_arrays(*shapes)
                )
            if len(self.slots) > 1:
                directions[block.span] *= rng.random(count) < (0.8 if block.size == 1 else 0.6)
        return directions

    def _signed(self, low: float, high: float, shape: Shape) -> Floats:
        """With a size between these powers of 10."""
        return np.where(self.rng.random(shape) < 1 / 3, -1, 1) * 10 ** self.rng.uniform(low, high, shape)

    def _numbers(self, unknown: Unknown, peer: Floats) -> list[Kind]:
        rng, signed, shape = self.rng, self._signed, peer.shape
        one, another = rng.choice(unknown.landmarks, (2, *shape))
        tame: list[Kind] = [
            lambda: signed(-1.5, 1.5, shape),
            lambda: signed(-0.5, 0.7, shape),
            lambda: rng.random(shape),
            lambda: one + (another - one) * rng.random(shape),
            lambda: one,
            lambda: peer,
            lambda: rng.integers(-2, 7, shape) / 2,
        ]
        wild: list[Kind] = [
            lambda: signed(-7, 7, shape),
            lambda: signed(0, 0, shape) * 10 ** np.clip(signed(0.7, 2.5, shape), -300, 300),
            lambda: one + np.maximum(abs(one), 1) * signed(-8, 0, shape),
            lambda: peer * (1 + signed(-6, 0, shape)),
        ]
        return tame + wild if self.is_wild else tame

    def _sequences(self, unknown: Unknown, block: Block, peer: Floats) -> list[Kind]:
        rng, signed, shape, count = self.rng, self._signed, peer.shape, peer.shape[1]
        spread = rng.choice([1, 1, 4] if self.is_wild else [1], count)
        scale = np.where(rng.random(count) < 0.4, 1, np.sign(signed(0, 0, (count,))))
        scale = scale * np.where(rng.random(count) < 0.4, 1, 10 ** (spread * rng.uniform(-1, 1, count)))
        position = np.where(rng.random(count) < 0.5, _positions(block, 0), _positions(block, -1))
        length = position.max(axis=0)
        position = np.where(rng.random(count) < 0.8, position, length + 1 - position)
        little = 10 ** rng.uniform(-2.5, 0, count)
        level, other_level = rng.choice([*unknown.landmarks, -1, 0.5, 2], (2, count))
        return [
            lambda: scale * rng.random(shape),
            lambda: scale * rng.standard_normal(shape),
            lambda: signed(-1, 1, shape) * abs(signed(-1, 1, shape)) ** (spread - 1),
            lambda: rng.integers(-1, 3, shape) * 1.0,
            lambda: rng.choice(unknown.landmarks, shape),
            lambda: scale * np.ones(shape),
            lambda: scale * position ** rng.choice([-2, -1, -0.5, 0.5, 1, 2, 3], count),
            lambda: scale * np.exp(rng.normal(0, 4, count) * position / length),
            lambda: scale * (-1) ** position,
            # A steep one is cut back to the most or least that a hypothesis on each term allows.
            lambda: (
                scale
                * rng.choice([0.1, 0.5, 2, 10], count) ** np.minimum(position, 100 if self.is_wild else 3)
            ),
            lambda: np.where(position <= length * rng.random(count), level, other_level),
            lambda: scale * (_diagonal(block) * abs(signed(-1, 1, shape)) ** rng.integers(2, size=count)),
            lambda: scale * rng.random(shape) ** 8,
            lambda: _diagonal(block) + little * rng.random(shape),  # As a chain that mixes slowly.
            lambda: peer + little * rng.random(shape),
            lambda: peer * rng.choice([1, 1, -1, 2], count),
            lambda: peer * (1 + little * rng.standard_normal(shape)),
        ]

    def _indices(self, block: Block, count: int) -> list[Kind]:
        rng, shape, position = self.rng, (block.size, count), _positions(block, 0)
        most = rng.integers(1, self.reach + 2, count)
        return [
            lambda: rng.integers(0, most + 1, shape) * 1.0,
            lambda: rng.integers(1, most + 1, shape) * 1.0,
            lambda: rng.integers(-1, 4, shape) * 1.0,
            lambda: most * np.ones(shape),
            lambda: 1 + (position - 1 + (block.size == 1) * rng.integers(self.reach, size=count)) % most,
        ]


def _mixed(kinds: Sequence[Kind], chosen: NDArray[np.int64], size: int) -> Floats:
    """Each column from its own kind."""
    values = np.empty((size, len(chosen)))
    for number in sorted(set(chosen.tolist())):
        np.copyto(values, kinds[number](), where=chosen == number)
    return values


def _positions(block: Block, axis: int) -> Floats:
    """For each of its rows, 1, 2, 3, ... along one index."""
    return np.asarray(np.indices(block.shape or (1,))[axis].reshape(-1, 1) + 1.0)


def _diagonal(block: Block) -> Floats:
    """1 where the first and last indices agree. Of a sequence, that is taken to be its first term."""
    return np.where(_positions(block, 0) == (_positions(block, -1) if len(block.shape) > 1 else 1), 1.0, 0.0)

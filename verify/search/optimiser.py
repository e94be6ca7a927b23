"""Maximise a score over instances. Sharp inequalities fail on thin sets that sampling never meets.

Three methods take turns, from several starts: L-BFGS-B for smooth scores, diagonal CMA-ES for those with
kinks and jumps, and mutation for lengths, options and corners.
"""

import contextlib
import heapq
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random

import numpy as np

from hcb.maths.arrays import Floats
from verify.optimising.climbing import Bounds, Spent, evolve, quasi_newton
from verify.search.instances.choices import Script
from verify.search.instances.drawing import Instance
from verify.search.instances.mutation import longest, neighbour
from verify.search.trial import Trial
from verify.search.vector import Coordinates, opened, sizes

Score = Callable[[Instance], float]  # -inf for an instance that is of no use.
LEADERS = 5
PER_NUMBER = 400  # Evaluations beyond this many for each number of an instance find no more.


def maximise(
    trial: Trial,
    score: Score,
    starts: Sequence[Instance],
    evaluations: int,
    purpose: object = "",
    scores: Sequence[float] = (),
) -> None:
    """Call `score` at most `evaluations` times. It keeps its own best, and may raise to end the search.

    `starts` are the best instances so far, and `scores` theirs, if known.
    """
    climb = _Climb(trial, score, trial.seed("optimiser", purpose), evaluations)
    with climb.share(evaluations):
        for start, known in itertools.zip_longest(starts, scores):
            climb.value(start, known)
    if not climb.leaders:
        return
    if evaluations >= 200:
        dimensions = [len(climb.vector(start).start) for start in (climb.best, climb.largest())]
        climb.left = min(climb.left, 500 + PER_NUMBER * max(dimensions))
        if affordable := [dimension for dimension in dimensions if 0 < dimension <= climb.left / 10]:
            _with_restarts(climb, max(affordable))
    with climb.share(climb.left):
        _mutate(climb)


def _with_restarts(climb: "_Climb", dimension: int) -> None:
    total, starts = climb.left, climb.starts()
    with climb.share(0.4 * total):
        for vector, point in itertools.islice(starts, 40):
            with climb.share(max(0.15 * total, 12 * dimension), inner=True):
                _quasi_newton(climb, vector, point)
    with climb.share(0.08 * total):
        _mutate(climb)
    with climb.share(0.4 * total):
        vector = climb.vector(climb.best)
        with climb.share(0.1 * total, inner=True):
            _evolve(climb, vector, vector.start, 0.1)
        for vector, point in itertools.islice(starts, 40):
            with climb.share(0.2 * total, inner=True):
                _evolve(climb, vector, point, 0.3)
    with climb.share(0.04 * total):
        _mutate(climb)
    with climb.share(0.06 * total):
        vector = climb.vector(climb.best)
        _quasi_newton(climb, vector, vector.start)


class _Climb:
    """The budget, and the best instances so far."""

    def __init__(self, trial: Trial, score: Score, seed: int, evaluations: int) -> None:
        self.trial, self.score, self.left, self.floor = trial, score, float(evaluations), 0.0
        self.random, self.rng = Random(seed), np.random.default_rng(seed)
        self.leaders: list[tuple[float, int, Instance]] = []
        self.known: dict[int, float] = {}
        self.order = itertools.count()

    @property
    def best(self) -> Instance:
        return max(self.leaders)[2]

    @contextlib.contextmanager
    def share(self, evaluations: float, inner: bool = False) -> Iterator[None]:
        """Run the block until it has made this many. An `inner` one ends the block around it with its own."""
        outer, self.floor = self.floor, max(self.floor, self.left - evaluations)
        try:
            yield
        except Spent:
            if inner and self.left <= outer:
                raise
        finally:
            self.floor = outer

    def value(self, instance: Instance | None, known: float | None = None) -> float:
        if known is None:
            if self.left <= self.floor:
                raise Spent
            numbers = sum(map(len, instance.choices.values())) if instance else 0
            self.left -= max(1, numbers / 100)  # A long instance takes longer, to draw and to test.
        if instance is None:
            return -math.inf
        if instance.key not in self.known:
            if len(self.known) > 10_000:
                self.known.clear()
            self.known[instance.key] = value = self.score(instance) if known is None else known
            if value > -math.inf:
                keep = heapq.heappush if len(self.leaders) < LEADERS else heapq.heappushpop
                keep(self.leaders, (value, next(self.order), instance))
        return self.known[instance.key]

    def at(self, vector: Coordinates, point: Floats) -> float:
        return self.value(_drawn(lambda: vector.instance(point)))

    def heights(self, vector: Coordinates, points: Floats) -> Floats:
        return np.array([self.at(vector, point) for point in points])

    def redraw(self, script: Script) -> Instance | None:
        return _drawn(lambda: self.trial.redraw(script, self.random))

    def vector(self, instance: Instance) -> Coordinates:
        return Coordinates(self.trial, instance)

    def largest(self) -> Instance:
        """A fresh instance with every size at its largest, where constants are most often approached."""
        instance = opened(self.trial, self.redraw({}) or self.best)
        for _ in range(2):  # A longer list may hold further lists.
            script = instance.placed
            for name, size in sizes(self.trial, instance):
                script[name][size.place] = longest(size)
            larger = self.redraw(script)
            if larger is None or sum(map(len, larger.choices.values())) > 1000:
                break
            instance = larger
        return instance

    def starts(self) -> Iterator[tuple[Coordinates, Floats]]:
        """The leaders are often ties and corners, from which nothing improves. So most starts are generic."""
        leaders = itertools.cycle([instance for *_, instance in sorted(self.leaders, reverse=True)])
        for turn in itertools.count():
            kind = turn % 3
            vector = self.vector(
                self.largest() if kind == 0 else next(leaders) if kind == 1 else self.redraw({}) or self.best
            )
            point = vector.start if kind == 1 else vector.centre
            width = 0.02 if kind == 1 else 0.5 if turn else 0.3
            for _ in range(8):  # Filters and assumptions may allow little but what was drawn.
                moved = np.clip(point + width * self.rng.uniform(-1, 1, len(point)), vector.low, vector.high)
                if self.at(vector, moved) > -math.inf:
                    yield vector, moved
                    break
                point, width = vector.start, min(width / 4, 0.01)


def _drawn(draw: Callable[[], Instance | None]) -> Instance | None:
    """A strategy may raise in a corner that sampling never met, as where it normalises all zeros."""
    try:
        return draw()
    except (ArithmeticError, ValueError, IndexError):
        return None


def _mutate(climb: _Climb) -> None:
    while True:
        leader = climb.best if climb.random.random() < 0.3 else climb.random.choice(climb.leaders)[2]
        if climb.random.random() < 0.25:
            leader = _drawn(lambda: opened(climb.trial, leader)) or leader  # noqa: B023
        climb.value(climb.redraw(neighbour(leader, climb.random)))


def _quasi_newton(climb: _Climb, vector: Coordinates, start: Floats) -> None:
    """Whole numbers stay as they are, since they have no slope."""
    free = vector.is_real

    def heights(points: Floats) -> Floats:
        full = np.tile(start, (len(points), 1))
        full[:, free] = points
        return climb.heights(vector, full)

    quasi_newton(heights, Bounds(vector.low[free], vector.high[free]), start[free])


def _evolve(climb: _Climb, vector: Coordinates, mean: Floats, sigma: float) -> None:
    evolve(partial(climb.heights, vector), Bounds(vector.low, vector.high), mean, sigma, climb.rng)

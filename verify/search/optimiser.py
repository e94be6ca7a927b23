"""Maximise a score over instances. Sharp inequalities fail on thin sets that sampling never meets.

Three methods take turns, from several starts: L-BFGS-B for smooth scores, diagonal CMA-ES for those with
kinks and jumps, and mutation for lengths, options and corners.
"""

import contextlib
import heapq
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

import numpy as np

from hcb.maths.arrays import Floats
from verify.search.instances.choices import Script
from verify.search.instances.drawing import Instance
from verify.search.instances.mutation import longest, neighbour
from verify.search.trial import Trial
from verify.search.vector import Vector, opened, sizes

Score = Callable[[Instance], float]  # -inf for an instance that is of no use.
LEADERS = 5
PER_NUMBER = 400  # Evaluations beyond this many for each number of an instance find no more.


class _Spent(Exception):
    """The method in hand has had its share."""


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
        except _Spent:
            if inner and self.left <= outer:
                raise
        finally:
            self.floor = outer

    def value(self, instance: Instance | None, known: float | None = None) -> float:
        if known is None:
            if self.left <= self.floor:
                raise _Spent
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

    def at(self, vector: Vector, point: Floats) -> float:
        return self.value(_drawn(lambda: vector.instance(point)))

    def redraw(self, script: Script) -> Instance | None:
        return _drawn(lambda: self.trial.redraw(script, self.random))

    def vector(self, instance: Instance) -> Vector:
        return Vector(self.trial, instance)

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

    def starts(self) -> Iterator[tuple[Vector, Floats]]:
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


def _quasi_newton(climb: _Climb, vector: Vector, start: Floats) -> None:
    from scipy.optimize import minimize  # It is slow to import, and small budgets never need it.

    first, free, point = climb.at(vector, start), vector.is_real, start.copy()
    if not (free.any() and math.isfinite(first)):
        return
    low, high, scale = vector.low[free], vector.high[free], 1 / max(abs(first), 1e-3)

    def loss(x: Floats) -> float:
        point[free] = x
        return (first - min(climb.at(vector, point), 1e100)) * scale

    def with_gradient(x: Floats) -> tuple[float, Floats]:
        here, gradient = loss(x), np.zeros(len(x))
        for i in range(len(x) if here < math.inf else 0):
            near = x.copy()
            near[i] += (step := 1e-7 if x[i] + 1e-7 <= high[i] else -1e-7)
            gradient[i] = (there - here) / step if (there := loss(near)) < math.inf else 0.0
        return min(here, 1.0), gradient

    options: Any = {"ftol": 1e-6, "gtol": 1e-9, "maxls": 6, "maxcor": 20}
    minimize(
        with_gradient, start[free], jac=True, method="L-BFGS-B", bounds=np.c_[low, high], options=options
    )


def _evolve(climb: _Climb, vector: Vector, mean: Floats, sigma: float) -> None:
    """CMA-ES with a diagonal covariance (Ros and Hansen, 2008), until it converges or stalls."""
    if not (n := len(mean)):
        return
    size = 4 + int(3 * math.log(n))
    weights = np.log((size + 1) / 2 / np.arange(1, size // 2 + 1))
    weights /= weights.sum()
    mu = 1 / (weights**2).sum()
    c_sigma, c_path = (mu + 2) / (n + mu + 3), 4 / (n + 4)
    c_one = (n + 2) / 3 * 2 / ((n + 1.3) ** 2 + mu)
    c_mu = min(1 - c_one, (n + 2) / 3 * 2 * (mu - 2 + 1 / mu) / ((n + 2) ** 2 + mu))
    normal_length = math.sqrt(n) * (1 - 1 / (4 * n))
    variances, path, sigma_path, best, stalled = np.ones(n), np.zeros(n), np.zeros(n), -math.inf, 0
    while stalled < 15 + n // 2 and sigma * math.sqrt(variances.max()) > 1e-4:
        normals = climb.rng.standard_normal((size, n))
        steps = normals * np.sqrt(variances)
        values = np.array(
            [climb.at(vector, x) for x in np.clip(mean + sigma * steps, vector.low, vector.high)]
        )
        top = np.argsort(-values, kind="stable")[: len(weights)]
        stalled = 0 if values.max() > best + 1e-4 * abs(values.max()) else stalled + 1
        best, step = max(best, values.max()), weights @ steps[top]
        # The mean may pass an end a little, so that most of its offspring then lie on that end.
        mean = np.clip(mean + sigma * step, vector.low - sigma, vector.high + sigma)
        sigma_path = (1 - c_sigma) * sigma_path + math.sqrt(c_sigma * (2 - c_sigma) * mu) * (
            weights @ normals[top]
        )
        path = (1 - c_path) * path + math.sqrt(c_path * (2 - c_path) * mu) * step
        variances = (1 - c_one - c_mu) * variances + c_one * path**2 + c_mu * (weights @ steps[top] ** 2)
        sigma *= math.exp(c_sigma / (1 + c_sigma) * (np.linalg.norm(sigma_path) / normal_length - 1))
        sigma = min(sigma, 0.5 / math.sqrt(variances.max()))

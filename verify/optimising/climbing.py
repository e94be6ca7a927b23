"""Maximise a function over a box: L-BFGS-B where it is smooth, and diagonal CMA-ES where it has kinks.

Coordinates should be scaled so that a step of 0.3 is a large one.
"""

import contextlib
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from hcb.maths.arrays import Floats

# The height of each row of a matrix of points: -inf for a point of no use. It may raise to end a climb.
Heights = Callable[[Floats], Floats]

_PROBE = 1e-7  # The step of a finite difference: about the root of the precision of floats.
_FINEST_STEP = 1e-4  # CMA-ES leaves finer work to L-BFGS-B.
_WIDEST_STEP = 0.5
_REACH = 2  # In deviations. At 1, CMA-ES stalls short of a corner; at 3, it is slow to leave a wrong end.
_PROGRESS = 1e-4  # A generation that gains a smaller share than this has stalled.


class Bounds(NamedTuple):
    low: Floats
    high: Floats

    def clip(self, points: Floats, margin: Floats | float = 0.0) -> Floats:
        return np.minimum(np.maximum(points, self.low - margin), self.high + margin)


class Peak(NamedTuple):
    point: Floats
    height: float


class Spent(Exception):
    """A climb has had its share of the evaluations."""


def climb(
    heights: Heights, box: Bounds, starts: Iterable[Floats], evaluations: int, *, enough: float = math.inf
) -> Peak:
    """The highest point met in so many evaluations. It stops at the first that is higher than `enough`.

    From each start in turn it runs L-BFGS-B, then CMA-ES, and then L-BFGS-B from the best point so far.

    >>> box = Bounds(np.zeros(2), np.ones(2))
    >>> peak = climb(lambda points: -abs(points - 0.25).sum(axis=1), box, [np.ones(2)], 1000)
    >>> peak.point.round(3).tolist()
    [0.25, 0.25]
    """
    best, left, rng = Peak(box.low, -math.inf), evaluations, np.random.default_rng(0)

    def counted(points: Floats) -> Floats:
        nonlocal best, left
        if left < len(points) or best.height > enough:
            raise Spent
        left -= len(points)
        values = np.asarray(heights(points), float)
        values = np.where(np.isnan(values), -math.inf, values)
        if values.max() > best.height:
            best = Peak(points[values.argmax()].copy(), float(values.max()))
        return values

    with contextlib.suppress(Spent):
        for start in starts:
            quasi_newton(counted, box, start)
            evolve(counted, box, start, 0.3, rng)
            quasi_newton(counted, box, best.point)
    return best


def quasi_newton(heights: Heights, box: Bounds, start: Floats) -> None:
    """L-BFGS-B on finite differences, until it converges. `heights` keeps the best that it is shown."""
    from scipy.optimize import minimize  # It is slow to import, and small budgets never need it.

    (first,) = heights(start[None])
    if not (len(start) and math.isfinite(first)):
        return
    scale = 1 / max(abs(first), 1e-3)

    def losses(points: Floats) -> Floats:
        return np.asarray((first - np.minimum(heights(points), 1e100)) * scale)

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        (here,) = losses(point[None])
        if here == math.inf:
            return 1.0, np.zeros(len(point))
        steps = np.where(point + _PROBE <= box.high, _PROBE, -_PROBE)
        nearby = losses(point + np.diag(steps))
        return min(here, 1.0), np.where(nearby < math.inf, (nearby - here) / steps, 0.0)

    minimize(
        loss_and_gradient,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=list(zip(box.low, box.high, strict=True)),
        options={"ftol": 1e-6, "gtol": 1e-9, "maxls": 6, "maxcor": 20},
    )


def evolve(heights: Heights, box: Bounds, mean: Floats, sigma: float, rng: np.random.Generator) -> None:
    """CMA-ES with a diagonal covariance (Ros and Hansen, 2008), until it converges or stalls."""
    if not (n := len(mean)):
        return
    offspring = 4 + int(3 * math.log(n))
    weights = np.log((offspring + 1) / 2 / np.arange(1, offspring // 2 + 1))
    weights /= weights.sum()
    mu = 1 / (weights**2).sum()
    c_sigma, c_path = (mu + 2) / (n + mu + 3), 4 / (n + 4)
    c_one = (n + 2) / 3 * 2 / ((n + 1.3) ** 2 + mu)
    c_mu = min(1 - c_one, (n + 2) / 3 * 2 * (mu - 2 + 1 / mu) / ((n + 2) ** 2 + mu))
    normal_length = math.sqrt(n) * (1 - 1 / (4 * n))

    variances, path, sigma_path = np.ones(n), np.zeros(n), np.zeros(n)
    best, stalled = -math.inf, 0
    while True:
        spread = sigma * np.sqrt(variances)
        if stalled >= 15 + n // 2 or spread.max() <= _FINEST_STEP:
            return
        normals = rng.standard_normal((offspring, n))
        steps = normals * np.sqrt(variances)
        values = heights(box.clip(mean + sigma * steps))
        parents = np.argsort(-values, kind="stable")[: len(weights)]
        stalled = 0 if values.max() > best + _PROGRESS * abs(values.max()) else stalled + 1
        best = max(best, values.max())

        step, normal_step = weights @ steps[parents], weights @ normals[parents]
        # The mean may pass an end, so that nearly all of its offspring then lie on that end.
        mean = box.clip(mean + sigma * step, margin=_REACH * spread)
        heights(_onto_ends(box, mean, spread)[None])
        sigma_path = (1 - c_sigma) * sigma_path + math.sqrt(c_sigma * (2 - c_sigma) * mu) * normal_step
        path = (1 - c_path) * path + math.sqrt(c_path * (2 - c_path) * mu) * step
        variances = (1 - c_one - c_mu) * variances + c_one * path**2 + c_mu * (weights @ steps[parents] ** 2)
        sigma *= math.exp(c_sigma / (1 + c_sigma) * (np.linalg.norm(sigma_path) / normal_length - 1))
        sigma = min(sigma, _WIDEST_STEP / math.sqrt(variances.max()))


def _onto_ends(box: Bounds, mean: Floats, spread: Floats) -> Floats:
    """The mean, with each coordinate that is within reach of an end moved onto it.

    With many coordinates, some of each offspring's stray from their ends, so none would meet a corner.
    """
    nearer_end = np.where(mean - box.low < box.high - mean, box.low, box.high)
    return box.clip(np.where(abs(mean - nearer_end) < _REACH * spread, nearer_end, mean))

"""Online ridge regression: V = lambda I + sum of phi phi', and estimate = V^-1 sum of y phi.

V^-1 is kept as U D U', with U unit upper triangular, and updated by Bierman's method. That costs what a
Sherman-Morrison update does, and cannot lose symmetry or positive definiteness to rounding.
"""

import math
from typing import NamedTuple

import numpy as np

from hcb.arrays import Floats, dot
from hcb.compiler import compiled
from hcb.stream import Stream, normal


class Ridges(NamedTuple):
    """Several regressions of one dimension. The first axis picks one."""

    columns: Floats  # columns[r, j, i] is U[i, j], for i < j.
    diagonal: Floats
    estimates: Floats
    gain: Floats  # Scratch.


def new_ridges(count: int, dim: int, penalty: float) -> Ridges:
    shape = count, dim
    return Ridges(np.zeros((*shape, dim)), np.full(shape, 1 / penalty), np.zeros(shape), np.zeros(dim))


@compiled
def _project(ridges: Ridges, r: int, j: int, phi: Floats) -> float:
    """Entry j of U' phi."""
    total: float = phi[j]
    for i in range(j):
        total += ridges.columns[r, j, i] * phi[i]
    return total


@compiled
def predict(ridges: Ridges, r: int, phi: Floats) -> tuple[float, float]:
    """The estimate at phi, and the width w(phi) = sqrt(phi' V^-1 phi)."""
    square = 0.0
    for j in range(len(phi)):
        square += ridges.diagonal[r, j] * _project(ridges, r, j, phi) ** 2
    return dot(ridges.estimates[r], phi), math.sqrt(square)


@compiled
def observe(ridges: Ridges, r: int, phi: Floats, y: float) -> None:
    """Add the observation (phi, y)."""
    gain, scale = ridges.gain, 1.0  # They end as V^-1 phi and 1 + w(phi)^2.
    for j in range(len(phi)):
        f = _project(ridges, r, j, phi)
        gain[j] = ridges.diagonal[r, j] * f
        before, scale = scale, scale + f * gain[j]
        ridges.diagonal[r, j] *= before / scale
        pull, push = f / before, gain[j]
        for i in range(j):
            entry = ridges.columns[r, j, i]
            ridges.columns[r, j, i] = entry - pull * gain[i]
            gain[i] += entry * push
    step = (y - dot(ridges.estimates[r], phi)) / scale
    for i in range(len(phi)):
        ridges.estimates[r, i] += step * gain[i]


@compiled
def sample(ridges: Ridges, r: int, scale: float, stream: Stream, theta: Floats) -> None:
    """Draw theta from N(estimate, scale^2 V^-1)."""
    for j in range(len(theta)):
        z = scale * math.sqrt(ridges.diagonal[r, j]) * normal(stream)
        theta[j] = ridges.estimates[r, j] + z
        for i in range(j):
            theta[i] += ridges.columns[r, j, i] * z

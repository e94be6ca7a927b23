"""The optimiser on plain functions whose peaks are known."""

import contextlib

import numpy as np
import pytest

from verify.optimising.climbing import Bounds, Spent, climb, evolve

SIZE = 40
BOX, MIDDLE = Bounds(np.zeros(SIZE), np.ones(SIZE)), np.full(SIZE, 0.5)
CORNER, WEIGHTS = np.arange(SIZE) % 2, np.linspace(0.5, 1.5, SIZE)


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("seed", range(3))
def test_evolution_reaches_a_corner_exactly(power, seed):
    met = []

    def heights(points):
        if len(met) > 800:
            raise Spent
        met.extend(values := -(abs(points - CORNER) ** power) @ WEIGHTS)
        return values

    with contextlib.suppress(Spent):
        evolve(heights, BOX, MIDDLE, 0.3, np.random.default_rng(seed))
    assert max(met) == 0


def test_a_climb_meets_the_case_of_equality_in_cauchy_schwarz():
    def cosines(points):
        return points @ WEIGHTS / np.linalg.norm(points, axis=1) / np.linalg.norm(WEIGHTS)

    assert climb(cosines, BOX, [MIDDLE], 2000).height == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(("enough", "most"), [(np.inf, 500), (0, 1)])
def test_a_climb_keeps_to_its_budget_and_stops_when_high_enough(enough, most):
    met = []
    climb(lambda points: met.extend(points) or points.sum(axis=1), BOX, [MIDDLE] * 9, 500, enough=enough)
    assert most - SIZE <= len(met) <= most

"""The instances on which the paper's claims are searched: generic problems, and families of hard ones."""

import math
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
import verify

GENERIC = verify.strategies.hierarchical_problems()
RIDGES = verify.strategies.scales(0.01, 100)
DELTAS = st.sampled_from([0.1, 0.05, 0.3, 0.01])
SEEDS = st.integers(0, 2**32 - 1)
NOISES = st.sampled_from([0.0, 0.03, 0.1, 0.3, 1.0])


def tenths(low: int, high: int) -> st.SearchStrategy[float]:
    return st.integers(low, high).map(lambda count: count / 10)


def horizons(low: int, high: int) -> st.SearchStrategy[int]:
    return verify.strategies.scales(low, high).map(int)


def tuning(problem: Any, ridge: float, delta: float) -> dict[str, float]:
    """The tightest spec that meets the assumptions: sigma is the noise, and S the largest norm."""
    thetas = [
        problem.theta,
        *(problem.cost_thetas if isinstance(problem, hcb.Hierarchical) else [problem.cost_theta]),
    ]
    norm = math.ceil(100 * np.linalg.norm(thetas, axis=1).max() - 1e-10) / 100
    return {"ridge": ridge, "delta": delta, "norm_bound": norm}


@st.composite
def two_paths(draw: st.DrawFn, costly: bool, max_levels: int = 3) -> hcb.Hierarchical:
    """A safe path along e_1, and a longer one along e_2. If `costly`, one of its levels is infeasible."""
    levels, noise = draw(st.integers(1, max_levels)), draw(NOISES)
    first = draw(st.sampled_from([0.0, 1.0, 0.6, 0.8]))
    length = draw(tenths(4, 10))
    threshold = draw(tenths(0, 5))
    theta = [first, round(math.sqrt(1 - first**2), 9)]
    cost_thetas = np.zeros((levels, 2))
    cost_thetas[draw(st.integers(0, levels - 1)), 1] = costly
    parents = [-1, *range(levels - 1), -1, *range(levels, 2 * levels - 1)]
    features = [[length, 0]] * levels + [[0, 1]] * levels
    return hcb.Hierarchical(
        parents, features, theta, cost_thetas, [threshold] * levels, noise, safe=levels - 1
    )


@st.composite
def detours(draw: st.DrawFn) -> hcb.Hierarchical:
    """The parent that looks better has a poor child, and a good one that is infeasible."""
    poor, fair, noise = draw(tenths(0, 2)), draw(tenths(5, 7)), draw(NOISES)
    features = [[1, 0], [fair, 0], [poor, 0], [0.8, 0.6], [fair, 0]]
    return hcb.Hierarchical([-1, -1, 0, 0, 1], features, [1, 0], [[0, 0], [0, 1]], [0.5, 0.1], noise, safe=2)


HARD = st.one_of(GENERIC, two_paths(costly=False), two_paths(costly=True), detours())


@st.composite
def scalable_problems(draw: st.DrawFn) -> hcb.Scalable:
    """The features and parameters of a generic one-level problem."""
    base = draw(verify.strategies.hierarchical_problems(max_levels=1, max_trees=1))
    return hcb.Scalable(base.features, base.theta, base.cost_thetas[0], draw(tenths(1, 10)), base.noise)

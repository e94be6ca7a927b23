"""Linear and hierarchical problems. Features and parameters have norm at most 1."""

from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
from hcb.maths.arrays import Floats
from verify.strategies.domain import KnownDomain, counted, require_sizes
from verify.strategies.numbers import COINS, GENERATORS, GRAINS, in_positive_ball, integers, into_ball

MAX_NOISE, MAX_SLACK = 2.0, 1.5
_NOISES = st.sampled_from([0.0, 0.1, 0.5, 0.03, 0.2, 1.0, MAX_NOISE])
_MANY_SETS = st.sampled_from([(2,), (3,), (7,), (50,)])
_SETS, _SLACKS = st.sampled_from([(), (), (7,)]), st.sampled_from([0.0, 0.1, 0.1, 0.3, 1.0])


def linear_problems(
    *, max_dim: int = 4, max_arms: int = 6, signed: bool = False, changing: bool = False
) -> st.SearchStrategy[hcb.Linear]:
    """Linear bandits with 2 to `max_arms` arms in up to `max_dim` dimensions, and noise of at most 2.

    Features are fixed, or a few sets of them are offered in turn. They and theta have norm at most 1.

    signed: Coordinates may be negative, so that means lie in [-1, 1]. Otherwise they lie in [0, 1].
    changing: The arms change from round to round, through up to 50 sets. With `signed` too, they may be
        drawn anew each round, and such a problem's `features` is None.

    A theorem that assumes only bounded norms should be tested with both.

    >>> import verify
    >>> given = {"problem": linear_problems(max_dim=3)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(problem):
    ...     return verify.at_most(problem.features @ problem.theta, 1)
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    require_sizes(1, max_dim=max_dim)
    require_sizes(2, max_arms=max_arms)

    def sample(draw: st.DrawFn) -> hcb.Linear:
        dim, arms = draw(integers(1, max_dim)), draw(integers(2, max_arms))
        sets, noise = draw(_MANY_SETS if changing else _SETS), draw(_NOISES)
        rng, grain = draw(GENERATORS), draw(GRAINS)
        theta, features = vectors(rng, grain, dim), vectors(rng, grain, *sets, arms, dim)
        if not signed:
            return hcb.Linear(theta, noise, features)
        theta, features = (x * rng.choice([-1, 1], x.shape) + 0.0 for x in (theta, features))
        is_drawn_anew = changing and draw(COINS)
        return hcb.Linear(theta, noise, arms=arms) if is_drawn_anew else hcb.Linear(theta, noise, features)

    def contains(problem: Any) -> bool:
        if type(problem) is not hcb.Linear or problem.noise > MAX_NOISE or len(problem.theta) > max_dim:
            return False
        if problem.features is None:
            return (
                signed
                and changing
                and 2 <= (problem.arms or 0) <= max_arms
                and in_positive_ball(abs(problem.theta))
            )
        both = [abs(x) if signed else x for x in (problem.theta, problem.features)]
        changes = problem.features.ndim == 3
        return 2 <= problem.features.shape[-2] <= max_arms and changes >= changing and in_positive_ball(*both)

    def split(problem: hcb.Linear) -> list[Floats]:
        features = [] if problem.features is None else [problem.features]
        return [problem.theta, np.array(problem.noise / MAX_NOISE), *features]

    def join(problem: hcb.Linear, theta: Floats, noise: Floats, rows: Floats | None = None) -> hcb.Linear:
        features = None if rows is None else into_ball(rows)
        return hcb.Linear(into_ball(theta), MAX_NOISE * abs(float(noise)), features, problem.arms)

    text = (
        f"linear bandits with {counted(2, max_arms, 'changing arm' if changing else 'arm')} in "
        f"{counted(1, max_dim, 'dimension')}, means from {-1 if signed else 0} to 1 and noise up to "
        f"{MAX_NOISE:g}"
    )
    return KnownDomain(text, sample, contains, split, join, low=-1.0 if signed else 0.0)


def hierarchical_problems(
    *, max_dim: int = 3, min_levels: int = 1, max_levels: int = 3, max_trees: int = 3
) -> st.SearchStrategy[hcb.Hierarchical]:
    """Up to `max_trees` trees, offered in turn, of `min_levels` to `max_levels` levels.

    Features have up to `max_dim` dimensions. Trees differ in shape, and thresholds bind and differ by level.
    The first nodes of every tree form one path that is always feasible, and its leaf is `safe`.

    >>> import verify
    >>> given = {"problem": hierarchical_problems(min_levels=2)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(problem):
    ...     return verify.at_least(len(problem.thresholds), 2)
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    require_sizes(1, max_dim=max_dim, min_levels=min_levels, max_trees=max_trees)
    require_sizes(min_levels, max_levels=max_levels)

    def sample(draw: st.DrawFn) -> hcb.Hierarchical:
        dim, levels = draw(integers(1, max_dim)), draw(integers(min_levels, max_levels))
        return _hierarchical(draw, dim, levels, draw(integers(1, max_trees)))

    def contains(problem: Any) -> bool:
        return (
            type(problem) is hcb.Hierarchical
            and len(problem.theta) <= max_dim
            and min_levels <= len(problem.thresholds) <= max_levels
            and len(_features(problem)) <= max_trees
            and problem.safe == len(problem.thresholds) - 1
            and problem.noise <= MAX_NOISE
            and in_positive_ball(problem.theta, problem.cost_thetas, *_features(problem))
        )

    trees = f"{counted(1, max_trees, 'tree')} of {counted(min_levels, max_levels, 'level')}"
    text = f"hierarchical bandits with {trees}, in {counted(1, max_dim, 'dimension')}"
    return KnownDomain(text, sample, contains, _split, _join)


def vectors(rng: np.random.Generator, grain: int, *shape: int) -> Floats:
    """Non-negative vectors in the unit ball, along the last axis, in multiples of 1 / grain."""
    raw = rng.random(shape) * (rng.random(shape) < 0.7)
    norms = np.linalg.norm(raw, axis=-1, keepdims=True)
    raw *= np.minimum(1, 1.5 * rng.random(norms.shape) ** 0.5) / np.maximum(norms, 1e-9)
    nearest = np.round(raw * grain)
    inside = (nearest**2).sum(axis=-1, keepdims=True) <= grain**2
    return np.where(inside, nearest, np.floor(raw * grain)) / grain


def _hierarchical(draw: st.DrawFn, dim: int, levels: int, trees: int) -> hcb.Hierarchical:
    extra, noise, slack = draw(integers(1, 4)), draw(_NOISES), draw(_SLACKS)
    grain, rng = draw(GRAINS), draw(GENERATORS)
    parents = [_tree(rng, levels, extra) for _ in range(trees)]
    features = [vectors(rng, grain, len(tree), dim) for tree in parents]
    cheap = np.floor(vectors(rng, grain, levels, dim) * grain * rng.random((levels, 1))) / grain
    for rows in features:
        rows[:levels] = cheap
    theta, cost_thetas = vectors(rng, grain, dim), vectors(rng, grain, levels, dim)
    thresholds = np.round(
        (cheap * cost_thetas).sum(axis=1) + slack * np.round(rng.random(levels) + 0.5, 1), 9
    )
    shape: tuple[Any, Any] = (parents[0], features[0]) if trees == 1 else (parents, features)
    return hcb.Hierarchical(*shape, theta, cost_thetas, thresholds, noise, safe=levels - 1)


def _tree(rng: np.random.Generator, levels: int, extra: int) -> list[int]:
    """One path, and `extra` more that each branch off at a random inner node or at the root."""
    parents, depths = list(range(-1, levels - 1)), list(range(1, levels + 1))
    for _ in range(extra):
        inner = [-1, *(i for i, depth in enumerate(depths) if depth < levels)]
        node = inner[rng.integers(len(inner))]
        for depth in range(depths[node] + 1 if node >= 0 else 1, levels + 1):
            parents.append(node)
            depths.append(depth)
            node = len(parents) - 1
    return parents


def _features(problem: hcb.Hierarchical) -> list[Floats]:
    """Each tree's."""
    return list(problem.features) if np.ndim(problem.features[0]) == 2 else [problem.features]


def _split(problem: hcb.Hierarchical) -> list[Floats]:
    """A threshold is held as its slack on the safe path, so that the path stays feasible."""
    trees, levels = _features(problem), len(problem.thresholds)
    slack = problem.thresholds - (trees[0][:levels] * problem.cost_thetas).sum(axis=1)
    numbers = [problem.theta, problem.cost_thetas, slack / MAX_SLACK, np.array(problem.noise / MAX_NOISE)]
    return [*numbers, trees[0][:levels], *(rows[levels:] for rows in trees)]


def _join(problem: hcb.Hierarchical, *arrays: Floats) -> hcb.Hierarchical:
    theta, cost_thetas, slack, noise, safe, *others = arrays
    cost_thetas, safe = into_ball(cost_thetas), into_ball(safe)
    trees = [np.vstack([safe, into_ball(rows)]) for rows in others]
    return replace(
        problem,
        features=trees if len(trees) > 1 else trees[0],
        theta=into_ball(theta),
        cost_thetas=cost_thetas,
        thresholds=(safe * cost_thetas).sum(axis=1) + MAX_SLACK * slack,
        noise=MAX_NOISE * float(noise),
    )

"""Cascades, influence graphs and coverage problems, small enough for their values to be exact."""

import itertools
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
from hcb.maths.arrays import Floats
from verify.strategies.bandit import draw_arms
from verify.strategies.domain import KnownDomain, counted, require_sizes
from verify.strategies.numbers import COINS, GENERATORS, GRAINS, integers

_DENSITIES = st.sampled_from([1, 0.6, 0.3])


def cascades(*, max_items: int = 6) -> st.SearchStrategy[hcb.Cascade]:
    """Cascades of 2 to `max_items` items: generic click probabilities, or one gap below the k best.

    >>> import verify
    >>> given = {"problem": cascades(max_items=4)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(problem):
    ...     return verify.at_most(problem.optimal_value, problem.probabilities.sum())
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    require_sizes(2, max_items=max_items)
    return KnownDomain(
        f"cascades of {counted(2, max_items, 'item')}",
        lambda draw: hcb.Cascade(*draw_arms(draw, max_items, top_k=True)),
        lambda problem: type(problem) is hcb.Cascade and problem.k < len(problem.probabilities) <= max_items,
        _split,
        _join,
    )


def influence_problems(
    *, max_nodes: int = 5, max_edges: int = 6, max_k: int = 2
) -> st.SearchStrategy[hcb.Influence]:
    """Directed graphs of up to `max_nodes` nodes and `max_edges` edges, with up to `max_k` seeds.

    Cycles and isolated nodes are among them.

    >>> import verify
    >>> given = {"problem": influence_problems(max_nodes=4)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(problem):
    ...     return verify.at_least(problem.optimal_value, problem.k)
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    require_sizes(2, max_nodes=max_nodes)
    require_sizes(1, max_edges=max_edges, max_k=max_k)
    pairs = st.sampled_from(sorted(itertools.permutations(range(max_nodes), 2), key=max))

    lists = cache(lambda n: st.lists(st.tuples(pairs, integers(0, n)), min_size=1, max_size=max_edges))

    def sample(draw: st.DrawFn) -> hcb.Influence:
        grain = draw(GRAINS)
        edges = dict(draw(lists(grain)))
        k = draw(integers(1, min(max_k, max(map(max, edges)))))
        return hcb.Influence(list(edges), [steps / grain for steps in edges.values()], k)

    def contains(problem: Any) -> bool:
        return (
            type(problem) is hcb.Influence
            and problem.k < problem.nodes <= max_nodes
            and len(problem.edges) <= max_edges
            and problem.k <= max_k
        )

    text = f"influence graphs with up to {max_nodes} nodes, {max_edges} edges and {max_k} seeds"
    return KnownDomain(text, sample, contains, _split, _join)


def coverage_problems(
    *, max_sources: int = 5, max_targets: int = 4, max_k: int = 3, exclusive: bool | None = None
) -> st.SearchStrategy[hcb.Coverage]:
    """Up to `max_k` of 2 to `max_sources` sources, for up to `max_targets` targets.

    Rows are dense or sparse, and some are equal. `exclusive` is True for PMC-GD alone, False for PMC alone,
    and None for both.

    >>> import verify
    >>> given = {"problem": coverage_problems(exclusive=True)}
    >>> @verify.always("demo", given, budget=verify.Budget(instances=20))
    ... def claim(problem):
    ...     return verify.at_most(problem.optimal_value, problem.k)
    >>> verify.audit(claim)[0].verdict
    'supported'
    """
    require_sizes(2, max_sources=max_sources)
    require_sizes(1, max_targets=max_targets, max_k=max_k)

    def sample(draw: st.DrawFn) -> hcb.Coverage:
        sources, targets = draw(integers(2, max_sources)), draw(integers(1, max_targets))
        k, density = draw(integers(1, min(max_k, sources))), draw(_DENSITIES)
        one_target = draw(COINS) if exclusive is None else exclusive
        rng, grain, shape = draw(GENERATORS), draw(GRAINS), (sources, targets)
        if one_target:  # The last outcome is that no target is reached.
            counts = rng.multinomial(grain, rng.dirichlet(np.full(targets + 1, density), sources))[:, :-1]
        else:
            counts = rng.integers(0, grain + 1, shape) * (rng.random(shape) < density)
        rows = rng.integers(sources, size=sources) if draw(integers(0, 3)) == 3 else np.arange(sources)
        return hcb.Coverage(counts[rows] / grain, k, one_target)

    def contains(problem: Any) -> bool:
        if type(problem) is not hcb.Coverage or exclusive not in (None, problem.exclusive):
            return False
        sources, targets = problem.probabilities.shape
        return bool(2 <= sources <= max_sources and targets <= max_targets and problem.k <= max_k)

    def join(problem: hcb.Coverage, rows: Floats) -> Any:
        return _join(problem, rows / np.maximum(1, rows.sum(axis=1, keepdims=True) * problem.exclusive))

    sizes = f"up to {max_k} of {counted(2, max_sources, 'source')}, for {counted(1, max_targets, 'target')}"
    kind = {True: "exclusive ", False: "independent ", None: ""}[exclusive]
    return KnownDomain(f"{kind}coverage problems that choose {sizes}", sample, contains, _split, join)


def _split(problem: Any) -> list[Floats]:
    return [problem.probabilities]


def _join(problem: Any, probabilities: Floats) -> Any:
    return replace(problem, probabilities=probabilities)

"""Cascades, influence graphs and coverage problems, small enough for their values to be exact."""

import itertools

import numpy as np
from hypothesis import strategies as st

import hcb
from verify.strategies.bandit import bandits
from verify.strategies.numbers import generators, grains


def cascades(*, max_items: int = 6) -> st.SearchStrategy[hcb.Cascade]:
    """Generic click probabilities, or one gap between the k best items and the rest."""
    return bandits(max_arms=max_items, top_k=True).map(
        lambda bandit: hcb.Cascade(bandit.means, bandit.k or 1)
    )


@st.composite
def influence_problems(
    draw: st.DrawFn, *, max_nodes: int = 5, max_edges: int = 6, max_k: int = 2
) -> hcb.Influence:
    """Directed graphs, with cycles and isolated nodes among them."""
    pairs, grain = sorted(itertools.permutations(range(max_nodes), 2), key=max), draw(grains())
    edge = st.tuples(st.sampled_from(pairs), st.integers(0, grain))
    edges = dict(draw(st.lists(edge, min_size=1, max_size=max_edges)))
    k = draw(st.integers(1, min(max_k, max(map(max, edges)))))
    return hcb.Influence(list(edges), [steps / grain for steps in edges.values()], k)


@st.composite
def coverage_problems(
    draw: st.DrawFn,
    *,
    max_sources: int = 5,
    max_targets: int = 4,
    max_k: int = 3,
    exclusive: bool | None = None,
) -> hcb.Coverage:
    """Dense and sparse rows, some of them equal. Without `exclusive`, both PMC and PMC-GD."""
    sources, targets = draw(st.integers(2, max_sources)), draw(st.integers(1, max_targets))
    k, density = draw(st.integers(1, min(max_k, sources))), draw(st.sampled_from([1, 0.6, 0.3]))
    exclusive = draw(st.booleans()) if exclusive is None else exclusive
    rng, grain = draw(generators()), draw(grains())
    if exclusive:  # The last outcome is that no target is reached.
        counts = rng.multinomial(grain, rng.dirichlet(np.full(targets + 1, density), sources))[:, :-1]
    else:
        counts = rng.integers(0, grain + 1, (sources, targets)) * (rng.random((sources, targets)) < density)
    rows = rng.integers(sources, size=sources) if draw(st.integers(0, 3)) == 3 else np.arange(sources)
    return hcb.Coverage(counts[rows] / grain, k, exclusive)

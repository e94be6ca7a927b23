"""Each strategy of ours holds what it draws, wherever the optimiser moves it, and nothing larger."""

from random import Random

import numpy as np
import pytest
from hypothesis import strategies as st

import verify
from verify import strategies as ours
from verify.claims import encoding
from verify.claims.results import Origin
from verify.search.instances.drawing import draw
from verify.search.instances.membership import contains
from verify.search.trial import Conditions, Trial
from verify.search.vector import Coordinates

# A strategy, and a narrower one.
PAIRS = {
    "bandits": (ours.bandits(), ours.bandits(max_arms=3)),
    "top k": (ours.bandits(top_k=True), ours.bandits()),
    "cascades": (ours.cascades(), ours.cascades(max_items=3)),
    "influence": (ours.influence_problems(), ours.influence_problems(max_edges=2)),
    "coverage": (ours.coverage_problems(), ours.coverage_problems(exclusive=True)),
    "mdps": (ours.episodic_mdps(), ours.episodic_mdps(max_steps=2)),
    "linear": (ours.linear_problems(), ours.linear_problems(max_dim=2)),
    "signed": (ours.linear_problems(signed=True), ours.linear_problems()),
    "changing": (ours.linear_problems(signed=True, changing=True), ours.linear_problems(signed=True)),
    "discounted": (ours.discounted_mdps(), ours.discounted_mdps(max_discount=0.5)),
    "ending": (ours.discounted_mdps(signed=True, ending=True), ours.discounted_mdps(signed=True)),
    "trees": (ours.hierarchical_problems(), ours.hierarchical_problems(min_levels=2)),
    "scales": (ours.scales(0.01, 10), ours.scales(1, 10)),
    "simplex": (ours.simplex(4, min_probability=0.01), ours.simplex(4, min_probability=0.2)),
    "sized": (ours.simplex(st.integers(1, 5)), ours.simplex(st.integers(1, 2))),
    "stochastic": (ours.stochastic_matrices(2, 3), ours.stochastic_matrices(2)),
    "definite": (ours.positive_definite_matrices(3), ours.positive_definite_matrices(3, min_eigenvalue=1)),
    "ball": (ours.vectors_in_ball(3, radius=2, count=2), ours.vectors_in_ball(3, count=2)),
    "sequences": (ours.sequences(30, -1, 2), ours.sequences(30, -1, 2, kinds="switching")),
}


def samples(strategy, count=15):
    random = Random(0)
    return [draw({"x": strategy}, None, random) for _ in range(count)]


def vector_of(strategy, instance):
    claim = verify.always("any", {"x": strategy})(lambda x: [])
    return Coordinates(Trial(claim, Origin(code=""), Conditions(), False), instance)


def moved(strategy, instances):
    rng = np.random.default_rng(0)
    for instance in instances:
        vector = vector_of(strategy, instance)
        yield from map(vector.instance, (vector.low, vector.high, rng.uniform(vector.low, vector.high)))


@pytest.mark.parametrize("name", PAIRS)
def test_the_domain_holds_what_is_drawn_and_moved(name):
    strategy, narrower = PAIRS[name]
    drawn = samples(strategy)
    instances = [*drawn, *moved(strategy, drawn[:6])]
    for instance in instances:
        data = encoding.encode(instance.values["x"])
        assert contains(strategy, encoding.decode(data), hints=[])
        assert encoding.describes(data, draw({"x": strategy}, instance.script).values["x"])
    assert not all(contains(narrower, instance.values["x"], hints=[]) for instance in instances)


def test_one_mean_moves_while_the_others_stay():
    strategy = ours.bandits()
    (instance,) = samples(strategy, 1)
    vector, means = vector_of(strategy, instance), instance.values["x"].means
    point = vector.start.copy()
    point[-1] = 0.123
    assert vector.instance(point).values["x"].means.tolist() == [*means[:-1], 0.123]


@pytest.mark.parametrize(
    ("strategy", "holds"),
    [
        (ours.simplex(5), lambda p: p.min() >= 0 and abs(p.sum() - 1) < 1e-12),
        (ours.stochastic_matrices(3), lambda p: p.min() >= 0 and np.allclose(p @ np.ones(3), 1)),
        (ours.positive_definite_matrices(4), lambda v: (v == v.T).all() and np.linalg.cholesky(v).any()),
        (ours.vectors_in_ball(6, radius=0.3), lambda x: np.linalg.norm(x) <= 0.3),
        (ours.sequences(12, kinds="constant"), lambda x: np.ptp(x) == 0),
        (ours.sequences(12, kinds="periodic", max_period=3), lambda x: (x[:6] == x[6:]).all()),
        (ours.sequences(12, 0.5, 2, kinds="decaying"), lambda x: (np.diff(x) <= 0).all() and x[-1] >= 0.5),
        (ours.sequences(12, kinds="switching", max_switches=2), lambda x: np.count_nonzero(np.diff(x)) <= 2),
    ],
    ids=lambda value: repr(value)[:50] if isinstance(value, st.SearchStrategy) else "",
)
def test_values_are_what_the_name_says(strategy, holds):
    drawn = samples(strategy)
    assert all(holds(instance.values["x"]) for instance in [*drawn, *moved(strategy, drawn)])


@pytest.mark.parametrize(
    "build",
    [
        lambda: ours.bandits(max_arms=1),
        lambda: ours.scales(0, 1),
        lambda: ours.discounted_mdps(max_discount=1),
        lambda: ours.simplex(2.5),
        lambda: ours.simplex(4, min_probability=0.3),
        lambda: ours.positive_definite_matrices(2, min_eigenvalue=0),
        lambda: ours.vectors_in_ball(2, radius=-1),
        lambda: ours.sequences(5, kinds="wavy"),
    ],
)
def test_bad_arguments_are_refused_at_once(build):
    with pytest.raises(verify.UsageError):
        build()

"""Values against brute force, and feedback against the models' distributions."""

import itertools
import math
import pickle
import tomllib
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import hcb

EXAMPLES = Path(__file__).parents[3] / "examples" / "problems"
ROUNDS = 10_000
# Hoeffding: a frequency over ROUNDS draws is this far from its probability with chance below 1e-9.
SLACK = math.sqrt(math.log(2e9) / (2 * ROUNDS))


class Fixed:
    def __init__(self, action):
        self.action = action

    def select(self, context):
        return self.action

    def update(self, context, action, feedback):
        pass


def repeat(problem, action, rounds=ROUNDS):
    return hcb.simulate(lambda spec, rng: Fixed(action), problem, rounds, 0, record=True)


def reached(edges, live, seeds):
    graph = nx.DiGraph([tuple(edge) for edge, on in zip(edges, live, strict=True) if on])
    graph.add_nodes_from(seeds)
    return set(seeds).union(*(nx.descendants(graph, seed) for seed in seeds))


def spread(edges, probabilities, seeds):
    return sum(
        np.where(live, probabilities, 1 - probabilities).prod() * len(reached(edges, live, seeds))
        for live in itertools.product([False, True], repeat=len(edges))
    )


def covered(chances, sources):
    return (1 - (1 - chances[list(sources)]).prod(axis=0)).sum()


@pytest.mark.parametrize("kind", ["cascade", "influence", "coverage"])
def test_an_example_file_survives_a_round_trip(kind):
    problem = hcb.make_problem(tomllib.loads((EXAMPLES / f"{kind}.toml").read_text()))
    assert problem.kind == kind
    for copy in hcb.make_problem(problem.to_dict()), pickle.loads(pickle.dumps(problem)):
        assert copy.to_dict() == problem.to_dict()
        assert copy.optimal_value == problem.optimal_value


def test_a_cascade_stops_at_the_first_click():
    problem = hcb.Cascade([0.5, 0.1, 0.2, 0.4], k=3)
    run = repeat(problem, [2, 0, 1])
    rows, counts = np.unique(run.feedback, axis=0, return_counts=True)
    assert rows.tolist() == [[0, 0, 0], [0, 0, 1], [0, 1, -1], [1, -1, -1]]
    assert counts / ROUNDS == pytest.approx([0.8 * 0.5 * 0.9, 0.8 * 0.5 * 0.1, 0.8 * 0.5, 0.2], abs=SLACK)
    assert problem.optimal_value == pytest.approx(1 - 0.5 * 0.6 * 0.8)
    assert problem.mean_reward([2, 0, 1]) == pytest.approx(1 - 0.8 * 0.5 * 0.9)
    assert run.regret[-1] == pytest.approx(ROUNDS * (0.8 * 0.5 * 0.9 - 0.5 * 0.6 * 0.8))


def test_a_best_set_has_no_regret_in_any_order():
    chances = np.random.default_rng(0).random((4, 5))
    for problem in hcb.Cascade(chances[:, 0], k=4), hcb.Coverage(chances, k=4):
        for order in itertools.permutations(range(4)):
            assert repeat(problem, order, 1).regret[-1] == 0


@pytest.mark.parametrize("seed", range(6))
def test_a_small_graph_has_the_spread_of_brute_force(seed):
    rng = np.random.default_rng(seed)
    edges = rng.permutation(list(itertools.permutations(range(5), 2)))[: 2 + seed]
    problem = hcb.Influence(edges, rng.random(len(edges)), k=1 + seed % 3, nodes=5)
    values = {s: spread(edges, problem.probabilities, s) for s in itertools.combinations(range(5), problem.k)}
    assert [problem.mean_reward(s) for s in values] == pytest.approx(list(values.values()))
    assert problem.optimal_value == pytest.approx(max(values.values()))
    assert not problem.estimated


@pytest.mark.parametrize(("length", "estimated"), [(14, False), (15, True), (60, True)])
def test_the_spread_on_a_path_is_a_geometric_sum(length, estimated):
    edges = [[i, i + 1] for i in reversed(range(length))]
    problem = hcb.Influence(edges, 0.8, k=1)
    # An estimate is the number of nodes times a mean of at least 65,536 independent zeros and ones.
    slack = (length + 1) * math.sqrt(math.log(2e9) / 2**17) if estimated else 1e-12
    assert problem.estimated is estimated
    assert problem.mean_reward([0]) == pytest.approx((1 - 0.8 ** (length + 1)) / 0.2, abs=slack)
    assert problem.mean_reward([length]) == pytest.approx(1)
    assert problem.mean_reward([3]) == hcb.Influence(edges, 0.8, k=1).mean_reward([3])


def test_influence_shows_the_edges_of_the_nodes_reached():
    edges = np.array([[2, 3], [0, 1], [1, 2], [0, 2], [3, 0], [4, 0]])
    problem = hcb.Influence(edges, [0.7, 0.5, 0.9, 0.2, 0.4, 1], k=1)
    run = repeat(problem, [0])
    size = 0
    for row, count in zip(*np.unique(run.feedback, axis=0, return_counts=True), strict=True):
        active = reached(edges, row == 1, [0])
        assert (row >= 0).tolist() == [tail in active for tail in edges[:, 0]]
        chance = np.where(row == 1, problem.probabilities, 1 - problem.probabilities)[row >= 0].prod()
        assert count / ROUNDS == pytest.approx(chance, abs=SLACK)
        size += chance * len(active)
    assert run.regret[-1] / ROUNDS == pytest.approx(1)  # Node 4 adds itself to node 0's spread.
    assert problem.mean_reward([0]) == pytest.approx(size)


@pytest.mark.parametrize("k", range(1, 7))
def test_coverage_has_the_best_set_of_brute_force(k):
    chances = np.random.default_rng(k).random((6, 4)) ** 3
    problem, sets = hcb.Coverage(chances, k), list(itertools.combinations(range(6), k))
    values = [covered(chances, s) for s in sets]
    assert [problem.mean_reward(s) for s in sets] == pytest.approx(values)
    assert problem.optimal_value == pytest.approx(max(values))
    assert problem.mean_reward([]) == 0
    assert not problem.estimated


def test_the_best_set_is_not_greedys():
    # Greedy takes the row of four, and ends with five targets.
    assert hcb.Coverage([[0, 1, 1, 1, 1, 0], [1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]], k=2).optimal_value == 6


def test_too_many_sets_give_greedys_value():
    chances, chosen = np.random.default_rng(0).random((60, 9)) / 4, []
    for _ in range(12):
        chosen.append(max(set(range(60)) - set(chosen), key=lambda u: covered(chances, [*chosen, u])))
    problem = hcb.Coverage(chances, k=12)
    assert problem.estimated
    assert problem.optimal_value == pytest.approx(covered(chances, chosen))


@pytest.mark.parametrize(("exclusive", "both"), [(False, 0.5 * 0.3), (True, 0)])
def test_coverage_feedback_follows_the_rows(exclusive, both):
    chances = np.array([[0.5, 0.3, 0], [0.1, 0.1, 0.1], [0, 0.25, 0.75]])
    problem = hcb.Coverage(chances, 2, exclusive)
    feedback = repeat(problem, [2, 0]).feedback
    assert feedback.mean(axis=0) == pytest.approx(chances[[2, 0]], abs=SLACK)
    assert (feedback[:, 1].sum(axis=1) == 2).mean() == pytest.approx(both, abs=SLACK * (both > 0))
    assert feedback.max(axis=1).sum(axis=1).mean() == pytest.approx(covered(chances, [0, 2]), abs=3 * SLACK)


def test_rounded_rows_are_normalised():
    assert hcb.Coverage([[0.3333334] * 3], 1, exclusive=True).optimal_value == pytest.approx(1, abs=1e-12)


GOOD = {
    "cascade": {"probabilities": [0.1, 0.2], "k": 1},
    "influence": {"edges": [[0, 1], [1, 2]], "probabilities": 0.5, "k": 1},
    "coverage": {"probabilities": [[0.5, 0.1], [0.5, 0.6]], "k": 1},
}


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("cascade", {"probabilities": [0.1, 1.5]}, r"probabilities\[1\] = 1.5 must be at most 1"),
        ("cascade", {"probabilities": [0.1, math.nan]}, r"probabilities\[1\] = nan"),
        ("cascade", {"probabilities": np.zeros(1_000_001)}, "limit is 1,000,000"),
        ("cascade", {"k": 3}, "k = 3 must be at most 2"),
        ("cascade", {"k": 0}, "k = 0 must be at least 1"),
        ("influence", {"edges": []}, "edges"),
        ("influence", {"edges": 3}, "edges must be a list of lists"),
        ("influence", {"edges": [[0, 1], [2]]}, r"edges\[1\] has 1 entries"),
        ("influence", {"edges": [[0, 1, 2]]}, "a tail and a head"),
        ("influence", {"edges": [[0, "a"]]}, r"edges\[0\]\[1\] = 'a' must be a number"),
        ("influence", {"edges": [[0, 1], [-1, 0]]}, r"edges\[1\]\[0\] = -1"),
        ("influence", {"edges": [[0, 1], [1, 1]]}, r"edges\[1\] = \[1, 1\] joins a node to itself"),
        ("influence", {"edges": [[0, 1], [1, 0], [0, 1]]}, r"edges\[2\] = \[0, 1\] repeats"),
        ("influence", {"edges": [[0, 10**9]]}, r"edges\[0\]\[1\] = 1000000000 must be below 2,000"),
        ("influence", {"edges": [[0, 1]] * 100_001}, "limit is 100,000"),
        ("influence", {"nodes": 2}, r"edges\[1\]\[1\] = 2 must be below nodes = 2"),
        ("influence", {"nodes": 2001}, "nodes = 2001 must be at most 2000"),
        ("influence", {"probabilities": [0.5]}, "one per edge"),
        ("influence", {"k": 4}, "k = 4 must be at most 3"),
        ("coverage", {"exclusive": True}, r"the sum of probabilities\[1\] = 1.1 must be at most 1"),
        ("coverage", {"exclusive": "no"}, "exclusive must be true or false"),
        ("coverage", {"probabilities": [[0.5, 0.1], [0.5]]}, r"probabilities\[1\] has 1 entries"),
        ("coverage", {"probabilities": np.zeros((10_001, 1))}, "limit is 10,000"),
        ("coverage", {"probabilities": np.zeros((1, 4_000_001))}, "limit is 4,000,000"),
        ("coverage", {"k": 3}, "k = 3 must be at most 2"),
    ],
)
def test_bad_input_is_named(kind, change, message):
    with pytest.raises(hcb.InputError, match=message):
        hcb.make_problem({"kind": kind, **GOOD[kind], **change})


@pytest.mark.parametrize("kind", GOOD)
@pytest.mark.parametrize(("value", "message"), [(1.01, "at most 1$"), (-0.01, "at least 0$")])
def test_probabilities_lie_in_the_unit_interval(kind, value, message):
    probabilities = np.full(np.shape(GOOD[kind]["probabilities"]), value)
    with pytest.raises(hcb.InputError, match=message):
        hcb.make_problem({"kind": kind, **GOOD[kind], "probabilities": probabilities})


@pytest.mark.parametrize("kind", GOOD)
@pytest.mark.parametrize("action", [[0, 0], [3], [-1], [0.5], 1, [[0]]])
def test_a_bad_action_has_no_value_and_ends_a_run(kind, action):
    problem = hcb.make_problem({"kind": kind, **GOOD[kind], "k": 2})
    with pytest.raises(hcb.InputError, match="action"):
        problem.mean_reward(action)
    with pytest.raises(hcb.LearnerError, match="invalid action in round 1"):
        repeat(problem, action, 1)

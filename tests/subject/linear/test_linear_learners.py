"""The linear and hierarchical learners, used online, against batch solves and a search over all paths."""

import numpy as np
import pytest
from scipy import stats

import hcb

DIM, RIDGE = 3, 0.7


class Batch:
    def __init__(self):
        self.gram, self.moment = RIDGE * np.eye(DIM), np.zeros(DIM)

    def add(self, phi, y):
        self.gram, self.moment = self.gram + np.outer(phi, phi), self.moment + y * phi

    def bound(self, phi, radius):
        gain = np.linalg.solve(self.gram, phi)
        return gain @ self.moment + radius * np.sqrt(gain @ phi)


def build(name, **fields):
    fields = {
        "rounds": 100,
        "delta": 0.1,
        "dim": DIM,
        "ridge": RIDGE,
        "noise": 0.05,
        "norm_bound": 0.2,
    } | fields
    return hcb.algorithm(name)(hcb.Spec(**fields), np.random.default_rng(0))


def beta(t, levels):
    gamma = DIM * np.log(1 + t / (RIDGE * DIM))
    return np.sqrt(RIDGE) * 0.2 + 0.05 * np.sqrt(2 * np.log((levels + 1) / 0.1) + gamma)


def random_tree(rng, depth):
    """A tree, in level order or depth first, and each node's path from the first level."""
    parents, paths, waiting, end = [], [], [[]] * rng.integers(1, 5), rng.choice([0, -1])
    while waiting:
        above = waiting.pop(end)
        paths.append([*above, len(parents)])
        parents.append(above[-1] if above else -1)
        waiting += [paths[-1]] * (rng.integers(1, 4) if len(paths[-1]) < depth else 0)
    return hcb.Tree(rng.normal(size=(len(parents), DIM)).astype(np.float32), parents), paths


def best(options, score, excess):
    return min(options, key=lambda option: (max(excess(option), 0), -score(option)))


def test_linucb_on_lists_of_changing_length():
    rng, learner, batch = np.random.default_rng(0), build("linucb", alpha=0.4), Batch()
    for arms in rng.integers(1, 20, 60):
        features, reward = rng.normal(size=(arms, DIM)), rng.normal()
        upper = [batch.bound(phi, 0.4) for phi in features]
        assert learner.upper_bounds(features.tolist()) == pytest.approx(upper)
        assert learner.lower_bounds(np.asfortranarray(features)) == pytest.approx(
            [batch.bound(phi, -0.4) for phi in features]
        )
        assert learner.select(features.tolist()) == np.argmax(upper)
        learner.update(features, arms - 1, reward)
        batch.add(features[-1], reward)


@pytest.mark.parametrize(
    ("name", "depth"),
    [
        *((name, depth) for name in ("hc-ucb", "hc-ucb-level-by-level") for depth in (1, 3)),
        ("hc-ucb-safe", 2),
    ],
)
def test_decisions_on_trees_that_change(name, depth):
    rng, thresholds = np.random.default_rng(depth), np.linspace(-0.2, 0.3, depth)
    learner, batches = build(name, thresholds=thresholds, safe=1), [Batch() for _ in range(depth + 1)]
    thetas, fallbacks = rng.normal(size=(depth + 1, DIM)), 0
    for t in range(80):
        tree, paths = random_tree(rng, depth)
        phis, radius = tree.features.astype(float), beta(t, depth)
        upper = [batches[0].bound(phi, radius) for phi in phis]
        costs = np.array([[batches[len(p)].bound(phis[p[-1]], r) for p in paths] for r in (-radius, radius)])
        assert learner.upper_bounds(tree) == pytest.approx(upper)
        assert learner.cost_bounds(tree) == pytest.approx(costs)

        own = costs[int(name == "hc-ucb-safe")] - [thresholds[len(path) - 1] for path in paths]
        worst = [0 if name == "hc-ucb-safe" and path[-1] == 1 else own[path].max() for path in paths]
        leaf = best([p[-1] for p in paths if len(p) == depth], upper.__getitem__, worst.__getitem__)
        fallbacks += worst[leaf] > 0
        if name == "hc-ucb-level-by-level":
            leaf = -1
            for _ in range(depth):
                leaf = best(np.flatnonzero(np.equal(tree.parents, leaf)), upper.__getitem__, own.__getitem__)
        assert learner.select(tree) == leaf

        played = phis[[leaf, *paths[leaf]]]
        feedback = (played * thetas).sum(axis=1) + rng.normal(0, 0.05, depth + 1)
        learner.update(tree, leaf, feedback.tolist())
        for batch, phi, y in zip(batches, played, feedback, strict=True):
            batch.add(phi, y)
    assert 0 < fallbacks < 80  # Both branches were met.
    assert name != "hc-ucb" or learner.fallbacks == fallbacks


def test_two_level_samples_among_the_admissible_children_of_the_best_parent():
    learner, batch = build("hc-ucb-two-level", thresholds=[1, 1], norm_bound=0.2), Batch()
    for phi, feedback in [([1, 0, 0], [0.1, 0, 0]), ([0, 0, 1], [2, 0, 9])]:
        learner.update(hcb.Tree([[0, 0, 0], phi], [-1, 0]), 1, feedback)
        batch.add(np.array(phi), feedback[0])
    features = np.array([[0, 0, 0], [0, 0, 0], [0.1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])
    leaves = [learner.select(hcb.Tree(features, [-1, -1, 0, 1, 1, 1])) for _ in range(3000)]
    assert set(leaves) == {3, 4}  # Leaf 2 has the worse parent, and leaf 5 costs too much.
    lead = batch.bound(features[3] - features[4], 0)
    chance = stats.norm.cdf(lead / (batch.bound(features[3] - features[4], beta(2, 2)) - lead))
    assert stats.binomtest(leaves.count(3), len(leaves), chance).pvalue > 1e-6


@pytest.mark.parametrize(("threshold", "played"), [(1, {2, 3}), (0, {2, 3}), (-0.5, {3})])
def test_two_level_samples_just_when_its_path_is_admissible(threshold, played):
    """Node 1 has no features, so its cost bound is exactly 0. Node 0 is known to cost too much."""
    learner = build("hc-ucb-two-level", thresholds=[threshold, 1])
    learner.update(hcb.Tree([[1, 0, 0], [0, 0, 0]], [-1, 0]), 1, [0, 9, 0])
    tree = hcb.Tree([[1, 0, 0], [0, 0, 0], [0, 0.9, 0], [0, 0, 1], [1, 1, 1]], [-1, -1, 1, 1, 0])
    assert {learner.select(tree) for _ in range(100)} == played


@pytest.mark.parametrize(
    ("theta", "bound"), [([0, 0], 1), ([0.3, 0.4], 1), ([0.6, 0.8], 1), ([1, 0.1], 2), ([-3, 4], 5)]
)
def test_the_default_spec_rounds_the_largest_norm_up(theta, bound):
    small, features = [0.1, 0], [[0, 0]]
    for problem in (
        hcb.Linear(theta, 0.3, features),
        hcb.Hierarchical([-1], features, theta, [small], [1], 0.3),
        hcb.Hierarchical([-1], features, small, [theta], [1], 0.3),
        hcb.Scalable(features, theta, small, 1, 0.3),
        hcb.Scalable(features, small, theta, 1, 0.3),
    ):
        spec = hcb.simulate("random", problem, 4, 0).spec
        assert (spec.norm_bound, spec.ridge, spec.noise, spec.delta) == (bound, 1, 0.3, 0.25)
        assert getattr(spec, "alpha", 1) == 1


@pytest.mark.parametrize(
    ("features", "value"),
    [([[1], [3]], 1.5), ([[[1], [3]], [[3], [-4]]], 1.5), ([[[1], [3]], [[2], [1]]], None)],
)
def test_there_is_an_optimal_value_if_every_round_has_the_same(features, value):
    assert hcb.Linear([0.5], 0, features).optimal_value == value
    assert hcb.Hierarchical([-1, -1], features, [0.5], [[0]], [1], 0).optimal_value == value


def test_optimal_values_with_fresh_and_with_scaled_arms():
    assert hcb.Linear([0.5], 0, arms=2).optimal_value is None
    # The second arm costs 2, so it is played at scale 1/4, for 3/4. The first is free, and pays 1/2.
    assert hcb.Scalable([[0.5, 0], [3, 2]], [1, 0], [0, 1], 0.5, 0).optimal_value == 0.75
    assert hcb.Scalable([[1]], [-1], [0], 0.5, 0).optimal_value == 0


def test_the_scalable_rule():
    rng, learner = np.random.default_rng(0), build("hc-ucb-scalable", thresholds=[0.5])
    reward, cost = Batch(), Batch()
    scales = set()
    for t in range(100):
        features = rng.normal(size=(2, DIM))
        rho = [0.5 / max(0.5, cost.bound(phi, beta(t, 1))) for phi in features]
        scores = np.multiply(rho, [reward.bound(phi, 5 * beta(t, 1)) for phi in features])
        row = scores.argmax()
        scale = rho[row] * (scores[row] >= 0)
        assert learner.upper_bounds(features) == pytest.approx(scores)
        assert learner.select(features) == pytest.approx([row, scale])
        phi = scale * features[row]
        learner.update(features, [row, scale], [phi.sum(), phi[0]])
        reward.add(phi, phi.sum())
        cost.add(phi, phi[0])
        scales.add(scale)
    assert {0, 1} < scales


def test_the_safe_rule_takes_the_least_excess_in_a_tree_without_its_safe_leaf():
    learner = build("hc-ucb-safe", thresholds=[-1], safe=2)
    assert learner.select(hcb.Tree(np.eye(DIM)[:2] * [[1], [0.5]], [-1, -1])) == 1


def test_feedback_has_independent_noise_of_the_stated_size():
    problem = hcb.Hierarchical([-1, 0, 0], [[1], [2], [3]], [1], [[-1], [0.5]], [9, 9], noise=0.3)
    run = hcb.simulate("random", problem, 20_000, 0, record=True)
    assert stats.binomtest(int((run.actions == 1).sum()), 20_000).pvalue > 1e-6
    noise = (run.feedback - np.where(run.actions[:, None] == 1, [2, -1, 1], [3, -1, 1.5])) / 0.3
    for direction in [*np.eye(3), np.ones(3) / np.sqrt(3)]:
        assert stats.kstest(noise @ direction, "norm").pvalue > 1e-6


def test_fresh_arms_are_uniform_and_regret_is_against_the_round_s_best():
    class First(list):
        def select(self, features):
            return 0

        def update(self, features, row, reward):
            self.append(features)

    run = hcb.simulate(
        lambda spec, rng: First(), hcb.Linear([1, -2, 0, 3], 0.5, arms=9), 1000, 0, record=True
    )
    features = np.array(run.learner)
    means = features @ [1, -2, 0, 3]
    assert stats.kstest(features.ravel(), stats.uniform(-0.5, 1).cdf).pvalue > 1e-6
    assert stats.kstest(run.feedback - means[:, 0], stats.norm(0, 0.5).cdf).pvalue > 1e-6
    assert run.regret == pytest.approx(np.cumsum(means.max(axis=1) - means[:, 0]))


@pytest.mark.parametrize(
    ("context", "message"),
    [
        (np.zeros((2, DIM)), "must have features and parents"),
        (hcb.Tree(np.zeros((2, DIM + 1)), [-1, 0]), "one per dimension"),
        (hcb.Tree(np.zeros((2, DIM)), [-1, 0, 0]), "one per row of features"),
        (hcb.Tree(np.zeros((2, DIM)), [-1, -1]), "leaf at level 1"),
    ],
)
def test_a_bad_tree_is_refused(context, message):
    with pytest.raises(hcb.InputError, match=message):
        build("hc-ucb", thresholds=[1, 1]).select(context)

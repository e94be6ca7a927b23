"""Planning, and the simulated episodes, against oracles that do not use backward induction."""

import itertools
import tracemalloc

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.stats import binom

import hcb

KEYS = {
    "steps": 3,
    "start": 0,
    "rewards": [[0, 0], [0, 1]],
    "transitions": [[[1, 0], [0.4, 0.6]], [[1, 0], [0.1, 0.9]]],
}


class Fixed:
    def __init__(self, policy):
        self.policy = policy

    def select(self, start):
        return self.policy

    def update(self, start, policy, visited):
        pass


def occupancy_by_paths(mdp, policy, start):
    """Add up the chance of every sequence of states."""
    occupancy = np.zeros(mdp.rewards.shape)
    for path in itertools.product(range(mdp.states), repeat=mdp.steps + 1):
        arms = [(h, path[h], policy[h][path[h]]) for h in range(mdp.steps)]
        chance = start[path[0]] * np.prod([mdp.transitions[arm][path[arm[0] + 1]] for arm in arms])
        for arm in arms:
            occupancy[arm] += chance
    return occupancy


@pytest.mark.parametrize("seed", range(4))
def test_evaluation_and_occupancy_match_a_sum_over_paths(random_mdp, seed):
    mdp = random_mdp(seed, spread_start=True)
    policy = np.random.default_rng(seed).integers(2, size=(3, 3))
    np.testing.assert_allclose(mdp.occupancy(policy), occupancy_by_paths(mdp, policy, mdp.start))
    values = [(occupancy_by_paths(mdp, policy, start) * mdp.rewards).sum() for start in np.eye(3)]
    np.testing.assert_allclose(mdp.evaluate(policy)[0], values)


@pytest.mark.parametrize("seed", range(3))
def test_planning_matches_the_best_of_all_policies(random_mdp, seed):
    mdp = random_mdp(seed)
    values = [mdp.evaluate(np.reshape(policy, (3, 3))) for policy in itertools.product(range(2), repeat=9)]
    np.testing.assert_allclose(mdp.q_values().max(axis=2), np.max(values, axis=0))
    np.testing.assert_allclose(mdp.evaluate(mdp.q_values().argmax(axis=2)), np.max(values, axis=0))


@pytest.mark.parametrize("seed", range(3))
def test_the_optimal_value_matches_the_linear_program_over_occupancies(random_mdp, seed):
    mdp = random_mdp(seed, steps=5, states=4, actions=3, spread_start=True)
    flow = np.zeros((5, 4, 5, 4, 3))
    for h, state in np.ndindex(5, 4):
        flow[h, state, h, state] = 1
        if h:
            flow[h, state, h - 1] = -mdp.transitions[h - 1, :, :, state]
    solved = linprog(-mdp.rewards.ravel(), A_eq=flow.reshape(20, -1), b_eq=[*mdp.start, *[0] * 16])
    assert mdp.optimal_value == pytest.approx(-solved.fun)


def test_a_value_worked_on_paper():
    # Step 2 pays if the first move succeeds, 0.6; step 3 pays with chance 0.6 x 0.9 + 0.4 x 0.6.
    assert hcb.Episodic(**KEYS).optimal_value == pytest.approx(0.6 + 0.78)


def test_river_swim_is_worth_crossing_only_with_steps_enough():
    assert hcb.Episodic.river_swim(6, 5).optimal_value == pytest.approx(5 * 0.005)
    # Three states, three steps: the only way to the reward is two strokes that both succeed.
    assert hcb.Episodic.river_swim(3, 3).evaluate(np.ones((3, 3)))[0, 0] == pytest.approx(0.6 * 0.35)


@pytest.mark.parametrize("expanded", [["rewards"], ["transitions"], ["rewards", "transitions"]])
def test_an_axis_for_steps_changes_nothing(expanded):
    plain, stepped = hcb.Episodic(**KEYS), hcb.Episodic(**KEYS | {key: [KEYS[key]] * 3 for key in expanded})
    a, b = (hcb.simulate("ovi", mdp, 500, 0, record=True) for mdp in (plain, stepped))
    np.testing.assert_array_equal(a.feedback, b.feedback)
    np.testing.assert_array_equal(a.regret, b.regret)


@pytest.mark.parametrize("make", ["random", "ovi"])
def test_regret_is_exact_from_each_episodes_own_start(random_mdp, make):
    mdp = random_mdp(0, spread_start=True)
    run = hcb.simulate(make, mdp, 400, 0, record=True, settings={"delta": 1})
    best = mdp.q_values()[0].max(axis=1)
    losses = [(best - mdp.evaluate(p)[0])[s] for p, s in zip(run.actions, run.feedback[:, 0], strict=True)]
    np.testing.assert_allclose(run.regret, np.cumsum(losses))


def test_a_best_policy_has_no_regret_and_visits_states_as_its_occupancy_says(random_mdp):
    mdp = random_mdp(1, spread_start=True)
    policy = mdp.q_values().argmax(axis=2)
    run = hcb.simulate(lambda spec, rng: Fixed(policy), mdp, 4000, 0, record=True)
    visits = (run.feedback[:, :-1, None] == np.arange(3)).sum(axis=0)
    low, high = binom.interval(1 - 1e-6, 4000, mdp.occupancy(policy).sum(axis=2))
    assert run.regret[-1] == 0
    assert ((low <= visits) & (visits <= high)).all()


def test_a_file_round_trips(random_mdp):
    for mdp in hcb.Episodic(**KEYS), random_mdp(0, spread_start=True):
        assert hcb.make_problem(mdp.to_dict()).to_dict() == mdp.to_dict()


def test_shared_transitions_are_not_copied_for_each_step():
    hcb.simulate("random", hcb.Episodic(**KEYS), 1, 0)  # Compile first.
    rng = np.random.default_rng(0)
    rewards, transitions = rng.random((500, 6)), np.eye(500)[rng.integers(500, size=(500, 6))]
    tracemalloc.start()
    hcb.simulate("random", hcb.Episodic(40, 0, rewards, transitions), 2, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * transitions.nbytes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"steps": 0}, "steps = 0 must be at least 1"),
        ({"steps": 2.5}, "steps = 2.5 must be a whole number"),
        ({"steps": 10**9}, "steps = .* must be at most 100000"),
        ({"steps": 10**5, "rewards": np.zeros((20, 6))}, "steps x states x actions is 12,000,000"),
        ({"start": 2}, "start = 2 must be at most 1"),
        ({"start": True}, "start = True must be a number"),
        ({"start": [0.5, 0.4]}, "the sum of start = 0.9 must be 1"),
        ({"start": [1]}, "start has 1 entries where 2 are needed"),
        ({"rewards": [[0, 0], [0, 1.5]]}, r"rewards\[1\]\[1\] = 1.5 must be at most 1"),
        ({"rewards": [[0, float("nan")], [0, 1]]}, r"rewards\[0\]\[1\] = nan must be a finite"),
        ({"rewards": [[KEYS["rewards"]]] * 3}, r"rewards\[0\]\[0\]\[0\] must be a number"),
        ({"rewards": [[0, 0], [0]]}, r"rewards\[1\] has 1 entries"),
        ({"rewards": [KEYS["rewards"]] * 2}, "rewards has 2 entries where 3 are needed: one per step"),
        ({"transitions": [KEYS["transitions"]]}, "transitions has 1 entries where 3 are needed"),
        ({"transitions": [[[1, 0]], [[1, 0]]]}, r"transitions has shape \(2, 1, 2\)"),
        ({"transitions": [[[1, 0], [0.4, 0.5]], [[1, 0], [0, 1]]]}, r"sum of transitions\[0\]\[1\] = 0.9"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(hcb.InputError, match=message):
        hcb.Episodic(**KEYS | change)


@pytest.mark.parametrize("policy", [[[0, 0]] * 2, [[0, 2]] * 3, [[0, -1]] * 3, [[0, 0.5]] * 3, [0, 0]])
def test_a_bad_policy_is_refused(policy):
    mdp = hcb.Episodic(**KEYS)
    for method in mdp.evaluate, mdp.occupancy:
        with pytest.raises(hcb.InputError, match="policy"):
            method(policy)
    with pytest.raises(hcb.LearnerError, match="invalid action in round 1"):
        hcb.simulate(lambda spec, rng: Fixed(policy), mdp, 1, 0)

"""Discounted MDPs as played problems, and the learners that act at every step."""

import math
import pickle
from pathlib import Path

import numpy as np
import pytest

import hcb
import verify
from verify.claims import encoding

CORRIDOR = Path(__file__).parents[3] / "examples/problems/discounted.toml"
LINE = {  # Action 0 stays and pays 0. Action 1 moves on, and pays 1 on entering state 2.
    "rewards": [[[0, 0, 0], [0, 0, 0]], [[0, 0, 0], [0, 0, 1]], [[7, 7, 7], [7, 7, 7]]],
    "transitions": [[[1, 0, 0], [0, 1, 0]], [[0, 1, 0], [0, 0, 1]], [[0, 0, 0], [0, 0, 0]]],
    "discount": 0.5,
    "terminal": [2],
}
SPEC = hcb.Spec(states=2, actions=2, discount=0.5)


def scripted(actions, log):
    class Script:
        def __init__(self, spec, rng):
            self.actions = iter(actions)

        def select(self, state):
            return next(self.actions)

        def update(self, *step):
            log.append(step)

    return Script


def test_termination_and_truncation_are_kept_apart():
    log = []
    run = hcb.simulate(
        scripted([1, 1, 0, 0, 1, 0, 1, 1], log), hcb.Discounted(**LINE, limit=3), 8, 0, record=True
    )
    assert log == [
        (0, 1, (1, 0.0, False, False)),
        (1, 1, (2, 1.0, True, False)),
        (0, 0, (0, 0.0, False, False)),
        (0, 0, (0, 0.0, False, False)),
        (0, 1, (1, 0.0, False, True)),
        (0, 0, (0, 0.0, False, False)),
        (0, 1, (1, 0.0, False, False)),
        (1, 1, (2, 1.0, True, True)),
    ]
    assert [type(part) for part in log[0][2]] == [int, float, bool, bool]
    assert run.feedback.tolist() == [list(step[2]) for step in log]
    assert run.regret[-1] == 3 * (0.5 - 0.25)  # V*(0) = 1/2, and staying once halves it.
    assert vars(run.spec) == {"rounds": 8, "delta": 1 / 8, "states": 3, "actions": 2, "discount": 0.5}


def test_a_terminal_state_is_worth_nothing():
    problem = hcb.Discounted(**LINE, start=[0.5, 0.5, 0])
    assert problem.q_values().tolist() == [[0.25, 0.5], [0.5, 1], [0, 0]]
    assert problem.optimal_value == 0.75
    assert problem.restrict([1]).q_values().tolist() == [[0.5], [1], [0]]
    assert hcb.make_problem(problem.to_dict()).to_dict() == problem.to_dict()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"terminal": [3]}, r"terminal\[0\] = 3 must be at most 2"),
        ({"terminal": []}, r"the sum of transitions\[2\]\[0\] = 0 must be 1"),
        ({"start": 2}, "state 2, which is terminal"),
        ({"start": [0.5, 0.5]}, "start has 2 entries where 3"),
        ({"limit": 0}, "limit = 0 must be at least 1"),
        ({"rewards": [[0, 0], [0, math.nan], [0, 0]]}, r"rewards\[1\]\[1\] = nan"),
        ({"rewards": np.zeros((3, 2, 2))}, "one per next state"),
        ({"discount": np.full((3, 2), 0.5)}, "discount must be one number"),
    ],
)
def test_a_malformed_table_is_named(keys, message):
    with pytest.raises(hcb.InputError, match=message):
        hcb.simulate("random", hcb.Discounted(**LINE | keys), 1, 0)


def test_a_witness_that_shows_an_mdp_by_its_repr_still_describes_it():
    stored = {
        "$repr": "Discounted(rewards=array([[1.]]), transitions=array([[[1.]]]), discount=np.float64(0.5))"
    }
    assert encoding.describes(stored, hcb.Discounted([[1]], [[[1]]], 0.5))
    assert not encoding.describes(stored, hcb.Discounted([[2]], [[[1]]], 0.5))


@pytest.mark.parametrize(("name", "onward"), [("q-learning", 3), ("expected-sarsa", 0.5 * 3 + 0.5 * 2.5)])
def test_the_updates_by_hand(name, onward):
    learner = hcb.algorithm(name)(SPEC, np.random.default_rng(0), epsilon=0.5, step_size=0.5, initial=2)
    learner.update(1, 0, (0, 4, True, True))  # Termination wins, so Q moves half way to 4.
    learner.update(0, 1, (1, -1, False, True))
    assert learner.q_values().tolist() == [[2, (2 + -1 + 0.5 * onward) / 2], [3, 2]]


def test_sarsa_plays_the_action_that_it_learned_from():
    for seed in range(20):
        learner = hcb.algorithm("sarsa")(SPEC, np.random.default_rng(seed), epsilon=1, step_size=1)
        learner.update(1, 1, (0, 4, True, False))
        learner.update(0, 0, (1, 0, False, False))
        learner = pickle.loads(pickle.dumps(learner))
        assert learner.q_values()[0, 0] == 0.5 * [0, 4][learner.select(1)]


def test_ties_are_broken_at_random():
    learner = hcb.algorithm("q-learning")(hcb.Spec(states=1, actions=3, discount=0), np.random.default_rng(0))
    learner.update(0, 1, (0, -1, False, False))
    shares = np.bincount([learner.select(0) for _ in range(3000)]) / 3000
    assert shares == pytest.approx([0.45 + 0.1 / 3, 0.1 / 3, 0.45 + 0.1 / 3], abs=0.04)  # 4 deviations.


def test_q_learning_finds_the_optimal_values():
    problem = hcb.Discounted(**LINE, limit=2)  # Taking truncation for termination would lower Q(., 0).
    run = hcb.simulate("q-learning", problem, 20_000, 0, settings={"epsilon": 0.5})
    assert run.learner.q_values() == pytest.approx(problem.q_values())


@pytest.mark.parametrize("feedback", [1.0, (0, 1.0), (2, 1.0, False, False), (0, 1.0, 0.5, False)])
def test_bad_feedback_is_refused(feedback):
    with pytest.raises(hcb.InputError):
        hcb.algorithm("q-learning")(SPEC, np.random.default_rng(0)).update(0, 0, feedback)


def test_ucb_q_by_hand():
    spec = hcb.Spec(
        rounds=1, delta=2 / math.e**2, steps=2, states=1, actions=1, rewards=np.full((2, 1, 1), 0.25)
    )
    learner, bonus = hcb.algorithm("ucb-q")(spec, None, c=0.125), 0.125 * math.sqrt(2**3 * 2)  # L = 2
    learner.update(0, [[0], [0]], [0, 0, 0])
    first, last = 0.25 + 2 + bonus, 0.25 + bonus  # The first step saw the last one's V before it fell.
    assert learner.upper_bounds(0)[:, 0] == pytest.approx([2, last])
    learner.update(0, [[0], [0]], [0, 0, 0])
    wanted = [first / 4 + 3 / 4 * (0.25 + last + bonus / 2**0.5), last / 4 + 3 / 4 * (0.25 + bonus / 2**0.5)]
    assert learner.upper_bounds(0)[:, 0] == pytest.approx(wanted)


class Plain:
    def __init__(self, spec, rng):
        self.rng, self.discount, self.q = rng, spec.discount, np.zeros((spec.states, spec.actions))

    def select(self, state):
        return self.rng.integers(0, 2) if self.rng.random() < 0.3 else np.argmax(self.q[state])

    def update(self, state, action, feedback):
        next_state, reward, terminated, _ = feedback
        target = reward if terminated else reward + self.discount * self.q[next_state].max()
        self.q[state, action] += 0.1 * (target - self.q[state, action])


@pytest.mark.thorough
def test_a_compiled_class_plays_the_run_of_its_source():
    problem = hcb.load_problem(CORRIDOR)
    plain, fast = (hcb.simulate(make, problem, 500, 0, record=True) for make in (Plain, hcb.compiled(Plain)))
    assert plain.feedback.tolist() == fast.feedback.tolist()
    assert plain.learner.q.tolist() == fast.learner.q.tolist()


def test_runs_compare_and_take_a_discount(tmp_path):
    before, after = (
        verify.run(name, CORRIDOR, settings={"initial": 3} if name != "random" else {})
        for name in ("random", "q-learning")
    )
    after.save(tmp_path / "run.json")
    assert verify.compare(before, tmp_path / "run.json").verdict == "better"
    myopic = verify.run("random", CORRIDOR, rounds=1, runs=1, settings={"discount": 0})
    assert "0.1 from the start, at a discount of 0" in str(myopic)


@pytest.mark.parametrize("name", ["FrozenLake-v1", "CliffWalkingSlippery-v1", "Taxi-v4"])
def test_gymnasium_keeps_each_outcome(name):
    environment = pytest.importorskip("gymnasium").make(name)
    table, problem = environment.unwrapped.P, hcb.load_problem(f"gym:{name}", discount=0.9)
    q, log = problem.q_values(), []
    for state, action in np.ndindex(q.shape):  # Bellman's equation has one solution.
        backup = sum(p * (r + 0.9 * (not end) * q[s].max()) for p, s, r, end in table[state][action])
        assert q[state, action] == pytest.approx(backup)
    hcb.simulate(scripted(np.random.default_rng(0).integers(q.shape[1], size=3000), log), problem, 3000, 0)
    elapsed = 0
    for state, action, (*outcome, truncated) in log:
        assert tuple(outcome) in [possible[1:] for possible in table[state][action]]
        assert truncated == (elapsed + 1 == environment.spec.max_episode_steps)
        elapsed = 0 if truncated or outcome[2] else elapsed + 1
    assert problem.restrict(range(q.shape[1])[::-1]).q_values() == pytest.approx(q[:, ::-1])


def test_gymnasium_needs_a_discount_for_a_step_learner():
    with pytest.raises(hcb.InputError, match="--set discount"):
        verify.run("q-learning", "gym:FrozenLake-v1")
    result = verify.run("sarsa", "gym:FrozenLake-v1", rounds=10, runs=1, settings={"discount": 0.9})
    assert (result.problem["limit"], result.spec["discount"]) == (100, 0.9)

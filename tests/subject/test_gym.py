import functools
import sys

import numpy as np
import pytest

import hcb

gymnasium = pytest.importorskip("gymnasium")


def current(name):
    return f"{name}-v{max(spec.version for spec in gymnasium.registry.values() if spec.name == name)}"


def planned(env, steps, choose=max):
    """Expectimax on env.P itself: no added state, no mean rewards, no rescaling."""

    @functools.cache
    def value(state, left):
        return left and choose(
            [
                sum(p * (r + (0 if done else value(after, left - 1))) for p, after, r, done in outcomes)
                for _, outcomes in sorted(env.P[state].items())
            ]
        )

    return sum(p * value(state, steps) for state, p in enumerate(env.initial_state_distrib) if p)


class Fixed:
    def __init__(self, policy):
        self.policy = policy

    def select(self, start):
        return self.policy

    def update(self, start, policy, visited):
        pass


@pytest.mark.parametrize(
    "name", ["FrozenLake", "FrozenLake8x8", "CliffWalking", "CliffWalkingSlippery", "Taxi"]
)
@pytest.mark.parametrize("steps", [1, 13, 25])
def test_the_optimal_value_is_that_of_an_independent_planner(name, steps):
    problem = hcb.load_problem(f"gym:{current(name)}", steps=steps)
    assert problem.optimal_value == pytest.approx(planned(gymnasium.make(current(name)).unwrapped, steps))


def test_the_default_length_is_the_time_limit_or_100():
    lake, cliff = hcb.load_problem("gym:FrozenLake-v1"), hcb.load_problem(f"gym:{current('CliffWalking')}")
    assert (lake.steps, cliff.steps, hcb.load_problem("gym:FrozenLake8x8-v1").steps) == (100, 100, 200)
    assert lake.optimal_value == pytest.approx(0.74, abs=0.005)  # As noted where Gymnasium registers it.
    assert cliff.optimal_value == -13  # Up, 11 to the right, down; and nothing after the goal.


def test_regret_is_in_the_environments_units_and_learners_see_the_unit_interval():
    problem = hcb.load_problem(f"gym:{current('CliffWalking')}", steps=20)
    run = hcb.simulate(lambda spec, rng: Fixed(np.ones((20, 49), int)), problem, 3, 0)
    assert run.regret[-1] == pytest.approx(3 * (-13 + 20 * 100))  # Right from the start is off the cliff.
    assert sorted(set(run.spec.rewards.ravel())) == pytest.approx([0, 0.99, 1])


def test_a_best_policy_earns_its_value_in_the_real_taxi():
    problem, env = hcb.load_problem(f"gym:{current('Taxi')}", steps=30), gymnasium.make(current("Taxi"))
    q = problem.q_values()
    for seed in range(20):
        state, total = env.reset(seed=seed)[0], 0
        promised = q[0, state].max()
        for h in range(30):
            state, reward, terminated, *_ = env.step(int(q[h, state].argmax()))
            total += reward
            if terminated:
                break
        assert total == pytest.approx(promised)
    run = hcb.simulate(lambda spec, rng: Fixed(q.argmax(axis=2)), problem, 50, 0, record=True)
    assert run.regret[-1] == 0
    assert len(set(run.feedback[:, 0])) > 30  # 50 draws from 300 starts give 46 on average.


def test_a_reward_that_depends_on_the_next_state_is_averaged():
    name = current("CliffWalkingSlippery")
    problem, env = hcb.load_problem(f"gym:{name}", steps=9), gymnasium.make(name).unwrapped
    always_up = problem.evaluate(np.zeros((9, 49), int))[0, 36]
    assert always_up == pytest.approx(planned(env, 9, choose=lambda values: values[0]))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("NoSuch-v0", "cannot make gym:NoSuch-v0"),
        ("", "cannot make gym:"),
        ("FrozenLake-v0", "FrozenLake-v1"),
        ("Blackjack-v1", "no transition table"),
        ("CartPole-v1", "no transition table"),
    ],
)
def test_an_unusable_environment_is_refused(name, message):
    with pytest.raises(hcb.InputError, match=message):
        hcb.load_problem(f"gym:{name}")


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [
        ([(1, 0)], "must list"),
        ([(1, -1, 0, False)], "leads to state -1"),
        ([(0.5, 0, 0, False)], "must be 1"),
    ],
)
def test_a_malformed_table_is_refused(outcomes, message, monkeypatch):
    env = gymnasium.make("FrozenLake-v1")
    env.unwrapped.P[3][1] = outcomes
    monkeypatch.setattr(gymnasium, "make", lambda name: env)
    with pytest.raises(hcb.InputError, match=message):
        hcb.load_problem("gym:FrozenLake-v1")


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(hcb.InputError, match=r'pip install "\.\[gym\]"'):
        hcb.load_problem("gym:FrozenLake-v1")

"""Finding an algorithm by name, and what each one says and refuses."""

import functools
import inspect
import math

import numpy as np
import pytest

import hcb
from hcb.registry import ALGORITHMS, resolve

BANDIT, LINEAR = hcb.Bandit([0.2, 0.7]), hcb.Linear([1], 0.1, arms=2)
RIVER = hcb.Episodic.river_swim(2, 2)
PROBLEMS = {"bandit": BANDIT, "episodic": RIVER, "discounted": hcb.Discounted([[1]], [[[1]]], 0.5)}


@pytest.mark.parametrize("name", ALGORITHMS)
def test_help_gives_the_source_and_every_parameter(name):
    for family in ALGORITHMS[name]:
        make = hcb.algorithm(name, family)
        text = inspect.getdoc(make)
        assert "Source: " in text or name == "random"
        assert family in text.splitlines()[0]
        assert all(f"`{parameter}`" in text for parameter in make.__kwdefaults__ or ())


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        ("ucb2", None, "no algorithm is called 'ucb2'; the built-in ones are cucb, "),
        ("random", None, "give one of bandit, linear, hierarchical"),
        ("random", "table", "give one of bandit, linear$"),
        (
            "ucb",
            "linear",
            "plays problems of kind bandit, not linear; for it there are lints, linucb, random",
        ),
        ("ucb", "bandits", "not bandits$"),
    ],
)
def test_a_wrong_name_or_kind_gets_the_choices(name, kind, message):
    with pytest.raises(hcb.InputError, match=message):
        hcb.algorithm(name, kind)


def test_a_built_in_factory_follows_the_family_and_a_wrapper_of_one_is_left_alone():
    assert hcb.algorithm("linucb", "table") is hcb.algorithm("linucb")
    assert resolve(hcb.algorithm("random", "bandit"), LINEAR) is hcb.algorithm("random", "linear")
    with pytest.raises(hcb.InputError, match="kl-ucb plays problems of kind bandit"):
        resolve(hcb.algorithm("kl-ucb"), LINEAR)
    wrapper = functools.wraps(hcb.algorithm("ucb"))(lambda spec, rng: None)
    assert resolve(wrapper, BANDIT) is wrapper


@pytest.mark.parametrize(
    ("name", "key", "outside"),
    [
        ("ucb1", "c", []),
        ("ucb-v", "zeta", []),
        ("epsilon-greedy", "epsilon", [1.1]),
        ("softmax", "temperature", [0]),
        ("exp3", "gamma", [1.1]),
        ("ucbvi", "c", []),
        ("ucb-q", "c", []),
        ("q-learning", "epsilon", [1.1]),
        ("sarsa", "step_size", [1.1]),
    ],
)
def test_a_parameter_out_of_range_is_refused_by_name(name, key, outside):
    for value in [-0.1, math.nan, math.inf, "0.1", None, *outside]:
        with pytest.raises(hcb.InputError, match=f"^{key} = "):
            hcb.simulate(name, PROBLEMS[ALGORITHMS[name][0]], 5, 0, settings={key: value})


@pytest.mark.parametrize("name", [n for n, families in ALGORITHMS.items() if families == ["bandit"]])
def test_the_rewards_and_the_sets_of_arms_that_a_bandit_algorithm_accepts(name):
    refused = {"thompson": [0.5, -1, 2], "kl-ucb": [-1, 2], "ucb-v": [-1, 2], "exp3": [-1, 2]}.get(name, [])
    learner = hcb.algorithm(name)(hcb.Spec(rounds=9, delta=0.1, arms=1), np.random.default_rng(0))
    for reward in 0, 1, 0.5, -1, 2:
        if reward in refused:
            with pytest.raises(hcb.InputError, match="accepts only rewards"):
                learner.update(None, 0, reward)
        else:
            learner.update(None, 0, reward)
        assert learner.select(None) == 0
    if name != "cucb":
        with pytest.raises(hcb.InputError, match="k = 2: use cucb"):
            hcb.algorithm(name)(hcb.Spec(rounds=9, delta=0.1, arms=3, k=2), np.random.default_rng(0))

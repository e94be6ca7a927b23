"""The problems that are timed."""

import numpy as np

import hcb


def river_swim(states, steps=10):
    """After Strehl and Littman: action 0 drifts down to a small reward, and 1 swims up to a large one."""
    rewards, transitions = np.zeros((states, 2)), np.zeros((states, 2, states))
    rewards[0, 0], rewards[-1, 1] = 0.005, 1
    for state in range(states):
        down, up = max(state - 1, 0), min(state + 1, states - 1)
        transitions[state, 0, down] = 1
        np.add.at(transitions[state, 1], [down, state, up], [0.05, 0.6, 0.35])
    return hcb.Episodic(steps=steps, start=0, rewards=rewards, transitions=transitions)


def tree(branches):
    """Two levels in three dimensions, with two leaves under each of `branches` parents."""
    parents = [-1] * branches + [leaf // 2 for leaf in range(2 * branches)]
    features = np.random.default_rng(0).uniform(0, 0.57, (len(parents), 3))
    return hcb.Hierarchical(parents, features, [0.9, 0, 0.2], [[0.2, 0, 0], [0, 1, 0]], [0.4, 0.45], 0.1)


def endless_river(states):
    river = river_swim(states)
    return hcb.Discounted(river.rewards, river.transitions, discount=0.9)


PROBLEMS = {  # Each is built when it is asked for, since an earlier version may lack its kind.
    "ucb1": lambda: hcb.Bandit(np.linspace(0.1, 0.9, 10)),
    "cucb": lambda: hcb.Bandit(np.linspace(0.1, 0.9, 20), k=3),
    "linucb": lambda: hcb.Linear(np.full(8, 1 / 3), noise=0.1, arms=16),
    "ovi": lambda: river_swim(6),
    "hc-ucb": lambda: tree(2),
    "q-learning": lambda: endless_river(16),
}

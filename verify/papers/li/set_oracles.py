"""Rewards, triggering and greedy choice by brute force, in NumPy. They share no code with `hcb`."""

import itertools
from typing import Any

import numpy as np

import hcb

Array = np.ndarray[Any, Any]


def subsets(items: int, size: int) -> list[list[int]]:
    return [list(chosen) for chosen in itertools.combinations(range(items), size)]


def coverage(chances: Array, chosen: Any) -> Any:
    """r(S) for a set of sources, or for each row of an array of sets."""
    return (1 - (1 - chances[chosen]).prod(axis=-2)).sum(axis=-1)


def greedy_set(chances: Array, k: int) -> list[int]:
    chosen: list[int] = []
    for _ in range(k):
        others = (u for u in range(len(chances)) if u not in chosen)
        chosen.append(max(others, key=lambda u: coverage(chances, [*chosen, u])))
    return chosen


def greedy_gains(chances: Array, weights: Any, bonuses: Any, actions: Array) -> tuple[Array, Array]:
    """What each pick of each round added to weighted coverage plus bonuses, and the most that it could have.

    `chances` is (sources, targets), with a leading axis if it differs by round.
    """
    rounds = np.arange(len(actions))
    chances = np.broadcast_to(chances, (len(rounds), *chances.shape[-2:]))
    left, taken = weights * np.ones(chances[:, 0].shape), np.zeros(chances.shape[:2], bool)
    gained, possible = [], []
    for picks in actions.T:
        gains = np.where(taken, -np.inf, np.einsum("tuv,tv->tu", chances, left) + bonuses)
        gained.append(gains[rounds, picks])
        possible.append(gains.max(axis=1))
        left, taken[rounds, picks] = left * (1 - chances[rounds, picks]), True
    return np.transpose(gained), np.transpose(possible)


def reach(problem: hcb.Influence, live: Array) -> Array:
    """[i, u, v]: whether u reaches v when the edges in row i of `live` are live."""
    steps = np.tile(np.eye(problem.nodes), (len(live), 1, 1))
    steps[:, problem.edges[:, 0], problem.edges[:, 1]] = live
    return np.asarray(np.linalg.matrix_power(steps, problem.nodes) > 0)


def patterns(probabilities: Array) -> tuple[Array, Array]:
    """Every pattern of live edges, and its probability under each row of `probabilities`."""
    live = np.array(list(itertools.product([False, True], repeat=probabilities.shape[-1])))
    each = probabilities[..., None, :]
    return live, np.where(live, each, 1 - each).prod(axis=-1)


def activation(problem: hcb.Influence, probabilities: Array, seeds: Any) -> Array:
    """Each node's chance of being reached. Their sum is the spread."""
    live, odds = patterns(probabilities)
    return np.asarray(odds @ reach(problem, live)[:, seeds].any(axis=1))


def farthest(problem: hcb.Influence) -> tuple[int, int]:
    """The most nodes, and the most edges, that one node reaches with every edge live."""
    (reached,) = reach(problem, np.ones((1, len(problem.edges))))
    return int(reached.sum(axis=1).max()), int(reached[:, problem.edges[:, 0]].sum(axis=1).max())


def by_arm(arms: int, actions: Array, values: Array) -> Array:
    """Feedback by place in the action, as feedback by arm: (rounds, arms, ...), and -1 elsewhere."""
    table = np.full((len(actions), arms, *values.shape[2:]), -1.0)
    table[np.arange(len(actions))[:, None], actions] = values
    return table


def estimates(outcomes: Array) -> tuple[Array, Array]:
    """The count and the mean of the outcomes before each round. An outcome of -1 was not observed."""
    seen = outcomes >= 0
    counts, sums = (np.cumsum(part, axis=0) - part for part in (seen * 1.0, seen * outcomes))
    return counts, sums / np.maximum(counts, 1)


def record(run: hcb.Run) -> tuple[Array, Array]:
    """A recorded run's actions and feedback, with a column per place in the action."""
    assert run.actions is not None
    assert run.feedback is not None
    if run.actions.ndim == 1:
        return run.actions[:, None], run.feedback[:, None]
    return run.actions, run.feedback

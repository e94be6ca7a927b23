"""Parametrised families of hard MDPs, and what the claims about learners draw."""

from functools import lru_cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
from verify import strategies

seeds = st.integers(0, 2**32 - 1)


def fork(gap: float, right: int, steps: int = 2) -> hcb.Episodic:
    """Action `right` pays 1 in state 1, and is `gap` likelier to lead there."""
    chances = (1 + np.where(np.arange(2) == right, gap, -gap)) / 2
    rows = np.round(np.stack([1 - chances, chances], axis=1), 9)
    rewards = np.zeros((steps, 2, 2))
    rewards[:, 1, right] = 1
    return hcb.Episodic(steps, 0, rewards, [rows, rows])


def gamble(chance: float, risky: int) -> hcb.Episodic:
    """Action `risky` has this chance of reaching state 1, which pays 1. The other pays a little at once."""
    rewards, rows = np.zeros((2, 2, 2)), np.array([[1.0, 0], [1, 0]])
    rewards[0, 0, 1 - risky], rewards[1, 1], rows[risky] = 0.05, 1, [1 - chance, chance]
    return hcb.Episodic(2, 0, rewards, [rows, rows])


def cliff(fall: float, steps: int) -> hcb.Episodic:
    """State 0 pays 1 a step. Action 1 stays there, and action 0 may `fall` to state 1, for ever."""
    return hcb.Episodic(steps, 0, [[1, 1], [0, 0]], [[[1 - fall, fall], [1, 0]], [[0, 1], [0, 1]]])


def scatter(states: int, decay: float) -> hcb.Episodic:
    """Two steps and one action, whose next state has a chance that falls off geometrically by `decay`."""
    weights = (1 - decay) ** np.arange(states)
    return hcb.Episodic(2, 0, np.ones((states, 1)), np.tile(weights / weights.sum(), (states, 1, 1)))


def forks(max_steps: int) -> st.SearchStrategy[hcb.Episodic]:
    gaps = st.sampled_from([1, 0.9, 0.8, 0.5]) | strategies.scales(0.005, 1)
    return st.builds(fork, gaps, st.integers(0, 1), st.integers(2, max_steps))


GAMBLES = st.builds(gamble, st.sampled_from([0.5, 0.4, 0.6]), st.integers(0, 1))


def with_a_policy(mdps: st.SearchStrategy[hcb.Episodic]) -> st.SearchStrategy[dict[str, Any]]:
    """An MDP, and a policy that plays one action throughout, or any."""

    def case(mdp: hcb.Episodic) -> st.SearchStrategy[dict[str, Any]]:
        return st.fixed_dictionaries(
            {"mdp": st.just(mdp), "policy": _policies(mdp.actions, (mdp.steps, mdp.states))}
        )

    return mdps.flatmap(case)


@lru_cache(maxsize=1024)  # A strategy takes longer to build than to draw from.
def _policies(actions: int, shape: tuple[int, int]) -> st.SearchStrategy[Any]:
    constant = st.integers(0, actions - 1).map(lambda action: np.full(shape, action))
    return constant | seeds.map(lambda seed: np.random.default_rng(seed).integers(actions, size=shape))


def small_mdps(size: int) -> st.SearchStrategy[hcb.Episodic]:
    return strategies.episodic_mdps(max_states=size, max_actions=max(2, size - 1), max_steps=size)


def runs(size: int, *rounds: int) -> dict[str, st.SearchStrategy[Any]]:
    """An MDP with at most `size` states and steps, a number of episodes, and delta."""
    return {"mdp": small_mdps(size), "rounds": st.sampled_from(rounds), "delta": strategies.scales(0.01, 0.3)}


def small_for_regret(size: int) -> st.SearchStrategy[hcb.Episodic]:
    return forks(size) | strategies.episodic_mdps(max_states=size, max_actions=size, max_steps=size)


def regret_runs(size: int, *rounds: int) -> dict[str, st.SearchStrategy[Any]]:
    """Small MDPs and long runs: on anything else, the regret bounds are above the trivial one."""
    return {"mdp": small_for_regret(size), "rounds": st.sampled_from(rounds)}


def regret_range(mdp: hcb.Episodic, rounds: int) -> tuple[float, float]:
    """Regret lies between 0 and that of the worst policy, from the start at which it loses most."""
    flipped = hcb.Episodic(mdp.steps, mdp.start, 1 - mdp.rewards, mdp.transitions)
    losses = mdp.q_values()[0].max(axis=1) - (mdp.steps - flipped.q_values()[0].max(axis=1))
    return 0, rounds * max(0.0, float(losses.max() if np.ndim(mdp.start) else losses[mdp.start]))

"""The ramp: a family with fixed parameters on which HC-UCB's regret has order sqrt(T) log T.

theta = e_2, lambda = S = sigma = 1, costs are 0 and there is no noise. For T / 10 rounds only e_2 is on
offer. In round j of the other n, a worthless arm along e_1 grows just so that its width stays w, and a
good arm Delta_t e_2 is just too short to win. Delta_t increases, so the regret is at least n Delta_(T/10).
"""

from typing import Any

import numpy as np
import sympy as sp

import hcb
from verify.papers.baheri.bounds import BETA, H, S, T, d, delta, lam, sigma

HORIZONS = (1_000, 10_000, 100_000)
_SETTINGS = {"ridge": 1, "norm_bound": 1, "noise": 1, "delta": 0.1}
_t, _n = sp.Symbol("t", positive=True), 9 * T / 10
_WIDTH = sp.sqrt(sp.log(_n) / (2 * _n))


def fixed(dim: int, levels: int) -> dict[Any, Any]:
    """The value of every symbol but T."""
    return {d: dim, H: levels, lam: 1, S: 1, sigma: 1, delta: sp.Rational(1, 10)}


def least_regret(dim: int, levels: int) -> Any:
    return _n * _gap(dim, levels).subs(_t, T / 10)


def regret(rounds: int) -> float:
    """HC-UCB's regret on the ramp with d = 2 and H = 1."""
    problem = hcb.Hierarchical([-1, -1], _arms(rounds, 2, 1), [0, 1], [[0, 0]], [1], noise=0)
    return float(hcb.simulate("hc-ucb", problem, rounds, 0, settings=_SETTINGS).regret[-1])


def regret_ratio(rounds: int) -> float:
    """R_H / R_L with d = 3 and H = 2: one round makes R_L = 1/2, and then each arm is an only child."""
    features = np.zeros((rounds + 1, 4, 3))
    features[0, 2, 1], features[0, 3, 2] = 0.5, 1  # The longer child is played, and is worthless.
    features[1:, 2:] = _arms(rounds, 3, 2)
    parents = np.array([[-1, 0, 0, 0], *[[-1, -1, 0, 1]] * rounds])
    problem = hcb.Hierarchical(parents, features, [0, 1, 0], np.zeros((2, 3)), [1, 1], noise=0)
    run: Any = hcb.simulate("hc-ucb", problem, rounds + 1, 0, settings=_SETTINGS, record=True)
    every, means = np.arange(rounds + 1), features @ problem.theta
    beneath = np.where(parents == parents[every, run.actions, None], means, 0).max(axis=1)
    return float((means.max(axis=1) - beneath).sum() / (beneath - means[every, run.actions]).sum())


def _gap(dim: int, levels: int) -> Any:
    """Delta_t."""
    beta = BETA.subs(fixed(dim, levels)).subs(T, _t)
    return sp.Rational(999, 1000) * beta * _WIDTH / (1 + beta / sp.sqrt(1 + T / 10))


def _arms(rounds: int, dim: int, levels: int) -> Any:
    """(rounds, 2, dim): the good arm, then the worthless one."""
    start, width = rounds // 10, float(_WIDTH.subs(T, rounds))
    arms, later = np.zeros((rounds, 2, dim)), np.arange(start, rounds)
    arms[:start, :, 1] = 1
    arms[start:, 0, 1] = sp.lambdify(_t, _gap(dim, levels).subs(T, rounds), "numpy")(later)
    arms[start:, 1, 0] = width * (1 + width**2) ** ((later - start) / 2)
    return arms

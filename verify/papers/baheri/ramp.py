"""The ramp: a family with fixed parameters on which HC-UCB's regret has order sqrt(T) log T.

`description` defines it, and `because` holds the inequalities that bound its regret from below.
"""

from functools import cache
from typing import Any

import numpy as np
import sympy as sp

import hcb
import verify
from verify.papers.baheri.bounds import BETA, H, S, T, d, delta, lam, sigma

HORIZONS = (1_000, 10_000, 100_000)
_SETTINGS = {"ridge": 1, "norm_bound": 1, "noise": 1, "delta": 0.1}
_SHORT = sp.Rational(999, 1000)
_t, _n = sp.Symbol("t", positive=True), 9 * T / 10


def fixed(dim: int, levels: int) -> dict[Any, Any]:
    """The value of every symbol but T."""
    return {d: dim, H: levels, lam: 1, S: 1, sigma: 1, delta: sp.Rational(1, 10)}


def width(n: Any) -> Any:
    return sp.sqrt(sp.log(n) / (2 * n))


def radius(dim: int, levels: int, t: Any) -> Any:
    return BETA.subs(fixed(dim, levels)).subs(T, t)


def length(beta: Any, w: Any, m: Any) -> Any:
    """Delta, the length of the good arm, after m rounds on e_2."""
    return _SHORT * beta * w / (1 + beta / sp.sqrt(1 + m))


def least_regret(dim: int, levels: int) -> Any:
    return _n * _gap(dim, levels).subs(_t, T / 10)


BY_LEVEL = (
    "One round comes first, and is not counted in `t`. Its one parent has the children `e_2/2` and "
    "`e_3`. HC-UCB plays the longer, which is worthless, so `R_L = 1/2`. After it each arm is the only "
    "child of its own parent, so all further regret is high-level, and `R_H/R_L` is twice that regret. "
    "The radius is a round ahead, which only favours the worthless arm below. "
)
ONE_PARENT = "Both arms are children of the one parent, so all regret is low-level. "


def description(dim: int, levels: int, tree: str = "") -> dict[str, str]:
    """The instance in full, for a witness. `tree` says where the arms hang, if there are two levels."""
    return {
        "The ramp's parameters": f"`d = {dim}`, `H = {levels}`, `lambda = S = sigma = 1`, `delta = 1/10` and "
        "`theta = e_2`, the second unit vector. Costs are 0 and there is no noise. `T` is a multiple of 10, "
        f"`m = T/10`, `n = 9 T/10` and `w = sqrt(log(n)/(2 n))`. After `t` rounds the radius is "
        f"`beta_t = {radius(dim, levels, _t)}`.",
        "The ramp's arms": f"{tree}For `m` rounds only `e_2` is on offer. Then, "
        "for `j` from 0 to `n - 1` and `t = m + j`, there is a worthless arm `w (1 + w^2)^(j/2) e_1` and a "
        "good arm `Delta_t e_2`, where `Delta_t = 0.999 beta_t w/(1 + beta_t/sqrt(1 + m))`.",
        "The ramp's regret": "Say that HC-UCB has played the worthless arm `j` times. `V` is then diagonal, "
        "with `(1 + w^2)^j` along `e_1` and `1 + m` along `e_2`, and the estimate of `theta` is `m/(1 + m)` "
        "times `e_2`. The worthless arm scores `beta_t w`, and the good arm scores less, so it plays the "
        "worthless arm again. Each such round loses `Delta_t >= Delta_m`, so the regret is at least "
        f"`n Delta_m`, which has order `sqrt(T) log(T)`. Here `f = {'2 ' if tree == BY_LEVEL else ''}n "
        "Delta_m`.",
    }


def because(dim: int, levels: int) -> list[verify.Comparison]:
    """The steps of the argument in `description`, each for all sizes."""
    w, beta, m, n = sp.symbols("w beta m n", positive=True)
    j, rise = sp.Symbol("j", nonnegative=True, integer=True), sp.Symbol("epsilon", nonnegative=True)
    gram, arm = (1 + w**2) ** j, w * (1 + w**2) ** (j / 2)
    score = length(beta, w, m) * (m / (1 + m) + beta / sp.sqrt(1 + m))

    def shows(text: str) -> dict[str, str]:
        return {"It shows": text}

    return [
        verify.equal(
            gram + arm**2,
            (1 + w**2) ** (j + 1),
            details=shows("`V` has `(1 + w^2)^j` along `e_1`, so the worthless arm's width stays `w`."),
        ),
        verify.at_most(
            score,
            _SHORT * beta * w,
            details=shows("The good arm scores less than the worthless arm's `beta w`."),
        ),
        verify.at_most(
            sp.log(1 + m / d),
            sp.log(1 + (m + j) / d),
            details=shows("`Gamma_t` grows with `t`, and so does the radius."),
        ),
        verify.at_most(
            length(beta, w, m),
            length(beta + rise, w, m),
            details=shows("`Delta` grows with the radius, so `Delta_t >= Delta_m`."),
        ),
        verify.at_most(
            gram,
            sp.exp(j * w**2),
            details=shows("The worthless arm's squared norm is below `w^2 exp(n w^2)`."),
        ),
        verify.at_most(
            width(n) ** 2 * sp.sqrt(n), 1, details=shows("That is at most 1, since `exp(n w^2) = sqrt(n)`.")
        ),
        verify.big_o(
            _gap(dim, levels).subs(_t, T),
            1 / sp.log(T),
            T,
            details=shows(
                "`Delta_T` tends to 0, so the good arm's norm is at most 1 too, once `T` is large."
            ),
        ),
    ]


@cache
def regret(rounds: int) -> float:
    """HC-UCB's regret on the ramp with d = 2 and H = 1."""
    problem = hcb.Hierarchical([-1, -1], _arms(rounds, 2, 1), [0, 1], [[0, 0]], [1], noise=0)
    return float(hcb.simulate("hc-ucb", problem, rounds, 0, settings=_SETTINGS).regret[-1])


@cache
def low_level_regret(rounds: int) -> float:
    """HC-UCB's regret on the ramp with d = 2 and H = 2, beneath one parent."""
    features = np.pad(_arms(rounds, 2, 2), ((0, 0), (1, 0), (0, 0)))
    problem = hcb.Hierarchical([-1, 0, 0], features, [0, 1], np.zeros((2, 2)), [1, 1], noise=0)
    return float(hcb.simulate("hc-ucb", problem, rounds, 0, settings=_SETTINGS).regret[-1])


@cache
def regret_ratio(rounds: int) -> float:
    """R_H / R_L with d = 3 and H = 2: one round makes R_L = 1/2, and then each arm is an only child."""
    features = np.zeros((rounds + 1, 4, 3))
    features[0, 2, 1], features[0, 3, 2] = 0.5, 1  # The longer child is played, and is worthless.
    features[1:, 2:] = _arms(rounds, 3, 2)
    parents = np.repeat([[-1, 0, 0, 0], [-1, -1, 0, 1]], [1, rounds], axis=0)
    problem = hcb.Hierarchical(parents, features, [0, 1, 0], np.zeros((2, 3)), [1, 1], noise=0)
    run: Any = hcb.simulate("hc-ucb", problem, rounds + 1, 0, settings=_SETTINGS, record=True)
    every, means = np.arange(rounds + 1), features @ problem.theta
    beneath = np.where(parents == parents[every, run.actions, None], means, 0).max(axis=1)
    return float((means.max(axis=1) - beneath).sum() / (beneath - means[every, run.actions]).sum())


def _gap(dim: int, levels: int) -> Any:
    """Delta_t."""
    return length(radius(dim, levels, _t), width(_n), T / 10)


def _arms(rounds: int, dim: int, levels: int) -> Any:
    """(rounds, 2, dim): the good arm, then the worthless one."""
    start, w = rounds // 10, float(width(_n.subs(T, rounds)))
    arms, later = np.zeros((rounds, 2, dim)), np.arange(start, rounds)
    arms[:start, :, 1] = 1
    arms[start:, 0, 1] = sp.lambdify(_t, _gap(dim, levels).subs(T, rounds), "numpy")(later)
    arms[start:, 1, 0] = w * (1 + w**2) ** ((later - start) / 2)
    return arms

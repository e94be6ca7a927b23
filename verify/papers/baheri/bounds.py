"""The radius and the paper's bounds, in sympy, and how the numeric checks evaluate a bound."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
import sympy as sp

import hcb

lam, S, sigma, delta, tau = sp.symbols("lambda S sigma delta tau", positive=True)
T, d, H = sp.symbols("T d H", positive=True, integer=True)

GAMMA = d * sp.log(1 + T / (lam * d))  # The determinant-trace bound on log(det V_T / lambda^d).
KAPPA = 1 + 2 / tau


def radius(failure: Any) -> Any:
    """The self-normalised bound: one regression's ellipsoid holds at all times, but for `failure`."""
    return sp.sqrt(lam) * S + sigma * sp.sqrt(2 * sp.log(1 / failure) + GAMMA)


BETA = radius(delta / (H + 1))  # A union bound over the reward and H costs.

# As printed.
_ALPHA = sp.sqrt(d * sp.log((1 + T / lam) / delta)) + 1
EXPLICIT_1 = 2 * _ALPHA * sp.sqrt(2 * T * GAMMA) + 2 * sp.sqrt(lam) * S
EXPLICIT_4 = 2 * BETA * sp.sqrt(T * GAMMA)
ORDER_1 = sp.sqrt(d * T * sp.log(lam + T / d)) + d * sp.sqrt(T) * sp.log(1 / delta)
ORDER_4 = sp.sqrt(d * T * sp.log(lam * T + T / d)) * sp.log(1 / delta)
ORDER_6 = sp.sqrt(d * T * sp.log(T))


def evaluate(bound: Any, spec: hcb.Spec, rounds: Any) -> Any:
    """A bound's value under a spec, after `rounds`: a number or an array."""
    return _function(bound)(rounds, *_arguments(spec))


def curve(bound: Any, spec: hcb.Spec, rounds: int) -> Any:
    """A bound's values after 0, 1, ... `rounds` rounds. An instance's draws all share them."""
    return _curve(bound, _arguments(spec), rounds)


def horizon(bound: Any, spec: hcb.Spec) -> int:
    """The round from which a regret bound stays below T, the bound that holds for any learner."""
    low, high = 0, 2**60
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if evaluate(bound, spec, float(middle)) < middle else (middle, high)
    return high


def horizons(bound: Any) -> str:
    """A sentence on where a regret bound starts to say something."""
    specs = (hcb.Spec(dim=n, thresholds=[1, 1], ridge=1, norm_bound=1, noise=1, delta=0.05) for n in (2, 8))
    return (
        "With `H = 2`, `delta = 0.05` and `lambda = S = sigma = tau = 1`, the bound first drops below the "
        "trivial bound `T` in round {:,} for `d = 2`, and in round {:,} for `d = 8`."
    ).format(*(horizon(bound, spec) for spec in specs))


def _arguments(spec: hcb.Spec) -> tuple[Any, ...]:
    tuning = spec.ridge, spec.norm_bound, spec.noise, spec.delta
    return spec.dim, len(spec.thresholds), *tuning, spec.thresholds[0]


@lru_cache(maxsize=2)
def _curve(bound: Any, arguments: tuple[Any, ...], rounds: int) -> Any:
    return _function(bound)(np.arange(rounds + 1), *arguments)


@cache
def _function(bound: Any) -> Callable[..., Any]:
    return sp.lambdify((T, d, H, lam, S, sigma, delta, tau), bound, "numpy", cse=True)  # type: ignore[no-any-return]

"""UCB1's and LinUCB's regret and optimism, and a guarantee against lock-in."""

import math
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.baheri import analysis, bounds
from verify.papers.baheri.instances import horizons, tenths
from verify.papers.standard import NOTATION, PAPER
from verify.papers.standard.instances import TWO_ARMS


@verify.in_expectation(
    "standard.ucb1.regret",
    given={"problem": verify.strategies.bandits() | TWO_ARMS, "rounds": horizons(300, 20_000)},
    within=lambda problem, rounds: (0, rounds * np.ptp(problem.means)),
    control={"make": "random"},
    control_statement="Uniformly random play is within the same bound.",
    budget=verify.Budget(instances=40, samples=500),
    learner="ucb1",
    on_learner=verify.Budget(instances=12, samples=90, given={"problem": TWO_ARMS, "rounds": 1000}),
    paper=PAPER,
    source="UCB1",
    formula=r"\mathbb{E}[R_T] \le \sum_{i: \Delta_i > 0} \frac{8\log T}{\Delta_i} + \left(1 + "
    r"\frac{\pi^2}{3}\right)\sum_i \Delta_i",
    notation=NOTATION,
    reading="The bound of Auer, Cesa-Bianchi and Fischer, on Bernoulli arms.",
    note="A mean hides a minority of bad runs. standard.ucb1.lock-in looks for those.",
)
def ucb1_regret(rng: Any, problem: Any, rounds: int, make: Any = "ucb1") -> Any:
    """UCB1's mean regret is within Auer's bound."""
    gaps = problem.means.max() - problem.means
    bound = (8 * math.log(rounds) / gaps[gaps > 0]).sum() + (1 + math.pi**2 / 3) * gaps.sum()
    return verify.at_most(hcb.simulate(make, problem, rounds, rng).regret[-1], bound)


@verify.with_probability(
    "standard.ucb1.optimism",
    given={"problem": verify.strategies.bandits(max_arms=4), "rounds": horizons(30, 1000)},
    failure=lambda problem: len(problem.means) / (2 * 9**2),
    control={"make": "ucb", "settings": {"delta": 0.9}},
    control_statement="The same with the much smaller radius `sqrt(log(1 / 0.9) / n)`.",
    budget=verify.Budget(instances=24, samples=500),
    learner="ucb1",
    on_learner=verify.Budget(instances=20, samples=300, given={"rounds": 100}),
    paper=PAPER,
    source="UCB1",
    formula=r"P\left(\exists t \ge 10, i: U_t(i) < \mu_i\right) \le K\sum_{t \ge 10} t^{-3}",
    notation={"U_t(i)": "The index of arm `i` after `t` rounds."},
    reading="Hoeffding's inequality gives `t^(-4)` for each arm, round `t` and count up to `t`.",
)
def ucb1_optimism(rng: Any, problem: Any, rounds: int, make: Any = "ucb1", settings: Any = None) -> Any:
    """After 10 rounds, every arm's index stays at or above its mean, but for a probability of `K / 162`."""
    upper = hcb.simulate(make, problem, rounds, rng, settings=settings, record=True).upper_bounds
    if upper is None:
        verify.inconclusive(
            "The learner does not expose upper_bounds, which this claim tests.", applies=False
        )
    return verify.at_most(problem.means, upper[10:], atol=1e-6)  # float32


def lock_in_chance(gap: float, rounds: int, least: float, most: float) -> float:
    """A bound on the chance that the better of two arms gets a twentieth of the rounds or fewer.

    The index is mean + sqrt(L / N), with L in [least, most] late in the run. At the worse arm's last play,
    its index was at least the better arm's. So its mean was high by x, or the better arm's index was low.
    """
    few = np.arange(1, rounds // 20 + 1)
    many = np.arange(rounds - len(few) - 1, rounds)
    x = math.sqrt(math.log(200 * len(many)) / (2 * many[0]))
    shortfall = np.maximum(np.sqrt(least / few) - (math.sqrt(most / many[0]) + x - gap), 0)
    return float(np.exp(-2 * many * x**2).sum() + np.exp(-2 * few * shortfall**2).sum())


def _lock_in(algorithm: str, weight: int) -> None:
    @verify.with_probability(
        f"standard.{algorithm}.lock-in",
        given={"problem": TWO_ARMS, "rounds": st.sampled_from([200, 300])},
        failure=0.02,
        control={"make": "cucb", "settings": {"delta": 1}},
        control_statement="The same holds with no bonus, for the learner that plays the largest mean.",
        budget=verify.Budget(instances=48, samples=600),
        learner=algorithm,
        on_learner=verify.Budget(instances=24, samples=500, given={"rounds": 200}),
        paper=PAPER,
        source=algorithm.upper(),
        formula=r"P\left(N_T(i^*) \le T / 20\right) \le 0.02",
        notation={"N_T(i^*)": "The number of the `T` rounds in which the best arm is played."},
        reading="Two Bernoulli arms, at gaps and horizons for which Hoeffding's inequality proves it.",
    )
    def lock_in(rng: Any, problem: Any, rounds: int, make: Any = algorithm, settings: Any = None) -> Any:
        """With probability 0.98, the better of two arms gets more than a twentieth of the rounds."""
        gap, levels = float(np.ptp(problem.means)), weight * np.log([0.9 * rounds, rounds])
        verify.assume(lock_in_chance(gap, rounds, *levels) <= 0.02)
        played = hcb.Bandit(problem.means, k=1) if algorithm == "cucb" else problem
        regret = hcb.simulate(make, played, rounds, rng, settings=settings).regret[-1]
        return verify.at_most(rounds // 20 + 1, rounds - round(regret / gap))


_lock_in("ucb1", weight=2)
_lock_in("ucb", weight=1)
_lock_in("cucb", weight=1)


@verify.with_probability(
    "standard.linucb.regret",
    given={
        "theta": st.sampled_from([[1.0, 0.0], [0.0, 1.0], [0.8, 0.6]]),
        "short": tenths(6, 10),
        "noise": st.sampled_from([0.0, 0.03, 0.1, 0.3]),
        "ridge": verify.strategies.scales(0.03, 3),
        "rounds": horizons(1000, 10_000),
    },
    failure=0.1,
    control={"make": "random"},
    control_statement="Uniformly random play is within the same bound.",
    budget=verify.Budget(instances=40, samples=300),
    learner="linucb",
    on_learner=verify.Budget(
        instances=20,
        samples=90,
        given={
            "noise": st.sampled_from([0.0, 0.03]),
            "ridge": verify.strategies.scales(0.03, 0.3),
            "rounds": 600,
        },
    ),
    paper=PAPER,
    source="LinUCB",
    formula=r"R_T \le \sqrt{\left(4\alpha^2 + \frac{1}{2}\right) T\,\Gamma_T}, \quad \alpha = \beta_T",
    notation={
        r"\Gamma_T = d\log(1 + T/(d\lambda))": "The elliptical potential after `T` rounds in `d` dimensions.",
        r"\beta_T = \sqrt{\lambda} + \sigma\sqrt{2\log(2/\delta) + \Gamma_T}": "The confidence radius, for a "
        "ridge penalty `lambda`, noise `sigma` and `delta = 0.1`.",
    },
    reading="A constant `alpha` has a guarantee once it is at least the last round's radius. One model per "
    "arm.",
)
def linucb_regret(
    rng: Any, theta: list[float], short: float, noise: float, ridge: float, rounds: int, make: Any = "linucb"
) -> Any:
    """With `alpha = beta_T`, LinUCB's regret is within the elliptical bound with probability 0.9."""
    spec = hcb.Spec(dim=2, thresholds=[1], ridge=ridge, norm_bound=1, noise=noise, delta=0.1)
    settings = {"ridge": ridge, "delta": 0.1, "alpha": float(bounds.evaluate(bounds.BETA, spec, rounds))}
    run = hcb.simulate(make, hcb.Linear(theta, noise, [[1, 0], [0, short]]), rounds, rng, settings=settings)
    return verify.at_most(run.regret[-1], bounds.evaluate(analysis.B, spec, rounds))

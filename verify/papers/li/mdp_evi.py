"""Extended value iteration: that it is the joint oracle, its optimism, and its regret."""

import functools
import itertools
from typing import Any

import numpy as np
import sympy as sp
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.derivation import typeset, within_rate
from verify.papers.li import PAPER, evi_analysis, theorem
from verify.papers.li import mdp_bounds as bounds
from verify.papers.li import mdp_oracle as oracle
from verify.papers.li.counting import T, delta
from verify.papers.li.evi_analysis import SLIDE
from verify.papers.li.mdp_bounds import A, H, S
from verify.papers.li.mdp_instances import (
    GAMBLES,
    fork,
    regret_range,
    regret_runs,
    runs,
    seeds,
    small_for_regret,
)
from verify.papers.li.mdp_oracle import Array
from verify.papers.li.notation import MAIN_THEOREM
from verify.papers.li.set_bounds import L

RADIUS = "`L = log(S A H T/delta)` and `epsilon = sqrt(2 S L/N)`. An unseen pair may lead anywhere."


@verify.always(
    "cmab.evi.scores",
    given={**runs(4, 30, 300, 1500), "seed": seeds},
    paper=PAPER,
    notation=MAIN_THEOREM,
    source=SLIDE,
    reading=f"{RADIUS} This ties the implementation to the formula, through the dual of each pair's LP.",
    formula=r"\bar V_h(s) = \max_a\; r + \max_{\|\tilde p - \hat p\|_1 \le \epsilon} "
    r"\tilde p^\top \bar V_{h+1}",
    role="step",
    control={"scale": 0.99},
    control_statement="The same with the radius `0.99 epsilon` in the formula.",
    budget=verify.Budget(instances=100),
)
def scores(mdp: hcb.Episodic, rounds: int, delta: float, seed: int, scale: float = 1) -> Any:
    """In every episode, EVI's upper values are those of its formula, and its policy is greedy on them."""
    run = oracle.play("evi", mdp, rounds, delta, seed)
    q = oracle.evi(oracle.history(run), scale)
    best = q.max(axis=-1)
    return [verify.equal(run.upper_bounds, best), verify.equal(oracle.played(q, run.actions), best)]


@verify.always(
    "cmab.evi.oracle",
    given={**runs(3, 10, 100, 300, 1000), "seed": seeds},
    paper=PAPER,
    notation=MAIN_THEOREM,
    source=SLIDE,
    reading=f"{RADIUS} A run's last episode is checked against one LP over all policies and transitions, "
    "whose tolerance is `1e-7`, and against every deterministic policy in turn.",
    formula=r"(\pi_t, \tilde p_t) = \arg\max_{\pi,\, \tilde p \in C_t} V_1(s_1; \tilde p, \pi)",
    rests_on=["cmab.evi.scores"],
    control={"scale": 0.5},
    control_statement="They are the joint maximum over a region of radius `epsilon/2`.",
    budget=verify.Budget(instances=100),
)
def joint_argmax(mdp: hcb.Episodic, rounds: int, delta: float, seed: int, scale: float = 1) -> Any:
    """EVI's policy and value are the joint maximum over policies and the confidence region."""
    run = oracle.play("evi", mdp, rounds, delta, seed)
    spec, seen, start = run.spec, oracle.history(run), run.feedback[-1, 0]
    n, p = seen.n[-1], seen.p[-1]
    radii = np.where(n > 0, scale * bounds.eps(spec, np.maximum(n, 1)), 2)
    by_lp = oracle.joint_maximum(spec.rewards, p, radii, np.eye(mdp.states)[start])
    every = list(itertools.product(range(mdp.actions), repeat=mdp.steps * mdp.states))
    policies = np.reshape([run.actions[-1].ravel(), *every], (-1, mdp.steps, mdp.states))
    values = np.zeros((len(policies), mdp.states))
    for h in reversed(range(mdp.steps)):
        onward = oracle.best_in_ball(spec, n[h], p[h], values[:, None, None], scale)
        values = oracle.played(spec.rewards[h] + onward, policies[:, h])
    found = [run.upper_bounds[-1, 0, start], values[0, start]]  # What EVI says, and what its policy is worth.
    return [verify.equal(found, by_lp, atol=1e-6), verify.equal(found, values[:, start].max())]


@verify.with_probability(
    "cmab.evi.optimism",
    given=runs(3, 100, 300, 1000),
    failure=lambda delta: delta,
    paper=PAPER,
    notation=MAIN_THEOREM,
    source=SLIDE,
    reading=RADIUS,
    note="At the last step the two sides are equal, so the tightness is always 1.",
    formula=r"\bar V_{t,h}(s) \ge V^*_h(s) \text{ for all } t, h, s",
    rests_on=["cmab.l1.coverage", "cmab.evi.oracle"],
    control={"scale": 0.05},
    control_statement="The same for values computed with the radius `epsilon/20`, on the same history.",
    budget=verify.Budget(instances=30, samples=300),
    deep=verify.Budget(instances=200, samples=2400, given=runs(4, 100, 1000, 3000)),
    learner="evi",
    on_learner=verify.Budget(instances=10, samples=50, given={"rounds": 100, "delta": 0.05}),
)
def optimism(
    rng: Any, mdp: hcb.Episodic, rounds: int, delta: float, make: Any = "evi", scale: float = 1
) -> Any:
    """With probability `1 - delta`, EVI's upper values are at least `V^*` in every episode."""
    run = oracle.play(make, mdp, rounds, delta, rng)
    upper = oracle.exposed(run, "upper_bounds")
    if scale != 1:
        upper = oracle.evi(oracle.history(run), scale).max(axis=-1)
    return verify.at_most(mdp.q_values().max(axis=-1), upper, rtol=oracle.SINGLE_PRECISION)


def regret_bound(spec: hcb.Spec) -> float:
    return float(bounds.evaluate(evi_analysis.REGRET, bounds.EVI_LOG, spec))


def gap_bound(mdp: hcb.Episodic, spec: hcb.Spec) -> float:
    """UCB's bound on the first step's actions, if the MDP has two steps and one start."""
    if mdp.steps != 2 or np.ndim(mdp.start):
        return np.inf
    gaps = mdp.optimal_value - mdp.q_values()[0, mdp.start]
    covered = bounds.evaluate(evi_analysis.ACTION_REGRET, bounds.EVI_LOG, spec, Delta=gaps[gaps > 1e-9]).sum()
    return float(covered + bounds.evaluate(evi_analysis.FAILURE, bounds.EVI_LOG, spec))


def _against_its_bound(rng: np.random.Generator) -> verify.Plot:
    mdp, horizons = fork(0.1, right=1), np.geomspace(10, 1e5, 9).astype(int)
    table = [[hcb.simulate("evi", mdp, rounds, rng) for rounds in horizons] for _ in range(10)]
    curves: dict[str, Any] = {
        "EVI": [[run.regret[-1] for run in row] for row in table],
        "Bound": [regret_bound(run.spec) for run in table[0]],
        "Trivial bound": [regret_range(mdp, rounds)[1] for rounds in horizons],
    }
    title = "One instance: EVI at S = A = H = 2, with a gap of 0.1 and δ = 1/T"
    return verify.Plot(title, horizons, curves, x_label="Episodes", y_label="Regret", log=True)


@verify.in_expectation(
    "cmab.evi.regret",
    given={"mdp": small_for_regret(2) | GAMBLES, "rounds": st.sampled_from([30_000, 100_000, 5000])},
    within=regret_range,
    paper=PAPER,
    notation=MAIN_THEOREM,
    source=SLIDE,
    reading=f"The slide gives only the order. These are our explicit bounds, at `delta = 1/T`. {RADIUS} With "
    "two steps and one start, the first step's actions are a bandit with the gaps `Delta`, on which EVI is "
    "UCB.",
    note="The first bound is loose: on typical instances random play meets it until `T` is 30,000 to 20 "
    "million. The second is what catches a learner with no bonus, which gives up a risky action for good.",
    formula=rf"E\,R_T \le {typeset(evi_analysis.REGRET)}, \quad E\,R_T \le \sum_{{\Delta > 0}} "
    rf"\left({typeset(evi_analysis.ACTION_REGRET)}\right) + {typeset(evi_analysis.FAILURE)} \text{{ if }} "
    "H = 2",
    rests_on=["cmab.evi.chain", "cmab.ucb.chain", "cmab.failure"],
    control={"make": "random"},
    control_statement="The same bounds for a learner that plays at random.",
    budget=verify.Budget(instances=20, samples=60),
    deep=verify.Budget(instances=30, samples=100, given=regret_runs(3, 100_000, 1_000_000, 3_000_000)),
    learner="evi",
    on_learner=verify.Budget(instances=1, samples=60, given={"mdp": GAMBLES, "rounds": 3000}),
    plot=_against_its_bound,
)
def regret(rng: Any, mdp: hcb.Episodic, rounds: int, make: Any = "evi") -> Any:
    """EVI's mean regret is at most `(H (H - 1)/2) (S A + 2 sqrt(2 S^2 A T L)) + delta H T`. With two steps
    and one start, it is also at most `delta H T` plus the sum of `2 S L/Delta + Delta`.
    """
    run = hcb.simulate(make, mdp, rounds, rng)
    return verify.at_most(run.regret[-1], min(regret_bound(run.spec), gap_bound(mdp, run.spec)))


def _shifted(p: Array, radius: float, worst_first: list[int]) -> tuple[Array, int]:
    """The best row within the radius of p, and how many states were passed over on the way to it."""
    row, room = p.copy(), min(radius / 2, 1 - p[worst_first[-1]])
    row[worst_first[-1]] += room
    for passed, state in enumerate(worst_first, 1):
        taken = min(room, row[state])
        row[state], room = row[state] - taken, room - taken
        if room <= 0:
            return row, passed
    return row, len(row)


@verify.always(
    "cmab.evi.cost",
    given={
        "states": st.integers(1, 24),
        "actions": st.integers(1, 3),
        "radius": st.floats(0, 2),
        "seed": seeds,
    },
    paper=PAPER,
    notation=MAIN_THEOREM,
    source=SLIDE,
    reading="The cost is of one step `h`, for all `S A` pairs. Sort the states by their next value once, and "
    "then move each pair's mass to the best state from the worst. An operation is a comparison, or a state "
    "passed over.",
    note="This shows that the cost can be had. Our compiled EVI does not sort. It scans the `k` next states "
    "that a pair has reached, which takes up to `k^2` operations and suits sparse MDPs.",
    formula=r"\text{operations} \le 2 S^2 A",
    rests_on=["cmab.evi.scores"],
    control={"sorts_once": False},
    control_statement="The same when each pair sorts the states anew.",
    budget=verify.Budget(instances=60),
)
def cost(states: int, actions: int, radius: float, seed: int, sorts_once: bool = True) -> Any:
    """One step's linear problems are all solved exactly in `2 S^2 A` operations."""
    rng, operations = np.random.default_rng(seed), 0
    upper, rows = rng.random(states), rng.dirichlet(np.ones(states), states * actions)

    def compare(one: int, other: int) -> int:
        nonlocal operations
        operations += 1
        return int(np.sign(upper[one] - upper[other]))

    order: list[int] = []
    values = []
    for p in rows:
        if not (order and sorts_once):
            order = sorted(range(states), key=functools.cmp_to_key(compare))
        row, passed = _shifted(p, radius, order)
        operations += passed
        values.append(row @ upper)
    by_duality = oracle.largest_mean(rows, upper, radius / 2)
    return [verify.equal(values, by_duality), verify.at_most(operations, 2 * states**2 * actions)]


@verify.symbolic(
    "cmab.evi.rate",
    paper=PAPER,
    notation=MAIN_THEOREM,
    source=SLIDE,
    reading="The constants of cmab.evi.constants and `delta = 1/T` go into the main theorem. `L` stands for "
    "the logarithm that the slide hides.",
    note="The term for unseen pairs, `H^2 S^2 A`, is not on the slide. It is the smaller once `T > S^2 A`.",
    formula=r"\text{each bound} = O\left(\sqrt{H^4 S^2 A T L} + H^2 S^2 A\right)",
    rests_on=["cmab.theorem.chain", "cmab.evi.constants", "cmab.evi.chain"],
    control={"power": 3},
    control_statement="The same with `H^3` in place of `H^4`.",
)
def rate(power: int = 4) -> Any:
    """The main theorem, and EVI's own bound, each give the rate `sqrt(H^4 S^2 A T)` up to logarithms."""
    stated = sp.sqrt(H**power * S**2 * A * T * L) + H**2 * S**2 * A
    by_the_theorem, own = (
        bound.subs(delta, 1 / T) for bound in (evi_analysis.by_the_theorem(), evi_analysis.REGRET)
    )
    return [*within_rate(by_the_theorem, stated, H, S, A, T, L), verify.big_o(own, stated, H, S, A, T, L)]


@verify.symbolic(
    "cmab.evi.suboptimal",
    paper=PAPER,
    notation=MAIN_THEOREM,
    source=SLIDE,
    reading="The leading term of the main theorem on EVI, over the minimax rate with the same logarithm.",
    note="This is a ratio of two bounds. It does not show that EVI's regret is ever that large.",
    formula=r"\sqrt{H^4 S^2 A T L} \,/\, \sqrt{H^3 S A T L} = \Theta(\sqrt{HS})",
    rests_on=["cmab.evi.rate"],
    control={"factor": sp.sqrt(H)},
    control_statement="It is `sqrt(H)` times the minimax rate.",
)
def suboptimal(factor: Any = sp.sqrt(H * S)) -> Any:  # noqa: B008
    """EVI's rate is `sqrt(H S)` times the minimax rate `sqrt(H^3 S A T)`."""
    ratio = evi_analysis.by_the_theorem(theorem.LEADING.bound) / sp.sqrt(H**3 * S * A * T * L)
    return [verify.big_o(ratio, factor, H, S, A, T, L), verify.big_o(factor, ratio, H, S, A, T, L)]

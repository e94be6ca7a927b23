"""Optimistic value iteration: its bounds, the step as printed, and the variance lemma."""

from functools import lru_cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
import verify
from verify import strategies
from verify.papers.li import PAPER
from verify.papers.li import mdp_oracle as oracle
from verify.papers.li.mdp_instances import cliff, runs, seeds, with_a_policy
from verify.papers.li.notation import MDPS

SLIDE = "Offline solver: Optimistic value iteration"
BONUS = (
    "With `L = log(3 S A H T/delta)`, the bonus is `phi = sqrt(2 L/N) (sd(U) + sqrt(E[(U - D)^2])) + 3 (H "
    "- h) L/N`, with moments under `hat(p)`."
)


@verify.always(
    "cmab.ovi.scores",
    given={**runs(4, 100, 1000, 3000), "seed": seeds},
    paper=PAPER,
    notation=MDPS,
    source=SLIDE,
    reading=f"{BONUS} This ties the implementation to the formula, which coverage alone could not.",
    formula=r"\bar Q = r + \min(\hat p^\top U + \phi, \max U),\quad "
    r"\underline V = r + \max(\hat p^\top D - \phi, \min D)",
    role="step",
    control={"scale": 0.99},
    control_statement="The same with the bonus `0.99 phi` in the formula.",
    budget=verify.Budget(instances=100),
)
def scores(mdp: hcb.Episodic, rounds: int, delta: float, seed: int, scale: float = 1) -> Any:
    """In every episode, OVI's upper and lower values are those of its formula, and its policy is greedy."""
    run = oracle.play("ovi", mdp, rounds, delta, seed)
    q, lower = oracle.ovi(oracle.history(run), scale)
    best = q.max(axis=-1)
    pairs = (run.upper_bounds, best), (oracle.played(q, run.actions), best), (run.lower_bounds, lower)
    return [verify.equal(*pair) for pair in pairs]


@verify.with_probability(
    "cmab.ovi.sandwich",
    given=runs(3, 300, 1000, 2000),
    failure=lambda delta: delta,
    paper=PAPER,
    notation=MDPS,
    source=SLIDE,
    reading=BONUS,
    note="The bonus is generous: a quarter of it fails in few runs, so cmab.ovi.scores pins it too. At the "
    "last step all three values are equal, so the tightness is always 1.",
    formula=r"\underline V_{t,h}(s) \le V^*_h(s) \le \bar V_{t,h}(s) \text{ for all } t, h, s",
    rests_on=["cmab.ovi.sandwich.step"],
    control={"scale": 0.01},
    control_statement="The same for values computed with the bonus `phi/100`, on the same history.",
    budget=verify.Budget(instances=30, samples=240),
    deep=verify.Budget(instances=200, samples=2400, given=runs(4, 1000, 3000, 10_000)),
    learner="ovi",
    on_learner=verify.Budget(instances=10, samples=40, given={"rounds": 150, "delta": 0.05}),
)
def sandwich(
    rng: Any, mdp: hcb.Episodic, rounds: int, delta: float, make: Any = "ovi", scale: float = 1
) -> Any:
    """With probability `1 - delta`, `V^*` lies between OVI's lower and upper values in every episode."""
    run = oracle.play(make, mdp, rounds, delta, rng)
    upper, lower = oracle.exposed(run, "upper_bounds"), oracle.exposed(run, "lower_bounds")
    if scale != 1:
        q, lower = oracle.ovi(oracle.history(run), scale)
        upper = q.max(axis=-1)
    best = mdp.q_values().max(axis=-1)
    return [verify.at_most(*pair, rtol=oracle.SINGLE_PRECISION) for pair in ((best, upper), (lower, best))]


_tenths = st.integers(0, 10).map(lambda tenths: tenths / 10)
_choice = st.tuples(_tenths, _tenths)
# One state's two actions, each with a reward, a bonus, and its chance of a next value of 1 rather than 0.
_STEP = {"rewards": _choice, "chances": _choice, "phis": _choice}


def _region_maxima(chances: Any, phis: Any) -> oracle.Array:
    return np.array([_region_maximum(p, phi) for p, phi in zip(chances, phis, strict=True)])


@lru_cache(maxsize=256, typed=True)
def _region_maximum(p: float, phi: float) -> float:
    """The largest p~ . U with |(p~ - p) . U| <= phi, where U = (0, 1), by an LP."""
    return oracle.maximum([0, 1], [[0, 1], [0, -1]], [p + phi, phi - p], [[1, 1]], [1])


@verify.always(
    "cmab.ovi.double-count",
    given=_STEP,
    paper=PAPER,
    notation=MDPS,
    source=SLIDE,
    reading="The region is `|(tilde(p) - hat(p)) * U| <= phi`. One state has two actions, each with a "
    "reward, a bonus `phi`, and an empirical chance that the next value is 1 rather than 0. An action's "
    "best value in the region is then `reward + min(chance + phi, 1)`. The left side is the largest of "
    "these, and the right side is that of the action with the largest `Q` as printed.",
    note="Probably a slip on the slide, or in its transcript: `phi` is counted once in `tilde(p)` and once "
    "more in `Q`. The values stay optimistic.",
    formula=r"\arg\max_a\; r + \phi + \max_{\tilde p \in C} \tilde p^\top U "
    r"\subseteq \arg\max_a\; r + \max_{\tilde p \in C} \tilde p^\top U",
    budget=verify.Budget(instances=300),
)
def double_count(rewards: Any, chances: Any, phis: Any) -> Any:
    """Maximising over the region and then adding `phi`, as printed, picks an action of the joint argmax."""
    optimistic = rewards + _region_maxima(chances, phis)
    printed = optimistic + phis
    details = {"Each action": {"best value in the region": optimistic, "`Q` as printed": printed}}
    chosen = optimistic[printed >= printed.max() - 1e-9].max()  # A tie is broken in the slide's favour.
    return verify.at_most(optimistic.max(), chosen, details=details)


@verify.always(
    "cmab.ovi.double-count.repaired",
    given=_STEP,
    paper=PAPER,
    notation=MDPS,
    source=SLIDE,
    reading="As in cmab.ovi.double-count. This is the step that our OVI takes.",
    formula=r"\min(\hat p^\top U + \phi, \max U) = \max_{\tilde p \in C} \tilde p^\top U",
    repairs="cmab.ovi.double-count",
    control={"copies": 2},
    control_statement="The same with `phi` added twice.",
    budget=verify.Budget(instances=150),
)
def single_count(rewards: Any, chances: Any, phis: Any, copies: int = 1) -> Any:
    """Adding `phi` once to the empirical mean, and clipping at `max U`, gives the region's maximum."""
    q = rewards + np.minimum(chances + copies * np.array(phis), 1)
    return verify.equal(q, rewards + _region_maxima(chances, phis))


_cliffs = st.builds(cliff, strategies.scales(0.05, 0.7), st.integers(2, 100))


@verify.always(
    "cmab.ovi.variance",
    given={"case": with_a_policy(strategies.episodic_mdps(max_steps=8) | _cliffs)},
    paper=PAPER,
    notation=MDPS,
    source="Tighter smoothness & concentration; the step to H³ in the first Result",
    reading="The slides do not print this lemma. It is what bounds `sum q F^2` for OVI. This tests it "
    "on our solver's values.",
    rests_on=["cmab.ovi.variance.chain", "cmab.mdp.bellman"],
    note="`H^2/4`, which bounds the variance of a return, is false here: the policy need not be optimal.",
    formula=r"\sum_{s,a,h} q(s,a,h;p,\pi)\,\mathrm{Var}_{p(\cdot|s,a,h)} V^*_{h+1} \le H^2",
    role="step",
    control={"scale": 0.25},
    control_statement="That sum is at most `H^2/4`.",
    budget=verify.Budget(instances=400),
)
def total_variance(case: dict[str, Any], scale: float = 1) -> Any:
    """Under any policy, the occupancy-weighted sum of the variances of `V^*` is at most `H^2`."""
    mdp = case["mdp"]
    p, best = oracle.tables(mdp)[1], oracle.following(mdp.q_values().max(axis=-1))
    variances = oracle.mean(p, (best - oracle.mean(p, best)[..., None]) ** 2)
    return verify.at_most((mdp.occupancy(case["policy"]) * variances).sum(), scale * mdp.steps**2)

"""The main theorem on MDPs: its two concentration conditions, the regret decomposition, and the bound."""

from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.derivation import typeset
from verify.papers.li import PAPER, evi_analysis, ovi_analysis, theorem
from verify.papers.li import mdp_bounds as bounds
from verify.papers.li import mdp_oracle as oracle
from verify.papers.li.mdp_instances import fork, regret_range, regret_runs, runs, scatter, seeds, small_mdps
from verify.papers.li.mdp_oracle import Array, following, mean
from verify.papers.li.notation import MAIN_THEOREM, OVI_ANALYSIS
from verify.papers.li.theorem import SLIDE

TYPO = "We read `F sqrt(1/N + I/N)` as `F/sqrt(N) + I/N`, as the Analysis slide does."


@verify.with_probability(
    "cmab.concentration1",
    given=runs(3, 100, 300, 1000),
    failure=lambda delta: delta,
    paper=PAPER,
    notation=MAIN_THEOREM,
    source=f"{SLIDE}: Concentration 1",
    reading="On OVI, with `F = sqrt(2 L) (sd(U) + sqrt(E[(U - D)^2]))` and `I = 3 (H - h) L`, so that the "
    "radius is OVI's bonus `phi`.",
    note=TYPO,
    formula=r"|(p - \hat p_t)^\top V^*_{h+1}| \le \phi_t(s,a,h) \text{ for all } t, s, a, h",
    role="step",
    rests_on=["cmab.ovi.scores"],
    control={"scale": 0.05},
    control_statement="The same with the radius `phi/20`.",
    budget=verify.Budget(instances=30, samples=200),
    deep=verify.Budget(instances=150, samples=1800, given=runs(4, 300, 1000, 3000)),
)
def concentration1(rng: Any, mdp: hcb.Episodic, rounds: int, delta: float, scale: float = 1) -> Any:
    """With probability `1 - delta`, each pair's error in the mean of `V^*` is always at most `phi`."""
    run = oracle.play("ovi", mdp, rounds, delta, rng)
    seen = oracle.history(run)
    error = mean(mdp.transitions - seen.p, following(mdp.q_values().max(axis=-1)))
    return verify.at_most(abs(error), scale * oracle.bonuses(run, seen))


def _hardest(error: Array, p: Array, price: Array) -> tuple[Array, Array]:
    """error . x and E x^2 at some x in [-1, 1]^S, of which one maximises error . x - price sqrt(E x^2).

    For a given E x^2, the best x is t error / p, clipped to the box. With the k largest coordinates
    clipped, the objective is concave in t, and stationary at t^2 = (their p) / (price^2 - the rest's chi^2).
    Each k gives that t, held to the range in which just those are clipped.
    """
    ratio = np.divide(abs(error), p, out=np.zeros_like(p), where=p > 0)
    order = np.argsort(-ratio, axis=-1)
    ratio, p = np.take_along_axis(ratio, order, -1), np.take_along_axis(p, order, -1)
    clipped, mass, chi = np.cumsum([ratio * p, p, ratio**2 * p], axis=-1)
    rest, edges = chi[:, -1:] - chi, 1 / np.maximum(ratio, 1e-30)
    stationary = np.sqrt(mass / np.maximum(price[:, None] ** 2 - rest, 1e-30))
    t = np.clip(stationary, edges, np.roll(edges, -1, axis=-1).clip(edges))
    return clipped + t * rest, mass + t**2 * rest


_scatters = st.builds(scatter, st.integers(2, 200), st.sampled_from([0, 0.01, 0.1]))


@verify.with_probability(
    "cmab.concentration2",
    given={**runs(3, 100, 300), "mdp": small_mdps(3) | _scatters},
    failure=lambda delta: delta,
    paper=PAPER,
    notation=MAIN_THEOREM,
    source=f"{SLIDE}: Concentration 2",
    reading="On OVI. The weight `U - V^*` depends on the data, so the condition must hold for every `x` "
    "within `H - h` of 0, and the worst `x` is solved for. The mean is under the true `p`, and `L_2 = "
    "log(2 S^2 A H T/delta)`.",
    note=f"{TYPO} The need for the factor `S` shows only at `x` near the error's sign, with many states.",
    formula=r"|(p - \hat p_t)^\top x| \le \sqrt{2 S L_2\, E x^2 / N} + 2 S (H - h) L_2 / (3 N)",
    role="step",
    control={"with_states": False},
    control_statement="The same without the factor `S` in either term.",
    budget=verify.Budget(instances=80, samples=160),
    deep=verify.Budget(instances=150, samples=1800, given={"rounds": st.sampled_from([100, 300, 1000])}),
)
def concentration2(rng: Any, mdp: hcb.Episodic, rounds: int, delta: float, with_states: bool = True) -> Any:
    """With probability `1 - delta`, in all episodes, each pair's error is within the radius for every `x`."""
    run = oracle.play("ovi", mdp, rounds, delta, rng)
    (h, state, action), counts = oracle.visits(run)
    n, p, reach = counts.sum(axis=-1), oracle.tables(mdp)[1][h, state, action], mdp.steps - 1 - h
    size = n if with_states else n * mdp.states  # The radius depends on S and N through S / N.
    constant = bounds.uniform(run.spec, h + 1, size, 0)
    price = bounds.uniform(run.spec, h + 1, size, 1) - constant
    errors, squares = _hardest(counts / n[:, None] - p, p, price)
    return verify.at_most(
        reach[:, None] * errors, (reach * price)[:, None] * squares**0.5 + constant[:, None]
    )


@verify.always(
    "cmab.decomposition",
    given={**runs(3, 10, 300, 1500), "seed": seeds},
    paper=PAPER,
    notation=MAIN_THEOREM,
    source="Analysis",
    reading="On OVI, with `alpha = 1`, `bar(w) = H` and `d = S`. `tilde(p)` is the mixture of `hat(p)` and "
    "the best next state that attains `bar(Q)`. An episode is covered if both concentration conditions "
    "hold in it. A failure's index is (inequality, episode).",
    formula=r"\Delta_t \le r(\pi_t;\tilde\mu) - r(\pi_t;\mu) \le \sum_i q_i |(\tilde\mu_i - \mu_i)^\top w_i| "
    r"\le \dots \le \sum_{N_i > 0} q_i \left(\tfrac{2F + G}{\sqrt{N_i}} + \tfrac{2I + J}{N_i}\right) "
    r"+ \sum_{N_i = 0} q_i \bar w d",
    role="step",
    rests_on=[
        "cmab.decomposition.chain",
        "cmab.mdp.smoothness",
        "cmab.concentration1",
        "cmab.concentration2",
    ],
    control={"with_unseen": False},
    control_statement="The same without the last term, for unseen arms.",
    budget=verify.Budget(instances=150),
    deep=verify.Budget(instances=1000, given=runs(4, 10, 300, 3000, 10_000)),
)
def decomposition(mdp: hcb.Episodic, rounds: int, delta: float, seed: int, with_unseen: bool = True) -> Any:
    """In each covered episode, each of the four inequalities of the regret decomposition holds."""
    run = oracle.play("ovi", mdp, rounds, delta, seed)
    seen, (rewards, p), best = oracle.history(run), oracle.tables(mdp), mdp.q_values().max(axis=-1)
    phi, star, starts = oracle.bonuses(run, seen), following(best), run.feedback[:, 0]
    tilde = oracle.mixture(seen.p, following(run.upper_bounds), phi)
    hoped, true = (oracle.evaluate(rewards, model, run.actions) for model in (tilde, p))
    w, q, new = following(hoped), oracle.occupancy(p, run.actions, starts), seen.n == 0
    steps = np.arange(1, mdp.steps + 1)[:, None, None]
    radius = bounds.uniform(run.spec, steps, np.maximum(seen.n, 1), mean(p, (w - star) ** 2))
    first, second = abs(mean(p - seen.p, star)), abs(mean(p - seen.p, w - star))
    unseen = mdp.steps * mdp.states * with_unseen
    split, concentrated = abs(mean(tilde - seen.p, w)) + first + second, 2 * phi + radius
    terms = abs(mean(tilde - p, w)), np.where(new, unseen, split), np.where(new, unseen, concentrated)
    gaps = [(values - true)[np.arange(rounds), 0, starts] for values in (best, hoped)]
    chain = np.array([*gaps, *((q * term).sum(axis=(1, 2, 3)) for term in terms)])
    covered = (new | (first <= phi + 1e-12) & (second <= radius + 1e-12)).all(axis=(1, 2, 3))
    return verify.at_most(chain[:-1] * covered, chain[1:] * covered)


@verify.always(
    "cmab.ovi.radii",
    given={**runs(5, 300, 3000), "seed": seeds},
    paper=PAPER,
    notation=OVI_ANALYSIS,
    source="Result (for MDPs)",
    reading="A check that the steps of OVI's analysis are about our OVI, with up to 5 states and steps. It "
    "takes the last episode of a run, and the pairs whose empirical moments are within cmab.ovi.moment.",
    formula=rf"\phi \le {typeset(ovi_analysis.BONUS.bound)}, \quad U - D \le \hat p^\top (U' - D') + 2\phi",
    role="step",
    rests_on=["cmab.ovi.bonus", "cmab.ovi.scores"],
    control={"copies": 1},
    control_statement="The same with `phi` in place of `2 phi`.",
    budget=verify.Budget(instances=40),
)
def radii(mdp: hcb.Episodic, rounds: int, delta: float, seed: int, copies: int = 2) -> Any:
    """In OVI's runs the bonus is within its bound in true moments, and widens the gap by `2 phi` at most."""
    run = oracle.play("ovi", mdp, rounds, delta, seed)
    seen, p = oracle.history(run), oracle.tables(mdp)[1]
    n, hat, gaps = seen.n[-1], seen.p[-1], (run.upper_bounds - run.lower_bounds)[-1]
    steps = np.arange(1, mdp.steps + 1)[:, None, None]
    phi = oracle.bonus(
        run.spec, steps, n, hat, following(run.upper_bounds[-1]), following(run.lower_bounds[-1])
    )
    star, width = following(mdp.q_values().max(axis=-1)), np.maximum(n, 1) ** -0.5
    squares = (star - mean(p, star)[..., None]) ** 2, following(gaps) ** 2
    sigma, gamma = (np.sqrt(mean(p, square)) for square in squares)

    def at(bound: sp.Expr, **values: Array) -> Any:
        return bounds.evaluate(bound, bounds.LARGER_LOG, run.spec, w=width, **values)

    within = [mean(hat, square) <= at(ovi_analysis.EMPIRICAL, true=mean(p, square)) for square in squares]
    covered = (n > 0) & within[0] & within[1]
    widened = np.where(n > 0, mean(hat, following(gaps)) + copies * phi, mdp.steps)
    return [
        verify.at_most(phi[covered], at(ovi_analysis.BONUS.bound, sigma=sigma, gamma=gamma)[covered]),
        verify.at_most(gaps, oracle.played(widened, run.actions[-1])),
    ]


on_mdps = partial(
    verify.in_expectation,
    within=regret_range,
    paper=PAPER,
    notation=MAIN_THEOREM,
    source=SLIDE,
    note="The slide omits the terms for unseen arms and for failed concentration. The bound is loose: at "
    "`S = A = H = 2`, random play meets it for thousands of episodes on every instance. So only a gross "
    "fault breaks it, and the claims on the learners' scores catch the others.",
    formula=theorem.FORMULA,
    control={"make": "random"},
    control_statement="The same bound for a learner that plays at random.",
    deep=verify.Budget(instances=24, samples=96, given=regret_runs(3, 1_000_000, 3_000_000)),
)
_SIZES = "`m = S A H`, `d = S`, `bar(w) = r_max = H`, `alpha = 1` and `delta = 1/T`"


@on_mdps(
    "cmab.theorem",
    given=regret_runs(2, 300_000),
    reading=f"On EVI: `F = (H - h) sqrt(2 S L)/2`, `G = 2 F`, `I = J = Z = 0`, {_SIZES}.",
    rests_on=["cmab.theorem.chain", "cmab.evi.constants", "cmab.evi.oracle", "cmab.mdp.smoothness"],
    budget=verify.Budget(instances=12, samples=40),
)
def main_theorem(rng: Any, mdp: hcb.Episodic, rounds: int, make: str = "evi") -> Any:
    """CUCB-MT's mean regret is at most the main theorem's bound, when its oracle is EVI."""
    run = hcb.simulate(make, mdp, rounds, rng)
    return verify.at_most(
        run.regret[-1], bounds.evaluate(evi_analysis.by_the_theorem(), bounds.EVI_LOG, run.spec)
    )


@on_mdps(
    "cmab.theorem.ovi",
    # At a smaller gap or horizon, the bound is above the regret of the worst policy.
    given={"mdp": st.builds(fork, st.sampled_from([1, 0.9]), st.integers(0, 1)), "rounds": st.just(600_000)},
    reading=f"On OVI, where `I` and `J` are not 0: {_SIZES} for each condition. The bound is the lesser of "
    "two instances. One has the constants of cmab.ovi.constants. The other, which is the smaller at these "
    "sizes, takes each moment in the two radii at its largest.",
    rests_on=["cmab.theorem.chain", "cmab.ovi.constants", "cmab.decomposition", "cmab.ovi.radii"],
    budget=verify.Budget(instances=4, samples=24),
)
def on_ovi(rng: Any, mdp: hcb.Episodic, rounds: int, make: str = "ovi") -> Any:
    """CUCB-MT's mean regret is at most the main theorem's bound, when its oracle is OVI."""
    run = hcb.simulate(make, mdp, rounds, rng)
    instances = ovi_analysis.by_the_theorem(), ovi_analysis.by_the_ranges()
    return verify.at_most(
        run.regret[-1], min(bounds.evaluate(b, bounds.LARGER_LOG, run.spec) for b in instances)
    )

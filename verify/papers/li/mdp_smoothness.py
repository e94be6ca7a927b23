"""How an MDP's value depends on its transitions, and how fast transitions are learned."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from hypothesis import strategies as st

import hcb
import verify
from verify import strategies
from verify.papers.derivation import Derivation, sequences
from verify.papers.li import PAPER
from verify.papers.li import mdp_bounds as bounds
from verify.papers.li.mdp_bounds import NEXT, STATES, STEPS, H, S, h, s, u
from verify.papers.li.mdp_instances import with_a_policy
from verify.papers.li.mdp_oracle import following, joint_maximum, mean, played, tables
from verify.papers.li.notation import MDPS
from verify.papers.li.set_bounds import L, N, evaluate

SLIDE = "Triggering smoothness & concentration"


@verify.always(
    "cmab.mdp.planner",
    given={"mdp": strategies.episodic_mdps()},
    paper=PAPER,
    notation=MDPS,
    source="A key observation of MDP",
    reading="A check on the planner that the other claims use. The LP's tolerance is `1e-7`.",
    formula=r"V^*_1(s_1) = \max_\pi \sum_{s,a,h} q(s,a,h;p,\pi)\, r(s,a,h)",
    role="step",
    control={"radius": 0.5},
    control_statement="The same when the program may also move each row of `p` by 0.5 in `L_1`.",
    budget=verify.Budget(instances=80),
)
def planner(mdp: hcb.Episodic, radius: float = 0) -> Any:
    """A policy's value is linear in its occupancies, and `V^*` is the maximum of that linear program."""
    (rewards, p), q = tables(mdp), mdp.occupancy(mdp.q_values().argmax(axis=2))
    best = joint_maximum(rewards, p, np.full(rewards.shape, radius), q[0].sum(axis=1))
    return verify.equal([mdp.optimal_value, (q * rewards).sum()], best, atol=1e-6)


@verify.always(
    "cmab.mdp.bellman",
    given={"case": with_a_policy(strategies.episodic_mdps(max_steps=6))},
    paper=PAPER,
    notation=MDPS,
    source="A key observation of MDP",
    reading="A claim about our solver. These equations are the hypotheses of the smoothness lemma's proof.",
    formula=r"V_h = r_h + p_h V_{h+1}, \quad q_{h+1} = q_h p_h",
    role="step",
    control={"scale": 0.99},
    control_statement="The same with `0.99 p` in place of `p`.",
    budget=verify.Budget(instances=100),
)
def bellman(case: dict[str, Any], scale: float = 1) -> Any:
    """A policy's values solve its Bellman equation, and its occupancies flow along the transitions."""
    mdp, policy = case["mdp"], case["policy"]
    (rewards, rows), values, q = tables(mdp), mdp.evaluate(policy), mdp.occupancy(policy)
    return [
        verify.equal(values, played(rewards + mean(scale * rows, following(values)), policy)),
        verify.equal(played(q, policy)[1:], np.einsum("hsa,hsau->hu", q, rows)[:-1]),
    ]


lemma = partial(verify.symbolic, paper=PAPER, notation=MDPS, source=f"{SLIDE}: Lemma")
_NO_ACTIONS = (
    "A deterministic policy fixes one reward and one row for each step and state, so actions drop out. "
    "`q_1` is the distribution of the start."
)
q, p, p_tilde = sequences("q p ptilde", nonnegative=True)
V, V_tilde, r = sequences("V Vtilde r")
Values = Callable[[sp.Expr, sp.Expr], sp.Expr]  # Of a step and a state.


def visited(term: sp.Expr) -> sp.Expr:
    """The mean of a term's sum along an episode."""
    return sp.Sum(sp.Sum(q[h, s] * term, STATES), STEPS)


def onward(term: sp.Expr, row: sp.IndexedBase = p) -> sp.Expr:
    return sp.Sum(row[h, s, u] * term, NEXT)


def flow(f: Values) -> Derivation:
    """The mean drops of any f along an episode add up to its value at the start."""

    def at_step(step: sp.Expr) -> sp.Expr:
        return sp.Sum(q[step, s] * f(step, s), STATES)

    inflow = sp.Sum(q[h, s] * p[h, s, u], STATES)
    return (
        Derivation(visited(f(h, s) - onward(f(h + 1, u))))
        .equals(sp.Sum(at_step(h) - sp.Sum(inflow * f(h + 1, u), NEXT), STEPS))
        .by(sp.Eq(inflow, q[h + 1, u]), over=(NEXT, STEPS))
        .equals(at_step(1) - at_step(H + 1))
        .given(sp.Eq(f(H + 1, s), 0), over=(STATES,))
        .equals(at_step(1))
    )


@lemma("cmab.mdp.flow", role="step", reading=_NO_ACTIONS)
def flows() -> Any:
    """For any `f` that ends at 0, the mean drops of `f` along an episode sum to its mean at the start."""
    (f,) = sequences("f")
    return flow(lambda step, state: f[step, state]).chain()


def _difference(step: sp.Expr, state: sp.Expr) -> sp.Expr:
    return V_tilde[step, state] - V[step, state]


def _change(values: sp.IndexedBase = V_tilde) -> sp.Expr:
    return sp.Sum((p_tilde[h, s, u] - p[h, s, u]) * values[h + 1, u], NEXT)


_DISTANCE = sp.Sum(abs(p_tilde[h, s, u] - p[h, s, u]), NEXT)


@lemma(
    "cmab.mdp.smoothness.identity",
    reading=f"{_NO_ACTIONS} The hypotheses are the two Bellman equations, and cmab.mdp.flow.",
    formula=r"V_1(\tilde p) - V_1(p) = \sum_{s,h} q(s,h;p)\,(\tilde p - p)^\top V_{h+1}(\tilde p)",
    role="step",
    rests_on=["cmab.mdp.flow"],
    control={"weigh_by_true_values": True},
    control_statement="The same with `V_(h+1)(p)` in place of `V_(h+1)(tilde(p))`.",
)
def identity(weigh_by_true_values: bool = False) -> Any:
    """The lemma without its absolute values is an identity."""
    drops = flow(_difference).conclusion
    return (
        Derivation(visited(_change(V if weigh_by_true_values else V_tilde)))
        .given(sp.Eq(V[h, s], r[h, s] + onward(V[h + 1, u])), over=(STATES, STEPS))
        .given(sp.Eq(V_tilde[h, s], r[h, s] + onward(V_tilde[h + 1, u], p_tilde)), over=(STATES, STEPS))
        .equals(drops.lhs)
        .by(drops)
        .chain()
    )


@lemma(
    "cmab.mdp.smoothness",
    reading=f"{_NO_ACTIONS} The hypothesis is the lemma without its absolute values.",
    formula=r"|V_1(s_1;\tilde p,\pi) - V_1(s_1;p,\pi)| \le \sum_{s,a,h} q(s,a,h;p,\pi)\,"
    r"|(\tilde p - p)^\top V_{h+1}(\cdot;\tilde p,\pi)|",
    rests_on=["cmab.mdp.smoothness.identity"],
    control={"scale": sp.Rational(9, 10)},
    control_statement="The same with 0.9 times the bound.",
)
def smoothness(scale: sp.Expr = sp.S.One) -> Any:
    """A change of transitions moves a policy's value by at most the occupancy-weighted one-step changes."""
    moved = sp.Sum(q[1, s] * _difference(1, s), STATES)
    return (
        Derivation(abs(moved))
        .by(sp.Eq(moved, visited(_change())))
        .at_most(sp.Sum(abs(sp.Sum(q[h, s] * _change(), STATES)), STEPS))
        .at_most(scale * visited(abs(_change())))
        .chain()
    )


@lemma(
    "cmab.mdp.bound1",
    source=f"{SLIDE}: Bound 1",
    reading="Rewards lie in `[0, 1]`, so values lie in `[0, H]`. The left side is the right side of the "
    "smoothness lemma.",
    note="It also holds with `(H - h)/2` in place of `H`, and that is attained.",
    formula=r"\sum q\,|(\tilde p - p)^\top V_{h+1}| \le H \sum_{s,a,h} q(s,a,h;p,\pi)\,\|\tilde p - p\|_1",
    rests_on=["cmab.mdp.smoothness"],
    control={"scale": sp.Rational(1, 20)},
    control_statement="The same with `H/20` in place of `H`.",
)
def bound1(scale: sp.Expr = sp.S.One) -> Any:
    """The lemma's bound is at most `H` times the occupancy-weighted `L_1` distance of the transitions."""
    return (
        Derivation(visited(abs(_change())))
        .given(abs(V_tilde[h + 1, u]) <= H, over=(NEXT, STEPS))
        .since(abs(_change()) <= sp.Sum(abs(_change().function), NEXT))
        .at_most(scale * H * visited(_DISTANCE))
        .chain()
    )


@lemma(
    "cmab.mdp.span",
    source=f"{SLIDE}: Bound 1",
    role="step",
    reading="`x` is the difference of two distributions, so it sums to 0.",
)
def span() -> Any:
    """Weights in `[a, b]` tell two distributions apart by at most `(b - a)/2` times their `L_1` distance."""
    (x, v), (low, high) = sequences("x v"), sp.symbols("a b", real=True)
    return (
        Derivation(abs(sp.Sum(x[u] * v[u], NEXT)))
        .given(sp.Eq(sp.Sum(x[u], NEXT), 0))
        .equals(abs(sp.Sum(x[u] * (v[u] - (low + high) / 2), NEXT)))
        .given(low <= v[u], v[u] <= high, over=(NEXT,))
        .at_most(sp.Sum(abs(x[u] * (v[u] - (low + high) / 2)), NEXT))
        .at_most((high - low) / 2 * sp.Sum(abs(x[u]), NEXT))
        .chain()
    )


@lemma(
    "cmab.mdp.bound1.sharp",
    source=f"{SLIDE}: Bound 1",
    reading="The next value spans `H - h`, so cmab.mdp.span gives the hypothesis. Our EVI bounds use this.",
    formula=r"\sum q\,|(\tilde p - p)^\top V_{h+1}| \le \sum_{s,a,h} \tfrac{H-h}{2}\, q\,\|\tilde p - p\|_1",
    role="variant",
    rests_on=["cmab.mdp.span"],
    control={"scale": sp.Rational(1, 4)},
    control_statement="It holds with `(H - h)/8`.",
)
def bound1_sharp(scale: sp.Expr = sp.S.One) -> Any:
    """Bound 1 holds with `(H - h)/2` in place of `H`."""
    return (
        Derivation(visited(abs(_change())))
        .given(abs(_change()) <= (H - h) / 2 * _DISTANCE, over=(STATES, STEPS))
        .at_most(scale * visited((H - h) / 2 * _DISTANCE))
        .chain()
    )


@verify.with_probability(
    "cmab.l1.coverage",
    given={
        "weights": st.lists(st.integers(1, 9), min_size=2, max_size=4) | st.integers(2, 60).map([1].__mul__),
        "n": st.integers(1, 1000),
        "delta": st.sampled_from([0.4, 0.3]) | strategies.scales(0.01, 0.4),
    },
    failure=lambda delta: delta,
    paper=PAPER,
    notation=MDPS,
    source=f"{SLIDE}: Concentration",
    reading="`N` is fixed, and `delta <= 0.4`. The true `p` is in proportion to the weights.",
    formula=r"\|\hat p - p\|_1 \le \sqrt{2 S \log(1/\delta) / N}",
    control={"states": 1},
    control_statement="The same without the factor `S`.",
    budget=verify.Budget(instances=100, samples=6000),
    deep=verify.Budget(instances=200, samples=40_000, given={"delta": strategies.scales(1e-9, 0.4)}),
)
def l1_coverage(rng: Any, weights: list[int], n: int, delta: float, states: int | None = None) -> Any:
    """With probability `1 - delta`, the empirical distribution of `N` draws is within the `L_1` radius."""
    p = np.divide(weights, sum(weights))
    error = abs(rng.multinomial(n, p) / n - p).sum()
    return verify.at_most(error, evaluate(bounds.L1_RADIUS, S=states or len(p), N=n, L=-np.log(delta)))


@verify.symbolic(
    "cmab.l1.saving",
    paper=PAPER,
    notation=MDPS,
    source=f"{SLIDE}: Concentration",
    reading="The alternative adds up the UCB slide's Hoeffding radius over the `S` coordinates. `L = "
    "log(1/delta)`.",
    note="There is no such saving over per-coordinate Bernstein radii: those add up to order `sqrt(S L/N) "
    "+ S L/N`, because `sum_i sqrt(p_i) <= sqrt(S)`.",
    formula=r"S \sqrt{L/N} \,/\, \sqrt{2 S L / N} = \sqrt{S/2}",
    rests_on=["cmab.l1.coverage"],
    control={"power": 1},
    control_statement="It is smaller by order `S`.",
)
def l1_saving(power: Any = sp.S.Half) -> Any:
    """The `L_1` radius is smaller by order `sqrt(S)` than the sum of per-coordinate Hoeffding radii."""
    saving = S * sp.sqrt(L / N) / bounds.L1_RADIUS
    return [verify.big_o(S**power, saving, S), verify.big_o(saving, S**power, S)]

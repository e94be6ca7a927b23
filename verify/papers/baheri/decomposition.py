"""Theorem 3: what an MDP's value loses to a hierarchy."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.baheri import PAPER
from verify.papers.baheri.instances import SEEDS
from verify.papers.derivation import Derivation, counts, sequences

DISCOUNTS, GRAINS = st.sampled_from([0.5, 0.0, 0.9, 0.2, 0.99]), st.sampled_from([1, 2, 10, 100])


@st.composite
def hierarchies(draw: st.DrawFn, *ways: str) -> dict[str, Any]:
    """An MDP, and the arguments that restrict its actions, build options from them, or merge its states."""
    way, states, actions = draw(st.sampled_from(ways)), draw(st.integers(1, 5)), draw(st.integers(1, 4))
    discount, grain = draw(DISCOUNTS), draw(GRAINS)
    fewer = draw(st.integers(1, states if way == "aggregate" else actions))
    rng = np.random.default_rng(draw(SEEDS))
    chances = rng.dirichlet(np.full(states, 0.5), (states, actions))
    mdp = {
        "rewards": rng.integers(0, grain + 1, (states, actions)) / grain,
        "transitions": rng.multinomial(grain, chances) / grain,
        "discount": discount,
    }
    if way == "aggregate":
        return {
            **mdp,
            "blocks": rng.permutation(states) % fewer,
            "weights": rng.integers(1, min(grain, 5) + 1, states),
        }
    if way == "options":
        return {
            **mdp,
            "policies": rng.integers(0, actions, (fewer, states)),
            "lengths": rng.integers(1, 4, fewer),
        }
    return {**mdp, "kept": np.arange(fewer)}


class Values(NamedTuple):
    mdp: hcb.Discounted
    q: Any  # Q*(s, a)
    high: Any  # Q^H(x(s), g(a)), where g(a) is a modulo the number of high-level actions.

    @property
    def gap(self) -> Any:
        return self.q.max(axis=1) - self.high.max(axis=1)

    @property
    def eps(self) -> float:
        return float(abs(self.q - self.high).max())

    def at_most(self, left: Any, right: Any, eps: float | None = None) -> Any:
        table = {"state": range(len(self.q)), "`Q^*`": self.q, "`Q^H`": self.high, "`V^* - V^H`": self.gap}
        details = {"Values": table, "`epsilon`": self.eps if eps is None else eps}
        # The gap is a difference of values of up to 1 / (1 - gamma), and keeps their rounding.
        return verify.at_most(left, right, atol=1e-9, details=details)


def solve(given: dict[str, Any]) -> Values:
    mdp = hcb.Discounted(given["rewards"], given["transitions"], given["discount"])
    if "blocks" in given:
        high = mdp.aggregate(given["blocks"], given["weights"]).q_values()[given["blocks"]]
    elif "kept" in given:
        high = mdp.restrict(given["kept"]).q_values()
    else:
        high = mdp.options(given["policies"], given["lengths"]).q_values()
    return Values(mdp, mdp.q_values(), high[:, np.arange(mdp.rewards.shape[1]) % high.shape[1]])


NOTATION = {
    r"V^*, Q^*, \gamma": "In Theorem 3, the optimal values of an MDP, and its discount.",
    "V^H, Q^H": "The optimal values of the hierarchy, whose state is `x = x(s)` and whose action is `g(a)`.",
    r"\epsilon = \max_{s, a} |Q^*(s, a) - Q^H(x(s), g(a))|": "The error of the hierarchy. A witness gives "
    "rewards by [state, action], transitions by [state, action, next state], and either the kept actions or "
    "each state's block and its weight there.",
}
READING = (
    "The paper does not define the hierarchy. We take maps `x(s)` and `g(a)` onto its states and actions, "
    "and `epsilon` as the largest `|Q^*(s, a) - Q^H(x(s), g(a))|` over all `s` and `a`. It may keep a subset "
    "of the actions, build options of fixed length, or average rewards and transitions over blocks of states."
)
claim = partial(
    verify.always,
    given={"hierarchy": hierarchies("restrict", "options", "aggregate")},
    budget=verify.Budget(instances=300),
    paper=PAPER,
    notation=NOTATION,
    source="Theorem 3",
    reading=READING,
)
fact = partial(verify.symbolic, paper=PAPER, notation=NOTATION, source="Theorem 3", reading=READING)
RESTRICTED, MERGED = {"hierarchy": hierarchies("restrict")}, {"hierarchy": hierarchies("aggregate")}
_UPPER, _LOWER = r"V^*(s) - V^H(x) \le \frac{\epsilon}{1 - \gamma}", r"0 \le V^*(s) - V^H(x)"
_ANY_TABLES = (
    "It holds for any two tables within `epsilon` of each other, and uses no Bellman equation. So it says "
    "nothing of how large `epsilon` is, nor of our solver, which hcb.thm3.bellman tests."
)

S, A, s, u, a = counts("S A s u a")
STATES, NEXT, ACTIONS = (s, 1, S), (u, 1, S), (a, 1, A)
Q, Q_high = sequences("Q_opt Q^H")  # The second is Q^H(x(s), g(a)).
(P,) = sequences("P", nonnegative=True)
eps, gamma = sp.symbols("epsilon gamma", nonnegative=True)


def gap_at(state: sp.Expr) -> sp.Expr:
    """V*(s) - V^H(x(s)), since g is onto."""
    return verify.max_over(Q[state, a], ACTIONS) - verify.max_over(Q_high[state, a], ACTIONS)


def assume_close() -> None:
    verify.assume(s <= S)
    verify.assume(verify.for_all(abs(Q[u, a] - Q_high[u, a]) <= eps, ACTIONS, NEXT))


@fact(
    "hcb.thm3.upper",
    control={"scale": sp.S.Half},
    control_statement="The same with half the bound.",
    rests_on=["hcb.thm3.sharper", "hcb.thm3.recursion"],
    formula=_UPPER,
    note=f"{_ANY_TABLES} The printed proof reaches `2 epsilon/(1 - gamma)` and then drops the 2.",
)
def upper(scale: sp.Expr = sp.S.One) -> Any:
    """The hierarchy's value is at most `epsilon/(1 - gamma)` below the optimal value."""
    assume_close()
    verify.assume(gamma < 1)
    return verify.chain(gap_at(s), "<=", scale * eps, "<=", scale * eps / (1 - gamma))


@fact(
    "hcb.thm3.recursion",
    control={"factor": sp.S.Half},
    control_statement="The same with `epsilon/2` in place of `2 epsilon`.",
    role="step",
    source="Theorem 3, step 2",
    rests_on=["hcb.thm3.sharper"],
    formula=r"V^*(s) - V^H(x) \le 2\epsilon + \gamma\,\mathbb{E}\left[V^*(s') - V^H(x')\right]",
    note=_ANY_TABLES,
)
def recursion(factor: sp.Expr | int = 2) -> Any:
    """The gap is at most `2 epsilon` plus `gamma` times the mean gap at the next state, however that is
    drawn.
    """
    assume_close()
    verify.assume((gamma < 1) & sp.Eq(sp.Sum(P[u], NEXT), 1))
    return (
        Derivation(gap_at(s))
        .at_most(eps)
        .at_most(factor * eps + gamma * sp.Sum(P[u] * -eps, NEXT))
        .at_most(factor * eps + gamma * sp.Sum(P[u] * gap_at(u), NEXT))
        .chain()
    )


@fact(
    "hcb.thm3.sharper",
    control={"scale": sp.Rational(9, 10)},
    control_statement="The two values differ by `0.9 epsilon` at most.",
    role="variant",
    source="Theorem 3, step 3",
    formula=r"|V^*(s) - V^H(x)| \le \epsilon",
    note=f"{_ANY_TABLES} So the example of step 3, in which the gap is `epsilon/(1 - gamma)`, cannot occur "
    "in this reading.",
)
def sharper(scale: sp.Expr = sp.S.One) -> Any:
    """The two values differ by `epsilon` at most, with no factor `1/(1 - gamma)`."""
    assume_close()
    return verify.at_most(abs(gap_at(s)), scale * eps)


def _backed_up(given: dict[str, Any], value: Any, discount: float) -> Any:
    """The right side of the hierarchy's Bellman equation, by [state, action], from the MDP's tables."""
    rewards, transitions, states = given["rewards"], given["transitions"], np.arange(len(value))
    if "policies" in given:
        columns = []
        for policy, length in zip(given["policies"], given["lengths"], strict=True):
            onward = value
            for _ in range(length):
                onward = (rewards + discount * transitions @ onward)[states, policy]
            columns.append(onward)
        return np.transpose(columns)
    q = rewards + discount * transitions @ value
    if "blocks" in given:
        weights = np.equal.outer(given["blocks"], given["blocks"]) * given["weights"]
        return weights @ q / weights.sum(axis=1, keepdims=True)
    return q[:, given["kept"]]


@claim(
    "hcb.thm3.bellman",
    control={"scale": 0.99},
    control_statement="They solve the equations with the discount `0.99 gamma`.",
    role="step",
    formula=r"Q(s, a) = r(s, a) + \gamma\,\mathbb{E}\left[\max_b Q(s', b)\right]",
    reading=f"A claim about our solver, which the other claims on Theorem 3 use. {READING}",
)
def bellman(hierarchy: dict[str, Any], scale: float = 1) -> Any:
    """`Q^*`, `Q^H` and the value of the hierarchy's policy each solve their Bellman equation."""
    values, discount = solve(hierarchy), scale * hierarchy["discount"]
    rewards, transitions = hierarchy["rewards"], hierarchy["transitions"]
    high = _backed_up(hierarchy, values.high.max(axis=1), discount)
    policy = values.high.argmax(axis=1)
    played = values.mdp.evaluate(policy)
    return [
        verify.equal(values.q, rewards + discount * transitions @ values.q.max(axis=1)),
        verify.equal(values.high[:, : high.shape[1]], high[:, : rewards.shape[1]]),
        verify.equal(played, (rewards + discount * transitions @ played)[np.arange(len(policy)), policy]),
    ]


@claim(
    "hcb.thm3.lower.restriction",
    given={"hierarchy": hierarchies("restrict", "options")},
    control=MERGED,
    control_statement="The same for a hierarchy that merges states.",
    rests_on=["hcb.thm3.bellman"],
    formula=_LOWER,
)
def lower_restriction(hierarchy: dict[str, Any]) -> Any:
    """A hierarchy that restricts actions or builds options has a value of at most the optimal one."""
    values = solve(hierarchy)
    return values.at_most(values.high.max(axis=1), values.q.max(axis=1))


@claim(
    "hcb.thm3.lower.aggregation",
    given=MERGED,
    role="variant",
    rests_on=["hcb.thm3.bellman"],
    formula=_LOWER,
    note="The paper may mean only hierarchies that restrict the policy. A block's value is an average, so "
    "`V^H`, the left side, can be above `V^*` at its worst state.",
)
def lower_aggregation(hierarchy: dict[str, Any]) -> Any:
    """A hierarchy that merges states has a value of at most the optimal one."""
    return lower_restriction(hierarchy)


@claim(
    "hcb.thm3.upper.retained",
    given=RESTRICTED,
    role="variant",
    formula=_UPPER,
    reading="As hcb.thm3.upper, but `epsilon` compares `Q^*` and `Q^H` only at the actions that are kept.",
)
def upper_retained(hierarchy: dict[str, Any]) -> Any:
    """The upper bound holds with `epsilon` taken over the kept actions only."""
    values = solve(hierarchy)
    eps = abs(values.q - values.high)[:, hierarchy["kept"]].max()
    return values.at_most(values.gap, eps / (1 - values.mdp.discount), eps)


V, W, r = sequences("V_opt W r")
WORST = verify.max_over(V[s] - W[s], STATES)


def solved(step: Derivation) -> verify.Comparison:
    """Solve a chain that bounds its start by a slip plus gamma times that start."""
    sides = [
        (side - gamma * step.start) / (1 - gamma) for side in (step.start, *(side for _, side in step.steps))
    ]
    whole = Derivation(step.start, hypotheses=step.hypotheses).given(gamma < 1).equals(sides[0])
    return reduce(Derivation.at_most, sides[1:], whole).chain()


@fact(
    "hcb.thm3.repaired.restriction",
    control={"scale": sp.Rational(9, 10)},
    control_statement="The same with 0.9 times the bound.",
    repairs="hcb.thm3.upper.retained",
    formula=r"V^*(s) - V^H(s) \le \frac{\epsilon_0}{1 - \gamma}",
    reading="The `A` actions are those that are kept, and `W` is `V^H`. The hypotheses are the meaning of "
    "`epsilon_0`, which is `epsilon` here, and the Bellman equation of `W`.",
)
def repaired_restriction(scale: sp.Expr = sp.S.One) -> Any:
    """The gap is at most `epsilon_0/(1 - gamma)`, where `epsilon_0` is the most that the best kept action
    loses in one step.
    """

    def onward(value: sp.Expr) -> sp.Expr:
        return sp.Sum(P[s, a, u] * value, NEXT)

    def backup(value: sp.IndexedBase) -> sp.Expr:
        return verify.max_over(r[s, a] + gamma * onward(value[u]), ACTIONS)

    return solved(
        Derivation(WORST)
        .given(V[s] <= eps + backup(V), sp.Eq(W[s], backup(W)), over=(STATES,))
        .at_most(verify.max_over(scale * eps + backup(V) - backup(W), STATES))
        .since(sp.Le(backup(V), backup(W) + verify.max_over(gamma * onward(V[u] - W[u]), ACTIONS)))
        .given(sp.Eq(onward(1), 1), over=(ACTIONS, STATES))
        .at_most(scale * eps + gamma * WORST)
    )


@fact(
    "hcb.thm3.greedy",
    role="step",
    reading="`b` is an action that is best under `Q^H` in the state `s`.",
)
def greedy() -> Any:
    """The hierarchy's action loses at most `2 epsilon` under `Q^*`."""
    (b,) = counts("b")
    assume_close()
    return (
        Derivation(verify.max_over(Q[s, a], ACTIONS))
        .given(b <= A)
        .at_most(verify.max_over(Q_high[s, a], ACTIONS) + eps)
        .by(sp.Eq(verify.max_over(Q_high[s, a], ACTIONS), Q_high[s, b]))
        .at_most(Q[s, b] + 2 * eps)
        .chain()
    )


@fact(
    "hcb.thm3.repaired.lifted",
    control={"factor": 1},
    control_statement="The same without the factor 2.",
    repairs="hcb.thm3.lower.aggregation",
    rests_on=["hcb.thm3.greedy"],
    formula=r"0 \le V^*(s) - V^{\pi^H}(s) \le \frac{2\epsilon}{1 - \gamma}",
    reading="`r`, `P` and `W` are the rewards, transitions and value of that policy. Its action's `Q^*` is "
    "between `V^* - 2 epsilon` and `V^*`.",
)
def repaired_lifted(factor: int = 2) -> Any:
    """The merged MDP's best policy, played in the true MDP, loses between 0 and `2 epsilon/(1 - gamma)`."""

    def onward(value: sp.Expr) -> sp.Expr:
        return sp.Sum(P[s, u] * value, NEXT)

    def largest(gap: Callable[[sp.Expr], sp.Expr], slip: sp.Expr) -> verify.Comparison:
        worst = verify.max_over(gap(s), STATES)
        step = Derivation(worst).at_most(verify.max_over(slip + gamma * onward(gap(u)), STATES))
        return solved(step.at_most(slip + gamma * worst))

    q = r[s] + gamma * onward(V[u])
    verify.assume(verify.for_all(sp.Eq(onward(1), 1) & sp.Eq(W[s], r[s] + gamma * onward(W[u])), STATES))
    verify.assume(verify.for_all((V[s] - 2 * eps <= q) & (q <= V[s]), STATES))
    return [largest(lambda x: V[x] - W[x], factor * eps), largest(lambda x: W[x] - V[x], sp.S.Zero)]

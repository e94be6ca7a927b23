"""Triggering smoothness, and the regret of triggered CUCB."""

import dataclasses
import functools
import itertools
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.derivation import typeset
from verify.papers.li import PAPER
from verify.papers.li.notation import TRIGGERING
from verify.papers.li.set_analysis import TRIGGER_REGRET
from verify.papers.li.set_bounds import evaluate
from verify.papers.li.set_oracles import Array, activation, farthest, subsets
from verify.strategies import cascades, influence_problems

SLIDE = "Specialties of MDP: Triggering"
SHARES = st.sampled_from([0, 1, 0.5, 0.1, 0.01, 0.9])
EDGE = st.tuples(
    st.sampled_from(sorted(itertools.permutations(range(5), 2), key=max)), st.tuples(SHARES, SHARES)
)
Triggered = hcb.Cascade | hcb.Influence


@st.composite
def hopeful_lists(draw: st.DrawFn) -> tuple[hcb.Cascade, Array, list[int]]:
    """A cascade, upper bounds between its probabilities and 1, and an order of its items."""
    problem = draw(cascades())
    means = problem.probabilities
    upper = means + (1 - means) * np.array([draw(SHARES) for _ in means])
    return problem, np.maximum(upper.round(9), means), draw(st.permutations(range(len(means))))


@st.composite
def hopeful_graphs(draw: st.DrawFn) -> tuple[hcb.Influence, Array, list[int]]:
    """A graph, upper bounds likewise, and seeds. Each edge is drawn whole, so that a witness can shed it."""
    edges = dict(draw(st.lists(EDGE, min_size=1, max_size=7)))
    nodes, ends = np.unique(list(edges), return_inverse=True)
    means, upper = np.sort(np.array(list(edges.values()), float)).T
    seeds = sorted(draw(st.sets(st.integers(0, len(nodes) - 1), min_size=1, max_size=2)))
    return hcb.Influence(ends.reshape(-1, 2), means, len(seeds)), upper, seeds


@verify.always(
    "cmab.trigger.cascade",
    {"case": hopeful_lists()},
    paper=PAPER,
    notation=TRIGGERING,
    source=SLIDE,
    reading="Cascading clicks, `mu <= U <= 1`, and an exact oracle, whose list may come in any order.",
    note="The last inequality is attained when one item's bound alone is above its mean, and it comes last.",
    formula=r"r(S^*; \mu) \le r(S^*; U) \le r(S_t; U) \le r(S_t; \mu) + \sum_i p_i(S_t, \mu) |U_i - \mu_i|",
    role="step",
    control={"scale": 0.9},
    control_statement="The same with 0.9 times the last sum.",
    budget=verify.Budget(instances=600),
)
def cascade(case: tuple[hcb.Cascade, Array, list[int]], scale: float = 1) -> Any:
    """For cascading clicks, each step of the chain from the regret to the triggered widths holds."""
    problem, upper, order = case
    means, hopeful = problem.probabilities, hcb.Cascade(upper, problem.k)
    best, top = (np.argsort(-values)[: problem.k].tolist() for values in (means, upper))
    shown = [item for item in order if item in top]
    read = np.cumprod([1, *(1 - means[shown[:-1]])])
    chain = [problem.optimal_value, hopeful.mean_reward(best), hopeful.mean_reward(shown)]
    widths = scale * read @ (upper - means)[shown]
    return [
        verify.at_most(chain[:-1], chain[1:]),
        verify.at_most(chain[-1] - problem.mean_reward(shown), widths, details={"List": shown, "p": read}),
    ]


def influence_step(case: tuple[hcb.Influence, Array, list[int]], constant: float) -> verify.Comparison:
    problem, upper, seeds = case
    triggered = activation(problem, problem.probabilities, seeds)[problem.edges[:, 0]]
    spreads = [
        dataclasses.replace(problem, probabilities=upper).mean_reward(seeds),
        problem.mean_reward(seeds),
    ]
    table = {"edge": problem.edges.tolist(), "`mu`": problem.probabilities, "`U`": upper, "`p`": triggered}
    details = {"Seeds": seeds, "Spread under `U`, and under `mu`": spreads, "Edges": table}
    widths = triggered @ (upper - problem.probabilities)
    return verify.at_most(spreads[0] - spreads[1], constant * widths, details=details)


@verify.always(
    "cmab.trigger.influence",
    {"case": hopeful_graphs()},
    paper=PAPER,
    notation=TRIGGERING,
    source=SLIDE,
    reading="Independent cascade, with `r` the number of nodes reached. An edge is triggered when its tail "
    "is.",
    note="The slide is schematic and names no constant. The inequality holds if `r` is the fraction reached.",
    formula=r"r(S; U) - r(S; \mu) \le \sum_i p_i(S, \mu) |U_i - \mu_i|",
    role="variant",
)
def influence(case: tuple[hcb.Influence, Array, list[int]]) -> Any:
    """For influence maximisation, the chain's last inequality holds with no constant."""
    return influence_step(case, 1)


@verify.always(
    "cmab.trigger.influence.repaired",
    {"case": hopeful_graphs()},
    paper=PAPER,
    notation=TRIGGERING,
    source=SLIDE,
    reading="`B` is the most nodes that one node reaches with every edge live, itself included.",
    formula=r"r(S; U) - r(S; \mu) \le B \sum_i p_i(S, \mu) (U_i - \mu_i)",
    repairs="cmab.trigger.influence",
    control={"scale": 0.45},
    control_statement="The same with `0.45 B` in place of `B`.",
    budget=verify.Budget(instances=600),
)
def influence_repaired(case: tuple[hcb.Influence, Array, list[int]], scale: float = 1) -> Any:
    """For `mu <= U <= 1` and any seeds, the spread rises by at most `B` times the triggered widths."""
    return influence_step(case, scale * farthest(case[0])[0])


@functools.lru_cache(maxsize=256)
def constants(problem: Triggered) -> dict[str, float]:
    arms = len(problem.probabilities)
    if isinstance(problem, hcb.Cascade):
        return {"m": arms, "B": 1, "K": problem.k, "r_max": 1}
    nodes, edges = farthest(problem)
    return {"m": arms, "B": nodes, "K": edges, "r_max": nodes}


def regret_range(problem: Triggered, rounds: int) -> tuple[float, float]:
    actions = subsets(getattr(problem, "nodes", len(problem.probabilities)), problem.k)
    return 0, rounds * (problem.optimal_value - min(map(problem.mean_reward, actions)))


@verify.in_expectation(
    "cmab.trigger.regret",
    {
        "problem": cascades() | influence_problems(max_nodes=4, max_edges=3, max_k=1),
        "rounds": st.just(25_000),
    },
    within=regret_range,
    paper=PAPER,
    notation=TRIGGERING,
    source=SLIDE,
    reading="The regret bound to which the chain leads, with `delta = 1/T` and our constants. `K` is the "
    "most arms triggered in a round, and `B = 1` for cascades. Influence has one seed here, so greedy is "
    "exact.",
    formula=rf"E[R_T] \le {typeset(TRIGGER_REGRET)}",
    rests_on=[
        "cmab.cucb.widths",
        "cmab.failure",
        "cmab.trigger.cascade",
        "cmab.trigger.influence.repaired",
        "cmab.trigger.rule.cascade",
        "cmab.trigger.rule.influence",
    ],
    control={"make": "random"},
    control_statement="The same bound for a learner that plays at random.",
    budget=verify.Budget(instances=30, samples=240),
    deep=verify.Budget(instances=80, samples=640, given={"rounds": 400_000}),
)
def regret(rng: np.random.Generator, problem: Triggered, rounds: int, make: str = "triggered-cucb") -> Any:
    """With an exact oracle, triggered CUCB's mean regret is at most `B (m + 4 sqrt(m K T log T)) + 2 m
    r_max`.
    """
    bound = evaluate(TRIGGER_REGRET, T=rounds, **constants(problem))
    return verify.at_most(hcb.simulate(make, problem, rounds, rng).regret[-1], bound)

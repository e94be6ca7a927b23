"""Claims that tie the learners in hcb to the formulas. Each side is written apart from the other."""

import math
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

import hcb
import verify
from verify.papers.baheri import NOTATION, PAPER, bounds, oracle
from verify.papers.baheri.instances import DELTAS, GENERIC, RIDGES, SEEDS, scalable_problems, tenths

always = partial(
    verify.always,
    paper=PAPER,
    notation=NOTATION,
    role="step",
    source="Section 2",
    budget=verify.Budget(instances=250),
)
close = partial(verify.equal, atol=1e-9)  # An estimate near 0 is a difference of terms near 1.

# A spec that understates the noise or the norm is what makes rounds with no admissible path.
SETTINGS = st.fixed_dictionaries(
    {
        "ridge": RIDGES,
        "delta": DELTAS,
        "noise": tenths(0, 3) | tenths(0, 15),
        "norm_bound": tenths(0, 2) | tenths(0, 20),
    }
)
GIVEN = {"problem": GENERIC, "settings": SETTINGS, "rounds": st.integers(1, 40), "seed": SEEDS}
TWO_LEVELS = verify.strategies.hierarchical_problems(min_levels=2, max_levels=2)


def play(make: str, problem: Any, settings: dict[str, float], rounds: int, seed: int) -> Any:
    return hcb.simulate(make, problem, rounds, seed, settings=settings, record=True)


@always(
    "hcb.ridge",
    given=GIVEN | {"make": st.sampled_from(["hc-ucb", "hc-ucb-level-by-level", "hc-ucb-safe"])},
    control={"scale": 0.99},
    control_statement="The same with the radius `0.99 beta_t`.",
    formula=r"\hat\theta_t^\top\phi \pm \beta_t \|\phi\|_{V_t^{-1}}",
    reading="Each node of the tree has known features `phi`. The reward and each level's cost have a "
    "regression of their own, over earlier rounds only. The radius takes a union bound over all `H + 1` of "
    "them.",
)
def ridge(problem: Any, settings: Any, rounds: int, seed: int, make: str, scale: float = 1) -> Any:
    """The learner's reward and cost bounds equal those of a batch ridge solve of its history."""
    run, tree = play(make, problem, settings, rounds, seed), oracle.nodes(problem, rounds)
    beta = scale * bounds.evaluate(bounds.BETA, run.spec, np.arange(rounds))[:, None]
    reward, width, cost, cost_width = oracle.predictions(tree, run)
    found = np.array([run.lower_bounds, run.upper_bounds, *run.cost_bounds.swapaxes(0, 1)])
    wanted = [
        reward - beta * width,
        reward + beta * width,
        cost - beta * cost_width,
        cost + beta * cost_width,
    ]
    return close(np.where(tree.levels > 0, found, 0), np.where(tree.levels > 0, wanted, 0))


def rank(run: Any, t: int, path: list[int], side: int = 0) -> tuple[float, float]:
    """Higher is better: first the least excess over the thresholds, then the upper bound."""
    excess = max((run.cost_bounds[t, side].take(path) - run.spec.thresholds).tolist())
    return -max(excess, 0), run.upper_bounds[t, path[-1]] if excess <= 0 else 0


@always(
    "hcb.selection",
    given=GIVEN,
    control={"make": "hc-ucb-level-by-level"},
    control_statement="The same for the level-by-level rule.",
    formula=r"a_t \in \arg\max_a U_t(a) \text{ subject to } L_t^{(h)}(a) \le \tau^{(h)} \text{ for all } h",
    reading="The maximum is over whole paths. `U_t` is the upper bound on the reward, and `L_t` the lower "
    "bound on a cost. With no admissible path, the least worst excess is played.",
)
def selection(problem: Any, settings: Any, rounds: int, seed: int, make: str = "hc-ucb") -> Any:
    """The action is a brute-force best among the admissible paths. Rounds with none count as fallbacks."""
    run, tree = play(make, problem, settings, rounds, seed), oracle.nodes(problem, rounds)
    best = [max(rank(run, t, path) for path in tree.all_paths(t)) for t in range(rounds)]
    fallbacks = sum(excess < 0 for excess, _ in best)
    played = [rank(run, t, path) for t, path in enumerate(tree.paths(run.actions))]
    return [verify.equal(played, best), verify.equal(getattr(run.learner, "fallbacks", fallbacks), fallbacks)]


@always(
    "hcb.selection.safe",
    given=GIVEN,
    control={"make": "hc-ucb"},
    control_statement="The same for HC-UCB, which admits a path by its lower cost bounds.",
    reading="The safe rule is our repair.",
)
def safe(problem: Any, settings: Any, rounds: int, seed: int, make: str = "hc-ucb-safe") -> Any:
    """The safe rule plays the best of the known safe path and those that its upper cost bounds admit."""
    run, tree = play(make, problem, settings, rounds, seed), oracle.nodes(problem, rounds)

    def score(t: int, path: list[int]) -> float:
        allowed = path[-1] == problem.safe or rank(run, t, path, side=1)[0] == 0
        return float(run.upper_bounds[t, path[-1]]) if allowed else -math.inf

    best = [max(score(t, path) for path in tree.all_paths(t)) for t in range(rounds)]
    return verify.equal([score(t, path) for t, path in enumerate(tree.paths(run.actions))], best)


@always(
    "hcb.selection.level-by-level",
    given=GIVEN,
    control={"make": "hc-ucb"},
    control_statement="The same for HC-UCB, which looks ahead to the leaves.",
    reading="The paper's wording, with no look-ahead. A node is scored at its own features.",
)
def level_by_level(
    problem: Any, settings: Any, rounds: int, seed: int, make: str = "hc-ucb-level-by-level"
) -> Any:
    """At each level the rule takes the best admissible child or, with none, the one with the least excess."""
    run, tree = play(make, problem, settings, rounds, seed), oracle.nodes(problem, rounds)
    excess = np.maximum(run.cost_bounds[:, 0] - problem.thresholds[tree.levels - 1], 0)
    ranks = np.stack([-excess, np.where(excess == 0, run.upper_bounds, 0)], axis=2)
    steps = [(t, node) for t, path in enumerate(tree.paths(run.actions)) for node in path]
    rivals = [
        ranks[t, (tree.parents[t] == tree.parents[t, node]) & (tree.levels[t] > 0)] for t, node in steps
    ]
    return verify.equal([ranks[step] for step in steps], [max(options.tolist()) for options in rivals])


@always(
    "hcb.selection.two-level",
    given=GIVEN | {"problem": TWO_LEVELS},
    control={"make": "hc-ucb-level-by-level"},
    control_statement="The same for the level-by-level rule.",
    source="Theorem 1, step 2",
    reading="The form in the proofs: upper bounds choose the parent, and Thompson sampling the child.",
)
def two_level(problem: Any, settings: Any, rounds: int, seed: int, make: str = "hc-ucb-two-level") -> Any:
    """The two-level rule plays an admissible child of the parent with the best admissible child."""
    run, tree = play(make, problem, settings, rounds, seed), oracle.nodes(problem, rounds)
    played, best = [], []
    for t, (parent, leaf) in enumerate(tree.paths(run.actions)):
        ranks = {tuple(path): rank(run, t, path) for path in tree.all_paths(t)}
        beneath = max(value for path, value in ranks.items() if path[0] == parent)
        played.append((ranks[parent, leaf][0], beneath[1]))
        best.append(max(ranks.values()))
    return verify.equal(played, best)


@verify.in_expectation(
    "hcb.selection.thompson",
    given={
        "history": st.lists(st.sampled_from([1, 2]), min_size=1, max_size=5),
        "ridge": verify.strategies.scales(0.1, 3),
        "norm": tenths(1, 6),
        "child": st.sampled_from([1, 2]),
    },
    within=(0, 1),
    control={"scale": 4},
    control_statement="The same with the standard deviation of the draw 4 times as large.",
    budget=verify.Budget(instances=40, samples=300),
    paper=PAPER,
    notation=NOTATION,
    role="step",
    source="Theorem 1, step 2",
    reading="After a fixed history under one parent with two children. Neither child's share may be too "
    "high.",
)
def thompson(rng: Any, history: list[int], ridge: float, norm: float, child: int, scale: float = 1) -> Any:
    """A child is chosen with the probability that a draw from `N(hat(theta), beta^2 V^-1)` gives it."""
    tree = hcb.Tree(np.array([[0, 0], [0.9, 0.3], [0.2, 0.8]]), np.array([-1, 0, 0]))
    spec = hcb.Spec(dim=2, thresholds=[9, 9], ridge=ridge, norm_bound=norm, noise=0, delta=0.1)
    learner, played = hcb.algorithm("hc-ucb-two-level")(spec, rng), tree.features[[*history, 0]]
    for leaf in history:
        learner.update(tree, leaf, [tree.features[leaf, 0], 0, 0])
    lead = np.tile(tree.features[child] - tree.features[3 - child], (len(played), 1, 1))
    gap, width = oracle.predict(played, played[:, 0], ridge, lead)
    spread = scale * bounds.evaluate(bounds.BETA, spec, len(history)) * width[-1, 0]
    share = np.mean([learner.select(tree) == child for _ in range(4)])
    return verify.at_most(share, (1 + math.erf(gap[-1, 0] / spread / math.sqrt(2))) / 2)


@always(
    "hcb.selection.scalable",
    given=GIVEN | {"problem": scalable_problems()},
    control={"scale": 0.9},
    control_statement="The same with `0.9 kappa` in place of `kappa`.",
    formula=r"\rho = \frac{\tau}{\max(\tau, U^{c})}, \quad \max \rho\,(\hat\theta^\top\phi + \kappa\beta w)",
    reading="The scalable rule is our repair. `U^c` is the upper bound on the cost, and `kappa = 1 + "
    "2/tau`. Where every score is negative, it plays scale 0.",
)
def scalable(problem: Any, settings: Any, rounds: int, seed: int, scale: float = 1) -> Any:
    """The scalable rule plays the scaled action with the best score, and regresses on `rho phi`."""
    run, every = play("hc-ucb-scalable", problem, settings, rounds, seed), np.arange(rounds)
    rows, rho = run.actions[:, 0].astype(int), run.actions[:, 1]
    inputs, offered = rho[:, None] * problem.features[rows], np.tile(problem.features, (rounds, 1, 1))
    (reward, width), (cost, _) = (oracle.predict(inputs, y, run.spec.ridge, offered) for y in run.feedback.T)
    bonus = bounds.evaluate(bounds.BETA, run.spec, every)[:, None] * width
    scales = problem.threshold / np.maximum(problem.threshold, cost + bonus)
    scores = scales * (reward + scale * bounds.evaluate(bounds.KAPPA, run.spec, 0) * bonus)
    wanted = np.where(run.upper_bounds.max(axis=1) >= 0, scales[every, rows], 0)
    return [
        close(run.upper_bounds, scores),
        close(scores[every, rows], scores.max(axis=1)),
        close(rho, wanted),
    ]


@always(
    "hcb.linucb",
    given=GIVEN
    | {
        "problem": verify.strategies.linear_problems(),
        "settings": st.fixed_dictionaries({"ridge": RIDGES, "alpha": tenths(0, 30)}),
    },
    control={"scale": 0.99},
    control_statement="The same with `0.99 alpha` in place of `alpha`.",
    formula=r"\hat\theta_t^\top\phi + \alpha \|\phi\|_{V_t^{-1}}",
    source="Theorem 1, step 1",
    reading="LinUCB as libraries ship it: a constant `alpha`, and no constraints.",
)
def linucb(problem: Any, settings: Any, rounds: int, seed: int, scale: float = 1) -> Any:
    """LinUCB's bounds equal a batch ridge solve, and it plays a row whose upper bound is largest."""
    run, every = play("linucb", problem, settings, rounds, seed), np.arange(rounds)
    sets = problem.features.reshape(-1, *problem.features.shape[-2:])
    offered = sets[every % len(sets)]
    estimate, width = oracle.predict(offered[every, run.actions], run.feedback, run.spec.ridge, offered)
    upper, lower = (estimate + sign * scale * run.spec.alpha * width for sign in (1, -1))
    return [
        close([run.upper_bounds, run.lower_bounds], [upper, lower]),
        close(upper[every, run.actions], upper.max(1)),
    ]

"""Theorem 7: the minimax lower bound, its steps, and a family that does force the rate on our learners."""

import itertools
import math
from functools import partial
from typing import Any

import numpy as np
import sympy as sp
from hypothesis import strategies as st
from scipy.special import rel_entr

import hcb
import verify
from verify.papers import baheri
from verify.papers.baheri import PAPER
from verify.papers.baheri.bounds import H, T, d, sigma
from verify.papers.baheri.instances import horizons, tenths
from verify.papers.baheri.potential import FEATURES

NOTATION = {
    **{
        symbols: baheri.NOTATION[symbols] for symbols in ("T, d, H", r"\lambda, \sigma, \delta", "R_T, R_T^+")
    },
    r"\theta_h^{(i)}, P_i": "In Theorem 7, the reward parameter of instance `i` at level `h`, and the law "
    "of the observations in that instance.",
    r"s = c\sqrt{d / T}": "The least distance between two instances' parameters, for a constant `c`.",
}
step = partial(
    verify.always,
    paper=PAPER,
    notation=NOTATION,
    role="step",
    source="Theorem 7, step 2",
    budget=verify.Budget(instances=1000),
)
_WEIGHT = st.floats(0.001, 1)
_FAMILY = {
    "dim": st.integers(1, 6),
    "levels": st.integers(1, 3),
    "share": st.sampled_from([1.0, 0.9, 0.7, 0.5, 0.4]),
}


@verify.symbolic(
    "hcb.thm7",
    paper=PAPER,
    notation=NOTATION,
    source="Theorem 7",
    rests_on=[
        "hcb.thm7.packing",
        "hcb.thm7.pinsker",
        "hcb.thm7.kl",
        "hcb.thm7.kl.second",
        "hcb.thm7.separation",
        "hcb.thm7.constant",
    ],
    formula=r"\mathbb{E}[R_T] \ge \Omega\left(\sqrt{dHT}\right)",
    reading="Each level has a reward parameter of its own, as in the proof.",
    note="With a single `theta`, as in section 2, our upper bound `B_T` grows only with `log H`, and this "
    "bound could not hold.",
)
def theorem_7() -> Any:
    """Every algorithm suffers a mean regret of order `sqrt(d H T)` on some instance."""
    verify.inconclusive("No experiment covers all algorithms.")


@step(
    "hcb.thm7.packing",
    given=_FAMILY,
    control={"stretch": 4},
    control_statement="As many fit at separation `4 s`.",
    source="Theorem 7, step 1",
    formula=r"\|\theta^{(i)} - \theta^{(j)}\| \ge s \text{ for } 2^{dH} \text{ points in the unit ball}",
    reading="It needs `s = c sqrt(d/T) <= 2^-H`. A volume argument then gives it; we count the points of a "
    "cubic lattice with `s = share * 2^-H`.",
)
def packing(dim: int, levels: int, share: float, stretch: float = 1) -> Any:
    """`2^(d H)` parameters fit in the unit ball at separation `s`, once `s <= 2^-H`."""
    reach = int((2**levels / (stretch * share)) ** 2)  # The squared radius, in units of s.
    axis = np.bincount(np.arange(-math.isqrt(reach), math.isqrt(reach) + 1) ** 2)
    by_squared_norm = np.ones(1, int)
    for _ in range(dim):
        by_squared_norm = np.convolve(by_squared_norm, axis)[: reach + 1]
    return verify.at_most(2 ** (dim * levels), by_squared_norm.sum())


@step(
    "hcb.thm7.pinsker",
    given={"weights": st.lists(st.tuples(_WEIGHT, _WEIGHT), min_size=2, max_size=6)},
    rests_on=["hcb.thm7.pinsker.bernoulli"],
    control={"share": 0.4},
    control_statement="The same with 0.4 in place of `1/2`.",
    formula=r"\|P - Q\|_{TV} \le \sqrt{\frac{1}{2} KL(P, Q)}",
    reading="For distributions on a finite set. Both sides are squared.",
)
def pinsker(weights: list[tuple[float, float]], share: float = 0.5) -> Any:
    """Total variation is at most the root of half the KL divergence."""
    p, q = (np.array(weights, float) / np.sum(weights, axis=0, dtype=float)).T
    return verify.at_most((abs(p - q).sum() / 2) ** 2, share * rel_entr(p, q).sum())


@verify.symbolic(
    "hcb.thm7.pinsker.bernoulli",
    paper=PAPER,
    notation=NOTATION,
    role="step",
    source="Theorem 7, step 2",
    formula=r"2(p - q)^2 \le p\log\frac{p}{q} + (1 - p)\log\frac{1 - p}{1 - q}",
    reading="The scalar core, for `p` and `q` between 0 and 1. The general case follows by asking only "
    "whether an outcome is likelier under `P` than under `Q`, which keeps the distance and cannot raise the "
    "divergence.",
)
def bernoulli() -> Any:
    """Pinsker's inequality holds for two Bernoulli distributions."""
    p, q = sp.symbols("p q", positive=True)
    verify.assume((p < 1) & (q < 1))
    return verify.at_most(2 * (p - q) ** 2, p * sp.log(p / q) + (1 - p) * sp.log((1 - p) / (1 - q)))


_QUADRATURE = np.polynomial.hermite_e.hermegauss(3)


@step(
    "hcb.thm7.kl",
    given={
        "contexts": FEATURES,
        "levels": st.integers(1, 3),
        "noise": tenths(1, 20),
        "seed": st.integers(0, 2**32 - 1),
    },
    budget=verify.Budget(instances=1000),
    control={"scale": 0.5},
    control_statement="The same with half the bound.",
    formula=r"KL(P_i, P_j) \le \frac{T}{2\sigma^2}\sum_{h=1}^H \|\theta_h^{(i)} - \theta_h^{(j)}\|^2",
    reading="Each level's reward is seen separately, with independent Gaussian noise. The divergence is "
    "found by quadrature of the log-likelihood ratio.",
)
def kl(contexts: Any, levels: int, noise: float, seed: int, scale: float = 1) -> Any:
    """Two instances' divergence is at most `T/(2 sigma^2)` times their summed squared distances."""
    first, second = np.random.default_rng(seed).uniform(-0.5, 0.5, (2, contexts.shape[1], levels))
    points, weights = _QUADRATURE
    rewards = (contexts @ first)[..., None] + noise * points
    ratio = ((rewards - (contexts @ second)[..., None]) ** 2 - (noise * points) ** 2) / (2 * noise**2)
    bound = len(contexts) / (2 * noise**2) * ((first - second) ** 2).sum()
    return verify.at_most((ratio @ weights).sum() / weights.sum(), scale * bound)


@step(
    "hcb.thm7.kl.second",
    given=_FAMILY,
    formula=r"\sum_{h=1}^H \|\theta_h^{(i)} - \theta_h^{(j)}\|^2 \le H d s^2",
    reading="A least separation `s = share * 2^-H` is used as a greatest. By volume, `2^(d H)` points at "
    "separation `s` span at least `(2^H - 1) s`, and that pair is `s` apart at every other level. So the "
    "left side, `(2^H - 1)^2 s^2 + (H - 1) s^2`, is a lower bound for every family.",
)
def kl_second(dim: int, levels: int, share: float) -> Any:
    """Some such family has summed squared distances of at most `H d s^2` between all pairs."""
    s = share / 2**levels
    span = (2**levels - 1) * s
    details = {
        "`s`": s,
        "Points at each level": 2 ** (dim * levels),
        "Least distance of the farthest pair": span,
    }
    return verify.at_most(span**2 + (levels - 1) * s**2, levels * dim * s**2, details=details)


@verify.symbolic(
    "hcb.thm7.separation",
    paper=PAPER,
    notation=NOTATION,
    role="step",
    source="Theorem 7, step 3",
    formula=r"\frac{1}{2} T s \le T\left(1 - \theta^{(i)} \cdot \theta^{(j)}\right)",
    reading="The proof's `T delta/2`, where its `delta` is our `s`. We read it as the regret in instance `i` "
    "of playing what is best in instance `j`. The parameters are unit vectors at the distance `s`, so their "
    "inner product is `1 - s^2/2`. Every unit vector is an action.",
    note="The construction gives only the separation. A smooth set of actions then loses `s^2/2` a round, "
    "and `s` is small.",
)
def separation() -> Any:
    """Playing for an instance at the distance `s` costs `T s/2` or more."""
    s = sp.Symbol("s", positive=True)
    verify.assume(s <= 2)
    inner_product = 1 - s**2 / 2
    return verify.at_most(T * s / 2, T * (1 - inner_product))


@verify.symbolic(
    "hcb.thm7.constant",
    paper=PAPER,
    notation=NOTATION,
    role="step",
    source="Theorem 7, step 3",
    formula=r"\sqrt{dHT} = O\left(\frac{c}{4}\sqrt{dT}\left(1 - \sqrt{\frac{c^2 H d^2}{2\sigma^2}}\right)"
    r"\right), \quad c = \frac{\sigma}{\sqrt{Hd}}",
    reading="The proof ends by saying that its last bound is `Omega(sqrt(d H T))`. So the left side here "
    "is the order that the theorem states, and the right side is what the proof reaches.",
    note="The proof's bound falls short of the stated order. With this `c` it is `sigma sqrt(T/H) (1 - "
    "sqrt(d/2))/4`, which is 0 at `d = 2` and negative beyond.",
)
def constant() -> Any:
    """With the chosen `c`, the order `sqrt(d H T)` is at most a constant times the proof's last bound."""
    c = sigma / sp.sqrt(H * d)
    reached = c * sp.sqrt(d * T) / 4 * (1 - sp.sqrt(c**2 * H * d**2 / (2 * sigma**2)))
    return verify.big_o(sp.sqrt(d * H * T), reached, T, d, H)


def most_regret(k: int, levels: int, noise: float, rounds: int) -> float:
    """sigma sqrt(dHT) / 2, the regret of missing the good action at every level in every round."""
    return noise * math.sqrt(k * levels * levels * rounds) / 2


@verify.in_expectation(
    "hcb.thm7.repaired",
    given={
        "make": st.sampled_from(["hc-ucb", "hc-ucb-level-by-level", "hc-ucb-two-level"]),
        "k": st.integers(2, 3),
        "levels": st.integers(1, 3),
        "noise": tenths(1, 10),
        "rounds": horizons(10, 500),
    },
    within=lambda k, levels, noise, rounds: (-most_regret(k, levels, noise, rounds), 0),
    control={"share": 0.9},
    control_statement="The mean regret is at least `0.45 sigma sqrt(d H T)`.",
    budget=verify.Budget(instances=40, samples=600),
    paper=PAPER,
    notation=NOTATION,
    source="Theorem 7",
    repairs="hcb.thm7",
    formula=r"\mathbb{E}[R_T] \ge \frac{\sigma}{8}\sqrt{dHT}",
    reading="Each level has `k` one-hot actions, so `d = H k`, and one of them, drawn anew in each run, "
    "adds `(sigma/2) sqrt(k/T)` to the mean. It is tested on our learners only. Both sides are negated.",
)
def repaired(rng: Any, make: str, k: int, levels: int, noise: float, rounds: int, share: float = 0.25) -> Any:
    """On a family with a hidden good action per level, the mean regret is at least `sigma sqrt(d H T)/8`."""
    verify.assume(rounds >= noise**2 * k * levels**2 / 4 and (levels == 2 or make != "hc-ucb-two-level"))
    nodes = [path for depth in range(1, levels + 1) for path in itertools.product(range(k), repeat=depth)]
    features, theta = np.zeros((len(nodes), levels, k)), np.zeros((levels, k))
    for row, path in zip(features, nodes, strict=True):
        row[range(len(path)), path] = 1 / math.sqrt(levels)
    theta[range(levels), rng.integers(k, size=levels)] = noise / 2 * math.sqrt(levels * k / rounds)
    parents = [nodes.index(path[:-1]) if len(path) > 1 else -1 for path in nodes]
    costs = np.zeros((levels, levels * k))
    problem = hcb.Hierarchical(
        parents, features.reshape(len(nodes), -1), theta.ravel(), costs, [1] * levels, noise
    )
    return verify.at_most(
        -hcb.simulate(make, problem, rounds, rng).regret[-1], -share * most_regret(k, levels, noise, rounds)
    )

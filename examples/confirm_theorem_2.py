"""Confirm the counterexample to Baheri's Theorem 2 with NumPy alone.

    python examples/confirm_theorem_2.py [WITNESS]

It plays HC-UCB from its definition on the witness's problem, and counts the runs that violate a constraint.
"""

import json
import sys
from pathlib import Path

import numpy as np

COMMITTED = Path(__file__).parents[1] / "reports/witnesses/hcb.thm2.json"
instance = json.loads(Path(sys.argv[1] if sys.argv[1:] else COMMITTED).read_text())["instance"]
problem, ridge, delta = instance["problem"]["$problem"], instance["ridge"], instance["delta"]
thetas, thresholds = np.array([problem["theta"], *problem["cost_thetas"]]), np.array(problem["thresholds"])
levels, dim = len(thresholds), thetas.shape[1]


def paths(t):
    """Each path's features as the regressions see them: the leaf's, then each level's node's."""
    features, parents = problem["features"], problem["parents"]
    features = features[t % len(features)] if np.ndim(features[0]) == 2 else features
    parents = parents[t % len(parents)] if np.ndim(parents[0]) == 1 else parents
    for leaf in sorted(set(range(len(parents))) - set(parents)):
        path = [leaf]
        while parents[path[0]] >= 0:
            path.insert(0, parents[path[0]])
        yield np.array(features, float)[[leaf, *path]]


def violates(rng):
    gram, moments = np.array([ridge * np.eye(dim)] * (levels + 1)), np.zeros((levels + 1, dim))
    for t in range(instance["rounds"]):
        spread = np.sqrt(2 * np.log((levels + 1) / delta) + dim * np.log(1 + t / (ridge * dim)))
        beta = np.sqrt(ridge) * np.linalg.norm(thetas, axis=1).max() + problem["noise"] * spread
        phi, inverse = np.array(list(paths(t))), np.linalg.inv(gram)
        estimate = np.einsum("pri,rij,rj->pr", phi, inverse, moments)
        bonus = beta * np.sqrt(np.einsum("pri,rij,prj->pr", phi, inverse, phi))
        admissible = ((estimate - bonus)[:, 1:] <= thresholds).all(axis=1)
        played = phi[np.where(admissible, (estimate + bonus)[:, 0], -np.inf).argmax()]
        means = (played * thetas).sum(axis=1)
        if (means[1:] > thresholds + 1e-9).any():
            return True
        gram += played[:, :, None] * played[:, None, :]
        moments += played * rng.normal(means, problem["noise"])[:, None]
    return False


rate = np.mean([violates(np.random.default_rng(seed)) for seed in range(1000)])
print(f"{rate:.0%} of 1,000 runs violate a constraint. Theorem 2 allows {delta:.0%}.")
sys.exit(0 if rate > delta else 1)

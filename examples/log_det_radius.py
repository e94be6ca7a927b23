"""Gate two changes to HC-UCB: a tighter radius, which is safe, and deleting the constraints, which is not.

    python examples/log_det_radius.py

The same from the command line, for the first change:

    hcb check examples/log_det_radius.py:LogDet --as hc-ucb
    hcb audit --learner hc-ucb=examples/log_det_radius.py:LogDet
"""

from pathlib import Path

import numpy as np

import hcb
import verify


class LogDet:
    """HC-UCB, with each regression's log(det V / lambda^d) in place of its upper bound Gamma_t."""

    def __init__(self, spec, rng):
        self.spec, self.thresholds = spec, spec.thresholds
        count = len(spec.thresholds) + 1  # The reward's regression, then each level's.
        self.inverses = np.array([np.eye(spec.dim) / spec.ridge] * count)
        self.moments, self.log_dets = np.zeros((count, spec.dim)), np.zeros(count)

    def intervals(self, tree):
        """(2, regressions, nodes): lower and upper bounds."""
        spec, scaled = self.spec, tree.features @ self.inverses
        spread = np.sqrt(2 * np.log(len(self.moments) / spec.delta) + self.log_dets)
        beta = np.sqrt(spec.ridge) * spec.norm_bound + spec.noise * spread
        estimate = (scaled @ self.moments[:, :, None])[:, :, 0]
        bonus = beta[:, None] * np.sqrt((scaled * tree.features).sum(axis=2))
        return np.stack((estimate - bonus, estimate + bonus))

    def upper_bounds(self, tree):
        return self.intervals(tree)[1, 0]

    def lower_bounds(self, tree):
        return self.intervals(tree)[0, 0]

    def cost_bounds(self, tree):
        levels = [len(path(tree, node)) for node in range(len(tree.parents))]
        return self.intervals(tree)[:, levels, range(len(levels))]

    def select(self, tree):
        lower, upper = self.intervals(tree)

        def rank(leaf):
            costs = np.array([lower[level, node] for level, node in enumerate(path(tree, leaf), 1)])
            return -max(0, max(costs - self.thresholds)), upper[0, leaf]

        return max([node for node in range(len(tree.parents)) if node not in tree.parents], key=rank)

    def update(self, tree, leaf, feedback):
        phi = tree.features[[leaf, *path(tree, leaf)]]
        gain = (self.inverses @ phi[:, :, None])[:, :, 0]
        growth = 1 + (gain * phi).sum(axis=1)
        self.inverses -= gain[:, :, None] * gain[:, None, :] / growth[:, None, None]
        self.moments += phi * feedback[:, None]
        self.log_dets += np.log(growth)


class Unconstrained(LogDet):
    def __init__(self, spec, rng):
        super().__init__(spec, rng)
        self.thresholds = np.full(len(spec.thresholds), np.inf)


def path(tree, node):
    """The nodes from the first level down to this one."""
    nodes = [node]
    while tree.parents[nodes[0]] >= 0:
        nodes.insert(0, tree.parents[nodes[0]])
    return nodes


def gate(make):
    """Conformance, the guarantees, and a comparison with the built-in HC-UCB."""
    problem = hcb.load_problem(Path(__file__).parent / "problems/hierarchical.toml")
    before, after = (verify.run(learner, problem, rounds=500, runs=20) for learner in ("hc-ucb", make))
    return (
        verify.check(make, "hc-ucb"),
        verify.audit(learners={"hc-ucb": make}),
        verify.compare(before, after),
    )


if __name__ == "__main__":
    for make in (LogDet, Unconstrained):
        conformance, guarantees, comparison = gate(make)
        print(f"\n{make.__name__}\n")
        for result in (*conformance, *guarantees):
            print(f"  {result.id}: {result.verdict}")
            if result.verdict == "refuted":
                print(f"    {result.reason}")
        print(f"  against the built-in HC-UCB: {comparison.verdict}")

"""Influence and coverage on two social networks that NetworkX ships. The probabilities are made up.

pip install networkx
python examples/real_graph.py
"""

import networkx as nx
import numpy as np

import hcb


def influence() -> hcb.Influence:
    """Marriages between Florentine families. News crosses each, either way, with probability 0.3."""
    graph = nx.convert_node_labels_to_integers(nx.florentine_families_graph().to_directed())
    return hcb.Influence(edges=list(graph.edges), probabilities=0.3, k=2, nodes=len(graph))


def coverage(exclusive: bool) -> hcb.Coverage:
    """Davis's Southern women. An advertisement at an event can reach the women who attend it."""
    graph = nx.davis_southern_women_graph()
    attends = nx.bipartite.biadjacency_matrix(graph, graph.graph["bottom"], graph.graph["top"]).toarray()
    # With one free sample per event, each attendee is as likely as the next to take it.
    chance = 1 / attends.sum(axis=1).max() if exclusive else 0.5
    return hcb.Coverage(probabilities=chance * attends, k=3, exclusive=exclusive)


def race(title: str, problem: hcb.Influence | hcb.Coverage, rounds: int, *learners: str) -> dict[str, float]:
    note = " (estimated)" if problem.estimated else ""
    print(f"{title}: best mean reward {problem.optimal_value:.2f}{note}, {rounds:,} rounds")
    regrets = {}
    for name in (*learners, "random"):
        regrets[name] = float(hcb.simulate(name, problem, rounds, np.random.default_rng(0)).regret[-1])
        print(f"  {name:<16} regret per round {regrets[name] / rounds:.3f}")
    return regrets


def main() -> list[dict[str, float]]:
    return [
        race("Florentine families, influence", influence(), 3_000, "triggered-cucb"),
        race("Southern women, PMC", coverage(False), 50_000, "per-edge-cucb"),
        race("Southern women, PMC-GD", coverage(True), 200_000, "cucb-mt", "per-edge-cucb"),
    ]


if __name__ == "__main__":
    main()

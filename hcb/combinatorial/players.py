"""For each kind of problem in this folder, the algorithms that play it."""

import numpy as np

from hcb.bandit.random_play import random_set
from hcb.combinatorial.cascade import Cascade, cascade_interface
from hcb.combinatorial.coverage import Coverage, coverage_interface
from hcb.combinatorial.goods import cucb_mt
from hcb.combinatorial.influence import Influence, influence_interface, read_graph
from hcb.combinatorial.per_edge import per_edge_cucb
from hcb.combinatorial.triggered import triggered_cucb
from hcb.online import Factory, Online
from hcb.problem import Problem
from hcb.spec import Spec


def random_list(spec: Spec, rng: np.random.Generator) -> Online:
    return random_set(spec, rng, spec.arms, cascade_interface(spec.arms, spec.k))


def random_seeds(spec: Spec, rng: np.random.Generator) -> Online:
    edges, nodes = read_graph(spec.edges, spec.nodes)
    return random_set(spec, rng, nodes, influence_interface(len(edges), nodes, spec.k))


def random_sources(spec: Spec, rng: np.random.Generator) -> Online:
    interface = coverage_interface(spec.sources, spec.targets, spec.k)
    return random_set(spec, rng, int(spec.sources), interface)


PLAYERS: dict[type[Problem], dict[str, Factory]] = {
    Cascade: {"triggered-cucb": triggered_cucb, "random": random_list},
    Influence: {"triggered-cucb": triggered_cucb, "random": random_seeds},
    Coverage: {"cucb-mt": cucb_mt, "per-edge-cucb": per_edge_cucb, "random": random_sources},
}

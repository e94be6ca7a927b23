"""The built-in algorithms, by name."""

from functools import cache
from importlib import import_module

from hcb.errors import InputError
from hcb.problems.kinds import FAMILIES
from hcb.protocol.online import Factory
from hcb.protocol.problem import Problem

# The families of problem that each algorithm plays. The factory of "a-b" is `a_b` in hcb/algorithms/a_b.py,
# or `a_b_<family>` if each family needs its own.
ALGORITHMS = {
    "ucb": ["bandit"],
    "ucb1": ["bandit"],
    "cucb": ["bandit"],
    "kl-ucb": ["bandit"],
    "ucb-v": ["bandit"],
    "moss": ["bandit"],
    "thompson": ["bandit"],
    "epsilon-greedy": ["bandit"],
    "softmax": ["bandit"],
    "exp3": ["bandit"],
    "linucb": ["linear"],
    "lints": ["linear"],
    "hc-ucb": ["hierarchical"],
    "hc-ucb-level-by-level": ["hierarchical"],
    "hc-ucb-two-level": ["hierarchical"],
    "hc-ucb-safe": ["hierarchical"],
    "hc-ucb-scalable": ["scalable"],
    "triggered-cucb": ["cascade", "influence"],
    "cucb-mt": ["coverage"],
    "per-edge-cucb": ["coverage"],
    "evi": ["episodic"],
    "ovi": ["episodic"],
    "ucbvi": ["episodic"],
    "ucb-q": ["episodic"],
    "q-learning": ["discounted"],
    "sarsa": ["discounted"],
    "expected-sarsa": ["discounted"],
    "random": list(FAMILIES),
}
NAMES = sorted(ALGORITHMS)


def algorithm(name: str, kind: str | None = None) -> Factory:
    """The factory `make(spec, rng, **parameters)` of a built-in algorithm. Its `help()` states the rule.

    `name` is the algorithm's, such as "ucb1". `kind` is the kind of problem to play, which only "random"
    needs. A table counts as "bandit", or as "linear" if it has features.

    >>> import hcb
    >>> learner = hcb.algorithm("ucb1")(hcb.Spec(arms=2), None, c=1)
    >>> learner.update(None, 0, 1.0)
    >>> learner.select(None)  # The arm that it has not seen.
    1
    """
    if name not in NAMES:
        raise InputError(f"no algorithm is called {name!r}; the built-in ones are {', '.join(NAMES)}")
    families = ALGORITHMS[name]
    asked = {None: families, "table": ["bandit", "linear"]}.get(kind, [kind])
    found = {family: _factory(name, family) for family in families if family in asked}
    if not found:
        others = ", ".join(other for other in NAMES if any(family in asked for family in ALGORITHMS[other]))
        hint = f"; for it there are {others}" if others else ""
        raise InputError(f"{name} plays problems of kind {' or '.join(families)}, not {kind}{hint}")
    if len(set(found.values())) > 1:
        raise InputError(f"{name} differs by kind of problem: give one of {', '.join(found)}")
    return found.popitem()[1]


_remembered = cache(algorithm)  # The search costs a good part of a short run.


def resolve(make: Factory | str, problem: Problem) -> Factory:
    """The factory to use on `problem`. A built-in algorithm for another family is refused."""
    if isinstance(make, str):
        return _remembered(make, problem.family)
    name = str(getattr(make, "__module__", "")).removeprefix("hcb.algorithms.").replace("_", "-")
    built_in = any(make is _factory(name, family) for family in ALGORITHMS.get(name, ()))
    return _remembered(name, problem.family) if built_in else make


@cache
def _factory(name: str, family: str) -> Factory:
    stem = name.replace("-", "_")
    members: dict[str, Factory] = vars(import_module(f"hcb.algorithms.{stem}"))
    return members.get(f"{stem}_{family}") or members[stem]

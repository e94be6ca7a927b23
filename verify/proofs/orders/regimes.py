"""Find a regime in which a refuted order holds."""

from collections.abc import Iterator
from itertools import islice, product

import sympy as sp
from sympy.logic.boolalg import Boolean

from verify.proofs.orders import paths
from verify.proofs.orders.arguments import is_proved
from verify.proofs.orders.obstacles import Unsettled
from verify.proofs.orders.posynomial import Monomial, quotient, times, written
from verify.proofs.orders.question import Question

# So many sets of relations are ranked by their length, and so many of the shortest are tried.
MAX_RANKED, MAX_TRIED = 32, 3
MAX_PATHS = 40  # Tried to show that a regime is not empty.


def sufficient_regime(question: Question, hides_logs: bool) -> Boolean | None:
    """Further hypotheses on the variables, which some path meets and under which the claim is proved."""
    for needed in _candidates(question, hides_logs):
        if paths.is_empty(question.within(*needed)) or not is_proved(question.within(*needed)):
            continue
        for relation in list(needed):
            fewer = [other for other in needed if other != relation]
            if fewer and is_proved(question.within(*fewer)):
                needed = fewer
        if any(paths.inside(question.within(*needed), MAX_PATHS)):
            return sp.And(*needed)
    return None


def _candidates(question: Question, hides_logs: bool) -> Iterator[list[Boolean]]:
    """For each term of f that g is not known to bound, a relation under which some term of g does."""
    try:
        scope = question.magnitudes()
        _, sign, lower = scope.of(question.g)
        if sign != 1 or lower is None:
            return
        small, large = scope.of(question.f).upper.across(lower)
    except Unsettled:
        return
    options = []
    for term in sorted(small):
        if scope.dominance.reason(term, large) is None:
            relations = (_at_least_one(quotient(other, term), hides_logs) for other in sorted(large))
            options.append([relation for relation in relations if relation is not None])
    choices = [list(dict.fromkeys(choice)) for choice in islice(product(*options), MAX_RANKED)]
    yield from sorted(choices, key=lambda choice: sum(map(sp.count_ops, choice)))[:MAX_TRIED]


def _at_least_one(ratio: Monomial, hides_logs: bool) -> Boolean | None:
    """ratio >= 1, solved for the variable of which it has the highest power. None if it has none."""
    if any(factor.is_opaque for factor, _ in ratio):
        return None
    if hides_logs:
        ratio = tuple((factor, power) for factor, power in ratio if factor.level == 0)
    rising = {factor: power for factor, power in ratio if factor.level == 0 and power > 0}
    if not rising:
        return None
    x = max(rising, key=rising.__getitem__)
    return x.expression >= written(times(x.monomial, ratio, -1 / rising[x]))

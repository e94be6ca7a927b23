"""The order of two sums."""

from verify.proofs.kernel import facts
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import normal
from verify.proofs.kernel.terms import Term, abstracted, at, over, replaced, times
from verify.proofs.tactics.proof import Proof, Script
from verify.proofs.tactics.rewriting import via
from verify.proofs.tactics.search import Search, closed_parts

MAX_SWAPS = 3


def swapping(goal: Goal, search: Search) -> Proof | None:
    """Swap one sum of sums, and prove what comes of it."""
    nested = [u for u in closed_parts(normal(goal.claim)) if u.head == "sum" and _inner_sum(u)]
    for total in nested[::-1][:MAX_SWAPS]:
        script = Script(goal)
        if equation := swapped(total, script, search):
            claim = normal(replaced(normal(goal.claim), {total: equation.parts[1]}))
            if proof := via(script.goal, claim, search, goal.given):
                return script.then(proof)
    return None


def swapped(total: Term, script: Script, search: Search) -> Term | None:
    """The equation that swaps a sum in normal form with one that is a factor of its term."""
    if (place := _inner_sum(total)) is None:
        return None
    index = search.index(total, script.goal)
    others = [at(total.with_parts(*total.parts[:2], factor), index) for factor in _factors(total)]
    inner = others.pop(place - 1)
    first, last, _ = inner.parts
    row = over("sum", first, last, lambda j: times(*others, at(inner, j)))
    return script.cite(facts.swapped_sums, total.with_parts(*total.parts[:2], abstracted(index, row)))


def _factors(total: Term) -> tuple[Term, ...]:
    return total.parts[-1].parts if total.parts[-1].head == "*" else total.parts[-1:]


def _inner_sum(total: Term) -> int | None:
    """The place, from 1, of a factor that is a sum whose range does not depend on the outer index."""
    fixed = (u.head == "sum" and not (u.parts[0].loose or u.parts[1].loose) for u in _factors(total))
    return next((place for place, is_fixed in enumerate(fixed, 1) if is_fixed), None)

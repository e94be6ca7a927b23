"""A claim that is too large to multiply out may hold with a variable for each sum that has a power."""

import math
from functools import lru_cache

from verify.proofs.kernel import rules
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import MAX_POWER
from verify.proofs.kernel.terms import Term, both, implies, le, lt, real, replaced
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.proof import Proof, Script, by
from verify.proofs.tactics.search import Search, closed_parts

MANY_TERMS, TOO_MANY_TERMS = 500, 10_000  # Past the first this method goes first, and past the second alone.


def size(goal: Goal) -> int:
    return max(map(_terms, closed_parts(goal.claim, *goal.given)))


def generalising(goal: Goal, search: Search) -> Proof | None:
    """Each variable keeps the sign of the sum that it stands for."""
    powers = [u for u in closed_parts(goal.claim, *goal.given) if u.head == "^" and u.parts[0].head == "+"]
    variables = {base: real(f"base#{k}") for k, base in enumerate(dict.fromkeys(u.parts[0] for u in powers))}
    script = Script(Goal(goal.claim, tuple(h for h in goal.given if size(Goal(h)) <= MANY_TERMS)))
    for base in variables:
        if _terms(base) <= MANY_TERMS and not script.have(lt(0, base), search.follows):
            script.have(le(0, base), search.follows)
    given = script.goal.assuming(*goal.given).given
    general = Goal(replaced(goal.claim, variables), tuple(replaced(h, variables) for h in given))
    if size(general) > MANY_TERMS:
        return None
    theorem = implies(both(*general.given), general.claim)
    if (proof := search.prove(Goal(theorem))) is None:
        return None
    script.goal = script.goal.assuming(*given)
    script.conclude(script.lemma(theorem, proof, [(x, base) for base, x in variables.items()]), linear)
    return script.then(by(rules.assumption, goal.claim))


@lru_cache(maxsize=50_000)
def _terms(u: Term) -> int:
    """About how many it has once it is multiplied out, but at most a few more than is allowed."""
    counts = [_terms(part) for part in u.parts]
    exponent = u.parts[1].value if u.head == "^" else None
    if u.head in ("+", "<=", "<", "==", "!="):
        count = sum(counts)
    elif u.head == "*":
        count = math.prod(counts)
    elif exponent is not None and exponent.denominator == 1 and 0 < exponent <= MAX_POWER:
        count = math.comb(counts[0] + int(exponent) - 1, int(exponent))
    else:
        count = 1
    return min(count, TOO_MANY_TERMS + 1)

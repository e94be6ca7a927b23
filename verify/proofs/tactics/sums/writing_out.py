"""Ranges that are short, or may be empty."""

from verify.proofs.kernel import facts
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import polynomial
from verify.proofs.kernel.terms import Term, at, call, eq, le, lt
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.proof import Proof, Script
from verify.proofs.tactics.rewriting import restating, whether
from verify.proofs.tactics.search import Search, closed_parts

LONGEST_EXTREMUM = 6


def written_out(u: Term, script: Script, search: Search) -> Term | None:
    if u.head not in ("sum", "product", "max_over", "min_over"):
        return None
    first, last, _ = u.parts
    length = polynomial(last - first + 1).value
    if u.head in ("sum", "product"):
        if length is not None and length <= facts.MAX_WRITTEN_OUT:
            return script.use(linear, facts.written_out, u)
        return (
            script.use(linear, facts.empty_range, u) if linear(script.goal.instead(lt(last, first))) else None
        )
    if length is None or not 0 < length <= LONGEST_EXTREMUM:
        return None
    terms = [at(u, first + step) for step in range(int(length))]
    equation = eq(u, terms[0] if length == 1 else call(u.head.removesuffix("_over"), *terms))
    return equation if script.have(equation, search.follows) else None


def writing_out(goal: Goal, search: Search) -> Proof | None:
    return restating(goal, written_out, search, hypotheses_too=True)


def empty_or_not(goal: Goal, search: Search) -> Proof | None:
    """Two cases for a range that may end well before it starts."""
    for total in (u for u in closed_parts(goal.claim) if u.head in ("sum", "product")):
        first, last, _ = total.parts
        if not (search.holds(le(first - 1, last), goal) or linear(goal.instead(lt(last, first)))):
            return whether(goal, le(first, last), search, search.prove, search.prove)
    return None

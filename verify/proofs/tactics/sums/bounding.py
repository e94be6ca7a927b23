"""Put bounds in place of what stands inside the claim's sums."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import permutations

from verify.proofs.kernel import facts
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.terms import (
    SYMBOLS,
    ZERO,
    Term,
    at,
    call,
    conjuncts,
    function_of,
    replaced,
    rewritten,
    subterms,
    times,
)
from verify.proofs.tactics.proof import Proof, Script
from verify.proofs.tactics.relevance import about_terms, has_totals
from verify.proofs.tactics.rewriting import via
from verify.proofs.tactics.search import Search, closed_parts

Change = Callable[[Term, int], Term | None]


def bounding(goal: Goal, search: Search) -> Proof | None:
    """For the terms of a sequence, the bound that a hypothesis gives. For |a sum|, the sum of |terms|."""
    signed = {u.label for u in subterms(*(h for h in goal.given if h.head == "every"))}
    changes: list[Change] = [partial(_by_its_bound, *pair) for pair in _bounds(goal)]
    changes.append(partial(_by_the_triangle_inequality, signed))
    for change in changes:
        sums = {u: rewritten(u, change) for u in closed_parts(goal.claim) if u.head == "sum"}
        script, claim = Script(goal), replaced(goal.claim, sums)
        if claim is goal.claim or search.looks_false(goal.instead(claim)):
            continue
        compared = (_compare(old, new, script, search) for old, new in sums.items() if old is not new)
        if all(compared) and (proof := via(script.goal, claim, search, goal.given)):
            return script.then(proof)
    return None


def _by_its_bound(sequence: Term, bound: Term, u: Term, _: int) -> Term | None:
    is_a_term = u.head in SYMBOLS and (u.label, len(u.parts)) == (sequence.label, 1)
    return at(bound, u.parts[0]) if is_a_term and u.loose else None


def _by_the_triangle_inequality(signed: Collection[object], u: Term, _: int) -> Term | None:
    """A factor whose sign is known stays outside the bars."""
    if u.head != "abs" or u.parts[0].head != "sum":
        return None
    first, last, body = u.parts[0].parts
    factors = body.parts if body.head == "*" else (body,)
    sizes = (
        factor if factor.head in SYMBOLS and factor.label in signed else call("abs", factor)
        for factor in factors
    )
    return Term("sum", (first, last, times(*sizes)))


def _bounds(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """Each a[i] that a hypothesis compares with something else, and that as a function of i."""
    for hypothesis in (h for h in goal.given if h.head == "all"):
        for relation in (r for r in conjuncts(hypothesis.parts[-1]) if r.head in ("<=", "<", "==")):
            for entry, other in permutations(relation.parts):
                is_plain = entry.head in SYMBOLS and [index.head for index in entry.parts] == ["bound"]
                if is_plain and other is not ZERO and all(u.label != entry.label for u in subterms(other)):
                    yield entry, Term("lambda", (other,))


def _compare(old: Term, new: Term, script: Script, search: Search) -> bool:
    def at_each_index(each: Goal) -> Proof | None:
        return search.follows(about_terms(each)) or (
            search.prove(each) if has_totals(old.parts[-1]) else None
        )

    index = search.index(old, script.goal)
    gaps = (function_of(index, way * (at(new, index) - at(old, index))) for way in (1, -1))
    return any(script.use(at_each_index, facts.term_by_term, gap, *old.parts[:2]) for gap in gaps)

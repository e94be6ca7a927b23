"""Reduce a claim about sums to one about their terms at a single index."""

import contextlib
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from verify.proofs.kernel import facts
from verify.proofs.kernel.derivatives import derivative
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import Polynomial, margin, normal
from verify.proofs.kernel.terms import (
    ONE,
    SYMBOLS,
    ZERO,
    Refused,
    Term,
    abstracted,
    add,
    at,
    function_of,
    occurs,
    replaced,
    subterms,
    times,
    within,
)
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.factoring import cancelled
from verify.proofs.tactics.proof import Proof, Script
from verify.proofs.tactics.rewriting import for_each, via
from verify.proofs.tactics.search import Search, closed_parts

Range = tuple[Term, ...]
MAX_TRIES = 10  # Of the ways to share out the rest of the margin that no sample rules out.


class Weight(NamedTuple):
    """Terms whose sum is known, so that a number can be shared out in proportion to them."""

    term: Term
    total: Term


def term_by_term(goal: Goal, search: Search) -> Proof | None:
    """Sums over one range become one sum, whose terms share out the rest of the margin."""
    if goal.claim.head not in ("<=", "<", "=="):
        return None
    gap = margin(goal.claim)
    sums = [u for u in closed_parts(gap.as_term()) if u.head == "sum"]
    for ends in dict.fromkeys(u.parts[:2] for u in sums[::-1]):
        index = search.index(Term("sum", (*ends, ONE)), goal)
        inside = goal.assuming(within(index, *ends))
        head = "==" if goal.claim.head == "==" else "<="
        summands = dict.fromkeys(map(normal, _summands(gap, ends, index, goal)))
        candidates = (u for u in summands if occurs(index, u) or not u.parts)
        likely = (u for u in candidates if not search.looks_false(inside.instead(Term(head, (ZERO, u)))))
        for summand, _ in zip(likely, range(MAX_TRIES), strict=False):
            if proof := _through(summand, head, ends, index, goal, search):
                return proof
    return None


def _through(summand: Term, head: str, ends: Range, index: Term, goal: Goal, search: Search) -> Proof | None:
    total = Term("sum", (*ends, abstracted(index, summand)))
    script, bound = Script(goal), Term(head, (ZERO, total))
    rest = search.follows(goal.assuming(bound))
    remainder = goal.claim.with_parts(ZERO, cancelled(goal.claim.parts[1] - goal.claim.parts[0] - total))
    if rest is None and (_has_sums(remainder, ends) or search.looks_false(goal.instead(remainder))):
        return None

    def pointwise(at_index: Goal) -> Proof | None:
        short = at_index.claim.with_parts(*(cancelled(side) for side in at_index.claim.parts))
        at_index = Goal(at_index.claim, goal.assuming(within(index, *ends)).given)
        return via(at_index, short, search) if short.size < at_index.claim.size else search.prove(at_index)

    if head == "==":
        shown = script.use(for_each(index, pointwise), facts.equal_terms, total, function_of(index, ZERO))
    else:
        shown = script.use(for_each(index, pointwise), facts.term_by_term, function_of(index, summand), *ends)
    if shown is None or not script.have(bound, lambda other: linear(other, [shown])):
        return None
    rest = rest or via(goal.assuming(bound), remainder, search, goal.given)
    return rest and script.then(rest)


def _has_sums(u: Term, ends: Range) -> bool:
    return any(part.head == "sum" and part.parts[:2] == ends for part in closed_parts(normal(u)))


def _summands(gap: Polynomial, ends: Range, index: Term, goal: Goal) -> Iterator[Term]:
    """Terms whose sum is the margin, or the part of it that has sums."""
    weights = _weights(ends, index, goal)
    shares = [weight.term / weight.total for weight in weights]
    exchanges = [ZERO, *(one - other for one, other in permutations(shares, 2))]
    splits = [linear_part(gap, ends, index)]
    with contextlib.suppress(Refused):  # It has a kink.
        splits.append(_tangent(gap, ends, index))
    for exchange in exchanges:
        for summand, rest in splits:
            if exchange is ZERO or rest is ZERO:
                yield summand + exchange
            for share in shares if rest is not ZERO else ():
                yield summand + rest * share + exchange


def linear_part(gap: Polynomial, ends: Range, index: Term) -> tuple[Term, Term]:
    """A term, and what the margin has beyond its sum. In a product of sums, the largest is opened."""
    summands, rest = [], []
    for monomial, c in gap.in_order():
        sums = [atom for atom in monomial if atom.head == "sum" and atom.parts[:2] == ends]
        if sums:
            others, opened = list(monomial), max(sums, key=lambda atom: atom.size)
            others.remove(opened)
            summands.append(times(c, *others, at(opened, index)))
        else:
            rest.append(times(c, *monomial))
    return add(*summands), add(*rest)


def _tangent(gap: Polynomial, ends: Range, index: Term) -> tuple[Term, Term]:
    """The same with the margin replaced by its tangent at the sums' own values, as in Jensen's inequality."""
    whole = gap.as_term()
    sums = [u for u in closed_parts(whole) if u.head == "sum" and u.parts[:2] == ends]
    outermost = [u for u in sums if not any(other is not u and occurs(u, other) for other in sums)]
    slopes = {total: derivative(whole, total) for total in outermost}
    rest = cancelled(whole - add(*(slope * total for total, slope in slopes.items())))
    return add(*(slope * at(total, index) for total, slope in slopes.items())), rest


def _weights(ends: Range, index: Term, goal: Goal) -> list[Weight]:
    """From the hypotheses that give or bound a sum, also at the indices that the claim has. Then 1."""
    weights = []
    for relation in _with_instances(goal):
        sums = [u for u in margin(relation).atoms() if u.head == "sum" and u.parts[:2] == ends]
        if (
            len(sums) == 1
            and len(parts := margin(relation).by_power_of(sums[0])) == 2
            and parts[0]
            and parts[1].value
        ):
            weights.append(Weight(at(sums[0], index), parts[0].scaled(-1 / parts[1].value).as_term()))
    return [*dict.fromkeys(weights), Weight(ONE, ends[1] - ends[0] + 1)][:4]


def _with_instances(goal: Goal) -> Iterator[Term]:
    """The relations among the hypotheses, and those such as "this row sums to 1" that bear on the claim."""
    yield from (h for h in goal.given if h.head in ("<=", "=="))
    entries = [u for u in subterms(goal.claim) if u.head in SYMBOLS and len(u.parts) > 1]
    for hypothesis in (h for h in goal.given if h.head == "all"):
        for entry in entries:
            yield from _matched(hypothesis, entry)


def _matched(hypothesis: Term, entry: Term) -> Iterator[Term]:
    closed = [index for index in entry.parts if not index.loose]
    for order in permutations(closed):
        formula = hypothesis
        for index in order:
            formula = at(formula, index) if formula.head == "all" else formula
        if formula.head in ("<=", "==") and entry in subterms(normal(formula)):
            yield formula


def tightening(goal: Goal, search: Search) -> Proof | None:
    """Where a hypothesis bounds a sum by a symbol, prove the claim with the sum in its place."""
    for hypothesis in goal.given:
        if hypothesis.head in ("<=", "=="):
            for total, symbol in permutations(hypothesis.parts):
                has_sum = any(u.head == "sum" for u in subterms(total))
                if (
                    has_sum
                    and symbol.head in SYMBOLS
                    and occurs(symbol, goal.claim)
                    and not occurs(symbol, total)
                ):
                    claim = replaced(goal.claim, {symbol: total})
                    given = [h for h in goal.given if not occurs(symbol, h)]
                    if proof := via(goal, claim, search, given):
                        return proof
    return None


def factor_by_factor(goal: Goal, search: Search) -> Proof | None:
    """Between two products over one range."""
    left, right = goal.claim.parts if goal.claim.head == "<=" else (ZERO, ZERO)
    if not (left.head == right.head == "product" and left.parts[:2] == right.parts[:2]):
        return None
    script, functions = Script(goal), [Term("lambda", side.parts[-1:]) for side in (left, right)]
    return (
        script.finish(linear)
        if script.use(search.prove, facts.factor_by_factor, *functions, *left.parts[:2])
        else None
    )

"""The usual link of a displayed proof: two sides that differ in one place, by a step that is already known.

These methods go straight to that place, and leave what surrounds it unexplained.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from operator import and_
from typing import NamedTuple

from verify.proofs.kernel import facts, rules
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import Polynomial, margin, normal, polynomial
from verify.proofs.kernel.terms import (
    ONE,
    ZERO,
    Term,
    abstracted,
    at,
    conjuncts,
    eq,
    function_of,
    le,
    negation,
    term,
    times,
    within,
)
from verify.proofs.tactics.arithmetic.algebra import Algebra
from verify.proofs.tactics.arithmetic.linear import leaf, linear
from verify.proofs.tactics.arithmetic.weights import weights
from verify.proofs.tactics.factoring import quotient
from verify.proofs.tactics.proof import Proof, Script, Tactic, apply, by
from verify.proofs.tactics.relevance import has_sequences, has_totals, is_new_variable
from verify.proofs.tactics.rewriting import for_each
from verify.proofs.tactics.search import Search
from verify.proofs.tactics.sums.swapping import swapped
from verify.proofs.tactics.sums.term_by_term import Range, linear_part

MAX_MULTIPLES, MAX_SWAPS, COST_OF_A_MULTIPLE = 80, 12, 150


class Multiple(NamedTuple):
    """The margin of a hypothesis, times a factor. That of an inequality must not be negative."""

    factor: Term
    hypothesis: Term


def outside_in(goal: Goal, search: Search) -> Proof | None:
    if goal.claim.head not in ("<=", "==") or not has_sequences(goal.claim):
        return None
    script = Script(goal)
    rearranged = [*_swaps(script, search), *_telescopes(script, search)]
    if proof := _by_multiples(script.goal, search):
        return script.then(proof)
    if rearranged and (proof := search.follows(_scalar(script.goal))):
        return script.then(proof)
    for method in _WAYS_IN:
        with search.budget.at_most(search.budget.left // (1 if search.is_skimming else 2)):
            if proof := method(goal, search):
                return proof
    return None


def _on_its_own(goal: Goal, search: Search) -> Proof | None:
    """A link such as Cauchy-Schwarz needs none of the hypotheses that the chain's other links do."""
    bare = Goal(goal.claim, tuple(filter(_is_light, goal.given)))
    return search.prove(bare) if bare != goal and not search.is_skimming else None


def _is_light(hypothesis: Term) -> bool:
    return hypothesis.head != "all" and not has_totals(hypothesis)


def _without_a_factor(goal: Goal, search: Search) -> Proof | None:
    """Every term of the margin has it, and its sign is known."""
    gap = margin(goal.claim)
    common = reduce(and_, map(Counter, gap.coefficients)) if gap else Counter[Term]()
    if not common or len(gap.coefficients) == 1:
        return None
    script, factor = Script(goal), times(*common.elements())
    if goal.claim.head == "<=" and not script.have(le(0, factor), _sign(search)):
        factor = -factor
        if not script.have(le(0, factor), _sign(search)):
            return None
    rest = quotient(gap, polynomial(factor))
    if rest is None:
        return None
    reduced = goal.claim.with_parts(ZERO, rest.as_term())
    if not script.have(reduced, lambda _: search.prove(goal.instead(reduced))):
        return None
    among = [Multiple(factor, reduced), Multiple(-factor, reduced)]
    return script.finish(lambda whole: _by_multiples(whole, search, among))


def _sums(goal: Goal) -> list[Term]:
    return [atom for atom in margin(goal.claim).atoms() if atom.head == "sum"]


def _scalar(goal: Goal) -> Goal:
    return Goal(goal.claim, tuple(h for h in goal.given if h.head != "all"))


def _swaps(script: Script, search: Search) -> Iterator[Term]:
    """The equation for each sum of sums that the claim also has in the other order."""
    sums = _sums(script.goal)
    for total in sums[:MAX_SWAPS]:
        equation = swapped(total, script.copy(), search)
        if equation and set(polynomial(equation.parts[1]).atoms()) & set(sums) - {total}:
            yield from filter(None, [swapped(total, script, search)])


def _telescopes(script: Script, search: Search) -> Iterator[Term]:
    """The equation for each sum that the claim also has with its index one further on."""
    sums = _sums(script.goal)
    for total in sums:
        index = search.index(total, script.goal)
        following = normal(total.with_parts(*total.parts[:2], abstracted(index, at(total, index + 1))))
        if following in sums and following is not total:
            f = function_of(index, at(total, index))
            yield from filter(None, [script.use(linear, facts.telescoping, f, *total.parts[:2])])


def _by_multiples(goal: Goal, search: Search, among: Sequence[Multiple] = ()) -> Proof | None:
    """The margin is a sum of multiples of the hypotheses' margins."""
    if goal.claim.head == "==":
        script, one_way = Script(goal), partial(_by_multiples, search=search, among=among)
        halves = le(*goal.claim.parts), le(*goal.claim.parts[::-1])
        return script.finish(linear) if all(script.have(half, one_way) for half in halves) else None
    gap, script = margin(goal.claim), Script(goal)
    offered = list(dict.fromkeys(among or _multiples(gap, goal)))[:MAX_MULTIPLES]
    search.budget.spend(COST_OF_A_MULTIPLE * len(offered))
    while used := _combination(gap, offered):
        signed = [multiple for multiple in used if multiple.hypothesis.head != "=="]
        doubtful = next((m for m in signed if not script.have(le(0, m.factor), _sign(search))), None)
        if doubtful is None:
            summands = [
                (weight, le(0, m.factor), m.hypothesis) if m in signed else (weight * m.factor, m.hypothesis)
                for m, weight in used.items()
            ]
            refuted = leaf([(ONE, negation(goal.claim)), *summands], Algebra())
            return script.then(by(rules.deny, then=[refuted]))
        offered.remove(doubtful)
    return None


def _sign(search: Search) -> Tactic:
    def tactic(goal: Goal) -> Proof | None:
        plain = Goal(goal.claim, tuple(filter(_is_light, goal.given)))
        return linear(goal) or search.follows(plain)

    return tactic


def _multiples(gap: Polynomial, goal: Goal) -> Iterator[Multiple]:
    """Those that turn a monomial of a hypothesis into one of the margin."""
    for hypothesis in (h for h in goal.given if h.head in ("<=", "==")):
        for own, c in margin(hypothesis).in_order():
            for wanted, d in gap.in_order() if any(has_sequences(u) or has_totals(u) for u in own) else ():
                if not Counter(own) - Counter(wanted) and (c * d > 0 or hypothesis.head == "=="):
                    rest = times(*(Counter(wanted) - Counter(own)).elements())
                    yield Multiple(rest if c * d > 0 else -rest, hypothesis)


def _combination(gap: Polynomial, offered: list[Multiple]) -> dict[Multiple, Term]:
    vectors = [(polynomial(m.factor) * margin(m.hypothesis)).coefficients for m in offered]
    found = weights(vectors, gap.coefficients) if offered else None
    return {offered[place]: term(weight) for place, weight in (found or {}).items()}


def _under_a_function(goal: Goal, search: Search) -> Proof | None:
    """The margin has two values of one function of sums, so compare their arguments."""
    gap = margin(goal.claim)
    values = [atom for atom in gap.atoms() if atom.head in ("^", "log", "exp", "abs") and has_totals(atom)]
    if len(values) != 2 or (values[0].head, values[0].parts[1:]) != (values[1].head, values[1].parts[1:]):
        return None
    is_larger = any(c > 0 for monomial, c in gap.coefficients.items() if values[0] in monomial)
    smaller, larger = values[::-1] if is_larger else values
    script, inside = Script(goal), goal.claim.with_parts(smaller.parts[0], larger.parts[0])
    if not script.have(inside, search.prove):
        return None
    if goal.claim.head == "==":
        script.use(linear, facts.congruence, smaller, larger)
    else:
        signs = [sign for u in values if script.have(sign := le(0, u.parts[0]), _sign(search))]
        known = (*filter(_is_light, goal.given), *signs, inside)
        script.have(le(smaller, larger), lambda ordered: search.follows(Goal(ordered.claim, known)))
    return script.finish(lambda rest: _by_multiples(rest, search))


def _in_an_absolute_value(goal: Goal, search: Search) -> Proof | None:
    """|x| is at least x and -x. To bound it from above, bound both."""
    gap = margin(goal.claim)
    sizes = [monomial[0] for monomial, _ in gap.in_order() if [u.head for u in monomial] == ["abs"]]
    size = min(filter(has_totals, sizes), key=lambda u: gap.coefficients[u,], default=None)
    if goal.claim.head != "<=" or size is None:
        return None
    script, (inside,), weight = Script(goal), size.parts, gap.coefficients[size,]
    meaning = script.cite(facts.absolute_value, inside)
    if weight > 0:
        return script.finish(linear)
    for signed in (inside, -inside):
        bound = normal(le(0, gap.as_term() + weight * (signed - size)))
        if not script.have(bound, lambda part: search.prove(goal.instead(part.claim))):
            return None
    return script.finish(lambda whole: apply(rules.cases, whole, meaning.parts[-1], each=linear))


def _at_a_maximum(goal: Goal, search: Search) -> Proof | None:
    """To bound a maximum from above, go to the index at which it is attained."""
    gap = margin(goal.claim)
    subtracted = (monomial[0] for monomial, c in gap.in_order() if len(monomial) == 1 and c < 0)
    top = next((atom for atom in subtracted if atom.head == "max_over"), None)
    script = Script(goal)
    if goal.claim.head != "<=" or top is None:
        return None
    if (attained := script.use(linear, facts.extremum_is_attained, top)) is None:
        return None
    index = search.index(attained, goal)
    script.choose(attained, index)
    there = le(0, gap.as_term() + gap.coefficients[top,] * (at(top, index) - top))
    narrowed = goal.assuming(within(index, *top.parts[:2])).instead(normal(there))
    return (
        script.finish(linear)
        if script.have(narrowed.claim, lambda _: _at_an_index(narrowed, search))
        else None
    )


def _under_a_sum(goal: Goal, search: Search) -> Proof | None:
    """The margin is one sum, once a multiple of the number of terms is shared out among them."""
    gap = margin(goal.claim)
    for ends in dict.fromkeys(total.parts[:2] for total in _sums(goal)[::-1]):
        index = search.index(Term("sum", (*ends, ONE)), goal)
        summand, rest = linear_part(gap, ends, index)
        share = ZERO if rest is ZERO else _per_term(rest, ends)
        if share is None:
            continue
        summand = normal(summand + share)
        pointwise = goal.assuming(within(index, *ends)).instead(
            le(0, summand) if goal.claim.head == "<=" else eq(summand, 0)
        )
        if proof := _at_an_index(pointwise, search):
            return _summed(goal, ends, index, summand, proof, search)
    return None


def _per_term(rest: Term, ends: Range) -> Term | None:
    share = quotient(polynomial(rest), polynomial(ends[1] - ends[0] + 1))
    return None if share is None else share.as_term()


def _summed(
    goal: Goal, ends: Range, index: Term, summand: Term, pointwise: Proof, search: Search
) -> Proof | None:
    script, f, each = Script(goal), function_of(index, summand), for_each(index, lambda _: pointwise)
    if goal.claim.head == "<=":
        script.use(each, facts.term_by_term, f, *ends)
    else:
        script.use(each, facts.equal_terms, Term("sum", (*ends, f.parts[0])), Term("lambda", (ZERO,)))
    script.use(linear, facts.counting, *ends)
    return script.finish(lambda rest: linear(rest) or _by_multiples(rest, search))


def _at_an_index(goal: Goal, search: Search) -> Proof | None:
    """With what holds for all indices put at those that the proof has named."""
    script = Script(goal)
    named = {
        h.parts[0]: normal(h.parts[1]) for h in goal.given if h.head == "<=" and is_new_variable(h.parts[0])
    }
    waiting = [h for h in goal.given if h.head == "all"]
    for quantifier in waiting:
        for index in (index for index, last in named.items() if last is normal(quantifier.parts[1])):
            body = script.conclude(script.instance(quantifier, index), linear)
            waiting += [part for part in conjuncts(body) if part.head == "all"] if body else []
    inner = script.goal if has_totals(goal.claim) else _scalar(script.goal)
    proof = linear(inner) or _by_multiples(inner, search) or search.prove(inner)
    return proof and script.then(proof)


_WAYS_IN = (
    _without_a_factor,
    _in_an_absolute_value,
    _on_its_own,
    _under_a_function,
    _at_a_maximum,
    _under_a_sum,
)

"""Inequalities between a problem's sums, from what is known of their terms."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations, combinations_with_replacement, islice, permutations
from typing import NamedTuple

from verify.proofs.kernel import facts, rules
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import (
    Monomial,
    Polynomial,
    by_digest,
    margin,
    normal,
    of_atom,
    polynomial,
)
from verify.proofs.kernel.terms import (
    ONE,
    Term,
    at,
    function_of,
    le,
    negation,
    occurs,
    replaced,
    times,
    within,
)
from verify.proofs.tactics.arithmetic.algebra import Algebra, Values
from verify.proofs.tactics.arithmetic.linear import leaf, linear
from verify.proofs.tactics.atoms.problem import Addition, Problem
from verify.proofs.tactics.proof import Later, Proof, Script, by
from verify.proofs.tactics.relevance import has_sequences, has_totals
from verify.proofs.tactics.rewriting import for_each
from verify.proofs.tactics.search import closed_parts
from verify.proofs.tactics.sums import lemmas
from verify.proofs.tactics.sums.instances import Instances
from verify.proofs.tactics.sums.swapping import swapped

MAX_ROWS, MAX_TRIPLES = 24, 6
PER_ROUND, WITH_NEW_SUMS = 10, 30  # How many consequences are added at once.
COST_OF_A_PRODUCT = 60
EXTREMA = ("max_over", "min_over")


class Consequence(NamedTuple):
    """0 <= p at each index, since p is the weight times the margins of the factors."""

    p: Polynomial
    weight: Term
    factors: tuple[Term, ...]

    def times(self, other: "Consequence") -> "Consequence":
        return Consequence(self.p * other.p, self.weight * other.weight, self.factors + other.factors)


def sum_up(problem: Problem) -> None:
    for hypothesis in [h for h in problem.goal.given if h.head == "all" and _is_worth_summing(h, problem)]:
        _sum_a_hypothesis(hypothesis, problem)
    for total in [atom for atom in problem.atoms if atom.head == "sum"]:
        problem.assume(swapped(total, problem.script, problem.search))
    sums = [atom for atom in problem.atoms if atom.head == "sum"]
    ranges = [_Range(problem, *ends) for ends in dict.fromkeys(u.parts[:2] for u in sums if has_sequences(u))]
    for over_it in ranges:
        over_it.add_cauchy_schwarz()
    problem.reserves += [
        lambda value: (add for over_it in ranges for add in over_it.broken(value)),
        lambda _: (add for over_it in ranges for add in over_it.comparisons()),
        lambda _: (add for over_it in ranges for add in over_it.with_new_sums()),
    ]


def _is_worth_summing(hypothesis: Term, problem: Problem) -> bool:
    """Whether it has a[t + 1] - a[t], which telescopes, or gives the term of a sum through another sum."""
    first, last, body = hypothesis.parts
    if body.head not in ("<=", "<", "=="):
        return False
    alone = []
    for monomial, c in margin(body).coefficients.items():
        if len(varying := [u for u in monomial if u.loose]) == 1:
            alone.append((varying[0], c, [u for u in monomial if not u.loose]))
    for (u, c, factor), (v, d, other) in combinations(alone, 2):
        if (u.head, u.label, c, factor) == (v.head, v.label, -d, other):
            return True
    summed = (Term("sum", (normal(first), normal(last), u)) for u, _, _ in alone if u.head != "sum")
    return has_totals(body) and any(total in problem.atoms for total in summed)


def _sum_a_hypothesis(hypothesis: Term, problem: Problem) -> None:
    first, last, body = hypothesis.parts
    for sign in (1, -1) if body.head == "==" else (1,):
        f = Term("lambda", (sign * (body.parts[1] - body.parts[0]),))
        problem.assume(
            problem.script.use(partial(_from, hypothesis, problem), facts.term_by_term, f, first, last)
        )


def _from(hypothesis: Term, problem: Problem, goal: Goal) -> Proof | None:
    index = problem.search.index(hypothesis, goal)

    def at_the_index(inside: Goal) -> Proof | None:
        script = Script(inside)
        known = script.conclude(script.instance(hypothesis, index), linear)
        return known and script.finish(lambda last: linear(last, [known]))

    return for_each(index, at_the_index)(goal)


class _Range:
    """The sums over one range, and a problem of its own about their terms at one index."""

    def __init__(self, problem: Problem, first: Term, last: Term) -> None:
        self.outer, self.ends = problem, (first, last)
        count = Term("sum", (first, last, ONE))
        problem.meet(count)
        self.index = problem.search.index(count, problem.script.goal)
        sums = [u for u in problem.atoms if u.head == "sum" and u.parts[:2] == self.ends]
        self.sums = {next(iter(polynomial(at(total, self.index)).coefficients)): total for total in sums}
        self.terms = [times(*monomial) for monomial in self.sums]
        self.inner = problem.within(within(self.index, first, last), any(map(has_totals, self.terms)))
        self.inner.meet(self.index, *self.terms)
        self._bound_by_extrema()
        Instances(self.inner).grow(2)

    def broken(self, value: Values) -> Iterator[Addition]:
        """The consequences among the problem's own sums that a guess breaks."""
        own = (c for c, new in self._consequences if not new and self._summed(c.p, value) < 0)
        return (partial(self._add, consequence) for consequence in islice(own, PER_ROUND))

    def with_new_sums(self) -> Iterator[Addition]:
        """The consequences that bring in a sum which can cancel against another's."""
        kept = [
            (c, new)
            for c, new in self._consequences
            if 0 < len(new) <= 2 and len(new) < len(c.p.coefficients)
        ]
        while True:
            offered = {entry for _, new in kept for entry in new}
            fewer = [(c, new) for c, new in kept if all((m, not sign) in offered for m, sign in new)]
            if len(fewer) == len(kept):
                break
            kept = fewer
        kept.sort(key=lambda pair: (len(pair[0].factors), len(pair[1])))
        return (partial(self._add, consequence) for consequence, _ in kept[:WITH_NEW_SUMS])

    def comparisons(self) -> Iterator[Addition]:
        """Between sums as they were written, which the normal form may have taken apart."""
        terms = self._written[:5]
        gaps = (*terms, *(larger - smaller for smaller, larger in permutations(terms, 2)))
        return (partial(self._compare, gap) for gap in gaps if len(polynomial(gap).coefficients) > 1)

    def add_cauchy_schwarz(self) -> None:
        terms = list(dict.fromkeys(map(normal, (*self.terms, *self._written))))
        self.inner.meet(*terms)
        values = {u: self.inner.algebra.generic(u) for u in terms}
        squares = {u: tuple(z * z for z in values[u]) for u in terms}
        triples = []
        for a, b in combinations(terms, 2):
            product = tuple(x * y for x, y in zip(values[a], values[b], strict=True))
            triples += [(c, a, b) for c in terms if c not in (a, b) and self._is_root(squares[c], product, c)]
        for triple in triples[:MAX_TRIPLES]:
            middle, one, other = (function_of(self.index, u) for u in triple)
            theorem = lemmas.cauchy_schwarz(self.outer.script, middle, one, other, *self.ends)
            self.outer.assume(self.outer.script.conclude(theorem, self.outer.plainly))

    def _is_root(self, square: tuple[Fraction, ...], product: tuple[Fraction, ...], middle: Term) -> bool:
        """Whether the middle term's square is the product, with |u| taken for u."""
        plain = replaced(middle, {u: u.parts[0] for u in closed_parts(middle) if u.head == "abs"})
        return product in (square, self.inner.algebra.generic(plain**2))

    @cached_property
    def _written(self) -> list[Term]:
        sums = (u for u in closed_parts(*self.outer.goal.given) if u.head == "sum")
        here = (u for u in sums if tuple(map(normal, u.parts[:2])) == self.ends)
        return list(dict.fromkeys(at(total, self.index) for total in here))

    def _compare(self, gap: Term) -> None:
        f = function_of(self.index, gap)
        self.outer.assume(self.outer.script.use(self.outer.plainly, facts.term_by_term, f, *self.ends))

    def _bound_by_extrema(self) -> None:
        script, factors = self.inner.script, sorted({u for m in self.sums for u in m}, key=by_digest)
        for extremum in (u for u in self.outer.atoms if u.head in EXTREMA):
            brings_new_totals = has_totals(extremum.parts[-1]) and not any(map(has_totals, factors))
            if extremum.parts[:2] == self.ends and not brings_new_totals:
                bounds = script.cite(facts.extremum_bounds, extremum)
                self.inner.assume(script.conclude(script.instance(bounds, self.index), linear))
            elif extremum.head == extremum.parts[-1].head == "max_over":
                # Such as the largest Q-value, which bounds each V-value through a hypothesis.
                for bound in (le(u, extremum) for u in factors if len(u.parts) == 1):
                    if script.have(bound, self._with_every_hypothesis):
                        self.inner.formulas[bound] = None

    def _with_every_hypothesis(self, goal: Goal) -> Proof | None:
        return self.outer.search.follows(goal.assuming(*self.outer.side))

    def _varying(self, monomial: Monomial) -> Monomial:
        return tuple(atom for atom in monomial if occurs(self.index, atom))

    def _summed(self, p: Polynomial, value: Values) -> Fraction:
        total = Fraction(0)
        for monomial, c in p.coefficients.items():
            varying = self._varying(monomial)
            total += c * value(self.sums[varying]) * math.prod(value(u) for u in monomial if u not in varying)
        return total

    @cached_property
    def _consequences(self) -> list[tuple[Consequence, list[tuple[Monomial, bool]]]]:
        """Each with the terms in it that no sum of the problem has, and their signs."""
        found: dict[object, tuple[Consequence, list[tuple[Monomial, bool]]]] = {}
        for consequence in self._products():
            self.outer.search.budget.spend(COST_OF_A_PRODUCT)
            entries = ((self._varying(m), c > 0) for m, c in consequence.p.coefficients.items())
            new = [entry for entry in entries if entry[0] not in self.sums]
            if consequence.p.degree and len(new) <= 2:
                found.setdefault(frozenset(consequence.p.coefficients.items()), (consequence, new))
        return list(found.values())

    def _rows(self) -> list[Term]:
        """The relations that are known at the index. A bound on |u| gives one on u and one on -u."""
        script = self.inner.script
        stated = dict.fromkeys((*self.inner.formulas, *self.inner.algebra.solved.values()))
        rows = [r for r in stated if r.head in ("<=", "<", "==") and occurs(self.index, r)]
        for row in [r for r in rows if r.head != "=="]:
            for atom in margin(row).atoms():
                rest, slope, *higher = margin(row).by_power_of(atom)
                if atom.head == "abs" and not higher and (slope.value or 0) < 0:
                    for sign in (1, -1):
                        stripped = le(0, rest.as_term() + sign * slope.as_term() * atom.parts[0])
                        rows += [stripped] if script.have(stripped, linear) else []
        for atom in [u for u in self.inner.atoms if u.head == "if" and occurs(self.index, u)]:
            bounds = le(0, atom), le(atom, 1)
            rows += [
                b for b in bounds if script.have(b, lambda goal: self.inner.search.follows(Goal(goal.claim)))
            ]
        useful = {atom for monomial in self.sums for atom in monomial}
        rows = [row for row in rows if useful.intersection(margin(row).atoms())]
        return sorted(
            rows, key=lambda row: sum(occurs(self.index, u) for u in set(margin(row).atoms()) - useful)
        )

    def _products(self) -> Iterator[Consequence]:
        rows = [Consequence(margin(r), ONE, (r,)) for r in self._rows()[:MAX_ROWS]]
        inequalities = [row for row in rows if row.factors[0].head != "=="]
        signs = [row for row in inequalities if len(row.p.coefficients) == 1]
        atoms = sorted({atom for monomial in self.sums for atom in monomial}, key=by_digest)
        squares = [Consequence(of_atom(atom) ** 2, atom**2, ()) for atom in atoms]
        yield from inequalities
        for equation in (row for row in rows if row not in inequalities):
            for multiplier in self._multipliers(equation.p):
                for signed in (multiplier, -multiplier):
                    yield equation.times(Consequence(polynomial(signed), signed, ()))
        for first, second in combinations_with_replacement([*inequalities, *squares], 2):
            yield first.times(second)
        is_cubic = any(len(monomial) > 2 for monomial in self.sums)
        for first, second in combinations_with_replacement(inequalities, 2) if is_cubic else ():
            yield from (first.times(second).times(sign) for sign in signs)

    def _multipliers(self, p: Polynomial) -> list[Term]:
        """Those that turn a monomial of p into the term of a sum."""
        found = {ONE: None}
        for known in self.sums:
            for own in filter(None, map(self._varying, p.coefficients)):
                if not Counter(own) - Counter(known):
                    found[times(*(Counter(known) - Counter(own)).elements())] = None
        return list(found)

    def _add(self, consequence: Consequence) -> None:
        claim = le(0, consequence.p.as_term())

        def pointwise() -> Proof:
            summands = [(ONE, negation(claim)), (consequence.weight, *consequence.factors)]
            shown = by(rules.deny, then=[leaf(summands, Algebra())])
            return by(rules.fix, self.index, then=[self.inner.script.then(shown)])

        f = function_of(self.index, claim.parts[1])
        bound = self.outer.script.use(lambda _: Later(pointwise), facts.term_by_term, f, *self.ends)
        if bound is not None:
            self.outer.atoms |= dict.fromkeys(u for u in margin(bound).atoms() if u.head == "sum")
            self.outer.assume(bound)

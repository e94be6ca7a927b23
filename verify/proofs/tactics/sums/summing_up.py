"""Inequalities between a problem's sums, from products of what is known of their terms."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, permutations
from typing import NamedTuple

from verify.proofs.kernel import facts, rules
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import (
    Monomial,
    Polynomial,
    margin,
    normal,
    of_atom,
    polynomial,
)
from verify.proofs.kernel.terms import (
    ONE,
    SYMBOLS,
    Term,
    at,
    function_of,
    le,
    negation,
    occurs,
    subterms,
    times,
    within,
)
from verify.proofs.tactics.arithmetic.algebra import Algebra
from verify.proofs.tactics.arithmetic.linear import leaf, linear
from verify.proofs.tactics.arithmetic.problem import Problem
from verify.proofs.tactics.proof import Later, Proof, by
from verify.proofs.tactics.rewriting import for_each
from verify.proofs.tactics.search import closed_parts
from verify.proofs.tactics.sums import lemmas
from verify.proofs.tactics.sums.instances import Instances

MAX_ROWS, MAX_CONSEQUENCES, MAX_TRIPLES = 24, 40, 6
COST_OF_A_PRODUCT = 40


class Consequence(NamedTuple):
    """0 <= p at each index, since p is the weight times the margins of the factors."""

    p: Polynomial
    weight: Term
    factors: tuple[Term, ...]

    def times(self, other: "Consequence") -> "Consequence":
        return Consequence(self.p * other.p, self.weight * other.weight, self.factors + other.factors)


def sum_up(problem: Problem) -> None:
    sums = [atom for atom in problem.atoms if atom.head == "sum"]
    ranges = [u.parts[:2] for u in sums if any(part.head in SYMBOLS and part.parts for part in subterms(u))]
    recurrences = [h for h in problem.goal.given if h.head == "all" and _is_additive_recurrence(h)]
    for first, last in dict.fromkeys((*ranges, *(tuple(map(normal, h.parts[:2])) for h in recurrences))):
        over_it = _Range(problem, first, last, [u for u in sums if u.parts[:2] == (first, last)])
        over_it.add_products()
        over_it.add_comparisons()
        over_it.add_cauchy_schwarz()
    for recurrence in recurrences:
        _sum_a_recurrence(recurrence, problem)


def _is_additive_recurrence(hypothesis: Term) -> bool:
    """Whether it has a[t + 1] - a[t], which telescopes."""
    body = hypothesis.parts[-1]
    if body.head not in ("<=", "<", "=="):
        return False
    linear_terms = [(m[0], c) for m, c in margin(body).coefficients.items() if len(m) == 1 and m[0].loose]
    return any(
        c == -d and (u.head, u.label) == (v.head, v.label) for (u, c), (v, d) in combinations(linear_terms, 2)
    )


def _sum_a_recurrence(hypothesis: Term, problem: Problem) -> None:
    first, last, body = hypothesis.parts
    for sign in (1, -1) if body.head == "==" else (1,):
        f = Term("lambda", (sign * (body.parts[1] - body.parts[0]),))
        problem.assume(problem.script.use(problem.plainly, facts.term_by_term, f, first, last))


class _Range:
    """The sums over one range, and a problem of its own about their terms at one index."""

    def __init__(self, problem: Problem, first: Term, last: Term, sums: list[Term]) -> None:
        self.outer, self.ends, self.sums = problem, (first, last), sums
        self.index = problem.search.index(Term("sum", (first, last, ONE)), problem.goal)
        self.inner = problem.within(within(self.index, first, last))
        self.terms = [at(total, self.index) for total in sums]
        self.inner.meet(*self.terms)
        for extremum in (u for u in problem.atoms if u.head in ("max_over", "min_over")):
            if extremum.parts[:2] == self.ends:
                bounds = self.inner.script.cite(facts.extremum_bounds, extremum)
                self.inner.assume(
                    self.inner.script.conclude(self.inner.script.instance(bounds, self.index), linear)
                )
        self.inner.meet(self.index)
        Instances(self.inner).grow(2)
        self.known = {(), *(m for u in self.terms for m in polynomial(u).coefficients)}

    def add_products(self) -> None:
        found = {}
        for consequence in self._products():
            self.outer.search.budget.spend(COST_OF_A_PRODUCT)
            if consequence.p.degree:
                found.setdefault(consequence.p.as_term(), consequence)
        for consequence in self._closed(list(found.values()))[:MAX_CONSEQUENCES]:
            self._sum(consequence)

    def add_comparisons(self) -> None:
        """Between sums as they were written, which the normal form may have taken apart."""
        written = [u for u in closed_parts(*self.outer.formulas) if u.head == "sum" and self._is_here(u)]
        terms = list(dict.fromkeys(at(u, self.index) for u in written if u not in self.outer.unexplained))[:5]
        for gap in (*terms, *(larger - smaller for smaller, larger in permutations(terms, 2))):
            if len(polynomial(gap).coefficients) > 1:
                tactic = for_each(self.index, self.outer.plainly)
                self.outer.assume(
                    self.outer.script.use(
                        tactic, facts.term_by_term, function_of(self.index, gap), *self.ends
                    )
                )

    def add_cauchy_schwarz(self) -> None:
        written = [u for u in closed_parts(*self.outer.goal.given) if u.head == "sum" and self._is_here(u)]
        terms = list(
            dict.fromkeys((*map(normal, self.terms), ONE, *(normal(at(u, self.index)) for u in written)))
        )
        self.inner.meet(*terms)
        values = {u: self.inner.algebra.generic(u) for u in terms}
        triples = [
            (c, a, b)
            for a, b in combinations(terms, 2)
            for c in terms
            if c not in (a, b)
            and all(z * z == x * y for x, y, z in zip(values[a], values[b], values[c], strict=True))
        ]
        for triple in triples[:MAX_TRIPLES]:
            functions = [function_of(self.index, u) for u in triple]
            theorem = lemmas.cauchy_schwarz(self.outer.script, *functions, *self.ends)
            tactic = for_each(self.index, self.outer.plainly)
            self.outer.assume(self.outer.script.conclude(theorem, tactic))

    def _is_here(self, total: Term) -> bool:
        return tuple(map(normal, total.parts[:2])) == self.ends

    def _varying(self, monomial: Monomial) -> Monomial:
        return tuple(atom for atom in monomial if occurs(self.index, atom))

    def _rows(self) -> list[Term]:
        """The relations that are known at the index. A bound on |u| gives one on u and one on -u."""
        script = self.inner.script
        stated = (*self.inner.formulas, *self.inner.algebra.solved.values())
        rows = [r for r in dict.fromkeys(stated) if r.head in ("<=", "<", "==") and occurs(self.index, r)]
        for row in [r for r in rows if r.head != "=="]:
            for atom in margin(row).atoms():
                rest, slope, *higher = margin(row).by_power_of(atom)
                if atom.head == "abs" and not higher and (slope.value or 0) < 0:
                    for sign in (1, -1):
                        stripped = le(0, rest.as_term() + sign * slope.as_term() * atom.parts[0])
                        rows += [stripped] if script.have(stripped, linear) else []
        for atom in list(self.inner.atoms):
            if atom.head == "if" and occurs(self.index, atom):
                bounds = [le(0, atom), le(atom, 1)]
                rows += [
                    b for b in bounds if script.have(b, lambda g: self.inner.search.follows(Goal(g.claim)))
                ]
        return [row for row in rows if margin(row).atoms() != [self.index] or (self.index,) in self.known][
            :MAX_ROWS
        ]

    def _products(self) -> Iterator[Consequence]:
        rows = [Consequence(margin(r), ONE, (r,)) for r in self._rows()]
        inequalities = [row for row in rows if row.factors[0].head != "=="]
        signs = [row for row in inequalities if len(row.p.coefficients) == 1]
        varying = dict.fromkeys(atom for monomial in self.known for atom in monomial)
        squares = [Consequence(of_atom(a) ** 2, a**2, ()) for a in sorted(varying, key=lambda a: a.digest)]
        yield from inequalities
        for first, second in combinations_with_replacement([*inequalities, *squares], 2):
            yield first.times(second)
        for first, second in combinations_with_replacement(inequalities, 2):
            if first not in signs:
                yield from (first.times(second).times(sign) for sign in signs)
        for equation in (row for row in rows if row not in inequalities):
            for multiplier in self._multipliers(equation.p):
                for sign in (1, -1):
                    yield equation.times(Consequence(polynomial(sign * multiplier), sign * multiplier, ()))

    def _multipliers(self, p: Polynomial) -> list[Term]:
        """Those that turn a monomial of p into the term of a sum."""
        found = {ONE: None}
        for known in sorted(self.known, key=lambda m: [atom.digest for atom in m]):
            for own in filter(None, map(self._varying, p.coefficients)):
                if not Counter(own) - Counter(known):
                    found[times(*(Counter(known) - Counter(own)).elements())] = None
        return list(found)

    def _closed(self, consequences: list[Consequence]) -> list[Consequence]:
        """Those in which each sum is one of the problem's, or can cancel against another's."""

        def new(consequence: Consequence) -> list[tuple[Monomial, bool]]:
            entries = ((self._varying(m), c > 0) for m, c in consequence.p.coefficients.items())
            return [entry for entry in entries if entry[0] not in self.known]

        kept = [(c, new(c)) for c in consequences]
        kept = [(c, own) for c, own in kept if len(own) <= 2 and len(own) < len(c.p.coefficients)]
        while True:
            offered = {entry for _, own in kept for entry in own}
            fewer = [(c, own) for c, own in kept if all((m, not sign) in offered for m, sign in own)]
            if len(fewer) == len(kept):
                return [c for c, own in sorted(kept, key=lambda pair: (len(pair[1]), pair[0].p.degree))]
            kept = fewer

    def _sum(self, consequence: Consequence) -> None:
        claim = le(0, consequence.p.as_term())

        def pointwise() -> Proof:
            summands = [(ONE, negation(claim)), (consequence.weight, *consequence.factors)]
            shown = by(rules.deny, then=[leaf(summands, Algebra())])
            return by(rules.fix, self.index, then=[self.inner.script.then(shown)])

        f = function_of(self.index, claim.parts[1])
        bound = self.outer.script.use(lambda _: Later(pointwise), facts.term_by_term, f, *self.ends)
        if bound is not None:
            helpers = [u for u in margin(bound).atoms() if u.head == "sum" and u.parts[-1] is not ONE]
            self.outer.leave_unexplained(*helpers, bound.parts[1])
            self.outer.assume(bound)

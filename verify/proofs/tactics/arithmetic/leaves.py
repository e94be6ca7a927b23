"""Certify that some relations between polynomials contradict one another."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from verify.proofs.kernel import rules
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import Polynomial, margin, polynomial, product
from verify.proofs.kernel.terms import (
    FALSE,
    ZERO,
    Term,
    eq,
    le,
    lt,
    negation,
    subterms,
    term,
)
from verify.proofs.tactics.arithmetic.algebra import Algebra, Row
from verify.proofs.tactics.arithmetic.elimination import slopes_in, without
from verify.proofs.tactics.arithmetic.equations import absorb
from verify.proofs.tactics.arithmetic.linear import adding_up, leaf
from verify.proofs.tactics.arithmetic.products import Products, completed_squares
from verify.proofs.tactics.arithmetic.solver import Solver
from verify.proofs.tactics.budget import Budget
from verify.proofs.tactics.factoring import factored
from verify.proofs.tactics.proof import Proof, Script, by

SOLVER_STEPS = 100_000
FEW_PRODUCTS, MANY_PRODUCTS = 400, 4_000  # Before a leaf is simplified, and once it cannot be.


class Uncertified(Exception):
    """No certificate was found."""


class Leaves:
    """Relations that contradict one another. Where no sum of products shows it, they are made simpler."""

    def __init__(self, oracle: Solver, budget: Budget, spare: list[Term]) -> None:
        self.oracle, self.budget, self.spare = oracle, budget, spare

    def refute(self, relations: Sequence[Term], algebra: Algebra, splits: int) -> Proof:
        script, algebra = Script(Goal(FALSE, tuple(relations))), algebra.copy()
        kept = [r for r in relations if not (r.head == "==" and absorb(r, script, algebra))]
        atoms = {atom for relation in kept for atom in algebra.row(relation).p.atoms()}
        helpful = [r for r in self.spare if _is_simple(algebra.row(r), atoms)]
        if proof := adding_up([*kept, *helpful], algebra):
            return script.then(proof)
        core = self._smallest([*dict.fromkeys([*helpful, *kept])], algebra)
        atoms = {atom for relation in core for atom in algebra.row(relation).p.atoms()}
        helped = [
            *dict.fromkeys([*core, *(r for r in (*helpful, *kept) if _is_simple(algebra.row(r), atoms))])
        ]
        attempts: list[Callable[[], Proof | None]] = [
            lambda: self._products(helped, algebra, FEW_PRODUCTS),
            lambda: self._by_factors(helped, algebra, splits),
            lambda: self._without_an_atom(core, algebra, splits),
            lambda: self._products(helped, algebra, MANY_PRODUCTS),
            lambda: self._halved(helped, algebra, splits),
        ]
        for attempt in attempts if splits else attempts[:1]:
            if proof := attempt():
                return script.then(proof)
        raise Uncertified

    def _core(self, relations: Sequence[Term], algebra: Algebra) -> list[Term] | None:
        return self.oracle.check(relations, algebra, SOLVER_STEPS, self.budget).core

    def _smallest(self, relations: list[Term], algebra: Algebra) -> list[Term]:
        core, model = self.oracle.check(relations, algebra, SOLVER_STEPS, self.budget)
        if model is not None:  # A simplification has lost something.
            raise Uncertified
        core = core or relations
        for relation in sorted(core, key=lambda r: -algebra.row(r).p.degree):
            if relation in core and algebra.row(relation).p.degree > 1 and len(core) > 2:
                core = self._core([other for other in core if other is not relation], algebra) or core
        return core

    def _products(self, relations: Sequence[Term], algebra: Algebra, most: int) -> Proof | None:
        rows = [algebra.row(relation) for relation in relations]
        products, least = Products(rows, algebra, self.budget), max(2, *(row.p.degree for row in rows))
        special = list({p.as_term(): p for p in _likely_squares(relations, algebra)}.values())
        for degree in range(least, 2 * least + 2):
            try:
                if proof := products.contradiction(degree, special, most):
                    return proof
            except OverflowError:
                return None
            with contextlib.suppress(OverflowError):
                if proof := products.contradiction(degree, special + products.plain_squares(degree), most):
                    return proof
        return None

    def _by_factors(self, relations: Sequence[Term], algebra: Algebra, splits: int) -> Proof | None:
        """Once each factor of a row has a sign, the row says nothing more."""
        factors = {relation: factored(algebra.row(relation).p.as_term())[1] for relation in relations}
        products = [relation for relation in relations if sum(count for _, count in factors[relation]) > 1]
        if not products:
            return None
        relation = max(products, key=lambda r: algebra.row(r).p.degree)
        others = [other for other in relations if other is not relation]

        def signed(signs: list[Term]) -> Proof:
            if self._core([relation, *signs], algebra):
                return _against_its_factors(relation, signs, algebra)
            return self.refute([*others, *signs], algebra, splits - 1)

        ordered = sorted((factor for factor, _ in factors[relation]), key=lambda factor: factor.size)
        return self._signs(ordered, others, [], algebra, splits, signed)

    def _signs(
        self,
        terms: Sequence[Term],
        others: Sequence[Term],
        signs: list[Term],
        algebra: Algebra,
        splits: int,
        then: Callable[[list[Term]], Proof],
    ) -> Proof:
        """One case for each way in which the terms can be positive, negative or 0."""
        if not terms:
            return then(signs)

        def case(sign: Term) -> Proof:
            if proof := adding_up([sign, *signs, *others], algebra):
                return proof
            if core := self._core([sign, *signs, *others], algebra):
                return self.refute(core, algebra, splits - 1)
            return self._signs(terms[1:], others, [*signs, sign], algebra, splits, then)

        u = terms[0]
        apart = by(rules.cases, negation(eq(ZERO, u)), then=[case(lt(0, u)), case(lt(u, 0))])
        return by(rules.whether, eq(ZERO, u), then=[case(eq(ZERO, u)), apart])

    def _without_an_atom(self, core: Sequence[Term], algebra: Algebra, splits: int) -> Proof | None:
        """Fourier and Motzkin's elimination, of an atom in which every row is linear."""
        atoms = dict.fromkeys(atom for relation in core for atom in algebra.row(relation).p.atoms())
        slopes = {atom: slopes_in(atom, core, algebra) for atom in atoms}
        linear_atoms = [atom for atom, found in slopes.items() if found and len(atoms) > 1]
        if not linear_atoms:
            return None
        atom = min(linear_atoms, key=lambda a: (len(slopes[a]), sum(s.degree for s in slopes[a].values())))
        free = [relation for relation in core if relation not in slopes[atom]]

        def eliminated(signs: list[Term]) -> Proof:
            script = Script(Goal(FALSE, (*core, *signs)))
            combined = without(atom, dict(zip(slopes[atom], signs, strict=True)), script, algebra)
            return script.then(self.refute([*free, *signs, *combined], algebra, splits - 1))

        terms = [slope.as_term() for slope in slopes[atom].values()]
        return self._signs(terms, free, [], algebra, splits, eliminated)

    def _halved(self, relations: Sequence[Term], algebra: Algebra, splits: int) -> Proof | None:
        """Split at 0 an atom that has no bound, or else split the widest range in the middle."""
        ranges = _ranges([algebra.row(relation) for relation in relations])
        atom, (low, high) = max(ranges.items(), key=lambda pair: _openness(*pair[1]))
        middle = _middle(low, high)
        halves = le(atom, middle), lt(middle, atom)
        return by(
            rules.whether, halves[0], then=[self.refute([*relations, h], algebra, splits - 1) for h in halves]
        )


def _is_simple(row: Row, atoms: set[Term]) -> bool:
    return row.p.degree == 1 and row.head != "==" and set(row.p.atoms()) <= atoms


def _likely_squares(relations: Sequence[Term], algebra: Algebra) -> Iterator[Polynomial]:
    """What the author wrote as a square, the repeated factors of a row, and squares that complete one."""
    for u in subterms(*relations):
        if u.head == "^" and u.parts[1].value == 2 and not u.loose and u.parts[0].head == "+":
            yield algebra.row(le(0, u.parts[0])).p
    for row in map(algebra.row, relations):
        yield from completed_squares(row.p)
        _, factors = factored(row.p.as_term())
        yield from (polynomial(factor) for factor, count in factors if count > 1)


def _against_its_factors(relation: Term, signs: list[Term], algebra: Algebra) -> Proof:
    """The product of the signs of a row's factors contradicts the row."""
    row, sign_of = algebra.row(relation), {side: sign for sign in signs for side in sign.parts}
    used = [sign_of[factor] for factor, count in factored(row.p.as_term())[1] for _ in range(count)]
    ratio = row.p.in_order()[0][1] / product(map(margin, used)).in_order()[0][1]
    flip = -1 if row.head == "==" and ratio > 0 else 1
    return leaf([(term(flip), *row.factors), (term(-flip * ratio), *used)], algebra)


def _ranges(rows: Sequence[Row]) -> dict[Term, list[Fraction | None]]:
    ranges: dict[Term, list[Fraction | None]] = {atom: [None, None] for row in rows for atom in row.p.atoms()}
    for row in rows:
        if row.p.degree == 1 and len(atoms := row.p.atoms()) == 1:
            slope = row.p.coefficients[atoms[0],]
            end, side = -row.p.coefficients.get((), Fraction(0)) / slope, int(slope < 0)
            known = ranges[atoms[0]][side]
            ranges[atoms[0]][side] = end if known is None else (min if side else max)(known, end)
    return ranges


def _openness(low: Fraction | None, high: Fraction | None) -> Fraction | float:
    if low is None or high is None:
        return math.inf if low is high else 4 / (1 + abs(low or high or Fraction(0)))
    return high - low


def _middle(low: Fraction | None, high: Fraction | None) -> Fraction:
    if low is None:
        return Fraction(0) if high is None else high - max(Fraction(1), abs(high))
    return low + max(Fraction(1), abs(low)) if high is None else (low + high) / 2

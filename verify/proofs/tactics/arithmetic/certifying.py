"""Turn the solver's word that some formulas contradict one another into steps that the kernel can check."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from verify.proofs.kernel import rules
from verify.proofs.kernel.arithmetic import in_smt_lib, solver
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import Polynomial, constant, margin, polynomial, product, total
from verify.proofs.kernel.terms import (
    FALSE,
    ONE,
    ZERO,
    Refused,
    Term,
    conjuncts,
    eq,
    le,
    lt,
    negation,
    subterms,
    term,
)
from verify.proofs.tactics.arithmetic.algebra import Algebra, Row
from verify.proofs.tactics.arithmetic.linear import adding_up, leaf, linear
from verify.proofs.tactics.arithmetic.products import Products, completed_squares
from verify.proofs.tactics.arithmetic.solver import Solver
from verify.proofs.tactics.budget import Budget, Exhausted
from verify.proofs.tactics.factoring import factored
from verify.proofs.tactics.proof import Proof, Script, by

SOLVER_STEPS = 400_000
FEW_PRODUCTS, MANY_PRODUCTS = 400, 4_000  # Before a leaf is simplified, and once it cannot be.
WORK_ON_A_LEAF, WORK_ON_CASES = 1_500_000, 8_000_000
MAX_SPLITS = 12
_PLAIN = ("<=", "<", "==")


class Uncertified(Exception):
    """No certificate was found."""


def certified(core: Sequence[Term], formulas: Sequence[Term], algebra: Algebra, oracle: Solver) -> Proof:
    """`core` is among the `formulas`, of which others may help. Raises Uncertified."""
    spare = [formula for formula in formulas if formula.head in ("<=", "<")]
    try:
        return _Cases(algebra, spare, oracle, Budget(WORK_ON_CASES)).refute(core)
    except Exhausted:
        raise Uncertified from None


class _Cases:
    """Split each "or" until only relations are left."""

    def __init__(self, algebra: Algebra, spare: list[Term], oracle: Solver, budget: Budget) -> None:
        self.algebra, self.spare, self.oracle, self.budget = algebra, spare, oracle, budget
        self._done: dict[frozenset[Term], Proof] = {}

    def refute(self, formulas: Sequence[Term]) -> Proof:
        if FALSE in formulas:
            return by(rules.cases, FALSE)
        relations = [formula for formula in formulas if formula.head in _PLAIN]
        if proof := adding_up(relations, self.algebra):
            return proof
        core = self.oracle.check(formulas, self.algebra, SOLVER_STEPS, self.budget).core or formulas
        if (key := frozenset(core)) not in self._done:
            choices = [formula for formula in core if formula.head in ("or", "implies", "!=")]
            self._done[key] = self._split(choices, core) if choices else self._leaf(core)
        return self._done[key]

    def _split(self, choices: list[Term], core: Sequence[Term]) -> Proof:
        choice = min(choices, key=lambda formula: (formula.head != "implies", formula.size))
        rest = [formula for formula in core if formula is not choice]
        branches = [self.refute([*rest, *conjuncts(option)]) for option in rules.options(choice)]
        return by(rules.cases, choice, then=branches)

    def _leaf(self, core: Sequence[Term]) -> Proof:
        relations = [formula for formula in core if formula.head in _PLAIN]
        with contextlib.suppress(Uncertified, Exhausted, Refused):
            search = _Leaf(self.oracle, Budget(WORK_ON_A_LEAF), self.spare)
            return search.refute(relations, self.algebra, MAX_SPLITS)
        return _by_the_solver(relations, self.algebra)


def _by_the_solver(relations: Sequence[Term], algebra: Algebra) -> Proof:
    """The solver gets the polynomials that it saw before, without the atoms that are solved for."""
    script = Script(Goal(FALSE, tuple(relations)))
    plain = tuple(_restated(relation, script, algebra) for relation in relations)
    return script.then(by(solver, plain, in_smt_lib(plain)))


def _restated(relation: Term, script: Script, algebra: Algebra) -> Term:
    plain = relation.with_parts(ZERO, algebra.row(relation).p.as_term())
    if not script.have(plain, lambda goal: linear(goal, [relation], algebra)):
        raise Uncertified
    return plain


def absorb(equation: Term, script: Script, algebra: Algebra) -> bool:
    """Solve the equation for one of its atoms, as it stands or without those that are solved for."""
    reduced = algebra.row(equation).p
    for atom in sorted(reduced.atoms(), key=_keenness_to_go):
        if algebra.solve(equation, atom):
            return True
    for atom in sorted(reduced.atoms(), key=_keenness_to_go):
        if len(parts := reduced.by_power_of(atom)) == 2 and parts[1].value:
            if algebra.solve(_restated(equation, script, algebra), atom):
                return True
    return False


def _keenness_to_go(atom: Term) -> tuple[bool, bool, int]:
    """A logarithm or a power may have a law of its own to be solved by, and an integer reads better."""
    return atom.head in ("log", "exp", "^"), atom.head == "whole", -atom.size


class _Leaf:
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
        return self.oracle.check(relations, algebra, SOLVER_STEPS // 4, self.budget).core

    def _smallest(self, relations: list[Term], algebra: Algebra) -> list[Term]:
        core = self._core(relations, algebra) or relations
        for relation in sorted(core, key=lambda r: -algebra.row(r).p.degree):
            if relation in core and algebra.row(relation).p.degree > 1 and len(core) > 2:
                core = self._core([other for other in core if other is not relation], algebra) or core
        return core

    def _products(self, relations: Sequence[Term], algebra: Algebra, most: int) -> "Proof | None":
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

    def _by_factors(self, relations: Sequence[Term], algebra: Algebra, splits: int) -> "Proof | None":
        """Once each factor of a row has a sign, the row says nothing more."""
        for relation in sorted(relations, key=lambda r: -algebra.row(r).p.degree):
            _, factors = factored(algebra.row(relation).p.as_term())
            if sum(count for _, count in factors) > 1:
                others = [other for other in relations if other is not relation]

                def signed(
                    signs: list[Term], relation: Term = relation, others: list[Term] = others
                ) -> Proof:
                    if self._core([relation, *signs], algebra):
                        return _against_its_factors(relation, signs, algebra)
                    return self.refute([*others, *signs], algebra, splits - 1)

                ordered = sorted((factor for factor, _ in factors), key=lambda factor: factor.size)
                return self._signs(ordered, others, [], algebra, splits, signed)
        return None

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

    def _without_an_atom(self, core: Sequence[Term], algebra: Algebra, splits: int) -> "Proof | None":
        """Fourier and Motzkin's elimination, of an atom in which every row is linear."""
        atoms = dict.fromkeys(atom for relation in core for atom in algebra.row(relation).p.atoms())
        slopes = {atom: _slopes(atom, core, algebra) for atom in atoms}
        linear_atoms = [atom for atom, found in slopes.items() if found and len(atoms) > 1]
        if not linear_atoms:
            return None
        atom = min(linear_atoms, key=lambda a: (len(slopes[a]), sum(s.degree for s in slopes[a].values())))
        free = [relation for relation in core if relation not in slopes[atom]]

        def eliminated(signs: list[Term]) -> Proof:
            script = Script(Goal(FALSE, (*core, *signs)))
            combined = _combinations(atom, dict(zip(slopes[atom], signs, strict=True)), script, algebra)
            return script.then(self.refute([*free, *signs, *combined], algebra, splits - 1))

        terms = [slope.as_term() for slope in slopes[atom].values()]
        return self._signs(terms, free, [], algebra, splits, eliminated)

    def _halved(self, relations: Sequence[Term], algebra: Algebra, splits: int) -> "Proof | None":
        """Split at 0 an atom that has no bound, or else split the widest range in the middle."""
        ranges = _ranges([algebra.row(relation) for relation in relations])
        atom, (low, high) = max(ranges.items(), key=lambda pair: _openness(*pair[1]))
        if low is None or high is None:
            end = low if high is None else high
            middle = Fraction(0) if end is None else end + max(1, abs(end)) * (1 if high is None else -1)
        else:
            middle = (low + high) / 2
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
    row, script = algebra.row(relation), Script(Goal(FALSE, (relation, *signs)))
    _, factors = factored(row.p.as_term())
    sign_of = {side: sign for sign in signs for side in sign.parts}
    used = [sign_of[factor] for factor, count in factors for _ in range(count)]
    return script.then(_with_a_product(row, used, algebra))


def _with_a_product(row: Row, used: list[Term], algebra: Algebra) -> Proof:
    whole = product(margin(sign) for sign in used)
    ratio = row.p.in_order()[0][1] / whole.in_order()[0][1]
    flip = -1 if row.head == "==" and ratio > 0 else 1
    return leaf([(term(flip), *row.factors), (term(-flip * ratio), *used)], algebra)


def _slopes(atom: Term, relations: Sequence[Term], algebra: Algebra) -> dict[Term, Polynomial]:
    """In each relation that has the atom. None at all, if one is not linear in it."""
    parts = {relation: algebra.row(relation).p.by_power_of(atom) for relation in relations}
    if any(len(powers) > 2 for powers in parts.values()):
        return {}
    return {relation: powers[1] for relation, powers in parts.items() if len(powers) == 2}


def _combinations(atom: Term, signs: dict[Term, Term], script: Script, algebra: Algebra) -> list[Term]:
    """Relations without the atom, from each two whose slopes have opposite signs or of which one is an equation."""
    found: list[Term] = []

    def derive(head: str, parts: list[tuple[int, Term, Term | None]]) -> None:
        p = total(
            algebra.row(r).p.scaled(Fraction(k)) * (margin(s) if s else constant(1)) for k, r, s in parts
        )
        rest, *slope = p.by_power_of(atom)
        conclusion = Term(head, (ZERO, rest.as_term()))
        summands = [(term(k), *algebra.row(r).factors, *([s] if s else [])) for k, r, s in parts]
        summands += [(-atom, signs[parts[0][1]])] if slope else []
        script.cut(conclusion, by(rules.deny, then=[leaf([(ONE, negation(conclusion)), *summands], algebra)]))
        found.append(conclusion)

    sides = [(k, r) for r in signs for k in ((1, -1) if r.head == "==" else (1,))]
    ways = {
        (k, r): 0 if signs[r].head == "==" else k * (1 if signs[r].parts[0] is ZERO else -1) for k, r in sides
    }
    for (k, first), way in ways.items():
        if way == 0 and k == 1 and first.head != "==":
            derive(first.head, [(1, first, None)])
        for (j, second), other in ways.items():
            if way > 0 > other and first is not second:
                head = "<" if "<" in (first.head, second.head) else "<="
                derive(head, [(k, first, signs[second]), (j, second, signs[first])])
    return found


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
        return math.inf if low is high else 4 / (1 + abs(low or high or 0))
    return high - low

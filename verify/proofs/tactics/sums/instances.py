"""Use what holds for all indices at those that a problem has, and name where each extremum is attained."""

from collections import defaultdict
from fractions import Fraction

from verify.proofs.kernel import facts
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.polynomials import Polynomial, margin, normal, polynomial
from verify.proofs.kernel.terms import (
    SYMBOLS,
    TOTALS,
    Term,
    at,
    conjuncts,
    negation,
    occurs,
    subterms,
    whole,
)
from verify.proofs.tactics.arithmetic.algebra import Algebra
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.arithmetic.solver import relations_in
from verify.proofs.tactics.atoms.problem import Problem
from verify.proofs.tactics.proof import Proof

MAX_INSTANCES = 60
VARIABLE = whole("variable#")
Position = tuple[object, int]  # A sequence and one of its subscripts, or a sum and one of its ends.


class Instances:
    def __init__(self, problem: Problem) -> None:
        self.problem, self._used = problem, set[tuple[Term, Term]]()
        self._opened: set[tuple[Term, int]] = set()
        self._chosen: list[tuple[Term, Term]] = []  # Each named index, after the end of its range.
        # Each is known to be large. That tells whether an extremum in it needs bounding from above or below.
        self._large: list[Polynomial] = []
        for hypothesis in problem.script.goal.given:
            self._note(hypothesis)

    def grow(self, rounds: int) -> None:
        """A recurrence would bring new indices for ever, so after the first round it gets no more."""
        for count in range(rounds):
            before = len(self._used), len(self._opened)
            self._open_extrema()
            self._instantiate(with_shifts=count == 0 or bool(self._chosen and count == 1))
            if before == (len(self._used), len(self._opened)):
                break

    def _note(self, formula: Term) -> None:
        if formula.head == "all":
            self.problem.offer(formula)
        elif formula.head == "some":
            self._choose(formula)
        for relation in relations_in(formula):
            both_ways = relation.head in ("==", "!=") or formula is not relation
            self._large += [margin(relation), *([margin(relation).scaled(Fraction(-1))] if both_ways else [])]

    def _choose(self, formula: Term) -> Term:
        problem, script = self.problem, self.problem.script
        index = problem.search.index(formula, script.goal)
        known = len(script.goal.given)
        script.choose(formula, index)
        self._chosen.append((normal(formula.parts[1]), index))
        for new in script.goal.given[known:]:
            problem.assume(new)
        return index

    def _open_extrema(self) -> None:
        problem = self.problem
        for extremum, way in [pair for p in self._large for pair in _extrema(p, problem.algebra)]:
            if (extremum, way) in self._opened:
                continue
            self._opened.add((extremum, way))
            if (way > 0) == (extremum.head == "max_over"):
                attained = problem.script.use(problem.plainly, facts.extremum_is_attained, extremum)
                if attained is not None:
                    self._large.append(polynomial(way * at(extremum, self._choose(attained))))
            else:
                problem.offer(problem.script.cite(facts.extremum_bounds, extremum))

    def _instantiate(self, with_shifts: bool) -> None:
        ground = _ground_indices(list(self.problem.atoms))
        place = 0
        while place < len(self.problem.offered):  # An instance may be a quantifier itself.
            quantifier, place = list(self.problem.offered)[place], place + 1
            for index in self._candidates(quantifier, ground, with_shifts):
                if (quantifier, index) not in self._used and len(self._used) < MAX_INSTANCES:
                    self._used.add((quantifier, index))
                    self._use(quantifier, index)

    def _candidates(
        self, quantifier: Term, ground: dict[Position, list[Term]], with_shifts: bool
    ) -> list[Term]:
        patterns = _patterns(normal(at(quantifier, VARIABLE)))
        is_recurrence = len({shift for _, shift in patterns}) > 1
        found = [normal(index - shift) for position, shift in patterns for index in ground[position]]
        found = found if with_shifts or not is_recurrence else []
        found += [index for end, index in self._chosen if end is normal(quantifier.parts[1]) and not patterns]
        if not patterns:
            found += [u for u in self.problem.atoms if u.head == "whole" and "#" in str(u.label)]
        return list(dict.fromkeys((*found, *self.problem.wanted.get(quantifier, ()))))

    def _use(self, quantifier: Term, index: Term) -> None:
        """If the index may or may not be in the range, the solver gets the implication."""
        script = self.problem.script
        formula = script.instance(quantifier, index)
        body = script.conclude(formula, linear) or script.conclude(formula, self._guard)
        if body is None:
            in_range, body = formula.parts
            if any(linear(script.goal.instead(negation(bound))) for bound in conjuncts(in_range)):
                return
            self.problem.assume(formula)
            parts = [part for part in conjuncts(body) if part.head not in ("all", "some")]
        else:
            self.problem.assume(body)
            parts = list(conjuncts(body))
        for part in parts:
            self._note_instance(part, quantifier)

    def _guard(self, goal: Goal) -> Proof | None:
        """An index may be a term of an integer sequence, which a hypothesis confines."""
        has_entry = any(u.head in SYMBOLS and u.parts for u in subterms(goal.claim))
        return self.problem.plainly(goal) if has_entry else None

    def _note_instance(self, formula: Term, quantifier: Term) -> None:
        """The extremum that a bound is about gets no new direction from it."""
        known = len(self._large)
        self._note(formula)
        own = [u for u, _ in self._opened if occurs(u, normal(quantifier))]
        for extremum in own:
            self._large[known:] = [p.by_power_of(extremum)[0] for p in self._large[known:]]


def _extrema(p: Polynomial, algebra: Algebra) -> list[tuple[Term, int]]:
    """Each extremum in it, with 1 if it is thereby large and -1 if small. Other factors count as positive."""
    found = []
    for monomial, c in p.coefficients.items():
        sign = (1 if c > 0 else -1) * (-1) ** sum(map(algebra.is_negative, monomial))
        for atom in monomial:
            if atom.head in ("max_over", "min_over"):
                found.append((atom, sign))
            else:
                inside = [u for u in subterms(atom) if u.head in ("max_over", "min_over") and not u.loose]
                found += [(u, way) for u in inside for way in (1, -1)]
    return found


def _positions(u: Term) -> list[tuple[Position, Term]]:
    if u.head in SYMBOLS or u.head == "entry":
        return [
            ((u.label or u.parts[0], place), index)
            for place, index in enumerate(u.parts)
            if index.sort == "n"
        ]
    return [((u.parts[-1], place), end) for place, end in enumerate(u.parts[:2])] if u.head in TOTALS else []


def _ground_indices(atoms: list[Term]) -> dict[Position, list[Term]]:
    ground: dict[Position, list[Term]] = defaultdict(list)
    for u in subterms(*atoms):
        for position, index in _positions(u):
            if not index.loose and index not in ground[position]:
                ground[position].append(index)
    return ground


def _patterns(body: Term) -> list[tuple[Position, Term]]:
    """Where the variable stands in it as `variable + shift`."""
    found = []
    for position, index in (pair for u in subterms(body) for pair in _positions(u)):
        shift = normal(index - VARIABLE)
        if not shift.loose and not occurs(VARIABLE, shift):
            found.append((position, shift))
    return found

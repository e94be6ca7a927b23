"""The methods. Each multiplies the matrices out, and leaves a goal about numbers to the others."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import product

from verify.proofs.kernel import facts, matrix_facts
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.matrices import definite, semidefinite, trace
from verify.proofs.kernel.polynomials import margin, normal
from verify.proofs.kernel.terms import (
    FALSE,
    ONE,
    PROPERTIES,
    RELATIONS,
    TOTALS,
    ZERO,
    Term,
    conjuncts,
    implies,
    le,
    replaced,
    rewritten,
    subterms,
)
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.matrices.entries import about_sequences, as_sums
from verify.proofs.tactics.matrices.instances import NUMBERS, Instance, Instances, numbers_in
from verify.proofs.tactics.matrices.knowledge import Knowledge, has_matrices
from verify.proofs.tactics.proof import Proof, Tactic
from verify.proofs.tactics.search import Search, closed_parts

MAX_INSTANCES = 16  # In one round. More would swamp the solver.


def matrix_condition(goal: Goal, search: Search) -> "Proof | None":
    """A side condition, such as that a determinant is not 0."""
    if goal.claim.head in ("definite", "semidefinite"):
        known = Knowledge(goal, search)
        kind = definite if goal.claim.head == "definite" else semidefinite
        return known.script.finish(linear) if known.shows(kind, goal.claim.parts[0]) else None
    reduction = _reduction(goal, search)
    return reduction.attempt(reduction.plain, search.follows) if reduction else None


def matrices(goal: Goal, search: Search) -> "Proof | None":
    if (reduction := _reduction(goal, search)) is None:
        return None
    for reduced in reduction.goals():
        if proof := reduction.attempt(reduced, search.follows):
            return proof
    _, *with_instances = reduction.goals()
    in_sums = [(reduced, partial(about_sequences, search=search)) for reduced in reduction.as_sums]
    ways: list[tuple[Goal, Tactic]] = [
        *in_sums,
        *((reduced, search.prove) for reduced in dict.fromkeys(with_instances)),
    ]
    for depth, (reduced, tactic) in product(sorted({0, search.depth}), ways):
        with search.allowing(depth):
            if proof := reduction.attempt(reduced, tactic):
                return proof
    return None


def _reduction(goal: Goal, search: Search) -> "Reduction | None":
    """None if the goal has no matrix, or is one that a reduction has left."""
    if goal.claim.head not in RELATIONS and goal.claim is not FALSE:
        return None
    own = [u for u in subterms(normal(goal.claim)) if u.head in NUMBERS]
    if search.explained:
        if all(u in search.explained or u.loose for u in own):
            return None
    elif not own and all(u.head not in NUMBERS for u in subterms(*goal.given)):
        return None
    if (goal, Reduction) not in search.kept:
        search.kept[goal, Reduction] = None
        search.kept[goal, Reduction] = Reduction(goal, search)
    found = search.kept[goal, Reduction]
    return found if isinstance(found, Reduction) else None


class Reduction:
    """One goal about matrices, and the goals about numbers that suffice for it."""

    def __init__(self, goal: Goal, search: Search) -> None:
        self.goal, self.search = goal, search
        self.known = Knowledge(goal, search)
        if goal.claim.head == "==" and all(side.head == "entry" for side in goal.claim.parts):
            left, right = (side.parts[0] for side in goal.claim.parts)
            if left.shape == right.shape:
                self.known.equate(left, right)
        self.properties = [h for h in goal.given if h.head in PROPERTIES]
        self.stated = [h for h in goal.given if h.head.removeprefix("not_") not in PROPERTIES]
        self.stated += [h for h in self.known.inequalities if h not in goal.given]
        self.instances = Instances(self.known, [goal.claim, *(h for h in self.stated if h.head != "!=")])
        self.meanings = self.instances.meanings()

    def attempt(self, reduced: Goal, tactic: Tactic) -> "Proof | None":
        if (proof := self._among_numbers(reduced, tactic)) is None:
            return None
        script = self.known.script.copy()
        script.cut(reduced.claim, proof)
        if (back := implies(reduced.claim, self.goal.claim)) in script.goal.given:
            script.conclude(back, linear)
        return script.finish(linear)

    def _among_numbers(self, reduced: Goal, tactic: Tactic) -> "Proof | None":
        """Meanwhile, a goal that has no new number of a matrix is not reduced again."""
        before = self.search.explained
        self.search.explained = before.union(closed_parts(*map(normal, (reduced.claim, *reduced.given))))
        try:
            return linear(reduced) or tactic(reduced)
        finally:
            self.search.explained = before

    @cached_property
    def plain(self) -> Goal:
        """With what each of its numbers is, and its sign."""
        given = [
            *self._rewritten(self.stated),
            *self._rewritten(self.meanings),
            *self._signs([*self.instances.numbers, *self.instances.as_written]),
        ]
        positive = {normal(h.parts[1]) for h in given if h.head == "<" and h.parts[0] is ZERO}
        given = [
            h for h in given if h.head != "!=" or h.parts[1] is not ZERO or normal(h.parts[0]) not in positive
        ]
        return self._goal(self.known.reduced(self.goal.claim), given)

    def goals(self) -> Iterator[Goal]:
        yield self.plain
        if self._by_the_trace:
            yield self._with_sums_of_rows.assuming(*self._by_the_trace)
        yield self._with_close_instances
        yield self._with_far_instances

    @cached_property
    def _by_the_trace(self) -> list[Term]:
        """The bounds on determinants that have a size in them. Powers are hard enough with no other fact."""
        outside, found = _outside_matrices(self.plain.claim), []
        bases = [u.parts[0] for u in closed_parts(self.plain.claim) if u.head in ("^", "log")]
        for m in (u.parts[0] for u in numbers_in(self.plain.claim) if u.head == "det"):
            size = m.shape[0]
            if size in outside and self.known.shows(semidefinite, m):
                ridge = [c.as_term() for word, c in self.known.ring.words(m).items() if not word]
                means = [
                    base * scale
                    for base in reversed(bases)
                    for scale in (*ridge, ONE)
                    if not has_matrices(base)
                ]
                mean = next(
                    (c for c in (*means, trace(m) / size) if self._shows(le(trace(m), c * size))), None
                )
                found += (
                    self.instances.cite(Instance(matrix_facts.determinant_and_trace, (m, mean)))
                    if mean
                    else []
                )
        return found

    def _shows(self, formula: Term) -> bool:
        goal = self._with_sums_of_rows.instead(self.known.reduced(formula))
        if (proof := self._among_numbers(goal, self.search.follows)) is not None:
            self.known.script.cut(goal.claim, proof)
        return proof is not None and self.known.carry(goal.claim, formula)

    @cached_property
    def _with_sums_of_rows(self) -> Goal:
        summed = [formula for h in self.plain.given if h.head == "all" for formula in self._summed(h)]
        self.instances.numbers += [u for u in numbers_in(*summed) if u not in self.instances.numbers]
        return self.plain.assuming(*summed)

    @cached_property
    def _with_close_instances(self) -> Goal:
        """They speak of no number that the goal lacks."""
        return self._with_instances(self._with_sums_of_rows, 0)

    @cached_property
    def _with_far_instances(self) -> Goal:
        return self._with_instances(self._with_close_instances, 1)

    @cached_property
    def _candidates(self) -> list[tuple[Instance, Term]]:
        instances = list(self.instances.candidates())
        return [
            (instance, relation)
            for instance in instances
            for relation in self.instances.conclusions(instance)
        ]

    def _with_instances(self, goal: Goal, most_new: int) -> Goal:
        own = {*self.instances.numbers}
        wanted = set(numbers_in(goal.claim))
        seen = {_scale_free(h) for h in goal.given if h.head in RELATIONS}
        chosen: list[
            tuple[bool, int, int, Instance, Term]
        ] = []  # The claim's numbers first, then the shortest.
        for instance, relation in self._candidates:
            numbers = {u for u in numbers_in(margin(relation).as_term()) if u.parts[0].head != "identity"}
            new = {u for u in numbers - own if not self._is_known(u)}
            if len(new) == most_new and numbers & own and _scale_free(relation) not in seen:
                chosen.append((not numbers & wanted, normal(relation).size, len(chosen), instance, relation))
        found: list[Term] = []
        for *_, instance, relation in sorted(chosen):
            if len(found) < MAX_INSTANCES and _scale_free(relation) not in seen:
                cited = [formula for formula in self.instances.cite(instance) if formula is relation]
                seen.update(map(_scale_free, cited))
                found += cited
        more = Instances(self.known, found)
        more.numbers = [u for u in more.numbers if u not in own]
        return goal.assuming(*found, *more.meanings(), *self._signs(more.numbers))

    def _is_known(self, number: Term) -> bool:
        """Such as the determinant of lambda I, which has a value."""
        m = number.parts[0]
        return m.head == "scaled" and m.parts[1].head == "identity"

    @cached_property
    def as_sums(self) -> list[Goal]:
        """If some entries stand under a sum or a "for all", the goal with each product written as sums."""
        formulas = [self.plain.claim, *self._rewritten(self.stated)]
        if not any(u.head == "entry" and u.loose for u in subterms(*formulas)):
            return []
        parts = subterms(*formulas)
        first = int(any(u.head in (*TOTALS, "all") and u.parts[0] is ONE for u in parts))
        sums = {u: as_sums(u, first) for u in parts if u.head in ("trace", "entry") and not u.loose}
        claim, *given = (replaced(formula, sums) for formula in formulas)
        given = [new for old, new in zip(formulas[1:], given, strict=True) if self.known.carry(old, new)]
        if normal(self.known.reduced(claim)) is not normal(self.known.reduced(self.goal.claim)):
            return []
        return [self._goal(claim, given)]

    def _goal(self, claim: Term, given: list[Term]) -> Goal:
        if claim is not self.goal.claim:
            self.known.link(self.goal.claim, claim)
        return Goal(claim).assuming(*given, *self.properties)

    def _rewritten(self, formulas: list[Term]) -> list[Term]:
        return [
            plain for formula in formulas if self.known.carry(formula, plain := self.known.reduced(formula))
        ]

    def _signs(self, numbers: list[Term]) -> list[Term]:
        instances = [instance for number in numbers for instance in self.instances.signs(number)]
        return [formula for instance in instances for formula in self.instances.cite(instance)]

    def _summed(self, hypothesis: Term) -> Iterator[Term]:
        """What holds of every row or column, added up, if that leaves no sum of entries."""
        first, last, body = hypothesis.parts
        for relation in conjuncts(body):
            if relation.head not in ("<=", "<", "==") or all(u.head != "entry" for u in subterms(relation)):
                continue
            low, high = relation.parts
            for gap in (high - low, low - high) if relation.head == "==" else (high - low,):
                total = self.known.reduced(Term("sum", (first, last, gap)))
                if not any(u.head == "entry" and u.loose for u in subterms(total)):
                    each = self.known.script.cite(facts.term_by_term, Term("lambda", (gap,)), first, last)
                    shown = self.known.script.conclude(
                        each, lambda goal: self.search.follows(Goal(goal.claim, (hypothesis,)))
                    )
                    yield from self._rewritten([shown] if shown else [])


def _outside_matrices(u: Term) -> list[Term]:
    return subterms(rewritten(u, lambda part, _: ZERO if part.head in NUMBERS else None))


def _scale_free(relation: Term) -> tuple[str, Term]:
    gap = margin(relation)
    return relation.head, gap.scaled(1 / abs(gap.in_order()[0][1])).as_term() if gap else ZERO

"""Instances of the facts on traces and determinants, chosen by the numbers that they speak of."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, combinations_with_replacement, permutations
from typing import NamedTuple

from verify.proofs.kernel import matrix_facts as facts
from verify.proofs.kernel.matrices import (
    definite,
    dot,
    identity,
    inverse,
    minus,
    plus,
    semidefinite,
    trace,
    transpose,
    unit,
)
from verify.proofs.kernel.polynomials import normal
from verify.proofs.kernel.terms import ONE, RELATIONS, Term, conjuncts
from verify.proofs.kernel.words import as_matrix
from verify.proofs.tactics.matrices.knowledge import Knowledge, updates
from verify.proofs.tactics.proof import Fact, stated
from verify.proofs.tactics.search import closed_parts

NUMBERS = ("trace", "det", "entry")
MAX_FRAMES, MAX_BASES = 14, 6  # Of one size. More would find a few more proofs, and slow every failure.


class Instance(NamedTuple):
    fact: Fact
    arguments: tuple[Term, ...]
    needs: tuple[Term, ...] = ()  # Matrices that must be shown to be semidefinite.


def numbers_in(*terms: Term) -> list[Term]:
    """The traces, determinants and entries in their normal forms."""
    return [u for u in closed_parts(*map(normal, terms)) if u.head in NUMBERS]


class Instances:
    def __init__(self, known: Knowledge, formulas: list[Term]) -> None:
        self.known = known
        self.numbers = numbers_in(*map(known.reduced, formulas))
        self.as_written = numbers_in(*formulas)
        self.parts = closed_parts(*formulas, *self.numbers)

    def conclusions(self, instance: Instance) -> list[Term]:
        """What it would say of numbers, multiplied out."""
        return [
            self.known.reduced(relation)
            for relation in _relations(stated(instance.fact, *instance.arguments))
        ]

    def cite(self, instance: Instance) -> list[Term]:
        if not all(self.known.shows(semidefinite, m) for m in instance.needs):
            return []
        found = [
            part for part in self.known.use(instance.fact, *instance.arguments) if part.head in RELATIONS
        ]
        return [plain for part in found if self.known.carry(part, plain := self.known.reduced(part))]

    # What each number is. These are always cited.

    def meanings(self) -> list[Term]:
        found: list[Term] = []
        own, waiting = set(self.numbers), list(self.numbers)
        while waiting:
            number = waiting.pop()
            for instance in self._meanings(number, number in own):
                found += self.cite(instance)
            new = [u for u in numbers_in(*found) if u not in self.numbers]
            self.numbers += new
            waiting += new
        self.parts = closed_parts(*self.parts, *self.numbers)
        return found

    def _meanings(self, number: Term, is_the_goals: bool) -> Iterator[Instance]:
        m = number.parts[0]
        if m.head == "identity":
            yield Instance(facts.entry_of_an_identity, (*m.parts, *number.parts[1:]))
        elif number.head == "det":
            yield from self._of_a_determinant(m, is_the_goals)

    def _of_a_determinant(self, m: Term, is_the_goals: bool) -> Iterator[Instance]:
        if self.known.shows(definite, m):
            yield Instance(facts.definite_matrix, (m,))
        elif self.known.shows(semidefinite, m):
            yield Instance(facts.semidefinite_matrix, (m,))
        if m.head == "scaled":
            yield Instance(facts.determinant_of_a_multiple, m.parts)
        elif m.head == "inverse":
            yield Instance(facts.determinant_of_an_inverse, m.parts)
        elif m.head == "@" and m.parts[0].shape == m.shape:
            yield Instance(facts.determinant_of_a_product, (m.parts[0], dot(*m.parts[1:])))
        sizes = {u.parts[0].shape[0] for u in self.numbers if u.head == "det" and is_the_goals}
        for rest, u, v in updates(self.known.ring.words(m), m.shape):
            if v.shape[0] in {ONE, *sizes} and self.known.is_invertible(rest):
                self.known.invert(rest)
                yield Instance(facts.determinant_lemma, (rest, u, v))

    # Inequalities, and other facts of which there are too many to cite them all.

    def signs(self, number: Term) -> Iterator[Instance]:
        """It may be the trace of A times X X^T."""
        word = _word_of(number) if number.head != "det" else []
        for turn in (word[k:] + word[:k] for k in range(len(word))):
            for cut in range(len(turn)):
                first = dot(*turn[:cut]) if cut else identity(turn[0].shape[0])
                second = dot(*turn[cut:])
                if first.shape[0] is first.shape[1] and self._are_semidefinite(first, second):
                    yield Instance(facts.trace_of_a_product, (first, second))
                    return

    def _are_semidefinite(self, *matrices: Term) -> bool:
        return all(self.known.shows(semidefinite, m) for m in matrices)

    def candidates(self) -> Iterator[Instance]:
        yield from self._of_determinants()
        for a in self._bases:
            frames = [x for x in self._frames if x.shape[0] is a.shape[0]]
            for x, y in combinations(frames, 2):
                if x.shape == y.shape:
                    yield Instance(facts.cauchy_schwarz_in_a_norm, (a, x, y))
        squares = [dot(x, transpose(x)) for x in self._frames]
        for a in (*self._bases, *self._gaps):
            for b in (*squares, *self._bases):
                if a.shape == b.shape:
                    yield Instance(facts.trace_of_a_product, (a, b), (a, b))

    def _of_determinants(self) -> Iterator[Instance]:
        determined = [u.parts[0] for u in self.numbers if u.head == "det"]
        for a in determined:
            if any(u.head == "product" for u in self.parts):
                yield Instance(facts.hadamard, (a,), (a,))
            for c in {c.as_term(): None for b in determined for c in self.known.ring.words(b).values()}:
                yield Instance(facts.determinant_of_a_multiple, (c, a))
        for a, b in combinations_with_replacement(determined, 2):
            if a.shape == b.shape:
                yield from (Instance(facts.determinant_of_a_product, pair) for pair in ((a, b), (b, a)))
        for a, gap in self._pairs if determined else ():
            yield Instance(facts.determinant_of_a_sum, (a, gap))
        has_logarithms = any(u.head == "log" for u in self.parts)
        for a, b in permutations(self._definite, 2) if determined and has_logarithms else ():
            if a.shape == b.shape:
                yield Instance(facts.concave_log_determinant, (a, b))

    @cached_property
    def _definite(self) -> list[Term]:
        """The positive definite matrices in the goal, and those of their summands that are."""
        named = [u.parts[0] for u in self.parts if u.head in ("inverse", "det", "definite")]
        named += [h.parts[0] for h in self.known.stated]
        named += [u for u in self.parts if u.head == "plus" and u.shape[0] is u.shape[1]]
        named += [as_matrix({w: c}, m.shape) for m in named for w, c in self.known.ring.words(m).items()]
        named += [identity(size) for u in self.parts for size in u.shape]
        found = self._distinct([m for m in named if m.shape[0] is not ONE and self.known.shows(definite, m)])
        for m in found[:MAX_BASES]:
            if any(u.head in ("inverse", "log") for u in self.parts):
                self.known.invert(m)
        return found[:MAX_BASES]

    @cached_property
    def _bases(self) -> list[Term]:
        """Semidefinite matrices that may stand in the middle of a form."""
        inverses = [u for u in self.parts if u.head == "inverse"]
        identities = [identity(size) for u in self.parts for size in u.shape if size is not ONE]
        named = [*identities, *(m for m in self._definite if m.head != "scaled"), *inverses]
        named += [h.parts[0] for h in self.known.stated]
        return self._distinct([m for m in named if self.known.shows(semidefinite, m)])

    @cached_property
    def _pairs(self) -> list[tuple[Term, Term]]:
        """A positive definite matrix, and what another in the goal has more."""
        pairs = [(a, minus(b, a)) for a, b in permutations(self._definite, 2) if a.shape == b.shape]
        return [(a, gap) for a, gap in pairs if self.known.shows(semidefinite, gap)]

    @cached_property
    def _gaps(self) -> list[Term]:
        """Differences that are semidefinite, such as trace(A) I - A."""
        found = []
        grams = [dot(x, transpose(x)) for x in self._frames if x.shape[0] is not ONE and x.head != "identity"]
        for a in (*self._bases, *grams):
            has_its_trace = set(numbers_in(self.known.reduced(trace(a)))) <= set(self.numbers)
            if a.head != "identity" and has_its_trace and self.known.shows(semidefinite, a):
                found += self.known.use(facts.below_its_trace, a)
        for a, gap in self._pairs:
            if self.known.carry(semidefinite(gap), semidefinite(minus(plus(a, gap), a))):
                found += self.known.use(facts.larger_matrix, a, plus(a, gap))
        return [formula.parts[0] for formula in found]

    @cached_property
    def _frames(self) -> list[Term]:
        """Columns, and other matrices, that may stand at the right of a form."""
        products = [list(u.parts) for u in self.parts if u.head == "@"]
        products += [_word_of(u) for u in self.numbers if u.head != "det"]
        ends = []
        for word in products:
            ends += [dot(*word[k:]) for k in range(len(word))]
            ends += [transpose(dot(*word[:k])) for k in range(1, len(word) + 1)]
        ends = [x for x in ends if x.shape[0] is not ONE]
        columns = self._distinct([x for x in ends if x.shape[1] is ONE])
        inverted = [u.parts[0] for u in self.parts if u.head == "inverse"]
        duals = [dot(inverse(a), x) for a in inverted for x in columns if x.shape[0] is a.shape[0]]
        has_traces = any(u.head == "trace" and u.parts[0].shape[0] is not ONE for u in self.numbers)
        others = [x for x in ends if x.shape[1] is not ONE and has_traces]
        others += [identity(x.shape[0]) for x in others]
        by_size = sorted(self._distinct([*columns, *duals]), key=lambda x: self.known.reduced(x).size)
        return by_size[:MAX_FRAMES] + sorted(self._distinct(others), key=lambda x: x.size)[: MAX_FRAMES // 2]

    def _distinct(self, matrices: list[Term]) -> list[Term]:
        first: dict[Term, Term] = {}
        for m in matrices:
            first.setdefault(self.known.reduced(m), m)
        return [m for plain, m in first.items() if plain.head != "zeros"]


def _word_of(number: Term) -> list[Term]:
    """The factors whose product has this trace or entry for its trace."""
    m, *place = number.parts
    word = list(m.parts) if m.head == "@" else [m]
    before = [transpose(unit(m.shape[0], place[0]))] if place and m.shape[0] is not ONE else []
    after = [unit(m.shape[1], place[1])] if place and m.shape[1] is not ONE else []
    return [*before, *word, *after]


def _relations(formula: Term) -> Iterator[Term]:
    for part in conjuncts(formula):
        if part.head == "implies":
            yield from _relations(part.parts[1])
        elif part.head in RELATIONS:
            yield part

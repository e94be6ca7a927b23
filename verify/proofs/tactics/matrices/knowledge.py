"""What a goal's hypotheses show of its matrices: equations, inverses, and which are positive definite."""

from collections.abc import Callable, Iterator
from itertools import product

from verify.proofs.kernel import matrix_facts as facts
from verify.proofs.kernel import rules
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.matrices import (
    definite,
    det,
    dot,
    identity,
    inverse,
    minus,
    plus,
    same,
    scaled,
    semidefinite,
    transpose,
)
from verify.proofs.kernel.polynomials import is_reciprocal, normal
from verify.proofs.kernel.terms import ONE, TRUE, Term, conjuncts, implies, le, lt, ne, subterms
from verify.proofs.kernel.words import Ring, Words, as_matrix
from verify.proofs.tactics.arithmetic.linear import linear
from verify.proofs.tactics.proof import Fact, Proof, Script, by
from verify.proofs.tactics.search import Search, closed_parts

COST_OF_A_WORD = 40
Kind = Callable[[Term], Term]  # definite or semidefinite.


class Knowledge:
    """Each method that answers True has put its formula among the hypotheses of the script."""

    def __init__(self, goal: Goal, search: Search) -> None:
        self.script, self.search = Script(goal), search
        self.ring, self.equations = Ring(), list[Term]()
        self.inverted: list[Term] = []  # Matrices whose inverses the ring can cancel or rewrite.
        self.stated = [h for h in goal.given if h.head in ("definite", "semidefinite")]
        self._numbers = tuple(h for h in goal.given if not has_matrices(h))
        self.inequalities = [h for h in goal.given if h.head in ("<", "!=") and has_matrices(h)]
        self._subtracted: set[Term] = set()
        self._plain_ring, self._tried = Ring(), dict[Term, bool]()
        parts = closed_parts(goal.claim, *goal.given)
        for hypothesis in self.stated:
            self._unpack(hypothesis)
        equations = [h for h in self.script.goal.given if h.head == "same"]
        for equation in sorted(equations, key=lambda h: (h.parts[0] is not transpose(h.parts[1]), h.size)):
            self.learn(equation)
        self.inequalities += [self._apart(h) for h in goal.given if h.head == "not_same"]
        for u in parts:
            if is_reciprocal(u) and u.parts[0].head in ("real", "whole"):
                self.learn(ne(u.parts[0], 0))
            elif u.head == "inverse":
                self.invert(u.parts[0])
        self._relate_powers([u for u in parts if u.head == "matrix_power"])
        self._push_through([u for u in parts if u.head == "matrix"])

    def reduced(self, u: Term) -> Term:
        self.search.budget.spend(COST_OF_A_WORD * (1 + self.ring.work))
        self.ring.work = 0
        return self.ring.reduced(u)

    def has(self, formula: Term) -> bool:
        return all(part in self.script.goal.given for part in conjuncts(formula))

    def about_numbers(self, goal: Goal) -> "Proof | None":
        """The tactic for a premise. It is a hypothesis, or follows from those that have no matrix."""
        if goal.claim.head == "and":
            return self.search.unpacked(goal, self.about_numbers)
        if goal.claim in goal.given or has_matrices(goal.claim):
            return linear(goal)
        return self.search.follows(Goal(goal.claim, self._numbers))

    def use(self, fact: Fact, *arguments: Term) -> list[Term]:
        """Those of its conclusions whose premises are known."""

        def conclusions(formula: Term) -> Iterator[Term]:
            for part in conjuncts(formula):
                if part.head != "implies":
                    yield part
                elif self._may_hold(part.parts[0]) and (
                    then := self.script.conclude(part, self.about_numbers)
                ):
                    yield from conclusions(then)

        return list(conclusions(self.script.cite(fact, *arguments)))

    def carry(self, known: Term, wanted: Term) -> bool:
        """From a formula to one that is the same when multiplied out."""
        if self.has(wanted):
            return True
        if normal(self.reduced(known)) is not normal(self.reduced(wanted)):
            return False
        return self.link(known, wanted) and bool(self.script.conclude(implies(known, wanted), linear))

    def link(self, u: Term, v: Term) -> bool:
        """Cite that they are the same when multiplied out, with no equation if none is needed."""
        self._plain_ring.work = 0
        is_plain = normal(self._plain_ring.reduced(u)) is normal(self._plain_ring.reduced(v))
        equations = [] if is_plain else self.equations
        return bool(self.script.use(self.about_numbers, facts.matrix_algebra, u, v, *equations))

    def learn(self, equation: Term) -> None:
        """Let the ring use it, if that divides by nothing that may be 0."""
        if equation in self.equations or self.reduced(equation) is TRUE:
            return
        self.ring.learn(equation)
        if all(self.script.have(premise, self.about_numbers) for premise in self.ring.premises):
            self.equations.append(equation)
        else:
            self.ring = Ring(self.equations)

    def _apart(self, hypothesis: Term) -> Term:
        options = self.script.cite(facts.distance_of_matrices, *hypothesis.parts)
        equal, apart = options.parts
        absurd = by(rules.absurd, hypothesis, then=[by(rules.assumption, equal)])
        return self.script.cut(apart, by(rules.cases, options, then=[absurd, by(rules.assumption, apart)]))

    # Inverses.

    def is_invertible(self, m: Term) -> bool:
        wanted = ne(det(m), 0)
        if self.shows(definite, m):
            return self.script.have(wanted, linear)
        return self._has_a_determinant(m)

    def _has_a_determinant(self, m: Term) -> bool:
        wanted = ne(det(m), 0)
        return self._is_stated(wanted) or self.script.have(wanted, linear)

    def invert(self, m: Term) -> None:
        words = self.ring.words(m)
        if m.shape[0] is ONE or any(self.reduced(other) is self.reduced(m) for other in self.inverted):
            return
        if not self.is_invertible(m):
            return
        self.inverted.append(m)
        if len(words) == 1 and all(letter.shape == m.shape for letter in next(iter(words))):
            factors = [letter for letter in next(iter(words)) if (letter,) not in words]
            for letter in factors:
                self.invert(letter)
            if factors or () in words:
                return
        for rest, column, row in updates(words, m.shape):
            if column.shape[1] is ONE and self.is_invertible(rest):
                self.invert(rest)
                self.carry(ne(det(m), 0), ne(det(plus(rest, dot(column, row))), 0))
                return self.learn(self.use(facts.sherman_morrison, rest, column, row)[0])
        for equation in self.use(facts.inverse_matrix, m):
            self.learn(equation)

    def equate(self, a: Term, b: Term) -> bool:
        """Let the ring use a = b, if they are equal once multiplied by invertible matrices."""
        sides = ([identity(size), *(m for m in self.inverted if m.shape[0] is size)] for size in a.shape)
        for left, right in product(*sides) if self.reduced(same(a, b)) is not TRUE else ():
            multiplied = same(dot(left, a, right), dot(left, b, right))
            if self.carry(TRUE, multiplied) and self.is_invertible(left) and self.is_invertible(right):
                self.learn(self.use(facts.cancelling_factors, left, a, b, right)[0])
                return True
        return False

    def _push_through(self, symbols: list[Term]) -> None:
        """A X = X B gives A^-1 X = X B^-1."""
        for a, b, x in product(self.inverted, self.inverted, symbols):
            fits = a is not b and x.shape == (a.shape[0], b.shape[0])
            if fits and self.reduced(same(dot(a, x), dot(x, b))) is TRUE:
                self.equate(dot(inverse(a), x), dot(x, inverse(b)))

    def _relate_powers(self, powers: list[Term]) -> None:
        for power in powers:
            base, exponent = power.parts
            if any(other.parts[0] is base and normal(other.parts[1] - exponent) is ONE for other in powers):
                for equation in reversed(self.use(facts.next_matrix_power, base, exponent)):
                    self.learn(equation)

    # Positive definite and semidefinite matrices.

    def shows(self, kind: Kind, m: Term) -> bool:
        if kind(m) not in self._tried:
            self._tried[kind(m)] = False
            found = self.has(kind(m)) or self._by_its_form(kind, m) or self._by_an_equal(kind, m)
            self._tried[kind(m)] = found
            if found:
                self._unpack(kind(m))
        return self._tried[kind(m)] or self.has(kind(m))

    def _unpack(self, formula: Term) -> None:
        (m,) = formula.parts
        if formula.head == "definite":
            self.use(facts.definite_matrix, m)
        self.use(facts.semidefinite_matrix, m)

    def _may_hold(self, premise: Term) -> bool:
        """A premise about matrices is not searched for."""
        return all(self._is_stated(part) for part in conjuncts(premise) if has_matrices(part))

    def _is_stated(self, formula: Term) -> bool:
        like = (h for h in self.inequalities if h.head == formula.head)
        return self.has(formula) or any(self.carry(h, formula) for h in like) or self._of_an_identity(formula)

    def _of_an_identity(self, formula: Term) -> bool:
        """Such as that a unit column has a positive norm."""
        plain = self.reduced(formula) if formula.head == "<" else formula
        number = plain.parts[-1]
        if formula.head != "<" or number.head != "entry" or number.parts[0].head != "identity":
            return False
        meaning = self.script.cite(facts.entry_of_an_identity, *number.parts[0].parts, *number.parts[1:])
        indicator = Goal(plain.with_parts(plain.parts[0], meaning.parts[1]), self._numbers)
        if (proof := self.search.follows(indicator)) is None:
            return False
        self.script.cut(indicator.claim, proof)
        return self.script.have(plain, linear) and self.carry(plain, formula)

    def _by_its_form(self, kind: Kind, m: Term) -> bool:
        if m.head == "identity":
            self._unpack(self.script.cite(facts.definite_identity, *m.parts))
        elif m.head == "inverse" and self.shows(definite, m.parts[0]):
            self._unpack(definite(m))
        elif m.head == "scaled" and self.shows(kind, m.parts[1]):
            sign = lt if kind is definite else le
            if self.script.have(sign(0, m.parts[0]), self.about_numbers):
                self.use(facts.definite_multiple, *m.parts)
        elif m.head == "plus" and all(self.shows(semidefinite, part) for part in m.parts):
            for k, part in enumerate(m.parts):
                if self.shows(kind, part):
                    return self._by_adding(kind, part, plus(*m.parts[:k], *m.parts[k + 1 :]), m)
        elif m.head == "@" and self._is_a_gram_matrix(m) and kind is definite and self._has_a_determinant(m):
            self.use(facts.semidefinite_matrix, m)
        return self.has(kind(m))

    def _is_a_gram_matrix(self, m: Term) -> bool:
        """Whether the product is X^T A X, for an A that is semidefinite."""
        count, is_odd = divmod(len(m.parts), 2)
        x = dot(*m.parts[-count:])
        a = m.parts[count] if is_odd else identity(x.shape[0])
        if a.shape != (x.shape[0], x.shape[0]):
            return False
        known = semidefinite(dot(transpose(x), a, x))
        if self.reduced(known) is not self.reduced(semidefinite(m)) or not self.shows(semidefinite, a):
            return False
        self.use(facts.gram_matrix, a, x)
        return self.carry(known, semidefinite(m))

    def _by_adding(self, kind: Kind, first: Term, rest: Term, m: Term) -> bool:
        if not self.shows(semidefinite, rest):
            return False
        self.use(facts.definite_sum, first, rest)
        return self.carry(kind(plus(first, rest)), kind(m))

    def _by_an_equal(self, kind: Kind, m: Term) -> bool:
        """It is a matrix of a hypothesis, or one such and more, or its normal form shows it."""
        stated = [
            h.parts[0] for h in self.stated if h.parts[0].shape == m.shape and self.has(kind(h.parts[0]))
        ]
        if any(self.carry(kind(other), kind(m)) for other in stated):
            return True
        plainer = self.reduced(m)
        if plainer is not m and self.shows(kind, plainer):
            return self.carry(kind(plainer), kind(m))
        return any(self._by_subtracting(kind, other, m) for other in stated if other not in self._subtracted)

    def _by_subtracting(self, kind: Kind, stated: Term, m: Term) -> bool:
        words = self.ring.words(stated)
        if len(words) == 1 or not words.keys() & self.ring.words(m).keys():
            return False
        tried = dict(self._tried)
        self._subtracted.add(stated)
        found = self._by_adding(kind, stated, self.reduced(minus(m, stated)), m)
        self._subtracted.remove(stated)
        self._tried = tried  # What failed without that hypothesis may hold with it.
        return found


def has_matrices(u: Term) -> bool:
    return any(part.sort == "m" for part in subterms(u))


def updates(words: Words, shape: tuple[Term, ...]) -> Iterator[tuple[Term, Term, Term]]:
    """Each way to write it as A + U V, where U and V are not square."""
    for word, c in words.items() if len(words) > 1 else ():
        rest = as_matrix({other: d for other, d in words.items() if other != word}, shape)
        for cut in range(1, len(word)):
            if word[cut].shape[0] is not shape[0]:
                yield rest, scaled(c.as_term(), dot(*word[:cut])), dot(*word[cut:])

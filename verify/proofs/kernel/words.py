"""The normal form of a matrix: a sum of words, each with a polynomial for its coefficient.

A word is a product of letters, such as X^T, V^-1 or a unit column, and the empty word is an identity. A part
of a word that is 1 by 1 is a number, and joins the coefficient. Some equations serve to shorten words.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce

from verify.proofs.kernel import matrices
from verify.proofs.kernel.matrices import dot, identity, inverse, scaled, transpose, unit
from verify.proofs.kernel.polynomials import Monomial, Polynomial, constant, normal, polynomial, total
from verify.proofs.kernel.terms import (
    BINDERS,
    ONE,
    TRUE,
    ZERO,
    Refused,
    Term,
    abstracted,
    add,
    at,
    integers,
    le,
    ne,
    occurs,
    subterms,
    times,
)

MAX_LETTERS, MAX_WORK = 40, 20_000  # In one word, and the words that one ring multiplies out.

Word = tuple[Term, ...]
Words = dict[Word, Polynomial]


class Ring:
    """What it answers is equal to what it was given, wherever its `premises` hold."""

    def __init__(self, equations: Sequence[Term] = ()) -> None:
        self.premises: list[Term] = []
        self._symmetric: set[Term] = set()
        self._rules: dict[Word, Words] = {}
        self._divisors: set[Term] = set()  # Atoms that the premises keep from 0.
        self.work = self._binders = 0
        self._forget()
        for equation in equations:
            self.learn(equation)

    def learn(self, equation: Term) -> None:
        """Its longest word is to be replaced, or its left side if that is one word which the right lacks.

        It may also be a formula x != 0, so that x / x cancels.
        """
        self.premises.append(equation)
        if equation.head == "!=" and equation.parts[1] is ZERO:
            self._divisors.add(equation.parts[0])
            return self._forget()
        if equation.head != "same":
            raise Refused("that is not an equation of matrices")
        left, right = normal(equation).parts
        match sorted((gap := self.words(matrices.minus(left, right))), key=_rank):
            case [[m], [flipped]] if m.head == "matrix" and flipped is transpose(m):
                if all(c.value for c in gap.values()) and not total(gap.values()):
                    self._symmetric.add(m)
                    return self._forget()
        for a, b in ((left, right), (transpose(left), transpose(right))):
            if gap := self.words(matrices.minus(a, b)):
                word, *others = self.words(a) or gap
                if others or word not in gap or any(_places(word, other) for other in gap.keys() - {word}):
                    word = max(gap, key=_rank)
                self._solve_for(word, gap)

    def _solve_for(self, word: Word, gap: Words) -> None:
        if word and len(gap[word].coefficients) == 1:
            self.premises += [ne(atom, 0) for atom in gap[word].atoms()]
            self._divisors.update(gap[word].atoms())
            factor = polynomial(-1 / gap[word].as_term())
            self._rules[word] = {other: c * factor for other, c in gap.items() if other != word}
            self._forget()

    def _forget(self) -> None:
        self.reduced: Callable[[Term], Term] = cache(self._reduced)
        self.words: Callable[[Term], Words] = cache(self._words)
        self._word: Callable[[Word], Words] = cache(self._shortened)

    def _reduced(self, u: Term) -> Term:
        """A number, matrix or formula, with each matrix in its normal form."""
        if u.sort == "m":
            return as_matrix(self.words(u), normal(u).shape)
        if u.head == "same":
            gap = self.reduced(matrices.minus(*u.parts))
            return TRUE if gap.head == "zeros" else matrices.same(gap, matrices.zeros(*gap.shape))
        if u.head == "entry":
            m, row, column = normal(u).parts
            return self.reduced(
                matrices.trace(dot(transpose(unit(m.shape[0], row)), m, unit(m.shape[1], column)))
            )
        if u.head == "trace" or (u.head == "det" and u.parts[0].shape[0] is ONE):
            return self._trace(self.words(u.parts[0]), normal(u.parts[0].shape[0])).as_term()
        if u.head == "det":
            m = min(self.reduced(u.parts[0]), self.reduced(transpose(u.parts[0])), key=lambda m: _rank((m,)))
            return ONE if m.head == "identity" else matrices.det(m)
        return self._binder(u) if u.head in BINDERS else u.with_parts(*map(self.reduced, u.parts))

    def _words(self, m: Term) -> Words:
        match m.head, m.parts:
            case "zeros", _:
                return {}
            case "identity", [_]:
                return {(): constant(1)}
            case "plus", _:
                return self._sum(pair for part in m.parts for pair in self.words(part).items())
            case "@", _:
                return reduce(self._product, map(self.words, m.parts))
            case "scaled", [factor, inner]:
                return self._product({(): polynomial(self.reduced(factor))}, self.words(inner))
            case "transpose", [inner]:
                return self._sum((self._transposed(word), c) for word, c in self.words(inner).items())
            case "inverse", [inner]:
                return self._inverse(self.words(inner), normal(inner).shape)
        letter = normal(m.with_parts(*map(self.reduced, m.parts)))
        return self._word(() if letter in (unit(1, 0), matrices.ones(1)) else (letter,))

    def _inverse(self, words: Words, shape: tuple[Term, ...]) -> Words:
        """That of a product of square matrices is taken apart. Both are 0 if a factor is singular."""
        if len(words) == 1:
            [(word, c)] = words.items()
            if all(letter.shape == shape for letter in word):
                return self._sum([(tuple(map(inverse, reversed(word))), polynomial(1 / c.as_term()))])
        return self._word((inverse(as_matrix(words, shape)),))

    def _product(self, a: Words, b: Words) -> Words:
        return self._sum((first + second, c * d) for first, c in a.items() for second, d in b.items())

    def _sum(self, pairs: Iterable[tuple[Word, Polynomial]]) -> Words:
        summands: dict[Word, list[Polynomial]] = {}
        for long, c in pairs:
            self.work += 1 + len(c.coefficients)
            if len(long) > MAX_LETTERS or self.work > MAX_WORK:
                raise Refused("the matrices are too large to multiply out")
            for word, d in self._word(long).items():
                summands.setdefault(word, []).append(self._cancelled(c * d))
        return {word: c for word, parts in summands.items() if (c := total(parts))}

    def _cancelled(self, p: Polynomial) -> Polynomial:
        def without_pairs(monomial: Monomial) -> Monomial:
            atoms = list(monomial)
            for atom in self._divisors:
                while atom in atoms and atom**-1 in atoms:
                    atoms.remove(atom)
                    atoms.remove(atom**-1)
            return tuple(atoms)

        return total(Polynomial({without_pairs(monomial): c}) for monomial, c in p.coefficients.items())

    def _shortened(self, word: Word) -> Words:
        joints = _joints(word)
        if len(joints) > 1 and joints[:2] != [0, len(word)]:
            start, end = joints[:2]
            return self._product(self._word(word[start:end]), {word[:start] + word[end:]: constant(1)})
        if (rewritten := self._rewritten(word)) is not None:
            return rewritten
        return {(): self._trace_of(word)} if len(joints) > 1 else {word: constant(1)}

    def _rewritten(self, word: Word) -> Words | None:
        for old, new in self._rules.items():
            for start in _places(old, word):
                return self._sum(
                    (word[:start] + middle + word[start + len(old) :], c) for middle, c in new.items()
                )
        return None

    def _transposed(self, word: Word) -> Word:
        def flipped(letter: Term) -> Term:
            if letter.head in ("inverse", "matrix_power"):
                return letter.with_parts(self.reduced(transpose(letter.parts[0])), *letter.parts[1:])
            if letter.head == "transpose":
                return letter.parts[0]
            return letter if letter in self._symmetric else transpose(letter)

        return tuple(map(flipped, reversed(word)))

    def _trace(self, words: Words, size: Term) -> Polynomial:
        summands = (c * (self._trace_of(word) if word else self._count(size)) for word, c in words.items())
        return self._cancelled(total(summands))

    def _count(self, size: Term) -> Polynomial:
        """The trace of an identity."""
        if any(isinstance(u.label, int) for u in subterms(size)):
            raise Refused("the size of a matrix depends on an index")
        self.premises += [] if size is ONE else [integers(size), le(1, size)]
        return polynomial(size)

    def _trace_of(self, word: Word) -> Polynomial:
        """It is the same for each rotation of the word and of its transpose."""
        turns = [w[k:] + w[:k] for w in (word, self._transposed(word)) for k in range(len(w))]
        turns = [turn for turn in turns if turn[0].shape[0] is ONE] or turns
        least = min(turns, key=_rank)
        if len(_joints(least)) > 2:
            return self._trace(self._word(least), ONE)
        for turn in turns if word[0].shape[0] is not ONE else ():
            shorter = self._rewritten(turn)
            if shorter is not None and all(_rank(other) < _rank(least) for other in shorter):
                return self._trace(shorter, turn[0].shape[0])
        return polynomial(_as_number(least))

    def _binder(self, u: Term) -> Term:
        self._binders += 1
        index = Term("real", label=-self._binders)  # No other variable has such a label.
        body = self.reduced(at(u, index))
        self._binders -= 1
        ends = [self.reduced(end) for end in u.parts[:-1]]
        if u.head != "sum" or ends[0] not in (ZERO, ONE) or all(part.sort != "m" for part in subterms(body)):
            return u.with_parts(*ends, abstracted(index, body))
        column, summands = unit(normal(ends[1] - ends[0] + 1), normal(index - ends[0])), []
        for monomial, c in polynomial(body).coefficients.items():
            inside = [atom for atom in monomial if occurs(index, atom)]
            summed = self._contracted(inside, column, index) or u.with_parts(
                *ends, abstracted(index, times(*inside))
            )
            summands.append(times(c, summed, *(atom for atom in monomial if atom not in inside)))
        return add(*summands)

    def _contracted(self, atoms: list[Term], column: Term, index: Term) -> Term | None:
        """The product of these entries, summed over the unit columns e. The sum of e e^T is an identity."""
        rows = []  # For each way in which an atom is a row times e, that row.
        for atom in atoms:
            if atom.head != "entry":
                return None
            m, *place = atom.parts
            ways = zip((transpose(m), m), m.shape, place, reversed(m.shape), reversed(place), strict=True)
            rows += [
                dot(transpose(unit(*other)), side)
                for side, size, k, *other in ways
                if unit(size, k) is column
            ]
        if len(rows) != 2 or len(atoms) > 2:
            return None
        summed = matrices.trace(dot(rows[0], transpose(rows[1])) if atoms[1:] else atoms[0].parts[0])
        return None if occurs(index, summed) else self.reduced(summed)


def as_matrix(words: Words, shape: tuple[Term, ...]) -> Term:
    ordered = sorted(words, key=_rank)
    summands = [scaled(words[word].as_term(), dot(*word or [identity(shape[0])])) for word in ordered]
    return matrices.plus(*summands or [matrices.zeros(*shape)])


def _as_number(word: Word) -> Term:
    """Its trace, which is shown as an entry if it has a unit column at an end."""
    has_row = word[0].head == "transpose" and word[0].parts[0].head == "unit"
    has_column = word[-1].head == "unit"
    if not (has_row or has_column) or word[0].shape[0] is not ONE:
        return matrices.trace(dot(*word))
    row, column = word[0].parts[0].parts[1] if has_row else ZERO, word[-1].parts[1] if has_column else ZERO
    middle = word[has_row : len(word) - has_column]
    return matrices.entry(dot(*middle or [identity(word[0].shape[1])]), row, column)


def _joints(word: Word) -> list[int]:
    """The places, between its letters or at an end, where the size is 1."""
    sizes = [*(letter.shape[0] for letter in word), *(letter.shape[1] for letter in word[-1:])]
    return [place for place, size in enumerate(sizes) if size is ONE]


def _places(part: Word, word: Word) -> list[int]:
    return [start for start in range(len(word) - len(part) + 1) if word[start : start + len(part)] == part]


def _rank(word: Word) -> tuple[int, int, list[bytes], list[bytes]]:
    """A word is plainer if it is shorter, or has fewer transposes."""
    transposes = sum(letter.head == "transpose" and letter.parts[0].head != "unit" for letter in word)
    digests = [letter.digest for letter in word]
    return len(word), transposes, sorted(digests), digests

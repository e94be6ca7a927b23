"""A contradiction as a sum of products of hypotheses and squares. A linear program finds the weights."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from verify.proofs.kernel.polynomials import Polynomial, constant, of_atom, product
from verify.proofs.kernel.terms import Term, times
from verify.proofs.tactics.arithmetic.algebra import Algebra, Row
from verify.proofs.tactics.arithmetic.linear import leaf
from verify.proofs.tactics.arithmetic.weights import weights
from verify.proofs.tactics.budget import Budget
from verify.proofs.tactics.proof import Proof

STRICT = -1  # The entry that counts the strict summands.
COST_OF_A_PROGRAM, COST_OF_AN_ENTRY = 3_000, 4


class Product(NamedTuple):
    packed: dict[int, int]  # Whole coefficients. A monomial is one integer, with a byte for each power.
    degree: int
    strict: bool
    weight: tuple[Term | Fraction, ...]  # `packed` is these times the margins of the factors.
    factors: tuple[Term, ...]

    def times(self, other: "Product") -> "Product":
        packed: dict[int, int] = {}
        for first, c in self.packed.items():
            for second, d in other.packed.items():
                packed[first + second] = packed.get(first + second, 0) + c * d
        nonzero = {monomial: c for monomial, c in packed.items() if c}
        strict, degree = self.strict and other.strict, self.degree + other.degree
        return Product(nonzero, degree, strict, self.weight + other.weight, self.factors + other.factors)


ONE = Product({0: 1}, 0, True, (), ())


class Products:
    def __init__(self, rows: Sequence[Row], algebra: Algebra, budget: Budget) -> None:
        self.algebra, self.budget = algebra, budget
        self.atoms = list(dict.fromkeys(atom for row in rows for atom in row.p.atoms()))
        packed = [
            (row.head, self._packed(row.p, row.head == "<", (), row.factors)) for row in rows if row.p.degree
        ]
        packed.sort(key=lambda pair: not pair[1].strict)
        distinct = {frozenset(p.packed.items()): p for head, p in reversed(packed) if head != "=="}
        self.inequalities = list(distinct.values())
        self.equations = [p for head, p in packed if head == "=="]

    def contradiction(self, degree: int, squares: Sequence[Polynomial], most: int) -> Proof | None:
        """From products of at most that degree, unless there are more than `most` of them."""
        columns = []
        for column in self._columns(degree, squares):
            columns.append(column)
            self.budget.spend(COST_OF_AN_ENTRY * len(column.packed))
            if len(columns) > most:
                raise OverflowError
        self.budget.spend(COST_OF_A_PROGRAM)
        vectors = [c.packed | {STRICT: 1} if c.strict else c.packed for c in columns]
        if (found := weights(vectors, {STRICT: 1})) is None:
            return None
        summands = [(times(weight, *columns[k].weight), *columns[k].factors) for k, weight in found.items()]
        return leaf(summands, self.algebra)

    def plain_squares(self, degree: int) -> list[Polynomial]:
        """Monomials, and the sums and differences of two that have a degree of at most 1."""
        atoms = [of_atom(atom) for atom in self.atoms]
        signed = {monomial for p in self.inequalities if len(p.packed) == 1 for monomial in p.packed}
        free = [atom for place, atom in enumerate(atoms) if 256**place not in signed]
        sizes = range(1, degree // 2 + 1)
        monomials = [
            product(chosen) for size in sizes for chosen in combinations_with_replacement(free, size)
        ]
        pairs = list(combinations([*atoms, constant(1)], 2))
        return [*monomials, *(a - b for a, b in pairs), *(a + b for a, b in pairs if a in free or b in free)]

    def _columns(self, degree: int, squares: Sequence[Polynomial]) -> Iterator[Product]:
        fitting = [p for p in squares if 0 < 2 * p.degree <= degree and set(p.atoms()) <= set(self.atoms)]
        for start in (ONE, *(self._packed(p * p, False, (p.as_term() ** 2,), ()) for p in fitting)):
            yield from _multiples(start, self.inequalities, degree)
        atoms = [self._packed(of_atom(atom), False, (atom,), ()) for atom in self.atoms]
        for equation in self.equations:
            for column in _multiples(equation, atoms, degree):
                yield column
                yield column.times(Product({0: -1}, 0, False, (Fraction(-1),), ()))

    def _packed(
        self, p: Polynomial, strict: bool, weight: tuple[Term, ...], factors: tuple[Term, ...]
    ) -> Product:
        numbers = p.coefficients.values()
        scale = Fraction(
            math.lcm(*(c.denominator for c in numbers)), math.gcd(*(c.numerator for c in numbers))
        )
        packed = {
            sum(256 ** self.atoms.index(a) for a in m): int(c * scale) for m, c in p.coefficients.items()
        }
        return Product(packed, p.degree, strict, (scale, *weight), factors)


def _multiples(start: Product, factors: Sequence[Product], degree: int) -> Iterator[Product]:
    if start.degree <= degree:
        yield start
    for place, factor in enumerate(factors):
        if start.degree + factor.degree <= degree:
            yield from _multiples(start.times(factor), factors[place:], degree)


def completed_squares(p: Polynomial) -> list[Polynomial]:
    """Those that appear when the square is completed in one atom after another."""
    squares = []
    while quadratic := [a for a in p.atoms() if len(parts := p.by_power_of(a)) == 3 and parts[2].value]:
        rest, slope, bend = p.by_power_of(quadratic[0])
        half = slope.scaled(1 / (2 * (bend.value or Fraction(1))))
        squares.append(of_atom(quadratic[0]) + half)
        p = rest - half * half * bend
    for atom in p.atoms():
        if len(parts := p.by_power_of(atom)) == 3 and parts[1]:
            squares.append(of_atom(atom) * parts[2] + parts[1].scaled(Fraction(1, 2)))
    return squares

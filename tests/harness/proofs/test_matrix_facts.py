"""The kernel's facts and normal form for matrices, on random matrices of small integers."""

import inspect
import random
from fractions import Fraction

import numpy as np
import pytest

from verify.proofs.kernel import matrices as m
from verify.proofs.kernel import matrix_facts
from verify.proofs.kernel.evaluation import Evaluation
from verify.proofs.kernel.facts import FACTS
from verify.proofs.kernel.terms import Refused, both, conjuncts, eq, implies, ne, over, real, subterms, whole
from verify.proofs.kernel.words import Ring
from verify.proofs.printing import text

d, n, c = whole("d"), whole("n"), real("c")
A, B, X = m.matrix("A", d, d), m.matrix("B", d, d), m.matrix("X", n, d)
x, y = m.matrix("x", d, 1), m.matrix("y", d, 1)
ARGUMENTS = {"a": A, "b": B, "c": c, "d": d, "x": x, "y": y, "u": m.transpose(X), "v": m.dot(X, B)}
ARGUMENTS |= {"column": x, "row": m.transpose(y), "left": m.matrix("L", d, d), "right": m.matrix("R", d, d)}
ARGUMENTS |= {name: whole(name) for name in "ijk"}
TABLE = [
    f for f in FACTS.values() if f.__module__ == matrix_facts.__name__ and f.__name__ != "matrix_algebra"
]


def square(rng, size):
    """Any, symmetric, semidefinite, definite, negative, or far from symmetric."""
    g, thin = rng.integers(-2, 3, (size, size)), rng.integers(-1, 2, (size, max(1, size - 1))) * (size > 1)
    positive = g @ g.T + np.eye(size, dtype=int)
    return [g, g + g.T, thin @ thin.T, positive, positive, -positive, positive + 3 * (g - g.T)][
        rng.integers(7)
    ]


def points(count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        size, rows = rng.integers(1, 4, 2)
        values = {name: square(rng, size) for name in "ABLR"} | {"X": rng.integers(-2, 3, (rows, size))}
        values |= {name: rng.integers(-2, 3, (size, 1)) for name in "xy"}
        values["B"] = values["B"] + values["A"] * rng.integers(2)
        box = {real(name, *place): v for name, grid in values.items() for place, v in np.ndenumerate(grid)}
        box |= {d: size, n: rows, c: rng.integers(-2, 3)} | {whole(k): rng.integers(-1, 3) for k in "ijk"}
        yield Evaluation({symbol: Fraction(int(value)) for symbol, value in box.items()})


POINTS = list(points(300))


def instance(fact):
    return fact(*(ARGUMENTS[name] for name in inspect.signature(fact).parameters))


def weakened(formula):
    """Each way to drop one premise. That a size is at least 1 cannot fail at a point."""
    if formula.head == "and":
        for part in formula.parts:
            yield from weakened(part)
    elif formula.head == "implies":
        premises, conclusion = conjuncts(formula.parts[0]), formula.parts[1]
        for premise in premises:
            if text(premise) != "1 <= d":
                yield premise, implies(both(*(p for p in premises if p is not premise)), conclusion)
        yield from ((premise, implies(formula.parts[0], rest)) for premise, rest in weakened(conclusion))


@pytest.mark.parametrize("fact", TABLE)
@pytest.mark.parametrize("count", [40, pytest.param(len(POINTS), marks=pytest.mark.thorough)])
def test_a_fact_is_never_false_and_its_premises_are_met(fact, count):
    formula = instance(fact)
    assert not any(point.truth(formula) is False for point in POINTS[:count])
    for implication in (u for u in subterms(formula) if u.head == "implies"):
        assert any(point.truth(both(*implication.parts)) for point in POINTS)


@pytest.mark.thorough
@pytest.mark.parametrize("fact", TABLE)
def test_each_premise_is_needed(fact):
    """Without it the fact fails somewhere, or speaks of an inverse or a logarithm that does not exist."""
    for premise, formula in weakened(instance(fact)):
        assert any(point.truth(premise) is False and not point.truth(formula) for point in POINTS), text(
            premise
        )


def random_matrix(rng, rows, columns, depth):
    leaves = [
        u for u in (A, B, X, x, y, m.unit(d, 0), m.ones(n), m.identity(rows)) if u.shape == (rows, columns)
    ]
    leaves += [
        m.transpose(u) for u in (A, X, x, y, m.ones(n), m.unit(d, d - 1)) if u.shape == (columns, rows)
    ]
    if depth == 0:
        return rng.choice(leaves)
    middle = rng.choice([d, d, n, x.shape[1]])

    def inner(rows=rows, columns=columns):
        return random_matrix(rng, rows, columns, rng.randrange(depth))

    ways = [
        lambda: m.plus(inner(), inner()),
        lambda: m.dot(inner(rows, middle), inner(middle, columns)),
        lambda: m.dot(inner(rows, d), inner(d, d), inner(d, columns)),
        lambda: m.transpose(inner(columns, rows)),
        lambda: m.scaled(random_number(rng, depth - 1), inner()),
        lambda: m.inverse(inner()) if rows is columns else inner(),
    ]
    return rng.choice(ways)()


def random_number(rng, depth):
    size = rng.choice([d, n, x.shape[1]])
    a, b = random_matrix(rng, size, size, depth), random_matrix(rng, size, d, depth)
    ways = [
        lambda: c * m.trace(a),
        lambda: m.det(a),
        lambda: over(
            "sum", 1, size, lambda k: m.entry(a, k - 1, 0) * (m.entry(b, k - 1, 0) + m.entry(b, 0, 0))
        ),
        lambda: m.entry(b, size - 1, 0),
        lambda: over(
            "sum", 0, size - 1, lambda k: m.entry(a, k, k) + m.entry(a, k, 0) * m.entry(b, k, d - 1)
        ),
        lambda: over(
            "sum", 0, size - 1, lambda k: m.entry(a, k, k) * m.entry(b, k, 0) + m.entry(a, 0, k) ** 3
        ),
        lambda: over("sum", 0, d - 1, lambda j: over("sum", 0, size - 1, lambda k: m.entry(b, k, j) ** 2)),
    ]
    return rng.choice(ways)()


RIDGE = m.plus(m.scaled(c, m.identity(d)), m.dot(m.transpose(X), X))
EQUATIONS = [
    [],
    [m.symmetric(A), m.same(m.dot(A, m.inverse(A)), m.identity(d)), ne(c, 0)],
    [m.same(m.dot(RIDGE, m.inverse(RIDGE)), m.identity(d)), m.same(m.dot(A, B), m.dot(B, A))],
]


@pytest.mark.parametrize("equations", EQUATIONS)
@pytest.mark.parametrize("count", [12, pytest.param(200, marks=pytest.mark.thorough)])
def test_multiplying_out_keeps_the_value(equations, count):
    rng, compared = random.Random(0), 0
    inside = [p for p in points(100) if p.truth(both(*Ring(equations).premises))][:8]
    for _ in range(count):
        number = random_number(rng, 2) + m.trace(m.dot(m.inverse(RIDGE), random_matrix(rng, d, d, 2)))
        try:
            reduced = Ring(equations).reduced(number)
        except Refused:
            continue
        for point in inside:
            point.terms_left = 10**6
            assert point.truth(eq(number, reduced)) is not False, text(number)
            compared += point.truth(eq(number, reduced)) is True
    assert compared > 3 * count


@pytest.mark.parametrize(
    ("left", "right", "equation"),
    [
        (m.dot(A, B), m.dot(B, A), m.same(m.dot(A, B), m.dot(B, A))),
        (m.dot(m.transpose(x), A, y), m.dot(m.transpose(y), A, x), m.symmetric(A)),
        (m.dot(A, m.inverse(A), x), x, m.same(m.dot(A, m.inverse(A)), m.identity(d))),
    ],
)
def test_what_needs_an_equation_is_refused_without_it(left, right, equation):
    sides = m.entry(left, 0, 0), m.entry(right, 0, 0)
    assert matrix_facts.matrix_algebra(*sides, equation) is implies(equation, eq(*sides))
    with pytest.raises(Refused, match="differ"):
        matrix_facts.matrix_algebra(*sides)


def test_dividing_by_a_coefficient_is_a_premise():
    equation = m.same(m.plus(y, m.scaled(c, m.dot(A, x))), x)
    sides = m.entry(m.dot(A, x), 0, 0), m.entry(m.minus(x, y), 0, 0) / c
    assert ne(c, 0) in matrix_facts.matrix_algebra(*sides, equation).parts[0].parts


def test_a_product_that_is_too_large_is_refused():
    with pytest.raises(Refused, match="too large"):
        Ring().reduced(m.dot(*[m.plus(A, B)] * 30))

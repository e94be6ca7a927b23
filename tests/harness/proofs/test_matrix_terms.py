"""Matrices as terms: their shapes, their values, and how sympy's are read."""

import json
import random
from fractions import Fraction

import pytest
import sympy as sp

from verify.claims.comparison import Symbolic
from verify.proofs.kernel import matrices as m
from verify.proofs.kernel.certificates import read_goals, write_goals
from verify.proofs.kernel.evaluation import Evaluation, truth
from verify.proofs.kernel.terms import Refused, both, negation, real, whole
from verify.proofs.printing import text
from verify.proofs.reading.statement import read

d, n = sp.symbols("d n", positive=True, integer=True)
i = sp.Symbol("i", nonnegative=True, integer=True)
V, W, X = sp.MatrixSymbol("V", d, d), sp.MatrixSymbol("W", d, d), sp.MatrixSymbol("X", n, d)
x, y = sp.MatrixSymbol("x", d, 1), sp.MatrixSymbol("y", d, 1)
eye = sp.Identity(d)


def statement(left, right=0, *hypotheses):
    return read(Symbolic("==", sp.sympify(left), sp.sympify(right), None, hypotheses=hypotheses))


def point(**values):
    box = {whole("d"): Fraction(values["V"].rows), whole("n"): Fraction(2)}
    for name, value in values.items():
        for row in range(value.rows):
            box |= {
                real(name, row, k): Fraction(*entry.as_numer_denom())
                for k, entry in enumerate(value.row(row))
            }
    return box


NUMBERS = [
    lambda V, W, X, x, y, eye: (x.T * V.inv() * y)[0, 0],
    lambda V, W, X, x, y, eye: ((x - y).T * (V + 2 * eye) * (x - y))[0, 0],
    lambda V, W, X, x, y, eye: sp.det(3 * eye + X.T * X),
    lambda V, W, X, x, y, eye: sp.det(2 * V * W.inv()),
    lambda V, W, X, x, y, eye: sp.trace((V * W).T ** 3 - V**-2),
    lambda V, W, X, x, y, eye: sp.trace(V**11 + W**-9),
    lambda V, W, X, x, y, eye: (X * (V + W).inv())[1, 2],
    lambda V, W, X, x, y, eye: (X[1, :] * V[:, 2])[0, 0],
]


@pytest.mark.parametrize("number", NUMBERS)
def test_a_term_has_the_value_of_the_explicit_matrices(number):
    rng = random.Random(0)
    shapes = {"V": (3, 3), "W": (3, 3), "X": (2, 3), "x": (3, 1), "y": (3, 1)}
    values = {name: sp.Matrix(*shape, lambda *_: rng.randint(-4, 4)) for name, shape in shapes.items()}
    expected = number(**values, eye=sp.eye(3))
    read = statement(number(V, W, X, x, y, eye))
    assert Evaluation(point(**values))(read.left) == Fraction(expected.p, expected.q)
    assert truth(both(*read.conditions), point(**values)) is True


@pytest.mark.parametrize(
    ("rows", "definite", "semidefinite"),
    [
        ([[2, 1], [1, 2]], True, True),
        ([[1, 1], [1, 1]], False, True),
        ([[0, 0], [0, 1]], False, True),
        ([[0, 1], [1, 5]], False, False),
        ([[1, 2], [2, 1]], False, False),
        ([[2, 1], [0, 2]], False, False),
    ],
)
def test_definiteness_includes_symmetry(rows, definite, semidefinite):
    box, square = point(V=sp.Matrix(rows)), m.matrix("V", whole("d"), whole("d"))
    assert truth(m.definite(square), box) is definite
    assert truth(negation(m.semidefinite(square)), box) is not semidefinite


def test_an_inverse_and_an_entry_have_conditions():
    read = statement(sp.trace(V.inv()), W[i, 0])
    assert sorted(map(text, read.conditions)) == ["Ne(det(V), 0)", "i <= d - 1"]
    assert truth(read.claim, point(V=sp.ones(2), W=sp.ones(2)) | {whole("i"): Fraction(0)}) is None


def test_matrices_are_compared_at_any_one_entry():
    read = statement(V * W - 2 * W.T, 0, sp.Q.positive_definite(V))
    assert text(read.left) == "(V*W - 2*W.T)[row, column]"
    assert "row <= d - 1" in map(text, read.ranges)
    assert read_goals(json.loads(json.dumps(write_goals([read.goal])))) == [read.goal]


@pytest.mark.parametrize("build", [m.det, m.inverse, m.trace, m.definite, m.symmetric, lambda a: m.dot(a, a)])
def test_shapes_must_fit(build):
    build(m.matrix("A", whole("d"), whole("d")))
    with pytest.raises(Refused, match="shapes"):
        build(m.matrix("A", whole("d"), whole("n")))

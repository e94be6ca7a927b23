"""Real matrices of any size, as terms.

Rows and columns count from 0, and a size d stands for the integers from 0 to d - 1. A matrix that is named V
is a corner of the array V[i, j]. An entry outside a matrix counts as 0, and so does the inverse of a
singular one.
"""

from verify.proofs.kernel.terms import ONE, Operand, Term, call, term


def matrix(name: str, rows: Operand, columns: Operand) -> Term:
    return Term("matrix", (term(rows), term(columns)), name)


def identity(size: Operand) -> Term:
    return call("identity", size)


def zeros(rows: Operand, columns: Operand) -> Term:
    return call("zeros", rows, columns)


def ones(size: Operand) -> Term:
    """A column of ones."""
    return call("ones", size)


def unit(size: Operand, index: Operand) -> Term:
    """The column that is 1 at this index, and 0 elsewhere."""
    return call("unit", size, index)


def plus(first: Term, *others: Term) -> Term:
    return call("plus", first, *others) if others else first


def minus(a: Term, b: Term) -> Term:
    return plus(a, scaled(-1, b))


def dot(first: Term, *others: Term) -> Term:
    """The product of matrices."""
    return call("@", first, *others) if others else first


def scaled(factor: Operand, m: Term) -> Term:
    return m if term(factor) is ONE else call("scaled", factor, m)


def transpose(m: Term) -> Term:
    return call("transpose", m)


def inverse(m: Term) -> Term:
    return call("inverse", m)


def matrix_power(m: Term, exponent: Operand) -> Term:
    """For an integer exponent. A negative one gives a power of the inverse."""
    return call("matrix_power", m, exponent)


def entry(m: Term, row: Operand, column: Operand) -> Term:
    return call("entry", m, row, column)


def trace(m: Term) -> Term:
    return call("trace", m)


def det(m: Term) -> Term:
    return call("det", m)


def same(a: Term, b: Term) -> Term:
    return call("same", a, b)


def symmetric(m: Term) -> Term:
    return same(transpose(m), m)


def definite(m: Term) -> Term:
    """It is symmetric, and x^T m x > 0 for every x other than 0."""
    return call("definite", m)


def semidefinite(m: Term) -> Term:
    """It is symmetric, and x^T m x >= 0 for every x."""
    return call("semidefinite", m)

"""The facts about matrices. Each is true whatever its arguments are, if their shapes fit."""

from verify.proofs.kernel.facts import fact
from verify.proofs.kernel.functions import branch, log
from verify.proofs.kernel.matrices import (
    definite,
    det,
    dot,
    entry,
    identity,
    inverse,
    matrix_power,
    minus,
    plus,
    same,
    scaled,
    semidefinite,
    symmetric,
    trace,
    transpose,
)
from verify.proofs.kernel.polynomials import normal
from verify.proofs.kernel.terms import (
    ZERO,
    Refused,
    Term,
    both,
    either,
    eq,
    implies,
    integers,
    le,
    lt,
    ne,
    over,
    within,
)
from verify.proofs.kernel.words import Ring


def _is_size(d: Term) -> Term:
    return both(integers(d), le(1, d))


@fact
def matrix_algebra(u: Term, v: Term, *equations: Term) -> Term:
    """multiplying the matrices out"""
    ring = Ring(equations)
    first = normal(ring.reduced(u))
    if first is not normal(v) and first is not normal(ring.reduced(v)):
        raise Refused("the two differ when multiplied out")
    return implies(both(*ring.premises), eq(u, v) if u.sort == "n" else both(implies(u, v), implies(v, u)))


@fact
def entry_of_an_identity(d: Term, i: Term, j: Term) -> Term:
    """the entries of an identity"""
    return eq(entry(identity(d), i, j), branch(both(eq(i, j), within(i, ZERO, d - 1)), 1, 0))


@fact
def next_matrix_power(a: Term, k: Term) -> Term:
    """one more factor in a power"""
    lower = matrix_power(a, k)
    steps = both(same(matrix_power(a, k + 1), dot(lower, a)), same(dot(a, lower), dot(lower, a)))
    return implies(both(integers(k), either(le(0, k), ne(det(a), 0))), steps)


# Inverses.


@fact
def inverse_matrix(a: Term) -> Term:
    """the meaning of an inverse"""
    one = identity(a.shape[0])
    laws = same(inverse(inverse(a)), a), same(dot(a, inverse(a)), one), same(dot(inverse(a), a), one)
    return implies(ne(det(a), 0), both(*laws))


@fact
def cancelling_factors(left: Term, a: Term, b: Term, right: Term) -> Term:
    """cancelling invertible factors"""
    multiplied = same(dot(left, a, right), dot(left, b, right))
    return implies(both(ne(det(left), 0), ne(det(right), 0), multiplied), same(a, b))


@fact
def sherman_morrison(a: Term, column: Term, row: Term) -> Term:
    """the Sherman-Morrison formula"""
    if column.shape[1].value != 1:
        raise Refused("the update is not a column times a row")
    updated, divisor = plus(a, dot(column, row)), 1 + trace(dot(row, inverse(a), column))
    formula = minus(inverse(a), scaled(1 / divisor, dot(inverse(a), column, row, inverse(a))))
    return implies(
        both(ne(det(a), 0), ne(det(updated), 0)), both(same(inverse(updated), formula), ne(divisor, 0))
    )


# Determinants.


@fact
def determinant_of_a_product(a: Term, b: Term) -> Term:
    """the determinant of a product"""
    return eq(det(dot(a, b)), det(a) * det(b))


@fact
def determinant_of_a_multiple(c: Term, a: Term) -> Term:
    """the determinant of a multiple"""
    return implies(_is_size(a.shape[0]), eq(det(scaled(c, a)), c ** a.shape[0] * det(a)))


@fact
def determinant_of_an_inverse(a: Term) -> Term:
    """the determinant of an inverse"""
    return eq(det(inverse(a)), 1 / det(a))


@fact
def determinant_lemma(a: Term, u: Term, v: Term) -> Term:
    """the matrix determinant lemma"""
    small = plus(identity(v.shape[0]), dot(v, inverse(a), u))
    return implies(ne(det(a), 0), eq(det(plus(a, dot(u, v))), det(a) * det(small)))


# Which matrices are positive definite, or semidefinite.


@fact
def definite_identity(d: Term) -> Term:
    """an identity is positive definite"""
    return definite(identity(d))


@fact
def definite_matrix(a: Term) -> Term:
    """what a positive definite matrix is"""
    has_trace = implies(_is_size(a.shape[0]), lt(0, trace(a)))
    return implies(definite(a), both(semidefinite(a), definite(inverse(a)), lt(0, det(a)), has_trace))


@fact
def semidefinite_matrix(a: Term) -> Term:
    """what a positive semidefinite matrix is"""
    return implies(semidefinite(a), both(symmetric(a), le(0, det(a)), implies(ne(det(a), 0), definite(a))))


@fact
def definite_sum(a: Term, b: Term) -> Term:
    """the sum of positive semidefinite matrices"""
    kinds = (implies(kind(a), kind(plus(a, b))) for kind in (definite, semidefinite))
    return implies(semidefinite(b), both(*kinds))


@fact
def definite_multiple(c: Term, a: Term) -> Term:
    """a positive multiple of a matrix"""
    weakly = implies(both(le(0, c), semidefinite(a)), semidefinite(scaled(c, a)))
    return both(implies(both(lt(0, c), definite(a)), definite(scaled(c, a))), weakly)


@fact
def gram_matrix(a: Term, x: Term) -> Term:
    """`X.T*A*X` is positive semidefinite if `A` is"""
    return implies(semidefinite(a), semidefinite(dot(transpose(x), a, x)))


@fact
def below_its_trace(a: Term) -> Term:
    """no eigenvalue of a positive semidefinite matrix passes its trace"""
    return implies(semidefinite(a), semidefinite(minus(scaled(trace(a), identity(a.shape[0])), a)))


@fact
def larger_matrix(a: Term, b: Term) -> Term:
    """a larger matrix has a smaller inverse, and no form grows by more than the determinant"""
    gaps = minus(inverse(a), inverse(b)), minus(scaled(det(b), a), scaled(det(a), b))
    return implies(both(definite(a), semidefinite(minus(b, a))), both(*map(semidefinite, gaps)))


# Inequalities.


@fact
def trace_of_a_product(a: Term, b: Term) -> Term:
    """the trace of a product of positive semidefinite matrices"""
    strictly = implies(both(definite(a), lt(0, trace(b))), lt(0, trace(dot(a, b))))
    return implies(both(semidefinite(a), semidefinite(b)), both(le(0, trace(dot(a, b))), strictly))


@fact
def distance_of_matrices(a: Term, b: Term) -> Term:
    """different matrices lie apart"""
    return either(same(a, b), lt(0, trace(dot(transpose(minus(a, b)), minus(a, b)))))


@fact
def cauchy_schwarz_in_a_norm(a: Term, x: Term, y: Term) -> Term:
    """the Cauchy-Schwarz inequality"""
    xy, xx, yy = (trace(dot(transpose(u), a, v)) for u, v in ((x, y), (x, x), (y, y)))
    return implies(semidefinite(a), le(xy**2, xx * yy))


@fact
def determinant_of_a_sum(a: Term, b: Term) -> Term:
    """the growth of a determinant"""
    gain = det(plus(a, b)) - det(a)
    bounds = both(le(det(a) * trace(dot(inverse(a), b)), gain), le(det(b), gain))
    return implies(both(_is_size(a.shape[0]), definite(a), semidefinite(b)), bounds)


@fact
def determinant_and_trace(a: Term, c: Term) -> Term:
    """the geometric mean of the eigenvalues is at most their arithmetic mean"""
    d = a.shape[0]
    bounds = both(le(det(a), c**d), implies(definite(a), le(log(det(a)), d * log(c))))
    return implies(both(_is_size(d), semidefinite(a), le(trace(a), c * d)), bounds)


@fact
def concave_log_determinant(a: Term, b: Term) -> Term:
    """the concavity of `log(det(A))`"""
    tangent = log(det(a)) + trace(dot(inverse(a), minus(b, a)))
    return implies(both(definite(a), definite(b)), le(log(det(b)), tangent))


@fact
def hadamard(a: Term) -> Term:
    """Hadamard's inequality"""
    return implies(semidefinite(a), le(det(a), over("product", 0, a.shape[0] - 1, lambda k: entry(a, k, k))))

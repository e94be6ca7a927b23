"""A symbolic claim is read as its author wrote it, or refused with the line and the mend."""

import runpy
import threading
from pathlib import Path

import pytest
import sympy as sp
from sympy import Eq, Ne, Piecewise, Sum, sqrt

from verify import assume, at_least, at_most, audit, big_o, chain, equal, for_all, max_over
from verify.claims.chains import links_in
from verify.claims.comparison import Symbolic
from verify.claims.places import Malformed
from verify.proofs.prover import follows
from verify.proofs.reading.elements import elements
from verify.proofs.reading.written import stated
from verify.search.trial import comparisons_in

x, y = sp.symbols("x y", real=True)
p, T = sp.symbols("p T", positive=True)
n, m, t, j, a, d = sp.symbols("n m t j a d", positive=True, integer=True)
N, k = sp.symbols("N k", nonnegative=True, integer=True)
z = sp.Symbol("z", integer=True)
r, w = sp.IndexedBase("r", real=True), sp.IndexedBase("w", nonnegative=True)
V, v = sp.MatrixSymbol("V", d, d), sp.MatrixSymbol("v", d, 1)
TOTAL = Sum(r[t], (t, 1, n))


def read(function):
    return stated(lambda: comparisons_in(function()), function, follows)


def given(*hypotheses, claim=None):
    for hypothesis in hypotheses:
        assume(hypothesis)
    return at_most(TOTAL, n) if claim is None else claim


def indicator(condition):
    return Piecewise((1, condition), (0, True))


@pytest.mark.parametrize(
    ("function", "meant"),
    [
        (lambda: given(n != 1), [Ne(n, 1)]),
        (lambda: given(sp.Integer(2) * m == n), [Eq(2 * m, n)]),
        (lambda: given(sp.S.Half != p), [Ne(sp.S.Half, p)]),
        (lambda: given(~(n == 1) & (p != 0)), [Ne(n, 1)]),
        (lambda: given(sp.Matrix([x, y]) != sp.zeros(2, 1)), [Ne(sp.Matrix([x, y]), sp.zeros(2, 1))]),
        (lambda: given(n > sp.Max(1, Sum(-1, (t, 5, 2)))), [n > 1]),
        (lambda: given(x != y), [Ne(x, y)]),
        (lambda: given(V == V.T), [Eq(V, V.T)]),
        (lambda: given(v != 0), [Ne(v, sp.ZeroMatrix(d, 1))]),
        (lambda: given(for_all(r[t] != 0, (t, 2, n))), [for_all(Ne(r[t], 0), (t, 2, n))]),
        (lambda: given(r[t] <= 1), [for_all(r[t] <= 1, (t, 1, n))]),
        (
            lambda: given(r[j] <= 1, claim=at_most(Sum(r[j], (j, 1, t), (t, 1, n)), n**2)),
            [for_all(r[j] <= 1, (j, 1, t), (t, 1, n))],
        ),
        (lambda: given(t <= n, claim=at_most(r[t], max_over(r[t], (t, 1, n)))), [t <= n]),
        (lambda: given(m <= n, r[m] >= 1), [m <= n, r[m] >= 1]),
        (lambda: given(z >= 1, claim=at_least(Sum(t, (t, z, n)), 0)), [z >= 1]),
        (lambda: at_least(Sum(j, (j, t - 1, n), (t, 2, n)), 0), []),
        (lambda: big_o(Sum(1 / t, (t, n - 5, n)), 1, n), []),
        (lambda: equal(sp.Integral(p, (p, 0, 1)), sp.Limit(p, p, 0) + sp.S.Half), []),
        (lambda: at_least(sqrt(x) ** 2, 0), [x >= 0]),
        (lambda: [equal(x**2 / x, x), at_least(x**2, 0)], []),
        (lambda: at_least(x**3 / x, 0), [Ne(x, 0)]),
        (lambda: given(x > 1, claim=[at_least(x**3 / x, 0), at_least(x, 0)]), [x > 1]),
        (lambda: at_least(Sum(w[t] * (r[t] / w[t]), (t, 1, n)), w[1]), [for_all(Ne(w[t], 0), (t, 1, n))]),
        (lambda: at_least(sp.trace(V * V.inv()) * sp.det(V) ** 2, 0), [Ne(sp.det(V), 0)]),
        (lambda: at_least(1 / (1 / x) ** 2 + 1 / x + 1 / sqrt(y), 0), []),
    ],
)
def test_the_hypotheses_are_those_that_were_meant(function, meant):
    comparisons, hypotheses, _ = read(function)
    assert list(hypotheses) == meant
    assert all(link.hypotheses == hypotheses for link in comparisons)


@pytest.mark.parametrize(
    ("function", "mend"),
    [
        (lambda: at_most(5 if N == 0 else 1, n), "sp.Piecewise"),
        (lambda: at_most(5 if x == y else 1, n), "sp.Piecewise"),
        (lambda: at_most(1 / N if N else 5, 1), "sp.Piecewise"),
        (lambda: given(n in (1, 2)), "join relations"),
        (lambda: given(n not in {1, 2}), "join relations"),
        (lambda: given(0 < x < 1), "join relations"),
        (lambda: given(sp.Q.symmetric(V) and x > 0), "join relations"),
        (lambda: at_most(max(x, y), 1), "sp.Max"),
        (lambda: at_most(x * (N == 0), 1), "used as a number"),
        (lambda: at_most(Sum(r[t] == 0, (t, 1, n)), 1), "used as a number"),
        (lambda: at_most(Sum(r[t], (t, 0, n)), 1), "fewer assumptions"),
        (lambda: at_most(Sum(r[t], (t, z, n)), 1), "fewer assumptions"),
        (lambda: at_most(sp.summation(sp.Max(t, 1), (t, 0, n)), 1), "fewer assumptions"),
        (lambda: given(for_all(r[t] <= 1, (t, 0, n))), "fewer assumptions"),
        (lambda: equal(sp.Integral(n, (n, 1, 2)), 1), "fewer assumptions"),
        (lambda: equal(sp.limit(abs(p), p, -1), 1), "fewer assumptions"),
        (lambda: given(sp.Symbol("n") > 1), "two symbols are called `n`"),
        (lambda: given(r[sp.Symbol("t")] <= 1), "two symbols are called `t`"),
        (lambda: at_most(r[1], r[1, 2]), "indices in one place"),
        (lambda: at_most(r[t], TOTAL), "free in another"),
        (lambda: given(r[t] <= 1, claim=[at_most(r[t], 1), at_most(TOTAL, n)]), "free in another"),
        (lambda: given(r[j] <= 1), r"for_all\(r\[j\] <= 1, \(j, first, last\)\)"),
        (lambda: given(r[t] <= 1, claim=at_most(TOTAL, Sum(w[t], (t, 1, m)))), "several ranges"),
        (lambda: [at_least(x**3 / x, 0), at_least(x, 0)], "Assume that"),
        (lambda: equal(V, v), "shapes"),
        (lambda: equal(sp.trace(v.T * V * v.T), 0), r"\.T missing"),
        (lambda: equal(v.T * v + 1, 0), r"\[0, 0\]"),
        (lambda: given(sp.Q.positive_definite(v)), "d is not 1"),
        (lambda: at_least(Sum(v[t, 0], (t, 1, d)), 0), "count from 0"),
    ],
)
def test_a_claim_that_cannot_be_read_is_refused_with_its_line(function, mend):
    with pytest.raises(Malformed, match=rf"^test_written.py:\d+: .*{mend}"):
        read(function)


def test_bookkeeping_is_left_alone():
    def function():
        values = {x: 1, n: 2}
        pairs = [u * other for u in (x, y) for other in (x, y) if u != other]
        assert x in (x + n).free_symbols
        assert p not in [x, y]
        assert x + y == y + x
        return at_most(sum(pairs), values[n])

    assert read(function).comparisons[0].left == 2 * x * y


def test_a_piecewise_stays_in_its_sum():
    def function():
        count = Sum(indicator(r[t] == a), (t, 1, n))
        return chain(
            Sum(a * count, (a, 1, m)), "<=", indicator(Sum(indicator(r[t] > 0), (t, 1, n)) >= 2), "<=", 1
        )

    first, _ = links_in(read(function).comparisons)
    count = Sum(indicator(Eq(r[t], a)), (t, 1, n))
    assert first.left.function == a * count
    assert first.right.args[0].cond == (Sum(indicator(r[t] > 0), (t, 1, n)) >= 2)


def test_only_a_sum_that_cannot_end_before_it_starts_is_put_in_closed_form():
    sides = read(lambda: at_most(sp.summation(1, (t, m, n)), sp.summation(1, (t, 1, n)))).comparisons[0]
    assert (sides.left, sides.right) == (Sum(1, (t, m, n)), n)


def test_sympy_is_unchanged_in_another_thread_and_afterwards():
    answers, before = [], [dict(vars(kind)) for kind in (sp.Expr, sp.Integer, sp.Rel, sp.Sum)]

    def function():
        thread = threading.Thread(target=lambda: answers.append(n != 1))
        thread.start()
        thread.join()
        return at_most(5 if n == 1 else 0, n)

    with pytest.raises(Malformed):
        read(function)
    assert answers == [True]
    assert before == [dict(vars(kind)) for kind in (sp.Expr, sp.Integer, sp.Rel, sp.Sum)]


PREAMBLE = """import sympy as sp
n, m, t = sp.symbols("n m t", positive=True, integer=True)
r = sp.IndexedBase("r")
def case(u): return sp.Piecewise((5, u == 1), (0, True))
def count(k): return sp.Sum(sp.Piecewise((1, r[t] > k), (0, True)), (t, 1, n))
{}
import verify
def uses(): return verify.at_most(U, n)
def spares(): return verify.at_most(n, m)
"""


@pytest.mark.parametrize(
    ("source", "place"),
    [
        ("U = sp.Piecewise((5, n == 1), (0, True))", 6),
        ("first = n % 2 != 0; U = 5 * first", 6),
        ("U = case(n)", 4),
        ("U = 0\nif n in (1, 2): U = 5", 7),
        ("U = sp.summation(1, (t, m, n))", 6),
        ("U = sp.Sum(m * count(m), (m, 1, n))", 8),
    ],
)
def test_what_was_decided_at_module_level_is_refused_where_it_is_used(source, place, tmp_path):
    (file := tmp_path / "mine.py").write_text(PREAMBLE.format(source))
    names = runpy.run_path(str(file))
    read(names["spares"])
    with pytest.raises(Malformed, match=f"^mine.py:{place}: "):
        read(names["uses"])


@pytest.mark.parametrize(
    "source", ["U = case(2) + (n != 0)", "U = sp.summation(t, (t, 1, n))", "U = count(m)"]
)
def test_what_was_decided_rightly_at_module_level_is_accepted(source, tmp_path):
    (file := tmp_path / "mine.py").write_text(PREAMBLE.format(source))
    assert read(runpy.run_path(str(file))["uses"]).comparisons


def test_matrices_of_fixed_size_are_compared_by_element_under_their_hypotheses():
    small = sp.MatrixSymbol("M", 2, 2)
    parts = elements(
        Symbolic("<=", small * sp.Matrix([1, 2]), sp.S.One, None, hypotheses=(sp.Q.symmetric(small),))
    )
    first, second, third, fourth = sp.symbols("M_0_0 M_0_1 M_1_0 M_1_1", real=True)
    assert [part.left for part in parts] == [first + 2 * second, third + 2 * fourth]
    assert parts[0].hypotheses[0].subs({second: 1, third: 2}) is sp.false
    assert parts[0].hypotheses[0].subs({second: 1, third: 1}) is sp.true


@pytest.mark.thorough
def test_no_verdict_is_about_another_statement():
    right = {"true": ("proved", "supported"), "false": ("refuted",)}
    for result in audit(Path(__file__).with_name("written_claims.py"), jobs=1):
        is_refused = result.verdict == "error" and "written_claims.py:" in result.reason
        assert is_refused or result.verdict in right[result.id.partition(".")[0]], result

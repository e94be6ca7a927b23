"""Claims that Python or sympy would turn into others. The labels are model-labelled.

A `true.` claim must not be refuted, and a `false.` one must not be proved or supported.
"""

import sympy as sp
from sympy import Piecewise, Product, Sum, log, sqrt

from verify import assume, at_least, at_most, big_o, equal, for_all, symbolic

x, y = sp.symbols("x y", real=True)
p, T = sp.symbols("p T", positive=True)
n, m, t, K, a = sp.symbols("n m t K a", positive=True, integer=True)
N, k = sp.symbols("N k", nonnegative=True, integer=True)
arm = sp.IndexedBase("arm", positive=True, integer=True)
r = sp.IndexedBase("r", real=True)
BONUS = Piecewise((9, N == 0), (1 / (N + 1), True))
NOT_ONE = n != 1


def indicator(condition):
    return Piecewise((1, condition), (0, True))


@symbolic("false.empty-product")
def empty_product():
    """At n = 1 and m = 3 the product is 1."""
    return equal(Product(2, (t, m, n)), 2 ** (n - m + 1))


@symbolic("true.empty-sum-is-not-negative")
def empty_sum_is_not_negative():
    return at_least(Sum(t, (t, m, n)), 0)


@symbolic("false.summation")
def summation():
    """It fails for n < K."""
    return at_most(K + sp.summation(1, (t, K + 1, n)), n)


@symbolic("true.doit")
def doit():
    return at_least(Sum(2, (t, K, n)).doit(), 0)


@symbolic("true.unequal-reals")
def unequal_reals():
    assume(x != y)
    return at_most(0, 1 / (x - y) ** 2 - indicator(sp.Eq(x, y)))


@symbolic("true.unequal-and")
def unequal_and():
    assume((n != 1) & (n != 2))
    return at_least(n, 3)


@symbolic("true.unequal-on-the-right")
def unequal_on_the_right():
    assume(sp.Integer(0) != N)
    return at_least(N, 1)


@symbolic("true.equal")
def equal_hypothesis():
    assume(n == 2 * m)
    return at_least(n, 2)


@symbolic("false.even-rounds")
def even_rounds():
    return at_most(Piecewise((n, n % 2 == 0), (0, True)), 1)


@symbolic("false.conditional")
def conditional():
    return at_most(5 if N == 0 else 1 / (N + 1), 1)


@symbolic("false.truth-of-a-count")
def truth_of_a_count():
    return at_most(1 / (N + 1) if N else 5, 1)


@symbolic("true.not-in")
def not_in():
    assume(n not in (1, 2))
    return at_least(n, 3)


@symbolic("true.and")
def python_and():
    assume(((x > 0) & (y > 0)) and x < 1)
    return at_most(x**2, x)


@symbolic("false.case-at-module-level")
def case_at_module_level():
    return at_most(BONUS, 1)


@symbolic("true.hypothesis-at-module-level")
def hypothesis_at_module_level():
    assume(NOT_ONE)
    return at_least(n, 2)


@symbolic("false.never-pulled")
def never_pulled():
    return at_most(Sum(indicator(arm[t] == a), (t, 1, n)), 0)


@symbolic("true.pulls-add-up")
def pulls_add_up():
    return at_most(Sum(a * Sum(indicator(sp.Eq(t, a)), (t, 1, 3)), (a, 1, 3)), 6)


@symbolic("true.count-in-a-condition")
def count_in_a_condition():
    return equal(indicator(Sum(indicator(t >= 2), (t, 1, 3)) >= 2), 1)


@symbolic("true.piecewise-in-a-condition")
def piecewise_in_a_condition():
    return at_least(Piecewise((x, Piecewise((x, y > 0), (-1, True)) > 0), (0, True)), 0)


@symbolic("true.root-squared")
def root_squared():
    return at_least(sqrt(x) ** 2, 0)


@symbolic("true.quotient")
def quotient():
    return at_least(N**2 / N, 1)


@symbolic("true.exp-of-log")
def exp_of_log():
    return equal(sp.exp(log(x)), abs(x))


@symbolic("false.sign-from-0")
def sign_from_0():
    """The term at t = 0 is 0."""
    return equal(Sum(sp.sign(t), (t, 0, n)), n + 1)


@symbolic("false.integrated-over-negatives")
def integrated_over_negatives():
    """The area is 4."""
    return equal(sp.integrate(sqrt(p**2), (p, -2, 2)), 0)


@symbolic("false.limit-from-below")
def limit_from_below():
    """It is -1."""
    return equal(sp.Limit(abs(p) / p, p, 0, "-"), 1)


@symbolic("true.namesake-in-an-order")
def namesake_in_an_order():
    assume(sp.Symbol("K") <= T)
    return big_o(K, T, T, K)


@symbolic("true.namesake-sequence")
def namesake_sequence():
    assume(for_all(sp.IndexedBase("r")[t] <= 1, (t, 1, 2)))
    return at_most(r[1] + r[2], 2)


@symbolic("false.namesake-of-an-index")
def namesake_of_an_index():
    return equal(Sum(sp.Symbol("t"), (t, 1, n)), n * sp.Symbol("t"))


@symbolic("true.hypothesis-for-each-term")
def hypothesis_for_each_term():
    assume(k**2 <= n)
    return at_most(Sum(k**2, (k, 0, 3)), 4 * n - 22)


@symbolic("false.near-a-pole")
def near_a_pole():
    """gamma(e) is 1 / e - 0.577..."""
    return at_least(sp.gamma(sp.Rational(1, 10**40)), 10**40)

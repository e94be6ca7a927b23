"""Every fact that a proof may cite. Each gives a formula that is true whatever its arguments are.

The arguments f, g and holds are functions of one number. The first line of a docstring names the fact
in a printed proof.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from verify.proofs.kernel.derivatives import continuous, derivative, smooth
from verify.proofs.kernel.evaluation import truth
from verify.proofs.kernel.functions import PI, branch, cos, exp, floor, function, gamma, log, sin
from verify.proofs.kernel.polynomials import polynomial
from verify.proofs.kernel.terms import (
    BINDERS,
    ONE,
    SYMBOLS,
    Refused,
    Term,
    add,
    at,
    both,
    call,
    either,
    eq,
    implies,
    integers,
    le,
    lt,
    ne,
    negation,
    over,
    over_reals,
    term,
    times,
    within,
)

MAX_WRITTEN_OUT = 300
FACTS: dict[str, Callable[..., Term]] = {}


def fact(statement: Callable[..., Term]) -> Callable[..., Term]:
    FACTS[statement.__name__] = statement
    return statement


# Equality, order and integers.


@fact
def congruence(u: Term, v: Term) -> Term:
    """equal arguments give equal values"""
    if (u.head, u.label, len(u.parts)) != (v.head, v.label, len(v.parts)):
        raise Refused("congruence is about two values of one function")
    if u.head in BINDERS and u.parts[-1] is not v.parts[-1]:
        raise Refused("congruence leaves the body of a binder alone")
    differing = [eq(a, b) for a, b in zip(u.parts, v.parts, strict=True) if a is not b]
    return implies(both(*differing), eq(u, v))


@fact
def integers_are_apart(a: Term, b: Term) -> Term:
    """no integer lies between two neighbours"""
    return implies(integers(a, b), either(le(a, b), le(b + 1, a)))


@fact
def induction(holds: Term, first: Term, last: Term) -> Term:
    """induction"""
    start = implies(le(first, last), at(holds, first))
    step = over("all", first, last - 1, lambda k: implies(at(holds, k), at(holds, k + 1)))
    return implies(both(integers(first), start, step), over("all", first, last, lambda k: at(holds, k)))


@fact
def evaluation(formula: Term, *ranges: Term) -> Term:
    """interval arithmetic"""
    box = {}
    for x, low, high in zip(ranges[::3], ranges[1::3], ranges[2::3], strict=True):
        if x.head not in SYMBOLS or low.value is None or high.value is None or low.value > high.value:
            raise Refused("a range is a symbol and two numbers in order")
        box[x] = low.value, high.value
    if truth(formula, box) is not True:
        raise Refused("interval arithmetic does not show it")
    return implies(both(*(both(le(low, x), le(x, high)) for x, (low, high) in box.items())), formula)


# Functions that are defined by cases.


@fact
def reciprocal(x: Term) -> Term:
    """the meaning of a quotient"""
    return implies(ne(x, 0), eq(x * x**-1, 1))


@fact
def indicator(condition: Term) -> Term:
    """the meaning of an indicator"""
    value = branch(condition, 1, 0)
    return either(both(condition, eq(value, 1)), both(negation(condition), eq(value, 0)))


@fact
def absolute_value(x: Term) -> Term:
    """the meaning of an absolute value"""
    size = call("abs", x)
    return both(le(0, size), le(x, size), le(-x, size), either(eq(size, x), eq(size, -x)))


@fact
def maximum(x: Term, *others: Term) -> Term:
    """the meaning of a maximum"""
    top = call("max", x, *others)
    return both(*(le(u, top) for u in (x, *others)), either(*(eq(top, u) for u in (x, *others))))


@fact
def minimum(x: Term, *others: Term) -> Term:
    """the meaning of a minimum"""
    least = call("min", x, *others)
    return both(*(le(least, u) for u in (x, *others)), either(*(eq(least, u) for u in (x, *others))))


@fact
def rounding_down(x: Term) -> Term:
    """the meaning of a floor"""
    return both(le(floor(x), x), lt(x, floor(x) + 1))


# Powers.


@fact
def root(x: Term, degree: Term) -> Term:
    """the meaning of a root"""
    value = x ** (1 / degree)
    return implies(both(le(0, x), lt(0, degree)), both(le(0, value), eq(value**degree, x)))


@fact
def power_of_a_positive(base: Term, exponent: Term) -> Term:
    """the meaning of a power"""
    return implies(lt(0, base), eq(exp(exponent * log(base)), base**exponent))


@fact
def power_of_zero(base: Term, exponent: Term) -> Term:
    """the powers of 0"""
    value = base**exponent
    return both(
        implies(eq(exponent, 0), eq(value, 1)), implies(both(eq(base, 0), lt(0, exponent)), eq(value, 0))
    )


@fact
def power_of_a_negative(base: Term, exponent: Term) -> Term:
    """the sign of a whole power"""
    value, size, even = base**exponent, (-base) ** exponent, 2 * floor(exponent / 2)
    by_parity = either(
        both(eq(exponent, even), eq(value, size)), both(eq(exponent, even + 1), eq(value, -size))
    )
    return implies(integers(exponent), by_parity)


@fact
def power_of_a_sum(base: Term, e: Term, f: Term) -> Term:
    """the law of exponents"""
    allowed = both(integers(e, f), either(both(le(0, e), le(0, f)), ne(base, 0)))
    return implies(allowed, eq(base ** (e + f), base**e * base**f))


@fact
def power_of_a_product(exponent: Term, *pairs: Term) -> Term:
    """the power of a product"""
    factors = list(zip(pairs[::2], pairs[1::2], strict=True))
    allowed = either(integers(exponent, *pairs[1::2]), both(*(le(0, base) for base, _ in factors)))
    apart = times(*(base ** (k * exponent) for base, k in factors))
    return implies(allowed, eq(times(*(base**k for base, k in factors)) ** exponent, apart))


@fact
def power_is_positive(base: Term, exponent: Term) -> Term:
    """the sign of a power"""
    return both(implies(lt(0, base), lt(0, base**exponent)), implies(le(0, base), le(0, base**exponent)))


# The exponential. What is said of it at x and y is said of the logarithm at exp(x) and exp(y).


@fact
def exp_is_positive(x: Term) -> Term:
    """the sign of the exponential"""
    return lt(0, exp(x))


@fact
def logarithm(x: Term) -> Term:
    """the meaning of a logarithm"""
    return implies(lt(0, x), eq(exp(log(x)), x))


@fact
def law_of_exponents(x: Term, *pairs: Term) -> Term:
    """the law of exponents"""
    multiples = list(zip(pairs[::2], pairs[1::2], strict=True))
    same = eq(x, add(*(k * u for k, u in multiples)))
    return implies(same, eq(exp(x), times(*(exp(u) ** k for k, u in multiples))))


@fact
def law_of_logarithms(*pairs: Term) -> Term:
    """the law of logarithms"""
    multiples = list(zip(pairs[::2], pairs[1::2], strict=True))
    return implies(
        eq(times(*(exp(u) ** k for k, u in multiples)), 1), eq(add(*(k * u for k, u in multiples)), 0)
    )


@fact
def exp_increases(x: Term, y: Term) -> Term:
    """the monotonicity of `exp`"""
    return implies(le(x, y), le(exp(x), exp(y)))


@fact
def log_increases(x: Term, y: Term) -> Term:
    """the monotonicity of `log`"""
    return implies(le(exp(x), exp(y)), le(x, y))


@fact
def tangent(x: Term, y: Term) -> Term:
    """`1 + u <= exp(u)`"""
    return le(exp(x) * (1 + y - x), exp(y))


@fact
def strict_tangent(x: Term, y: Term) -> Term:
    """`1 + u < exp(u)` for `u` other than 0"""
    return implies(ne(x, y), lt(exp(x) * (1 + y - x), exp(y)))


@fact
def tangent_below(x: Term, low: Term, y: Term) -> Term:
    """a tangent of `exp`"""
    return implies(both(le(0, low), le(low, exp(x))), le(low * (1 + y - x), exp(y)))


@fact
def tangent_above(x: Term, high: Term, y: Term) -> Term:
    """a tangent of `log`"""
    return implies(le(exp(x), high), le(exp(y) * (1 + x - y), high))


@fact
def trapezium(x: Term, y: Term) -> Term:
    """`tanh(u/2) <= u/2` for `u >= 0`"""
    return implies(le(x, y), le(2 * (exp(y) - exp(x)), (y - x) * (exp(x) + exp(y))))


@fact
def sinh_outgrows(x: Term, y: Term) -> Term:
    """`u <= sinh(u)` for `u >= 0`"""
    return implies(le(x, y), le(2 * (y - x) * exp(x) * exp(y), exp(y) ** 2 - exp(x) ** 2))


@fact
def parabola_below(x: Term, y: Term) -> Term:
    """`1 + u + u**2/2 <= exp(u)` for `u >= 0`"""
    u = y - x
    return implies(le(x, y), le(exp(x) * (1 + u + u**2 / 2), exp(y)))


@fact
def parabola_above(x: Term, y: Term) -> Term:
    """`exp(u) <= 1 + u + u**2/2` for `u <= 0`"""
    u = y - x
    return implies(le(y, x), le(exp(y), exp(x) * (1 + u + u**2 / 2)))


@fact
def cubic_below(x: Term, y: Term) -> Term:
    """`1 + u + u**2/2 + u**3/6 <= exp(u)`"""
    u = y - x
    return le(exp(x) * (1 + u + u**2 / 2 + u**3 / 6), exp(y))


@fact
def cosh_outgrows(x: Term, y: Term) -> Term:
    """`1 + u**2/2 <= cosh(u)`"""
    return le((y - x) ** 2 * exp(x) * exp(y), (exp(y) - exp(x)) ** 2)


# Other functions.


@fact
def circle(x: Term) -> Term:
    """`sin(u)**2 + cos(u)**2 = 1`"""
    return eq(sin(x) ** 2 + cos(x) ** 2, 1)


@fact
def sum_of_angles(x: Term, y: Term) -> Term:
    """the sine and cosine of a sum"""
    return both(
        eq(sin(x + y), sin(x) * cos(y) + cos(x) * sin(y)), eq(cos(x + y), cos(x) * cos(y) - sin(x) * sin(y))
    )


@fact
def opposite_angle(x: Term) -> Term:
    """the sine and cosine of an opposite angle"""
    return both(eq(sin(-x), -sin(x)), eq(cos(-x), cos(x)))


@fact
def quarter_turn() -> Term:
    """the sine and cosine of a right angle"""
    return both(eq(sin(PI / 2), 1), eq(cos(PI / 2), 0))


@fact
def shape_of_sin(x: Term) -> Term:
    """the basic bounds on `sin`"""
    return both(
        le(sin(x) ** 2, x**2),
        implies(le(0, x), both(le(sin(x), x), le(x - x**3 / 6, sin(x)))),
        implies(le(x, 0), both(le(x, sin(x)), le(sin(x), x - x**3 / 6))),
        implies(both(lt(0, x), lt(x, PI)), lt(0, sin(x))),
        implies(both(le(0, x), le(x, PI)), le(0, sin(x))),
        implies(both(le(-PI, x), le(x, 0)), le(sin(x), 0)),
    )


@fact
def shape_of_cos(x: Term) -> Term:
    """the basic bounds on `cos`"""
    return both(
        le(1 - x**2 / 2, cos(x)),
        le(cos(x), 1 - x**2 / 2 + x**4 / 24),
        implies(both(lt(-PI, 2 * x), lt(2 * x, PI)), lt(0, cos(x))),
        implies(both(le(-PI, 2 * x), le(2 * x, PI)), le(0, cos(x))),
        implies(both(le(PI, 2 * x), le(2 * x, 3 * PI)), le(cos(x), 0)),
    )


@fact
def shape_of_atan(x: Term) -> Term:
    """the basic bounds on `atan`"""
    angle = call("atan", x)
    return both(le(0, angle * (x - angle)), lt(-PI, 2 * angle), lt(2 * angle, PI))


@fact
def shape_of_asin(x: Term) -> Term:
    """the basic bounds on `asin`"""
    angle = call("asin", x)
    bounds = both(le(0, x * (angle - x)), le(-PI, 2 * angle), le(2 * angle, PI))
    return implies(both(le(-1, x), le(x, 1)), bounds)


@fact
def shape_of_erf(x: Term) -> Term:
    """the basic bounds on `erf`"""
    value = call("erf", x)
    return both(lt(-1, value), lt(value, 1), le(0, x * value))


@fact
def increasing(u: Term, v: Term) -> Term:
    """monotonicity"""
    if u.head not in ("atan", "asin", "erf") or v.head != u.head:
        raise Refused("those are not two values of one increasing function")
    (x,), (y,) = u.parts, v.parts
    return implies(both(function(u).domain(x), function(v).domain(y), le(x, y)), le(u, v))


@fact
def shape_of_gamma(x: Term) -> Term:
    """the basic bounds on `gamma`"""
    of_an_integer = implies(both(integers(x), le(1, x)), both(le(1, gamma(x)), le(x - 1, gamma(x))))
    return both(implies(lt(0, x), le(Fraction(7, 8), gamma(x))), of_an_integer)


@fact
def next_factorial(x: Term) -> Term:
    """`gamma(u + 1) = u*gamma(u)`"""
    return implies(either(lt(0, x), negation(integers(x))), eq(gamma(x + 1), x * gamma(x)))


@fact
def pascal(n: Term, k: Term) -> Term:
    """Pascal's rule"""
    here, right, below = (call("binomial", *place) for place in ((n, k), (n, k + 1), (n + 1, k + 1)))
    return implies(either(integers(k), lt(-1, n)), eq(below, here + right))


@fact
def binomial_ratio(n: Term, k: Term) -> Term:
    """the ratio of neighbouring binomial coefficients"""
    here, right = call("binomial", n, k), call("binomial", n, k + 1)
    return eq((k + 1) * right, (n - k) * here)


@fact
def shape_of_binomial(n: Term, k: Term) -> Term:
    """the meaning of a binomial coefficient"""
    value = call("binomial", n, k)
    factorials = eq(value * gamma(k + 1) * gamma(n - k + 1), gamma(n + 1))
    return both(
        implies(eq(k, 0), eq(value, 1)),
        implies(both(integers(n, k), le(0, n)), le(0, value)),
        implies(both(integers(n, k), le(0, n), either(lt(k, 0), lt(n, k))), eq(value, 0)),
        implies(both(le(0, k), le(k, n)), factorials),
    )


@fact
def binomial_theorem(a: Term, b: Term, n: Term, j: Term) -> Term:
    """the binomial theorem"""

    def summand(k: Term) -> Term:
        return call("binomial", k, j) * call("binomial", n, k) * a**k * b ** (n - k)

    value = call("binomial", n, j) * a**j * (a + b) ** (n - j)
    return implies(both(integers(n, j), le(0, n), le(0, j)), eq(over("sum", 0, n, summand), value))


@fact
def zeta_series(s: Term, n: Term) -> Term:
    """the series of `zeta`"""
    return implies(lt(1, s), lt(over("sum", 1, n, lambda k: k**-s), call("zeta", s)))


@fact
def even_values_of_zeta() -> Term:
    """Euler's values of `zeta`"""
    return both(eq(call("zeta", 2), PI**2 / 6), eq(call("zeta", 4), PI**4 / 90))


# Calculus.


def _on(f: Term, a: Term, b: Term, shape: Callable[[Term, Term], Term]) -> Term:
    """f is continuous from a to b. In between it is smooth, and `shape` holds of f' and f''."""

    def at_the_ends_too(x: Term) -> Term:
        return implies(both(le(a, x), le(x, b)), continuous(at(f, x), x))

    def in_between(x: Term) -> Term:
        slope = derivative(at(f, x), x)
        return implies(
            both(lt(a, x), lt(x, b)), both(smooth(at(f, x), x), shape(slope, derivative(slope, x)))
        )

    return both(over_reals("every", at_the_ends_too), over_reals("every", in_between))


@fact
def rising(f: Term, a: Term, b: Term) -> Term:
    """the sign of a derivative"""
    return implies(_on(f, a, b, lambda slope, _: le(0, slope)), implies(le(a, b), le(at(f, a), at(f, b))))


@fact
def strictly_rising(f: Term, a: Term, b: Term) -> Term:
    """the sign of a derivative"""
    return implies(_on(f, a, b, lambda slope, _: lt(0, slope)), implies(lt(a, b), lt(at(f, a), at(f, b))))


def _least_at_an_end(f: Term, a: Term, b: Term, x: Term) -> Term:
    return implies(both(le(a, x), le(x, b)), either(le(at(f, a), at(f, x)), le(at(f, b), at(f, x))))


@fact
def concave(f: Term, a: Term, b: Term, x: Term) -> Term:
    """concavity"""
    return implies(_on(f, a, b, lambda _, bend: le(bend, 0)), _least_at_an_end(f, a, b, x))


@fact
def no_local_minimum(f: Term, a: Term, b: Term, x: Term) -> Term:
    """the lack of a local minimum"""
    shape = _on(f, a, b, lambda slope, bend: implies(eq(slope, 0), lt(bend, 0)))
    return implies(shape, _least_at_an_end(f, a, b, x))


# Sums, products and extrema. The argument `total` is one of them.


def _joining(total: Term) -> Callable[..., Term]:
    """What puts two of its parts together."""
    if total.head not in ("sum", "product"):
        raise Refused("that is neither a sum nor a product")
    return add if total.head == "sum" else times


def _sum(first: Term, last: Term, body: Callable[[Term], Term]) -> Term:
    return over("sum", first, last, body)


def _from(total: Term, first: Term, last: Term) -> Term:
    return total.with_parts(first, last, total.parts[-1])


@fact
def empty_range(total: Term) -> Term:
    """the value of an empty sum or product"""
    first, last, _ = total.parts
    return implies(lt(last, first), eq(total, _joining(total)()))


@fact
def last_term(total: Term) -> Term:
    """taking off the last term"""
    first, last, _ = total.parts
    parts = _joining(total)(_from(total, first, last - 1), at(total, last))
    return implies(both(integers(last), le(first, last)), eq(total, parts))


@fact
def first_term(total: Term) -> Term:
    """taking off the first term"""
    first, last, _ = total.parts
    parts = _joining(total)(at(total, first), _from(total, first + 1, last))
    return implies(both(integers(first), le(first, last)), eq(total, parts))


@fact
def split_range(total: Term, middle: Term) -> Term:
    """splitting a range"""
    first, last, _ = total.parts
    parts = _joining(total)(_from(total, first, middle), _from(total, middle + 1, last))
    return implies(both(integers(middle), le(first - 1, middle), le(middle, last)), eq(total, parts))


@fact
def shifted_index(total: Term, by: Term) -> Term:
    """shifting the index"""
    first, last, _ = total.parts
    _joining(total)
    return implies(
        integers(by), eq(total, over(total.head, first + by, last + by, lambda k: at(total, k - by)))
    )


@fact
def reversed_index(total: Term, about: Term) -> Term:
    """reversing the order of the terms"""
    first, last, _ = total.parts
    _joining(total)
    mirrored = over(total.head, about - last, about - first, lambda k: at(total, about - k))
    return implies(integers(about), eq(total, mirrored))


@fact
def written_out(total: Term) -> Term:
    """writing out the terms"""
    first, last, _ = total.parts
    length = polynomial(last - first + 1).value
    if length is None or length > MAX_WRITTEN_OUT:
        raise Refused("the number of terms is not small and fixed")
    terms = [at(total, first + step) for step in range(math.floor(length))]
    return implies(integers(first), eq(total, _joining(total)(*terms)))


@fact
def counting(first: Term, last: Term) -> Term:
    """counting the terms"""
    count = _sum(first, last, lambda _: ONE)
    return implies(both(integers(first, last), le(first - 1, last)), eq(count, last - first + 1))


@fact
def term_by_term(f: Term, first: Term, last: Term) -> Term:
    """comparing term by term"""
    each = over("all", first, last, lambda k: le(0, at(f, k)))
    return implies(each, le(0, _sum(first, last, partial(at, f))))


@fact
def one_of_the_terms(f: Term, first: Term, last: Term) -> Term:
    """dropping terms that are not negative"""
    total = _sum(first, last, partial(at, f))
    each = over("all", first, last, lambda k: le(0, at(f, k)))
    return implies(each, over("all", first, last, lambda k: le(at(f, k), total)))


@fact
def equal_terms(total: Term, g: Term) -> Term:
    """rewriting each term"""
    first, last, _ = total.parts
    each = over("all", first, last, lambda k: eq(at(total, k), at(g, k)))
    return implies(each, eq(total, over(total.head, first, last, lambda k: at(g, k))))


@fact
def collapse(f: Term, first: Term, last: Term, index: Term) -> Term:
    """collapsing an indicator"""
    picked = over("sum", first, last, lambda k: branch(eq(k, index), at(f, k), 0))
    return eq(picked, branch(within(index, first, last), at(f, index), 0))


@fact
def swapped_sums(outer: Term) -> Term:
    """swapping two sums"""
    if outer.head != "sum" or outer.parts[-1].head != "sum":
        raise Refused("that is not a sum of sums")
    first, last, _ = outer.parts[-1].parts
    if first.loose or last.loose:
        raise Refused("the inner range depends on the outer index")

    def column(j: Term) -> Term:
        return over("sum", outer.parts[0], outer.parts[1], lambda i: at(at(outer, i), j))

    return eq(outer, over("sum", first, last, column))


@fact
def telescoping(f: Term, first: Term, last: Term) -> Term:
    """telescoping"""
    steps = _sum(first, last, lambda k: at(f, k + 1) - at(f, k))
    return implies(
        both(integers(first, last), le(first - 1, last)), eq(steps, at(f, last + 1) - at(f, first))
    )


@fact
def factor_by_factor(f: Term, g: Term, first: Term, last: Term) -> Term:
    """comparing factor by factor"""
    each = over("all", first, last, lambda k: both(le(0, at(f, k)), le(at(f, k), at(g, k))))
    smaller, larger = (over("product", first, last, partial(at, h)) for h in (f, g))
    return implies(each, both(le(0, smaller), le(smaller, larger)))


@fact
def logarithm_of_a_product(f: Term, first: Term, last: Term) -> Term:
    """the logarithm of a product"""
    total, logarithms = (
        over("product", first, last, partial(at, f)),
        _sum(first, last, lambda k: log(at(f, k))),
    )
    each = over("all", first, last, lambda k: lt(0, at(f, k)))
    return implies(each, both(lt(0, total), eq(log(total), logarithms)))


@fact
def extremum_bounds(total: Term) -> Term:
    """the meaning of an extremum"""
    first, last, _ = total.parts
    sign = term(_direction(total))
    return over("all", first, last, lambda k: le(sign * at(total, k), sign * total))


@fact
def extremum_is_attained(total: Term) -> Term:
    """an extremum is attained"""
    first, last, _ = total.parts
    _direction(total)
    has_terms = both(integers(first), le(first, last))
    return implies(has_terms, over("some", first, last, lambda k: eq(total, at(total, k))))


def _direction(total: Term) -> int:
    if total.head not in ("max_over", "min_over"):
        raise Refused("that is neither a maximum nor a minimum")
    return 1 if total.head == "max_over" else -1

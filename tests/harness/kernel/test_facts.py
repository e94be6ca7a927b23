"""Each fact is true whatever its arguments are, and would not be with any one of its premises dropped."""

import inspect
from fractions import Fraction
from functools import cache
from random import Random

import pytest

from verify.proofs.kernel import facts
from verify.proofs.kernel.derivatives import derivative, smooth
from verify.proofs.kernel.evaluation import Evaluation
from verify.proofs.kernel.functions import branch, cos, defined, exp, log, sin, sqrt
from verify.proofs.kernel.intervals import Undefined
from verify.proofs.kernel.polynomials import normal
from verify.proofs.kernel.terms import (
    Refused,
    at,
    both,
    call,
    conjuncts,
    eq,
    function_of,
    le,
    lt,
    ne,
    over,
    real,
    replaced,
    term,
    whole,
)

from .meaning import meaning, mp

x = real("x")
NUMBERS = [Fraction(k, 2) for k in (-6, -4, -3, -2, -2, -1, 0, 0, 0, 1, 1, 2, 2, 2, 3, 4, 4, 5, 6)]
BODIES = [
    x,
    -x,
    x**2,
    -(x**2),
    x**3,
    x + 4,
    x + 5,
    1 / x,
    -1 / x,
    1 / x**2,
    -log(x),
    sqrt(x),
    exp(x),
    -exp(-x),
]
BODIES += [
    real("a", x),
    real("a", x) ** 2,
    x ** term(Fraction(3, 2)),
    x * log(x),
    -(x**4),
    term(0),
    -sqrt(x**2),
]
PROPERTIES = [le(0, x), le(x, 1), ne(x, 2), le(1, x), eq(call("floor", x), x - Fraction(1, 2)), lt(x, x + 1)]


def number(random):
    return term(random.choice(NUMBERS))


def function(random):
    return function_of(x, random.choice(BODIES))


def total(random, heads=("sum", "product", "max_over", "min_over")):
    body = function(random)
    return over(random.choice(heads), number(random), number(random), lambda k: at(body, k))


def pairs(random):
    return [number(random) for _ in range(2 * random.randint(1, 2))]


def two_values(random):
    head = random.choice(["atan", "asin", "erf"])
    return [call(head, number(random) / 2) for _ in range(2)]


def point_between(random):
    low, middle, high = map(term, sorted(random.sample(NUMBERS, 3)))
    return [function(random), low, high, middle]


def two_sums(random):
    ends = [number(random) for _ in range(4)]
    return [over("sum", *ends[:2], lambda i: over("sum", *ends[2:], lambda j: real("a", i, j)))]


BY_NAME = {"f": function, "g": function, "total": total, "condition": lambda r: le(number(r), number(r))}
BY_NAME["holds"] = lambda random: function_of(x, random.choice(PROPERTIES))
SPECIAL = {
    "congruence": two_values,
    "increasing": two_values,
    "swapped_sums": two_sums,
    "evaluation": lambda r: [le(r.choice(BODIES[:14]), number(r)), real("x"), number(r), number(r)],
    "power_of_a_product": lambda r: [number(r), *pairs(r)],
    "law_of_exponents": lambda r: [number(r), *pairs(r)],
    "law_of_logarithms": pairs,
    "concave": point_between,
    "no_local_minimum": point_between,
    "power_of_a_sum": lambda r: [number(r) for _ in range(3)],
    "maximum": pairs,
    "minimum": pairs,
}
SCALAR = [name for name, fact in facts.FACTS.items() if fact.__module__ == facts.__name__]


@cache
def instances(name, count):
    random, found = Random(name), []
    names = inspect.signature(facts.FACTS[name]).parameters
    for _ in range(count if names else 1):
        draw = SPECIAL.get(name) or (lambda r: [BY_NAME.get(argument, number)(r) for argument in names])
        try:
            found.append(facts.FACTS[name](*draw(random)))
        except Refused:
            continue
    return found


def at_each_x(formula):
    return all(meaning(replaced(formula, {x: term(value)})) for value in NUMBERS[::2])


@pytest.mark.parametrize("count", [25, pytest.param(300, marks=pytest.mark.thorough)])
@pytest.mark.parametrize("name", SCALAR)
def test_a_fact_is_true(name, count):
    assert instances(name, count)
    for formula in instances(name, count):
        assert at_each_x(formula) if name == "evaluation" else meaning(formula), formula


@pytest.mark.thorough
@pytest.mark.parametrize("name", sorted(set(SCALAR) - {"evaluation"}))
def test_without_its_premise_a_fact_is_false(name):
    def conclusions(formula):
        return [part.parts[1] for part in conjuncts(formula) if part.head == "implies"]

    dropped = [u for formula in instances(name, 300) for u in conclusions(formula)]
    assert not dropped or not all(map(meaning, dropped))


@pytest.mark.parametrize(
    ("fact", "f", "ends", "dropped"),
    [
        (facts.rising, -1 / x, (-1, 1), "a pole inside"),
        (facts.rising, log(x), (0, Fraction(1, 2)), "a pole at an end"),
        (facts.concave, sqrt(x**2), (-1, 1, 0), "a kink"),
    ],
)
def test_the_sign_of_a_derivative_says_nothing_across(fact, f, ends, dropped):
    premise, conclusion = fact(function_of(x, f), *map(term, ends)).parts
    assert not meaning(premise)
    assert not meaning(conclusion)
    premise, conclusion = fact(function_of(x, f), *(term(end + 2) for end in (*ends[:2], *ends[2:]))).parts
    assert meaning(premise)
    assert meaning(conclusion)


def expression(random, depth):
    if depth == 0:
        return random.choice([x, x, real("y"), whole("n"), number(random)])
    u, v = (expression(random, random.randrange(depth)) for _ in range(2))
    forms = [
        *(lambda: u + v, lambda: u * v, lambda: u / v, lambda: 1 / (u * v), lambda: u ** number(random)),
        *(lambda: exp(u / 4), lambda: log(u), lambda: sin(u) * cos(v), lambda: call("atan", u)),
        *(lambda: call("max", u, v), lambda: branch(lt(u, v), u, v + 1), lambda: u ** sin(v)),
        lambda: over("sum", -1, whole("n"), lambda k: v * (replaced(u, {real("y"): k}) + x)),
    ]
    return random.choice(forms)()


def test_the_normal_form_keeps_the_value_even_where_a_part_is_undefined():
    random = Random(0)
    for _ in range(400):
        u = replaced(expression(random, 4), {x: random.choice([x, number(random)])})
        assert meaning(eq(u, normal(u))), u


def test_an_interval_holds_the_value_and_exists_only_where_it_is_defined():
    random, enclosed = Random(1), 0
    for _ in range(400):
        values = {x: random.choice(NUMBERS), real("y"): random.choice(NUMBERS), whole("n"): Fraction(2)}
        u, evaluation = expression(random, 3), Evaluation(values)
        fixed = replaced(u, {symbol: term(value) for symbol, value in values.items()})
        try:
            low, high = evaluation.arithmetic.fractions(evaluation(u))
        except Undefined:
            continue
        enclosed += 1
        assert meaning(both(le(low, fixed), le(fixed, high))), u
        assert meaning(replaced(defined(u), {symbol: term(value) for symbol, value in values.items()})), u
    assert enclosed > 200


def test_a_derivative_is_the_limit_of_difference_quotients():
    random, step, compared = Random(2), Fraction(1, 10**15), 0
    for _ in range(300):
        f, point = expression(random, 3), random.choice(NUMBERS) + Fraction(1, 7)
        try:
            slope, conditions = derivative(f, x), smooth(f, x)
        except Refused:
            continue
        if meaning(replaced(conditions, {x: term(point)})):
            after, before = (meaning(replaced(f, {x: term(point + way * step)})) for way in (1, -1))
            quotient = (after - before) * 10**15 / 2
            assert mp.almosteq(quotient, meaning(replaced(slope, {x: term(point)})), 1e-12, 1e-12), f
            compared += 1
    assert compared > 150

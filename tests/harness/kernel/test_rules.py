"""Drop each side condition of the kernel's rules in turn: a false claim then gets through."""

import ast
import inspect
import textwrap
from fractions import Fraction

import pytest

from verify.proofs.kernel import arithmetic, facts, goals, rules
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.rules import Step, check
from verify.proofs.kernel.terms import (
    FALSE,
    ONE,
    ZERO,
    Refused,
    Term,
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
    over,
    over_reals,
    real,
    term,
    whole,
)

from .meaning import meaning

x, y, n, half = real("x"), real("y"), whole("n"), term(Fraction(1, 2))
WRONG, RIGHT = lt(1, 0), lt(0, 1)


def step(rule, *arguments):
    return Step(rule, arguments)


def leaf(*summands, solved=()):
    return step("contradiction", tuple((term(weight), *factors) for weight, *factors in summands), solved)


def cite(name, *arguments):
    return step("cite", name, arguments)


CLOSE_WRONG = leaf((1, WRONG), (1,))
PROVE_RIGHT = [step("deny"), leaf((1, le(1, 0)), (1,))]
SOME = over("some", 1, 2, lambda k: eq(k, 2))
NO_FRACTIONS = either(le(n, 0), le(1, n))
INDEX = Term("bound", label=0)

# The start of each refusal's message, a goal that is false at the values given, and steps for it.
ATTACKS = {
    "it uses a hypothesis": (Goal(WRONG), {}, [step("assumption", WRONG)]),
    "it needs a hypothesis of the form": (
        Goal(WRONG, (ne(1, 0),)),
        {},
        [leaf((1, ne(1, 0)), (1,))],
    ),
    "that hypothesis is not the claim": (Goal(WRONG, (RIGHT,)), {}, [step("assumption", RIGHT)]),
    "the claim has no parts": (Goal(FALSE), {}, [step("split")]),
    "the claim is not about all": (
        Goal(over("some", 1, 0, lambda _: RIGHT)),
        {},
        [step("fix", n), *PROVE_RIGHT],
    ),
    "the index must be": (
        Goal(over_reals("every", lambda u: either(le(u, 0), le(1, u)))),
        {},
        [step("fix", n), cite("integers_are_apart", n, ZERO), step("assumption", NO_FRACTIONS)],
    ),
    "the variable is in use": (
        Goal(eq(n, 2), (SOME,)),
        {"n": 1},
        [step("choose", SOME, n), step("assumption", eq(n, 2))],
    ),
    "an integer is given a value": (
        Goal(either(le(half, 0), le(1, half))),
        {},
        [
            step("lemma", NO_FRACTIONS, ((n, half),)),
            *(cite("integers_are_apart", n, ZERO), step("assumption", NO_FRACTIONS)),
            step("assumption", either(le(half, 0), le(1, half))),
        ],
    ),
    "only a variable or a sequence": (
        Goal(lt(0, 0)),
        {},
        [step("lemma", RIGHT, ((ONE, ZERO),)), *PROVE_RIGHT, step("assumption", lt(0, 0))],
    ),
    "the steps end before": (Goal(WRONG), {}, [step("deny")]),
    "no summand is strictly positive": (Goal(WRONG, (le(0, 0),)), {}, [leaf((1, le(0, 0)))]),
    "the summands do not add up": (Goal(WRONG), {}, [leaf((1,))]),
    "a weight may be negative": (Goal(WRONG), {}, [leaf((1,), (-1,))]),
    "solving an equation may divide": (
        Goal(WRONG, (eq(0, x * y), lt(0, y))),
        {"x": 0, "y": 1},
        [leaf((1, lt(0, y)), solved=((eq(0, x * y), y),))],
    ),
    "the script for the solver": (Goal(WRONG), {}, [step("solver", (), "(assert false)")]),
    "congruence is about two values": (
        Goal(eq(0, 1)),
        {},
        [cite("congruence", ZERO, ONE), step("assumption", eq(0, 1))],
    ),
    "interval arithmetic does not": (Goal(WRONG), {}, [cite("evaluation", WRONG), step("assumption", WRONG)]),
    "those are not two values": (
        Goal(le(call("cos", 0), call("cos", 1))),
        {},
        [
            cite("increasing", call("cos", 0), call("cos", 1)),
            step("detach", implies(le(0, 1), le(call("cos", 0), call("cos", 1)))),
            *(step("deny"), CLOSE_WRONG),
            step("assumption", le(call("cos", 0), call("cos", 1))),
        ],
    ),
    "that is neither a sum nor a product": (
        Goal(eq(over("max_over", 1, 2, lambda _: term(3)), term(9))),
        {},
        [
            cite("written_out", over("max_over", 1, 2, lambda _: term(3))),
            step("assumption", eq(over("max_over", 1, 2, lambda _: term(3)), 9)),
        ],
    ),
    "that is neither a maximum": (
        Goal(over("all", 1, 2, lambda k: le(-k, -over("sum", 1, 2, lambda j: j)))),
        {},
        [
            cite("extremum_bounds", over("sum", 1, 2, lambda j: j)),
            step("assumption", over("all", 1, 2, lambda k: le(-k, -over("sum", 1, 2, lambda j: j)))),
        ],
    ),
}
PRODUCTS = over("sum", 1, 2, lambda _: over("product", 1, 3, lambda _: ONE))
SWAPPED = eq(PRODUCTS, over("sum", 1, 3, lambda _: over("sum", 1, 2, lambda _: ONE)))
ATTACKS["that is not a sum of sums"] = (
    Goal(SWAPPED),
    {},
    [cite("swapped_sums", PRODUCTS), step("assumption", SWAPPED)],
)
# Without these the step would fail all the same, or would be harmless. They are there for their message.
NO_SIDE_CONDITIONS = (
    "there is no such fact",
    "step ",
    "an equation is not linear",
    "congruence leaves the body",
    "a range is a symbol",
    "the number of terms is not",
    # These three keep a loose index or a number from standing where a formula belongs, and overlap.
    "an index is loose",
    "a goal is made of formulas",
    "the inner range depends",
)


def refusals():
    """Each `raise Refused(...)` of the rules and facts: the start of its message, and its function."""
    functions = [f for module in (rules, arithmetic, facts) for f in vars(module).values()]
    for function in dict.fromkeys([*filter(inspect.isfunction, functions), Goal.require, Goal.__post_init__]):
        if function.__module__ in (rules.__name__, arithmetic.__name__, facts.__name__, goals.__name__):
            for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))):
                if isinstance(node, ast.Raise):
                    yield message_of(node), function


def message_of(node):
    text = node.exc.args[0]
    return (text.values[0] if isinstance(text, ast.JoinedStr) else text).value


def drop(monkeypatch, start):
    ((message, function),) = [pair for pair in refusals() if pair[0].startswith(start)]

    class Dropping(ast.NodeTransformer):
        def visit_Raise(self, node):
            return ast.Pass() if message_of(node) == message else node

    tree = Dropping().visit(ast.parse(textwrap.dedent(inspect.getsource(function))))
    tree.body[0].decorator_list = []
    scope = dict(function.__globals__)
    exec(compile(ast.fix_missing_locations(tree), "mutant", "exec"), scope)
    monkeypatch.setattr(function, "__code__", scope[function.__name__].__code__)


@pytest.mark.parametrize("start", ATTACKS)
def test_only_this_side_condition_keeps_a_false_claim_out(monkeypatch, start):
    goal, values, steps = ATTACKS[start]
    assert not meaning(implies(both(*goal.given), goal.claim), lambda name, *_: values[name])
    with pytest.raises(Refused, match=start):
        check([goal], steps)
    drop(monkeypatch, start)
    check([goal], steps)


def test_every_side_condition_is_tried():
    assert [
        message for message, _ in refusals() if not message.startswith((*ATTACKS, *NO_SIDE_CONDITIONS))
    ] == []


def test_a_new_index_inherits_nothing_from_its_namesake():
    claim = over("all", 1, 2, lambda k: le(k, 1))
    with pytest.raises(Refused, match="does not have"):
        check([Goal(claim, (le(n, 1),))], [step("fix", n), step("assumption", le(n, 1))])
    twin = over("all", 1, 2, lambda k: le(k, 2))
    check([Goal(twin, (le(n, 1),))], [step("fix", n), step("assumption", le(n, 2))])


def test_a_lemma_is_proved_from_no_hypothesis():
    steps = [
        step("lemma", lt(0, x), ((x, -ONE),)),
        step("assumption", lt(0, x)),
        step("assumption", lt(0, -1)),
    ]
    with pytest.raises(Refused, match="does not have"):
        check([Goal(lt(0, -1), (lt(0, x),))], steps)


def test_an_instance_must_be_an_integer_in_the_range():
    everywhere = over("all", 0, 1, lambda k: eq(k * k, k))
    (inside,) = rules.instance(Goal(FALSE, (everywhere,)), everywhere, half)
    assert inside.given[-1] is implies(both(le(0, half), le(half, 1), integers(half)), at(everywhere, half))
    assert meaning(inside.given[-1])
    assert not meaning(at(everywhere, half))


def test_a_loose_index_is_refused():
    with pytest.raises(Refused, match="loose"):
        check([Goal(RIGHT)], [cite("congruence", INDEX, INDEX), *PROVE_RIGHT])
    check([Goal(RIGHT)], [cite("congruence", x, x), *PROVE_RIGHT])

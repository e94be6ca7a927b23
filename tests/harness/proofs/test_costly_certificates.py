"""A short certificate cannot make the kernel fill the memory or run for ever, or hide what it proves."""

import pytest

from verify.claims.results import Certificate
from verify.proofs import replaying
from verify.proofs.kernel.certificates import write_goals, write_steps
from verify.proofs.kernel.evaluation import truth
from verify.proofs.kernel.goals import Goal
from verify.proofs.kernel.rules import Step, check
from verify.proofs.kernel.terms import TRUE, Refused, Term, call, le, lt, over, real, term, whole

x, n = real("x"), whole("n")
LONG = term(2**100_000)


def squared_again_and_again(u):
    for _ in range(14):
        u = Term("*", (u, u))
    return u


def replay(goal, *steps):
    return replaying.replay_certificate(Certificate(statement=write_goals([goal]), proof=write_steps(steps)))


@pytest.mark.parametrize(
    ("step", "objection"),
    [
        (Step("cite", ("exp_is_positive", ("1e999999999",))), "text is given"),
        (Step("cite", ("tangent", (Term("*", (LONG,) * 50_000), x))), "bits"),
        (Step("cite", ("matrix_algebra", (squared_again_and_again(LONG), x))), "bits"),
    ],
)
def test_a_huge_number_is_refused_before_it_is_computed(step, objection):
    with pytest.raises(Refused, match=objection):
        check([Goal(TRUE)], [step])


def test_a_huge_product_is_evaluated_as_an_interval():
    assert truth(lt(1, squared_again_and_again(LONG)), {}) is True


def test_the_clock_ends_a_check_that_would_take_hours(monkeypatch):
    monkeypatch.setattr(replaying, "HANG_SECONDS", 0.2)
    slow = le(0, over("sum", 10**6, 10**6 + 10**5, lambda k: call("binomial", k, 2999)))
    result = replay(Goal(slow), Step("cite", ("evaluation", (slow,))), Step("assumption", (slow,)))
    assert (result.verdict, result.reason[:9]) == ("inconclusive", "The clock")


def test_the_statement_says_which_symbols_are_integers():
    result = replay(Goal(le(n, x), (le(n, x),)), Step("assumption", (le(n, x),)))
    assert result.verdict == "proved"
    assert result.statement.endswith("with integer values of `n`")

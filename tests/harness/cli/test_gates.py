"""What passes a gate, what is refused before it, and what its log may hold."""

import numpy as np
import pytest
from hypothesis import strategies as st

import verify
from verify.terminal import printable

GUARANTEES = """
def make(spec, rng): ...

@verify.always("mine.bounds", learner="ucb1")
def bounds(make="ucb1"): verify.inconclusive("It has no upper_bounds.", applies=False)

@verify.always("mine.regret", learner="ucb1")
def regret(make="ucb1"): return verify.at_most(0, 1)
"""


def fine():
    return verify.at_most(0, 1)


@pytest.mark.parametrize(
    ("edit", "learner", "code"),
    [
        (("", ""), True, 0),
        (("", ""), False, 1),  # It is about the built-in algorithm, to which it must apply.
        ((", applies=False", ""), True, 1),
        (("(0, 1)", "(2, 1)"), True, 1),
        (("return verify.at_most(0, 1)", "bounds()"), True, 1),  # Nothing judged the learner.
    ],
)
def test_a_claim_that_does_not_apply_is_no_failure_of_a_learner(project, edit, learner, code):
    project.write(GUARANTEES, edit=edit)
    audit = verify.audit("mine.py", learners={"ucb1": "mine.py:make"} if learner else None, out="out")
    assert bool(audit.failures) == bool(verify.Audit.load("out").failures) == bool(code)


@pytest.mark.thorough
def test_strict_passes_a_right_learner_that_has_no_upper_bounds(project):
    project.write("""
        import hcb, types
        def make(spec, rng):
            inner = hcb.algorithm("ucb1")(spec, rng)
            return types.SimpleNamespace(select=inner.select, update=inner.update)
    """)
    words = "audit", "standard.ucb1.optimism", "--learner", "ucb1=mine.py:make", "--strict", "--jobs", 1
    assert project.hcb(*words) == 1
    assert project.hcb(words[0], "standard.ucb1.lock-in", *words[1:]) == 0
    assert "Not applicable to your learner: standard.ucb1.optimism." in project.out


@pytest.mark.parametrize(
    ("steps", "circle"),
    [
        ({"a": "a"}, "a rests on a:"),
        ({"a": "b", "b": "c", "c": "a"}, "a rests on b, which rests on c, which rests on a:"),
    ],
)
def test_claims_may_not_rest_on_each_other_in_a_circle(steps, circle):
    with pytest.raises(verify.UsageError, match=circle):
        verify.audit([verify.always(name, rests_on=step)(fine) for name, step in steps.items()])


def test_two_claims_may_rest_on_one():
    steps = {"a": ["b", "c"], "b": ["d"], "c": ["d", "elsewhere"], "d": []}
    verify.audit([verify.always(name, rests_on=step)(fine) for name, step in steps.items()]).require()


OPTIONS = (
    "budget",
    "deep",
    "on_learner",
    "control",
    "plot",
    "learner",
    "role",
    "rests_on",
    "notation",
    "paper",
)


@pytest.mark.parametrize("option", [*OPTIONS, "given"])
def test_an_option_may_be_none_but_not_of_another_type(option):
    verify.audit(verify.always("a", **{option: None})(fine)).require()
    for wrong in (5, {1: 2}):
        with pytest.raises(verify.UsageError, match=f"{option} must"):
            verify.always("a", **{option: wrong})(fine)


@pytest.mark.parametrize("option", ["alpha", "out", "baseline", "learners", "progress", "scheduler", "jobs"])
def test_an_audits_bad_argument_is_a_usage_error(option):
    with pytest.raises(verify.UsageError):
        verify.audit(verify.always("a")(fine), **{option: [1]})


def test_a_budget_takes_numpys_integers_and_no_flags():
    assert verify.Budget(instances=np.int64(5)) == verify.Budget(instances=5)
    for wrong in ({"instances": True}, {"given": None}):
        with pytest.raises(verify.UsageError):
            verify.Budget(**wrong)


def test_a_controls_changes_are_data():
    control = {"x": st.just(2), "label": "a, b = c"}
    claim = verify.always("a", {"x": st.just(0)}, control=control)(lambda x, label="": verify.at_most(x, 1))
    assert verify.audit(claim)[0].control_overrides == {"x": None, "label": "a, b = c"}


def commands_in(log):
    return [line for line in log.splitlines() if line.strip().startswith("::") or "##[" in line]


def test_no_text_of_a_users_reaches_a_log_as_a_command(project):
    wrapped = "word " * 15 + "::error::wrapped"
    text = f"::error::a\n \u00a0::stop-commands::b\r::error::c ###[error]d\n{wrapped}"
    assert len(commands_in(text)) == 3
    project.write(f"""
        TEXT = {text!r}
        @verify.always("a", paper=TEXT, note=TEXT)
        def a(): verify.inconclusive(TEXT)
        def b(): return verify.at_most(1, 0, details={{TEXT: TEXT}})
        b.__doc__ = TEXT
        verify.always("b")(b)
        def make(spec, rng): raise ValueError(TEXT)
    """)
    project.write("import hcb; arms = hcb.Bandit([0.5, 0.6])", "problem.py")
    for command in (
        "audit mine.py --jobs 1",
        "list mine.py",
        "list mine.py -v",
        "replay reports/latest/witnesses/b.json",
        "run mine.py:make problem.py:arms --jobs 1",
        "replay ##[error]",
    ):
        project.hcb(*command.split())
        assert "error" in project.out + project.err
        assert commands_in(project.out + project.err) == [], command
    with pytest.raises(AssertionError, match="stop-commands") as failure:
        verify.audit("mine.py").require()
    assert commands_in(str(failure.value)) == []


def test_ordinary_text_is_printed_as_it_is():
    text = "a[::2], std::max, # [1], β ≤ 2\n\tnext"
    assert printable(text) == text

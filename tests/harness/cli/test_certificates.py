"""A certificate's way from a kind's search to its file, and back. The kernel has tests of its own."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import verify

CERTIFIED = """
from verify.claims.claim import Kind, declare
from verify.claims.results import Certificate, Outcome

def search(trial, stored):
    proof = trial.claim()
    return Outcome("proved", "Said so.", certificate=Certificate(statement={"s": 1}, proof=proof))

@declare("mine.sure", Kind("mine", search, None), None, {}, {})
def sure():
    open("ran", "a").write("x")
    return ("rule", [10**30, "1/3"])
"""
WRITTEN = {"statement": {"s": 1}, "proof": ["rule", [10**30, "1/3"]]}
FILE = Path("reports/latest/proofs/mine.sure.json")


def test_a_certificate_comes_from_a_worker_is_saved_and_loads_and_goes_when_it_is_stale(project):
    project.write(CERTIFIED)
    assert project.audit() == 0
    assert project.claims()["mine.sure"]["certificate"] == "proofs/mine.sure.json"
    assert json.loads(FILE.read_text()) == {"format": 1, "content": "proof", **WRITTEN}
    assert dict(verify.Audit.load("reports/latest")[0].certificate) == WRITTEN
    FILE.with_suffix(".md").write_text("My notes.")
    verify.audit(verify.always("other")(lambda: verify.at_most(0, 1)), out="reports/latest")
    assert [path.name for path in FILE.parent.iterdir()] == ["mine.sure.md"]


def test_resume_keeps_it(project):
    def interrupt(*_):
        raise KeyboardInterrupt

    project.write(CERTIFIED)
    with pytest.raises(KeyboardInterrupt):
        verify.audit("mine.py", out="out", progress=interrupt)
    assert dict(verify.audit("mine.py", out="out", resume=True)[0].certificate) == WRITTEN
    assert Path("ran").read_text() == "x"


def test_a_file_of_the_users_is_not_written_over(project):
    project.write(CERTIFIED)
    FILE.parent.mkdir(parents=True)
    FILE.write_text("{}")
    assert (project.audit(), FILE.read_text()) == (2, "{}")


@pytest.mark.parametrize(("depth", "verdict"), [(190, "proved"), (200, "error")])
def test_one_too_deep_to_load_costs_only_its_claim(project, depth, verdict):
    project.write(CERTIFIED, edit=('("rule", [10**30, "1/3"])', f"eval('[' * {depth} + '1' + ']' * {depth})"))
    verify.audit("mine.py", out="out")
    assert verify.Audit.load("out")[0].verdict == verdict


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ('"proof": 1', "statement: Field required"),
        ('"statement": 1, "proof": ' + "[" * 10**5 + "]" * 10**5, "limit of 200 levels"),
        ('"statement": 1, "proof": "{}"', "limit of 20,000,000 characters"),
    ],
    ids=["part missing", "deep", "large"],
)
def test_a_file_that_is_no_certificate_is_refused(project, rest, cause):
    Path("p.json").write_text('{"format": 1, "content": "proof", ' + rest.format("x" * 20_000_001) + "}")
    assert project.hcb("replay", "p.json") == 2
    assert cause in project.err


def test_the_way_to_the_kernel_imports_neither_sympy_nor_z3(project):
    Path("p.json").write_text(json.dumps({"format": 1, "content": "proof", **WRITTEN}))
    script = (
        "import sys; sys.modules.update(sympy=None, z3=None); from verify.cli import main;"
        "print('exit', main(['replay', 'p.json']))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.endswith(("exit 1\n", "exit 2\n")), done.stderr  # It proves nothing.

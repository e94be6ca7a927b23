import subprocess
import sys
from pathlib import Path

import pytest

from .conftest import CLAIMS

MORE = """
import pytest

@verify.always("mine.open")
def test_open(): verify.inconclusive("nobody knows")

@verify.always("mine.known")
@pytest.mark.xfail(strict=True)
def known(): return verify.at_most(1, 0)

def test_ordinary(): pass
"""


def run(*words):
    done = subprocess.run([sys.executable, "-m", "pytest", "-rA", *words], capture_output=True, text=True)
    return done.stdout + done.stderr


def test_each_claim_is_a_test_that_fails_with_its_reason(project):
    project.write(CLAIMS + MORE, "test_mine.py")
    out = run("--claims")
    assert "3 failed, 2 passed, 1 xfailed" in out
    assert all(
        text in out for text in ("PASSED test_mine.py::mine.true", "\nx = ", "inconclusive. nobody knows")
    )


@pytest.mark.thorough
def test_k_and_xdist_work(project):
    project.write(CLAIMS + MORE, "test_mine.py")
    assert "1 failed, 1 passed" in run("--claims", "-n", "2", "-k", "mine.true or mine.false")


def test_without_the_flag_nothing_is_imported_and_a_projects_own_verify_is_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("verify.py").write_text("MINE = True")
    Path("test_plain.py").write_text(
        "import sys\n"
        "def test_clean(): assert not {'numpy', 'sympy', 'hcb', 'verify'} & set(sys.modules)\n"
        "def test_own(): assert __import__('verify').MINE"
    )
    out = run()
    assert "2 passed" in out
    assert "hcb-verify" in out  # The plugin was loaded.
    assert "verify.py hides" in run("--claims")


OWN_OPTION = "def pytest_addoption(parser): parser.addoption('--claims', default='none')"


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("conftest", "words", "wanted"),
    [
        ("conftest.py", ["--claims=all"], "all"),
        ("conftest.py", ["--claims", "all"], "all"),
        ("conftest.py", [], "none"),
        ("deep/er/conftest.py", [], "none"),
    ],
)
def test_a_projects_own_option_is_its_own(project, conftest, words, wanted):
    Path("deep/er").mkdir(parents=True)
    Path(conftest).write_text(OWN_OPTION)
    test = f"def test(request): assert request.config.getoption('claims') == {wanted!r}"
    project.write(CLAIMS + test, "deep/er/test_mine.py")
    assert "= 1 passed" in run(*words)
    assert "2 failed, 2 passed" in run(*words, "--hcb-claims")


@pytest.mark.thorough
def test_last_failed_reruns_the_failed_claims_and_passes_over_a_skipped_module(project):
    project.write(CLAIMS, "test_mine.py")
    project.write("import pytest; pytest.importorskip('no_such_module')", "test_skipped.py")
    assert "2 failed, 1 passed, 1 skipped" in run("--claims")
    out = run("--claims", "--lf")
    assert ("2 failed" in out, "passed" in out, "INTERNALERROR" in out) == (True, False, False)


@pytest.mark.thorough
def test_a_circle_of_claims_fails(project):
    project.write("verify.always('a', rests_on='a')(lambda: verify.at_most(0, 1))", "test_mine.py")
    assert "a rests on a" in run("--claims")

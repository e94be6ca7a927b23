import doctest
import inspect
import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import hcb
import verify

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "docs/reference.md"
PAGES = [ROOT / "README.md", *sorted({*(ROOT / "docs").glob("*.md")} - {REFERENCE})]
PACKAGES = hcb, verify, verify.strategies
PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name) for package in PACKAGES for name in package.__all__
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def output_of(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, shell=True, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def missing(page, output):
    """The outputs that the page shows, and that are not a part of the real one."""
    return [
        shown for shown in blocks(page, "text") if " ".join(shown.split()) not in " ".join(output.split())
    ]


@pytest.mark.thorough
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda page: page.name)
def test_a_pages_code_runs(page, tmp_path):
    """The blocks run in order as one file, and then so do the tests that they define."""
    code = blocks(page, "python")
    tests = re.findall(r"^def (test_\w+)\(\)", "".join(code), flags=re.MULTILINE)
    (tmp_path / "page.py").write_text("\n".join([*code, *(f"{name}()" for name in tests)]))
    output = output_of("python page.py", tmp_path)
    if page.name == "proofs.md":
        assert missing(page, output) == []


@pytest.mark.thorough
def test_the_readme_shows_its_real_output(tmp_path):
    page = ROOT / "README.md"
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    assert set(blocks(page, "latex")[0].splitlines()) <= set(
        (ROOT / "examples/paper.tex").read_text().splitlines()
    )
    (tmp_path / "page.py").write_text(blocks(page, "python")[0])
    run = blocks(page, "sh")[0].strip().rpartition("&& .venv/bin/")[2]
    assert missing(page, output_of(f"{run} && python page.py", tmp_path)) == []


@pytest.mark.thorough
def test_the_tutorial_works_as_written(tmp_path):
    page = ROOT / "docs/tutorial.md"
    (tmp_path / "paper.py").write_text("\n\n".join(blocks(page, "python")))
    assert missing(page, output_of(" && ".join(blocks(page, "sh")[0].splitlines()), tmp_path)) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#\s]+)", re.sub(r"`[^`]*`", "", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.thorough
def test_the_reference_is_current():
    page = runpy.run_path(ROOT / "docs/reference.py")["page"]()
    assert REFERENCE.read_text(encoding="utf-8") == page, "run tox -e reference"


def test_the_citation_has_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()


def test_the_manual_lists_exactly_the_public_names():
    section = (ROOT / "docs/architecture.md").read_text().split("## What is public")[1].split("\n## ")[0]
    for package in PACKAGES:
        (row,) = re.findall(rf"^\| `{package.__name__}` \|(.*)", section, flags=re.MULTILINE)
        assert sorted(re.findall(r"`(\w+)`", row)) == sorted(package.__all__)


@pytest.mark.parametrize("name", PUBLIC)
@pytest.mark.thorough
def test_help_explains_every_argument_and_its_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(PUBLIC[name])
    arguments = inspect.signature(PUBLIC[name]).parameters if inspect.isfunction(PUBLIC[name]) else ()
    assert text
    assert [argument for argument in arguments if not re.search(rf"\b{argument}\b", text)] == []
    assert ">>>" in text or not inspect.isfunction(PUBLIC[name])
    names = {"hcb": hcb, "verify": verify, **vars(inspect.getmodule(PUBLIC[name]))}
    names["__name__"] = "example"  # The example's functions are a user's, and not the package's.
    example = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0

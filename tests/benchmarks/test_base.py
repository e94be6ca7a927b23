"""Each loop of the working tree, beside the same loop of a base commit."""

import re
import shutil
import subprocess
import sys
from functools import partial

import pytest

from .loops import LOOPS
from .turns import ATTEMPTS, ROOT, SLOWER, Broken, Version, base_commit, compare, unpack

pytestmark = pytest.mark.benchmark


@pytest.fixture(scope="module")
def tree():
    with Version(ROOT) as version:
        yield version


@pytest.fixture(scope="module")
def base(request, tmp_path_factory, figures, short):
    """None if the short form has no base, as in a clone without main."""
    named = request.config.getoption("--base", None)
    if not (commit := base_commit(named)):
        if named or not short:
            pytest.exit(f"{named or 'the merge base with main'} is no commit here: name one with --base", 2)
        yield None
        return
    figures.base = commit[:7]
    with Version(unpack(commit, tmp_path_factory.mktemp("base"))) as version:
        yield version


def can_do(version, name):
    try:
        return version is not None and version.seconds(name) > 0
    except Broken:  # The job is newer than that version.
        return False


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_is_no_slower(record, figures, tree, base, short, name):
    job = partial(tree.seconds, name)
    alone = job()
    if not can_do(base, name):
        figures.note("Loops", name, record(job, {"ms": 1e3 * alone}))
        return
    now, then, ratio = compare(name, tree, base, turns=3 if short else 7, attempts=1 if short else ATTEMPTS)
    figures.note("Loops", name, record(job, {"ms": 1e3 * now, "base, ms": 1e3 * then, "ratio": ratio}))
    assert short or ratio <= SLOWER, f"{name} takes {ratio:.2f} times as long as at {figures.base}"


@pytest.mark.slow
def test_the_comparison_tells_a_slower_loop_from_the_same_one(tree, tmp_path):
    """In the copy, every other call of simulate is made twice."""
    name, source = "ucb1, 100 rounds a call", tmp_path / "hcb/__init__.py"
    shutil.copytree(ROOT / "hcb", tmp_path / "hcb")
    with Version(tmp_path) as same:
        assert max(compare(name, same, tree, turns=7).ratio for _ in range(10)) <= SLOWER
    twice = (
        "\nfrom hcb import simulate as once\nsimulate = lambda *a: [once(*a) for _ in range(1 + a[3] % 2)]\n"
    )
    source.write_text(source.read_text() + twice)
    with Version(tmp_path) as slower:
        assert compare(name, slower, tree, turns=7).ratio > SLOWER


@pytest.mark.slow
def test_the_manual_s_recipe_does_so_for_a_user_s_learner(tmp_path):
    def passes():
        return subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path).returncode == 0

    (recipe,) = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/performance.md").read_text(), re.S | re.M)
    learner = "class Mine:\n def __init__(s, spec, rng): ...\n def update(s, *_): ...\n def select(s, _):\n  "
    (tmp_path / "test_speed.py").write_text(recipe)
    (tmp_path / "mine.py").write_text(learner + "return sum(range(2000)) * 0")
    for command in "init -b main", "add .", "-c user.name=a -c user.email=a@example.org commit -m a":
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    assert passes()
    (tmp_path / "mine.py").write_text(learner + "return sum(range(4000)) * 0")
    assert not passes()

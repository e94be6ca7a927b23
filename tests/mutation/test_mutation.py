"""Does the gate notice a wrong algorithm? `tox -e mutation` tries it on a copy of the tree per mutant.

To save hours, a mutant meets only the parts of the gate that concern its family, the quickest first.
"""

import os
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from .mutants import ROOT, sample

MUTANTS = sample(per_file=12)
EQUIVALENT = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text())
SHARED = [f"tests/subject/test_{name}.py" for name in ("simulation", "files", "inputs", "limits")]
CLAIMS = {
    "bandit": ["cmab.ucb*", "cmab.cucb*", "standard.*ucb1*"],
    "combinatorial": ["cmab.pmc*", "cmab.trigger*"],
    "linear": ["hcb.*"],
    "mdp": ["cmab.evi*", "cmab.ovi*", "hcb.thm3*"],
}
ALSO = {"cucb_mt.py": ["mdp"], "index.py": ["combinatorial"]}  # Files that serve a second family.
HANG = 600  # Seconds. Each part takes under two minutes on the true source.


@pytest.fixture
def passes(tmp_path, tmp_path_factory):
    """Whether the gate passes once the file `path` holds `source`."""
    for name in ("hcb", "verify", "tests", "examples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    places = {"PYTHONPATH": str(tmp_path), "HCB_CACHE_DIR": str(tmp_path_factory.getbasetemp() / "cache")}

    def succeeds(*words):
        options = {"cwd": tmp_path, "env": os.environ | places, "start_new_session": True}
        with subprocess.Popen([sys.executable, "-m", *words], **options) as process:
            try:
                return process.wait(HANG) == 0
            except subprocess.TimeoutExpired:
                return False
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def gate(path, source):
        (tmp_path / path).write_bytes(source)
        families, baseline = [path.parent.name, *ALSO.get(path.name, [])], ROOT / "reports/audit.json"
        families = [family for family in families if family in CLAIMS]
        tests = [f"tests/subject/{family}" for family in families] + SHARED
        claims = [claim for family in families for claim in CLAIMS[family]] or ["standard.*"]
        return succeeds("pytest", "-xq", "--tb=line", *tests) and succeeds(
            "verify", "audit", *claims, "--jobs=1", f"--baseline={baseline}"
        )

    yield gate
    shutil.rmtree(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("path", {m.path.parent: m.path for m in MUTANTS}.values(), ids=str)
def test_the_true_source_passes(passes, path):
    assert passes(path, (ROOT / path).read_bytes())


@pytest.mark.parametrize(
    "mutant",
    [pytest.param(m, id=m.name, marks=[pytest.mark.slow] * bool(i % 130)) for i, m in enumerate(MUTANTS)],
)
def test_a_mutant_fails(passes, mutant):
    if mutant.name in EQUIVALENT:
        pytest.skip(EQUIVALENT[mutant.name])
    assert not passes(mutant.path, mutant.source())


def test_the_mutants_are_many_and_valid_python_and_no_excuse_is_stale():
    assert len({mutant.source() for mutant in MUTANTS}) >= 200
    assert EQUIVALENT.keys() <= {mutant.name for mutant in sample(per_file=None)}
    for mutant in MUTANTS:
        compile(mutant.source(), mutant.name, "exec")

"""The built-in claims against the committed audit. `pytest -k hcb.thm2` selects some."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import verify
from verify.audits.selection import built_in
from verify.cli import main
from verify.store import saved

ROOT = Path(__file__).parents[1]
BASELINE = saved.load(ROOT / "reports/audit.json")
CLAIMS = {entry.claim.id: entry.claim for entry in built_in()}


@pytest.mark.claim
@pytest.mark.parametrize("name", CLAIMS)
def test_claim(name):
    (result,) = verify.audit(name, baseline=BASELINE)
    assert result.verdict == BASELINE[name].verdict, result


@pytest.mark.thorough
@pytest.mark.parametrize(
    "path", sorted((ROOT / "reports/witnesses").glob("*.json")), ids=lambda path: path.stem
)
def test_witness_replays(path):
    assert main(["replay", str(path)]) == 0


def test_each_supported_claim_has_a_refuted_control_and_none_is_an_error():
    assert [r.id for r in BASELINE if r.verdict == "supported" and r.control != "refuted"] == []
    assert [r.id for r in BASELINE if r.verdict == "error"] == []


def test_each_claim_is_described_and_rests_on_claims_that_exist():
    assert len(CLAIMS) == len(built_in())
    for claim in CLAIMS.values():
        assert all([claim.statement, claim.paper, claim.source, claim.reading]), claim.id
        assert {*claim.rests_on, claim.repairs} - {None} <= CLAIMS.keys(), claim.id


def test_the_papers_use_only_the_public_api():
    lines = [
        line for path in (ROOT / "verify/papers").rglob("*.py") for line in path.read_text().splitlines()
    ]
    imports = {
        line.split()[1]
        for line in lines
        if line.startswith(("from hcb", "from verify", "import hcb", "import verify"))
    }
    assert {name for name in imports if not name.startswith("verify.papers")} <= {
        "hcb",
        "verify",
        "verify.strategies",
    }


@pytest.mark.thorough
def test_with_a_warm_cache_an_edit_to_the_radius_fails_the_gate(tmp_path):
    for package in ("hcb", "verify"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))

    def gate_code():
        command = [
            sys.executable,
            "-m",
            "verify",
            "audit",
            "hcb.ridge",
            "--baseline",
            ROOT / "reports/audit.json",
        ]
        return subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}
        ).returncode

    assert gate_code() == 0
    path = tmp_path / "hcb/algorithms/parts/confidence.py"
    assert path.read_text().count("(levels + 1) /") == 1
    path.write_text(path.read_text().replace("(levels + 1) /", "levels /"))
    assert gate_code() == 1

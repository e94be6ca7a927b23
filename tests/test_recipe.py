"""docs/audits.md, as written: its first example, and its recipe for CI with a real install."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from verify.cli import main

ROOT = Path(__file__).parents[1]
BLOCKS = dict(re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (ROOT / "docs/audits.md").read_text()))


@pytest.fixture(autouse=True)
def claims(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("claims.py").write_text(BLOCKS["python"])


@pytest.mark.thorough
def test_the_example_prints_what_the_page_shows(capsys):
    assert main(["audit", "claims.py"]) == 0
    assert capsys.readouterr().out.strip() == BLOCKS["text"].strip()


@pytest.mark.thorough
def test_the_gate_passes_until_a_verdict_changes():
    def run(script):
        environment = {key: value for key, value in os.environ.items() if not key.startswith("TOX_")}
        environment.pop("PYTHONPATH", None)
        return subprocess.run(["sh", "-ec", script], env=environment, capture_output=True, text=True)

    Path("hcb-verify").symlink_to(ROOT)
    Path("tox.ini").write_text(BLOCKS["ini"])
    job = "\n".join(re.findall(r"- run: (.*)", BLOCKS["yaml"]))
    done = run(BLOCKS["sh"] + job)
    assert (done.returncode, "Every verdict matches" in done.stdout) == (0, True), done.stdout + done.stderr
    Path("claims.py").write_text(BLOCKS["python"].replace("at_most", "at_least"))
    done = run(job.splitlines()[-1])
    assert (done.returncode, "was proved, now refuted" in done.stdout) == (1, True)

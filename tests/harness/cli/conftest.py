import json
import textwrap
from pathlib import Path

import pytest

from verify.cli import main

HEADER = """
import os, sys, time
import verify
from hypothesis import strategies as st
SMALL = verify.Budget(instances=40, samples=400)
"""
CLAIMS = '''
@verify.always("mine.true", given={"x": st.floats(0, 1)}, control={"power": 0.5}, budget=SMALL)
def true(x, power=2):
    """A square is at most its root."""
    return verify.at_most(x**power, x)

@verify.always("mine.false", given={"x": st.floats(0, 4)}, budget=SMALL)
def false(x):
    """So it is beyond 1."""
    return verify.at_most(x * x, x)

@verify.with_probability("mine.coin", given={"p": st.floats(0.5, 1)}, failure=0.1, budget=SMALL)
def coin(rng, p):
    """A coin seldom shows heads."""
    return verify.at_most(float(rng.random() < p), 0)
'''


class Project:
    """An empty working folder, and the command as a user would run it there."""

    def __init__(self, capsys):
        self.capsys = capsys

    def write(self, text=CLAIMS, name="mine.py", edit=("", "")):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(HEADER + textwrap.dedent(text).replace(*edit))

    def hcb(self, *words):
        code = main([str(word) for word in words])
        self.out, self.err = self.capsys.readouterr()
        return code

    def audit(self, *words):
        return self.hcb("audit", "mine.py", "--jobs", 1, *words)

    def claims(self, folder="reports/latest"):
        return {entry["id"]: entry for entry in json.loads(Path(folder, "audit.json").read_text())["claims"]}

    def verdicts(self, folder="reports/latest"):
        return {name: entry["verdict"] for name, entry in self.claims(folder).items()}


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    project = Project(capsys)
    project.write()
    return project

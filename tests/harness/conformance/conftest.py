import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from verify.conformance import algorithms, check, examiner
from verify.conformance.claims import Inquiry


@pytest.fixture(scope="session")
def learner():
    return runpy.run_path(str(Path(__file__).with_name("learners.py")))["learner"]


@pytest.fixture
def brief(monkeypatch):
    """A small part of the budget, for tests that are not about its power."""
    for name, full in algorithms.ALGORITHMS.items():
        short = replace(full.short, runs=full.short.runs // 8)
        long = replace(full.long, runs=2, rounds=300 if name in ("evi", "ovi") else 80)
        monkeypatch.setitem(algorithms.ALGORITHMS, name, replace(full, short=short, long=long))
    monkeypatch.setattr(examiner, "OPENING_RUNS", 4)


@pytest.fixture
def judging_only(monkeypatch):
    """The real search for wrong decisions, without the protocol's runs or the hunt for a shorter history."""
    claims = Inquiry.claims
    monkeypatch.setattr(Inquiry, "claims", lambda self: claims(self)[1:])
    monkeypatch.setattr(check, "SEARCHES", 0)

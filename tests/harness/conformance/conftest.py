import importlib
import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from verify.conformance import check, checker, kind
from verify.conformance.algorithm import find
from verify.conformance.catalogue import MODULES
from verify.conformance.claims import claims_of


@pytest.fixture(scope="session")
def learner():
    return runpy.run_path(str(Path(__file__).with_name("learners.py")))["learner"]


@pytest.fixture(scope="session")
def policy():
    return runpy.run_path(str(Path(__file__).with_name("policies.py")))["policy"]


@pytest.fixture
def no_causes(monkeypatch):
    """For tests of the verdict alone. Finding the cause often takes longer than finding the fault."""
    monkeypatch.setattr(checker.Checker, "cause", lambda *_, **__: "")
    monkeypatch.setattr(checker.exact, "explain", lambda *_: (None, []))
    monkeypatch.setattr(checker.likely, "explain", lambda test: (None, []))
    monkeypatch.setattr(checker.findings, "sentence", lambda *_: "")


@pytest.fixture
def brief(monkeypatch):
    """A small part of the budget, for tests that are not about its power."""
    for module in map(importlib.import_module, MODULES.values()):
        full = module.ALGORITHM
        longest = 300 if full.slow_start or full.randomised else 80
        stages = {
            key: replace(
                stage, runs=max(stage.runs // 8, 1 + (key == "long-runs")), rounds=min(stage.rounds, longest)
            )
            for key, stage in full.stages.items()
        }
        few = full.stages_for and (lambda _: find("evi").stages)
        monkeypatch.setattr(module, "ALGORITHM", replace(full, stages=stages, stages_for=few))
    monkeypatch.setattr(checker, "OPENING_RUNS", 4)
    monkeypatch.setattr(kind, "SHRINK_ROUNDS", 300)


@pytest.fixture
def judging_only(monkeypatch):
    """The real search for wrong decisions, without the protocol's runs or the hunt for a shorter history."""
    monkeypatch.setattr(check, "claims_of", lambda *given: claims_of(*given)[1:])
    monkeypatch.setattr(kind, "SHRINK_ROUNDS", 0)

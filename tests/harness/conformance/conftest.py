import runpy
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def learner():
    return runpy.run_path(str(Path(__file__).with_name("learners.py")))["learner"]

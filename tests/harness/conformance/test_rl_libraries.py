"""Released tabular RL libraries, through the adapters in examples/libraries."""

from importlib.metadata import version
from pathlib import Path

import pytest

import verify

pytestmark = pytest.mark.libraries
EXAMPLES = Path(__file__).parents[3] / "examples" / "libraries"


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "expected-sarsa"])
@pytest.mark.parametrize(
    ("library", "pin"), [("table_rl", "0.3.0"), pytest.param("mushroom_rl", "1.10.2", marks=pytest.mark.slow)]
)
def test_it_conforms(library, pin, algorithm):
    assert version(library) == pin
    adapter = f"{EXAMPLES / library}_learners.py:{algorithm.replace('-', '_')}"
    audit = verify.check(
        adapter, algorithm, settings={"initial": 1}
    )  # At 0, terminal rows could hide a fault.
    audit.require()
    assert audit[-1].evidence["rounds_with_scores"] > 0

import runpy
from pathlib import Path

import pytest

import verify

HARD = runpy.run_path(str(Path(__file__).with_name("hard_cases.py")), run_name="__main__")
EVERY_DAY = ("projection", "narrow_squares", "digits", "cast_mean", "lottery", "stored_noise")
NAMES = [
    pytest.param(name, marks=[] if name in EVERY_DAY else pytest.mark.thorough) for name, *_ in HARD["CASES"]
]


@pytest.mark.parametrize("name", NAMES)
def test_the_true_claim_stands_and_its_false_twin_falls(name):
    true, false = (HARD["claim_of"](name, false) for false in (False, True))
    assert verify.audit(true)[0].verdict in ("supported", "inconclusive")
    (result,) = verify.audit(false)
    assert result.verdict == "refuted"
    assert verify.replay(result.witness, false).verdict == "refuted"

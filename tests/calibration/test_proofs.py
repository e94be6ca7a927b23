"""Wrong verdicts on generated symbolic claims, by an independent oracle or by construction."""

import pytest

from ..harness.proofs import generated_steps
from ..harness.proofs.soundness import tally

STEPS = 500_000  # A sixteenth of a claim's allowance, since most of the time would go on giving up.


@pytest.mark.parametrize(
    "seeds",
    [
        pytest.param(range(40), marks=pytest.mark.thorough, id="few"),
        pytest.param(range(1000, 3000), marks=pytest.mark.slow, id="many"),
    ],
)
def test_no_generated_claim_gets_a_wrong_verdict(seeds, figure):
    counts, wrong = tally(seeds, STEPS)
    figure(f"{len(wrong)} wrong in {len(seeds):,}: {dict(sorted(counts.items()))}")
    assert wrong == []
    assert counts["proved"] > len(seeds) / 10 < counts["refuted"]


@pytest.mark.parametrize(
    "seeds",
    [
        pytest.param(range(60), marks=pytest.mark.thorough, id="few"),
        pytest.param(range(1000, 3000), marks=pytest.mark.slow, id="many"),
    ],
)
def test_no_false_step_about_sums_is_proved(seeds, figure):
    counts, wrong = generated_steps.tally(seeds, STEPS)
    figure(f"{len(wrong)} wrong in {len(seeds):,}: {dict(sorted(counts.items()))}")
    assert wrong == []
    assert counts["true and proved"] > len(seeds) / 5 < counts["false and not proved"]

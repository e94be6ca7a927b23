"""The search for each built-in counterexample has room to spare, so that no verdict hangs on a lucky seed."""

from pathlib import Path

import pytest

import verify
from verify.audits.selection import built_in
from verify.claims.results import Outcome
from verify.kinds import always
from verify.search.trial import Conditions, Trial
from verify.statistics.confirming import Confirmer
from verify.store import saved

BASELINE = saved.load(Path(__file__).parents[2] / "reports/audit.json")
RECORDED = {result.id: result for result in BASELINE}
FALSE = [
    entry
    for entry in built_in()
    if entry.claim.kind.name in ("always", "with_probability", "in_expectation")
    and (result := RECORDED.get(entry.claim.id)) is not None
    and "refuted" in (result.verdict, result.control)
]


@pytest.mark.slow
@pytest.mark.parametrize("entry", FALSE, ids=lambda entry: entry.claim.id)
def test_a_quarter_of_the_instances_nearly_always_suffices(entry, monkeypatch, figure):
    """If a quarter misses 3 times in 20, then four independent quarters all miss 1 time in 2,000."""
    is_control = BASELINE[entry.claim.id].control == "refuted"
    # Only finding it is measured, so no time goes on the witness.
    monkeypatch.setattr(always, "_refuted", lambda *_, **__: Outcome("refuted", ""))
    monkeypatch.setattr(Confirmer, "_simplify", lambda self, first: first)
    misses = 0
    for seed in range(20):
        trial = Trial(entry.claim, entry.origin, Conditions(seed), is_control)
        trial.instances = max(1, trial.instances // 4)
        misses += entry.claim.kind.search(trial, None).verdict != "refuted"
    figure(f"missed at {misses} of 20 seeds")
    assert misses <= 3


@pytest.mark.thorough
def test_a_violation_in_a_corner_is_found_at_a_seed_whose_first_instances_miss_it():
    (result,) = verify.audit("hcb.thm1.explicit", seed=3)
    assert result.verdict == "refuted"

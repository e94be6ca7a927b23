import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from verify import compare
from verify.errors import UsageError
from verify.runs.result import Runs, read_runs

FIXTURE = Path(__file__).parents[2] / "fixtures/format-1/run.json"
BASE = np.arange(20) * 100.0 + 50  # Runs differ far more than pairs do, so only a paired test sees a change.


def result(positive, *levels, **fields):
    losses = np.column_stack([positive, *levels])[:, None].astype(float)
    about = "mine", {"kind": "bandit", "means": [0.5]}, {"rounds": 9}, 0, {}, 0.5, False, np.array([9])
    return dataclasses.replace(Runs(*about, losses[..., 0], losses[..., 0], losses[..., 1:]), **fields)


@pytest.mark.parametrize(
    ("positive", "violation", "verdict"),
    [
        (0, 0, "identical"),
        (1e-11, 0, "identical"),
        (1, 0, "worse"),
        (0, 1, "worse"),
        (-1, 0, "better"),
        (-1, np.resize([1, -1], 20), "better"),
        (-40, 0.01, "worse"),
        (np.resize([1, -1], 20), 0, "undecided"),
        (np.repeat([-1, 1000], [19, 1]), 0, "undecided"),  # Nearly always lower, and far higher on average.
        (-1, np.repeat([0, 500], [12, 8]), "undecided"),
    ],
)
def test_verdicts(positive, violation, verdict):
    comparison = compare(result(BASE, BASE), result(BASE + positive, BASE + violation))
    assert comparison.verdict == verdict
    if verdict == "worse":
        with pytest.raises(AssertionError, match="up in 20 runs, down in 0"):
            comparison.require()
    else:
        comparison.require()


def test_signed_regret_is_never_judged():
    assert compare(result(BASE), result(BASE, regret=-BASE[:, None])).verdict == "identical"


def test_a_learner_that_is_a_little_better_but_sometimes_stuck_is_worse():
    before = np.full(100, 50.0)
    assert compare(result(before), result(before + np.repeat([-5, 1000], [70, 30]))).verdict == "worse"


def test_curves_that_differ_only_on_the_way_are_not_identical():
    before, after = (
        result([0], checkpoints=np.array([4, 9]), positive_regret=np.array([[early, 3.0]]))
        for early in (1, 2)
    )
    assert compare(before, after).verdict == "undecided"


@pytest.mark.parametrize(("levels", "needed"), [(0, 11), (2, 13)])  # 2^-n <= 0.001 / (2 measures)
def test_it_says_when_there_are_too_few_runs(levels, needed):
    def with_runs(n):
        return compare(result(*[BASE[:n]] * (1 + levels)), result(*[BASE[:n] + 1] * (1 + levels)))

    assert (with_runs(needed - 1).verdict, with_runs(needed).verdict) == ("undecided", "worse")
    assert "too few runs" in str(with_runs(needed - 1))
    assert f"at least {needed} pairs" in str(with_runs(needed - 1))


def test_it_gives_the_size_of_the_change_and_its_own_limits():
    text = str(compare(result(np.full(20, 40)), result(np.full(15, 50))))
    assert "mean 40 -> 50 (+10, +25.0%); up in 15 runs" in text
    assert "BEFORE has 20 runs and AFTER has 15" in text
    assert "shows nothing about other problems" in text


def test_alpha_holds_over_all_measures_together():
    rng, trials, alpha = np.random.default_rng(0), 600, 0.1
    pairs = ([result(*rng.lognormal(0, 2, (4, 12))) for _ in range(2)] for _ in range(trials))
    wrong = sum(any(c.verdict != "undecided" for c in compare(*pair, alpha=alpha).changes) for pair in pairs)
    assert 0 < wrong <= stats.binom.isf(1e-6, trials, alpha)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"problem": {"kind": "bandit", "means": [0.6]}}, "different problems: they differ in means"),
        ({"checkpoints": np.array([10])}, "different horizons: 9 and 10"),
        ({"seed": 1}, "different seeds"),
    ],
)
def test_results_that_do_not_pair_are_refused(fields, message):
    with pytest.raises(UsageError, match=message):
        compare(result(BASE), result(BASE, **fields))


def test_a_file_of_format_1_opens():
    saved = read_runs(FIXTURE)
    assert (saved.learner, saved.seed, saved.checkpoints.tolist()) == ("random", 0, [1, 2, 3, 4, 5])
    assert saved.optimal_value == pytest.approx(0.9 * 0.5)
    assert saved.violation.shape == (2, 5, 2)
    assert compare(FIXTURE, saved).verdict == "identical"


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(losses=arrays(float, st.tuples(st.integers(1, 3), st.integers(1, 4)), elements=st.floats(0, 1e200)))
def test_a_result_survives_its_file(losses, tmp_path_factory):
    path, original = tmp_path_factory.getbasetemp() / "round-trip.json", result(*losses)
    original.save(path)
    assert all(np.array_equal(value, vars(original)[key]) for key, value in vars(read_runs(path)).items())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "newer"),
        ({"content": "audit"}, "not a saved run"),
        ({"seed": None}, "seed"),
        ({"regret": []}, "regret"),
        ({"positive_regret": [[0] * 5]}, "positive_regret does not hold 2 runs of 5"),
        ({"positive_regret": [[0] * 5, [0]]}, "rows of positive_regret differ"),
        ({"positive_regret": [["1"] * 5] * 2}, "positive_regret.0.0"),
        ({"positive_regret": [[float("nan")] * 5] * 2}, "not valid JSON"),
        ({"violation": []}, "violation does not hold"),
        ({"checkpoints": [1, 2, 2, 4, 5]}, "do not increase"),
    ],
)
def test_a_damaged_file_is_refused(change, message, tmp_path):
    (tmp_path / "bad.json").write_text(json.dumps(json.loads(FIXTURE.read_text()) | change))
    with pytest.raises(UsageError, match=f"bad.json.*{message}"):
        compare(FIXTURE, tmp_path / "bad.json")

"""Settings, own references, broken learners and the command."""

import json
import math
import sys
from pathlib import Path

import numpy as np
import pytest

import hcb
import verify
from verify.cli import main
from verify.conformance import guard
from verify.conformance.checker import Checker

pytestmark = pytest.mark.usefixtures("brief")
SOURCE = Path(__file__).with_name("learners.py").read_text()


def with_method(make, name, method):
    def changed(spec, rng):
        made = make(spec, rng)
        setattr(made, name, method)
        return made

    return changed


@pytest.mark.parametrize(
    ("algorithm", "method", "answer", "message"),
    [
        ("ucb1", "select", lambda _: 99, "invalid action"),
        ("ucb1", "select", lambda _: -1, "invalid action"),
        ("ucb1", "select", lambda _: None, "invalid action"),
        ("ucb1", "select", lambda _: math.nan, "invalid action"),
        ("ucb1", "select", lambda _: sys.exit(0), "SystemExit"),
        ("ucb1", "update", lambda *_: 1 / 0, "update raised ZeroDivisionError"),
        ("ucb1", "upper_bounds", lambda _: [0.0], "must return numbers of shape"),
        ("linucb", "upper_bounds", lambda rows: np.full(len(rows), np.nan), "NaN"),
        ("hc-ucb", "select", lambda tree: len(tree.parents), "not one of the leaves"),
        ("evi", "select", lambda _: [0, 0], "invalid action"),
    ],
)
@pytest.mark.usefixtures("no_causes")
def test_a_breach_of_the_protocol_is_a_fault(learner, algorithm, method, answer, message):
    result = verify.check(with_method(learner(algorithm), method, answer), algorithm)[-1]
    assert result.verdict == "refuted"
    assert message in result.reason


@pytest.mark.usefixtures("no_causes")
def test_an_arm_may_not_be_played_twice(learner):
    make = with_method(learner("cucb"), "select", lambda _: [1, 1])
    assert "names an arm twice" in verify.check(make, "cucb", settings={"k": 2})[-1].reason


def test_a_hang_is_waited_for_once(monkeypatch):
    monkeypatch.setattr(guard, "FIRST_PATIENCE", 0.1)
    entered = []

    def make(spec, rng):
        entered.append(spec)
        while True:
            pass

    assert "factory gave no answer" in verify.check(make, "ucb1")[-1].reason
    assert len(entered) == 1


@pytest.mark.parametrize(
    ("twist", "message"),
    [
        ("global random", "with the same seed again"),
        ("shared clock", "shared"),
        ("shared clock, reset", "state is shared between learners"),
    ],
)
def test_learners_must_repeat_and_keep_apart(learner, twist, message):
    assert message in verify.check(learner("ucb1", twist), "ucb1")[-1].reason


@pytest.mark.usefixtures("no_causes")
@pytest.mark.thorough
def test_one_convention_must_explain_the_whole_check(learner):
    assert (
        verify.check(learner("ucb1", "t + 1"), "ucb1")["check.ucb1.convention"]
        .evidence["convention"]
        .startswith("t + 1")
    )

    def by_size(spec, rng):
        return learner("ucb1", "t + 1" if spec.arms > 3 else "", scores=True)(spec, rng)

    assert verify.check(by_size, "ucb1")[-1].verdict == "refuted"


@pytest.mark.usefixtures("no_causes")
@pytest.mark.thorough
def test_scores_show_what_actions_cannot(learner):
    def shifted(spec, rng):
        made = learner("ucb")(spec, rng)
        made.upper_bounds = lambda _: made.scores() + 0.01
        return made

    assert "upper_bounds gave" in verify.check(shifted, "ucb")[-1].reason


@pytest.mark.usefixtures("no_causes")
def test_the_history_is_the_shortest(learner):
    # Two first pulls leave equal counts, so round 3 is greedy. A wrong bonus first shows in round 4.
    witness = verify.check(learner("ucb1", "no root"), "ucb1", settings={"arms": 2})[-1].witness
    assert witness.details["history"]["round"] == [1, 2, 3]


@pytest.mark.thorough
def test_settings_hold_in_every_instance(learner):
    seen = set()

    def make(spec, rng):
        seen.add((spec.ridge, spec.rounds, *spec.thresholds))
        return learner("hc-ucb", "ridge ignored")(spec, rng)

    verify.check(make, "hc-ucb", settings={"ridge": 1, "rounds": 25, "thresholds": [0.1, 0.2]}).require()
    assert seen == {(1, 25, 0.1, 0.2)}


@pytest.mark.thorough
def test_a_warm_start(learner):
    verify.check(learner("ucb1", "cold"), "ucb1", settings={"warm_start": True}).require()


@pytest.mark.thorough
def test_scores_tell_apart_the_faults_that_give_the_same_play(learner):
    def make(spec, rng):
        cold = learner("ucb1", "cold")(spec, rng)
        cold.upper_bounds = lambda context: cold.scores()
        return cold

    with pytest.raises(AssertionError, match=r"Likely cause: an unpulled arm scores 0 [^;]*\n"):
        verify.check(make, "ucb1").require()


def test_block_features_only(learner):
    # With one column per arm V is diagonal, so this learner is right there and nowhere else.
    verify.check(
        learner("linucb", "diagonal"), "linucb", settings={"blocks": 1, "arms": 3, "dim": 3}
    ).require()


def test_a_check_that_could_not_fail_is_inconclusive(learner):
    assert verify.check(learner("ucb"), "ucb", settings={"arms": 1})[-1].verdict == "inconclusive"


def test_a_learner_that_was_not_judged_passes_no_gate(folder, capsys):
    indifferent = """
class First:
    def __init__(self, spec, rng): self.arms = spec.arms
    def upper_bounds(self, context): return [0.0] * self.arms
    def select(self, context): return 0
    def update(self, context, arm, reward): ...
"""
    (folder / "mine.py").write_text(indifferent)
    assert main(["check", "mine.py:First", "--as", "mine.py:First"]) == 1
    assert "could not be judged" in capsys.readouterr().out
    with pytest.raises(AssertionError, match="inconclusive"):
        verify.Audit.load(folder / "reports/check").require()


@pytest.mark.usefixtures("judging_only")
def test_rounds_that_cannot_be_judged_support_nothing(learner, monkeypatch):
    verify.check(learner("evi"), "evi", settings={"steps": 1}).require()  # With one step it has no control.
    monkeypatch.setattr("verify.conformance.episodic.game.MAX_PLANS", 0)
    result = verify.check(learner("evi"), "evi", settings={"steps": 1})[-1]
    assert result.verdict == "inconclusive"
    assert "could not judge" in result.reason


@pytest.mark.usefixtures("judging_only")
@pytest.mark.parametrize(
    ("algorithm", "twist"),
    [
        ("ucb", "n + 1"),
        ("cucb", "n + 1"),
        ("linucb", "no root"),
        ("hc-ucb", "no constraints"),
        ("evi", "no S"),
    ],
)
@pytest.mark.usefixtures("no_causes")
@pytest.mark.thorough
def test_an_own_reference(learner, algorithm, twist):
    reference = learner(algorithm, twist, scores=True)
    verify.check(learner(algorithm, twist), reference).require()
    assert verify.check(learner(algorithm), reference)[-1].verdict == "refuted"


@pytest.mark.usefixtures("judging_only")
@pytest.mark.usefixtures("no_causes")
@pytest.mark.thorough
def test_an_own_reference_with_its_own_cost_bounds(learner):
    def reference(spec, rng):
        made = learner("hc-ucb", "log-det", scores=True)(spec, rng)

        def cost_bounds(tree):
            nodes = enumerate(tree.features)
            estimate, bonus = np.hstack([made.bounds(len(made.path(tree, i)), x[None]) for i, x in nodes])
            return estimate - bonus, estimate + bonus

        made.cost_bounds = cost_bounds
        return made

    verify.check(learner("hc-ucb", "log-det"), reference).require()
    assert verify.check("hc-ucb", reference)[-1].verdict == "refuted"
    with pytest.raises(verify.UsageError, match="against itself"):
        verify.check("hc-ucb", learner("hc-ucb", "log-det", scores=True))


@pytest.mark.usefixtures("judging_only")
@pytest.mark.thorough
def test_an_own_reference_allows_other_ties_in_a_policy(learner):
    verify.check(learner("evi", "last tie"), hcb.algorithm("evi")).require()


@pytest.mark.usefixtures("judging_only")
def test_a_reference_for_any_k_is_taken_as_top_k(learner):
    verify.check(learner("cucb"), hcb.algorithm("cucb")).require()


def test_a_reference_without_scores_is_bad_usage(learner):
    with pytest.raises(verify.UsageError, match="upper_bounds"):
        verify.check("ucb1", learner("ucb1"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Where the command runs. It starts no worker, which would take seconds and the whole budget."""

    class Here(Checker):
        def close(self): ...

    monkeypatch.setattr("verify.conformance.check.Isolated", Here)
    monkeypatch.setattr("verify.conformance.claims.Isolated", Here)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write(folder, last_lines):
    (folder / "mine.py").write_text(f"{SOURCE}\nimport os\n{last_lines}\n")


@pytest.mark.thorough
def test_the_command_saves_a_witness_that_replays_until_the_fix(folder, capsys):
    write(folder, "make = learner('ucb1', 'log10')")
    assert main(["check", "mine.py:make", "--as", "ucb1"]) == 1
    printed = " ".join(capsys.readouterr().out.split())
    for part in ("log10", "The shortest history found", "The reference allows", "actions only", "Budget"):
        assert part in printed
    saved = json.loads((folder / "reports/check/audit.json").read_text())
    witness = f"reports/check/{saved['claims'][-1]['witness']}"
    assert main(["replay", witness]) == 0
    write(folder, "make = learner('ucb1')")
    assert main(["replay", witness]) == 1
    assert main(["check", "mine.py:make", "--as", "ucb1"]) == 0
    assert "Branches exercised" in capsys.readouterr().out


@pytest.mark.parametrize("algorithm", ["ucb", "ucb1", "cucb", "linucb", "hc-ucb", "evi", "ovi", "lints"])
@pytest.mark.usefixtures("no_causes")
def test_the_command_shows_the_failure_of_each_algorithm(folder, capsys, brief, algorithm):
    assert main(["check", "random", "--as", algorithm]) == 1
    assert (
        "The largest departures" if algorithm == "lints" else "The round that failed"
    ) in capsys.readouterr().out


@pytest.mark.usefixtures("no_causes")
def test_an_unseen_arms_score_is_shown_and_saved_as_infinite(folder, capsys, brief):
    write(folder, "make = learner('ucb1', 'cold')")
    assert main(["check", "mine.py:make", "--as", "ucb1"]) == 1
    assert "inf" in capsys.readouterr().out.partition("The round that failed")[2].split()
    witness = json.loads((folder / "reports/check/witnesses/check.ucb1.decisions.json").read_text())
    assert {"$float": "inf"} in witness["details"]["this round"]["reference's score"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("os._exit(0)", "ended its process with exit code 0"),
        ("os.kill(os.getpid(), 9)", "ended its process with signal 9"),
        ("sum(range(10**15))", "gave no answer"),  # No signal interrupts it.
    ],
)
@pytest.mark.thorough
def test_the_command_outlives_the_learner(tmp_path, capsys, monkeypatch, body, message):
    monkeypatch.chdir(folder := tmp_path)
    monkeypatch.setattr("verify.execution.watchdog.GRACE", 0.1)
    write(folder, f"from verify.conformance import guard\nguard.FIRST_PATIENCE = 0.5\ndef make(*_): {body}")
    assert main(["check", "mine.py:make", "--as", "ucb1"]) == 1
    assert message in " ".join(capsys.readouterr().out.split())
    assert main(["replay", "reports/check/witnesses/check.ucb1.protocol.json"]) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ucb1 --as ucb2", "cannot check as"),
        ("gone.py:make --as ucb1", "no such file"),
        ("linucb --as ucb1", "linucb plays"),
        ("ucb1 --as ucb1 --set ridge=1", "cannot set ridge"),
        ("ucb1 --as ucb1 --set arms=2.5", "whole number"),
        ("ucb --as ucb --set delta=2", "at most 1"),
        ("cucb --as cucb --set k=4 --set arms=3", "more than the number of arms"),
        ("linucb --as linucb --set ridge=0.001", "below 0.01"),
        ("linucb --as linucb --set blocks=1 --set dim=5 --set arms=2", "multiple"),
        ("evi --as evi --set states=1e9", "at most 50"),
        ("thompson --as thompson --set rewards=real", "rewards must be binary"),
        ("ucb1 --as ucb1 --set rewards=1", "binary or unit or real"),
        ("ucb1 --as ucb1 --set feature_scale=2", "cannot set feature_scale"),
        ("ucb1 --as ucb1 --set delay=-1", "at least 0"),
        ("exp3 --as exp3 --set gamma=2", "at most 1"),
    ],
)
def test_bad_usage(folder, capsys, arguments, message):
    assert main(["check", *arguments.split()]) == 2
    assert message in capsys.readouterr().err

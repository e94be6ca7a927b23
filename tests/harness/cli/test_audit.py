import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import verify

VERDICTS = {"mine.true": "supported", "mine.false": "refuted", "mine.coin": "refuted"}


def test_a_users_file_is_audited_saved_and_replayed(project, monkeypatch):
    assert project.audit() == 0
    assert project.verdicts() == VERDICTS
    assert project.claims()["mine.true"]["control"] == "refuted"
    assert max(map(len, project.out.splitlines())) <= 80
    assert "\x1b" not in project.out + project.err
    assert {path.name for path in Path().iterdir()} == {"mine.py", "reports"}
    assert {p.name for p in Path("reports/latest").iterdir()} == {
        "audit.json",
        "audit.md",
        "index.html",
        "witnesses",
    }
    witnesses = sorted(Path("reports/latest/witnesses").resolve().glob("*.json"))
    monkeypatch.chdir("/")
    assert [project.hcb("replay", path) for path in witnesses] == [0, 0, 0]


@pytest.mark.parametrize(
    ("edit", "code", "why"),
    [
        (("x * x, x)", "x * x, 4 * x)"), 1, "holds"),
        (("st.floats(0, 4)", "st.floats(0, 1)"), 1, "stale"),
        (
            ("    return verify.at_most(x * x", "    verify.assume(x < 1)\n    return verify.at_most(x * x"),
            1,
            "assumptions",
        ),
        (("x * x, x)", "x * x, 1 / 0)"), 3, "ZeroDivisionError"),
        (("mine.false", "mine.other"), 2, "no longer has"),
    ],
)
def test_a_replay_follows_the_claim_as_it_is_now(project, saved, edit, code, why):
    project.write(edit=edit)
    assert project.hcb("replay", saved / "witnesses/mine.false.json") == code
    assert why in " ".join((project.out + project.err).split())


@pytest.fixture
def saved(project, tmp_path_factory):
    """An audit of mine.py in ./base. It is run once, and copied for each test."""
    store = tmp_path_factory.getbasetemp() / "base"
    if not store.exists():
        assert project.audit("--out", "base") == 0
        shutil.move("base", store)
    return Path(shutil.copytree(store, "base"))


def test_the_gate_passes_at_another_seed_and_tries_the_stored_witnesses_first(project, saved):
    assert project.audit("--baseline", saved / "audit.json", "--seed", 5) == 0
    assert [project.claims()[name]["evidence"]["instances"] for name in ("mine.false", "mine.coin")] == [1, 1]


def test_the_gate_searches_again_past_a_stale_witness_and_reports_each_difference(project, saved):
    project.write(edit=("st.floats(0, 4)", "st.floats(0, 1)"))
    Path("mine.py").write_text(Path("mine.py").read_text().replace("mine.true", "mine.new"))
    assert project.audit("--baseline", saved / "audit.json") == 1
    assert "mine.false: was refuted, now supported" in project.out
    assert "mine.new: not in the baseline" in project.out
    assert "now gone" not in project.out  # That is a difference in a full audit only.


def test_a_full_audit_misses_a_claim_that_has_gone(saved):
    from dataclasses import replace

    from verify.audits import gate
    from verify.store.saved import load

    baseline = load(saved / "audit.json")
    fewer = replace(baseline, results=baseline.results[1:])
    assert gate.differences(fewer, baseline, full=True) == ["mine.true: was supported, now gone"]


def test_the_gate_never_writes_over_its_baseline(project, saved):
    before = (saved / "audit.json").read_bytes()
    Path("alias").symlink_to(saved)
    assert project.audit("--baseline", saved / "audit.json", "--out", "alias") == 2
    assert (saved / "audit.json").read_bytes() == before


def test_strict_fails_on_a_refutation_and_a_new_audit_clears_only_its_own_old_witnesses(project, saved):
    (saved / "witnesses/notes.md").write_text("mine")
    project.write(edit=("x * x, x)", "x * x, 4 * x)"))
    assert project.audit("--strict", "--out", saved) == 1
    left = {path.name for path in (saved / "witnesses").iterdir()}
    assert left == {"notes.md", "mine.coin.json", "mine.coin.md", "mine.true_control.json"}


@pytest.mark.parametrize("target", ["audit.json", "witnesses/mine.false.json"])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer"),
        (lambda text: '{"name": "other"}', "no format"),
        (lambda text: '{"format": 1}', "required"),
        (lambda text: '{"format": 1, "content": "run"}', "is a saved run"),
        (lambda text: "[" * 100_000, "limit of 200 levels"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(project, saved, target, damage, cause):
    (saved / target).write_text(damage((saved / target).read_text()))
    commands = [("audit", "mine.py", "--baseline", saved / "audit.json"), ("replay", saved / target)]
    for command in commands[: 1 + target.startswith("witnesses")]:
        assert project.hcb(*command) == 2
        assert cause in project.err
    assert not Path("reports").exists()


def test_a_baseline_saved_by_an_editor_reads_the_same(saved):
    from verify.store.saved import load

    clean = load(saved / "audit.json")
    text = json.dumps(json.loads((saved / "audit.json").read_text()), indent=4)
    (saved / "audit.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load(saved / "audit.json") == clean


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["audit", "hcb.thm22"], "did you mean hcb.thm2?"),
        (["list", "nothing*"], "no claim matches"),
        (["audit", "absent.py"], "no such file"),
        (["audit", "empty.py"], "holds no claims"),
        (["audit", "broken.py"], "SyntaxError"),
        (["audit", "exits.py"], "SystemExit"),
        (["audit", "twice.py"], "used by 2 claims"),
        (["audit", "upper.py"], "lower-case"),
        (["audit", "misnamed.py"], "cannot be called"),
        (["audit", "mine.py", "--alpha", "2"], "probability"),
        (["audit", "mine.py", "--jobs", "0"], "whole number"),
        (["audit", "mine.py", "--bogus"], "--bogus"),
        (["audit", "mine.py", "--out", "mine.py/out"], "cannot write"),
        (["audit", "mine.py", "--baseline", "absent.json"], "cannot read"),
        (["audit", "--learner", "ucb9=mine.py:true"], "guarantees of"),
        (["audit", "--learner", "ucb1=mine.py:absent"], "nothing called"),
        (["replay", "mine.py"], "not valid JSON"),
        ([], "COMMAND"),
    ],
)
def test_bad_usage_gets_one_line_and_exit_2(project, words, cause):
    for name, text in {"empty": "", "broken": "def (", "exits": "sys.exit(0)"}.items():
        project.write(text, f"{name}.py")
    project.write(name="twice.py", edit=("mine.false", "mine.true"))
    project.write(name="upper.py", edit=("mine.false", "Mine"))
    project.write(name="misnamed.py", edit=("def false(x)", "def false(y)"))
    assert project.hcb(*words) == 2
    assert cause in project.err
    assert len(project.err.splitlines()) == 1
    assert not Path("reports").exists()


def test_list_shows_ids_and_with_v_their_readings(project):
    assert project.hcb("list", "mine.py", "hcb.thm2") == 0
    assert [line.split()[0] for line in project.out.splitlines()] == [*VERDICTS, "hcb.thm2"]
    project.hcb("list", "hcb.thm2", "-v")
    assert "hcb.thm2.step" in project.out


@pytest.mark.parametrize(("on_load", "on_call"), [("import helper", "pass"), ("pass", "import helper")])
@pytest.mark.thorough
def test_two_folders_helpers_of_one_name_do_not_mix(project, on_load, on_call):
    for folder, limit in (("low", 0), ("high", 2)):
        claim = f"@verify.always('{folder}')\ndef claim(): {on_call}; return verify.at_most(1, helper.LIMIT)"
        project.write(f"{on_load}\n{claim}", f"{folder}/claims.py")
        project.write(f"LIMIT = {limit}", f"{folder}/helper.py")
        project.write("raise ImportError('it must not hide the product from a worker')", f"{folder}/hcb.py")
    files = ["low/claims.py", "high/claims.py"]
    assert project.hcb("audit", *files, "--jobs", 1) == 0
    assert project.verdicts() == {"low": "refuted", "high": "supported"}
    assert [result.verdict for result in verify.audit(files)] == ["refuted", "supported"]


def test_help_and_usage_errors_import_nothing_heavy():
    code = "import sys, verify.cli; verify.cli.main(['audit', '--seed', 'x']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "numba", "sympy", "hypothesis", "pydantic"} & set(loaded.split())


def test_selectors_may_stand_on_both_sides_of_a_flag(project):
    assert project.hcb("list", "hcb.thm2", "-v", "mine.py") == 0
    assert "hcb.thm2" in project.out
    assert "mine.coin" in project.out

"""What a release saved opens whole in every later one. The samples are never regenerated."""

import json
import math
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import verify
from verify.audits.tasks import Finished
from verify.claims import encoding
from verify.cli import main
from verify.store import saved
from verify.store.files import read_json

FIXTURES = Path(__file__).parents[1] / "fixtures"
SAMPLES, KINDS = FIXTURES / "format-1", FIXTURES / "format-1-kinds"


def each(pattern):
    paths = sorted(FIXTURES.glob(f"format-*/{pattern}"))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(FIXTURES)))


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """copy(path) enters a copy of the samples that it is among, and gives its place there."""

    def copy(path):
        home, *rest = path.relative_to(FIXTURES).parts
        shutil.copytree(FIXTURES / home, tmp_path, dirs_exist_ok=True)
        monkeypatch.chdir(tmp_path)
        return Path(*rest)

    return copy


def keeps(new, old):
    """Whether `new` holds all of `old`. It may have further fields."""
    if isinstance(old, dict):
        return all(key in new and keeps(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(keeps, new, old))
    return new == old


@each("*/audit.json")
def test_an_audit_loses_nothing_and_has_its_pages(copy, path):
    folder = copy(path).parent
    audit = verify.Audit.load(folder)
    audit.save(folder)  # Over the release's own pages, which must be known as ours.
    for file in path.parent.rglob("*.json"):
        old, new = (json.loads(p.read_text()) for p in (file, folder / file.relative_to(path.parent)))
        assert keeps(new, old | {"format": new["format"]})
    page = (folder / "index.html").read_text()
    assert all(result.id in page for result in audit)


@each("*/witnesses/*.json")
def test_a_witness_replays(copy, path):
    assert main(["replay", str(copy(path))]) == 0


@pytest.mark.parametrize(
    ("samples", "learners"),
    [(SAMPLES, {}), pytest.param(KINDS, {"ucb1": "learner.py:First"}, marks=pytest.mark.thorough)],
    ids=["values", "kinds"],
)
def test_an_audit_serves_as_a_baseline(copy, samples, learners):
    baseline = copy(samples / "audit/audit.json")
    assert verify.audit("claims.py", learners=learners, baseline=baseline).differences == ()


@each("runs/*.json")
def test_a_run_loses_nothing_and_is_played_again(copy, path):
    stored = verify.Runs.load(copy(path))
    stored.save("again.json")
    assert keeps(json.loads(Path("again.json").read_text()), json.loads(path.read_text()))
    problem = "hierarchical.toml" if path.stem == "hc-ucb" else "bandit.toml"
    learner = "learner.py:First" if path.stem == "own" else path.stem
    assert verify.compare(stored, verify.run(learner, problem, rounds=20, runs=3)).verdict == "identical"


@each("interrupted/unfinished/*.json")
def test_a_journals_entry_opens_whole(path):
    old = json.loads(path.read_text())
    assert keeps(read_json(path, "result", Finished).model_dump()["result"], old["result"])


@pytest.mark.thorough
def test_resume_judges_afresh_what_another_version_left_and_then_clears_it(copy):
    folder = copy(KINDS / "interrupted")
    for entry in folder.glob("unfinished/*.json"):  # So that a result that was kept would show.
        entry.write_text(entry.read_text().replace('"verdict": "refuted"', '"verdict": "proved"'))
    audit = verify.audit("claims.py", out=folder, resume=True)
    assert [result.verdict for result in audit][:3] == ["proved", "refuted", "refuted"]
    assert not (folder / "unfinished").exists()


def test_an_instance_reads_as_it_was_written():
    instance = encoding.decode(saved.load_witness(SAMPLES / "audit/witnesses/old.values.json").instance)
    *others, array = instance["values"]
    assert others == [-math.inf, {1}, frozenset({2}), {3: b"a"}, Fraction(1, 3), 1j]
    assert array.tolist() == [[1, 0], [0, 1]]
    assert instance["problem"].to_dict()["means"] == [0.25, 0.5]


KEYS = st.one_of(
    st.none(), st.booleans(), st.integers(), st.text(st.characters()), st.binary(), st.fractions()
)
VALUES = st.recursive(
    st.one_of(
        KEYS,
        st.floats(),
        st.complex_numbers(),
        st.decimals(allow_nan=False),
        st.sampled_from(["$float", {"$float": "inf"}]),
        st.sets(KEYS, max_size=1),
        arrays(st.sampled_from([bool, np.int32, np.float32, float]), array_shapes(min_dims=0, min_side=0)),
    ),
    lambda inner: st.one_of(st.lists(inner), st.tuples(inner, inner), st.dictionaries(KEYS, inner)),
    max_leaves=6,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(value=VALUES, statement=st.text())
@pytest.mark.thorough
def test_any_witness_survives_its_file(value, statement, tmp_path_factory):
    def false(x):
        return verify.at_most(1, 0, details={"x": x})

    false.__doc__ = statement
    folder = tmp_path_factory.getbasetemp() / "round-trip"
    audit = verify.audit(verify.always("any", {"x": st.just(value)})(false))
    saved.save(audit, folder)
    (old,), (new,) = audit, saved.load(folder / "audit.json")
    assert repr(encoding.decode(new.witness.instance)["x"]) == repr(value)
    moved = {"witness": {"origin": {"folder"}}}
    assert new.model_dump(exclude=moved) == old.model_dump(exclude=moved)

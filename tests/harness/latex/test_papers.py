"""Whole papers, through the audit."""

import shutil
from pathlib import Path

import pytest

import verify
from verify.latex import paper

HERE = Path(__file__).parent
PAPERS = [HERE / "papers" / name for name in ("conference/main.tex", "lecture.tex", "journal.tex")]
SHORT = r"""% hcb let x > 0
% hcb check true
\[ x \le 2x \]
% hcb check unread
\[ 1/2x \le y \]
\input{slip}
"""
SLIP = r"""% hcb check slip
\begin{align} x &\le 3x \\
  &\le 2x \end{align}
"""


@pytest.fixture
def short(tmp_path, monkeypatch):
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/main.tex").write_text(SHORT)
    (tmp_path / "paper/slip.tex").write_text(SLIP)
    monkeypatch.chdir(tmp_path)
    return "paper/main.tex"


def line_at(place):
    file, _, number = place.rpartition(":")
    return Path(file).read_text().splitlines()[int(number) - 1]


def first_false(result):
    return next(link for link in result.evidence["links"] if link["verdict"] == "refuted")


def test_each_display_gets_its_own_verdict_and_a_slip_its_line(short):
    true, unread, slip = verify.audit(short)
    assert (true.verdict, unread.verdict, slip.verdict) == ("proved", "error", "refuted")
    assert unread.reason.startswith("paper/main.tex:5: /2x has two readings")
    assert "paper/slip.tex:3" in slip.reason
    assert first_false(slip)["written"] == r"3x \le 2x"


def test_a_false_display_of_one_link_is_named_by_its_line(tmp_path):
    (tmp_path / "p.tex").write_text("% hcb check it\n\\[ 2\n \\le 1 \\]")
    assert f"false, at {tmp_path}/p.tex:3." in verify.audit(tmp_path / "p.tex")["it"].reason


def test_a_witness_replays_from_anywhere_until_the_paper_is_mended(short, tmp_path, monkeypatch):
    verify.audit(short, out="out")
    monkeypatch.chdir(tmp_path / "paper")
    assert verify.replay(tmp_path / "out/witnesses/slip.json").verdict == "refuted"
    assert verify.replay(tmp_path / "out/proofs/true.json").verdict == "proved"
    (tmp_path / "paper/slip.tex").write_text(SLIP.replace("2x", "4x"))
    assert verify.replay(tmp_path / "out/witnesses/slip.json").verdict == "inconclusive"


def test_a_baseline_notices_a_changed_verdict_but_not_a_moved_line(short, tmp_path):
    (tmp_path / short).write_text(SHORT.replace("1/2x \\le y", "0 < x"))
    before = verify.audit(short)
    (tmp_path / "paper/slip.tex").write_text("\n\n" + SLIP)
    assert verify.audit(short, baseline=before).differences == ()
    (tmp_path / "paper/slip.tex").write_text(SLIP.replace("2x", "4x"))
    (difference,) = verify.audit(short, baseline=before).differences
    assert "slip" in difference


def test_a_resumed_audit_sees_an_edit_to_an_input(short, tmp_path):
    def stop(done, total, result):
        if done == total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        verify.audit(short, out="out", progress=stop)
    (tmp_path / "paper/slip.tex").write_text(SLIP.replace("2x", "4x"))
    assert verify.audit(short, out="out", resume=True)["slip"].verdict == "proved"


def test_a_worker_needs_no_copy_of_the_files(short, tmp_path, monkeypatch):
    loaded = paper.load_paper(short)
    shutil.rmtree(tmp_path / "paper")
    monkeypatch.setattr(paper, "_claims", {})
    assert [claim.id for claim in loaded.claims()] == ["true", "unread", "slip"]


@pytest.mark.thorough
def test_workers_give_the_same_results(short):
    assert verify.audit(short, jobs=1).results == verify.audit(short).results


@pytest.mark.thorough
def test_the_example_has_one_slip():
    audit = verify.audit(HERE.parents[2] / "examples/paper.tex")
    assert [result.verdict for result in audit] == ["proved", "proved", "refuted", "proved"]
    assert r"e \sqrt{2 m}" in line_at(first_false(audit["etc.worst-gap"])["place"])


@pytest.mark.thorough
def test_a_lower_confidence_bound_does_not_keep_a_cost_below_its_threshold():
    """The proof of Baheri's Theorem 2, with sequences of vectors and of matrices."""
    audit = verify.audit(HERE / "papers/threshold.tex")
    assert [link["verdict"] for link in audit["false.cost"].evidence["links"]] == [
        "proved",
        "proved",
        "refuted",
    ]
    assert audit["true.union"].verdict == "proved"


@pytest.mark.slow
@pytest.mark.parametrize("path", PAPERS, ids=lambda path: path.stem)
def test_a_paper_comes_out_as_its_ids_say(path):
    for result in verify.audit(path):
        if result.id.startswith("true."):
            assert result.verdict in ("proved", "supported", "inconclusive"), result
        else:
            assert result.verdict == "refuted", result
            assert "% false here" in line_at(first_false(result)["place"])


@pytest.mark.parametrize("path", PAPERS, ids=lambda path: path.stem)
def test_every_display_of_a_paper_is_read(path):
    documents = paper.Document(paper.Files(str(path)))
    assert [bool(paper.read(display).comparisons) for display in documents.displays] == [True] * 13

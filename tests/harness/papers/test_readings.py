"""A paper's reading travels with each of its verdicts."""

import pytest

import verify


def test_a_result_has_its_papers_title_and_reading_after_saving(tmp_path):
    paper = verify.Paper("A Title", reading="Logarithms are natural.")
    claim = verify.always("mine.read", {}, paper=paper)(lambda: verify.at_most(0, 1))
    verify.audit(claim).save(tmp_path)
    (result,) = verify.Audit.load(tmp_path / "audit.json")
    assert (claim.paper, result.paper, result.paper_reading) == ("A Title", "A Title", paper.reading)


def test_a_reading_that_is_not_text_is_refused():
    with pytest.raises(verify.UsageError, match="must be text"):
        verify.Paper("A Title", reading=["one", "two"])


def test_each_verdict_on_the_two_sources_carries_their_reading():
    assert all("every regret is 0" in claim.paper_reading for claim in verify.find_claims("hcb.*"))
    assert all("transcript" in claim.paper_reading for claim in verify.find_claims("cmab.*"))

import pytest

import verify
from verify.proofs import keeping


@pytest.fixture
def judge():
    """judge(comparison, *hypotheses) is the result of the symbolic claim that returns it."""

    def judge(comparison, *hypotheses):
        def claim():
            for hypothesis in hypotheses:
                verify.assume(hypothesis)
            return comparison

        return verify.audit(verify.symbolic("test.claim")(claim))[0]

    return judge


@pytest.fixture(autouse=True)
def no_kept_proofs(monkeypatch, tmp_path):
    """These tests are about the search, so none may find what another has kept."""
    monkeypatch.setattr(keeping, "cache_folder", lambda: tmp_path / "cache")

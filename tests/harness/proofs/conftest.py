import pytest

import verify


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

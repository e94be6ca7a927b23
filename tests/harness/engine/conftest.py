import pytest

import verify


@pytest.fixture
def judge():
    """judge(verify.always, function, given, ...) is the result of that one claim."""

    def judge(kind, function, *given, seed=0, alpha=1e-8, profile="quick", **options):
        claim = kind("test.claim", *given, **options)(function)
        return verify.audit(claim, seed=seed, alpha=alpha, profile=profile)[0]

    return judge

"""Each claim in a test file as a test. `pytest_hcb_verify` turns this on, for `pytest --claims`."""

from collections.abc import Callable
from pathlib import Path

import pytest

import verify


class ClaimCollector:
    def __init__(self) -> None:
        self.made: set[tuple[pytest.Collector, verify.Claim]] = set()

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, obj: object) -> list[pytest.Item] | None:
        """pytest offers each value of a module. A claim called test_something is no ordinary test as well."""
        from verify.audits.selection import claims_in, held_by, require_no_circle

        if not (claims := held_by(obj)):
            return None
        if not isinstance(collector, pytest.Module):
            return []
        new = [claim for claim in dict.fromkeys(claims) if (collector, claim) not in self.made]
        self.made.update((collector, claim) for claim in new)
        if new:
            require_no_circle(claims_in(collector.obj))
        return [_ClaimTest.from_parent(collector, name=claim.id, callobj=_test_of(claim)) for claim in new]


class _ClaimTest(pytest.Function):
    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.obj.line, self.name


def _test_of(claim: "verify.Claim") -> Callable[[], None]:
    def test() -> None:
        (result,) = verify.audit(claim)
        if not result.holds:
            pytest.fail(str(result), pytrace=False)

    code = getattr(claim.function, "__code__", None)
    vars(test).update(
        pytestmark=getattr(claim.function, "pytestmark", []), line=code.co_firstlineno - 1 if code else 0
    )
    return test

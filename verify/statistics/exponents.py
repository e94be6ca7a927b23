"""Judge an exponent of growth, known to within an interval, against its claimed limit."""

import math
from numbers import Real
from typing import Any, NamedTuple, Self

from verify.claims.results import Outcome
from verify.errors import UsageError
from verify.search.trial import Trial

CONFIDENCE = 0.999  # A rate is never refuted, so it spends none of the audit's alpha.


class ClaimedExponent(NamedTuple):
    value: float
    is_upper: bool

    @classmethod
    def of(cls, id: str, below: float | None, above: float | None) -> Self:
        if (below is None) == (above is None):
            raise UsageError(f"claim {id}: give exactly one of below and above")
        value = above if below is None else below
        if not isinstance(value, Real) or not math.isfinite(value):
            raise UsageError(f"claim {id}: the limit must be a finite number, not {value!r}")
        return cls(float(value), above is None)

    def judge(
        self, trial: Trial, subject: str, interval: tuple[float, float, float], evidence: dict[str, Any]
    ) -> Outcome:
        """A control counts as refuted when its interval lies wholly on the other side of the limit."""
        (low, middle, high), limit = interval, self.value
        holds, fails = (high < limit, low > limit) if self.is_upper else (low > limit, high < limit)
        evidence = evidence | {"exponent": [min(max(x, -99.0), 99.0) for x in interval], "limit": limit}
        reason = (
            f"{subject} is {middle:.2f} ({CONFIDENCE:.1%} interval {low:.2f} to {high:.2f}), against a limit "
            f"of {limit:g}."
        )
        if holds:
            sides = (middle, limit) if self.is_upper else (limit, middle)
            return Outcome(
                "supported", reason, max(0.0, sides[0] / sides[1]) if sides[1] > 0 else 0.0, evidence
            )
        if fails and trial.is_control:
            return Outcome("refuted", reason, None, evidence)
        doubt = "is on the wrong side, but finite horizons refute no rate" if fails else "decides nothing"
        return Outcome("inconclusive", f"{reason} That {doubt}.", None, evidence)


def check_sizes(name: str, sizes: Any) -> tuple[Any, Any]:
    try:
        first, last = sizes
        if 0 < first < last < math.inf:
            return first, last
    except (TypeError, ValueError):
        pass
    raise UsageError(f"{name} must be two positive numbers, the smaller first")


def median_interval(values: list[float]) -> tuple[float, float] | None:
    """The narrowest pair of order statistics that holds the median with probability CONFIDENCE."""
    ordered, n, tail, interval = sorted(values), len(values), 0, None
    for k in range(n // 2):
        tail += math.comb(n, k)
        if 2 * tail / 2**n > 1 - CONFIDENCE:
            break
        interval = ordered[k], ordered[n - 1 - k]
    return interval

"""All that the pages need to know about each kind of claim. A kind that is not here gets plain words."""

from dataclasses import dataclass

from verify.claims.results import Result


@dataclass(frozen=True)
class Traits:
    claimed: str
    axes: tuple[str, str, str] | None = None  # The title of the plot of `points`, its x and its y.
    is_statistical: bool = False
    counts_failures: bool = False
    has_exponents: bool = False  # Its points are [exponent, limit].
    is_symbolic: bool = False  # The harness writes formulas into its witness's details.


KINDS = {
    "always": Traits("Claimed of every instance.", ("Left side against right", "right side", "left side")),
    "with_probability": Traits(
        "Claimed with a stated probability.",
        ("Failure rate against delta", "allowed failure rate", "observed rate"),
        is_statistical=True,
        counts_failures=True,
    ),
    "in_expectation": Traits(
        "Claimed of the mean.",
        ("Mean against its bound", "bound", "mean of the left side"),
        is_statistical=True,
    ),
    "growth": Traits("A typical growth rate, over finite horizons.", has_exponents=True),
    "worst_case_growth": Traits("A growth rate on the worst instances found, over finite sizes."),
    "symbolic": Traits("", is_symbolic=True),
}


def of(result: Result) -> Traits:
    return KINDS.get(result.kind) or Traits(f"A claim of the kind {result.kind}." if result.kind else "")

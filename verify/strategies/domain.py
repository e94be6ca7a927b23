"""A strategy that knows its domain, and lets the optimiser move the numbers of what it drew."""

from collections.abc import Callable
from typing import Any, TypeVar

from hypothesis import strategies as st

from hcb.maths.arrays import Floats
from verify.errors import UsageError

T = TypeVar("T")
SLACK = 1e-9  # How far rounding may carry a value past the edge of its domain.


class KnownDomain(st.SearchStrategy[T]):
    """`sample(draw)` draws a member, and `contains(value)` says whether a stored value is one.

    `text` says in words what the members are.

    Samples come from a seed, which no optimiser can climb. So `split(member)` gives its numbers as arrays
    with entries from `low` to 1, and `join(member, *arrays)` makes a member of any such arrays.
    """

    def __init__(
        self,
        text: str,
        sample: Callable[[Any], T],
        contains: Callable[[Any], object],
        split: Callable[[T], list[Floats]] | None = None,
        join: Callable[..., T] | None = None,
        low: float = 0.0,
    ) -> None:
        super().__init__()
        self.text, self.sample, self.contains = text, sample, contains
        self.split, self.join, self.low = split, join, low

    def do_draw(self, data: Any) -> T:
        return self.sample(data.draw)

    def __repr__(self) -> str:
        return self.text


def counted(least: int, most: int, noun: str) -> str:
    """Such as "2 to 4 states", "2 states" or "1 state"."""
    return f"{most if least == most else f'{least} to {most}'} {noun}{'s' * (most > 1)}"


def require_sizes(least: int, **sizes: Any) -> None:
    for name, size in sizes.items():
        if not hasattr(size, "__index__") or size < least:
            raise UsageError(f"{name} must be a whole number from {least}, not {size!r}")

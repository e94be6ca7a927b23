"""Successive halving: spend more on the entrants that look best, until few are left."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

Entrant = TypeVar("Entrant")


class Race(Generic[Entrant]):
    """Iterate over it for the field of each heat, and measure those entrants further.

    After a heat one in `cut` goes on, by `promise`. At the end `field` holds the finalists, best first.

    >>> race = Race([3, 8, 1, 5, 7], promise=float)
    >>> [len(field) for field in race], race.field
    ([5, 2], [8])
    """

    def __init__(
        self,
        entrants: Iterable[Entrant],
        promise: Callable[[Entrant], float | tuple[float, ...]],
        finalists: int = 1,
        cut: int = 2,
    ) -> None:
        self.field = list(entrants)
        self._promise, self._finalists, self._cut = promise, finalists, cut

    def __iter__(self) -> Iterator[list[Entrant]]:
        while len(self.field) > self._finalists:
            yield self.field
            self.narrow()

    def narrow(self) -> None:
        kept = max(self._finalists, len(self.field) // self._cut)
        self.field = sorted(self.field, key=self._promise, reverse=True)[:kept]

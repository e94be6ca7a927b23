"""The graph of a proof, with one claim to a row so that it fits any screen."""

from collections import deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

Links = Mapping[str, Sequence[str]]  # What each claim rests on.


@dataclass(frozen=True)
class Graph:
    rows: dict[str, int]  # Each id, above all that it rests on, with how far it is indented.
    arrows: list[tuple[str, str]]
    circular: list[tuple[str, str]]  # Links that close a cycle. They are told, not drawn.
    left_out: int  # Claims beyond the limit.


def lay_out(roots: Sequence[str], links: Links, limit: int) -> Graph:
    """The graph of the `limit` claims nearest to the roots."""
    reached, queue = dict.fromkeys(roots), deque(roots)
    while queue:
        fresh = [step for step in links.get(queue.popleft(), ()) if step not in reached]
        reached |= dict.fromkeys(fresh)
        queue += fresh
    shown = list(reached)[:limit]
    below = {name: [step for step in links.get(name, ()) if step in shown] for name in shown}

    order: list[str] = []
    entered: set[str] = set()

    def visit(name: str) -> None:
        if name not in entered:
            entered.add(name)
            for step in reversed(below[name]):
                visit(step)
            order.insert(0, name)

    for root in reversed([root for root in roots if root in below]):
        visit(root)
    pairs = [(name, step) for name in order for step in below[name]]
    arrows = [(name, step) for name, step in pairs if order.index(name) < order.index(step)]
    rows: dict[str, int] = {}
    for name in order:  # A row starts to the right of every arrow that passes it or ends at it.
        rows[name] = max((rows[a] + 1 for a, b in arrows if a in rows and b not in rows), default=0)
    return Graph(rows, arrows, [pair for pair in pairs if pair not in arrows], len(reached) - len(shown))


def nearest(marked: Collection[str], links: Links, limit: int) -> dict[str, list[str]]:
    """For each claim, the nearest `limit` marked claims that it rests on, directly or through others."""
    above: dict[str, list[str]] = {}
    for name, steps in links.items():
        for step in steps:
            above.setdefault(step, []).append(name)
    found: dict[str, list[str]] = {name: [] for name in links}
    queue = deque((name, name) for name in marked)
    while queue:
        name, cause = queue.popleft()
        for user in above.get(name, ()):
            if user != cause and cause not in found[user] and len(found[user]) < limit:
                found[user].append(cause)
                queue.append((user, cause))
    return found

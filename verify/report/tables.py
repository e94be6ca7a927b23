"""Encoded values as lists and tables, with what is too long for a page abridged."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from verify.claims.encoding import untag
from verify.report.prose import Prose

GAP = "…"


@dataclass(frozen=True)
class Room:
    entries: int
    rows: int
    columns: int
    letters: int


FULL, BRIEF, LEAST = Room(100, 120, 40, 4000), Room(16, 8, 10, 500), Room(6, 2, 4, 120)


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]
    rows: list[list[str]]
    is_words: bool = False

    @cached_property
    def widths(self) -> list[int]:
        """The letters that each column needs, if its heading wraps."""
        headings = [max(cell.replace("`", "").split(), key=len, default="") for cell in self.header]
        return [max(map(len, column)) for column in zip(headings, *self.rows, strict=True)]

    @property
    def layout(self) -> str:
        """The class by which the page fits it to a screen."""
        if self.is_words:
            return "words"
        if max(self.widths) > 40 and len(self.header) <= 3:
            return "sentences"
        return "widest" if self.letters > 90 else "wide" if self.letters > 50 else "narrow"

    @property
    def letters(self) -> int:
        return sum(self.widths) + len(self.widths)


@dataclass(frozen=True)
class Section:
    values: list[tuple[str, str]] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    abridged: bool = False

    def __len__(self) -> int:
        """About how many bytes of HTML it takes."""
        rows = [*self.values, *(row for table in self.tables for row in [table.header, *table.rows])]
        return sum(len(cell) + 10 for row in rows for cell in row)


def section(
    encoded: dict[str, Any],
    room: Room,
    digits: str = "",
    failing: int | None = None,
    mark: Callable[[str], str] = str,
) -> Section:
    """By default with every digit. A table keeps its `failing` row, and `mark` is applied to all text."""
    fields = untag(encoded)
    entries = list(islice(_flat(fields, "", bool(digits)), room.entries + 1))
    values, tables, abridged = [], [], len(entries) > room.entries

    def some(items: Sequence[Any], limit: int, keep: int | None = None) -> list[Any]:
        """The first and last items, and the one to keep, with None for each gap."""
        nonlocal abridged
        if len(items) <= limit:
            return list(enumerate(items))
        abridged = True
        kept = {*range(limit // 2), *range(len(items) - limit // 2, len(items))}
        kept |= {keep} if keep is not None and keep < len(items) else set()
        spaced = ([None] * (i > 0 and i - 1 not in kept) + [(i, items[i])] for i in sorted(kept))
        return [item for items in spaced for item in items]

    def text(value: Any, limit: int = room.letters) -> str:
        nonlocal abridged
        if isinstance(value, list):
            shown = f"[{', '.join(cells(value, 2 * room.columns, quote=True))}]"
        elif isinstance(value, float):
            shown = format(value, digits).removesuffix(".0")
        else:
            shown = value if isinstance(value, str) and value.strip() else json.dumps(value)
        abridged |= len(shown) > limit
        marked = mark(shown)
        if len(shown) <= limit:
            return marked
        return marked.cut(limit) if isinstance(marked, Prose) else shown[:limit] + GAP

    def cells(row: Sequence[Any], limit: int = room.columns, quote: bool = False) -> list[str]:
        def cell(value: Any) -> str:
            return text(repr(value) if quote and isinstance(value, str) else value, room.letters // 4)

        return [GAP if item is None else cell(item[1]) for item in some(row, limit)]

    for name, value in entries[: room.entries]:
        if grid := _grid(value):
            header, rows, keep = cells(grid[0]), grid[1], failing if isinstance(value, dict) else None
            body = [
                [GAP] * len(header) if row is None else cells(row[1]) for row in some(rows, room.rows, keep)
            ]
            tables.append(Table(text(name), header, body))
        else:
            values.append((text(name), text(value)))
    return Section(values, tables, abridged)


def _flat(fields: dict[str, Any], prefix: str, has_tables: bool) -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict) and value and not (has_tables and _is_matrix(list(value.values()))):
            yield from _flat(value, f"{prefix}{name}.", has_tables)
        else:
            yield f"{prefix}{name}", value


def _grid(value: Any) -> tuple[list[Any], list[Any]] | None:
    """The header and rows of equally long columns, or of an array with its leading indices as a column."""
    if isinstance(value, dict) and value:
        return list(value), list(zip(*value.values(), strict=True))
    if not (isinstance(value, list) and _is_matrix(value)):
        return None
    indexed: list[tuple[list[int], Any]] = [([i], row) for i, row in enumerate(value)]
    while _is_matrix([item for _, row in indexed for item in row]):
        indexed = [([*index, i], item) for index, row in indexed for i, item in enumerate(row)]
    return ["index", *(f"[{i}]" for i in range(len(indexed[0][1])))], [[str(i), *row] for i, row in indexed]


def _is_matrix(rows: list[Any]) -> bool:
    return bool(rows) and all(isinstance(row, list) and len(row) == len(rows[0]) > 0 for row in rows)

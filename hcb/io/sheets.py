"""Rewards from a CSV file, as spreadsheets and data frames save it: a row a round, and a column an arm."""

import csv
import io
import re
import reprlib
from typing import NamedTuple

from hcb.errors import InputError

_NUMBER = re.compile(r"([+-]?(?:\d++[.,]?\d*+|[.,]\d++))(?:e[+-]?\d++|(\s?%))?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is a thousand and more, or one and a bit.
# No name of a column: a number, however it is written, or what stands for a missing one.
_VALUE = re.compile(r"\W*+\d[\d\We]*+|na|n/a|nan|null|none|[+-]?inf(inity)?|-|\?|#[a-z/0]+[!?]|#n/a")
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|mean|average)\b.*|")  # Or no label at all.
_SPELLINGS = {"true": "1", "false": "0"}
_LABELS = {"round", "t", "row", "index", "step", "time", "timestamp", "date", "day", "id"}  # Of no arm.


class SheetRow(NamedTuple):
    line: int
    cells: list[str]


def read_rewards(text: str) -> list[list[float]]:
    """Titles, a row of names, columns of labels, and empty rows and columns are passed over."""
    delimiter = _delimiter(text)
    names, rows = _without_heading(_rows(text, delimiter))
    if not names:
        _require_no_numbered_heading(rows)
    arms = [column for column in range(len(rows[0].cells)) if _is_an_arms(column, names, rows)]
    rows = [SheetRow(line, [cells[column] for column in arms]) for line, cells in rows]
    rewards = [[_number(cell, row.line) for cell in row.cells] for row in rows]
    _require_one_decimal_mark(rows, delimiter)
    return rewards


def _delimiter(text: str) -> str:
    """Where the decimal mark is a comma, every row has commas too, so `csv.Sniffer` takes those."""
    lines = [line for line in text.splitlines() if line.strip()]
    return next((mark for mark in ";\t|" if 2 * sum(mark in line for line in lines) > len(lines)), ",")


def _rows(text: str, delimiter: str) -> list[SheetRow]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [SheetRow(reader.line_num, [_tidy(cell) for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is not valid CSV: {error}") from None
    return [row for row in rows if any(row.cells) and not _is_comment(row.cells[0])]


def _tidy(cell: str) -> str:
    text = cell.strip().lower().replace("\N{MINUS SIGN}", "-")
    return _SPELLINGS.get(text, text)


def _is_comment(cell: str) -> bool:
    return cell.startswith(("# ", "sep=", "```"))


def _without_heading(rows: list[SheetRow]) -> tuple[list[str], list[SheetRow]]:
    """The columns' names, if there are any, and the rows under them. Both keep only the columns in use."""
    first = next((i for i, row in enumerate(rows) if _has_values(row)), None)
    if first is None:
        raise InputError("it holds no numbers: give a row for each round and a column for each arm")
    above, rows = rows[:first], rows[first:]
    if (
        rows[0].cells[0] in {"", *_LABELS}
        and len(rows) > 1
        and rows[1].cells[0]
        and _counts(rows[0].cells[1:])
    ):
        above, rows = rows[:1], rows[1:]  # As a data frame saves its index and unnamed columns.
    used = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})
    headings = [row for row in above if sum(map(bool, row.cells)) > 1]  # A title fills one cell.
    if headings:
        used = sorted({*used, *(column for column, name in enumerate(headings[-1].cells) if name)})

    def in_use(row: SheetRow) -> list[str]:
        if len(row.cells) <= used[-1]:
            raise InputError(f"line {row.line} has {len(row.cells)} cells, but another has {used[-1] + 1}")
        return [row.cells[column] for column in used]

    return in_use(headings[-1]) if headings else [], [SheetRow(row.line, in_use(row)) for row in rows]


def _has_values(row: SheetRow) -> bool:
    return any(_VALUE.fullmatch(cell) for cell in row.cells)


def _is_an_arms(column: int, names: list[str], rows: list[SheetRow]) -> bool:
    """Whether it holds rewards, or else labels."""
    name = names[column] if names else None
    if name in _LABELS or (name == "" and column == 0):
        for line, cells in rows:
            if _SUMMARY.fullmatch(label := cells[column]):
                raise InputError(
                    f"line {line} has the label {label!r}, so it is no round: delete or label it"
                )
        return False
    if name and _SUMMARY.fullmatch(name):
        raise InputError(f"the column {name!r} may sum up the others: delete it, or name it as 'arm 0'")
    if len(rows) > 2 and _counts([row.cells[column] for row in rows]) and not str(name).startswith("arm"):
        raise InputError(
            f"column {column + 1} may number the rounds: name it 'round' if it does, and as 'arm 0' if not"
        )
    return True


def _counts(cells: list[str]) -> bool:
    """Whether they are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(all(cell == str(n) for n, cell in enumerate(cells, start)) for start in (0, 1))


def _require_no_numbered_heading(rows: list[SheetRow]) -> None:
    first, *others = rows
    is_like_others = first.cells == ["0", "1"] and any({*row.cells} <= {"0", "1"} for row in others)
    if others and len(first.cells) > 1 and _counts(first.cells) and not is_like_others:
        raise InputError(
            f"line {first.line} may number the arms: start with a row of names such as 'arm 0', "
            "in its place if it does, or above it if it is a round"
        )


def _number(cell: str, line: int) -> float:
    if not (number := _NUMBER.fullmatch(cell)):
        found = f"{reprlib.repr(cell)}, which is not a plain number" if cell else "an empty cell"
        raise InputError(
            f"line {line} has {found}: each arm needs a reward such as 0.25 in each round "
            "(a column that is named 'round' is passed over)"
        )
    return float((f"{number[1]}e-2" if number[2] else cell).replace(",", "."))


def _require_one_decimal_mark(rows: list[SheetRow], delimiter: str) -> None:
    cells = [(cell, row.line) for row in rows for cell in row.cells]
    points, commas = ([(cell, line) for cell, line in cells if mark in cell] for mark in ".,")
    doubtful = commas or (points if delimiter == ";" else [])
    if (points and commas) or (doubtful and all(_GROUPED.fullmatch(cell) for cell, _ in doubtful)):
        cell, line = doubtful[0]
        raise InputError(
            f"line {line} has {reprlib.repr(cell)}, whose mark may separate thousands or decimals: "
            "save with commas between cells, a decimal point, and no separator of thousands"
        )

"""Read a problem from a TOML, JSON or CSV file."""

import json
import os
import re
import reprlib
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hcb.errors import InputError
from hcb.io import slips
from hcb.io.sheets import read_rewards
from hcb.problems.kinds import FAMILIES, make_problem
from hcb.protocol.problem import Problem

MAX_CHARACTERS = 20_000_000
MAX_NESTING = 8  # The deepest valid file, JSON with transitions for each step, has 5.

# Closing marks are optional, so that an unclosed string or comment is scanned only once.
_STRING = r"""'''(?s:.*?)(?:'''|\Z)|"{3}(?s:.*?)(?:"{3}|\Z)|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?"""
_COMMENT = r"(?:#|//).*|/\*(?s:.*?)(?:\*/|\Z)"
_NAME = rf"(?:{_STRING}|[\w-]++)"
_TOKEN = re.compile(
    r"(?![\d\s,]|\.\d++[,\]])"  # Most of a large file is numbers, and this passes over them quickly.
    rf"(?:(?P<comment>{_COMMENT})|(?P<open>[\[{{])|(?P<close>[\]}}])"
    rf"|(?P<dotted>(?:\.[ \t]*+(?>{_NAME})[ \t]*+){{{MAX_NESTING}}})"  # In TOML, a.b.c nests too.
    rf"|(?P<name>(?>{_STRING})|\b[A-Za-z_][\w-]*+)(?P<assigned>\s*+[=:])?)"
)
_AS_UTF_8 = "save it again with the encoding UTF-8"
_SUBJECT = re.compile(r"(?:unknown key '|duplicate key '|the sum of |each row of )?([\w-]*)")


def load_problem(
    source: str | os.PathLike[str], *, steps: int | None = None, discount: float | None = None
) -> Problem:
    """The problem in `source`: a .toml or .json file, a .csv table of rewards, or `gym:ENV_ID`.

    `steps` sets an episodic problem's length, and `discount` a discounted one's discount. An environment is
    read as discounted if there is a `discount`, and otherwise as episodic.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "arms.toml").write_text('kind = "bandit"\\nmeans = [0.1, 0.6]')
    ...     load_problem(Path(folder, "arms.toml")).optimal_value
    0.6
    """
    if isinstance(source, str) and source.startswith("gym:"):
        from hcb.io.gym import load_environment

        return load_environment(source.removeprefix("gym:"), steps, discount)
    path, text, places = Path(source), "", dict[str, int]()
    try:
        if _is_sheet(path):
            keys: dict[str, Any] = {"kind": "table", "rewards": _read_sheet(path)}
        else:
            parse, text = _parser_of(path), _read(path)
            places = _find_keys(text)
            keys = _resolved(parse(text), path.parent)
        for key, value in {"steps": steps, "discount": discount}.items():
            if value is not None:
                _require_adjustable(key, keys.get("kind"))
                keys[key] = value
                places.pop(key, None)  # A fault in this value is not the file's.
        return make_problem(keys)
    except ValueError as error:  # InputError, and both parsers' errors.
        key = _SUBJECT.findall(str(error))[0]
        where = f", line {_line(text, places[key])}" if key in places else ""
        raise InputError(f"{path}{where}: {error}") from None


def _require_adjustable(key: str, kind: object) -> None:
    (wanted,) = (family.name for family in FAMILIES.values() if family.adjustable == key)
    if kind not in (None, wanted):
        raise InputError(f"cannot set {key}: the problem's kind is {kind}, not {wanted}")


def _parser_of(path: Path) -> Callable[[str], dict[str, Any]]:
    if parser := {".toml": _parse_toml, ".json": _parse_json}.get(path.suffix.lower()):
        return parser
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError("a workbook is not read: save its table of rewards as CSV")
    raise InputError("a problem is a .toml, .json or .csv file, or gym:ENV_ID; `run` also takes file.py:name")


def _resolved(keys: dict[str, Any], folder: Path) -> dict[str, Any]:
    """With the kind in lower case, and with the rewards of a table that names its CSV file."""
    if isinstance(kind := keys.get("kind"), str):
        keys["kind"] = kind.strip().lower()
    if keys.get("kind") == "table" and isinstance(name := keys.get("rewards"), str) and _is_sheet(Path(name)):
        try:
            keys["rewards"] = _read_sheet(folder / name)
        except InputError as error:
            raise InputError(f"rewards in {name}: {error}") from None
    return keys


def _is_sheet(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv")


def _read_sheet(path: Path) -> list[list[float]]:
    return read_rewards(
        _read(path, errors="replace")
    )  # Only numbers count, so names may be in any code page.


def _read(path: Path, errors: str = "strict") -> str:
    try:
        with path.open(encoding="utf-8-sig", errors=errors) as file:
            text = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"it is not UTF-8 text: {_AS_UTF_8}") from None
    if "\0" in text:
        raise InputError(f"it is not UTF-8 text, and may be UTF-16: {_AS_UTF_8}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"its size passes the limit of {MAX_CHARACTERS:,} characters")
    return text


def _find_keys(text: str) -> dict[str, int]:
    """Where each key is set. Refuses deep nesting, on which the parsers recurse or take quadratic time."""
    places, key, depth = {}, "the file", 0
    for token in _TOKEN.finditer(text):
        if token["assigned"]:
            key = token["name"].strip("\"'")
            places[key] = token.start()
        depth += bool(token["open"]) - bool(token["close"])
        if depth > MAX_NESTING or token["dotted"]:
            where = f"{'a dotted key' if token['dotted'] else key[:60]}, at line {_line(text, token.start())}"
            raise InputError(f"the nesting of {where}, passes the limit of {MAX_NESTING} levels")
    return places


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text + "\n")
    except tomllib.TOMLDecodeError as error:
        place = re.fullmatch(r"(.*) \(at line (\d+), column (\d+)\)", str(error))
        if not place:
            raise InputError(f"not valid TOML: {error}") from None
        cause = place[1].replace("Cannot overwrite a value", "duplicate key")
        raise _not_valid("TOML", cause, text, int(place[2]), int(place[3])) from None


def _parse_json(text: str) -> dict[str, Any]:
    # Comments become blanks of the same shape, so that positions in errors stay true.
    bare = _TOKEN.sub(lambda token: re.sub(".", " ", token[0]) if token["comment"] else token[0], text)
    try:
        keys = json.loads(bare, object_pairs_hook=_without_duplicates)
    except json.JSONDecodeError as error:
        raise _not_valid("JSON", error.msg, text, error.lineno, error.colno) from None
    if not isinstance(keys, dict):
        raise InputError('it must hold one object, such as {"kind": "bandit", "means": [0.1, 0.5]}')
    return keys


def _not_valid(language: str, complaint: str, text: str, line: int, column: int) -> InputError:
    offset = len(text) - len(text.split("\n", line - 1)[-1]) + column - 1
    cause = slips.cause(language, text, offset) or complaint
    return InputError(
        f"not valid {language}: {cause} (at line {line}, column {column}): {_excerpt(text, line)}"
    )


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = {}
    for key, value in pairs:
        if key in keys:
            raise InputError(f"duplicate key {reprlib.repr(key)}")
        keys[key] = value
    return keys


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _excerpt(text: str, line: int) -> str:
    return repr((text + "\n").split("\n", line)[line - 1].strip()[:60])

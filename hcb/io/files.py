"""Read a problem from a TOML or JSON file."""

import json
import os
import re
import reprlib
import tomllib
from pathlib import Path
from typing import Any

from hcb.errors import InputError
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
_SUBJECT = re.compile(r"(?:unknown key '|duplicate key '|the sum of |each row of )?([\w-]*)")


def load_problem(
    source: str | os.PathLike[str], *, steps: int | None = None, discount: float | None = None
) -> Problem:
    """The problem in `source`: a .toml or .json file, or `gym:ENV_ID`.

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
        text = _read(path)
        places = _find_keys(text)
        keys = _parse_toml(text) if path.suffix.lower() == ".toml" else _parse_json(text)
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


def _read(path: Path) -> str:
    if path.suffix.lower() not in (".toml", ".json"):
        raise InputError(
            "a problem is a .toml file, a .json file or gym:ENV_ID; `run` also takes file.py:name"
        )
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text; save it as UTF-8") from None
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
        # The parser names no key, not even a repeated one, so show the line.
        line = re.search(r"at line (\d+)", str(error))
        shown = f": {_excerpt(text, int(line[1]))}" if line else ""
        cause = str(error).replace("Cannot overwrite a value", "duplicate key")
        raise InputError(f"not valid TOML: {cause}{shown}") from None


def _parse_json(text: str) -> dict[str, Any]:
    # Comments become blanks of the same shape, so that positions in errors stay true.
    bare = _TOKEN.sub(lambda token: re.sub(".", " ", token[0]) if token["comment"] else token[0], text)
    try:
        keys = json.loads(bare, object_pairs_hook=_without_duplicates)
    except json.JSONDecodeError as error:
        where = f"(at line {error.lineno}, column {error.colno}): {_excerpt(text, error.lineno)}"
        raise InputError(f"not valid JSON: {error.msg} {where}") from None
    if not isinstance(keys, dict):
        raise InputError('it must hold one object, such as {"kind": "bandit", "means": [0.1, 0.5]}')
    return keys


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

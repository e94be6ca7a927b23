"""Saved files: strict JSON with a format number, written atomically and checked when read."""

import json
import os
import tempfile
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import pydantic
import pydantic_core

from verify.claims.results import MAX_NESTING
from verify.errors import UsageError

FORMAT = 1
MAX_BYTES = 500_000_000
Model = TypeVar("Model", bound=pydantic.BaseModel)


def as_path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise UsageError(f"{name} must be a path, not {type(value).__name__}")
    return Path(value)


def require_writable(folder: Path) -> None:
    """Create `folder`, and find out now if it will refuse the results of a long job."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(f"cannot write to the folder {folder}: {error.strerror}") from None


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_bytes(path: Path, data: bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    draft = path.with_name(f".{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def write_json(path: Path, content: str, fields: Mapping[str, Any]) -> None:
    """`content` says what the file is: "audit", "witness", "proof" or "run"."""
    write_text(path, _layout({"format": FORMAT, "content": content, **fields}, "") + "\n")


def read_json(path: Path, content: str, model: type[Model]) -> Model:
    """Read what `write_json` wrote, or raise UsageError with the reason that it cannot be."""
    return validated(path, parsed(path), content, model)


def parsed(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
        return pydantic_core.from_json(path.read_text(encoding="utf-8-sig"), allow_inf_nan=False)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UsageError:
        raise
    except ValueError as error:
        if "recursion limit" in str(error):
            raise UsageError(f"the nesting of {path} passes the limit of {MAX_NESTING} levels") from None
        raise UsageError(f"{path} is not valid JSON, and may be cut short: {error}") from None


def validated(path: Path, fields: Any, content: str, model: type[Model]) -> Model:
    version = fields.get("format") if isinstance(fields, dict) else None
    if type(version) is not int or version < 1:
        raise UsageError(f"{path} is not a saved {content}: it has no format number")
    if version > FORMAT:
        raise UsageError(f"{path} has format {version}, newer than this version's {FORMAT}: upgrade")
    if fields.get("content", content) != content:
        raise UsageError(f"{path} is a saved {fields['content']}, not a saved {content}")
    try:
        return model.model_validate({k: v for k, v in fields.items() if k not in ("format", "content")})
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise UsageError(f"{path} is not a valid saved {content}: {where}: {first['msg']}") from None


def _layout(value: Any, indent: str) -> str:
    """JSON with a line per key, and each array of numbers on one line, so that diffs stay readable."""
    inner = indent + " "
    if isinstance(value, dict) and value:
        lines = [f"{inner}{json.dumps(key)}: {_layout(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _layout(item, inner) for item in value) + f"\n{indent}]"
    return json.dumps(value, allow_nan=False)

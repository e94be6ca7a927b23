"""A disk cache of compiled code that cannot go stale.

numba's own cache watches one file, so it misses an edit to anything that the function calls. Here the
key covers the loaded bytecode and constants of all that the function and its argument types can reach.
Each entry is one file, renamed into place, so processes that compile at once cannot corrupt it.
Past a size, the entries that were used longest ago are dropped.
"""

import contextlib
import hashlib
import os
import pickle
import re
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from hcb.errors import InputError

MEGABYTES = 250  # Some thousand programs. HCB_CACHE_MB sets another size.
_COMPILER = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_ENTRY = re.compile(
    r".+-[0-9a-f]{32}(\.[0-9a-f]{32})?"
)  # Or the draft of one. No other file is ours to drop.
_translated: dict[Any, list[list[Any]]] = {}


def cache_folder() -> Path:
    """Where compiled code is kept. It is safe to delete."""
    return Path(os.environ.get("HCB_CACHE_DIR") or platformdirs.user_cache_dir("hcb-verify"))


def read(path: Path) -> bytes | None:
    """An entry, unless it is missing or damaged. Damaged machine code might still run."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    with contextlib.suppress(OSError):  # Many file systems do not note a read by themselves.
        os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
    return stored[32:] if hashlib.sha256(stored[32:]).digest() == stored[:32] else None


def write(path: Path, content: bytes) -> None:
    with contextlib.suppress(OSError):  # Without a writable cache, each process compiles for itself.
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{uuid.uuid4().hex}")
        draft.write_bytes(hashlib.sha256(content).digest() + content)
        draft.replace(path)
        _drop_oldest(path.parent, _room())


def _room() -> float:
    """The cache's size, in bytes."""
    given = os.environ.get("HCB_CACHE_MB") or MEGABYTES
    with contextlib.suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 1e6
    raise InputError(f"HCB_CACHE_MB must be a number of megabytes, such as {MEGABYTES}, not {given!r}")


def _drop_oldest(folder: Path, room: float) -> None:
    entries = []
    for path in folder.iterdir():
        with contextlib.suppress(OSError):  # Another process may have dropped it.
            if _ENTRY.fullmatch(path.name):
                entries.append((path.stat(), path))
    for status, path in sorted(entries, key=lambda entry: -max(entry[0].st_atime, entry[0].st_mtime)):
        room -= status.st_size
        if room < 0:
            path.unlink(missing_ok=True)


class CodeCache(NullCache):  # type: ignore[misc]
    """What a numba dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        path, _ = self._entry(signature, context.codegen())
        code = read(path) if path else None
        with contextlib.suppress(ImportError):  # It names a user's module that this process lacks.
            return code and CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        path, owners = self._entry(signature, result.codegen)
        if path is None or result.library.has_dynamic_globals or any(map(_patched, owners)):
            return
        write(path, dumps(result._reduce()))

    def _entry(self, signature: Any, codegen: Any) -> tuple[Path | None, set[Any]]:
        """The file for this signature, and the functions and classes that its code comes from."""
        owners: set[Any] = set()
        parts = [part for item in (self.function, *signature) for part in _describe(item, owners)]
        if any(not owner.__module__.startswith("hcb.") for owner in owners):
            return None, owners  # Other people's code may not be importable in the next process.
        tools = sys.version, numba.__version__, np.__version__, codegen.magic_tuple()
        settings = numba.config.BOUNDSCHECK, numba.config.OPT
        key = hashlib.sha256(_COMPILER + repr((parts, tools, settings)).encode()).hexdigest()
        return cache_folder() / "compiled" / f"{self.function.__name__}-{key[:32]}", owners


def note_translation(function: FunctionType, signature: Any) -> None:
    """numba reuses its translation of a function even after a monkeypatch, so note what it was made from."""
    for owner in (
        function,
        *(kind.instance_class for kind in signature if isinstance(kind, numba.types.BaseNamedTuple)),
    ):
        _translated.setdefault(owner, []).append(members(owner))


def _patched(owner: Any) -> bool:
    now = list(map(id, members(owner)))
    return any(list(map(id, then)) != now for then in _translated.get(owner, ()))


def _describe(item: Any, owners: set[Any]) -> Iterator[Any]:
    """All about `item` that can change the machine code. Functions and classes met are added to `owners`."""
    item = getattr(item, "py_func", item)
    if isinstance(item, numba.types.Type):
        yield str(item)
        if isinstance(item, numba.types.BaseNamedTuple):
            for part in (item.instance_class, *item.types):
                yield from _describe(part, owners)
    elif isinstance(item, FunctionType | type) and item.__module__.partition(".")[0] in ("numpy", "builtins"):
        yield item.__name__
    elif isinstance(item, FunctionType | type):
        yield item.__module__, item.__qualname__, getattr(item, "_fields", ())
        if item not in owners:
            owners.add(item)
            for part in members(item):
                yield from _describe(part, owners)
    elif isinstance(item, CodeType):
        yield item.co_code, item.co_names
        for constant in item.co_consts:
            yield from _describe(constant, owners)
    elif isinstance(item, tuple):
        yield [list(_describe(part, owners)) for part in item]
    elif isinstance(item, np.ndarray):
        yield item.dtype.str, item.tolist()
    else:
        yield item.__name__ if isinstance(item, ModuleType) else repr(item)


def members(owner: Any) -> list[Any]:
    if isinstance(owner, type):
        return [m for name, m in vars(owner).items() if isinstance(m, FunctionType) and name[0] != "_"]
    names = _names(owner.__code__)
    used = [owner.__globals__[name] for name in names if name in owner.__globals__]
    modules = {"math", "numpy"}  # Their versions are in the key.
    for item in used:  # It grows, by what is reached as module.name.
        if isinstance(item, ModuleType) and item.__name__ not in modules:
            modules.add(item.__name__)
            used += [vars(item)[name] for name in names if name in vars(item)]
    cells = [cell.cell_contents for cell in owner.__closure__ or ()]
    return [owner.__code__, owner.__defaults__, *used, *cells]


def _names(code: CodeType) -> list[str]:
    inner = [name for part in code.co_consts if isinstance(part, CodeType) for name in _names(part)]
    return [*code.co_names, *inner]

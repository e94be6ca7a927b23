"""The modules that a user's code imports from beside it: whose they are, and if they have been edited."""

import contextlib
import hashlib
import importlib
import sys
import time
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import Any

from verify.execution.product import FOLDERS

_LIBRARIES = tuple(f"{folder}/" for folder in (*FOLDERS, f"{sys.prefix}/lib", f"{sys.base_prefix}/lib"))
_imported: dict[Path, set[str]] = {}  # The top-level names that each folder served. The last is in use.
_digests: dict[Path, str] = {}  # Each of the user's modules, as it was when imported.
_installed: dict[int, object] = {}  # The thousands that are known not to be theirs, by id.


def use(root: Path) -> None:
    """Two folders may each have a helpers.py. The first one's must not serve the second."""
    if Beside not in sys.meta_path:
        sys.meta_path.append(Beside)
    _imported[root] = _imported.pop(root, set())
    for other in list(_imported)[:-1]:
        _forget(other)


@contextlib.contextmanager
def importing_from(root: Path) -> Iterator[None]:
    """Import from `root` first, as a script there would. Modules that were edited since are read again."""
    use(root)
    _note_digests()
    if edited := [
        path for path, was in _digests.items() if path.is_relative_to(root) and digest(path) != was
    ]:
        _forget(root)
        for path in edited:
            del _digests[path]
    sys.path.insert(0, str(root))
    importlib.invalidate_caches()
    before, setting, sys.dont_write_bytecode = set(sys.modules), sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = setting
        sys.path.remove(str(root))
        names = {name for name, path in users_modules().items() if path.is_relative_to(root)}
        _imported[root] |= {name.partition(".")[0] for name in names if not name.startswith("user_")} - before
        _note_digests()


@contextlib.contextmanager
def recording() -> Iterator[dict[str, str]]:
    """Yields a dict that ends up with a digest of each user's module that the work could have run."""
    sources: dict[str, str] = {}
    for path in _digests.keys() - users_modules().values() if _digests else ():
        del _digests[path]
    began, known = time.time(), set(_digests)
    yield sources
    _note_digests()
    for path in _digests.keys() - known:
        with contextlib.suppress(OSError):
            if path.stat().st_mtime > began:  # Either version may be the one that ran.
                _digests[path] = "edited"
    sources |= {str(path): value for path, value in _digests.items()}


def users_modules() -> dict[str, Path]:
    modules = [(name, module) for name, module in sys.modules.copy().items() if id(module) not in _installed]
    return {
        name: file for name, module in modules if not name.startswith("__") and (file := users_file(module))
    }


def users_file(module: object) -> Path | None:
    """The module's source, unless that is this product's or a library's."""
    file = str(getattr(module, "__dict__", {}).get("__file__"))
    if "site-packages" in file or file.startswith(_LIBRARIES):
        _installed[id(module)] = module
        return None
    return Path(file) if file.endswith(".py") and Path(file).is_file() else None


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else "gone"


def _note_digests() -> None:
    for name, path in users_modules().items():
        if path not in _digests and not name.startswith("user_"):
            _digests[path] = digest(path)


def _forget(root: Path) -> None:
    if names := _imported[root]:
        _note_digests()
        for name in [name for name in sys.modules if name.partition(".")[0] in names]:
            del sys.modules[name]
        names.clear()


class Beside:
    """Serves the imports that a user's code makes after it has loaded, from the folder in use first.

    An entry in sys.path would pass to workers, where it could hide a library or another folder's module.
    """

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        for root in reversed(_imported) if path is None else ():
            if spec := PathFinder.find_spec(name, [str(root)]):
                _imported[root].add(name)
                if isinstance(spec.loader, SourceFileLoader):
                    spec.loader = _Uncached(name, spec.loader.path)
                return spec
        return None


class _Uncached(SourceFileLoader):
    """Cached bytecode misses an edit that keeps a file's size, if it comes within the same second."""

    def set_data(self, *arguments: Any, **keywords: Any) -> None:
        pass

"""A user's own code: load it by name, and carry it to workers that may not share this disk."""

import ast
import contextlib
import hashlib
import importlib.util
import sys
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

from hcb.jit.cache import cache_folder
from hcb.registry import NAMES
from verify.errors import UsageError
from verify.execution import neighbours
from verify.execution.tracebacks import explain
from verify.execution.watchdog import Overdue
from verify.store.files import write_text

_loaded: dict[str, tuple[Path, ModuleType]] = {}
_moved_to: dict[ModuleType, Path] = {}


@dataclass(frozen=True)
class Code:
    """A file or module, with the source of all that it imported from its own folder."""

    entry: str  # A path from the root that ends in .py, or a module's name.
    root: Path
    files: tuple[tuple[str, str], ...]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.entry, self.files)).encode()).hexdigest()[:32]

    def module(self) -> ModuleType:
        if self.digest not in _loaded:
            root = self.root
            if any(not (root / name).is_file() or _source(root / name) != text for name, text in self.files):
                root = cache_folder() / "shipped" / self.digest
                for name, text in self.files:
                    write_text(root / name, text)
            _loaded[self.digest] = root, _execute(self.entry, root)
        root, module = _loaded[self.digest]
        neighbours.use(root)
        return module

    def working_folder(self) -> Path:
        return _moved_to.get(self.module(), Path())


@dataclass(frozen=True)
class Named:
    """`file.py:name` or `module:name`, callable here and, once pickled, in any worker."""

    text: str
    code: Code

    @property
    def __wrapped__(self) -> Any:
        """The factory itself, whose signature declares its parameters."""
        return self.target()

    def target(self) -> Any:
        found: Any = self.code.module()
        for part in self.text.rpartition(":")[2].split("."):
            found = getattr(found, part)
        return found

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.target()(*arguments, **keywords)

    def __str__(self) -> str:
        return self.text


def load_code(name: str) -> Code:
    """Run a .py file, or import a module from the working folder or the environment."""
    is_file = name.lower().endswith(".py")
    if is_file and not Path(name).is_file():
        raise UsageError(f"no such file: {name}")
    entry, root = name, Path.cwd()
    try:
        if is_file:
            file = Path(name).absolute().parent.resolve() / Path(name).name
            root = _root_of(file)
            entry = str(file.relative_to(root))
        module = _execute(entry, root)
    except (KeyboardInterrupt, Overdue):
        raise
    except BaseException as error:  # SystemExit and pytest's skip too.
        raise UsageError(f"cannot load {name}: {explain(error)}") from error
    paths = {root / entry} if is_file else set()
    paths |= {path for path in neighbours.users_modules().values() if path.is_relative_to(root)}
    code = Code(entry, root, tuple((str(path.relative_to(root)), _source(path)) for path in sorted(paths)))
    _loaded[code.digest] = root, module
    return code


def load_learner(text: str) -> str | Named:
    """A built-in algorithm's name as it is, or the factory that `file.py:name` or `module:name` gives."""
    place, _, name = text.rpartition(":")
    if not place:
        if text in NAMES:
            return text
        raise UsageError(f"{text!r} is not file.py:factory, module:factory or one of {', '.join(NAMES)}")
    named = Named(text, load_code(place))
    try:
        target = named.target()
    except AttributeError:
        raise UsageError(f"{place} has nothing called {name!r}") from None
    if not callable(target):
        raise UsageError(f"{text} is not callable: a factory is make(spec, rng)")
    return named


def _source(path: Path) -> str:
    return importlib.util.decode_source(path.read_bytes())


def _execute(entry: str, root: Path) -> ModuleType:
    """Code that changes folder as it loads does so for its own claims alone: see `working_folder`."""
    with neighbours.importing_from(root), contextlib.chdir(here := Path.cwd()):
        if not entry.lower().endswith(".py"):
            module = importlib.import_module(entry)
        else:
            module = ModuleType(f"user_{hashlib.sha256(bytes(root / entry)).hexdigest()[:12]}")
            module.__file__, module.__package__ = str(root / entry), ".".join(Path(entry).parent.parts)
            sys.modules[module.__name__] = module
            exec(compile((root / entry).read_bytes(), module.__file__, "exec"), vars(module))
        if Path.cwd() != here:
            _moved_to[module] = Path.cwd()
    return module


def _root_of(file: Path) -> Path:
    """Where a file's imports start: in its own folder, unless it imports from a package that it is in."""
    packages = list(takewhile(lambda folder: (folder / "__init__.py").is_file(), file.parents))
    depth = 0
    for node in ast.walk(ast.parse(file.read_bytes(), file)):
        if isinstance(node, ast.ImportFrom) and node.level:
            depth = max(depth, node.level, len(packages))
        elif isinstance(node, ast.Import | ast.ImportFrom) and packages:
            top = (getattr(node, "module", None) or node.names[0].name).partition(".")[0]
            if top == packages[-1].name and not (file.parent / f"{top}.py").exists():
                depth = max(depth, len(packages))
    return file.parents[depth]

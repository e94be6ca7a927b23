"""A paper's files. Nothing outside the folder of its main file is read."""

import os
from collections.abc import Mapping
from pathlib import Path

from verify.errors import UsageError
from verify.latex.tex.tokens import Source, Token

MAX_CHARACTERS = 2_000_000  # In all, which is some 500 pages.
MAX_INPUTS = 1000  # This ends a file that inputs itself.


class Files:
    """Read from the disk or, in a worker, from the `copies` of an earlier reading."""

    def __init__(self, main: str, copies: Mapping[str, str] | None = None) -> None:
        self.folder, self.main = os.path.split(main)
        self.texts = dict(copies or {})
        self._on_disk = copies is None
        self._characters = self._inputs = 0
        self._packages: set[str] = set()

    def first(self) -> Source:
        path = Path(self.folder, self.main)
        if self._on_disk:
            if not os.path.isfile(path):
                raise UsageError(f"no such file: {path}")
            self.texts[self.main] = _read(path)
        return self._source(self.main)

    def input(self, name: str, at: Token) -> Source:
        if self._on_disk and not all(map(self._is_inside, (name, f"{name}.tex"))):
            raise UsageError(f"{at.place}: {name} is outside the paper's folder: copy it into that folder")
        for candidate in (f"{name}.tex", name):
            if self._exists(candidate):
                return self._source(candidate)
        raise UsageError(f"{at.place}: there is no file {name}. Its path starts from the main file's folder")

    def package(self, name: str) -> Source | None:
        """The paper's own style file of this name, the first time that it is asked for."""
        file = f"{name}.sty"
        if file in self._packages:
            return None
        self._packages.add(file)
        return self._source(file) if self._exists(file) else None

    def _is_inside(self, name: str) -> bool:
        folder = os.path.realpath(self.folder)
        return "\0" not in name and Path(os.path.realpath(Path(folder, name))).is_relative_to(folder)

    def _exists(self, name: str) -> bool:
        path = Path(self.folder, name)
        if self._on_disk and name not in self.texts and self._is_inside(name) and os.path.isfile(path):
            self.texts[name] = _read(path)
        return name in self.texts

    def _source(self, name: str) -> Source:
        source = Source(os.path.normpath(os.path.join(self.folder, name)), self.texts[name])
        self._characters += len(source.text)
        self._inputs += 1
        if self._characters > MAX_CHARACTERS:
            raise UsageError(
                f"{source.name}: the paper's size passes the limit of {MAX_CHARACTERS:,} characters"
            )
        if self._inputs > MAX_INPUTS:
            raise UsageError(
                f"{source.name}: the limit of {MAX_INPUTS:,} inputs is passed. Does it input itself?"
            )
        return source


def _read(path: Path) -> str:
    """A stray byte in the prose does no harm, and one in a marked display is refused there."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if "\0" in text:
        raise UsageError(f"{path} is not UTF-8 text: save it as UTF-8")
    return text

"""Which line of the user's code a part of a claim comes from."""

import sys
import sysconfig
from functools import cache
from pathlib import Path
from types import FrameType

_NOT_THEIRS = ("sympy.", "mpmath.", "verify.claims.", "verify.proofs.", "verify.papers.derivation")
_LIBRARIES = ("sympy", "mpmath", "numpy", "scipy", "hypothesis")
_HARNESS = Path(__file__).parents[1]


class Malformed(ValueError):
    """A claim cannot be read as it was meant. The message gives the line and the mend."""

    def __init__(self, message: str, place: str = "") -> None:
        super().__init__(f"{place}: {message}" if place else message)
        self.place = place


def calling_line() -> str:
    """The innermost caller that is not sympy or the harness, as file:line."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_globals.get("__name__", "").startswith(_NOT_THEIRS):
        frame = frame.f_back
    return "" if frame is None else line_of(frame)


@cache
def is_theirs(file: str) -> bool:
    """Whether code from this file is a claim's own. A built-in claim is written as a user's is."""
    path = Path(file)
    if path.is_relative_to(_HARNESS):
        return path.is_relative_to(_HARNESS / "papers")
    if "site-packages" in path.parts or "dist-packages" in path.parts:
        return not any(library in path.parts for library in _LIBRARIES)
    return not (file.startswith("<frozen") or path.is_relative_to(sysconfig.get_path("stdlib")))


def line_of(frame: FrameType) -> str:
    return f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}"

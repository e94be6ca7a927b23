"""An error in a user's code, in one line."""

import traceback
from pathlib import Path

from verify.claims.places import Malformed
from verify.execution.product import FOLDERS

MAX_MESSAGE = 1000  # Characters.
# A built-in claim is written as a user's is, so its lines are worth naming.
_ENGINE = tuple(str(path) for folder in FOLDERS for path in folder.iterdir() if path.name != "papers")


def explain(error: BaseException) -> str:
    """Such as `KeyError: 3 (mine.py, line 12)`."""
    summary = traceback.TracebackException.from_exception(error, lookup_lines=False)
    message = str(summary)[:MAX_MESSAGE].encode(errors="backslashreplace").decode()
    if isinstance(error, Malformed) and error.place:  # It is worded for the user, and begins with their line.
        return message
    text = f"{type(error).__name__}: {message}" if message else type(error).__name__
    frames = [*summary.stack, *(summary.__cause__.stack if summary.__cause__ else ())]
    foreign = [frame for frame in frames if not frame.filename.startswith((*_ENGINE, "<"))]
    own = [frame for frame in foreign if "site-packages" not in frame.filename]
    if not foreign:
        return text
    last = (own or foreign)[-1]  # The user's own line says more than a library's.
    return f"{text} ({Path(last.filename).name}, line {last.lineno})"

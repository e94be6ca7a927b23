"""Write an audit's folder, and never over a file that is somebody else's."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from verify.claims.results import Results
from verify.errors import UsageError
from verify.report import write_pages
from verify.store import saved
from verify.store.files import require_writable

# How to know our files. A page has a marker or, among those that users have stored, its fixed text.
_OURS = {
    ".json": [rb'\A(?=.*"format":\s*\d)(?=.*"content":\s*"(audit|witness|proof)")'],
    ".html": [
        rb'<meta name="generator" content="hcb-verify">',
        rb'img-src data:">\s*<link.*<header id="_top">',
    ],
    ".md": [
        rb"<!-- hcb-verify -->",
        rb"\(#what-the-verdicts-mean\)\. \[index\.html\]",
        rb"\A# A (counterexample to|fault in) .*^## With hcb-verify",
    ],
}


def publish(audit: Results, folder: Path) -> None:
    require_ours(folder, [result.id for result in audit])
    with saved.sole_writer(folder):
        saved.save(audit, folder)
        write_pages(folder)


def require_ours(folder: Path, ids: Iterable[str] = ()) -> None:
    """Create `folder`, and find out before a long job if the results of these claims could not go there."""
    own = (name.format(id) for id in ids for name in (*saved.FILES.values(), "witnesses/{}.md"))
    for path in (folder / name for name in (saved.AUDIT, "audit.md", "index.html", *own)):
        if os.path.lexists(path) and not _is_ours(path):
            raise UsageError(f"will not write over {path}, which hcb did not write: give another --out")
    for name in ("witnesses", "proofs"):
        if os.path.lexists(folder / name) and not (folder / name).is_dir():
            raise UsageError(f"cannot write to {folder}: its {name} is not a folder")
    require_writable(folder)


def _is_ours(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(10**6)
    except OSError:
        return False
    return any(re.search(sign, start, re.DOTALL | re.MULTILINE) for sign in _OURS[path.suffix])

"""Pages for people, built from saved results alone."""

from pathlib import Path


def write_pages(folder: Path) -> None:
    """Write audit.md, index.html and a page beside each witness, from the audit saved in `folder`."""
    from verify.report.pages import write  # `run` and `compare` import this package for `plots` alone.

    write(folder)

"""Fill the templates. Each escapes every value for its own format, so that users' text stays text."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import jinja2

from verify.report import chart, facts, markdown, mathml, statements, steps, witness, wording
from verify.report.contents import Contents
from verify.store import saved
from verify.store.files import write_text

# Control characters, and those that turn the rest of a page right to left.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
PAGE_BYTES = 2_900_000
BRIEF_PROOF = 1000
# What one proof's sentences may take. The page gives each the most with which it fits.
PROOF_LETTERS = 20_000, 5000, 3000, 2000, 1400, BRIEF_PROOF, 500, 0


def write(folder: Path) -> None:
    audit = saved.load(folder / saved.AUDIT)
    shared = {"audit": audit, "contents": Contents(audit), "proof_letters": PROOF_LETTERS[0]}

    def filled(template: str, **values: object) -> str:
        page = _templates(template.endswith(".html")).get_template(template).render(shared | values)
        return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], page)

    for result in audit:
        if result.witness:
            name = Path(saved.witness_path(result.witness)).with_suffix(".md")
            write_text(folder / name, filled("witness.md", claim=result))
    write_text(folder / "audit.md", filled("audit.md"))
    write_text(folder / "index.html", _that_fits(lambda letters: filled("index.html", proof_letters=letters)))


def _that_fits(page_with: Callable[[int], str]) -> str:
    """If the page is too large even without proofs, they are not what to save on."""
    fitting = (
        page for page in map(page_with, PROOF_LETTERS) if len(page.encode(errors="replace")) <= PAGE_BYTES
    )
    return next(fitting, None) or page_with(BRIEF_PROOF)


@cache
def _templates(html: bool) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("verify.report"),
        autoescape=html,
        finalize=None if html else markdown.escape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals |= {"say": wording, "facts": facts, "witness": witness, "charts": chart.charts}
    templates.globals |= {"statement_of": statements.of, "runs": steps.runs}
    templates.filters |= {"certificate": saved.FILES["certificate"].format}
    templates.filters |= {"mathml": mathml.typeset, "fenced": markdown.fenced, "verbatim": markdown.Verbatim}
    templates.filters |= {"math": markdown.math, "path": saved.witness_path}
    return templates

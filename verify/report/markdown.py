"""Text as Markdown that shows that text, with no more escapes than it needs to stay readable."""

import re

from verify.report.prose import Formula, Monospace, Prose

_ACTIVE = re.compile(
    r"""[\\`*|~$@]
      | (?<![^\W_])_ | _(?![^\W_])             # Within a word, as in B_T, an underscore is plain.
      | (?<=\])[(:] | \[(?=[!^]) | :(?=//) | (?<=www)\.   # What would make a link, an image or an alert.
      | ^[-+>=] | ^\[(?=[ x]\]) | (?<!\S)\#                  # What would start a block, or end a heading.
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Verbatim(str):
    """Markdown of our own."""


def escape(value: object) -> str:
    """One line, fit for a paragraph, a heading or a table's cell."""
    if isinstance(value, Verbatim):
        return value
    if isinstance(value, Formula) and value.latex:
        return math(value.latex)
    if isinstance(value, Monospace | Formula) and "`" not in value:
        return _formula(" ".join(value.split()), None)
    if isinstance(value, Prose):
        return " ".join(
            "".join(_words(words) + _formula(*formula) for words, *formula in value.parts()).split()
        )
    return _words(" ".join(str(value).split()))


def math(latex: str) -> Verbatim:
    """A formula within a line, as repository viewers typeset it. A bar would end a table's cell."""
    latex = " ".join(latex.strip().strip("$").replace(r"\|", r"\Vert ").replace("|", r"\vert ").split())
    return Verbatim(escape(latex) if "`" in latex or not latex else f"$`{latex}`$")


def _formula(text: str | None, latex: str | None) -> str:
    return math(latex) if latex else "`" + text.replace("|", r"\|") + "`" if text else ""


def _words(text: str) -> str:
    if re.fullmatch(r"-\d[\d.e+-]*", text):
        return text
    text = _ACTIVE.sub(r"\\\g<0>", re.sub(r"&(?=#?\w+;)", "&amp;", text))
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", re.sub(r"<(?!=? )", "&lt;", text))


def fenced(text: str, language: str) -> Verbatim:
    """A block that no run of backticks inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return Verbatim(f"{fence}{language}\n{text}\n{fence}")

"""Text as Markdown that shows that text, with no more escapes than it needs to stay readable."""

import re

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
    text = " ".join(str(value).split())
    if re.fullmatch(r"-\d[\d.e+-]*", text):
        return text
    text = _ACTIVE.sub(r"\\\g<0>", re.sub(r"&(?=#?\w+;)", "&amp;", text))
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", re.sub(r"<(?!=? )", "&lt;", text))


def fenced(text: str, language: str) -> Verbatim:
    """A block that no run of backticks inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return Verbatim(f"{fence}{language}\n{text}\n{fence}")

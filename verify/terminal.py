"""Users' text stays text in a terminal and in a CI log. This file imports nothing of ours."""

import re

# Control characters but for tabs and line feeds, other breaks, changes of direction, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub's runner obeys `::error` after any indent, and `##[error]` anywhere. Azure's obeys `##vso[...]`.
_COMMAND = re.compile(r"^[^\S\n]*+(?=::)|#(?=#\w*+\[)", re.MULTILINE)


def printable(text: str) -> str:
    """With a backslash in whatever would be obeyed. Lines that are wrapped afterwards need it again."""
    escaped = _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
    return _COMMAND.sub(r"\g<0>\\", escaped)

"""What people type that TOML and JSON do not allow. The parsers say only where they stopped."""

import re

_WORD = r"(?!(?:true|false|null|nan|inf)\b)[A-Za-z][\w.-]*"
# The first that touches the place where the parser stopped is the cause. `{}` stands for what was found.
_COMMON = {
    r"[\u2018\u2019\u201c\u201d]": 'it has curly quotes: write straight ones, as "bandit"',
    r"[\u2212\u2013\u2014]": "it has a typeset dash: write a minus sign as -",
    r"[\xa0\u2009\u200b\u202f\ufeff]": "it has the invisible character {!a}: type the spaces again",
    r"(?<![\w.])[\d.]++ ?(?:/|\*\*?|\^) ?-?[\d.]++|\w++\([\d.]++\)": (
        "a file cannot hold arithmetic such as {}: write the number in decimals, as 0.3333333 for 1/3"
    ),
    r"(?<![\w.])[\d.]++ ?%": "{} is a percentage: write 0.5 for 50%",
    r"(?<![\w.])(?:\.\d++|\d++\.(?!\d))": "{} needs a digit on each side of its point",
    r"[=:] *+-?\d++,\d++|\d,\d++ *+;": "it has a decimal comma: write 0.5, with commas only between numbers",
    r"\d *+;": "numbers in a list need commas between them, and not semicolons",
    r"[\d\]] ++[-\d\[]": "entries of a list need commas between them",
    r"```": "it has a code fence: delete the lines of backticks",
    r"\(": "a list needs square brackets",
    r"\b(?:True|False|TRUE|FALSE)\b": "write {} in lower case",
    r"\b(?:None|null)\b": "leave the key out, in place of {}",
}
_SLIPS = {
    "TOML": _COMMON
    | {
        r"(?m)^ *+[\w\"]++ *+:": "write key = value, with no colon",
        r"//|;": "a comment starts with #",
        rf"(?<== ){_WORD}|(?<==){_WORD}": 'a word needs quotes, as "{}"',
        r"\\": "write / in a path, in place of a backslash",
    },
    "JSON": _COMMON
    | {
        r"'": "JSON needs double quotes",
        r",\s*+[\]}]": "JSON allows no comma before a closing bracket",
        rf"(?<![\w.-]){_WORD}": 'a word needs quotes, as "{}"',
        r"\\": "write / in a path, in place of a backslash",
    },
}
_NEAR = 24  # Characters on each side of where the parser stopped.


def cause(language: str, text: str, offset: int) -> str | None:
    """Why the parser stopped at this offset, with the mend, if it is a known slip."""
    for pattern, advice in _SLIPS[language].items():
        for slip in re.compile(pattern).finditer(text, max(offset - _NEAR, 0), offset + _NEAR):
            if slip.start() <= offset <= slip.end():
                return advice.format(slip[0])
    return None

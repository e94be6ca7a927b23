"""LaTeX as MathML, which browsers typeset without scripts or fonts from elsewhere.

The library passes over much that it does not understand, and a dropped sign can reverse a statement. So
only what is known to come out right is typeset, and any other formula is shown as its source.
"""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

MAX_LENGTH, MAX_DEPTH = 5000, 60
PIECE = 6  # In ems. A line may break after a piece of this width.
NARROW = 14  # In ems. A piece up to this width fits any phone, and a wider one may have to scroll.
_TAGS = re.compile(
    r"m(i|n|o|text|space|row|frac|sqrt|root|style|padded|phantom|table|tr|td|su[bp]|subsup)|"
    r"m(under|over|underover)"
)
_LAYOUT = re.compile(
    r"accent(under)?|columnalign|displaystyle|fence|form|largeop|linethickness|[lr]space|"
    r"mathvariant|(min|max)size|movablelimits|stretchy"
)
_ENVIRONMENTS = re.compile(r"align\*|array|cases|[pbBvV]?matrix")
_FUNCTIONS = {"log", "ln", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "det", "arg", "dim"}
_RELATIONS = set("=≠<>≤≥⊆⇒⟹⟺→")
_LARGE = ("∑", "∏", "∫")
_SLASH = "\u29f8"  # What the library makes of \not, as a sign of its own.


@lru_cache(maxsize=16384)
def typeset(latex: str, display: bool = True) -> Markup:
    """The formula, in pieces between which a line may break."""
    try:
        row = convert_to_element(_prepared(latex), display="block")[0]
        _negate(row)
        return Markup("".join(_math(piece, display) for piece in _pieces(row) if piece))
    except Exception:  # latex2mathml's errors have no common class.
        return Markup("<code>{}</code>").format(latex)


def _prepared(latex: str) -> str:
    if len(latex) > MAX_LENGTH or re.search(r"\\(def|(re)?new(command|environment)|DeclareMath)", latex):
        raise ValueError("too long, or with macros that could make it so")
    latex = re.sub(r"(?s)^\\[\[(](.*)\\[\])]$", r"\1", latex.strip().strip("$"))
    latex = re.sub(r"\\(begin|end)\s*\{(aligned|align|split)\}", r"\\\1{align*}", latex)
    latex = re.sub(r"\\(begin|end)\{equation\*?\}|\\(nonumber|notag)\b|\\label\{[^{}]*\}", "", latex)
    unescaped = re.sub(r"(?s)\\.", "", latex)
    depths = [0, *accumulate((sign == "{") - (sign == "}") for sign in unescaped)]
    if min(depths) < 0 or depths[-1] or max(depths) > MAX_DEPTH or re.search("[%$#]", unescaped):
        raise ValueError("braces that do not match, or a sign after which text would be lost")
    if not all(map(_ENVIRONMENTS.fullmatch, re.findall(r"\\begin\s*\{([^}]*)", latex))):
        raise ValueError("an unknown environment")
    return latex


def _negate(element: Element) -> None:
    r"""Join each \not to the sign after it, as Unicode does."""
    for slash, sign in list(pairwise(element)):
        if slash.tag == "mpadded" and _text(slash) == _SLASH and sign.text and not len(sign):
            sign.text = unicodedata.normalize("NFC", _text(sign) + "\u0338")
            if len(sign.text) > 1:
                raise ValueError("no such sign")
            element.remove(slash)
    for child in element:
        _negate(child)


def _pieces(row: Element) -> Iterator[list[Element]]:
    piece: list[Element] = []
    width, depth = 0.0, 0
    for element in _unwrapped(row):
        sign, size = _text(element), _width(element)
        if size > PIECE and width + size > NARROW:
            # A sign such as a sum's stays with its term.
            end = len(piece) - any(_text(last).startswith(_LARGE) for last in piece[-1:])
            yield piece[:end]
            piece, width = piece[end:], sum(map(_width, piece[end:]))
        piece.append(element)
        width += size
        depth += (sign in ("(", "[")) - (sign in (")", "]"))
        is_gap = element.tag in ("mspace", "mtext") or sign in _RELATIONS | set("+\u2212,;")
        if is_gap and width > (PIECE if depth <= 0 else 1.5 * PIECE):
            yield piece
            piece, width = [], 0
    yield piece


def _unwrapped(row: Element) -> Iterator[Element]:
    """A line cannot break inside brackets that stretch, so those around a wide part give that up."""
    for element in row:
        if element.tag == "mrow" and _width(element) > 1.5 * NARROW and element.find(".//mtable") is None:
            for bracket in element.findall("mo[@fence]"):
                bracket.set("stretchy", "false")
            yield from _unwrapped(element)
        else:
            yield element


def _width(element: Element) -> float:
    """A generous guess, in ems."""
    parts = [_width(child) for child in element]
    if not parts:
        text = _text(element)
        if text in _RELATIONS | set("+\u2212∑∏"):
            return 1.5
        space = 0.5 if text in _FUNCTIONS else 0.1 if text else 0.2
        return space + sum(0.4 if sign in "()[]/|,.l" else 0.64 if sign.isdigit() else 0.72 for sign in text)
    if element.tag in ("mfrac", "mtable", "mover", "munder", "munderover"):
        return max(parts) + 0.3
    if element.tag in ("msub", "msup", "msubsup"):
        return parts[0] + 0.7 * max(parts[1:], default=0)
    return sum(parts) + (element.tag in ("msqrt", "mroot", "mtd"))


def _math(piece: list[Element], display: bool) -> str:
    width = sum(map(_width, piece))
    style = ' displaystyle="true"' if display else ""
    math = f"<math{style}>{''.join(map(_markup, piece))}</math>"
    return f'<span class="long" style="--width:{width:.0f}">{math}</span>' if width > NARROW else math


def _markup(element: Element) -> str:
    r"""Only known tags and layout attributes pass: the library's own output lets \text and \href inject."""
    if element.tag == "mrow" and len(element) == 1 and element[0].tag != "mo":
        return _markup(element[0])  # Formulas are most of a page's bytes.
    tag, text = element.tag, html.unescape(element.text or "")
    text = "arg" if text == r"\arg" else text  # The library lacks it.
    is_lost = "\\" in text or text == _SLASH or element.text == "&" or element.get("linebreak")
    if is_lost or not _TAGS.fullmatch(tag):
        raise ValueError(f"{tag} {text} would not show what was written")
    kept = {name: value for name, value in element.items() if _LAYOUT.fullmatch(name)}
    if kept.get("mathvariant", "normal") != "normal":
        text = _styled(text, kept.pop("mathvariant"))
    if tag == "mspace" and re.fullmatch(r"\d(\.\d+)?em", element.get("width", "")):
        kept["width"] = element.attrib["width"]
    if tag == "mi" and text in _FUNCTIONS:  # As TeX sets them, not run together with their neighbours.
        tag, kept = "mo", {"lspace": "0.17em", "rspace": "0.17em"}
    elif text in (":", ";", "⟹", "⟺"):  # The library takes these for letters.
        tag, kept = "mo", {"lspace": "0" if text == ";" else "0.25em", "rspace": "0.25em"}
    elif tag == "mi" and re.fullmatch("[\u0391-\u03a9]", text):  # Capital Greek is upright.
        kept["mathvariant"] = "normal"
    elif tag == "mo" and text == "/" and "minsize" not in kept:  # TeX sets it as close as a letter.
        tag, kept = "mi", {}
    elif kept.get("stretchy") == "true" and text in ("(", ")") and "minsize" not in kept:
        kept = {}  # They stretch unasked.
    elif tag == "mo" and text in ("/", "|", "‖"):
        kept = {"stretchy": "false", **kept, "lspace": "0.05em", "rspace": "0.05em"}
    elif text in _LARGE:  # Firefox leaves their space out of a formula's width, so the style sheet gives it.
        kept |= {"lspace": "0", "rspace": "0"}
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in kept.items())
    return f"<{tag}{attributes}>{html.escape(text)}{''.join(map(_markup, element))}</{tag}>"


def _styled(text: str, variant: str) -> str:
    """Chromium ignores `mathvariant`, so a bold or blackboard letter must be that letter of Unicode's."""
    style = variant.upper().replace("BOLD-", "BOLD ")

    def letter(plain: str) -> str:
        name = re.sub("^(LATIN|GREEK) | LETTER", "", unicodedata.name(plain))
        try:
            return unicodedata.lookup(f"MATHEMATICAL {style} {name}")
        except KeyError:  # The commonest, such as the R of the reals, have older names.
            return unicodedata.lookup(f"{style} {name}")

    if variant == "italic":
        return text
    return "".join(letter(sign) if sign.isalnum() else sign for sign in text)


def _text(element: Element) -> str:
    return html.unescape("".join(element.itertext()))

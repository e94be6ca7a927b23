"""LaTeX as MathML, which browsers typeset without scripts or fonts from elsewhere."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

MAX_LENGTH = 2000
_TAGS = re.compile(
    r"m(i|n|o|text|space|row|frac|sqrt|root|style|padded|phantom|table|tr|td|su[bp]|subsup)|"
    r"m(under|over|underover)"
)
_LAYOUT = re.compile(
    r"accent(under)?|columnalign|displaystyle|fence|form|largeop|linethickness|[lr]space|"
    r"mathvariant|(min|max)size|movablelimits|stretchy"
)
_FUNCTIONS = {"log", "ln", "exp", "sin", "cos", "det", "arg", "dim"}
_BREAKS = set("=<>≤≥⊆⇒⟹⟺→+;")


def typeset(latex: str) -> Markup:
    """The formula, in pieces between which a line may break. One that does not parse is shown as typed."""
    try:
        if len(latex) > MAX_LENGTH or re.search(r"\\(def|(re)?new(command|environment))", latex):
            raise ValueError("too long, or with macros that could make it so")
        pieces, depth = [""], 0
        for element in convert_to_element(latex.strip().strip("$"), display="block")[0]:
            pieces[-1] += _markup(element)
            sign = html.unescape(element.text or "")
            depth += (sign in ("(", "[")) - (sign in (")", "]"))
            if element.tag in ("mspace", "mtext") or (sign in _BREAKS and (sign != "+" or depth <= 0)):
                pieces.append("")
    except Exception:  # latex2mathml's errors have no common class.
        return Markup("<code>{}</code>").format(latex)
    return Markup("".join(f'<math displaystyle="true">{piece}</math>' for piece in pieces if piece))


def _markup(element: Element) -> str:
    r"""Only known tags and layout attributes pass: the library's own output lets \text and \href inject."""
    text = html.unescape(element.text or "")
    text = "arg" if text == r"\arg" else text  # The library lacks it.
    if element.tag == "mi" and re.match(r"\\[a-zA-Z]", text):
        raise ValueError(f"unknown command {text}")
    tag = element.tag if _TAGS.fullmatch(element.tag) else "mrow"
    kept = {name: value for name, value in element.items() if _LAYOUT.fullmatch(name)}
    if tag == "mspace" and re.fullmatch(r"\d(\.\d+)?em", element.get("width", "")):
        kept["width"] = element.attrib["width"]
    if tag == "mi" and text in _FUNCTIONS:  # As TeX sets them, not run together with their neighbours.
        tag, kept = "mo", {"lspace": "0.17em", "rspace": "0.17em"}
    elif text in (":", ";", "⟹", "⟺"):  # The library takes these for letters.
        tag, kept = "mo", {"lspace": "0" if text == ";" else "0.25em", "rspace": "0.25em"}
    elif tag == "mi" and re.fullmatch("[\u0391-\u03a9]", text):  # Capital Greek is upright.
        kept["mathvariant"] = "normal"
    elif tag == "mo" and text in ("/", "|", "‖"):
        kept |= {"lspace": "0.05em", "rspace": "0.05em"}
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in kept.items())
    return f"<{tag}{attributes}>{html.escape(text)}{''.join(map(_markup, element))}</{tag}>"

"""Words in a display: a condition, a conjunction or a remark.

What is dropped as a remark is never checked, so words that might be part of the claim are refused.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from verify.latex.notation.atoms import Atom, Atoms, Space, has_sign, is_sign, only
from verify.latex.vocabulary import COMPARING, INFIXES

_CONDITION = re.compile(r"for( (all|any|each|every))?|if|when(ever)?|where|provided( that)?|as long as|with")
_CONJUNCTION = re.compile(r"(and )?(and|so|so that|hence|thus|therefore|whence|while|whereas|that is|i\.e)")
_REASON = re.compile(
    r"(by|since|because|as(?! long| soon)|using|from|due|according|see|cf|recall|note|(where )?we)\b"
)
_QUALIFIER = re.compile(  # A remark does not begin with one.
    r"\b(for|if|iff|when|whenever|where|unless|otherwise|else|or|provided|assuming|given|under|with|w\.\w|"
    r"a\.s|almost|on|such|s\.t|subject|long|soon|once|only|except|up to|eventually|asymptotically|often|"
    r"in (expectation|probability)|mod|times|plus|minus|terms?|const(ant)?)\b"
)
# Nor does it have one of these anywhere.
_STRONG_QUALIFIER = re.compile(
    r"\b(if|iff|when|whenever|unless|otherwise|provided|assuming|probability|w\.\w|almost|up to|only|"
    r"for (all|any|each|every|some|large|small|sufficiently)|for$)\b"
)
_LIMITS = (r"\to", r"\rightarrow", r"\downarrow", r"\uparrow")


def phrase(atom: Atom) -> str:
    r"""The words that it is, in lower case and without punctuation at their ends. `\forall` is "for all"."""
    if is_sign(atom, [r"\forall", r"\because"]):
        return "for all" if atom.text == r"\forall" else "because"
    is_word = atom.kind == "letter" and len(atom.text) > 1 and atom.text[0] != "\\" and not atom.has_scripts
    return " ".join(atom.text.lower().split()).strip(" ,.;:()[]") if is_word or atom.kind == "words" else ""


def is_condition(atom: Atom) -> bool:
    return bool(_CONDITION.fullmatch(phrase(atom)))


def is_conjunction(atom: Atom) -> bool:
    return bool(_CONJUNCTION.fullmatch(phrase(atom)))


def says_for(atom: Atom) -> bool:
    return is_condition(atom) and phrase(atom).startswith("for")


def begins_text(atom: Atom, is_apart: bool, is_alone: bool, is_name: Callable[[Atom], bool]) -> bool:
    """One word, or a bracket that holds one, may as well be a symbol. Its setting tells."""
    if atom.kind == "bracket" and atom.text in ("(", "["):
        opening = next(iter(atom.parts[0]), atom)
        is_prose = opening.kind != "letter" or (bool(only(atom.parts[0])) and not is_name(opening))
        is_set_off = is_apart or atom.space is Space.WIDE
        return bool(_REASON.match(phrase(opening)) or (phrase(opening) and is_set_off and is_prose))
    if atom.kind != "letter":
        return atom.kind == "words" or bool(phrase(atom))
    if not phrase(atom) or is_name(atom):
        return False
    return is_alone or is_condition(atom) or is_conjunction(atom) or bool(_REASON.fullmatch(phrase(atom)))


def opened(text: Atoms) -> list[Atom]:
    """With a bracket around the text made part of its words."""
    first = text[0]
    if first.kind != "bracket":
        return list(text)
    opening, *inside = first.parts[0]
    closing = replace(first, text=")", kind="words", parts=())
    return [replace(opening, text=f"({phrase(opening)}", kind="words"), *inside, closing, *text[1:]]


def after_remark(text: Atoms, is_apart: bool, is_left: bool) -> list[Atom]:
    """What is left once a remark is dropped. Only a bracket can show where one ends."""
    first, words = text[0], phrase(text[0])
    is_reason, is_bracketed = bool(_REASON.match(words)), first.text.lstrip()[:1] in ("(", "[")
    qualifies = _QUALIFIER.match(words) or (not is_bracketed and _STRONG_QUALIFIER.search(words))
    adds_a_condition = text[1:] and re.search(r"\b(if|when|provided)$", words)
    if (qualifies and not is_reason) or adds_a_condition or has_sign(text, _LIMITS):
        raise first.refusal(f'"{words}" may change the claim: state it by `% hcb assume`, or move it out')
    if is_bracketed:
        closings = (position for position, atom in enumerate(text) if _closes(atom))
        return list(text[next(closings, len(text)) + 1 :])
    goes_on = text[1:] and (is_left or is_sign(text[1], INFIXES - {"-"} if is_reason else INFIXES))
    is_unclear = has_sign(text, COMPARING) or not (is_apart and re.search("[a-z]{2}", words))
    if goes_on or (is_unclear and not is_reason):
        raise first.refusal(f'"{words}" may be a remark or part of the formula: put a remark after &&')
    return []


def _closes(atom: Atom) -> bool:
    return atom.kind == "words" and bool(re.search(r"[)\]][\s.,;]*$", atom.text))

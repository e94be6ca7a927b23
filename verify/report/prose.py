"""Text with formulas between backticks. Only text that is marked so is read so: any other stays as it is."""

import re
from collections.abc import Iterator

from markupsafe import Markup, escape

from verify.report import formulas, mathml


class Monospace(str):
    def __html__(self) -> str:
        return Markup("<code>{}</code>").format(str(self))


class Prose(str):
    """Words of the harness or of a built-in claim. Joining or cutting them gives plain text again."""

    def parts(self) -> Iterator[tuple[str, str | None, str | None]]:
        """Each stretch of words, the formula after it if there is one, and that formula's LaTeX if any."""
        if "``" in self or self.count("`") % 2:  # Not our marks, but those of someone whom we quote.
            yield str(self), None, None
            return
        for words, formula in re.findall("([^`]*)(?:`([^`]+)`|$)", self)[:-1]:
            yield words, formula or None, formulas.latex(formula) if formula else None

    def __html__(self) -> str:
        page = Markup()
        for words, formula, latex in self.parts():
            page += escape(words)
            if formula:
                page += _typeset(latex, display=False) or escape(Monospace(formula))
        return page

    def cut(self, letters: int) -> "Prose":
        """Its start. A formula that is cut short is shown as code, so that it cannot pass for a whole one."""
        start = self[:letters]
        return Prose(f"{start}…{'`' * (start.count('`') % 2)}")


class Formula(str):
    """A formula as plain text. It is typeset from its `latex`, or failing that from the text."""

    latex: str | None

    def __new__(cls, text: str, latex: str | None = None) -> "Formula":
        formula = super().__new__(cls, text)
        formula.latex = latex if _typeset(latex, display=True) else formulas.latex(text)
        return formula

    def __html__(self) -> str:
        return _typeset(self.latex, display=True) or Monospace(self).__html__()


def _typeset(latex: str | None, display: bool) -> Markup | None:
    page = mathml.typeset(latex, display) if latex else None
    return None if page is None or page.startswith("<code") else page

"""Formulas printed in many spellings must read back to their values, and any text must fail cleanly."""

import math
import random
from pathlib import Path
from typing import NamedTuple

import pytest

from verify.claims.chains import links_in
from verify.claims.places import Malformed
from verify.errors import UsageError
from verify.latex.meaning import display

VALUES = {"a": 0.6, "b": 1.7, "x": -1.3, "y": 0.8, "n": 3, "r": {(t,): 0.4 + t * t / 7 for t in range(5)}}
MACROS = r"\def\half#1{\frac{#1}{2}} \newcommand{\paren}[1]{\left(#1\right)} \let\lg\log"
SUM, PRODUCT, FACTOR, ATOM = range(4)  # How tightly a formula holds together.
FENCES = [
    ("(", ")"),
    (r"\left(", r"\right)"),
    (r"\Big[", r"\Big]"),
    (r"\bigl\{", r"\bigr\}"),
    (r"\paren{", "}"),
]
BARS = [(r"\left|", r"\right|"), (r"\lvert ", r"\rvert "), (r"\bigl\vert ", r"\bigr\vert ")]


class Printed(NamedTuple):
    text: str
    level: int
    value: object  # A function of the indices in scope.


class Printer:
    """It works out each value as it prints, by the conventions of the manual."""

    def __init__(self, seed):
        self.pick = random.Random(seed).choice

    def formula(self, depth, indices=""):
        forms = [self.sum, self.product, self.quotient, self.power, self.function, self.extreme, self.total]
        return self.pick(forms)(depth - 1, indices) if depth else self.leaf(indices)

    def operand(self, depth, indices, level):
        text, own, value = self.formula(self.pick([depth, depth, 0]), indices)
        return Printed(text if own >= level else text.join(self.pick(FENCES)), max(own, level), value)

    def leaf(self, indices):
        name = self.pick([*"abxy27", *indices * 2])
        if name in indices:
            text = self.pick([f"r_{name}", f"r_{{{name}}}", f"{{r}}_ {name}"])
            return Printed(text, ATOM, lambda at: VALUES["r"][at[name],])
        return Printed(name, ATOM, lambda at: VALUES.get(name) or int(name))

    def sum(self, depth, indices):
        left, right = self.operand(depth, indices, SUM), self.operand(depth, indices, PRODUCT)
        sign = self.pick([1, -1])
        text = left.text + self.pick([" %s ", "%s", r"\,%s\;", "\n%s"]) % "-+"[sign > 0] + right.text
        return Printed(text, SUM, lambda at: left.value(at) + sign * right.value(at))

    def product(self, depth, indices):
        left, right = (self.operand(depth, indices, FACTOR) for _ in range(2))
        is_plain = right.text[0] in "abxyr"
        sign = self.pick([r"\cdot ", r" \times ", *[" ", r"\,"] * is_plain])
        return Printed(left.text + sign + right.text, PRODUCT, lambda at: left.value(at) * right.value(at))

    def quotient(self, depth, indices):
        above, below = self.operand(depth, indices, FACTOR), self.operand(depth, indices, ATOM)
        forms = [r"\frac{%s}{%s}", r"\dfrac {%s} {%s}", r"{%s \over %s}", "%s/%s", r"%s \big/ %s"]
        text = self.pick(forms) % (above.text, below.text)
        return Printed(text, PRODUCT, lambda at: above.value(at) / below.value(at))

    def power(self, depth, indices):
        base, exponent = self.operand(depth, indices, ATOM), self.pick([2, 3, -1])
        text = base.text + (self.pick(["^%s", "^{%s}", " ^ %s"]) if exponent > 0 else "^{%s}") % exponent
        return Printed(text, FACTOR, lambda at: base.value(at) ** exponent)

    def function(self, depth, indices):
        inner = self.operand(depth, indices, SUM)
        size = inner.text.join(self.pick(BARS))
        more = f"1 + {size}".join(self.pick(FENCES))
        text, function = self.pick(
            [
                (size, abs),
                (rf"\half{{{inner.text}}}", lambda z: z / 2),
                (self.pick([r"\sqrt{%s}", "{%s}^{1/2}", r"%s^\frac12"]) % size, lambda z: math.sqrt(abs(z))),
                (self.pick([r"\log", r"\ln", r"\lg"]) + more, lambda z: math.log(1 + abs(z))),
                (self.pick(["e^{-%s}", r"\exp(-%s)"]) % size, lambda z: math.exp(-abs(z))),
                (
                    self.pick([r"\mathbb{I}\{%s > 0.37\}", r"\mathbf 1_{%s > 0.37}"]) % inner.text,
                    lambda z: z > 0.37,
                ),
            ]
        )
        return Printed(text, FACTOR, lambda at: function(inner.value(at)))

    def extreme(self, depth, indices):
        left, right = (self.operand(depth, indices, FACTOR) for _ in range(2))
        function, name, sign = self.pick([(max, r"\max", r"\vee"), (min, r"\min", r"\wedge")])
        listed = name + f"{left.text}, {right.text}".join(self.pick(FENCES))
        text = self.pick([listed, f"({left.text} {sign} {right.text})"])
        return Printed(text, FACTOR, lambda at: function(left.value(at), right.value(at)))

    def total(self, depth, indices):
        i = self.pick("ijk")
        term = self.operand(depth, indices + i, PRODUCT)
        function, name = self.pick([(sum, r"\sum"), (math.prod, r"\prod"), (max, r"\max"), (min, r"\min")])
        limits = self.pick([r"_{%s=1}^n", r"^{n}_{%s = 1}", r"\limits_{%s \in [n]}", r"_{1 \leq %s \leq n}"])
        text = f"{name}{limits % i} {term.text}"
        return Printed(text, PRODUCT, lambda at: function(term.value(at | {i: t}) for t in (1, 2, 3)))


@pytest.mark.parametrize("count", [80, pytest.param(600, marks=pytest.mark.thorough)])
def test_a_printed_formula_reads_back_to_its_value(read, value_of, count):
    compared = 0
    for seed in range(count):
        printed = Printer(seed).formula(4)
        try:
            expected = float(printed.value({}))
        except ArithmeticError:
            continue
        try:
            (link,) = links_in(read(rf"{printed.text} \le 0", MACROS).comparisons)
        except Malformed as error:
            # The printer can set two products side by side, which has two readings.
            if any(cause in str(error) for cause in ("by an indicator", "passes the limit", "or hold it")):
                continue
            raise
        assert value_of(link.left, VALUES) == pytest.approx(expected, abs=1e-9), printed.text
        compared += 1
    assert compared > 0.8 * count


COMMANDS = r"""
\\ \[ \] \left \right \frac \sqrt \sum \int \max \log \le \in \dots \quad \| \hat \mathbb \text \over
\def \let \newcommand \iffalse \ifx \else \fi \begin \end \input \csname \expandafter
"""
SCRAPS = [
    *"{}[]()|^_&$#%'!,.;:=<+-/ \n\\012xTte",
    *COMMANDS.split(),
    *(f"\n% hcb {word} " for word in ("let", "assume", "grow", "check x")),
    r"\text{ for }",
    ":=",
    "O(",
]


@pytest.mark.parametrize("count", [40, pytest.param(400, marks=pytest.mark.thorough)])
def test_a_damaged_paper_gives_claims_or_clear_errors(displays, count):
    papers = [path.read_text() for path in sorted(Path(__file__).parent.glob("papers/*.tex"))]
    outcomes = {"read": 0, "refused": 0}
    for seed in range(count):
        rng = random.Random(seed)
        text = rng.choice(papers)
        for _ in range(rng.randrange(1, 25)):
            start = rng.randrange(len(text))
            text = text[:start] + rng.choice(SCRAPS) + text[start + rng.choice([0, 0, 1, 5]) :]
        try:
            marked = list(displays(text).values())
        except UsageError:
            continue
        for each in rng.sample(marked, min(len(marked), 4)):
            try:
                outcomes["read"] += bool(display.read(each).comparisons)
            except Malformed as error:
                outcomes["refused"] += 1
                assert str(error).startswith("p.tex:"), text  # noqa: PT017
                assert "sympy cannot" not in str(error), text  # noqa: PT017
    assert min(outcomes.values()) > count / 4

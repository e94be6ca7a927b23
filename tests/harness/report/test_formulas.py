import re
from xml.etree import ElementTree

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.audits.selection import built_in
from verify.report import formulas, markdown, mathml
from verify.report.prose import Prose


def shown(page):
    return ElementTree.fromstring(f"<r>{page}</r>")


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("sqrt(T)*log(T)**2", r"\sqrt{T} \, \log (T)^{2}"),
        ("a/b*c", r"a / b \cdot c"),
        ("2*3**x*y", r"2 \cdot 3^{x} \, y"),
        ("1 - a*b/(2*(c + 1)) <= d", r"1 - \dfrac{a \, b}{2 \, (c + 1)} \le d"),
        ("a/(2*(c + 1))**2", r"a / (2 \, (c + 1))^{2}"),
        ("a/b/(2*(c + 1))", r"a / b / (2 \, (c + 1))"),
        ("log a/(2*(c + 1))", r"\log \, a / (2 \, (c + 1))"),
        ("|a - b|/(2*(c + 1))", r"\vert a - b \vert / (2 \, (c + 1))"),
        ("x**(-1/2)", "x^{- 1 / 2}"),
        ("2**n_1**2", "2^{n_{1}^{2}}"),
        ("2**f(x)", "2^{f (x)}"),
        ("V^H(x) <= V^*", r"V^{H} (x) \le V^{*}"),
        ("||x||_(V^-1)^2", r"\Vert x \Vert_{V^{-1}}^{2}"),
        ("x/2e-6 < 3e+8", r"x / ({2 \times 10^{-6}}) < {3 \times 10^{8}}"),
        ("Sum(k + 1, (k, 1, n))**2", r"(\sum_{k = 1}^{n} (k + 1))^{2}"),
        ("(x > 1) | Ne(y, oo)", r"(x > 1) \text{ or } y \ne \infty"),
        ("P(a | b)", r"P (a \mid b)"),
        ("E[hat(mu)_i]", r"\mathbb{E} [\hat{\mu}_{i}]"),
        ("a[t, u]**2 <= P[s, u]", r"a_{t , u}^{2} \le P_{s , u}"),
        ("muhat_i <= qprime[s]", r"\hat{\mu}_{i} \le {q'}_{s}"),
        ("E[j, i + 1] <= E[X]", r"E_{j , i + 1} \le \mathbb{E} [X]"),
        ("P[x > 1]", r"\mathbb{P} [x > 1]"),
        ("Sum(x[j], (j, 1, t), (t, 1, n))", r"\sum_{t = 1}^{n} \sum_{j = 1}^{t} x_{j}"),
        ("max_over(q[a] - 1, (a, 1, A))*2", r"(\max_{1 \le a \le A} (q_{a} - 1)) \cdot 2"),
        ("for_all(x[i] > 0, (i, 1, n))", r"x_{i} > 0 \text{ for all } i = 1, \dots, n"),
        ("for_some(for_every(x < y, x), y)", r"(x < y \text{ for all } x) \text{ for some } y"),
        ("Implies(Implies(a, b), c)", r"(a \implies b) \implies c"),
        ("Implies(a, for_every(b, x))", r"a \implies (b \text{ for all } x)"),
        ("Eq(a, b) | Implies(c, d)", r"a = b \text{ or } (c \implies d)"),
        ("Piecewise((1, Eq(a, k)), (0, True))", r"\mathbb{1} \{a = k\}"),
        (
            "Piecewise((x, x > 1), (0, True))",
            r"\begin{cases} x & \text{if } x > 1 \\ 0 & \text{otherwise} \end{cases}",
        ),
        ("x.T*V**(-1)*x <= det(V)", r"x^{\top} \, V^{- 1} \, x \le \det (V)"),
        ("V.T[i, j]", r"(V^{\top})_{i , j}"),
        ("Matrix([[1, 2], [3, 4]])", r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}"),
        ("Q.positive_definite(V)", r"V \succ 0"),
        ("Abs(lamda - n_arms)", r"\left\vert \lambda - n_{\mathrm{arms}} \right\vert"),
    ],
)
def test_plain_mathematics_keeps_its_meaning(text, latex):
    assert formulas.latex(text) == latex
    assert "<code>" not in mathml.typeset(latex)


@pytest.mark.parametrize(
    "text",
    [
        *["select", "--set c=1", "within=(0, 1)", "learner.save()", "__import__('os')", "x +", "(x", "x)"],
        *["2^|A|", r"\href{a}{b}", "x" + " + x" * 1000, "(" * 700 + "x" + ")" * 700, "x" + "**x" * 400],
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_formula_or_passes_a_limit_is_shown_as_code(text):
    assert formulas.latex(text) is None
    assert shown(Prose(f"`{text}`").__html__()).findtext("code") == text


PIECES = [*"()[]{},_^*/-+|<=!'&~.\\ x2é²", "**", "sqrt", "Sum", "Abs", "log", "1e5", " | ", "E"]
PIECES += ["Implies", "for_all", "Piecewise", "Matrix", ".T", "(x, x)"]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map("".join))
def test_any_text_gives_a_formula_or_code(text):
    prose = Prose(f"a `{text}` b")
    assert {element.tag for element in shown(prose.__html__())} in (
        {"math"},
        {"span"},
        {"math", "span"},
        {"code"},
    )
    assert not re.search(r"(?<!\\)\|", markdown.escape(prose))


def test_what_sympy_prints_is_typeset():
    x, k, n = sp.symbols("x k n", positive=True)
    for formula in (
        sp.Min(1, x) ** sp.Rational(3, 2) / sp.cosh(x) - sp.E * sp.exp(-x),
        sp.And(x > 1, sp.Or(n < 2, sp.Eq(k, 3))),
        sp.Piecewise((x, x > 1), (0, True)),
        sp.binomial(n, k) * sp.factorial(n) * sp.floor(x) + sp.harmonic(n),
        sp.Product(1 - x / k, (k, 1, n)) * sp.Integral(1 / x, (x, 1, n)),
        sp.Float(2.5e-30) * sp.Symbol("x_1_2") * sp.Dummy("y") * sp.Symbol("θ"),
    ):
        assert shown(Prose(f"`{formula}`").__html__())[0].tag == "math", formula


def test_a_formula_that_is_cut_short_is_shown_as_code():
    page = shown(Prose("At `x <= 12345`.").cut(11).__html__())
    assert (page.text, page.findtext("code")) == ("At ", "x <= 12…")


def test_a_sum_stays_with_its_term():
    _, second = shown(mathml.typeset(r"a \le \sum_{i=1}^n \frac{abcdefghijklmnopqrst}{2}"))
    assert "".join(second.itertext()).startswith("∑")


def test_a_long_formula_may_break_after_a_relation():
    first, second = shown(mathml.typeset(r"$abcdefg < \frac{1}{\delta}$"))
    assert "".join(first.itertext()) == "abcdefg<"
    assert "".join(second.find("mfrac").itertext()) == "1δ"


@pytest.mark.parametrize(
    ("latex", "signs"),
    [
        (r"a \not\le b", "a≰b"),
        (r"a \not= b \not\in c", "a≠b∉c"),
        (r"\frac{a \not< b}{2}", "a≮b2"),
        (r"\mathbb{1} \mathbf{xy}", "\U0001d7d9\U0001d431\U0001d432"),
        (r"\[ 5\% \label{one} \]", "5%"),
    ],
)
def test_latex_keeps_every_sign(latex, signs):
    assert "".join(shown(mathml.typeset(latex)).itertext()) == signs


def test_aligned_keeps_its_rows_and_columns():
    table = shown(mathml.typeset(r"\begin{aligned} a &\le b \\ &= c \end{aligned}")).find(".//math/mtable")
    assert [["".join(cell.itertext()) for cell in row] for row in table] == [["a", "≤b"], ["", "=c"]]


@pytest.mark.parametrize(
    "latex",
    [
        *["x^", r"\left(", r"\unknown x", "{" * 900 + "}" * 900, r"\def\a{\a\a}\a", "a} + b", "5% of b"],
        *[r"\cancel{x}", r"a \not\ll b", r"\not{xy}", r"a \not", "a &= b", r"a \\ b", r"\text{if $x^2$}"],
        r"\begin{unknown} a \end{unknown}",
    ],
    ids=lambda latex: latex[:20],
)
def test_latex_that_would_come_out_wrong_is_shown_as_typed(latex):
    assert shown(mathml.typeset(latex)).findtext("code") == latex


def test_the_built_in_claims_are_written_for_a_reader():
    for claim in (entry.claim for entry in built_in()):
        notation = claim.notation or {}
        assert claim.control_statement or not claim.control, claim.id
        assert notation or claim.role != "result" or claim.id.startswith("standard."), claim.id
        for latex in filter(None, [claim.formula, *notation]):
            assert "<code>" not in mathml.typeset(latex), claim.id
        for text in claim.statement, claim.reading, claim.note, claim.control_statement, *notation.values():
            assert not re.search(r"sqrt\(|\*\*|`|<code>(?![\w.]+<)", Prose(text).__html__()), claim.id
